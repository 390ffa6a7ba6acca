// Fills the view from pictures that were taken in other directions. No page.
//
// DOOM's camera turns only about the vertical. So each column of the turned view is one column of a picture, stretched
// about the horizon.

/** @import { Area } from "./layered.js" */

/**
 * @typedef {object} Plate
 * @property {Uint32Array} rgba
 * @property {number} width
 * @property {number} height
 * @property {number} scale its pixels for one of the view's
 * @property {number} angle
 * @property {boolean} [soft] it is lossy, so there are no crisp pixels to keep and neighbours are blended
 * @property {number} [shift] in pixels, to the left and up, that makes a soft one agree with the view's own
 */

/** Of the angles here, which are a command's: they rise to the left. */
export const CIRCLE = 65536;

/** @type {(value: number, most: number) => number} */
const within = (value, most) => (value < 0 ? 0 : value > most ? most : value);

/**
 * Two opaque colours, with so many 256ths of the second.
 * @type {(a: number, b: number, share: number) => number}
 */
function mix(a, b, share) {
  const outer = (Math.imul(a & 0xff00ff, 256 - share) + Math.imul(b & 0xff00ff, share) + 0x800080) >>> 8;
  const green = ((a & 0xff00) * (256 - share) + (b & 0xff00) * share + 0x8000) >>> 8;
  return 0xff000000 | (outer & 0xff00ff) | (green & 0xff00);
}

/**
 * Returns how many pixels the first plate could not give.
 * @param {Uint32Array} out
 * @param {number} pitch of its rows
 * @param {{area: Area, focal: number[]}} view
 * @param {number} angle of the view
 * @param {Plate[]} plates the best first
 */
export function warp(out, pitch, { area, focal: [focal] }, angle, plates) {
  const turned = plates.map((plate) => {
    const turn = ((angle - plate.angle) * 2 * Math.PI) / CIRCLE;
    return { plate, cos: Math.cos(turn), sin: Math.sin(turn) };
  });
  const half = area.height / 2;

  /**
   * Draws the rows between `inner` and `outer` from the horizon, each way. Those past the plate repeat its edge.
   * @type {(x: number, plate: Plate, column: number, step: number, inner: number, outer: number) => void}
   */
  const draw = (x, { rgba, width, height, soft, shift = 0 }, column, step, inner, outer) => {
    const first = area.top * pitch + area.left + x;
    // A soft plate is read at 256ths of a pixel, from the middles of its pixels.
    const across = soft ? within(Math.round(256 * (column - 0.5 - shift)), 256 * (width - 1)) : 256 * within(column | 0, width - 1);
    const [left, right, share] = [across >> 8, (across + 255) >> 8, across & 255];
    for (let y = Math.max(0, Math.ceil(half - outer - 0.5)); y < area.height; y++) {
      const offset = y + 0.5 - half;
      if (offset > outer) break;
      if (offset >= -inner && offset <= inner) continue;
      const row = height / 2 + offset * step;
      if (!soft) {
        out[first + y * pitch] = rgba[within(row | 0, height - 1) * width + left];
        continue;
      }
      const down = within((256 * (row - 0.5 - shift) + 0.5) | 0, 256 * (height - 1));
      const above = (down >> 8) * width;
      const below = ((down + 255) >> 8) * width;
      const upper = mix(rgba[above + left], rgba[above + right], share);
      out[first + y * pitch] = mix(upper, mix(rgba[below + left], rgba[below + right], share), down & 255);
    }
  };

  let guessed = 0;
  for (let x = 0; x < area.width; x++) {
    const slope = (x + 0.5 - area.width / 2) / focal;
    let [drawn, own, nearest] = [-1, 0, { plate: plates[0], column: 0, step: 1, miss: Infinity }];
    for (let at = 0; at < turned.length && drawn < half; at++) {
      const { plate, cos, sin } = turned[at];
      const [ahead, aside] = [cos + slope * sin, slope * cos - sin];
      const place = (focal * plate.scale * aside) / ahead;
      if (ahead <= 0 || Math.abs(place) >= plate.width / 2) {
        // Where no plate reaches, the nearest one's edge is drawn out.
        const edge = plate.width / 2 / (focal * plate.scale);
        const miss = Math.abs(Math.atan2(aside, ahead)) - Math.atan(edge);
        const step = (plate.scale * Math.hypot(1, edge)) / Math.hypot(1, slope);
        if (miss < nearest.miss) nearest = { plate, column: aside < 0 ? 0 : plate.width, step, miss };
        continue;
      }
      const [column, step] = [plate.width / 2 + place, plate.scale / ahead];
      const reach = Math.min(half, plate.height / 2 / step);
      if (reach <= drawn) continue;
      draw(x, plate, column, step, drawn, reach);
      if (at === 0) own = 2 * reach;
      [drawn, nearest] = [reach, { plate, column, step, miss: 0 }];
    }
    if (drawn < half) draw(x, nearest.plate, nearest.column, nearest.step, drawn, half);
    guessed += area.height - own;
  }
  return guessed;
}
