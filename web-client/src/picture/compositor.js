// Shows layered frames at the display's rate: the world turned as the player has since, under what stays still.

import { HEIGHT, WIDTH } from "../api/model.js";
import { el } from "../ui/dom.js";
import { deblock } from "./deblock.js";
import { coloursOf } from "./screen.js";
import { Flats } from "./stamps.js";
import { Turner } from "./turner.js";
import { CIRCLE, warp } from "./warp.js";

/** @import { Reply } from "../api/model.js" */
/** @import { Aim } from "../input/queue.js" */
/** @import { CodedPlate, Layers } from "./layered.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Plate } from "./warp.js" */

/** @typedef {Plate & {place: number[], time: number, exact: boolean}} Taken */
/** @typedef {{reply: Reply, layers: Layers, flats: Flats, plates: Taken[]}} Scene */

/** The newest plate in each of so many directions is kept. */
const DIRECTIONS = 24;
/** Map units that nobody runs in a tic. */
const LEAP = 48;
/** What makes an earlier plate less true, as map units of distance from where it was taken: a millisecond, and a blur. */
const [AGE, BLUR] = [0.03, 40];
const OLDEST_MS = 10_000;
/** How long after a frame a turn is still watched for. */
const WATCH_MS = 3000;

export class Compositor {
  turner = new Turner();
  #page;
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Map<number, Taken>} */
  #earlier = new Map();
  /** Frames given, and the newest that is decoded. */
  #serial = 0;
  #decoded = 0;
  #since = 0;
  #melt = false;
  /** @type {{scene: Scene | null, angle: number}} */
  #drawn = { scene: null, angle: 0 };
  #running = false;
  /** The screen keeps the last picture that has no menu, so those with one have a buffer of their own. */
  #buffers = [new Uint32Array(), new Uint32Array()];
  #context = el("canvas").getContext("2d", { willReadFrequently: true });

  /** @param {Stage} page */
  constructor(page) {
    this.#page = page;
  }

  /** The tangent of half the view's angle. */
  get slope() {
    const view = this.#scene?.layers.view;
    return view ? view.area.width / 2 / view.focal[0] : 1;
  }

  /** Whether its frame is just what the engine would draw. */
  get exact() {
    const { layers, plates } = this.#scene ?? {};
    return !layers?.view || plates?.[0].exact === true;
  }

  /**
   * @param {Reply} reply
   * @param {Layers} layers of its frame
   * @param {{melt: boolean, aim: Aim | null, place: number[]}} how `place` is the viewer's, in map units
   */
  async show(reply, layers, { melt, aim, place }) {
    const serial = ++this.#serial;
    this.#melt ||= melt;
    const { view } = layers;
    const pictures = await Promise.all((view?.plates ?? []).map((plate) => this.#decode(plate, layers)));
    if (serial < this.#decoded) return;
    const [now, before] = [performance.now(), this.#scene];
    /** @type {Taken[]} */
    const plates = pictures.map((picture) => ({ ...picture, place, time: now }));
    const cut = this.#melt || !before || !follows(before, reply, layers, place);
    if (cut) this.#earlier.clear();
    else if (standsStill(before, reply, layers) && before.plates[0].exact) plates[0] = before.plates[0];
    const ranked = view ? this.#rank(plates, now) : [];
    this.turner.follow({ angle: view?.angle ?? 0, frozen: view?.frozen ?? 0, aim: view && aim }, cut, now);
    this.#scene = { reply, layers, flats: new Flats(layers, before?.flats), plates: ranked };
    [this.#decoded, this.#since] = [serial, now];
    if (!this.#running) this.#run().finally(() => (this.#running = false));
  }

  /** Other frames take over the screen. */
  stop() {
    [this.#scene, this.#melt, this.#decoded] = [null, false, ++this.#serial];
  }

  /**
   * Keeps a frame's plates. Returns its first, and then all others that are kept, the truest first.
   * @param {Taken[]} plates
   * @param {number} now
   */
  #rank(plates, now) {
    plates.forEach((plate, at) => {
      const direction = Math.round((DIRECTIONS * plate.angle) / CIRCLE) % DIRECTIONS;
      // A glance has a place of its own, so that it drives out no sharp plate.
      this.#earlier.set(((direction + DIRECTIONS) % DIRECTIONS) + (at ? DIRECTIONS : 0), plate);
    });
    const [first] = plates;
    const others = [...this.#earlier]
      .filter(([, plate]) => plate !== first && now < plate.time + OLDEST_MS)
      .map(([key, plate]) => ({ plate, error: distance(plate.place, first.place) + AGE * (now - plate.time) + (key < DIRECTIONS ? 0 : BLUR) }));
    return [first, ...others.sort((a, b) => a.error - b.error).map(({ plate }) => plate)];
  }

  async #run() {
    this.#running = true;
    for (;;) {
      await new Promise(requestAnimationFrame);
      const [scene, now] = [this.#scene, performance.now()];
      if (!scene) return;
      const angle = this.turner.angle(now);
      if (scene !== this.#drawn.scene || angle !== this.#drawn.angle) this.#draw(scene, angle);
      else if (now > this.#since + WATCH_MS && this.turner.settled) return;
    }
  }

  /**
   * @param {Scene} scene
   * @param {number} angle
   */
  #draw(scene, angle) {
    const { reply, layers, flats, plates } = scene;
    const { width, height, view } = layers;
    const which = Number(reply.interface.menu);
    if (this.#buffers[which].length !== width * height) this.#buffers[which] = new Uint32Array(width * height);
    const rgba = this.#buffers[which];
    flats.drawUnder(rgba);
    const guessed = view ? warp(rgba, width, view, angle, plates) / (view.area.width * view.area.height) : 0;
    flats.drawOver(rgba);
    this.#page.paint(reply, this.#melt, { width, height, rgba }, scene !== this.#drawn.scene);
    this.#page.meter.add({ composed: 1, guessed });
    [this.#drawn, this.#melt] = [{ scene, angle }, false];
  }

  /** For `edgedoom.status()`: where the picture points, and where its frame's player does. */
  status() {
    const { scene, angle } = this.#drawn;
    const view = scene === null || !this.#scene ? null : scene.layers.view;
    return view && { angle, own: view.angle, tic: scene?.reply.tic, quality: scene?.plates[0].exact ? 0 : view.plates[0].quality };
  }

  /**
   * @param {CodedPlate} plate
   * @param {Layers} layers
   */
  async #decode({ bytes, width, height, scale, quality, look }, { palette, view, layer, ...frame }) {
    const angle = (view?.angle ?? 0) + look;
    const isPlain = look === 0 && width === view?.area.width && height === view.area.height;
    if (quality === 0) {
      const [colours, rgba] = [coloursOf(palette), new Uint32Array(bytes.length)];
      for (let at = 0; at < rgba.length; at++) rgba[at] = colours[bytes[at]];
      return { rgba, width, height, scale, angle, exact: isPlain };
    }
    const image = await createImageBitmap(new Blob([/** @type {BlobPart} */ (bytes)], { type: "image/jpeg" }));
    const context = this.#context;
    if (!context) throw new Error("this browser has no 2D canvas");
    // A small plate is enlarged here, where the browser smooths it.
    [width, height] = [width, height].map((side) => Math.round(side / scale));
    const { canvas } = context;
    if (canvas.width < width || canvas.height < height) {
      Object.assign(canvas, { width: Math.max(width, canvas.width), height: Math.max(height, canvas.height) });
    }
    context.drawImage(image, 0, 0, width, height);
    image.close();
    const decoded = context.getImageData(0, 0, width, height);
    if (scale === 1) deblock(decoded, quality);
    const rgba = new Uint32Array(decoded.data.buffer);
    // The classic view shows what lies at a pixel's corner, and any other picture what lies at its middle.
    const isClassic = `${[frame.width, frame.height, layer]}` === `${[WIDTH, HEIGHT, WIDTH, HEIGHT]}`;
    return { rgba, width, height, scale: 1, angle, exact: false, soft: true, shift: isClassic && !isPlain ? 0.5 : 0 };
  }
}

/** @type {(a: number[], b: number[]) => number} */
const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));

/**
 * Whether a frame shows the same surroundings as the one before, in the same part of the screen.
 * @param {Scene} before
 * @param {Reply} reply
 * @param {Layers} layers
 * @param {number[]} place
 */
function follows(before, reply, layers, place) {
  const [old, view] = [before.layers.view, layers.view];
  if (!old || !view || reply.map !== before.reply.map || view.frozen > old.frozen) return false;
  const reach = LEAP * Math.max(1, Math.abs(reply.tic - before.reply.tic));
  const isNear = distance(place, before.plates[0].place) < reach;
  return isNear && JSON.stringify([old.area, old.focal]) === JSON.stringify([view.area, view.focal]);
}

/**
 * Whether a menu or a pause has kept the world just as it was.
 * @param {Scene} before
 * @param {Reply} reply
 * @param {Layers} layers
 */
function standsStill(before, reply, layers) {
  const { menu, paused } = reply.interface;
  const isSame = reply.level.time === before.reply.level.time && layers.view?.angle === before.layers.view?.angle;
  const look = (/** @type {Reply} */ { preferences }) => preferences?.low_detail;
  return (menu || paused) && isSame && layers.palette === before.layers.palette && look(reply) === look(before.reply);
}
