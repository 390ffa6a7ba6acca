// A link that carries a whole run. docs/saves.md specifies it; every later release must read what this writes.

import { encodeRequest } from "../api/wire.js";
import { readWhole } from "../net/reading.js";
import { fromLink, linkTo, toBase64Url, toHex } from "../solo/formats.js";

/** @import { Info } from "../api/model.js" */
/** @import { Run } from "../engine/loader.js" */

const VERSION = 1;
const ID_BYTES = 8;
/** Browsers take far longer addresses, but little else does. */
export const MOST_LETTERS = 64_000;

/**
 * The run as one binary request.
 * @param {Run} run
 */
export const requestOf = ({ start, tics, view }) => encodeRequest({ start, tics, view, frame: "none" });

/**
 * @param {Uint8Array} bytes
 * @param {CompressionStream | DecompressionStream} filter
 */
const through = (bytes, filter) => readWhole(new Blob([/** @type {BlobPart} */ (bytes)]).stream().pipeThrough(filter));

/**
 * Throws if the run is too long for one.
 * @param {string} address of the page
 * @param {Run} run
 * @param {Pick<Info, "game" | "own">} info
 */
export async function writeRunLink(address, run, info) {
  const id = (info.game.identity.match(/../g) ?? []).slice(0, ID_BYTES).map((pair) => parseInt(pair, 16));
  const packed = await through(requestOf(run), new CompressionStream("deflate"));
  const text = toBase64Url(Uint8Array.from([VERSION, ...id, ...packed]));
  if (text.length > MOST_LETTERS) {
    throw new Error(`this run would take ${text.length} characters, and a link holds ${MOST_LETTERS}`);
  }
  return linkTo(address, { run: text, needs: info.game.title });
}

/**
 * Throws if it is damaged.
 * @param {string} hash
 */
export async function readRunLink(hash) {
  const text = new URLSearchParams(hash.slice(1)).get("run") ?? "";
  if (text.length > 2 * MOST_LETTERS) throw new Error("it is longer than any run's link");
  const bytes = fromLink(text);
  if (bytes[0] > VERSION) throw new Error("it was made by a newer edgedoom");
  const request = await through(bytes.subarray(1 + ID_BYTES), new DecompressionStream("deflate")).catch(
    () => null,
  );
  if (bytes[0] !== VERSION || !request) throw new Error("it is damaged or cut short");
  return { id: toHex(bytes.subarray(1, 1 + ID_BYTES)), request };
}
