// The request loop on a simulated network, with a clock that jumps from one happening to the next.

import { DEFAULT_PREFERENCES } from "../../src/api/model.js";
import { Loop } from "../../src/solo/loop.js";
import { Tape } from "../../src/solo/tape.js";

/** Those of `serve --net`: milliseconds, percentages and Mbit/s. */
export const PRESETS = {
  wifi: { rtt: 20, jitter: 10, loss: 0.2, mbit: 30 },
  "4g": { rtt: 70, jitter: 20, loss: 1, reorder: 1, mbit: 12 },
  "3g": { rtt: 200, jitter: 60, loss: 2, reorder: 2, duplicate: 0.5, mbit: 1.5 },
  awful: { rtt: 400, jitter: 200, loss: 10, reorder: 10, duplicate: 5, mbit: 0.75 },
};

/** Numbers from 0 to 1, by xorshift. */
export function seeded(seed) {
  let x = Math.imul(seed, 0x9e3779b1) | 1;
  return () => {
    x ^= x << 13;
    x ^= x >>> 17;
    x ^= x << 5;
    return (x >>> 0) / 2 ** 32;
  };
}

export class MemorySlots {
  saved = new Map();
  chosen = { ...DEFAULT_PREFERENCES };

  preferences() {
    return { ...this.chosen };
  }

  prefer(changes) {
    Object.assign(this.chosen, changes);
  }

  names() {
    return [...this.saved].map(([slot, { name }]) => [slot, name]).sort();
  }

  lastSlot() {
    return null;
  }

  load(slot) {
    return this.saved.get(slot)?.moment ?? null;
  }

  save(slot, name, moment) {
    this.saved.set(slot, { name, moment });
  }
}

export class Simulation {
  now = 0;
  slots = new MemorySlots();
  /** What the loop put out, each with its `time`. */
  outputs = [];
  /** The events of each tic, by its number. */
  script = [];
  #arrivals = [];
  #linkFree = { up: 0, down: 0 };
  #scripted = 0;
  #step;
  #random;

  /** @param step takes a request to `{reply, up, down}`, the last two in bytes, or throws */
  constructor(step, net = {}, { seed = 1, start = {}, lanes = 6, maxFps, stride, limits = { tics: 256 } } = {}) {
    this.#step = step;
    this.net = net;
    this.#random = seeded(seed);
    const link = { lanes, maxFps, stride, random: this.#random };
    this.loop = new Loop({ moment: { start, tape: new Tape() }, belongings: this.slots, link, limits }, 0);
  }

  of(kind, since = 0) {
    return this.outputs.filter((output) => output.kind === kind && output.time >= since);
  }

  input(...events) {
    for (const event of events) this.loop.handleInput(event, this.now);
  }

  /** Runs for `duration` milliseconds, or until `done()`. */
  async run(duration, done = () => false) {
    const end = this.now + duration;
    for (;;) {
      const { outputs, wakeAt } = this.loop.poll(this.now);
      for (const output of outputs) {
        this.outputs.push({ ...output, time: this.now });
        if (output.kind === "send") await this.#carry(output.ticket);
        if (output.kind === "abort")
          this.#arrivals = this.#arrivals.filter(({ ticket }) => ticket !== output.ticket);
      }
      if (this.#scripted <= this.loop.tics) this.input(...(this.script[++this.#scripted] ?? []));
      if (done() || this.now >= end) return;
      this.#arrivals.sort((a, b) => a.time - b.time);
      this.now = Math.min(wakeAt, this.#arrivals[0]?.time ?? Infinity, end);
      while (this.#arrivals[0]?.time <= this.now) {
        const { ticket, reply, error } = this.#arrivals.shift();
        if (reply) this.loop.handleReply(ticket, reply, this.now);
        else this.loop.handleFailure(ticket, error, this.now);
      }
    }
  }

  async #carry(ticket) {
    const { rtt = 0, jitter = 0, loss = 0, reorder = 0, duplicate = 0, mbit = Infinity } = this.net;
    const chance = (percent) => this.#random() * 100 < percent;
    const cross = (way, time, bytes) => {
      this.#linkFree[way] = Math.max(this.#linkFree[way], time) + (bytes * 8) / (mbit * 1000);
      return this.#linkFree[way];
    };
    if (chance(loss)) return;
    try {
      const { reply, up, down } = await this.#step(ticket.request);
      const sent = cross("down", cross("up", this.now, up), down);
      const time = sent + rtt + jitter * this.#random() + (chance(reorder) ? rtt : 0);
      this.#arrivals.push({ ticket, reply, time });
      if (chance(duplicate)) this.#arrivals.push({ ticket, reply, time: time + rtt * this.#random() });
    } catch (error) {
      this.#arrivals.push({ ticket, error, time: this.now + rtt });
    }
  }
}
