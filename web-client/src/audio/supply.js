// What sound is made from: lumps, the synth module and its worker. The files come from the host, where their
// addresses are immutable, or from the download of the engine in the page once there is one.

import { addressOf } from "../browser/home.js";
import { isMissing } from "../net/reading.js";

/** @import { Info } from "../api/model.js" */
/** @import { Instruments, Piece } from "./synth-worker.js" */

/**
 * Resolves to null if there is no such file, and rejects if asking again might help.
 * @typedef {(url: string) => Promise<Uint8Array | null>} Read
 */

/** @type {Read} */
async function fromHost(url) {
  const response = await fetch(addressOf(url));
  if (isMissing(response)) return null;
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

export class Supply {
  /** @type {(piece: Piece | null) => void} Null if the worker's script did not load. */
  onpiece = () => {};
  #assets;
  #read = fromHost;
  /** @type {Worker | undefined} */
  #worker;
  /** @type {(Uint8Array | null)[] | undefined} The synth module and GENMIDI. */
  #common;
  /** @type {{name: string, lump: Uint8Array | null} | undefined} Kept for pauses and rewinds. */
  #tune;

  /** @param {Info["assets"]} assets */
  constructor(assets) {
    this.#assets = assets;
  }

  /**
   * From now on, sound needs no server.
   * @param {Read} read
   */
  useDownload(read) {
    this.#read = read;
    this.synth();
  }

  /** @param {string} name */
  lump(name) {
    return this.#read(this.#assets.lumps + encodeURIComponent(name.toUpperCase()));
  }

  /**
   * @param {string} name
   * @returns {Promise<Uint8Array | null>} null if there is no such tune
   */
  async tune(name) {
    const lump = this.#tune?.name === name ? this.#tune.lump : await this.lump(`D_${name}`);
    this.#tune = { name, lump };
    return lump;
  }

  /** @returns {Promise<Instruments | null>} null if this deployment has nothing to play a score with */
  async instruments() {
    const { synth } = this.#assets;
    if (!synth) return null;
    const [module, genmidi] = (this.#common ??= await Promise.all([this.#read(synth), this.lump("GENMIDI")]));
    return module && { module: /** @type {Instruments["module"]} */ (module), genmidi };
  }

  /** The worker, which is started if need be. */
  synth() {
    if (this.#worker) return this.#worker;
    const worker = new Worker(new URL("./synth-worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => this.onpiece(data);
    worker.onerror = () => {
      worker.terminate();
      this.#worker = undefined;
      this.onpiece(null);
    };
    return (this.#worker = worker);
  }
}
