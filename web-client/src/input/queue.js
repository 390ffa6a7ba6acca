/** @import { GameEvent } from "../api/model.js" */

/** More than anyone does in a tic, and few enough that a long request stays within a host's limit. */
const EVENTS_A_TIC = 16;

/** @param {number} value */
const toInt16 = (value) => Math.max(-32768, Math.min(32767, value));

/**
 * How far the mouse had turned the player by some tic, and how much of that was in the tic itself.
 * @typedef {{total: number, last: number}} Turning
 */

/** Holds events until the next tic takes them. */
export class EventQueue {
  /** @type {GameEvent[]} */
  #events = [];
  /** @type {Turning} As of the last tic. */
  turning = { total: 0, last: 0 };
  #turned = 0;
  #strafing = false;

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
    if ("mouse" in event && !this.#strafing) this.#turned += event.mouse[0];
    else if ("down" in event && event.down === "strafe") this.#strafing = true;
    else if ("up" in event && event.up === "strafe") this.#strafing = false;
    const events = this.#events;
    const kind = "mouse" in event ? "mouse" : "stick" in event ? "stick" : null;
    const at = kind ? events.findIndex((queued) => kind in queued) : -1;
    const earlier = events[at];
    if (!earlier) events.push(event);
    else if ("mouse" in earlier && "mouse" in event) {
      const [x, y] = earlier.mouse;
      events[at] = { ...event, mouse: [toInt16(x + event.mouse[0]), toInt16(y + event.mouse[1])] };
    } else events[at] = event;
  }

  /** @param {Turning} shown as of the tic on show */
  aim({ total, last }) {
    return { last, ahead: this.#turned - total };
  }

  /** The events of one tic, in order. Any beyond its share wait for the next. */
  take() {
    this.turning = { total: this.#turned, last: this.#turned - this.turning.total };
    // A key's letter stays with its action.
    const letter = "text" in (this.#events[EVENTS_A_TIC] ?? {});
    return this.#events.splice(0, EVENTS_A_TIC + (letter ? 1 : 0));
  }
}
