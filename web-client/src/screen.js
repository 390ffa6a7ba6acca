// The canvas: 320 by 200 pixels, which the style sheet stretches to 4:3.

import { HEIGHT, TIC_MS, WIDTH } from "./model.js";

/** @import { Picture } from "./model.js" */

/** The melt moves columns two pixels wide. */
const COLUMNS = WIDTH / 2;

/** DOOM's screen melt: the old picture slides down in ragged columns. */
export class Melt {
  /** How far each column has fallen; below zero, the tics that it still waits. */
  #fallen = new Int32Array(COLUMNS);
  #tics = 0;
  #old;

  /**
   * @param {Uint32Array} old
   * @param {() => number} [random]
   */
  constructor(old, random = Math.random) {
    this.#old = old;
    let wait = Math.floor(random() * 16);
    for (let column = 0; column < COLUMNS; column++) {
      this.#fallen[column] = -wait;
      wait = Math.max(0, Math.min(15, wait + Math.floor(random() * 3) - 1));
    }
  }

  /**
   * Lays what is left of the old picture over `screen`. Returns whether anything was.
   * @param {Uint32Array} screen
   * @param {number} tics since the melt began
   */
  draw(screen, tics) {
    for (; this.#tics < Math.min(tics, HEIGHT); this.#tics++) {
      this.#fallen = this.#fallen.map((y) => y + (y < 0 ? 1 : y < 16 ? y + 1 : 8));
    }
    for (let x = 0; x < WIDTH; x++) {
      const shift = Math.max(0, this.#fallen[x >> 1]) * WIDTH;
      for (let at = x; at + shift < screen.length; at += WIDTH) screen[at + shift] = this.#old[at];
    }
    return this.#fallen.some((y) => y < HEIGHT);
  }
}

export class Screen {
  #context;
  #image = new ImageData(WIDTH, HEIGHT);
  #rgba = new Uint32Array(this.#image.data.buffer);
  /** @type {Picture | null} */
  #picture = null;
  /** @type {Picture | null} The last one with no menu over it. */
  #scene = null;
  /** @type {{melt: Melt, began: number} | null} */
  #melting = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = context(canvas);
  }

  /**
   * The game does not wait for a melt: new frames go on arriving beneath it.
   * @param {Picture} picture
   * @param {{melt: boolean, menu: boolean}} how
   */
  show(picture, { melt, menu }) {
    if (melt && this.#picture && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
      if (!this.#melting) requestAnimationFrame(() => this.#animate());
      this.#melting = { melt: new Melt(this.#rgba.slice()), began: performance.now() };
    }
    this.#picture = picture;
    if (!menu) this.#scene = picture;
    if (!this.#melting) this.#paint();
  }

  /** A small JPEG of the game, as a data URL. */
  thumbnail() {
    if (!this.#scene) return null;
    const image = new ImageData(WIDTH, HEIGHT);
    colour(this.#scene, new Uint32Array(image.data.buffer));
    const [whole, small] = [
      [WIDTH, HEIGHT],
      [128, 96],
    ].map(([width, height]) => context(Object.assign(document.createElement("canvas"), { width, height })));
    whole.putImageData(image, 0, 0);
    small.drawImage(whole.canvas, 0, 0, small.canvas.width, small.canvas.height);
    return small.canvas.toDataURL("image/jpeg", 0.7);
  }

  #animate() {
    this.#paint();
    if (this.#melting) requestAnimationFrame(() => this.#animate());
  }

  #paint() {
    if (!this.#picture) return;
    colour(this.#picture, this.#rgba);
    if (this.#melting) {
      const { melt, began } = this.#melting;
      if (!melt.draw(this.#rgba, Math.floor((performance.now() - began) / TIC_MS))) this.#melting = null;
    }
    this.#context.putImageData(this.#image, 0, 0);
  }
}

/** @param {HTMLCanvasElement} canvas */
function context(canvas) {
  const found = canvas.getContext("2d", { alpha: false });
  if (!found) throw new Error("this browser has no 2D canvas");
  return found;
}

/**
 * @param {Picture} picture
 * @param {Uint32Array} rgba
 */
function colour({ pixels, palette }, rgba) {
  const table = new Uint8Array(256 * 4).map((_, at) => ((at & 3) === 3 ? 255 : palette[at - (at >> 2)]));
  const colours = new Uint32Array(table.buffer);
  for (let at = 0; at < rgba.length; at++) rgba[at] = colours[pixels[at]];
}
