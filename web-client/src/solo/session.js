// The game played alone: the request loop joined to timers, the page and the browser's storage.

import { momentOf, NAME_LENGTH, toBase64Url } from "./formats.js";
import { Loop } from "./loop.js";
import { demoFile, Tape } from "./tape.js";

/** @import { GameEvent, NewGame, Reply } from "../model.js" */
/** @import { GamePage } from "../page.js" */
/** @import { Save } from "./formats.js" */
/** @import { Output, Rest } from "./loop.js" */
/** @import { Saves } from "./saves.js" */
/** @import { Moment, Slots, Ticket } from "./timeline.js" */

/** What a crash can cost. */
const AUTOSAVE_MS = 1000;

/** @type {Partial<Record<Rest, {title: string, text: string}>>} */
const NOTICES = {
  outage: { title: "Connection lost", text: "The game is paused. It resumes by itself." },
  overload: { title: "The server is busy", text: "The game is paused. It resumes by itself." },
  idle: { title: "Resting", text: "Press a key or tap to go on." },
};
const READY = { title: "Ready when you are", text: "Press a key or tap to go on from here.", slim: true };

/**
 * @param {NewGame} game
 * @returns {Moment}
 */
export function newGame(game) {
  return { start: game, tape: new Tape(), origin: "That game" };
}

export class Solo {
  #page;
  #saves;
  #loop;
  #stepper;
  /** @type {Map<Ticket, AbortController>} */
  #flying = new Map();
  /** @type {Reply | null} */
  #onShow = null;
  #timer = 0;
  #tics = 0;
  #active = false;
  /** @type {{moment: Moment | null, time: number, failed: boolean}} */
  #autosaved = { moment: null, time: 0, failed: false };
  #refusal = "";

  /**
   * @param {GamePage} page
   * @param {Saves} saves
   * @param {NewGame} title the game to fall back on
   */
  constructor(page, saves, title) {
    this.#page = page;
    this.#saves = saves;
    this.title = title;
    this.#stepper = page.stepper;
    const options = {
      moment: newGame(title),
      slots: this.#slots(),
      link: this.#link(),
      limits: page.info.limits,
    };
    this.#loop = new Loop(options, performance.now());
  }

  /** @param {GameEvent} event */
  input(event) {
    this.#loop.handleInput(event, performance.now());
    if (this.#loop.rest) this.#pump();
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    this.#active = true;
    this.#loop.setVisible(visible, performance.now());
    this.#pump();
  }

  stop() {
    this.setVisible(false);
    this.#active = false;
  }

  wake() {
    this.#loop.wake(performance.now());
    this.#pump();
  }

  /** @param {boolean} rewinding */
  setRewinding(rewinding) {
    this.#loop.setRewinding(rewinding, performance.now());
    this.#page.cutSounds();
    this.#pump();
  }

  /** @param {Moment} moment */
  open(moment) {
    this.#loop.open(moment, performance.now());
    this.#page.cutSounds();
    if (this.#active) this.#pump();
    else if (this.#page.driver) this.#page.playAlone();
  }

  /** The newest confirmed state. */
  get state() {
    const { start } = this.#loop.moment;
    return start instanceof Uint8Array ? start : null;
  }

  status() {
    const { rest, settled } = this.#loop;
    return { rest, settled, flying: this.#flying.size, state: this.state && toBase64Url(this.state) };
  }

  /** @param {number} slot */
  saveTo(slot) {
    const save = this.#describe(this.#loop.moment, this.#onShow?.map ?? null);
    if (save) this.#store(slot, save);
  }

  /** The run so far as a vanilla demo. Throws with the reason if there can be none. */
  async demo() {
    const { start, tape } = this.#loop.moment;
    const { recording } = await this.#page.step({ start, tics: [] }, false);
    return { bytes: demoFile(recording, tape), map: recording?.game.map ?? "" };
  }

  #link() {
    const { lanes, local } = this.#stepper;
    return { lanes, maxFps: local ? null : this.#page.info.settings.max_fps };
  }

  /** @returns {Slots} */
  #slots() {
    return {
      names: () =>
        this.#saves.all().flatMap((slot, index) =>
          // DOOM's font has nothing but ASCII.
          slot && "save" in slot ? [[index, slot.save.name.replace(/[^ -~]/g, "?")]] : [],
        ),
      load: (index) => {
        const slot = this.#saves.get(index);
        if (slot && "save" in slot) return momentOf(slot.save, "That save");
        this.#page.toast(`That save cannot be opened: ${slot?.damage ?? "it has been deleted"}.`);
        return null;
      },
      save: (index, name, moment, map) => {
        const save = this.#describe(moment, map, name);
        if (save) this.#store(index, { ...save, name: save.name.slice(0, NAME_LENGTH) });
      },
    };
  }

  /**
   * @param {Moment} moment
   * @param {string | null} map
   * @returns {Save | null}
   */
  #describe({ start, tape }, map, name = "") {
    if (!(start instanceof Uint8Array)) return null;
    return { name: name || map || "Saved game", map, time: Date.now(), state: start, tape, picture: null };
  }

  /**
   * @param {number} slot
   * @param {Save} save
   */
  #store(slot, save) {
    if (this.#saves.put(slot, { ...save, picture: this.#page.screen.thumbnail() })) return;
    this.#page.toast(
      "The browser's storage is full or blocked, so this save lasts only while the page is open. " +
        "Export it from Saves to keep it. Your other saves are untouched.",
    );
  }

  #pump() {
    if (!this.#page.driver) return;
    const page = this.#page;
    const loop = this.#loop;
    if (this.#stepper !== page.stepper) {
      this.#stepper = page.stepper;
      loop.setLink(this.#link());
      for (const request of this.#flying.values()) request.abort();
    }
    const now = performance.now();
    const { outputs, wakeAt } = loop.poll(now);
    clearTimeout(this.#timer);
    if (wakeAt < Infinity) this.#timer = setTimeout(() => this.#pump(), Math.ceil(wakeAt - now));
    for (const output of outputs) this.#perform(output);
    if (!this.#active) return;

    page.advanced(loop.tics - this.#tics);
    this.#tics = loop.tics;
    page.notice(this.#notice());
    page.setRewinding(loop.rewinding);
    if (loop.rewinding || this.#still) page.hush();
    this.#autosave(now);
  }

  /** The game has stopped, and not just for a menu or a slow reply. */
  get #still() {
    const { rest } = this.#loop;
    return rest !== null && rest !== "paused" && rest !== "behind";
  }

  #notice() {
    const { rest, held, settled } = this.#loop;
    if (rest === "halted") {
      return { title: "The game cannot go on", text: `${this.#refusal}. Try again, rewind or load a save.` };
    }
    if (rest === "waiting" && held && settled) return READY;
    return (rest && NOTICES[rest]) ?? null;
  }

  /** @param {Output} output */
  #perform(output) {
    if (output.kind === "show") {
      if (!this.#active) return;
      const { reply, sounds, melt, quit } = output;
      // A game that was ended from the menu is not to come back after a reload.
      if (this.#onShow && this.#onShow.phase !== "title" && reply.phase === "title") {
        this.#saves.keepForResume(null);
      }
      this.#onShow = reply;
      this.#page.present(reply, { sounds, melt, silent: this.#loop.rewinding || this.#still });
      if (quit) queueMicrotask(() => this.#quit());
    } else if (output.kind === "refused") {
      this.#refusal = output.error.message.replace(/\.$/, "");
      if (output.origin) this.#page.toast(`${output.origin} cannot be opened: ${this.#refusal}.`);
    } else if (output.kind === "send") this.#send(output.ticket);
    else this.#flying.get(output.ticket)?.abort();
  }

  /** @param {Ticket} ticket */
  async #send(ticket) {
    const request = new AbortController();
    this.#flying.set(ticket, request);
    await this.#page.step(ticket.request, true, request.signal).then(
      (reply) => this.#loop.handleReply(ticket, reply, performance.now()),
      (error) => this.#loop.handleFailure(ticket, error, performance.now()),
    );
    this.#flying.delete(ticket);
    this.#pump();
  }

  /** A page cannot close itself, so quitting leaves the game for a title screen that stands still. */
  #quit() {
    this.#loop.open(newGame(this.title), performance.now(), true);
    this.#page.release();
    this.#pump();
  }

  /** @param {number} now */
  #autosave(now) {
    const { moment, rest, proven } = this.#loop;
    const last = this.#autosaved;
    if (moment === last.moment || !proven || !this.#onShow || this.#onShow.phase === "title") return;
    if (now < last.time + AUTOSAVE_MS && (rest === null || rest === "behind")) return;
    const failed = !this.#saves.keepForResume(this.#describe(moment, this.#onShow.map));
    if (failed && !last.failed) {
      this.#page.toast(
        "The browser's storage is full or blocked, so this game may not survive closing the page.",
      );
    }
    this.#autosaved = { moment, time: now, failed };
  }
}
