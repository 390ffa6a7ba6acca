// Draws what stays still in a layered frame: the backdrop, and over the view the weapon, status bar, messages and
// menus. No page.

import { HEIGHT, WIDTH } from "../api/model.js";
import { coloursOf } from "./screen.js";

/** @import { Area, Layers, Stamp } from "./layered.js" */

/**
 * The first of `size` pixels that shows this one of a layer's `extent`.
 * @type {(at: number, size: number, extent: number) => number}
 */
const scaled = (at, size, extent) => Math.floor((2 * at * size + extent - 1) / (2 * extent));
/**
 * The layer's pixel that this one shows.
 * @type {typeof scaled}
 */
const unscaled = (at, size, extent) => Math.floor(((2 * at + 1) * extent) / (2 * size));

/** Three quarters of each of a colour's red, green and blue. */
const darker = (/** @type {number} */ rgba) => rgba - ((rgba >>> 2) & 0x3f3f3f);

export class Flats {
  #layers;
  #colours;
  #backdrop;

  /**
   * @param {Layers} layers
   * @param {Flats} [earlier] may have the same backdrop
   */
  constructor(layers, earlier) {
    const { palette, bands, width, height } = (this.#layers = layers);
    this.#colours = coloursOf(palette);
    if (earlier && earlier.#layers.palette === palette && bands.every((band, at) => band === earlier.#layers.bands[at])) {
      this.#backdrop = /** @type {Uint32Array} */ (earlier.#backdrop);
      return;
    }
    const [backdrop, colours] = [(this.#backdrop = new Uint32Array(width * height)), this.#colours];
    let at = 0;
    for (const band of bands) for (let from = 0; from < band.length; from++) backdrop[at++] = colours[band[from]];
  }

  /** @param {Uint32Array} out */
  drawUnder(out) {
    out.set(this.#backdrop);
  }

  /** @param {Uint32Array} out */
  drawOver(out) {
    const { stamps, view, width, height } = this.#layers;
    let layer = { corner: [0, 0], clip: { left: 0, top: 0, width, height } };
    for (const stamp of stamps) {
      if (stamp.kind === "layer") layer = stamp;
      else if (stamp.kind === "weapon") this.#weapon(out, stamp, view?.area ?? layer.clip);
      else if (stamp.kind === "picture") this.#picture(out, stamp, layer);
      else this.#erase(out, stamp.area, layer);
    }
  }

  /**
   * The frame's first column and row that show a part of a layer, and those past the last.
   * @param {Area} area
   * @param {{corner: number[], clip: Area}} layer
   */
  #bounds({ left, top, width, height }, { corner: [x, y], clip }) {
    const [across, down] = this.#layers.layer;
    return [
      Math.max(x + scaled(left, across, WIDTH), clip.left, 0),
      Math.max(y + scaled(top, down, HEIGHT), clip.top, 0),
      Math.min(x + scaled(left + width, across, WIDTH), clip.left + clip.width, this.#layers.width),
      Math.min(y + scaled(top + height, down, HEIGHT), clip.top + clip.height, this.#layers.height),
    ];
  }

  /**
   * @param {Uint32Array} out
   * @param {Area} area
   * @param {{corner: number[], clip: Area}} layer
   */
  #erase(out, area, layer) {
    const [[left, top, right, bottom], pitch] = [this.#bounds(area, layer), this.#layers.width];
    for (let y = top; y < bottom && left < right; y++) {
      out.set(this.#backdrop.subarray(y * pitch + left, y * pitch + right), y * pitch + left);
    }
  }

  /**
   * @param {Uint32Array} out
   * @param {Stamp & {kind: "picture"}} stamp
   * @param {{corner: number[], clip: Area}} layer
   */
  #picture(out, { picture: { width, height, pixels }, at, flipped }, layer) {
    const [left, top, right, bottom] = this.#bounds({ left: at[0], top: at[1], width, height }, layer);
    const [[across, down], pitch, colours] = [this.#layers.layer, this.#layers.width, this.#colours];
    for (let y = top; y < bottom; y++) {
      const row = (unscaled(y - layer.corner[1], down, HEIGHT) - at[1]) * width;
      for (let x = left; x < right; x++) {
        const column = unscaled(x - layer.corner[0], across, WIDTH) - at[0];
        const from = row + (flipped ? width - 1 - column : column);
        if (pixels[from + width * height]) out[y * pitch + x] = colours[pixels[from]];
      }
    }
  }

  /**
   * @param {Uint32Array} out
   * @param {Stamp & {kind: "weapon"}} stamp
   * @param {Area} area of the view
   */
  #weapon(out, { picture: { width, height, pixels }, first, start, step, shade }, area) {
    const [pitch, colours] = [this.#layers.width, this.#colours];
    for (let y = 0; y < area.height; y++) {
      const row = Math.floor((start[1] + step[1] * y) / 65536);
      for (let x = first; x < area.width && row >= 0 && row < height; x++) {
        const column = (start[0] + step[0] * (x - first)) >> 16;
        if (column < 0 || column >= width) break;
        const [from, to] = [row * width + column, (area.top + y) * pitch + area.left + x];
        if (pixels[from + width * height]) out[to] = shade ? colours[shade[pixels[from]]] : darker(out[to]);
      }
    }
  }
}
