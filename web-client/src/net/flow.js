// When the next request may leave, and when to give one up. No sockets and no clock: callers pass the
// time, in milliseconds.
//
// Every request carries all unconfirmed input, so sending fewer costs frames and nothing else. The
// window therefore aims at an almost empty queue, as FAST TCP does: it follows how far recent round
// trips stand above the shortest one, and takes no notice of loss.

import { TIC_RATE } from "../api/model.js";

/** Replies that the window keeps waiting at the bottleneck. More adds lag, fewer leaves it idle. */
const QUEUED = 0.5;
/** While there is no sign of a queue, the window grows by this many in a round trip. */
const GROWTH = 3;
/** A round trip this close to the shortest met no queue: a busy browser or host adds as much. */
const SLACK_MS = 30;
/** A queue delays every reply and jitter only some, so the least of a window's worth, up to this many, tells. */
const RECENT = 6;
/** The shortest round trip is measured afresh when none has come near it for this long. */
const FLOOR_LIFE_MS = 10_000;
const LONGEST_TIMEOUT_MS = 8000;
const LONGEST_BACKOFF_MS = 2000;
const LONGEST_RETRY_AFTER_MS = 600_000;

/**
 * Any of it may change.
 * @typedef {object} Link
 * @property {number} lanes
 * @property {boolean} [cancels]
 * @property {number | null} [maxFps]
 * @property {number} [spacing] between requests, at which their replies fit the link
 * @property {number} [slack] milliseconds of queue that the window leaves to that spacing
 * @property {number} [stride]
 * @property {() => number} [random]
 */

/**
 * @template Request
 */
export class Flow {
  /** The smoothed round trip; a guess until the first reply. */
  roundTrip = 100;
  /** The most tics that the host seems to take in one request. */
  batch = Infinity;
  /** @type {Map<Request, {sent: number, alone: boolean, overtaken: boolean}>} */
  #flying = new Map();
  #window;
  /** @type {number[]} */
  #recent = [];
  #floor = Infinity;
  #floorSeen = 0;
  /** When the last request was due. */
  #slot = -Infinity;
  #failures = 0;
  #backoffUntil = 0;
  #refusedUntil = 0;
  #timeouts = 0;
  #lastTimeout = -Infinity;
  #link;
  /** Requests in a row that the host has failed, as it does those that it kills for their processor time. */
  #killed = 0;
  #random;

  /**
   * @param {Link} link
   */
  constructor(link, random = link.random ?? Math.random) {
    this.#link = link;
    this.#window = Math.min(link.lanes, 4);
    this.#random = random;
  }

  /** The least time between requests. */
  get spacing() {
    const { maxFps, spacing = 0 } = this.#link;
    return Math.max(spacing, maxFps && maxFps < TIC_RATE ? 1000 / maxFps : 0);
  }

  /** Tics between two replies that have the state. */
  get stride() {
    return this.#link.stride ?? 1;
  }

  /** The requests under way, oldest first. */
  get flying() {
    return [...this.#flying.keys()];
  }

  /** Until when the server has asked to be left alone. */
  get refusedUntil() {
    return this.#refusedUntil;
  }

  /** When a request may next leave. Infinity: not before one ends. */
  sendTime() {
    if (this.#flying.size >= this.#link.lanes) return Infinity;
    // An overdue request is probably lost, and stops counting against the window.
    const blocker = [...this.#flying.values()].at(-Math.round(this.#window));
    const room = blocker ? blocker.sent + this.#overdue : 0;
    return Math.max(room, this.#slot + this.#gap, this.#backoffUntil, this.#refusedUntil);
  }

  /**
   * @param {Request} request
   * @param {number} now
   */
  sent(request, now) {
    this.#flying.set(request, { sent: now, alone: this.#flying.size === 0, overtaken: false });
    // Half a gap of credit absorbs late timers.
    this.#slot = Math.max(this.#slot + this.#gap, now - this.#gap / 2);
  }

  /**
   * @param {Request} request
   * @param {number} now
   */
  answered(request, now) {
    const flight = this.#flying.get(request);
    if (!flight) return;
    for (const [other, earlier] of this.#flying) {
      if (other === request) break;
      earlier.overtaken = true;
    }
    this.#flying.delete(request);
    this.#failures = this.#timeouts = this.#backoffUntil = this.#killed = 0;
    this.batch = Math.ceil(this.batch * 1.125);
    this.#measure(now - flight.sent, flight.alone, now);
  }

  /**
   * @param {Request} request
   * @param {number} now
   * @param {number} [retryAfter] given when the server said that it is overloaded, if only as 0
   */
  failed(request, now, retryAfter) {
    if (!this.#flying.delete(request)) return;
    this.#failures += 1;
    // Spread out, so that a crowd turned away together does not come back together.
    const spread = 1 + this.#random() / 4;
    const backoff = Math.min(LONGEST_BACKOFF_MS, 8 * 2 ** this.#failures);
    this.#backoffUntil = now + backoff * spread;
    if (retryAfter === undefined) return;
    const wait = Math.min(LONGEST_RETRY_AFTER_MS, retryAfter || 1000);
    this.#refusedUntil = Math.max(this.#refusedUntil, now + wait * spread);
    this.#window = 1;
  }

  /**
   * A request of so many tics got a 5xx. The same one may well get it again, so a second halves the batch.
   * @param {number} tics
   */
  faulted(tics) {
    if (++this.#killed > 1) this.batch = Math.max(1, Math.min(this.batch, tics >> 1));
  }

  /**
   * Forgets the requests that are no longer worth their connection, and returns them.
   * @param {number} now
   */
  expire(now) {
    const expired = [...this.#flying].filter(([, flight]) => now >= this.#deadline(flight));
    for (const [request, flight] of expired) {
      this.#flying.delete(request);
      if (flight.overtaken || flight.sent < this.#lastTimeout) continue;
      this.#timeouts += 1;
      this.#lastTimeout = now;
    }
    return expired.map(([request]) => request);
  }

  /** When `expire` next has something to return. */
  expiryTime() {
    return Math.min(...[...this.#flying.values()].map((flight) => this.#deadline(flight)));
  }

  /** Even spacing keeps a lowered frame rate smooth. */
  get #gap() {
    return Math.max(this.#window > 1 ? this.roundTrip / this.#window : 0, this.spacing);
  }

  get #overdue() {
    return 2 * this.roundTrip + 100;
  }

  /**
   * An overtaken request is useless at once, but only some links can cancel it for nothing: on HTTP/1.1 it costs a
   * connection.
   * @param {{sent: number, overtaken: boolean}} flight
   */
  #deadline({ sent, overtaken }) {
    if (overtaken) return this.#link.cancels ? sent : sent + this.#overdue;
    const patience = (2000 + 2 * this.roundTrip) * 2 ** this.#timeouts;
    return sent + Math.min(LONGEST_TIMEOUT_MS + 2 * this.roundTrip, patience);
  }

  /**
   * @param {number} sample
   * @param {boolean} alone nothing of ours was ahead of it
   * @param {number} now
   */
  #measure(sample, alone, now) {
    this.roundTrip = this.#recent.length ? this.roundTrip + (sample - this.roundTrip) / 8 : sample;
    this.#recent = [...this.#recent.slice(1 - RECENT), sample];

    const stale = now - this.#floorSeen > FLOOR_LIFE_MS;
    if (sample < this.#floor || (stale && alone)) this.#floor = sample;
    const unqueued = this.#floor + SLACK_MS + (this.#link.slack ?? 0);
    if (sample <= unqueued) this.#floorSeen = now;
    else if (stale) {
      // Either the path has grown longer or our own queue hides its length. A lone request tells.
      this.#window = 1;
      return;
    }

    const standing = Math.min(...this.#recent.slice(-Math.ceil(this.#window)));
    // Only where the round trip is long enough to need it: on a narrow link, a lone request meets no queue either.
    const clear = this.#window >= 4 && Math.max(...this.#recent) <= unqueued;
    const target = this.#window * Math.min(1, unqueued / standing) + (clear ? GROWTH : QUEUED);
    // A window's worth of replies comes in each round trip, and together they move it to the target.
    const moved = this.#window + (target - this.#window) / this.#window;
    this.#window = Math.max(1, Math.min(this.#link.lanes, moved));
  }
}
