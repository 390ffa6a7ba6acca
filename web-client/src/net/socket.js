// The frame function over one WebSocket, as docs/wire.md specifies it. The socket holds nothing of the game, so
// losing it costs only the steps that were under way, and the request loop sends those again.

import { Reader, Writer } from "../api/bytes.js";
import { StepError } from "../api/stepper.js";

/** @import { Stepper } from "../api/stepper.js" */

/** A socket that takes longer than this to open, or to say anything while steps wait, is given up. */
const SILENCE_MS = 2000;
const OPENING_MS = 5000;
const IDLE_MS = 60_000;
/** One that dies before it has carried this many steps has failed, as on a plan that allows it little time. */
const WORTHWHILE_STEPS = 70;
/** Failures in a row after which POSTs take over for a while. */
const MOST_FAILURES = 3;
const LONGEST_PAUSE_MS = 60_000;

/** @implements {Stepper} */
export class SocketStepper {
  local = false;
  /** As many as the runner works on at once, and enough for every tic at a round trip of 900 ms. */
  lanes = 32;
  transport = "socket";
  #url;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Promise<unknown>} */
  #opening = Promise.resolve();
  /** @type {Map<number, {resolve: (body: Uint8Array) => void, reject: (error: unknown) => void}>} */
  #waiting = new Map();
  #ids = 0;
  #answered = 0;
  #heard = 0;
  #failures = 0;
  #pausedUntil = 0;
  #timer = 0;

  /** @param {string} url of `/v1/steps` */
  constructor(url) {
    this.#url = url;
  }

  get open() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  get paused() {
    return performance.now() < this.#pausedUntil;
  }

  /** Opens a socket unless there is one, or the last ones failed. Settles when that has come to something. */
  connect() {
    if (this.#socket || this.paused) return this.#opening;
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => this.#hear(new Reader(new Uint8Array(data)));
    this.#answered = 0;
    this.#dropIn(OPENING_MS);
    return (this.#opening = new Promise((settle) => {
      socket.onopen = () => settle(this.#dropIn(IDLE_MS));
      socket.onclose = () => settle(socket === this.#socket && this.#drop());
    }));
  }

  /** @type {Stepper["step"]} The socket must be open. */
  step(request, signal) {
    const [id, sent] = [(this.#ids = (this.#ids + 1) >>> 0), performance.now()];
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      this.#socket?.send(new Writer().u32(id).raw(request).finish());
      this.#waiting.set(id, { resolve, reject });
      signal?.addEventListener("abort", () => {
        if (!this.#waiting.has(id)) return;
        reject(signal.reason);
        // A connection can die without a word.
        if (this.#heard < sent && performance.now() > sent + SILENCE_MS) this.#drop();
        this.#waiting.delete(id);
      });
    });
  }

  /** @param {Reader} message */
  #hear(message) {
    const [id, status, body] = [message.u32(), message.u16(), message.raw()];
    this.#heard = performance.now();
    this.#dropIn(IDLE_MS);
    if (++this.#answered === WORTHWHILE_STEPS) this.#failures = 0;
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (status === 200) waiter?.resolve(body);
    else waiter?.reject(StepError.from(status, body));
  }

  /** @param {number} milliseconds */
  #dropIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#drop(), milliseconds);
  }

  #drop() {
    clearTimeout(this.#timer);
    this.#socket?.close();
    this.#socket = null;
    const failed = this.#answered === 0 || (this.#answered < WORTHWHILE_STEPS && this.#waiting.size > 0);
    if (failed && ++this.#failures >= MOST_FAILURES) {
      const pause = Math.min(LONGEST_PAUSE_MS, 2000 * 2 ** (this.#failures - MOST_FAILURES));
      this.#pausedUntil = performance.now() + pause;
    }
    // A host that kills a step for its processor time closes its socket, where a POST would get a 5xx.
    for (const { reject } of this.#waiting.values()) reject(new StepError(502, "the socket closed"));
    this.#waiting.clear();
  }
}
