import { TIC_MS } from "../api/model.js";
import { Keys } from "./keys.js";

/** @import { GameEvent } from "../api/model.js" */

/** More than anyone does in a tic, and few enough that a long request stays within a host's limit. */
const EVENTS_A_TIC = 16;
/** Tics whose turns are remembered, which is longer than the game runs on without a reply. */
const TURNS_KEPT = 128;
/** Tics over which the speed of a turn is judged. */
const RECENT = 3;

/** @param {number} value */
const toInt16 = (value) => Math.max(-32768, Math.min(32767, value));

/**
 * What the player has done that one frame does not show. Turns are to the left, in the units of a command's.
 * @typedef {object} Heading
 * @property {number} tics made since the frame's
 * @property {number} last by the mouse, in the frame's own tic
 * @property {number} mouse since then
 * @property {number} keys since then, with as much of the coming tic's as is due by now
 * @property {number} steered the same since the game began
 * @property {number} speed of late, in a millisecond
 * @property {number} idle milliseconds for which nothing has been pressed or moved
 */

/** @typedef {(now: number, frozen?: number) => Heading} Aim The engine ignores the turns of `frozen` tics after the frame's. */

/** Holds events until the next tic takes them, and knows how far they turn the player. */
export class EventQueue {
  /** How many have taken their events. */
  tics = 0;
  /** Of the mouse, as the game's menu has it. */
  sensitivity = 5;
  /** @type {GameEvent[]} */
  #events = [];
  /** @type {GameEvent[]} Motion after a press of fire, which waits a tic so that the shot goes where the sight was. */
  #late = [];
  #keys = new Keys();
  /** All turns up to each of the last tics. */
  #totals = [{ mouse: 0, keys: 0 }];
  #taken = 0;
  #active = 0;

  get empty() {
    return this.#events.length === 0;
  }

  /** How many tics it takes until the next event has been taken, at the most. */
  get delay() {
    return 1 + Math.floor(this.#events.length / EVENTS_A_TIC);
  }

  /**
   * Motions of the mouse add up and the stick's last position wins, so that only presses take room.
   * @param {GameEvent} event
   */
  push(event) {
    const kind = "mouse" in event ? "mouse" : "stick" in event ? "stick" : null;
    const fired = kind === "mouse" && this.#events.some((queued) => "down" in queued && queued.down === "fire");
    const events = fired ? this.#late : this.#events;
    const at = kind ? events.findIndex((queued) => kind in queued) : -1;
    const earlier = events[at];
    if (!earlier) events.push(event);
    else if ("mouse" in earlier && "mouse" in event) {
      const [x, y] = earlier.mouse;
      events[at] = { ...event, mouse: [toInt16(x + event.mouse[0]), toInt16(y + event.mouse[1])] };
    } else events[at] = event;
  }

  /**
   * The events of one tic, in order. Any beyond its share wait for the next.
   * @param {number} [due] when the tic was
   */
  take(due = 0) {
    // A key's letter stays with its action.
    const letter = "text" in (this.#events[EVENTS_A_TIC] ?? {});
    const events = this.#events.splice(0, EVENTS_A_TIC + (letter ? 1 : 0));
    for (const event of this.#late.splice(0)) this.push(event);
    const [{ turn }, before] = [this.#keys.tic(events, this.sensitivity), this.#total(this.tics)];
    this.#totals = [...this.#totals.slice(-TURNS_KEPT), { mouse: before.mouse + turn.mouse, keys: before.keys + turn.keys }];
    this.tics += 1;
    this.#taken = due;
    if (events.length || this.#keys.busy) this.#active = due;
    return events;
  }

  /**
   * @param {number} tic the last that a frame shows, as `tics` counts them
   * @returns {Aim}
   */
  aimFrom(tic) {
    return (now, frozen = 0) => {
      const next = this.#keys.copy().tic([...this.#events, ...this.#late], this.sensitivity).turn;
      const [from, all, earlier] = [tic + frozen, this.tics, this.tics - RECENT].map((at) => this.#total(at));
      // A tic's timer may be a little late.
      const steered = all.keys + next.keys * Math.max(0, Math.min(1.5, (now - this.#taken) / TIC_MS));
      const counts = tic + frozen <= this.tics;
      return {
        tics: this.tics - tic,
        last: this.#total(tic).mouse - this.#total(tic - 1).mouse,
        mouse: counts ? all.mouse + next.mouse - from.mouse : 0,
        keys: counts ? steered - from.keys : 0,
        steered,
        speed: ((all.mouse - earlier.mouse) / RECENT + next.keys) / TIC_MS,
        idle: this.empty ? now - this.#active : 0,
      };
    };
  }

  /** @param {number} tic */
  #total(tic) {
    return this.#totals[Math.max(0, this.#totals.length - 1 - Math.max(0, this.tics - tic))];
  }
}
