// The game played alone: the request loop joined to timers, the page and the browser's storage.

import { failure } from "../ui/messages.js";
import { condition } from "./condition.js";
import { momentOf, toBase64Url } from "./formats.js";
import { Keeper } from "./keeper.js";
import { Loop } from "./loop.js";
import { Sight } from "./sight.js";
import { demoFile, Tape } from "./tape.js";
import { firstOf } from "./timeline.js";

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
  /** Called when `title` or `revives` may be new. */
  onchange = () => {};
  #page;
  #saves;
  #sight = new Sight();
  /** @type {Moment | null} Stands for the game on show. */
  #first = null;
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
    this.#saves = saves;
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
    this.#findOffer();
    saves.watch(() => {
      this.#findOffer();
      this.#loop.relist(listed, (listed = this.keeper.names()));
      // The loop may be in the middle of the reply that made the save.
      queueMicrotask(() => this.#active && this.#pump());
    });
  }

  /** @param {GameEvent} event */
  input(event) {
    const now = performance.now();
    if (this.#sight.admit(event, this.#loop.dueTic, now)) this.#loop.handleInput(event, now);
    else this.#loop.wake(now);
    if (this.#loop.rest) this.#pump();
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    // Another driver's picture is on the screen.
    if (!this.#active) this.#loop.redraw();
    this.#active = true;
    this.#loop.setVisible(visible, performance.now());
    this.#pump();
    if (!visible) this.#saves.secure();
  }

  stop() {
    this.setVisible(false);
    this.#active = false;
    // Coming back from a room must not drop the player into a fight.
    this.hold();
  }

  /** Stands still until the player does something in the game. */
  hold() {
    if (this.#onShow?.phase !== "title") this.#loop.hold();
    if (this.#active) this.#pump();
  }

  /** @param {boolean} away the page has the player's keys, or covers the controls */
  setAway(away) {
    this.#loop.setAway(away, performance.now());
    if (this.#active) this.#pump();
  }

  condition() {
    const earlier = this.#offering ? this.#offered : undefined;
    const offer = earlier && { map: earlier.map, run: () => this.#takeOffer() };
    return condition(this.#loop, this.#refusal, offer);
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
   * @param {{intruding?: boolean, resumed?: boolean}} [how] `intruding`: an address or a replay gave it. With
   *   either, the player is offered the game before
   */
  open(moment, { intruding = false, resumed = false } = {}) {
    this.#opened += 1;
    this.#offering = intruding || resumed;
    this.#loop.open({ ...moment, borrowed: intruding }, performance.now());
    this.#page.cutSounds();
    if (this.#active) this.#pump();
    else if (this.#page.driver) this.#page.playAlone();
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

  /** The same, or at the title the last one of the game before. */
  get lastPlayed() {
    return (this.#onShow?.phase === "title" && this.keeper.lastPlayed()) || this.moment;
  }

  /** The player is dead, and rewinding can undo that. */
  get revives() {
    return this.#onShow?.players[this.moment.seat ?? 0]?.dead === true && this.#loop.revives;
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
      return this.#page.toast("There is no game to save yet. Start one first.");
    }
    this.#loop.pointAt(slot);
    this.keeper.save(slot, "", this.moment, this.#onShow.map);
  }

  /** The run so far as a vanilla demo. Throws with the reason if there can be none. */
  async demo() {
    const { start, tape } = this.lastPlayed;
    const { recording } = await this.#page.step({ start, tics: [] }, false);
    return { bytes: demoFile(recording, tape), map: recording?.game.map ?? "" };
  }

  /**
   * The menu records just if its state was opened for recording. If that is not wanted now, the game starts once more.
   * @param {Reply} reply
   */
  async #beginAgain({ state }) {
    const opened = this.#opened;
    const { record } = this.title;
    try {
      const { rules } = await this.#page.step({ start: state, tics: [], observe: ["rules"] }, false);
      if (rules && this.#active && opened === this.#opened) this.open(newGame({ ...rules, record }));
    } catch (error) {
      this.#page.toast(`This game is ${record ? "not" : "still"} being recorded: ${failure(error)}.`);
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
    if (loop.proven && this.#onShow) {
      const moving = loop.rest === null || loop.rest === "behind";
      this.keeper.follow(loop.moment, loop.moment.place ?? this.#onShow, moving ? now : null);
      const first = firstOf(loop.moment);
      // A recorded game that was resumed or loaded goes on being recorded.
      const opened = first !== this.#first && first.origin && first.tape && first.start instanceof Uint8Array;
      if (opened && this.#onShow.recording) this.title = { ...this.title, record: true };
      this.#first = first;
    }
    if (!loop.held) this.#offering = false;
    this.onchange();
    page.changed();
  }

  #takeOffer() {
    // Another tab may have played on since.
    this.#findOffer();
    if (this.#offered) this.open(momentOf(this.#offered, "That game"));
  }

  #findOffer() {
    const entry = this.#saves.earlier().find(({ kind }) => kind === "earlier" || kind === "resume");
    const earlier = entry && this.#saves.open(entry.text);
    this.#offered = earlier && "save" in earlier ? earlier.save : undefined;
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
      const { reply, sounds, melt, begun, quit, aim } = output;
      this.#onShow = reply;
      const now = performance.now();
      for (const typed of this.#sight.show(output, now)) this.#loop.handleInput(typed, now);
      // The last frames before a menu or a pause comes to rest still have their sounds.
      const silent = this.#silent && this.#loop.rest !== "paused";
      this.#page.present(reply, { sounds, melt, silent, aim });
      if (quit) queueMicrotask(() => this.#quit());
      else if (begun && !this.title.record !== !reply.recording) this.#beginAgain(reply);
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
}
