// Fetches the engine and its game data, boots it, and runs its steps off the page's thread. The loader of a
// player's own files runs here too.

import { StepError } from "../api/stepper.js";
import { download, routesOf } from "./download.js";
import { Guest } from "./guest.js";
import { Loader } from "./loader.js";
import * as shelf from "./shelf.js";

/** @import { Info } from "../api/model.js" */
/** @import { Doing, Wanted } from "./download.js" */
/** @import { Named } from "./loader.js" */

/** @typedef {typeof orders} Orders Each gets one `value` or `status`. */
/**
 * @typedef {{progress: [done: number, total: number, received: number, doing?: Doing]} | {value: unknown}
 *   | {status: number, detail: string}} Report
 */
/**
 * `module` is the loader.
 * @typedef {{module: Uint8Array<ArrayBuffer>, iwad: Named, mods: Named[], isShelved?: boolean}} OwnFiles
 */

/** Reading a run leaves the engine to frames after this long. */
const SLICE_MS = 6;

/** @type {Info["assets"]} */
let assets;
/** @type {Wanted} */
let wanted;
/** @type {OwnFiles | undefined} */
let own;
/** @type {Guest | null} Null after a trap: the next step boots another. */
let guest = null;
/** @type {Uint8Array | null} */
let synth = null;
/** @type {Loader | null} That of the run which is being read. */
let reader = null;
let queue = Promise.resolve();

/** @param {Report} message */
const report = (message) =>
  postMessage(message, {
    transfer: "value" in message && message.value instanceof Uint8Array ? [message.value.buffer] : [],
  });

async function boot() {
  const files = await download(assets, wanted, (...progress) => report({ progress }));
  synth = files.synth;
  if (own) report({ progress: [0, 0, 0, "checking"] });
  const loaded = own && (await Loader.of(own.module)).load(own.iwad, own.mods, own.isShelved);
  try {
    const module = await WebAssembly.compile(files.module);
    const booted = new Guest(
      module,
      (_, done, total) => own && report({ progress: [done, total, 0, "baking"] }),
    );
    booted.boot(loaded ? [loaded.bundle] : files.pieces);
    guest = booted;
  } catch (error) {
    // What was kept may be what is wrong.
    if (!own || error instanceof WebAssembly.CompileError) await shelf.remove(routesOf(assets, wanted));
    throw error;
  }
  return { warnings: loaded?.warnings ?? [] };
}

/**
 * @param {string} head
 * @param {Uint8Array[]} [request]
 */
function call(head, request) {
  const running = guest;
  if (!running) throw new Error("the engine has stopped");
  guest = null;
  const { status, body } = running.call(head, request);
  guest = running;
  if (status === 200) return body;
  throw StepError.from(status, body);
}

const orders = {
  /**
   * @param {Info["assets"]} addresses
   * @param {OwnFiles} [files] played in place of the deployment's game
   */
  async start(addresses, files) {
    [assets, own, wanted] = [addresses, files, files ? "engine" : "game"];
    const loaded = await boot();
    /** @type {Info} */
    const info = JSON.parse(new TextDecoder().decode(call("GET /v1/info")));
    return { ...loaded, info };
  },

  /**
   * Starts on the opening of the deployment's game.
   * @param {Info["assets"]} addresses
   */
  async open(addresses) {
    [assets, wanted] = [addresses, "opening"];
    await boot();
  },

  /** @param {Uint8Array} request */
  async step(request) {
    if (!guest) await boot();
    return call("POST /v1/step", [request]);
  },

  /** @param {string} url one of `assets` */
  async read(url) {
    if (!guest) await boot();
    return url === assets.synth && synth ? synth.slice() : call(`GET ${url}`);
  },

  /**
   * @param {OwnFiles["module"]} module
   * @param {Named} file
   */
  sort: async (module, file) => (await Loader.of(module)).add(file),

  /**
   * @param {OwnFiles["module"]} module
   * @param {Parameters<Loader["run"]>} args
   */
  unpack: async (module, ...args) => (await Loader.of(module)).run(...args),

  /**
   * Starts to read a run, in place of any other.
   * @param {OwnFiles["module"]} module
   * @param {Uint8Array} run as a binary request
   */
  async begin(module, run) {
    if (!guest) await boot();
    reader = await Loader.of(module, (request) => call("POST /v1/step", [request]));
    return reader.begin(run);
  },

  /** The states of some more seconds of the run. */
  async advance() {
    if (!guest) await boot();
    const stops = [];
    const until = performance.now() + SLICE_MS;
    do stops.push(/** @type {Loader} */ (reader).advance());
    while (!stops[stops.length - 1].over && performance.now() < until);
    return stops;
  },

  /** @param {Parameters<Loader["results"]>} args */
  results: (...args) => /** @type {Loader} */ (reader).results(...args),
};

onmessage = (/** @type {MessageEvent<{name: keyof Orders, args: unknown[]}>} */ { data }) => {
  queue = queue
    .then(() => Reflect.apply(orders[data.name], null, data.args))
    .then(
      (value) => report({ value }),
      (error) => {
        const detail = error instanceof Error ? error.message : String(error);
        report({ status: error instanceof StepError ? error.status : 500, detail });
      },
    );
};
