// The frame function at the edge: by POST, or over WebTransport or a WebSocket where that is the better way.

import { httpStepper } from "../api/stepper.js";
import { addressOf } from "../browser/home.js";
import { loadModule } from "../ui/lazy.js";

/** @import { Info } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */

/** @typedef {Stepper & {open: boolean, paused: boolean, connect: () => unknown}} Line */

/** HTTP/1.1's six connections carry a frame for every tic up to a round trip of 170 ms. */
const LONG_TRIP_MS = 150;
/** So many of those in a row are the link's, and no passing queue's. */
const LONG_TRIPS = 6;

/** @type {() => Promise<typeof import("./streams.js")>} */
const loadStreams = () => loadModule("The connection", new URL("./streams.js", import.meta.url));
/** @type {() => Promise<typeof import("./socket.js")>} */
const loadSocket = () => loadModule("The connection", new URL("./socket.js", import.meta.url));

/** @implements {Stepper} */
export class Edge {
  local = false;
  #post;
  /** @type {(() => Promise<Line>)[]} The best first. */
  #makers = [];
  /** @type {Line[]} */
  #lines = [];
  /** @type {Promise<unknown> | undefined} */
  #loading;
  /** A step waits for a line to open, as each POST costs money. */
  #patient;
  /** POSTs until a line is worth having. */
  #countdown = LONG_TRIPS;

  /**
   * @param {Info["settings"]} settings
   * @param {string | undefined} protocol the page's own, as Resource Timing names it
   * @param {string | null} asked `transport` in the page's address
   */
  constructor({ function: deployment, socket }, protocol, asked) {
    this.#post = httpStepper(addressOf("/v1/step", deployment), protocol);
    const [url, offer] = ["/v1/steps", "/v1/webtransport"].map((route) => addressOf(route, deployment));
    const barred = asked === "http" || socket === "none";
    this.#patient = asked === "socket" || asked === "webtransport" || (!barred && socket === "preferred");
    if (!barred && socket === "offered" && asked !== "socket") {
      this.#makers.push(async () => new (await loadStreams()).StreamStepper(url, offer));
    }
    if (asked === "socket" || (!barred && (this.#patient || !/^h[23]/.test(protocol ?? "")))) {
      this.#makers.push(async () => new (await loadSocket()).SocketStepper(url.replace("http", "ws")));
    }
    if (this.#patient) this.#load();
  }

  /** @returns {Stepper} */
  get #way() {
    return this.#lines.find((line) => line.open) ?? this.#post;
  }

  get transport() {
    return this.#way.transport ?? "http";
  }

  get lanes() {
    return this.#way.lanes;
  }

  get cancels() {
    return this.#way.cancels;
  }

  /** @type {Stepper["step"]} */
  async step(request, signal) {
    if (this.#patient) await this.#loading;
    for (const line of this.#lines) {
      const opening = line.connect();
      if (this.#patient && this.#way === this.#post) await opening;
      if (!line.paused) break;
    }
    if (this.#way !== this.#post) return this.#way.step(request, signal);
    const sent = performance.now();
    const reply = await this.#post.step(request, signal);
    this.#countdown = performance.now() - sent > LONG_TRIP_MS ? this.#countdown - 1 : LONG_TRIPS;
    if (this.#countdown === 0) this.#load();
    return reply;
  }

  #load() {
    this.#loading ??= Promise.all(this.#makers.map((make) => make())).then(
      (lines) => (this.#lines = lines),
      () => {},
    );
  }
}
