// Reads the layered frame, as specified in docs/frame-codec.md.

import { Reader } from "../api/bytes.js";
import { readRectangle } from "../api/frame-codec.js";

/**
 * @typedef {{left: number, top: number, width: number, height: number}} Area
 * @typedef {{width: number, height: number, pixels: Uint8Array}} Cutout `pixels` has its mask below its colours
 * @typedef {{kind: "layer", corner: number[], clip: Area} | {kind: "erase", area: Area}
 *   | {kind: "picture", picture: Cutout, at: number[], flipped: boolean}
 *   | {kind: "weapon", picture: Cutout, first: number, start: number[], step: number[], shade: Uint8Array | null}} Stamp
 */

/**
 * @typedef {object} CodedPlate
 * @property {number} look
 * @property {number} width
 * @property {number} height
 * @property {number} scale as a fraction
 * @property {number} quality
 * @property {Uint8Array} bytes its palette indexes if the quality is 0, and else a JPEG file
 * @property {number} cost the bytes that it took in the frame
 */

/**
 * @typedef {object} Layers
 * @property {number} width
 * @property {number} height
 * @property {number[]} layer what 320 by 200 of a flat picture's pixels are scaled to
 * @property {Uint8Array} palette
 * @property {Uint8Array[]} bands the backdrop, above the status bar's place and in it
 * @property {{area: Area, focal: number[], angle: number, frozen: number, plates: CodedPlate[]} | null} view
 * @property {Stamp[]} stamps
 * @property {number} once the bytes of what it brought for good
 */

const FORMAT = 1;
/** Parts before the first last for one frame, and those from the second on are flat pictures. */
const [LASTING, LUMPS] = [2, 256];
const MAX_PARTS = 510;
/** A reply may rely on a picture that was named many frames ago. */
const KEPT = 64;
const START_OF_IMAGE = [0xff, 0xd8];

const lacking = () => new Error("the frame leaves out a part that this decoder does not hold");

/** @param {Reader} input */
const readArea = (input) => ({ left: input.int(), top: input.int(), width: input.int(), height: input.int() });

/** Reads one client's frames, in any order. */
export class LayeredDecoder {
  /** @type {Map<number, Uint8Array>} Palettes, shades and JPEG's tables. */
  #tables = new Map();
  /** @type {Map<number, Cutout>} */
  #cutouts = new Map();
  /** @type {Map<number, Uint8Array>} By tag, least recently used first. */
  #pictures = new Map();
  /** @type {{bands: number[], view: number[]}} The tags of the last ones. */
  #tags = { bands: [], view: [] };
  /** @type {number[] | null} */
  #parts = null;

  /** @param {boolean} still the view may well be the last one again */
  held(still) {
    return [...this.#tags.bands, ...(still ? this.#tags.view : [])];
  }

  /** From 0: how many parts it lacks, how many it then holds, and so on. */
  parts() {
    if (this.#parts) return this.#parts;
    const numbers = [...this.#tables.keys(), ...this.#cutouts.keys()].filter((number) => number >= LASTING);
    /** @type {number[]} */
    const counts = [];
    let end = 0;
    for (const number of numbers.sort((a, b) => a - b)) {
      if (number > end) counts.push(number - end, 0);
      counts[counts.length - 1] += 1;
      end = number + 1;
    }
    return (this.#parts = counts.slice(0, MAX_PARTS));
  }

  /**
   * Throws if the bytes are not a frame.
   * @param {Uint8Array} bytes
   * @returns {Layers}
   */
  decode(bytes) {
    const input = new Reader(bytes);
    const format = input.u8();
    if (format !== FORMAT) throw new Error(`the frame is in format ${format}, which this release cannot read`);
    let once = 0;
    for (let count = input.uint(); count > 0; count--) {
      const [number, part] = [input.uint(), input.block()];
      this.#keep(number, part);
      once += number < LASTING ? 0 : part.length;
    }
    const [width, height, across, down, barTop, palette] = Array.from({ length: 6 }, () => input.uint());
    const bands = [barTop, height - barTop].map((rows) => this.#picture(input, width, rows));
    const plates = input.uint();
    const view = plates ? this.#view(input, plates) : null;
    const stamps = this.#stamps(input);
    once += bands[1].cost + (view ? bands[0].cost : 0);
    this.#tags.bands = bands.map(({ tag }) => tag);
    return { width, height, layer: [across, down], palette: this.#table(palette), bands: bands.map(({ pixels }) => pixels), view, stamps, once };
  }

  /**
   * @param {number} number
   * @param {Uint8Array} bytes
   */
  #keep(number, bytes) {
    // Every reply that was on its way has it too.
    if (number >= LASTING && (this.#tables.has(number) || this.#cutouts.has(number))) return;
    this.#parts = null;
    if (number < LUMPS) return void this.#tables.set(number, new Uint8Array(bytes));
    const input = new Reader(bytes);
    const [width, height] = [input.uint(), input.uint()];
    this.#cutouts.set(number, { width, height, pixels: readRectangle(input.raw(), width, 2 * height) });
  }

  /** @param {number} number */
  #table(number) {
    const table = this.#tables.get(number);
    if (!table) throw lacking();
    return table;
  }

  /**
   * @param {Reader} input
   * @param {number} width
   * @param {number} height
   */
  #picture(input, width, height) {
    const [tag, coded] = [input.u32(), input.block()];
    const pixels = coded.length || !height ? readRectangle(coded, width, height) : this.#pictures.get(tag);
    if (pixels?.length !== width * height) throw lacking();
    this.#pictures.delete(tag);
    this.#pictures.set(tag, pixels);
    if (this.#pictures.size > KEPT) this.#pictures.delete(this.#pictures.keys().next().value ?? 0);
    return { tag, pixels, cost: coded.length };
  }

  /**
   * @param {Reader} input
   * @param {number} count of its plates
   */
  #view(input, count) {
    const area = readArea(input);
    const focal = [...new Float32Array(Uint32Array.of(input.u32(), input.u32()).buffer)];
    const [angle, frozen] = [input.u16(), input.u8()];
    const plates = Array.from({ length: Math.min(count, 255) }, () => {
      const [look, width, height, percent, quality] = [input.i16(), input.uint(), input.uint(), input.uint(), input.uint()];
      const plate = { look, width, height, scale: percent / 100, quality };
      if (quality === 0) {
        const { tag, pixels, cost } = this.#picture(input, width, height);
        this.#tags.view = [tag];
        return { ...plate, bytes: pixels, cost };
      }
      const [tables, rest] = [this.#table(35 + quality), input.block()];
      const bytes = new Uint8Array(START_OF_IMAGE.length + tables.length + rest.length);
      bytes.set(START_OF_IMAGE);
      bytes.set(tables, START_OF_IMAGE.length);
      bytes.set(rest, bytes.length - rest.length);
      return { ...plate, bytes, cost: rest.length };
    });
    return { area, focal, angle, frozen, plates };
  }

  /** @param {Reader} input */
  #stamps(input) {
    /** @type {Stamp[]} */
    const stamps = [];
    const pair = () => [input.int(), input.int()];
    for (let lump = 0, at = [0, 0]; !input.done; ) {
      const head = input.uint();
      const kind = head & 7;
      if (kind === 2) stamps.push({ kind: "erase", area: readArea(input) });
      else if (kind === 3) stamps.push({ kind: "layer", corner: pair(), clip: readArea(input) });
      else {
        lump += (head >>> 4) ^ -((head >>> 3) & 1);
        const picture = this.#cutouts.get(LUMPS + lump);
        if (!picture) throw lacking();
        if (kind < 2) {
          at = at.map((last) => last + input.int());
          stamps.push({ kind: "picture", picture, at, flipped: kind === 1 });
          continue;
        }
        const [first, start, step] = [input.int(), pair(), pair()];
        stamps.push({ kind: "weapon", picture, first, start, step, shade: kind === 4 ? this.#table(input.uint()) : null });
      }
    }
    return stamps;
  }
}
