// The command's loader of game data and its reader of demos, which are one WebAssembly module.
// docs/guests.md specifies its orders.

import { Guest } from "./guest.js";

/** @import { NewGame, Tic } from "../api/model.js" */

/** @typedef {{name: string, bytes: Uint8Array}} Named */
/** @typedef {Named & {hash: string}} Hashed */
/** @typedef {"doom" | "doom2"} Kind the two kinds of game, whose maps are named apart */
/** @typedef {{file: Hashed, title: string, game: Kind}} Iwad */

/**
 * What one file holds.
 * @typedef {object} Sorted
 * @property {string} hash
 * @property {Iwad[]} iwads
 * @property {Hashed[]} demos
 * @property {boolean} mods it has PWADs or patches
 * @property {Kind | null} game what their maps are for
 * @property {string | null} unplayable why no IWAD would help them
 */

/**
 * A game from some moment on.
 * @typedef {object} Run
 * @property {Uint8Array | NewGame} start
 * @property {Tic[]} tics none repeats
 * @property {number} view
 * @property {string | null} [origin] what a demo says of the files that it was recorded with
 */

/** @typedef {{tic: number, state: Uint8Array, over: boolean, fault: string | null}} Stop */
/** @typedef {{count: number, total: number}} Share */
/** @typedef {{kind: "level", tic: number, map: string} | {kind: "death", tic: number, seat: number}} Mark */

/**
 * As `edgedoom replay --json` has them.
 * @typedef {object} Results
 * @property {{map: string, tics: number, kills: Share, items: Share, secrets: Share, deaths: number,
 *   finished: boolean}[]} levels
 * @property {number | null} time
 * @property {number} skill
 * @property {string | null} category
 */

const decoder = new TextDecoder();

/** One instance, whose memory is freed with it. Its methods throw the command's refusals. */
export class Loader {
  #guest;

  /**
   * @param {Uint8Array<ArrayBuffer>} module
   * @param {(request: Uint8Array) => Uint8Array} [step] the engine, for reading runs
   */
  static async of(module, step = () => new Uint8Array()) {
    return new Loader(await WebAssembly.compile(module), step);
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {(request: Uint8Array) => Uint8Array} step
   */
  constructor(module, step) {
    /** @type {Uint8Array} */
    let reply;
    this.#guest = new Guest(module, undefined, (bytes) => ({
      edgedoom: {
        step(at, length) {
          try {
            return (reply = step(bytes(at, length))).length;
          } catch (error) {
            return -(reply = new TextEncoder().encode(/** @type {Error} */ (error).message)).length;
          }
        },
        take_reply: (at) => bytes(at, reply.length).set(reply),
      },
      wasi_snapshot_preview1: {
        // Seeds the hash tables.
        random_get: (at, length) => crypto.getRandomValues(bytes(at, length)) && 0,
      },
    }));
  }

  /**
   * @param {Named} file
   * @returns {Sorted}
   */
  add({ name, bytes }) {
    return this.#ask(`add ${name}`, bytes);
  }

  /**
   * @param {Named} iwad
   * @param {Named[]} mods
   * @param {boolean} [isShelved] it was accepted once, so its saves must still open whatever it needs
   * @returns {{bundle: Uint8Array, warnings: string[], maps: {name: string, file: string}[]}}
   */
  load(iwad, mods, isShelved) {
    for (const { name, bytes } of mods) this.#call(`add ${name}`, bytes);
    return this.#ask(`${isShelved ? "reload" : "load"} ${iwad.name}`, iwad.bytes);
  }

  /**
   * @param {Uint8Array} bytes a demo of a game of this kind, or else a binary request
   * @param {Kind} [game]
   * @returns {Run}
   */
  run(bytes, game) {
    const run = this.#ask(game ? `demo ${game}` : "run", bytes);
    return { ...run, tics: JSON.parse(`[${decoder.decode(run.tics)}]`) };
  }

  /**
   * @param {Uint8Array} run
   * @returns {Stop}
   */
  begin(run) {
    return this.#ask("begin", run);
  }

  /** @returns {Stop} */
  advance() {
    return this.#ask("advance");
  }

  /**
   * @param {string} title of the game data
   * @param {Uint8Array} [demo] the file, if the run may be of other data
   * @returns {{results: Results, marks: Mark[], misfit: string | null}}
   */
  results(title, demo) {
    return this.#ask(`results ${title}`, demo);
  }

  /**
   * @param {string} order
   * @param {Uint8Array} [bytes]
   */
  #ask(order, bytes) {
    return JSON.parse(decoder.decode(this.#call(order, bytes)), (_, value) =>
      typeof value?.part === "number" ? this.#call(`part ${value.part}`) : value,
    );
  }

  /**
   * @param {string} order
   * @param {Uint8Array} [bytes]
   */
  #call(order, bytes) {
    const { status, body } = this.#guest.call(order, bytes && [bytes]);
    if (status !== 200) throw new Error(decoder.decode(body));
    return body;
  }
}
