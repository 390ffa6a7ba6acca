// Translates a Worker's requests for the baked module. `edgedoom pack` puts both imports beside this file.

import module from "./edgedoom.wasm";
import { Guest } from "./guest.js";

/** The headers that the handler reads, but for `accept-encoding`. */
const HEADERS = ["content-type", "content-length", "if-none-match", "origin", "content-encoding"];
/** A client that is still sending when the connection closes sees a reset instead of the refusal. */
const DRAIN_BYTES = 16 << 20;

// Made while the Worker starts, which may take a second, and not in a request, which may take 10 ms.
let guest = new Guest(module);
const { limits } = JSON.parse(new TextDecoder().decode(guest.call("GET /v1/info").body));

/**
 * @param {Request} request
 * @returns {Promise<Response>}
 */
export async function handle(request) {
  const { pathname, search } = new URL(request.url);
  let head = `${request.method} ${pathname}${search}`;
  for (const name of HEADERS) {
    const value = request.headers.get(name);
    if (value !== null) head += `\n${name}: ${value}`;
  }
  // Cloudflare replaces this header with its own, and keeps the client's here.
  head += `\naccept-encoding: ${request.cf?.clientAcceptEncoding ?? ""}`;
  // Nothing is awaited after this, so requests never meet inside the instance.
  const body = await read(request);
  // It is put back only after it has answered: a request stopped for its CPU time runs no `catch`.
  const working = guest ?? new Guest(module);
  guest = null;
  let answer;
  try {
    answer = working.call(head, body);
  } catch (error) {
    console.error("the engine trapped, and its instance was dropped:", error);
    // The same request would trap again, so the status is one that clients do not retry.
    const problem = { status: 422, title: "Unprocessable Content", detail: `the engine trapped: ${error}` };
    const headers = { "content-type": "application/problem+json", "cache-control": "no-store" };
    return Response.json(problem, { status: 422, headers });
  }
  guest = working;
  const { status, headers } = answer;
  // "manual": a body that says it is compressed already is.
  return new Response(status === 204 || status === 304 ? null : answer.body, {
    status,
    headers,
    encodeBody: "manual",
  });
}

/** The body in pieces, of which only enough are kept to show that it is past the limit. */
async function read(request) {
  if (!request.body) return [];
  const length = request.headers.get("content-length");
  if (length !== null && Number(length) <= limits.body_bytes) {
    return [new Uint8Array(await request.arrayBuffer())];
  }
  const pieces = [];
  let bytes = 0;
  for await (const piece of request.body) {
    if (bytes <= limits.body_bytes) pieces.push(piece.slice(0, limits.body_bytes + 1 - bytes));
    bytes += piece.length;
    if (bytes > limits.body_bytes + DRAIN_BYTES) break;
  }
  return pieces;
}
