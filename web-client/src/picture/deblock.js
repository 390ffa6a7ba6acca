// Softens the edges between a coarse JPEG's blocks, which the eye finds before any other fault. No page.

const BLOCK = 8;
/** At quality 50, a step between two blocks of up to this is the quantiser's, and one of twice this the picture's own. */
const THRESHOLD = 17;
/** The share of such a step that the nearest pixel on each side takes, and the next. */
const [NEAR, FAR] = [0.28, 0.14];

/** The size of a JPEG's quantiser steps, against quality 50's. Its bytes go about as one over this. */
export const coarseness = (/** @type {number} */ quality) => (quality < 50 ? 50 / quality : 2 - quality / 50);

/**
 * @param {{data: Uint8ClampedArray, width: number, height: number}} image
 * @param {number} quality
 */
export function deblock({ data, width, height }, quality) {
  const threshold = THRESHOLD * coarseness(quality);
  /** @type {(at: number, next: number) => void} `at` is the first pixel past the edge, and `next` the way across it. */
  const soften = (at, next) => {
    const before = at - next;
    const step = Math.max(Math.abs(data[at] - data[before]), Math.abs(data[at + 1] - data[before + 1]), Math.abs(data[at + 2] - data[before + 2]));
    const share = Math.min(1, 2 - step / threshold);
    for (let part = 0; part < 3 && share > 0; part++) {
      const rise = share * (data[at + part] - data[before + part]);
      data[before - next + part] += FAR * rise;
      data[before + part] += NEAR * rise;
      data[at + part] -= NEAR * rise;
      data[at + next + part] -= FAR * rise;
    }
  };
  for (let y = 0; y < height; y++) for (let x = BLOCK; x < width - 1; x += BLOCK) soften(4 * (y * width + x), 4);
  for (let y = BLOCK; y < height - 1; y += BLOCK) for (let x = 0; x < width; x++) soften(4 * (y * width + x), 4 * width);
}
