// Where the function runs: in the Worker, or in a Durable Object when the Worker's CPU allowance would not do.
//
// A Worker's socket is one invocation, so all its steps share one allowance. An object gets a new allowance with
// each message. Neither keeps anything from one step to the next.

/* global WebSocketPair */

import { DurableObject } from "cloudflare:workers";
import deployment from "./deployment.js";
import { call, headOf, problem, read, respond, warmUp } from "./engine.js";
import { refuseOrigin } from "./origins.js";

/** @typedef {{STEPS?: DurableObjectNamespace}} Env */

const ID_BYTES = 4;
const STATUS_BYTES = 2;
/** The line of a head that holds a call to the Worker's CPU time. The limit in the module is an object's. */
const WORKERS_SHARE = `\nhost work: ${deployment.worker_work}`;

/** @type {string | undefined} The object that answers for this isolate until its own instance is whole, and what is heavy. */
let standIn;

/**
 * A request's path as the routes know it.
 * @param {Request} request
 */
export function routeOf(request) {
  const { pathname } = new URL(request.url);
  return pathname.startsWith(`${deployment.base}/`) ? pathname.slice(deployment.base.length) : pathname;
}

/**
 * Answers whatever is neither a static asset nor for the rooms.
 * @param {Request} request
 * @param {Env} env
 */
export async function routeFunction(request, env) {
  const objects = deployment.short_of_time ? env.STEPS : undefined;
  if (routeOf(request) === "/v1/steps") {
    return refuseSocket(request) ?? objects?.get(objects.newUniqueId()).fetch(request) ?? acceptSocket();
  }
  const inObject = (/** @type {Request} */ asked) => {
    standIn ??= objects.newUniqueId().toString();
    return objects.get(objects.idFromString(standIn)).fetch(asked);
  };
  if (objects && warmUp()) return inObject(request);
  const body = await read(request);
  const own = call(headOf(request) + WORKERS_SHARE, body);
  const isWhole = body.reduce((bytes, piece) => bytes + piece.length, 0) <= deployment.limits.body_bytes;
  // It may only have been past the Worker's share of the work.
  if (!objects || own.status !== 413 || !isWhole) return respond(own);
  return inObject(request.method === "POST" ? new Request(request, { body: new Blob(body) }) : request);
}

/** It has no storage. Between messages it may hibernate, which is not billed. */
export class Steps extends DurableObject {
  /** @param {Request} request */
  async fetch(request) {
    if (routeOf(request) !== "/v1/steps") return respond(call(headOf(request), await read(request)));
    const [client, socket] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(socket);
    return new Response(null, { status: 101, webSocket: client });
  }

  /**
   * @param {WebSocket} socket
   * @param {ArrayBuffer | string} message
   */
  webSocketMessage(socket, message) {
    answer(socket, message);
  }

  /** @param {WebSocket} socket */
  webSocketClose(socket) {
    socket.close(1000);
  }
}

/** @param {Request} request */
function refuseSocket(request) {
  if (request.method !== "GET" || request.headers.get("upgrade")?.toLowerCase() !== "websocket") {
    return respond(problem(400, "Bad Request", "/v1/steps takes a WebSocket's handshake; POST to /v1/step"));
  }
  return refuseOrigin(request);
}

function acceptSocket() {
  const [client, socket] = Object.values(new WebSocketPair());
  socket.binaryType = "arraybuffer";
  socket.accept();
  socket.addEventListener("message", ({ data }) => answer(socket, data, WORKERS_SHARE));
  socket.addEventListener("close", () => socket.close(1000));
  return new Response(null, { status: 101, webSocket: client });
}

/**
 * @param {WebSocket} socket
 * @param {ArrayBuffer | string} message
 * @param {string} [share] A further line of the head.
 */
function answer(socket, message, share = "") {
  // What was on its way when the socket was closed.
  if (socket.readyState !== WebSocket.OPEN) return;
  if (typeof message === "string" || message.byteLength < ID_BYTES) {
    return socket.close(1003, "a message is an id and a step, in binary");
  }
  if (message.byteLength > ID_BYTES + deployment.limits.body_bytes) {
    return socket.close(1009, `a step has at most ${deployment.limits.body_bytes} bytes`);
  }
  const { status, body } = call(`POST /v1/step${share}`, [new Uint8Array(message, ID_BYTES)]);
  const reply = new Uint8Array(ID_BYTES + STATUS_BYTES + body.length);
  reply.set(new Uint8Array(message, 0, ID_BYTES));
  new DataView(reply.buffer).setUint16(ID_BYTES, status, true);
  reply.set(body, ID_BYTES + STATUS_BYTES);
  socket.send(reply);
}
