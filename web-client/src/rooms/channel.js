// A room's messages over datagrams and one stream, as docs/room-protocol.md specifies it. No sockets and no clock:
// callers pass the time, in milliseconds.
//
// The room's end is rooms/src/channel, and rooms/tests/channel-1.json holds both to the same bytes.

import { Reader, Writer } from "../api/bytes.js";

const MAX_DATAGRAM_BYTES = 1000;
const LONGEST_IN_DATAGRAM = 255;
const MAX_UNCONFIRMED = 256;
/** Above any checkpoint. */
const LONGEST_RECORD = 4 << 20;
const RECORD_HEAD = 7;
const [TEXT, BINARY] = [0, 1];
const [ECHO_MS, LOSSY_MS, REPEAT_MS, ACK_DELAY_MS] = [8, 10_000, 50, 40];
const REMEMBERED = 256;

/**
 * How far one number of 16 bits is ahead of another.
 * @param {number} number
 * @param {number} other
 */
const lead = (number, other) => ((number - other) << 16) >> 16;

/** Every method throws if the channel cannot go on. */
export class Channel {
  /** When `nextDatagram` has one. */
  deadline = Infinity;
  #nextMessage = 0;
  /** @type {{number: number, bytes: Uint8Array, sent: number}[]} */
  #unconfirmed = [];
  #datagramsSent = 0;
  /** @type {number[][]} The numbers of the messages in each datagram, the newest datagram first. */
  #contents = [];
  #lossyUntil = 0;
  /** Bit n of `#received` stands for datagram `#newest - n`. */
  #newest = 0;
  #received = 0;
  /** @type {Uint8Array} */
  #unread = new Uint8Array();
  #expected = 0;
  /** @type {Map<number, Uint8Array>} */
  #early = new Map();

  /** The other end owes an acknowledgement. */
  get waiting() {
    return this.#unconfirmed.length > 0;
  }

  /** Messages have come that cannot be read until an earlier one does. */
  get blocked() {
    return this.#early.size > 0;
  }

  /**
   * Returns the bytes to write to the stream, unless the message goes in datagrams.
   * @param {string | Uint8Array} data
   * @param {number} now
   */
  send(data, now) {
    if (typeof data === "string") return record(TEXT, 0, new TextEncoder().encode(data));
    const number = this.#nextMessage;
    if (this.waiting && lead(number, this.#unconfirmed[0].number) >= MAX_UNCONFIRMED) {
      throw new Error("the other end acknowledges nothing");
    }
    this.#nextMessage = (number + 1) & 0xffff;
    if (data.length > LONGEST_IN_DATAGRAM) return record(BINARY, number, data);
    this.#unconfirmed.push({ number, bytes: data, sent: 0 });
    this.deadline = now;
    return null;
  }

  /** @param {number} now */
  nextDatagram(now) {
    if (now < this.deadline) return null;
    const out = new Writer().u16(this.#datagramsSent++).u16(this.#newest).u32(this.#received);
    // Where not all fit, they take turns.
    const waiting = this.#unconfirmed.toSorted((a, b) => a.sent - b.sent);
    const hasNews = waiting[0]?.sent === 0;
    const numbers = [];
    for (const message of waiting) {
      if (out.finish().length + 3 + message.bytes.length > MAX_DATAGRAM_BYTES) break;
      out.u16(message.number).u8(message.bytes.length).raw(message.bytes);
      numbers.push(message.number);
      message.sent = this.#datagramsSent;
    }
    this.#contents = [numbers, ...this.#contents.slice(0, REMEMBERED - 1)];
    const pause = hasNews && now < this.#lossyUntil ? ECHO_MS : REPEAT_MS;
    this.deadline = !this.waiting ? Infinity : this.#unconfirmed.at(-1)?.sent === 0 ? now : now + pause;
    return out.finish();
  }

  /**
   * Returns the messages that can now be read, as the next method does.
   * @param {Uint8Array} bytes
   * @param {number} now
   */
  receiveDatagram(bytes, now) {
    const input = new Reader(bytes);
    const [number, newest, received] = [input.u16(), input.u16(), input.u32()];
    const messages = [];
    while (!input.done) messages.push({ number: input.u16(), bytes: input.raw(input.u8()) });
    // The stream is far behind. Left unacknowledged, these come again.
    if (messages.some((message) => lead(message.number, this.#expected) >= MAX_UNCONFIRMED)) return [];
    if (!this.#noteArrival(number)) return [];
    this.#confirm(newest, received, now);
    if (messages.length) this.deadline = Math.min(this.deadline, now + ACK_DELAY_MS);
    return messages.flatMap((message) => this.#putInOrder(message.number, message.bytes));
  }

  /** @param {Uint8Array} bytes the stream's next, cut anywhere */
  receiveStream(bytes) {
    this.#unread = new Writer().raw(this.#unread).raw(bytes).finish();
    /** @type {(string | Uint8Array)[]} */
    const messages = [];
    while (this.#unread.length >= RECORD_HEAD) {
      const input = new Reader(this.#unread);
      const [kind, number, length] = [input.u8(), input.u16(), input.u32()];
      if (kind > BINARY || length > LONGEST_RECORD) throw new Error("a message on the stream is damaged");
      if (this.#unread.length < RECORD_HEAD + length) break;
      const body = input.raw(length);
      messages.push(...(kind === TEXT ? [new TextDecoder().decode(body)] : this.#putInOrder(number, body)));
      this.#unread = input.raw();
    }
    return messages;
  }

  /**
   * @param {number} number
   * @param {Uint8Array} bytes
   */
  #putInOrder(number, bytes) {
    if (lead(number, this.#expected) >= 0) this.#early.set(number, bytes);
    const ready = [];
    for (let next; (next = this.#early.get(this.#expected)); this.#expected = (this.#expected + 1) & 0xffff) {
      this.#early.delete(this.#expected);
      ready.push(next);
    }
    return ready;
  }

  /**
   * False for a double, and for one too old for the bit field.
   * @param {number} number
   */
  #noteArrival(number) {
    const ahead = lead(number, this.#newest);
    if (ahead > 0 || this.#received === 0) {
      [this.#newest, this.#received] = [number, (ahead < 32 ? this.#received << ahead : 0) | 1];
      return true;
    }
    const bit = ahead > -32 ? (1 << -ahead) & ~this.#received : 0;
    this.#received |= bit;
    return bit !== 0;
  }

  /**
   * @param {number} newest
   * @param {number} received
   * @param {number} now
   */
  #confirm(newest, received, now) {
    if (received === 0) return;
    const age = (this.#datagramsSent - 1 - newest) & 0xffff;
    this.#contents.slice(age, age + 32).forEach((numbers, bit) => {
      if (!((received >> bit) & 1)) this.#lossyUntil = now + LOSSY_MS;
      else if (numbers.length) {
        this.#unconfirmed = this.#unconfirmed.filter(({ number }) => !numbers.includes(number));
        numbers.length = 0;
      }
    });
  }
}

/**
 * @param {number} kind
 * @param {number} number
 * @param {Uint8Array} bytes
 */
const record = (kind, number, bytes) => new Writer().u8(kind).u16(number).u32(bytes.length).raw(bytes).finish();
