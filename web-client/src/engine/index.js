// The frame function in a worker of this page. It takes and gives the same bytes as a host, so a game can
// move between the two on any tic.

import { StepError } from "../net/stepper.js";

/** @import { Info } from "../model.js" */
/** @import { Read } from "../audio/supply.js" */
/** @import { Stepper } from "../seams.js" */
/** @import { Progress } from "./download.js" */
/** @import { Order, Report } from "./worker.js" */

/**
 * @param {Info} info
 * @param {Progress} progress
 * @returns {Promise<Stepper & {read: Read}>} `read` gives the lumps and the synthesiser from the download
 */
export async function createEngine({ assets }, progress) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {{resolve: (body: Uint8Array) => void, reject: (error: Error) => void}[]} Answered in order. */
  const waiting = [];

  worker.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
    if ("progress" in data) progress(...data.progress);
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
  return {
    lanes: 1,
    local: true,
    // A step is over too soon to be worth aborting.
    step: (request) => ask({ request }),
    read: (url) => ask({ url }).catch((error) => (error.status === 404 ? null : Promise.reject(error))),
  };
}
