// What carries a room's messages: WebTransport where it works, and otherwise a WebSocket.

import { readWhole } from "../net/reading.js";
import { readEach, Silence } from "../net/webtransport.js";
import { Channel } from "./channel.js";

/** @import { Dialer } from "../net/webtransport.js" */

/**
 * @typedef {object} Ears
 * @property {() => void} opened
 * @property {(data: string | Uint8Array) => void} heard
 * @property {() => number} viewDue milliseconds that may pass without a view; Infinity while none is expected
 * @property {(refusal?: unknown) => void} closed with why the browser would not even try, if it would not
 */

/** @typedef {{transport: string, send: (data: string | Uint8Array) => void, close: () => void}} Carrier */

/** How long a room may be silent when it owes an acknowledgement, and when it owes only its next ping. */
const [OWING_MS, QUIET_MS] = [2000, 6000];
/** How long a last message gets to arrive. */
const FAREWELL_MS = 1000;

/** One connection to a room. Once it is closed, its ears hear nothing more. */
export class Connection {
  /** @type {Carrier | null} */
  #carrier = null;
  #closed = false;

  /**
   * @param {string} url of the room, under either scheme of HTTP
   * @param {Dialer | null} dialer
   * @param {Ears} ears
   */
  constructor(url, dialer, { opened, heard, viewDue, closed }) {
    /** @type {Ears} */
    const ears = {
      opened: () => this.#closed || opened(),
      heard: (data) => this.#closed || heard(data),
      viewDue,
      closed: (refusal) => this.#closed || closed(refusal),
    };
    Promise.resolve(dialer?.open(url))
      .then((session) => {
        if (this.#closed) session?.close();
        else this.#carrier = dialer && session ? new Datagrams(session, dialer, ears) : socket(url, ears);
      })
      .catch(ears.closed);
  }

  get transport() {
    return this.#carrier?.transport ?? null;
  }

  /** @param {string | Uint8Array} data */
  send(data) {
    this.#carrier?.send(data);
  }

  close() {
    this.#closed = true;
    this.#carrier?.close();
  }
}

/**
 * @param {string} url
 * @param {Ears} ears
 * @returns {Carrier}
 */
function socket(url, ears) {
  const socket = new WebSocket(url.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => ears.opened();
  socket.onclose = () => ears.closed();
  socket.onmessage = ({ data }) => ears.heard(typeof data === "string" ? data : new Uint8Array(data));
  return { transport: "socket", send: (data) => socket.send(data), close: () => socket.close() };
}

/** @implements {Carrier} */
class Datagrams {
  transport = "webtransport";
  #session;
  #ears;
  #channel = new Channel();
  #silence;
  /** Streams can stall while datagrams flow, as Safari's do after 16 MiB. */
  #stall;
  /** @type {WritableStreamDefaultWriter<Uint8Array> | undefined} */
  #stream;
  /** @type {WritableStreamDefaultWriter<Uint8Array> | undefined} */
  #datagrams;
  #timer = 0;
  #ended = false;
  #fail;

  /**
   * @param {WebTransport} session
   * @param {Dialer} dialer
   * @param {Ears} ears
   */
  constructor(session, dialer, ears) {
    this.#session = session;
    this.#ears = ears;
    // Whatever went wrong, the next connection is a WebSocket.
    this.#fail = () => {
      if (this.#ended) return;
      dialer.lost();
      ears.closed();
    };
    this.#silence = new Silence(() => (this.#channel.waiting ? OWING_MS : QUIET_MS), this.#fail);
    this.#stall = new Silence(ears.viewDue, this.#fail);
    this.#run().then(() => ears.closed(), this.#fail);
  }

  /** @param {string | Uint8Array} data */
  send(data) {
    try {
      const record = this.#channel.send(data, performance.now());
      if (record) this.#stream?.write(record).catch(() => {});
      // What is sent in one turn leaves in one datagram.
      queueMicrotask(() => this.#flush());
    } catch {
      queueMicrotask(this.#fail);
    }
  }

  close() {
    this.#ended = true;
    this.#silence.stop();
    this.#stall.stop();
    clearTimeout(this.#timer);
    const patience = new Promise((resolve) => setTimeout(resolve, FAREWELL_MS));
    Promise.race([this.#stream?.close().catch(() => {}), patience]).then(() => this.#session.close());
  }

  /** Until the room closes its stream. */
  async #run() {
    const { readable, writable } = await this.#session.createBidirectionalStream();
    /** @type {WebTransportDatagramDuplexStream & {createWritable?: () => WritableStream}} */
    const datagrams = this.#session.datagrams;
    this.#stream = writable.getWriter();
    this.#datagrams = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    this.#ears.opened();
    let welcomed = false;
    await readEach(readable, (bytes) => {
      this.#silence.heard();
      const messages = this.#channel.receiveStream(bytes);
      this.#hear(messages);
      // Nothing may overtake the welcome.
      if (messages.length && !welcomed) this.#listen().catch(this.#fail);
      welcomed ||= messages.length > 0;
    });
  }

  #listen() {
    const { datagrams, incomingUnidirectionalStreams: views } = this.#session;
    const see = (/** @type {Uint8Array} */ view) => {
      this.#stall.heard();
      this.#hear([view]);
    };
    return Promise.all([
      readEach(datagrams.readable, (bytes) => this.#hear(this.#channel.receiveDatagram(bytes, performance.now()))),
      readEach(views, (view) => readWhole(view).then(see, this.#fail)),
    ]);
  }

  /** @param {(string | Uint8Array)[]} messages */
  #hear(messages) {
    // Datagrams that wait behind a stalled stream are no sign of life.
    if (messages.length || !this.#channel.blocked) this.#silence.heard();
    for (const message of messages) this.#ears.heard(message);
    this.#flush();
  }

  #flush() {
    if (this.#ended) return;
    const now = performance.now();
    for (let next; (next = this.#channel.nextDatagram(now)); ) this.#datagrams?.write(next).catch(() => {});
    clearTimeout(this.#timer);
    const { deadline } = this.#channel;
    if (deadline < Infinity) this.#timer = setTimeout(() => this.#flush(), Math.ceil(deadline - now));
  }
}
