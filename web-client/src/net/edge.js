// The frame function at the edge: by POST, or over a WebSocket where that is the better way.

import { addressOf } from "../home.js";
import { loadModule } from "../lazy.js";
import { httpStepper } from "./stepper.js";

/** @import { Info } from "../model.js" */
/** @import { Stepper } from "../seams.js" */
/** @import { SocketStepper } from "./socket.js" */

/** HTTP/1.1's six connections carry a frame for every tic up to a round trip of 170 ms. */
const LONG_TRIP_MS = 150;
/** So many of those in a row are the link's, and no passing queue's. */
const LONG_TRIPS = 6;

/** @implements {Stepper} */
export class Edge {
  local = false;
  #post;
  #url;
  /** @type {SocketStepper | undefined} */
  #socket;
  /** @type {Promise<unknown> | undefined} */
  #loading;
  /** A step waits for the socket to open, as each POST costs money. */
  #patient;
  /** @type {number} POSTs until a socket is worth having. */
  #countdown;

  /**
   * @param {Info["settings"]} settings
   * @param {string | undefined} protocol the page's own, as Resource Timing names it
   * @param {string | null} asked `transport` in the page's address
   */
  constructor({ function: deployment, socket }, protocol, asked) {
    this.#post = httpStepper(addressOf("/v1/step", deployment), protocol);
    this.#url = addressOf("/v1/steps", deployment).replace("http", "ws");
    const barred = asked === "http" || socket === "none";
    this.#patient = asked === "socket" || (!barred && socket === "preferred");
    this.#countdown = barred || /^h[23]/.test(protocol ?? "") ? Infinity : LONG_TRIPS;
    if (this.#patient) this.#loadSocket();
  }

  get transport() {
    return this.#socket?.open ? "socket" : "http";
  }

  get lanes() {
    return (this.#socket?.open ? this.#socket : this.#post).lanes;
  }

  /** @type {Stepper["step"]} */
  async step(request, signal) {
    if (this.#patient) await this.#loading;
    const opening = this.#socket?.connect();
    if (this.#patient) await opening;
    if (this.#socket?.open) return this.#socket.step(request, signal);
    const sent = performance.now();
    const reply = await this.#post.step(request, signal);
    if (this.#countdown < Infinity) {
      this.#countdown = performance.now() - sent > LONG_TRIP_MS ? this.#countdown - 1 : LONG_TRIPS;
    }
    if (this.#countdown === 0) this.#loadSocket();
    return reply;
  }

  #loadSocket() {
    this.#loading ??= loadModule("The connection", new URL("./socket.js", import.meta.url)).then(
      (/** @type {typeof import("./socket.js")} */ { SocketStepper }) => (this.#socket = new SocketStepper(this.#url)),
      () => {},
    );
  }
}
