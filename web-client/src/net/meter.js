// Counts the traffic, for the network graph.

/**
 * A reply with the traffic that it took.
 * @typedef {import("../api/model.js").Reply & {traffic: Traffic}} MeasuredReply
 * @typedef {object} Traffic
 * @property {number} roundTrip milliseconds
 * @property {{state: number, input: number}} up bytes
 * @property {{state: number, frame: number, other: number}} down bytes
 */

export const SLICE_MS = 250;
/** Half a minute. */
export const SLICES = 120;

const blank = () => ({
  tics: 0,
  frames: 0,
  /** Pictures that were put together from layers, and the sum of their shares that no new frame showed. */
  composed: 0,
  guessed: 0,
  replies: 0,
  roundTrips: 0,
  failures: 0,
  stateUp: 0,
  inputUp: 0,
  stateDown: 0,
  frameDown: 0,
  otherDown: 0,
  downloaded: 0,
});

/** @typedef {ReturnType<typeof blank>} Counts */

export class Meter {
  /** Since the page opened. */
  total = blank();
  /** @type {Map<number, Counts>} */
  #slices = new Map();
  #clock;

  /** @param {() => number} clock milliseconds */
  constructor(clock) {
    this.#clock = clock;
  }

  /** @param {Partial<Counts>} counts */
  add(counts) {
    const index = Math.floor(this.#clock() / SLICE_MS);
    let slice = this.#slices.get(index);
    if (!slice) {
      this.#slices.set(index, (slice = blank()));
      for (const old of this.#slices.keys()) if (old < index - 2 * SLICES) this.#slices.delete(old);
    }
    accumulate(slice, counts);
    accumulate(this.total, counts);
  }

  /**
   * Rates a second over the second that ended `ago` slices before the last whole one.
   * @param {number} [ago]
   */
  rates(ago = 0) {
    const last = Math.floor(this.#clock() / SLICE_MS) - 1 - ago;
    const rates = blank();
    for (let back = 0; back < 1000 / SLICE_MS; back++) accumulate(rates, this.#slices.get(last - back) ?? {});
    return { ...rates, roundTrip: rates.replies ? rates.roundTrips / rates.replies : NaN };
  }
}

/**
 * @param {Counts} sum
 * @param {Partial<Counts>} counts
 */
function accumulate(sum, counts) {
  for (const [key, count] of Object.entries(counts)) sum[/** @type {keyof Counts} */ (key)] += count;
}
