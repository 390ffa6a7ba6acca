/** @import { GameEvent } from "../api/model.js" */
/** @import { Leg, Moment } from "./timeline.js" */

/** Some minutes of an ordinary level. */
const BUDGET_BYTES = 16 << 20;
/** Tics between the moments kept, at the least. */
const STRIDE = 2;

/**
 * The recent past, for rewinding. Where states came seldom, the moments between two are played again from the first.
 */
export class History {
  /** @type {{moment: Moment, size: number, time: number, alive: boolean, onward: GameEvent[][]}[]} */
  #entries = [];
  #bytes = 0;
  /** Tics played, less tics rewound. */
  #time = 0;

  /** There is nothing older to go back to. */
  get spent() {
    return this.#time <= (this.#entries[0]?.time ?? Infinity);
  }

  /** It reaches back to when the player lived. */
  get revives() {
    return this.#entries.some(({ alive }) => alive);
  }

  /**
   * @param {Moment} moment
   * @param {Leg} leg that led to it
   * @param {boolean} alive
   */
  add(moment, { from, tics, repeatable }, alive) {
    const last = this.#entries.at(-1);
    const follows = last?.moment === from;
    this.#time = (follows ? last.time : this.#time) + tics.length;
    if (last && this.#time - last.time < STRIDE) return;
    if (last) last.onward = follows && repeatable ? tics : [];
    const size = moment.start instanceof Uint8Array ? moment.start.length : 0;
    this.#entries.push({ moment, size, time: this.#time, alive, onward: [] });
    this.#bytes += size;
    while (this.#bytes > BUDGET_BYTES) this.#bytes -= this.#entries.shift()?.size ?? 0;
  }

  /**
   * Forgets `tics` of the past. Returns the newest moment left, and the tics from there to the present. The oldest is
   * never forgotten.
   * @param {number} tics
   */
  back(tics) {
    const entries = this.#entries;
    this.#time = Math.max(this.#time - tics, entries[0]?.time ?? 0);
    while (entries.length > 1 && entries[entries.length - 1].time > this.#time) {
      this.#bytes -= entries.pop()?.size ?? 0;
    }
    const last = entries.at(-1);
    if (!last) return null;
    const lead = this.#time - last.time;
    last.onward = last.onward.slice(0, lead - (lead % STRIDE));
    return { moment: last.moment, lead: last.onward };
  }
}
