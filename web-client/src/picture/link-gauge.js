// Fits frames from the edge to the link: smaller before slower. No sockets and no clock.
//
// Going down needs two signs at once: tics are going without their frames, and replies are standing in a queue. A
// long round trip alone costs frames too, but smaller ones would not help.
//
// A link with room looks just like one that is nearly full. So before going up, the gauge has a few requests sent
// twice, and sees how much longer the pair takes than one. The player sees nothing of these probes.

import { HEIGHT } from "../api/model.js";
import { Ladder } from "./sizes.js";

const WINDOW_MS = 1500;
/** The share of the wanted frames below which there are too few. */
const ENOUGH = 0.91;
/** A usual round trip this far above the shortest has met a queue. */
const QUEUE_MS = 15;
/** How many windows the shortest round trip and the largest replies are remembered for. */
const MEMORY = 8;
/** A reply's bytes go about as the frame's pixels to this power. */
const GROWTH = 0.75;
/** The share of the link that a size may fill: when it is fallen back on, and when it is tried. */
const [SAFE, CAUTIOUS] = [0.95, 0.6];
const PROBES = 3;

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export class LinkGauge {
  ladder = new Ladder(HEIGHT);
  #maxFps;
  /** @type {{began: number, last: number, firstTic: number, tic: number, bytes: number, trips: number[]} | null} */
  #window = null;
  /** @type {{floor: number, usual: number, bytes: number}[]} The last windows at the present size. */
  #past = [];
  /** @type {number[]} How much longer than usual the last probes took. */
  #delays = [];
  #nextProbe = 0;

  /** @param {number} maxFps */
  constructor(maxFps) {
    this.#maxFps = maxFps;
  }

  /**
   * A frame of the ladder's size was shown.
   * @param {{tic: number, bytes: number, roundTrip: number}} reply
   * @param {number} now
   */
  shown({ tic, bytes, roundTrip }, now) {
    const window = this.#window;
    // A game that stood still, or jumped to another moment, says nothing of the link.
    const flowing = window && tic >= window.tic && now - window.last < 2 * roundTrip + 1000 / this.#maxFps + 100;
    if (flowing) {
      Object.assign(window, { last: now, tic, bytes: window.bytes + bytes });
      window.trips.push(roundTrip);
      if (now < window.began + WINDOW_MS) return;
      this.#judge(window, now);
    }
    this.#window = { began: now, last: now, firstTic: tic, tic, bytes: 0, trips: [] };
  }

  /**
   * Whether the request that leaves now should leave twice.
   * @param {number} now
   */
  wantsProbe(now) {
    if (now < this.#nextProbe || this.#past.length === 0 || !this.ladder.mayRise(now)) return false;
    this.#nextProbe = now + (this.#delays.length < PROBES ? 300 : 2000);
    return true;
  }

  /**
   * @param {number} roundTrip until both of the pair were answered
   * @param {number} now
   */
  probed(roundTrip, now) {
    const last = this.#past.at(-1);
    if (!last) return;
    this.#delays = [...this.#delays.slice(1 - PROBES), Math.max(1, roundTrip - last.floor)];
    if (this.#delays.length < PROBES) return;
    // The next room may be busier than this one, so the size must suit the busiest of late.
    const busiest = Math.max(...this.#past.map(({ bytes }) => bytes)) / last.bytes;
    const load = (median(this.#delays) * busiest * this.#maxFps) / 1000;
    if (this.ladder.raise((CAUTIOUS / load) ** (1 / GROWTH), now)) this.#forget();
  }

  /**
   * @param {{began: number, firstTic: number, tic: number, bytes: number, trips: number[]}} window
   * @param {number} now
   */
  #judge({ began, firstTic, tic, bytes, trips }, now) {
    const usual = median(trips);
    this.#past = [...this.#past.slice(1 - MEMORY), { floor: Math.min(...trips), usual, bytes: bytes / trips.length }];
    const share = trips.length / Math.min(tic - firstTic, (this.#maxFps * (now - began)) / 1000);
    const queued = usual > Math.min(...this.#past.map(({ floor }) => floor)) + QUEUE_MS;
    if (share >= ENOUGH || !queued) return;
    this.ladder.lower((SAFE * share) ** (1 / GROWTH), now);
    this.#forget();
  }

  #forget() {
    [this.#window, this.#past, this.#delays] = [null, [], []];
  }
}
