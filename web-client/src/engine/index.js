// The frame function in a worker of this page. It takes and gives the same bytes as a host, so a game can
// move between the two on any tic.

import { StepError } from "../net/stepper.js";

/** @import { CreateEngine } from "../seams.js" */
/** @import { Order, Report } from "./worker.js" */

/** @type {CreateEngine} */
export async function createEngine({ assets }, progress) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {{resolve: (body: Uint8Array) => void, reject: (error: Error) => void}[]} Answered in order. */
  const waiting = [];

  worker.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
    if ("total" in data) progress(data.done, data.total);
    else if ("body" in data) waiting.shift()?.resolve(data.body);
    else waiting.shift()?.reject(new StepError(data.status, data.detail));
  };
  worker.onerror = ({ message }) => {
    for (const { reject } of waiting.splice(0)) reject(new Error(message || "its worker did not start"));
  };

  /**
   * @param {Order} order
   * @returns {Promise<Uint8Array>}
   */
  const ask = (order) =>
    new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      worker.postMessage(order);
    });

  await ask({ assets }).catch((error) => {
    worker.terminate();
    throw error;
  });
  // A step is over too soon to be worth aborting.
  return { lanes: 1, local: true, step: (request) => ask({ request }) };
}
