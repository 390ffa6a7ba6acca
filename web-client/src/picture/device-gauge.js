// Fits frames from the engine in the page to the device: the sharpest that it draws at the display's rate. No page
// and no clock.

import { Ladder, median } from "./sizes.js";

const WINDOW_MS = 500;
/** The fastest and the slowest display that is aimed at. A slower one is only saving power. */
const [SHORTEST_MS, LONGEST_MS] = [1000 / 144, 1000 / 60];
/** The share of a display frame that drawing may take: before the size goes down, after that, and when it goes up. */
const [MOST, SAFE, CAUTIOUS] = [0.8, 0.6, 0.4];
/** Display frames are being missed if fewer than this share get a picture. */
const ENOUGH = 0.85;

export class DeviceGauge {
  ladder = new Ladder(Infinity);
  /** The display's frame time. */
  #interval = LONGEST_MS;
  /** @type {number[]} */
  #gaps = [];
  /** @type {number[]} */
  #costs = [];
  #last = -Infinity;
  /** The last window was too slow as well. One alone may be another program's doing. */
  #warned = false;

  /**
   * A picture of a moving game reached the canvas.
   * @param {number} frameTime of the display frame that asked for it
   * @param {number} cost milliseconds from asking to painting
   */
  drawn(frameTime, cost) {
    const gap = frameTime - this.#last;
    this.#last = frameTime;
    // The game stood still meanwhile.
    if (gap > 2 * cost + 4 * LONGEST_MS) return;
    this.#gaps.push(gap);
    this.#costs.push(cost);
    const elapsed = this.#gaps.reduce((sum, each) => sum + each);
    if (elapsed < WINDOW_MS) return;

    this.#interval = Math.max(SHORTEST_MS, Math.min(this.#interval, median(this.#gaps)));
    const load = median(this.#costs) / this.#interval;
    const missing = (this.#gaps.length * this.#interval) / elapsed < ENOUGH;
    // The browser's own work on a large canvas shows only as missed frames.
    const slow = load > MOST || (missing && load > CAUTIOUS);
    if (slow && (this.#warned || load > 1.5)) this.ladder.lower(SAFE / load, frameTime);
    else if (!missing) this.ladder.raise(CAUTIOUS / load, frameTime);
    this.#warned = slow && !this.#warned;
    [this.#gaps, this.#costs] = [[], []];
  }
}
