// A player's commands, from their tic until the room has used them.

/** @import { ClientMessage } from "./protocol.js" */
/** @import { Input } from "./world.js" */

/** How far a player may run ahead of the room. Beyond it the picture stands still. */
const MAX_PENDING = 48;
const LAGS_KEPT = 70;

export class Outgoing {
  /** @type {(Input & {made: number})[]} Not yet acknowledged; the last `#unsent` of them not yet sent either. */
  pending = [];
  /** @type {number[]} Milliseconds from each of the last commands to its confirmation, the newest last. */
  lags = [];
  /** How many have been confirmed, on all connections. */
  confirmed = 0;
  #unsent = 0;
  #acknowledged = 0;

  get full() {
    return this.pending.length >= MAX_PENDING;
  }

  /** A new connection numbers its commands from 0. */
  startOver() {
    [this.pending, this.#unsent, this.#acknowledged] = [[], 0, 0];
  }

  /**
   * @param {Input} input
   * @param {number} now
   */
  add(input, now) {
    this.pending.push({ ...input, made: now });
    this.#unsent += 1;
  }

  /**
   * @param {number} count that a message should hold
   * @returns {ClientMessage | null}
   */
  nextMessage(count) {
    if (this.#unsent === 0 || (this.#unsent < count && !this.full)) return null;
    const first = (this.#acknowledged + this.pending.length - this.#unsent) & 0xffff;
    const cmds = this.pending.slice(-this.#unsent).map(({ cmd }) => cmd);
    this.#unsent = 0;
    return { type: "input", first, cmds };
  }

  /**
   * Returns those that the room has used since it last said.
   * @param {number} ack
   * @param {number} now
   */
  acknowledge(ack, now) {
    const used = this.pending.splice(0, (ack - this.#acknowledged) & 0xffff);
    this.#acknowledged = ack;
    this.lags = [...this.lags, ...used.map(({ made }) => now - made)].slice(-LAGS_KEPT);
    this.confirmed += used.length;
    return used;
  }
}
