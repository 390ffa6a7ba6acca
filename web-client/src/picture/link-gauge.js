// Fits frames from the edge to the link. No sockets and no clock.
//
// It keeps one figure, the bytes that the link carries in a millisecond. That falls to a little under what arrived when
// replies begin to queue, and after a wait it rises again, slowly near where they last did. All else follows from it:
// the largest exact picture that fits, or else the quality that fits, and below the least quality worth having, the rate.

import { HEIGHT, TIC_MS } from "../api/model.js";
import { coarseness } from "./deblock.js";
import { CLASSIC, largest, median, pixelsOf, rowsOf } from "./sizes.js";

/** @import { Size } from "./sizes.js" */

/**
 * A step that was answered.
 * @typedef {object} Sample
 * @property {number} sent
 * @property {number} up bytes
 * @property {number} down bytes
 * @property {number} [once] of those, the parts that it brought for good
 * @property {{bytes: number, quality: number, pixels: number} | null} view its picture of the world, if it had one,
 *   with the pixels as a share of the classic view's
 */

/** What HTTP and TCP add to a request or a reply. */
const HEADERS = 300;
/** A shorter round trip needs no help. It must fall to the second to count as short again. */
const [FAR_MS, NEAR_MS] = [15, 10];
/** Replies are judged so many at a time, or more where their round trips differ much. */
const WINDOW = { ms: 400, replies: 3, jitters: 8 };
/** How many windows the shortest round trip is remembered for, and after how many it is known. */
const [MEMORY, SETTLED] = [40, 6];
/** A window's shortest round trip this far above that has met a queue, and one within the second has not. */
const [QUEUE_MS, CALM_MS] = [25, 15];
/** The share of the wanted frames below which there are too few. */
const ENOUGH = 0.85;
/** The share of a full link that is then used. */
const SAFE = 0.92;
/** While frames go missing, the rate stays within this many times what has arrived. */
const UNPROVEN = 1.25;
/** How much the rate rises in a window, at first and at the most. */
const [SLOW_RISE, FAST_RISE] = [0.025, 0.2];
/** A queue of the first length takes the whole link's time from new frames, but never more than the second share. */
const [DRAIN_MS, MOST_DRAIN] = [250, 0.35];
/** A queue that so many falls in a row have not drained is the path, grown longer. */
const FALLS = 3;
/** The first wait before a rise, and the longest: for a better quality, and for a change that the eye would catch. */
const HOLD_MS = { first: 750, lossy: 16_000, exact: 120_000 };
/** An exact picture's bytes go about as its pixels to this power. */
const GROWTH = 0.75;
/** The room that an exact picture must have, for its margins and a busier scene: to be tried, and to be kept. */
const [TO_TRY, TO_KEEP] = [1.5, 1.15];
/** A reply is given at least these bytes, until frames are this far apart. */
const [LEAST_BYTES, LONGEST_SPACING_MS] = [2200, 100];
const [LEAST_QUALITY, BEST_QUALITY] = [8, 90];
/** A queue that the flow of requests leaves to this gauge to find. */
const LOSSY_SLACK_MS = 150;

/** The rate at which the link was last full, whether it was so twice, and the wait before the next rise. */
const UNKNOWN = { rate: 0, sure: false, hold: 0, until: 0 };

export class LinkGauge {
  /** @type {Size[]} Smallest first. They change with the window. */
  sizes = [CLASSIC];
  /** No exact picture fits. */
  lossy = false;
  /** The link's bytes in a millisecond, as far as is known. */
  rate = 1000;
  #rows = HEIGHT;
  #far = false;
  /** @type {number[]} */
  #trips = [];
  /** The usual bytes: of a classic view, exact and at quality 50; of the rest of a reply; and of a request. */
  #usual = { exact: 14_000, jpeg: 4000, rest: 700, up: 0 };
  /** Of the last reply, if it had no view. */
  #flat = 0;
  /** @type {{began: number, last: number, kind: boolean, bytes: number, trips: number[]} | null} */
  #window = null;
  /** @type {number[]} The shortest round trip of each of the last windows. */
  #floors = [];
  /** @type {number[]} The bytes that arrived in a millisecond, in each of the last few. */
  #arrived = [];
  /** Steps that left before this say nothing of the present choice. */
  #changed = 0;
  #warned = false;
  #falls = 0;
  /** How much one round trip usually differs from the next. */
  #jitter = 0;
  #full = UNKNOWN;
  #rise = SLOW_RISE;
  #link;

  /** @param {{maxFps: number, lanes: number}} link whose lanes may change */
  constructor(link) {
    this.#link = link;
  }

  get size() {
    return largest(this.sizes, (size) => rowsOf(size) <= this.#rows);
  }

  /** A turn would be felt to lag, or bytes are scarce. */
  get far() {
    return this.#far || this.lossy;
  }

  get slack() {
    return this.lossy ? LOSSY_SLACK_MS : 0;
  }

  /**
   * The least time between two frames.
   * @param {boolean} still they are exact, however few that makes them
   */
  spacing(still) {
    if (!this.lossy) return 0;
    if (this.#flat) return Math.min(5 * LONGEST_SPACING_MS, this.#flat / this.rate);
    if (still) return this.#need(this.size) / this.rate;
    return Math.max(Math.min(LONGEST_SPACING_MS, LEAST_BYTES / this.#free), (SAFE * this.#usual.up) / this.#free);
  }

  /**
   * That of the next frame's view, or 0 for an exact one.
   * @param {number} pixels of its plate, as a share of the classic view's
   */
  quality(pixels) {
    if (!this.lossy) return 0;
    const room = this.#free * Math.max(this.#interval, this.spacing(false)) - this.#usual.rest;
    const steps = (this.#usual.jpeg * pixels) / Math.max(1, room);
    const quality = steps > 1 ? 50 / steps : 100 - 50 * steps;
    return 2 * Math.round(Math.max(LEAST_QUALITY, Math.min(BEST_QUALITY, quality)) / 2);
  }

  /**
   * @param {Sample} sample
   * @param {number} now
   */
  answered({ sent, up, down, once = 0, view }, now) {
    const trip = now - sent;
    this.#trips = [...this.#trips.slice(-15), trip];
    this.#far = this.#trips.length > 3 && Math.min(...this.#trips) >= (this.#far ? NEAR_MS : FAR_MS);
    this.#flat = view ? 0 : down + HEADERS;
    // Only a stream of pictures says what the link can carry.
    if (!view?.bytes) return void (this.#window = null);
    const usual = this.#usual;
    if (view.quality) usual.jpeg += ((view.bytes * coarseness(view.quality)) / view.pixels - usual.jpeg) / 3;
    else usual.exact += (view.bytes / view.pixels ** GROWTH - usual.exact) / 16;
    usual.rest += (down + HEADERS - once - view.bytes - usual.rest) / 16;
    usual.up += (up + 2 * HEADERS - usual.up) / 16;
    if (sent < this.#changed) return;

    const [window, kind] = [this.#window, view.quality > 0];
    // Larger replies take longer, with no queue.
    if (window && window.kind !== kind) this.#floors = [];
    if (window?.kind === kind && now - window.last < 2 * trip + this.spacing(!kind) + this.#interval + 100) {
      window.last = now;
      window.bytes += Math.max(down + HEADERS, this.lossy ? up + 2 * HEADERS : 0);
      window.trips.push(trip);
      if (now < window.began + WINDOW.ms + WINDOW.jitters * this.#jitter || window.trips.length < WINDOW.replies) return;
      this.#judge(window, now);
    }
    this.#window = sent < this.#changed ? null : { began: now, last: now, kind, bytes: 0, trips: [] };
  }

  /** The milliseconds that the last replies waited. A queue delays every reply, and jitter only some. */
  get #queue() {
    const queue = Math.min(...this.#trips.slice(-4)) - Math.min(...this.#floors) - this.#jitter;
    return Math.max(0, queue);
  }

  /** The rate, less what it takes to drain a queue. */
  get #free() {
    return this.rate * (1 - Math.min(MOST_DRAIN, Math.max(0, this.#queue - CALM_MS) / DRAIN_MS));
  }

  /** Between two frames at the full rate. */
  get #interval() {
    return Math.max(TIC_MS, 1000 / this.#link.maxFps);
  }

  /**
   * The bytes of a reply with an exact picture.
   * @param {Size} size
   */
  #need(size) {
    return this.#usual.exact * (pixelsOf(size) / pixelsOf(CLASSIC)) ** GROWTH + this.#usual.rest;
  }

  /**
   * @param {{began: number, kind: boolean, bytes: number, trips: number[]}} window
   * @param {number} now
   */
  #judge({ began, kind, bytes, trips }, now) {
    const [least, usual, elapsed] = [Math.min(...trips), median(trips), now - began];
    // Replies that cross sooner than any has for a while are on a link that has grown.
    if (this.#floors.length > SETTLED && least < Math.min(...this.#floors) - CALM_MS) this.#full = UNKNOWN;
    this.#floors = [...this.#floors.slice(1 - MEMORY), least];
    const floor = Math.min(...this.#floors);
    this.#jitter += (median(trips.slice(1).map((trip, before) => Math.abs(trip - trips[before]))) - this.#jitter) / 4;
    const queue = this.#queue;
    const isDraining = trips[trips.length - 1] < trips[0] - QUEUE_MS;
    this.#arrived = [...this.#arrived.slice(1 - SETTLED), bytes / elapsed];
    const best = Math.max(...this.#arrived);
    // The flow of requests holds frames back when it meets a queue.
    const wanted = elapsed / Math.max(this.#interval, usual / this.#link.lanes, this.spacing(!kind));
    const isShort = trips.length < ENOUGH * wanted;
    const [warned, starved] = [this.#warned, isShort && usual > floor + CALM_MS];
    this.#warned = starved;
    if (queue <= QUEUE_MS) this.#falls = 0;
    if (!this.lossy && starved && (warned || trips.length < wanted / 3)) this.#lower(bytes / elapsed, now);
    // A download, such as a sound's, takes the link only for a moment.
    else if (this.lossy && queue > QUEUE_MS && !isDraining) this.#lower(this.#falls < FALLS - 1 ? best : bytes / elapsed, now);
    else if (this.lossy && starved) this.rate = Math.min(this.rate, UNPROVEN * best);
    else if (!starved && queue < CALM_MS && now >= this.#full.until) this.#raise(now);
  }

  /**
   * @param {number} arrived bytes in a millisecond
   * @param {number} now
   */
  #lower(arrived, now) {
    const rate = this.lossy ? Math.min(this.rate / SAFE, Math.max(arrived, 0.6 * this.rate)) : Math.min(this.rate, arrived);
    const again = Math.abs(Math.log(rate / this.#full.rate)) < 0.25;
    const longer = Math.min(this.#full.hold * (this.lossy ? 2 : 6), this.lossy ? HOLD_MS.lossy : HOLD_MS.exact);
    const hold = again ? longer : HOLD_MS.first;
    [this.rate, this.#full, this.#rise] = [SAFE * rate, { rate, hold, sure: again, until: now + hold }, SLOW_RISE];
    const floors = this.lossy && ++this.#falls % FALLS ? this.#floors : [];
    this.#choose(TO_KEEP);
    this.#forget(now);
    this.#floors = floors;
  }

  /** @param {number} now */
  #raise(now) {
    const most = (1.1 * TO_TRY * this.#need(this.sizes[this.sizes.length - 1])) / this.#interval;
    this.rate = Math.max(this.rate, Math.min(most, this.rate * (1 + this.#rise)));
    if (!this.#full.sure || this.rate > 1.12 * this.#full.rate) this.#rise = Math.min(FAST_RISE, 2 * this.#rise);
    const [lossy, size] = [this.lossy, this.size];
    const next = lossy ? size : this.sizes[this.sizes.indexOf(size) + 1];
    if (!next || !this.#fits(next, TO_TRY)) return;
    this.#choose(TO_TRY);
    this.#forget(now);
  }

  /**
   * @param {Size} size
   * @param {number} room
   */
  #fits(size, room) {
    return room * this.#need(size) <= this.rate * this.#interval;
  }

  /**
   * No picture has fewer rows than its text was drawn for, unless the deployment allows none.
   * @param {number} room
   */
  #choose(room) {
    this.#rows = Math.max(HEIGHT, rowsOf(largest(this.sizes, (size) => this.#fits(size, room))));
    this.lossy = !this.#fits(this.size, room);
  }

  /** @param {number} now */
  #forget(now) {
    [this.#changed, this.#floors, this.#warned] = [now, [], false];
  }
}
