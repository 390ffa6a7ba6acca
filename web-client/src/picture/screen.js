// The canvas. It has the frame's pixels, and the style sheet stretches it to the frame's shape.

import { HEIGHT, TIC_MS, WIDTH } from "../api/model.js";
import { el } from "../ui/dom.js";

/** @import { Picture } from "../api/model.js" */

/** @typedef {Picture | {width: number, height: number, rgba: Uint32Array}} Shown */

/** Whatever the picture's size, the melt moves this many columns down 200 steps. */
const COLUMNS = WIDTH / 2;
/** With more rows than this, uneven pixels would show more than soft ones. */
const CRISP_ROWS = 400;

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
   * Lays what is left of the old picture over `screen`, which has its size. Returns whether anything was.
   * @param {Uint32Array} screen
   * @param {number} tics since the melt began
   */
  draw(screen, tics, width = WIDTH) {
    for (; this.#tics < Math.min(tics, HEIGHT); this.#tics++) {
      this.#fallen = this.#fallen.map((y) => y + (y < 0 ? 1 : y < 16 ? y + 1 : 8));
    }
    const [old, height] = [this.#old, screen.length / width];
    this.#fallen.forEach((y, column) => {
      const shift = Math.round((Math.max(0, y) * height) / HEIGHT) * width;
      const [left, right] = [column, column + 1].map((edge) => Math.floor((edge * width) / COLUMNS));
      for (let row = 0; row + shift < screen.length; row += width) {
        for (let at = row + left; at < row + right; at++) screen[at + shift] = old[at];
      }
    });
    return this.#fallen.some((y) => y < HEIGHT);
  }
}

export class Screen {
  /** Width over height, of the picture on show. */
  shape = 4 / 3;
  #context;
  #image = new ImageData(WIDTH, HEIGHT);
  /** @type {Shown | null} */
  #picture = null;
  /** @type {{picture: Shown, shape: number} | null} The last one with no menu over it. */
  #scene = null;
  /** @type {{melt: Melt, began: number} | null} */
  #melting = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = context(canvas);
  }

  /**
   * The game does not wait for a melt: new frames go on arriving beneath it.
   * @param {Shown} picture
   * @param {{melt: boolean, menu: boolean, shape: number}} how
   */
  show(picture, { melt, menu, shape }) {
    const { width, height } = picture;
    const { canvas } = this.#context;
    const melts = melt && this.#picture && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (width !== canvas.width || height !== canvas.height) {
      this.#image = melts ? scaled(canvas, width, height).getImageData(0, 0, width, height) : new ImageData(width, height);
      this.#melting = null;
      Object.assign(canvas, { width, height });
      canvas.style.imageRendering = height > CRISP_ROWS ? "auto" : "";
    }
    if (shape !== this.shape) canvas.parentElement?.style.setProperty("--shape", String((this.shape = shape)));
    if (melts) {
      if (!this.#melting) requestAnimationFrame(() => this.#animate());
      this.#melting = { melt: new Melt(new Uint32Array(this.#image.data.buffer).slice()), began: performance.now() };
    }
    this.#picture = picture;
    if (!menu) this.#scene = { picture, shape };
    if (!this.#melting) this.#paint();
  }

  /** A small JPEG of the game's middle, as a data URL. */
  thumbnail() {
    if (!this.#scene) return null;
    const { picture, shape } = this.#scene;
    const image = new ImageData(picture.width, picture.height);
    colour(picture, image);
    const [whole, small] = [blank(image.width, image.height), blank(128, 96)];
    whole.putImageData(image, 0, 0);
    const [width, height] = [Math.max(128, 96 * shape), Math.max(96, 128 / shape)];
    small.drawImage(whole.canvas, (128 - width) / 2, (96 - height) / 2, width, height);
    return small.canvas.toDataURL("image/jpeg", 0.7);
  }

  #animate() {
    if (!this.#melting) return;
    this.#paint();
    requestAnimationFrame(() => this.#animate());
  }

  #paint() {
    if (!this.#picture) return;
    const rgba = colour(this.#picture, this.#image);
    if (this.#melting) {
      const { melt, began } = this.#melting;
      const tics = Math.floor((performance.now() - began) / TIC_MS);
      if (!melt.draw(rgba, tics, this.#image.width)) this.#melting = null;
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

/** @type {(width: number, height: number) => CanvasRenderingContext2D} */
const blank = (width, height) => context(el("canvas", { width, height }));

/** @type {(canvas: HTMLCanvasElement, width: number, height: number) => CanvasRenderingContext2D} */
function scaled(canvas, width, height) {
  const copy = blank(width, height);
  copy.imageSmoothingEnabled = false;
  copy.drawImage(canvas, 0, 0, width, height);
  return copy;
}

/**
 * @param {Shown} picture
 * @param {ImageData} image
 */
function colour(picture, image) {
  const rgba = new Uint32Array(image.data.buffer);
  if ("rgba" in picture) rgba.set(picture.rgba);
  else {
    const [{ pixels }, colours] = [picture, coloursOf(picture.palette)];
    for (let at = 0; at < rgba.length; at++) rgba[at] = colours[pixels[at]];
  }
  return rgba;
}

/**
 * Each index's colour, as a canvas has it.
 * @param {Uint8Array} palette
 */
export function coloursOf(palette) {
  return new Uint32Array(new Uint8Array(256 * 4).map((_, at) => ((at & 3) === 3 ? 255 : palette[at - (at >> 2)])).buffer);
}
