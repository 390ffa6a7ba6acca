// The engine, its game data, the music's synthesiser and the loader, from the shelf or else from the host.

import { retryAfter } from "../api/stepper.js";
import { addressOf } from "../browser/home.js";
import { isMissing, readWhole } from "../net/reading.js";
import * as shelf from "./shelf.js";

/** @import { Info } from "../api/model.js" */

/**
 * `received` is the bytes that crossed the network since the last call.
 * @typedef {(done: number, total: number, received: number, doing?: Doing) => void} Progress
 * @typedef {"fetching" | "checking" | "baking"} Doing the last two only with a player's own files
 */

const ATTEMPTS = 6;
const FIRST_WAIT_MS = 250;
/** A transfer that brings nothing for this long is given up, and tried again. */
const STALL_MS = 20_000;
/** A WebAssembly module's share of the progress. Its true size is not known in advance. */
const MODULE_BYTES = 1 << 19;

/** Asking again would not help. */
class Gone extends Error {}

/**
 * The engine with the deployment's game, with its first pieces or without it; or the loader.
 * @typedef {"game" | "opening" | "engine" | "loader"} Wanted
 */

/**
 * @param {Info["assets"]} assets
 * @param {Wanted} [wanted] by default, all of them
 */
function filesOf({ engine, synth, files: loader, bundle }, wanted) {
  const urls = !wanted ? [engine, synth, loader] : wanted === "loader" ? [loader] : [engine, synth];
  const modules = urls.flatMap((url) => (url ? [{ url, size: null }] : []));
  if (!bundle || wanted === "engine" || wanted === "loader") return { modules, pieces: [] };
  const pieces = Array.from({ length: wanted === "opening" ? bundle.opening_pieces : bundle.pieces }, (_, index) => ({
    // The offline copy of an earlier release names no suffix.
    url: bundle.url + index + (bundle.suffix ?? ""),
    size: Math.min(bundle.piece_bytes, bundle.bytes - index * bundle.piece_bytes),
  }));
  return { modules, pieces };
}

/** @type {(...which: Parameters<typeof filesOf>) => string[]} */
export function routesOf(assets, wanted) {
  const { modules, pieces } = filesOf(assets, wanted);
  return [...modules, ...pieces].map(({ url }) => url);
}

/**
 * Whether the game has an opening, and more than that is still to be downloaded.
 * @param {Info["assets"]} assets
 */
export async function isOpeningSooner(assets) {
  const { bundle } = assets;
  return bundle !== null && bundle.opening_pieces < bundle.pieces && !(await shelf.hasAll(routesOf(assets, "game")));
}

/**
 * One file at a time, which leaves the other connections to the frames of the game that is being played.
 * Each is kept as it arrives, so a download that is cut short goes on where it was.
 * @param {Info["assets"]} assets
 * @param {Wanted} wanted
 * @param {Progress} progress
 */
export async function download(assets, wanted, progress) {
  if (!(wanted === "loader" ? assets.files : assets.engine)) {
    throw new Error(`this deployment has no ${wanted === "loader" ? "loader" : "engine"} for the page`);
  }
  if (wanted === "game" && !assets.bundle) {
    throw new Error("that takes the engine in the page, and this site does not publish its game data. Open your own copy");
  }
  const { modules, pieces } = filesOf(assets, wanted);
  const files = [...modules, ...pieces];
  const total = files.reduce((sum, { size }) => sum + (size ?? MODULE_BYTES), 0);
  const contents = [];
  let done = 0;
  for (const { url, size } of files) {
    const share = size ?? MODULE_BYTES;
    const whole = (/** @type {Uint8Array} */ bytes) => size === null || bytes.length === size;
    let bytes = await shelf.get(url);
    if (!bytes || !whole(bytes)) {
      bytes = await persist(async () => {
        const fetched = await fetchBytes(url, (length) => progress(done + Math.min(length, share), total, 0));
        progress(done + share, total, fetched.received);
        if (!whole(fetched.bytes)) throw new Error("a piece of the game data came cut short");
        return fetched.bytes;
      });
      await shelf.put(url, bytes);
    }
    contents.push(bytes);
    progress((done += share), total, 0);
  }
  return {
    module: contents[0],
    synth: modules[1] ? contents[1] : null,
    pieces: contents.slice(modules.length),
  };
}

/**
 * @template T
 * @param {() => Promise<T>} attempt
 */
async function persist(attempt) {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (count === ATTEMPTS || error instanceof Gone) throw error;
      const asked = error instanceof Error && typeof error.cause === "number" ? error.cause : 0;
      await new Promise((resolve) => setTimeout(resolve, Math.max(asked, FIRST_WAIT_MS * 2 ** count)));
    }
  }
}

/**
 * @param {string} url
 * @param {(length: number) => void} progress
 */
async function fetchBytes(url, progress) {
  const stall = new AbortController();
  const watch = () => setTimeout(() => stall.abort(new Error("the download stalled")), STALL_MS);
  let timer = watch();
  try {
    const response = await fetch(addressOf(url), { priority: "low", signal: stall.signal });
    if (isMissing(response)) throw new Gone("the deployment has changed; reload the page");
    if (!response.ok || !response.body) {
      throw new Error(`the server answered ${response.status}`, { cause: retryAfter(response.headers) });
    }
    let length = 0;
    const body = url.endsWith(".zlib") ? response.body.pipeThrough(new DecompressionStream("deflate")) : response.body;
    const bytes = await readWhole(body, (chunk) => {
      clearTimeout(timer);
      timer = watch();
      progress((length += chunk.length));
    });
    // The header counts a body as it was compressed.
    return { bytes, received: Number(response.headers.get("Content-Length")) || length };
  } finally {
    clearTimeout(timer);
  }
}
