/** @typedef {{tic: number, state: Uint8Array}} Keyframe the game after so many of a run's tics */

/** Hours of an ordinary level at one a second. */
const BUDGET_BYTES = 64 << 20;

/** States along a run, from which any tic is a short step. Past the budget, every other one goes. */
export class Keyframes {
  /** @type {Keyframe[]} */
  #frames = [];
  #bytes = 0;
  #offered = 0;
  /** One in this many is kept. */
  #stride = 1;
  #budget;

  constructor(budget = BUDGET_BYTES) {
    this.#budget = budget;
  }

  /** @param {Keyframe} frame later than the last; the first is the run's start */
  add({ tic, state }) {
    if (this.#offered++ % this.#stride) return;
    this.#frames.push({ tic, state });
    this.#bytes += state.length;
    if (this.#bytes <= this.#budget) return;
    this.#frames = this.#frames.filter((_, at) => at % 2 === 0);
    this.#bytes = this.#frames.reduce((sum, frame) => sum + frame.state.length, 0);
    this.#stride *= 2;
  }

  /**
   * The last one that is not after `tic`.
   * @param {number} tic
   */
  before(tic) {
    return this.#frames.findLast((frame) => frame.tic <= tic) ?? this.#frames[0];
  }
}
