// The sizes that a frame may have, and the choice among them. No page and no clock.

import { HEIGHT, WIDTH } from "../api/model.js";

/** @typedef {{width: number, height: number, aspect: [number, number]}} Size */

/** @type {Size} */
export const CLASSIC = { width: WIDTH, height: HEIGHT, aspect: [4, 3] };
/** Of the part of a frame that is 4:3. Its pixels have DOOM's own shape. */
export const ROWS = [64, 80, 100, 125, 160, 200, 300, 400, 500, 600, 800, 1000, 1200];
/** The shapes that a frame fills, as width over height. */
const [TALLEST, WIDEST] = [3 / 4, 24 / 9];
/** A size is worth having beside another if it has this many times the pixels. */
const DISTINCT = 1.1;

const FIRST_HOLD_MS = 8000;
const LONGEST_HOLD_MS = 240_000;
/** A rise that is taken back within this time was a mistake. */
const TRIAL_MS = 20_000;

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {{width: number, height: number}} size */
export const pixelsOf = ({ width, height }) => width * height;

/** @param {Size} size */
export const rowsOf = ({ height, aspect: [across, down] }) => Math.round(height * Math.min(1, (3 * across) / (4 * down)));

/**
 * From the smallest to the sharpest, which has a pixel for each of the display's if it may.
 * @param {{width: number, height: number}} box that the picture may fill, in the display's pixels
 * @param {number} mostPixels
 * @returns {Size[]}
 */
export function sizesFor(box, mostPixels) {
  const wanted = Math.max(TALLEST, Math.min(WIDEST, box.width / box.height || 4 / 3));
  // With no pixels to spare, a wider picture would only be a coarser one.
  /** @type {[number, number]} */
  const aspect = mostPixels > pixelsOf(CLASSIC) ? [Math.floor(wanted * 900), 900] : [4, 3];
  const shape = aspect[0] / aspect[1];
  const height = Math.floor(Math.min(box.height, box.width / shape, Math.sqrt(mostPixels / shape)));
  const sharpest = { width: Math.floor(height * shape), height, aspect };

  const widening = (shape * 3) / 4;
  const all = ROWS.map((rows) => ({
    width: Math.round(((rows * WIDTH) / HEIGHT) * Math.max(1, widening)),
    height: Math.round(rows / Math.min(1, widening)),
    aspect,
  }));
  const sizes = all.filter(
    (size, at) =>
      at === 0 ||
      (pixelsOf(size) <= mostPixels && (ROWS[at] <= HEIGHT || pixelsOf(size) * DISTINCT < pixelsOf(sharpest))),
  );
  return pixelsOf(sharpest) > DISTINCT * pixelsOf(sizes[sizes.length - 1]) ? [...sizes, sharpest] : sizes;
}

/**
 * The largest of `sizes` that `fits`, or else the smallest.
 * @param {Size[]} sizes
 * @param {(size: Size) => boolean} fits
 */
export const largest = (sizes, fits) => sizes.findLast(fits) ?? sizes[0];

/** Goes down at once, and up only after a wait that grows with each rise that did not hold. So it does not flicker. */
export class Ladder {
  /** @type {Size[]} Smallest first. They change with the window. */
  sizes = [CLASSIC];
  #rows;
  #hold = FIRST_HOLD_MS;
  #heldUntil = 0;
  #rose = -Infinity;

  /** @param {number} rows to start with */
  constructor(rows) {
    this.#rows = rows;
  }

  get size() {
    return largest(this.sizes, (size) => rowsOf(size) <= this.#rows);
  }

  /** @param {number} now */
  mayRise(now) {
    return now >= this.#heldUntil && this.size !== this.sizes.at(-1);
  }

  /**
   * Goes down by at least one size.
   * @param {number} share of the present pixels that there is room for
   * @param {number} now
   */
  lower(share, now) {
    if (now < this.#rose + TRIAL_MS) this.#hold = Math.min(LONGEST_HOLD_MS, 4 * this.#hold);
    [this.#heldUntil, this.#rose] = [now + this.#hold, -Infinity];
    this.#rows = rowsOf(this.#within(Math.min(share, 1 / DISTINCT)));
  }

  /**
   * Returns whether it went up.
   * @param {number} share
   * @param {number} now
   */
  raise(share, now) {
    const size = this.#within(share);
    if (!this.mayRise(now) || pixelsOf(size) <= pixelsOf(this.size)) return false;
    [this.#rows, this.#rose] = [size === this.sizes.at(-1) ? Infinity : rowsOf(size), now];
    return true;
  }

  /** @param {number} share */
  #within(share) {
    const most = share * pixelsOf(this.size);
    return largest(this.sizes, (size) => pixelsOf(size) <= most);
  }
}
