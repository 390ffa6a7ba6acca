// A run on the page's screen, at any place and speed. Every picture is one step from a state shortly before it,
// so going backwards is no different from going forwards.

import { SEATS, TIC_MS, TIC_RATE } from "../api/model.js";
import { reason } from "../ui/messages.js";
import { Keyframes } from "./keyframes.js";

/** @import { GameEvent, Reply } from "../api/model.js" */
/** @import { Engine } from "../engine/index.js" */
/** @import { Run, Stop } from "../engine/loader.js" */
/** @import { Driver } from "../page/driver.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Keyframe } from "./keyframes.js" */

export const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8];
const JUMP_TICS = 5 * TIC_RATE;
/** What the engine in the page takes in one step. */
const MOST_TICS = 1024;
/** A longer gap between two display frames is not made up for. */
const LONGEST_FRAME_MS = 250;

/** @implements {Driver} */
export class Player {
  /** In tics, and between them while it plays. The picture is there once that much has been read. */
  position = 0;
  playing = true;
  speed = 1;
  /** How many tics have been read. */
  read = 0;
  /** @type {Reply | null} */
  shown = null;
  stopped = false;
  /** Called when anything may be new. */
  onchange = () => {};
  #page;
  #run;
  #keyframes = new Keyframes();
  /** @type {Keyframe | null} The state before the tic on show. */
  #cursor = null;
  /** The place and the seat on show. */
  #drawn = { at: NaN, view: 0 };
  /** The picture to come does not follow from the one on show. */
  #jumped = true;
  #drawing = false;
  #frame = 0;
  #fault = "";
  #preferences;

  /**
   * @param {GamePage} page
   * @param {Engine} stepper
   * @param {Run} run
   */
  constructor(page, stepper, run) {
    this.#page = page;
    this.#run = run;
    this.#preferences = page.preferences.get();
    this.stepper = stepper;
    this.view = run.view;
    this.length = run.tics.length;
  }

  /** @param {Stop[]} stops the next that the reading has come to */
  learn(stops) {
    for (const stop of stops) {
      this.#keyframes.add(stop);
      this.read = stop.tic;
      // The game, or the engine, may end before the moves do.
      if (stop.over) this.length = stop.tic;
    }
    this.position = Math.min(this.position, this.length);
    this.#update();
  }

  /** @param {number} tic */
  seek(tic) {
    this.position = Math.max(0, Math.min(Math.round(tic), this.length));
    this.#jumped = true;
    this.#page.cutSounds();
    this.#update();
  }

  /** @param {number} tics pauses, and goes so many either way */
  nudge(tics) {
    this.setPlaying(false);
    this.seek(this.position + tics);
  }

  /** @param {boolean} playing at the end, it starts again */
  setPlaying(playing) {
    this.playing = playing;
    if (playing && this.position >= this.length) return this.seek(0);
    if (!playing) {
      this.position = Math.ceil(this.position);
      this.#page.hush();
    }
    this.#update();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.#update();
  }

  /** @param {number} seat */
  setView(seat) {
    this.view = seat;
    this.#update();
  }

  /** The seat that the picture is of: the chosen one may be free at this tic. */
  get seat() {
    const players = this.shown?.players ?? [];
    return players[this.view] ? this.view : Math.max(0, players.findIndex(Boolean));
  }

  /** The game at the tic on show. */
  async present() {
    const tic = Math.ceil(Math.min(this.position, this.read));
    const from = await this.#approach(tic);
    const tics = this.#run.tics.slice(from.tic, tic);
    return { tic, reply: await this.#page.step({ start: from.state, tics }, false) };
  }

  /** @param {GameEvent} event */
  input(event) {
    const faster = (/** @type {number} */ by) =>
      this.setSpeed(SPEEDS[SPEEDS.indexOf(this.speed) + by] ?? this.speed);
    switch ("down" in event ? event.down : "text" in event ? event.text : null) {
      case "use":
      case "pause":
      case "confirm":
        return this.setPlaying(!this.playing);
      case "turn_left":
      case "strafe_left":
        return this.seek(this.position - JUMP_TICS);
      case "turn_right":
      case "strafe_right":
        return this.seek(this.position + JUMP_TICS);
      case "forward":
        return faster(1);
      case "back":
        return faster(-1);
      case ",":
        return this.nudge(-1);
      case ".":
        return this.nudge(1);
      case "fire": {
        const seats = Array.from({ length: SEATS }, (_, step) => (this.seat + 1 + step) % SEATS);
        return this.setView(seats.find((seat) => this.shown?.players[seat]) ?? this.view);
      }
      case "menu":
        // Not from inside the press that is being handled.
        return queueMicrotask(() => this.#page.playAlone());
    }
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    cancelAnimationFrame(this.#frame);
    if (!visible) return this.#page.hush();
    let last = NaN;
    const tick = (/** @type {number} */ now) => {
      this.#frame = requestAnimationFrame(tick);
      this.#pass(Math.min(now - last, LONGEST_FRAME_MS) || 0);
      last = now;
    };
    this.#frame = requestAnimationFrame(tick);
  }

  stop() {
    this.stopped = true;
    this.setVisible(false);
    this.onchange();
  }

  /** Draws the same moment again, as the screen has changed. */
  redraw() {
    this.#drawn.at = NaN;
    this.#update();
  }

  condition() {
    if (this.#fault) return { title: "The replay cannot go on", text: `${this.#fault}.`, slim: true };
    return this.position > this.read ? { title: "Reading ahead…", slim: true } : null;
  }

  status() {
    const { position, length, read, playing, speed, seat } = this;
    return { position, length, read, playing, speed, view: seat, drawn: this.#drawn.at };
  }

  /** @param {number} milliseconds */
  #pass(milliseconds) {
    if (!this.playing || this.position > this.read || !this.shown) return;
    this.position = Math.min(this.position + (milliseconds * this.speed) / TIC_MS, this.read);
    if (this.position >= this.length) this.setPlaying(false);
    else this.#update();
  }

  #update() {
    if (this.stopped) return;
    this.#draw();
    this.#page.changed();
    this.onchange();
  }

  /**
   * A state from which one step reaches `tic`.
   * @param {number} tic
   */
  async #approach(tic) {
    const [cursor, keyframe] = [this.#cursor, this.#keyframes.before(tic - 1)];
    let from = cursor && cursor.tic >= keyframe.tic && cursor.tic < tic ? cursor : keyframe;
    while (tic - from.tic > MOST_TICS) {
      const tics = this.#run.tics.slice(from.tic, from.tic + MOST_TICS);
      const { state } = await this.#page.step({ start: from.state, tics }, false);
      from = { tic: from.tic + MOST_TICS, state };
    }
    return from;
  }

  /** One picture is under way at a time, and the next is of wherever the player is by then. */
  async #draw() {
    const [at, view, jumped] = [Math.min(this.position, this.read), this.view, this.#jumped];
    if (this.#drawing || this.#page.driver !== this) return;
    if (at === this.#drawn.at && view === this.#drawn.view) return;
    [this.#drawing, this.#jumped] = [true, this.position > this.read];
    try {
      const tic = Math.ceil(at);
      const from = await this.#approach(tic);
      const tics = this.#run.tics.slice(from.tic, tic);
      const stateAt = Math.max(0, tics.length - 1);
      const request = { start: from.state, tics, stateAt, view, between: 1 - (tic - at) };
      const reply = await this.#page.step({ ...request, preferences: this.#preferences }, true);
      this.#cursor = { tic: from.tic + stateAt, state: reply.state };
      this.#fault = "";
      if (!this.stopped) this.#show(reply, jumped || this.#jumped);
    } catch (error) {
      this.#fault = reason(error);
      this.playing = false;
    }
    [this.#drawing, this.#drawn] = [false, { at, view }];
    this.#update();
  }

  /**
   * @param {Reply} reply
   * @param {boolean} jumped
   */
  #show(reply, jumped) {
    const since = jumped ? Infinity : (this.shown?.tic ?? Infinity);
    const usual = this.speed === 1;
    // At other speeds sounds come as their tics are shown, and a tune could not keep up.
    const fresh = reply.sounds.filter(({ tic }) => tic > since);
    const sounds = usual ? fresh : fresh.map((sound) => ({ ...sound, tic: reply.tic }));
    const melt = usual && reply.effects.some(({ kind, tic }) => kind === "melt" && tic > since);
    const silent = !this.playing || this.speed > 2;
    this.#page.present(usual ? reply : { ...reply, music: null }, { sounds, melt, silent });
    this.#page.advanced(Math.max(0, reply.tic - since));
    this.shown = reply;
  }
}
