// What opening any file takes: the loader's module, and a worker to run it in.

import { download } from "../engine/download.js";
import { startWorker } from "../engine/index.js";
import { fetchModules } from "../ui/lazy.js";

/** @import { Info } from "../api/model.js" */
/** @import { Progress } from "../engine/download.js" */
/** @import { Kind } from "../engine/loader.js" */

/** @typedef {(what: string, share?: number) => void} Tell what is being done, and how much of it is */
/** @typedef {Awaited<ReturnType<typeof fetchTools>>} Tools */

const DOINGS = {
  fetching: "Fetching the engine",
  checking: "Checking the game",
  baking: "Building the maps",
};

/** @param {Info} info */
export const siteOf = (info) => info.own?.site ?? info;

/**
 * @param {Info} info
 * @returns {Kind}
 */
export const kindOf = ({ maps }) => (maps[0].startsWith("MAP") ? "doom2" : "doom");

/**
 * @param {Tell} tell
 * @returns {Progress}
 */
export const telling =
  (tell) =>
  (done, total, _received, doing = "fetching") =>
    tell(DOINGS[doing], total ? done / total : undefined);

/**
 * Call `stop` when done: the worker holds copies of the files.
 * @param {Info} site
 * @param {Tell} tell
 */
export async function fetchTools({ assets }, tell) {
  const progress = (/** @type {number} */ done, /** @type {number} */ total) =>
    tell("Fetching the loader", done / total);
  tell("Fetching the loader");
  const [{ module }] = await Promise.all([
    download(assets, "loader", progress),
    fetchModules("The engine", new URL("../engine/worker.js", import.meta.url)),
  ]);
  return { module, ...startWorker(telling(tell)) };
}
