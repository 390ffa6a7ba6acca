// The JavaScript package: a step against any deployment, made of the page's own modules.

import { FIXED_LISTS } from "../src/api/fixed-lists.js";
import { FrameDecoder } from "../src/api/frame-codec.js";
import { httpStepper, StepError } from "../src/api/stepper.js";
import { decodeReply, encodeRequest } from "../src/api/wire.js";

export { ACTIONS, TIC_RATE } from "../src/api/model.js";
export { FrameDecoder, StepError };

FrameDecoder.fixedLists = FIXED_LISTS;

/** @typedef {import("../src/api/model.js").Info} Info */
/** @typedef {import("../src/api/model.js").NewGame} NewGame */
/** @typedef {import("../src/api/model.js").Tic} Tic */
/** @typedef {ReturnType<FrameDecoder["decode"]>} Picture Palette indexes row by row, and 256 times red, green, blue. */
/** @typedef {import("../src/api/model.js").StepRequest} WireRequest */

/**
 * `start` is a state, or the rules of a new game. The frame is drawn unless `frame` is "none".
 * @typedef {Pick<WireRequest, "start">
 *   & Partial<Pick<WireRequest, "tics" | "stateAt" | "view" | "screen" | "between" | "preferences" | "observe">>
 *   & {frame?: "coded" | "none"}} Step
 */

/** @typedef {import("../src/api/model.js").Reply & {picture: Picture | null}} Reply */

const FIELDS = ["start", "tics", "stateAt", "view", "screen", "between", "preferences", "observe", "frame"];

/**
 * Runs one step, and throws a `StepError` if the deployment refuses it.
 * @param {string | URL} deployment such as https://doom.example.com, or a path under it
 * @param {Step} request
 * @param {{decoder?: FrameDecoder, signal?: AbortSignal}} [options] With one `decoder` for all of a game's steps,
 *   replies leave out the palette and the parts of the status bar that it has seen.
 * @returns {Promise<Reply>}
 */
export async function step(deployment, request, { decoder = new FrameDecoder(), signal } = {}) {
  const unknown = Object.keys(request).find((name) => !FIELDS.includes(name));
  if (unknown) throw new TypeError(`a step has no field ${unknown}; it has ${FIELDS.join(", ")}`);
  const { start, tics = [], frame = "coded" } = request;
  if (!start || typeof start !== "object" || start instanceof ArrayBuffer || Array.isArray(start)) {
    throw new TypeError("a step's start is a reply's state, as a Uint8Array, or the rules of a new game");
  }
  if (frame !== "coded" && frame !== "none") throw new TypeError('a step\'s frame is "coded" or "none"');
  const body = encodeRequest({ ...request, tics, frame, held: decoder.held() });
  const stepper = httpStepper(route(deployment, "step"));
  const reply = decodeReply(await stepper.step(body, signal));
  return { ...reply, picture: reply.frame && decoder.decode(reply.frame.bytes) };
}

/**
 * A deployment's game, maps and limits.
 * @param {string | URL} deployment
 * @returns {Promise<Info>}
 */
export async function info(deployment) {
  const url = route(deployment, "info");
  const response = await fetch(url);
  if (!response.ok) throw new StepError(response.status, `${url} answered ${response.status}`);
  return response.json();
}

/**
 * Four bytes a pixel, as `new ImageData(bytes, width)` takes them.
 * @param {Picture} picture
 */
export function rgba({ pixels, palette }) {
  const bytes = new Uint8ClampedArray(4 * pixels.length).fill(255);
  for (let at = 0; at < pixels.length; at++) {
    for (let part = 0; part < 3; part++) bytes[4 * at + part] = palette[3 * pixels[at] + part];
  }
  return bytes;
}

/**
 * @param {string | URL} deployment
 * @param {string} name
 */
function route(deployment, name) {
  const { origin, pathname } = new URL(deployment, globalThis.location?.href);
  return `${origin}${pathname.replace(/\/+$/, "")}/v1/${name}`;
}
