// What every kind of game shares: the stepper, the screen, the sound, and the driver in charge of them.

import { FrameDecoder } from "../api/frame-codec.js";
import { StepError } from "../api/stepper.js";
import { decodeReply, encodeRequest } from "../api/wire.js";
import { Meter } from "../net/meter.js";
import { Screen } from "../picture/screen.js";
import { byId } from "../ui/dom.js";
import { loadModule } from "../ui/lazy.js";
import { toast } from "../ui/messages.js";
import { reviewNotice } from "../ui/notice.js";
import { startPart } from "../ui/parts.js";
import { openPanel } from "../ui/tabs.js";

/** @import { Info, Reply, Sound } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */
/** @import { AudioOutput } from "../audio/index.js" */
/** @import { Aim } from "../input/queue.js" */
/** @import { Framing } from "../picture/framing.js" */
/** @import { Shown } from "../picture/screen.js" */
/** @import { Step } from "../picture/stage.js" */
/** @import { PreferenceStore } from "../settings/preferences.js" */
/** @import { Settings } from "../settings/settings.js" */
/** @import { Notice } from "../ui/notice.js" */
/** @import { Driver } from "./driver.js" */

/** The longest that the rest of the page leaves the network to the first frame. */
const FIRST_FRAME_MS = 3000;

/** A second's worth, so that the start of a game has the link to itself. */
const FRAMES_BEFORE_LISTS = 35;

/** They only spare the edge some work, so nobody need hear if they do not come. */
function loadFixedLists() {
  import("../api/fixed-lists.js").then(({ FIXED_LISTS }) => (FrameDecoder.fixedLists = FIXED_LISTS), () => {});
}

export class GamePage {
  screen = new Screen(byId("screen"));
  meter = new Meter(() => performance.now());
  /** Lies over the picture, for chat and scores. */
  overlay = byId("overlay");
  interface = { menu: false, typing: false, automap: false, paused: false };
  /** @type {Reply | null} The one whose frame is on show. */
  reply = null;
  /** @type {Driver | null} */
  driver = null;
  /** @type {Driver | null} */
  solo = null;
  /** The player has given a game some input since the page was opened. */
  steered = false;
  /** Of the last state that a step gave. */
  stateBytes = 0;
  /** The driver's `condition` may be new. */
  changed = () => reviewNotice();
  toast = toast;
  openPanel = openPanel;
  /** Lets go of every key and of the pointer. */
  release = () => {};
  /** Called when a frame shows a menu where the last showed none, or the other way round. */
  onmenu = (/** @type {boolean} */ _open) => {};
  /** Called when another stepper has taken over. */
  onstepper = () => {};
  /** Adds to a game's notice while the edge gives it no frames. */
  advise = (/** @type {Notice} */ notice) => notice;
  /** @type {Framing | null} Chooses each frame's size and moment. Until it has loaded, frames are classic. */
  framing = null;
  /** @type {Parameters<AudioOutput["useDownload"]>[0] | undefined} Reads the sounds of a game that no host has. */
  ownFiles;
  /** @type {AudioOutput | null} */
  #audio = null;
  #stepper;
  #volume = 1;
  #hushed = false;
  /** The last step failed, and not for what it held. */
  #starved = false;
  #decoder = new FrameDecoder();
  #codedFrames = 0;

  /**
   * @param {Info} info
   * @param {Stepper} stepper
   * @param {Settings} settings
   * @param {PreferenceStore} preferences
   */
  constructor(info, stepper, settings, preferences) {
    this.settings = settings;
    this.preferences = preferences;
    this.info = info;
    this.#stepper = stepper;
    /** No edge can give the first frame, so it waits for the engine in the page. */
    this.edgeless = !info.settings.function || info.kept === true;
    const firstFrame = new Promise((resolve) => (this.#framed = resolve));
    /** Settles when the first frame is on show, or is not coming soon. What can wait, waits for this. */
    this.unhurried = new Promise((resolve) => {
      firstFrame.then((this.#gaveUp = resolve));
      if (this.edgeless) resolve(null);
      else setTimeout(resolve, FIRST_FRAME_MS);
    });
    this.audio = firstFrame.then(() => startPart("The sound", () => this.#loadAudio()));
    reviewNotice({ game: () => this.#condition() });
    document.addEventListener("visibilitychange", () => this.driver?.setVisible(!document.hidden));
    addEventListener("pagehide", () => this.driver?.setVisible(false));
    addEventListener("pageshow", (event) => event.persisted && this.driver?.setVisible(!document.hidden));
  }

  /** @type {(value?: unknown) => void} */
  #framed = () => {};
  /** @type {(value?: unknown) => void} */
  #gaveUp = () => {};

  /** The engine that the player has named, in the address or in the Play panel. */
  get askedEngine() {
    return new URLSearchParams(location.search).get("engine") || this.settings.values.engine;
  }

  get wantedEngine() {
    return this.edgeless ? "page" : this.askedEngine || this.info.settings.engine;
  }

  /** How fast the present stepper may be asked. */
  pace() {
    const { stepper } = this;
    const { local } = stepper;
    const flow = () => this.framing?.pace;
    return {
      get spacing() {
        return flow()?.spacing;
      },
      get slack() {
        return flow()?.slack;
      },
      get stride() {
        return flow()?.stride;
      },
      get lanes() {
        return stepper.lanes;
      },
      get cancels() {
        return stepper.cancels;
      },
      local,
      maxFps: local ? null : this.info.settings.max_fps,
    };
  }

  /** The one in use, which can change between any two steps. */
  get stepper() {
    return this.driver?.stepper ?? this.#stepper;
  }

  set stepper(stepper) {
    if (stepper === this.#stepper) return;
    [this.#stepper, this.#starved] = [stepper, false];
    // The driver may be waiting out the last one's silence.
    if (!this.driver?.stepper) this.driver?.setVisible(!document.hidden);
    this.onstepper();
  }

  /** @type {Step} A step whose frame, if it is drawn, has the size that is now wanted. */
  step(request, draw, signal) {
    return draw && this.framing ? this.framing.step(request, signal) : this.call(request, draw, signal);
  }

  /** @type {Step} The step just as it is given. Its traffic goes to the network graph. */
  async call(request, draw, signal) {
    const { stepper, meter } = this;
    const frame = !draw ? "none" : stepper.local ? "indexed" : "coded";
    const body = encodeRequest({ ...request, frame, held: frame === "coded" ? this.held() : [], ...(draw === true ? {} : draw) });
    const state = request.start instanceof Uint8Array ? request.start.length : 0;
    const up = { state, input: body.length - state };
    if (!stepper.local) meter.add({ stateUp: up.state, inputUp: up.input });
    const sent = performance.now();
    try {
      const bytes = await stepper.step(body, signal);
      const roundTrip = performance.now() - sent;
      const reply = decodeReply(bytes);
      this.#starved = false;
      if (!request.brief) this.stateBytes = reply.state.length;
      const down = { state: reply.state.length, frame: reply.frame?.bytes.length ?? 0, other: bytes.length };
      down.other -= down.state + down.frame;
      meter.add({ replies: 1, roundTrips: roundTrip });
      if (!stepper.local) meter.add({ stateDown: down.state, frameDown: down.frame, otherDown: down.other });
      return { ...reply, request, traffic: { roundTrip, up, down } };
    } catch (error) {
      meter.add({ failures: 1 });
      this.#starved = !(error instanceof StepError && error.final);
      this.#gaveUp();
      throw error;
    }
  }

  /** The parts that a coded frame may leave out. */
  held() {
    return this.#decoder.held();
  }

  /**
   * Shows a reply's frame and follows its music.
   * @param {Reply} reply
   * @param {{sounds: Sound[], melt: boolean, silent?: boolean, aim?: Aim | null, seat?: number}} fresh what no
   *   earlier reply has brought, what the player has done since, and whose view it is if no request says
   */
  present(reply, { sounds, melt, silent = false, aim, seat }) {
    if (this.framing) this.framing.present(reply, { melt, aim, seat });
    else this.paint(reply, melt);
    const hadMenu = this.interface.menu;
    this.reply = reply;
    this.interface = reply.interface;
    const { menu, typing, automap } = reply.interface;
    if (menu !== hadMenu) this.onmenu(menu);
    const inLevel = reply.phase === "level" && !menu;
    const { classList } = document.body;
    classList.toggle("in-menu", menu || reply.phase === "title");
    classList.toggle("at-title", reply.phase === "title" && !menu);
    classList.toggle("in-level", inLevel);
    classList.toggle("typing", typing);
    classList.toggle("in-map", automap && !menu);
    classList.toggle("dead", inLevel && this.driver === this.solo && reply.players[0]?.dead === true);
    this.#hushed = silent;
    if (!silent) this.#audio?.play(sounds, reply.tic);
    this.#audio?.music(reply.music, !silent && !reply.interface.paused);
  }

  /**
   * Puts a reply's frame on the screen.
   * @param {Reply} reply
   * @param {boolean} melt
   * @param {Shown | null} [picture] that was made of it
   * @param {boolean} [isNew] false if it was shown before, turned another way
   */
  paint(reply, melt, picture = this.#picture(reply), isNew = true) {
    if (!picture) return;
    const [across, down] = reply.request?.screen?.aspect ?? [4, 3];
    this.screen.show(picture, { melt, menu: reply.interface.menu, shape: across / down });
    this.meter.add({ frames: +isNew });
    document.body.classList.toggle("started", true);
    this.#framed();
  }

  /** The game has stopped, so the music does. The next frame starts it again. */
  hush() {
    if (!this.#hushed) this.#audio?.music(this.reply?.music ?? null, false);
    this.#hushed = true;
  }

  cutSounds() {
    this.#audio?.cut();
  }

  unlockAudio() {
    this.#audio?.unlock();
  }

  /** @param {number} volume 0 to 1 */
  setVolume(volume) {
    this.#volume = volume;
    this.#audio?.setVolume(volume);
  }

  /**
   * @param {boolean} rewinding
   * @param {boolean} [spent] there is no more past
   */
  setRewinding(rewinding, spent = false) {
    document.body.classList.toggle("rewinding", rewinding);
    const label = byId("rewind-label");
    const text = spent ? "Nothing to go back to" : "Rewinding";
    if (label.textContent !== text) label.textContent = text;
  }

  /** @param {number} tics */
  advanced(tics) {
    if (tics) this.meter.add({ tics });
  }

  /** @param {Driver} driver takes over from the one in charge, which is stopped */
  run(driver) {
    if (driver === this.driver) return;
    this.release();
    this.driver?.stop();
    this.cutSounds();
    this.setRewinding(false);
    this.driver = driver;
    document.body.classList.toggle("alone", driver === this.solo);
    driver.setVisible(!document.hidden);
    this.changed();
  }

  playAlone() {
    if (this.solo) this.run(this.solo);
  }

  #condition() {
    const { driver } = this;
    const notice = driver?.condition() ?? null;
    if (!notice || notice.slim || !this.#starved || this.stepper.local) return notice;
    return driver === this.solo || driver?.route?.()?.steps ? this.advise(notice) : notice;
  }

  /** @param {Reply} reply */
  #picture({ frame, size }) {
    if (!frame) return null;
    const { encoding, bytes } = frame;
    if (encoding === "indexed") {
      const pixels = size.width * size.height;
      return { ...size, palette: bytes.subarray(0, -pixels), pixels: bytes.subarray(-pixels) };
    }
    if (++this.#codedFrames === FRAMES_BEFORE_LISTS) loadFixedLists();
    try {
      return this.#decoder.decode(bytes);
    } catch (error) {
      // Frames are expendable. A new decoder claims to hold nothing, so later ones come whole.
      console.warn("skipped a frame:", error);
      this.#decoder = new FrameDecoder();
      return null;
    }
  }

  async #loadAudio() {
    /** @type {typeof import("../audio/index.js")} */
    const { createAudio } = await loadModule("The sound", new URL("../audio/index.js", import.meta.url));
    const audio = (this.#audio = createAudio(this.info));
    audio.setVolume(this.#volume);
    if (this.ownFiles) audio.useDownload(this.ownFiles);
    if (navigator.userActivation?.hasBeenActive) audio.unlock();
    return audio;
  }
}
