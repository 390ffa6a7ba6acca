/** @import { Moment } from "./timeline.js" */

/** Some minutes of an ordinary level. */
const BUDGET_BYTES = 16 << 20;
/** Tics between the moments kept, at the least. */
const STRIDE = 2;

/** The recent past, for rewinding. */
export class History {
  /** @type {{moment: Moment, size: number, time: number, alive: boolean}[]} */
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
   * @param {number} tics played since the last call
   * @param {boolean} alive
   */
  add(moment, tics, alive) {
    this.#time += tics;
    const last = this.#entries.at(-1);
    if (last && this.#time - last.time < STRIDE) return;
    const size = moment.start instanceof Uint8Array ? moment.start.length : 0;
    this.#entries.push({ moment, size, time: this.#time, alive });
    this.#bytes += size;
    while (this.#bytes > BUDGET_BYTES) this.#bytes -= this.#entries.shift()?.size ?? 0;
  }

  /**
   * Forgets `tics` of the past, and returns the newest moment left. The oldest is never forgotten.
   * @param {number} tics
   * @returns {Moment | undefined}
   */
  back(tics) {
    const entries = this.#entries;
    this.#time = Math.max(this.#time - tics, entries[0]?.time ?? 0);
    while (entries.length > 1 && entries[entries.length - 1].time > this.#time) {
      this.#bytes -= entries.pop()?.size ?? 0;
    }
    return entries.at(-1)?.moment;
  }
}
