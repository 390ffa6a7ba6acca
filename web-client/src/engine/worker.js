// Fetches the engine and its game data, boots it, and runs its steps off the page's thread.

import { Guest } from "../guest.js";
import { download } from "./download.js";
import { openShelf } from "./shelf.js";

/** @import { Info } from "../model.js" */

/**
 * To start, to step, or to give a file of `assets`. Each gets one `body` or `status`.
 * @typedef {{assets: Info["assets"]} | {request: Uint8Array} | {url: string}} Order
 */
/**
 * @typedef {{progress: [done: number, total: number, received: number]} | {body: Uint8Array}
 *   | {status: number, detail: string}} Report
 */

/** @type {Info["assets"]} */
let assets;
/** @type {Guest | null} Null after a trap: the next step boots another. */
let guest = null;
/** @type {Uint8Array | null} */
let synth = null;
let queue = Promise.resolve();

/** @param {Report} message */
const report = (message) =>
  postMessage(message, { transfer: "body" in message ? [message.body.buffer] : [] });

async function boot() {
  const shelf = await openShelf();
  const { engine, pieces, ...rest } = await download(assets, shelf, (...progress) => report({ progress }));
  synth = rest.synth;
  try {
    const booted = new Guest(await WebAssembly.compile(engine));
    booted.boot(pieces);
    return booted;
  } catch (error) {
    // What was kept may be what is wrong.
    await shelf.keepOnly([]);
    throw error;
  }
}

/**
 * @param {Order} order
 * @returns {Promise<Report>}
 */
async function obey(order) {
  if ("assets" in order) assets = order.assets;
  guest ??= await boot();
  if ("assets" in order) return { body: new Uint8Array() };
  if ("url" in order && order.url === assets.synth && synth) return { body: synth.slice() };
  const { status, body } =
    "url" in order ? guest.call(`GET ${order.url}`) : guest.call("POST /v1/step", [order.request]);
  return status === 200 ? { body } : { status, detail: JSON.parse(new TextDecoder().decode(body)).detail };
}

onmessage = (/** @type {MessageEvent<Order>} */ { data }) => {
  queue = queue
    .then(() => obey(data))
    .then(report, (error) => {
      guest = null;
      report({ status: 500, detail: error instanceof Error ? error.message : String(error) });
    });
};
