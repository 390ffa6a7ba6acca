// The frame function in a worker of this page. It takes and gives the same bytes as a host, so a game can
// move between the two on any tic.

import { StepError } from "../api/stepper.js";

/** @import { Info } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */
/** @import { Read } from "../audio/supply.js" */
/** @import { Progress } from "./download.js" */
/** @import { Orders, Report } from "./worker.js" */

/**
 * @typedef {<Name extends keyof Orders>(name: Name, ...args: Parameters<Orders[Name]>)
 *   => Promise<Awaited<ReturnType<Orders[Name]>>>} Ask
 * @typedef {Stepper & {read: Read, ask: Ask}} Engine `read` gives the lumps and the synthesiser from the download
 */

/** @type {Promise<Engine> | null} */
let shared = null;
/** @type {Set<Progress>} */
const watchers = new Set();

/**
 * The engine with the deployment's game. All who ask get the same one.
 * @param {Info} info
 * @param {Progress} progress
 */
export function createEngine({ assets }, progress) {
  const start = async () => {
    const { ask, stop } = startWorker((...state) => watchers.forEach((watcher) => watcher(...state)));
    await ask("start", assets).catch((error) => {
      stop();
      shared = null;
      throw error;
    });
    return engineOf(ask);
  };
  watchers.add(progress);
  return (shared ??= start()).finally(() => watchers.delete(progress));
}

/**
 * @param {Ask} ask a worker that has started
 * @returns {Engine}
 */
export function engineOf(ask) {
  return {
    lanes: 1,
    local: true,
    // A step is over too soon to be worth aborting.
    step: (request) => ask("step", request),
    read: (url) => ask("read", url).catch((error) => (error.status === 404 ? null : Promise.reject(error))),
    ask,
  };
}

/** @param {Progress} progress */
export function startWorker(progress) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {{resolve: (value: any) => void, reject: (error: Error) => void}[]} Answered in order. */
  const waiting = [];
  /** @param {string} why */
  const fail = (why) => waiting.splice(0).forEach(({ reject }) => reject(new Error(why)));

  worker.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
    if ("progress" in data) progress(...data.progress);
    else if ("value" in data) waiting.shift()?.resolve(data.value);
    else waiting.shift()?.reject(new StepError(data.status, data.detail));
  };
  worker.onerror = ({ message }) => fail(message || "its worker did not start");

  /** @type {Ask} */
  const ask = (name, ...args) =>
    new Promise((resolve, reject) => {
      waiting.push({ resolve, reject });
      worker.postMessage({ name, args });
    });
  const stop = () => {
    worker.terminate();
    fail("it was stopped");
  };
  return { ask, stop };
}
