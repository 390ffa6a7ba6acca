// The game played alone: the request loop joined to timers, the page and the browser's storage.

import { failure } from "../ui/messages.js";
import { condition } from "./condition.js";
import { momentOf, toBase64Url } from "./formats.js";
import { Keeper } from "./keeper.js";
import { Loop } from "./loop.js";
import { demoFile, Tape } from "./tape.js";

/** @import { GameEvent, NewGame, Reply } from "../api/model.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Save } from "./formats.js" */
/** @import { Output } from "./loop.js" */
/** @import { Saves } from "./saves.js" */
/** @import { Moment, Ticket } from "./timeline.js" */

/**
 * @param {NewGame} game
 * @returns {Moment}
 */
export function newGame(game) {
  return { start: game, tape: new Tape(), origin: "That game" };
}

export class Solo {
  #page;
  #loop;
  #stepper;
  /** @type {Map<Ticket, AbortController>} */
  #flying = new Map();
  /** @type {Reply | null} */
  #onShow = null;
  #timer = 0;
  #tics = 0;
  /** How many games have been opened. */
  #opened = 0;
  #active = false;
  /** The player came back by an address, and may have wanted the game that it replaced. */
  #offering = false;
  /** @type {Save | undefined} */
  #offered;
  #refusal = "";

  /**
   * @param {GamePage} page
   * @param {Saves} saves
   * @param {NewGame} title the game to fall back on
   */
  constructor(page, saves, title) {
    this.#page = page;
    this.keeper = new Keeper(page, saves);
    this.title = title;
    this.#stepper = page.stepper;
    const options = {
      moment: newGame(title),
      belongings: this.keeper,
      link: page.pace(),
      limits: page.info.limits,
    };
    this.#loop = new Loop(options, performance.now());
    let listed = this.keeper.names();
    this.#offered = saves.earlier()[0];
    saves.watch(() => {
      this.#offered = saves.earlier()[0];
      this.#loop.relist(listed, (listed = this.keeper.names()));
      // The loop may be in the middle of the reply that made the save.
      queueMicrotask(() => this.#active && this.#pump());
    });
  }

  /** @param {GameEvent} event */
  input(event) {
    this.#loop.handleInput(event, performance.now());
    if (this.#loop.rest) this.#pump();
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    // Another driver's picture is on the screen.
    if (!this.#active) this.#loop.redraw();
    this.#active = true;
    this.#loop.setVisible(visible, performance.now());
    this.#pump();
  }

  stop() {
    this.setVisible(false);
    this.#active = false;
    // Coming back from a room must not drop the player into a fight.
    if (this.#onShow?.phase !== "title") this.#loop.hold();
  }

  /** @param {boolean} away the page has the player's keys, or covers the controls */
  setAway(away) {
    this.#loop.setAway(away, performance.now());
    if (this.#active) this.#pump();
  }

  condition() {
    const earlier = this.#offering ? this.#offered : undefined;
    const offer = earlier && { map: earlier.map, run: () => this.goBackTo(earlier) };
    return condition(this.#loop, this.#refusal, offer);
  }

  aim() {
    return this.#loop.aim();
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

  /**
   * @param {Moment} moment
   * @param {{intruding?: boolean, resumed?: boolean}} [how] `intruding`: an address asked for it, so the game
   *   that it replaces is kept
   */
  open(moment, { intruding = false, resumed = false } = {}) {
    this.#opened += 1;
    this.#offering = intruding || resumed;
    this.keeper.opened(moment, { intruding, resumed });
    this.#loop.open(moment, performance.now());
    this.#page.cutSounds();
    if (this.#active) this.#pump();
    else if (this.#page.driver) this.#page.playAlone();
  }

  /** @param {Save} save one of the games that links replaced. It changes places with the present one. */
  goBackTo(save) {
    this.open(momentOf(save, "That game"));
    this.keeper.swap(save);
  }

  /** @param {boolean} record whether games started from the menu are recorded */
  setRecording(record) {
    this.title = { ...this.title, record };
    const shown = this.#onShow;
    const atTitle = this.#active && this.#loop.proven && shown?.phase === "title" && !shown.interface.menu;
    if (atTitle) this.open(newGame(this.title));
  }

  /** The newest confirmed moment. */
  get moment() {
    return this.#loop.moment;
  }

  /** The reply on show. */
  get shown() {
    return this.#onShow;
  }

  status() {
    const { rest, settled } = this.#loop;
    const { start } = this.moment;
    const state = start instanceof Uint8Array ? toBase64Url(start) : null;
    return { rest, settled, flying: this.#flying.size, state };
  }

  /** @param {number} slot */
  saveTo(slot) {
    if (!this.#onShow || this.#onShow.phase === "title") {
      this.#page.toast("There is no game to save yet. Start one first.");
    } else this.keeper.save(slot, "", this.moment, this.#onShow.map);
  }

  /** The run so far as a vanilla demo. Throws with the reason if there can be none. */
  async demo() {
    const { start, tape } = this.#loop.moment;
    const { recording } = await this.#page.step({ start, tics: [] }, false);
    return { bytes: demoFile(recording, tape), map: recording?.game.map ?? "" };
  }

  /**
   * The menu records only in a state that was opened for recording, so the game is started once more.
   * @param {Reply} reply
   */
  async #beginRecorded({ state }) {
    const opened = this.#opened;
    try {
      const { rules } = await this.#page.step({ start: state, tics: [], observe: ["rules"] }, false);
      if (rules && this.#active && opened === this.#opened) this.open(newGame({ ...rules, record: true }));
    } catch (error) {
      this.#page.toast(`This game is not being recorded: ${failure(error)}.`);
    }
  }

  #pump() {
    if (!this.#page.driver) return;
    const page = this.#page;
    const loop = this.#loop;
    if (this.#stepper !== page.stepper) {
      this.#stepper = page.stepper;
      loop.setLink(page.pace());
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
    page.setRewinding(loop.rewinding, loop.rewound);
    if (this.#silent) page.hush();
    if (loop.proven && this.#onShow && this.#onShow.phase !== "title") {
      const moving = loop.rest === null || loop.rest === "behind";
      this.keeper.autosave(loop.moment, this.#onShow.map, moving ? now : null);
    }
    if (!loop.held) this.#offering = false;
    page.changed();
  }

  /** The game has stopped, and not just for a slow reply, or runs backwards. */
  get #silent() {
    const { rest, rewinding } = this.#loop;
    return rewinding || (rest !== null && rest !== "behind");
  }

  /** @param {Output} output */
  #perform(output) {
    if (output.kind === "show") {
      if (!this.#active) return;
      const { reply, sounds, melt, begun, quit } = output;
      // A game that was ended from the menu is not to come back after a reload.
      const ended = this.#onShow && this.#onShow.phase !== "title" && reply.phase === "title";
      if (ended) this.keeper.ended();
      this.#onShow = reply;
      // The last frames before a menu or a pause comes to rest still have their sounds.
      const silent = this.#silent && this.#loop.rest !== "paused";
      this.#page.present(reply, { sounds, melt, silent });
      if (quit) queueMicrotask(() => this.#quit());
      else if (begun && this.title.record && !reply.recording) this.#beginRecorded(reply);
    } else if (output.kind === "refused") {
      this.#refusal = output.error.message.replace(/\.$/, "");
      this.keeper.refused();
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
}
