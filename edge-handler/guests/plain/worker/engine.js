// An isolate's one instance of the baked module, and a Worker's requests translated for it. `edgedoom pack` puts
// the imports beside this file.

import deployment from "./deployment.js";
import module from "./edgedoom.wasm";
import { Guest } from "./guest.js";

/** @import { Answer } from "./guest.js" */

/** The headers that the handler reads, but for `accept-encoding`. */
const HEADERS = ["content-type", "content-length", "if-none-match", "origin", "content-encoding"];
/** A client that is still sending when the connection closes sees a reset instead of the refusal. */
const DRAIN_BYTES = 16 << 20;

/**
 * Made when it is first needed, so an isolate that only serves a lobby or passes sockets on has none.
 * @type {{guest: Guest, missingPieces: number} | null}
 */
let instance = null;

const present = () => (instance ??= { guest: new Guest(module), missingPieces: deployment.pieces });

/** Copies one more piece of the game into the instance, for a caller with no time for all. False if it had none to copy. */
export function warmUp() {
  const cold = present();
  if (cold.missingPieces === 0) return false;
  cold.guest.boot([]);
  cold.missingPieces--;
  return true;
}

/**
 * Nothing is awaited in here, so requests never meet inside the instance.
 * @param {string} head The method and the target, then a header on each line.
 * @param {Uint8Array[]} body
 * @returns {Answer}
 */
export function call(head, body) {
  // If the host stops this for its CPU time, the next request goes on where it was.
  while (warmUp());
  // It is put back only after it has answered: a request stopped for its CPU time runs no `catch`.
  const working = present();
  instance = null;
  try {
    const answer = working.guest.call(head, body);
    instance = working;
    return answer;
  } catch (error) {
    console.error("the engine trapped, and its instance was dropped:", error);
    // The same request would trap again, so the status is one that clients do not retry.
    return problem(422, "Unprocessable Entity", `the engine trapped: ${error}`);
  }
}

/**
 * @param {number} status
 * @param {string} title
 * @param {string} detail
 * @returns {Answer}
 */
export function problem(status, title, detail) {
  const headers = Object.entries({ "content-type": "application/problem+json", "cache-control": "no-store" });
  return { status, headers, body: new TextEncoder().encode(JSON.stringify({ status, title, detail })) };
}

/** @param {Answer} answer */
export function respond({ status, headers, body }) {
  // "manual": a body that says it is compressed already is.
  return new Response(status === 204 || status === 304 ? null : body, { status, headers, encodeBody: "manual" });
}

/** @param {Request} request */
export function headOf(request) {
  const { pathname, search } = new URL(request.url);
  let head = `${request.method} ${pathname}${search}`;
  for (const name of HEADERS) {
    const value = request.headers.get(name);
    if (value !== null) head += `\n${name}: ${value}`;
  }
  // Where Cloudflare has replaced this header with its own, it keeps the client's here.
  head += `\naccept-encoding: ${request.cf?.clientAcceptEncoding ?? request.headers.get("accept-encoding") ?? ""}`;
  return head;
}

/**
 * The body in pieces, of which only enough are kept to show that it is past the limit.
 * @param {Request} request
 */
export async function read(request) {
  const limit = deployment.limits.body_bytes;
  if (!request.body) return [];
  const length = request.headers.get("content-length");
  if (length !== null && Number(length) <= limit) return [new Uint8Array(await request.arrayBuffer())];
  const pieces = [];
  let bytes = 0;
  for await (const piece of request.body) {
    if (bytes <= limit) pieces.push(piece.slice(0, limit + 1 - bytes));
    bytes += piece.length;
    if (bytes > limit + DRAIN_BYTES) break;
  }
  return pieces;
}
