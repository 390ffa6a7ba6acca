// The frame function over WebTransport, as docs/wire.md specifies it. Each step has a stream of its own, so a lost
// packet holds up no other step, and one that is given up costs nothing more.

import { Reader } from "../api/bytes.js";
import { StepError } from "../api/stepper.js";
import { readWhole } from "./reading.js";
import { Dialer, Silence } from "./webtransport.js";

/** @import { Stepper } from "../api/stepper.js" */

/** A session that says nothing for this long while steps wait is given up. */
const SILENCE_MS = 2000;

/** @implements {Stepper} */
export class StreamStepper {
  local = false;
  lanes = 32;
  cancels = true;
  transport = "webtransport";
  #url;
  #dialer;
  /** @type {{session: WebTransport, silence: Silence} | null} */
  #line = null;
  /** @type {Promise<unknown> | null} */
  #opening = null;
  /** A step has been sent since the last answer. */
  #awaiting = false;

  /**
   * @param {string} url of `/v1/steps`
   * @param {string} offerUrl of `/v1/webtransport`
   */
  constructor(url, offerUrl) {
    this.#url = url;
    this.#dialer = new Dialer(offerUrl);
  }

  get open() {
    return this.#line !== null;
  }

  get paused() {
    return this.#dialer.paused;
  }

  /** Opens a session unless there is one, or the last one failed. Settles when that has come to something. */
  connect() {
    if (this.open || this.paused) return null;
    return (this.#opening ??= this.#dialer.open(this.#url).then((session) => {
      this.#opening = null;
      if (session) this.#adopt(session);
    }));
  }

  /** @type {Stepper["step"]} */
  async step(request, signal) {
    if (!this.#line) throw new Error("the session has ended");
    const { session, silence } = this.#line;
    this.#awaiting = true;
    const { readable, writable } = await session.createBidirectionalStream();
    const writer = writable.getWriter();
    // The answer says what went wrong, and may come before the request is through.
    writer.write(request).catch(() => {});
    writer.close().catch(() => {});
    const answer = new Reader(await readWhole(readable, () => silence.heard(), signal));
    this.#awaiting = false;
    const [status, body] = [answer.u16(), answer.raw()];
    if (status === 200) return body;
    throw StepError.from(status, body);
  }

  /** @param {WebTransport} session */
  #adopt(session) {
    const drop = () => {
      if (this.#line?.session !== session) return;
      this.#line.silence.stop();
      [this.#line, this.#awaiting] = [null, false];
      session.close();
    };
    const silence = new Silence(
      () => (this.#awaiting ? SILENCE_MS : Infinity),
      () => {
        this.#dialer.lost();
        drop();
      },
    );
    this.#line = { session, silence };
    session.closed.then(drop, drop);
  }
}
