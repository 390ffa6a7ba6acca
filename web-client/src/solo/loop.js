// The request loop of a game played alone: it makes 35 tics a second, decides what to send and when
// to rest, and sorts out the replies. No sockets and no clock: `poll` and the `handle` methods take the
// time in milliseconds, and session.js does what `poll` returns.

import { TIC_MS, TIC_RATE } from "../api/model.js";
import { StepError } from "../api/stepper.js";
import { EventQueue } from "../input/queue.js";
import { Flow } from "../net/flow.js";
import { History } from "./history.js";
import { Hands, pointAt, Timeline } from "./timeline.js";

/** @import { GameEvent, Reply } from "../api/model.js" */
/** @import { Aim } from "../input/queue.js" */
/** @import { Belongings, Moment, Showing, Ticket } from "./timeline.js" */

/**
 * Why no tics are being made. `waiting` is a moment held still until the player is ready; `away` is a
 * player busy with the rest of the page; `behind` is as much unconfirmed input as one request may carry;
 * `halted` follows a refusal.
 * @typedef {"hidden" | "halted" | "idle" | "overload" | "outage" | "away" | "waiting" | "paused"
 *   | "behind"} Rest
 */

/**
 * @typedef {{kind: "send" | "abort", ticket: Ticket} | ({kind: "show", aim: Aim | null} & Showing)
 *   | {kind: "refused", origin: string | undefined, error: StepError}} Output
 */

/** @typedef {import("../net/flow.js").Link & {local?: boolean}} Link */

export const IDLE_MS = 60_000;
/** Silence, beyond the usual wait for a reply, after which the game stops. */
const OUTAGE_MS = 750;
/** A timer later than this is a frozen page, whose lost time is not made up. */
const CATCH_UP_MS = 500;
/** Tics after the last input for which a menu keeps blinking. */
const MENU_TICS = 3 * TIC_RATE;
/** A pause key acts on the tic after its own. */
const PAUSE_TICS = 2;
const REWIND_SPEED = 2;

export class Loop {
  /** @type {Rest | null} */
  rest = "waiting";
  rewinding = false;
  /** The game stopped for want of replies, and none has come since. */
  cutOff = false;
  /** Tics made or rewound, ever. */
  tics = 0;
  #timeline;
  /** @type {Flow<Ticket>} */
  #flow;
  #limits;
  #history = new History();
  #queue = new EventQueue();
  #hands = new Hands();
  /** @type {Output[]} */
  #outputs = [];
  /** @type {Reply | null} */
  #onShow = null;
  #nextTic = 0;
  #lastInputTic = 0;
  #lastActive;
  /** Since when a reply has been needed and none has come. */
  #neededSince = Infinity;
  #visible = true;
  #away = false;
  #opening = true;
  #held = false;
  #halted = false;
  /** Frames cost the host money, so a title screen that nobody has touched asks for none. */
  #thrifty;
  #touched = false;
  /** @type {WeakMap<Ticket, Aim>} */
  #aims = new WeakMap();
  /** @type {ReturnType<History["back"]>} Where the last step of a rewind went. */
  #past = null;

  /**
   * @param {{moment: Moment, belongings: Belongings, link: Link,
   *   limits: {tics: number, events?: number}}} options
   * @param {number} now
   */
  constructor({ moment, belongings, link, limits }, now) {
    this.#timeline = new Timeline(moment, belongings);
    this.#flow = new Flow(link);
    this.#thrifty = link.local === false;
    this.#limits = { tics: limits.tics, events: limits.events ?? Infinity };
    this.#lastActive = now;
  }

  /** The newest confirmed moment. */
  get moment() {
    return this.#timeline.moment;
  }

  get settled() {
    return this.#timeline.settled;
  }

  /** The function has accepted `moment`, and the frame on show is of the same game. */
  get proven() {
    return !this.#timeline.unseen;
  }

  /** A restored moment stands still for the player. */
  get held() {
    return this.#held;
  }

  /** Rewinding has no further to go. */
  get rewound() {
    return this.#history.spent;
  }

  /** Rewinding can undo a death. */
  get revives() {
    return this.#history.revives;
  }

  /** The tic by which an event that comes now has acted. */
  get dueTic() {
    return this.#timeline.end + this.#queue.delay;
  }

  /**
   * @param {GameEvent} event
   * @param {number} now
   */
  handleInput(event, now) {
    this.#hands.follow(event);
    if ("down" in event && event.down !== "run") this.wake(now);
    else if ("text" in event || "click" in event) this.wake(now);
    else if ("stick" in event && event.stick.some(Boolean)) this.wake(now);
    else if ("mouse" in event) {
      this.#lastActive = now;
      // Motion that the player cannot see would all land at once when the game goes on.
      if (this.rewinding || (this.rest && this.rest !== "behind")) return;
    }
    this.#touched = true;
    this.#queue.push(event);
  }

  /**
   * The player is there.
   * @param {number} now
   */
  wake(now) {
    this.#lastActive = now;
    this.#held = this.#halted = false;
  }

  /** Stands still until the player does something. */
  hold() {
    this.#held = true;
  }

  /** Another game has had the screen. */
  redraw() {
    this.#timeline.unseen = true;
  }

  /** @param {number} slot is about to be saved in from outside the game's menu */
  pointAt(slot) {
    for (const event of pointAt(slot)) this.#queue.push(event);
  }

  /**
   * Keeps the game's menu true to slots that were changed outside it.
   * @param {[number, string][]} before the names of the filled ones
   * @param {[number, string][]} after
   */
  relist(before, after) {
    const [old, present] = [new Map(before), new Map(after)];
    if (before.every(([slot]) => present.has(slot))) {
      for (const slot of after) if (old.get(slot[0]) !== slot[1]) this.#queue.push({ slot });
      return;
    }
    // No event empties a slot, so the menu must shut. The game that it held still stays so.
    this.#timeline.reopen();
    if (this.#onShow?.interface.menu && this.#onShow.phase !== "title") this.hold();
  }

  /**
   * @param {boolean} visible
   * @param {number} now
   */
  setVisible(visible, now) {
    this.#visible = visible;
    if (visible) this.#lastActive = now;
  }

  /**
   * @param {boolean} away the page has the player's keys, or covers the controls
   * @param {number} now
   */
  setAway(away, now) {
    this.#away = away;
    this.#lastActive = now;
  }

  /**
   * @param {boolean} rewinding
   * @param {number} now
   */
  setRewinding(rewinding, now) {
    this.rewinding = rewinding;
    this.wake(now);
  }

  /**
   * Another stepper takes over. What the last one still answers is used all the same.
   * @param {Link} link
   */
  setLink(link) {
    this.#flow = new Flow(link);
    this.#thrifty = link.local === false;
    this.#neededSince = Infinity;
  }

  /**
   * Leaves the game for another. If the function refuses that one, this one comes back.
   * @param {Moment} moment
   * @param {number} now
   * @param {boolean} [hold] until the player does something
   */
  open(moment, now, hold = moment.start instanceof Uint8Array) {
    this.#timeline.jump(moment, "open");
    this.wake(now);
    this.#opening = true;
    this.#held = hold;
  }

  /**
   * @param {Ticket} ticket
   * @param {Reply} reply
   * @param {number} now
   */
  handleReply(ticket, reply, now) {
    const timeline = this.#timeline;
    const { moment } = timeline;
    this.#flow.answered(ticket, now);
    this.#neededSince = Infinity;
    this.cutOff = false;
    const showing = timeline.accept(ticket, reply);
    if (!timeline.unseen) this.#opening = false;
    const playing = reply.phase !== "title" && !reply.interface.menu && !reply.interface.paused;
    if (playing && timeline.leg?.from === moment && timeline.moment !== moment && !timeline.unseen && !this.rewinding) {
      const alive = !reply.players[timeline.moment.seat ?? 0]?.dead;
      this.#history.add(timeline.moment, timeline.leg, alive);
    }
    if (!showing) return;
    this.#onShow = reply;
    this.#queue.sensitivity = reply.preferences?.mouse_sensitivity ?? this.#queue.sensitivity;
    this.#outputs.push({ kind: "show", ...showing, aim: (!this.rewinding && this.#aims.get(ticket)) || null });
  }

  /**
   * @param {Ticket} ticket
   * @param {unknown} error
   * @param {number} now
   */
  handleFailure(ticket, error, now) {
    const refusal = error instanceof StepError ? error : null;
    const overloaded = refusal?.status === 503 || refusal?.status === 429;
    this.#flow.failed(ticket, now, overloaded ? refusal.retryAfter : undefined);
    const tics = ticket.to - ticket.from;
    if (refusal && refusal.status >= 500) this.#flow.faulted(tics);
    if (!refusal?.final || !this.#timeline.current(ticket)) return;

    if (refusal.status === 413 && tics > 1) {
      this.#limits.tics = Math.min(this.#limits.tics, tics >> 1);
      return;
    }
    const { moment, fallbacks } = this.#timeline;
    const fallback = fallbacks.pop();
    this.#timeline.jump(fallback ?? moment, "retreat");
    this.#halted = !fallback;
    this.#held = this.moment.start instanceof Uint8Array;
    this.#neededSince = Infinity;
    this.#outputs.push({ kind: "refused", origin: fallback && moment.origin, error: refusal });
  }

  /**
   * Brings the loop up to `now`. Returns what to do, and when to call again if nothing happens first.
   * @param {number} now
   * @returns {{outputs: Output[], wakeAt: number}}
   */
  poll(now) {
    for (const ticket of this.#flow.expire(now)) this.#outputs.push({ kind: "abort", ticket });
    this.#runClock(now);
    if (this.rest === "outage" || this.rest === "overload") this.cutOff = true;

    const times = [this.#flow.expiryTime(), this.rest ? Infinity : this.#nextTic];
    const silent = this.rest === "hidden" || this.rest === "idle" || this.rest === "halted";
    if (silent || this.settled) this.#neededSince = Infinity;
    else {
      this.#neededSince = Math.min(this.#neededSince, now);
      this.#send(now);
      times.push(this.#flow.sendTime(), this.#outageTime, this.#lastActive + IDLE_MS);
    }
    return { outputs: this.#outputs.splice(0), wakeAt: Math.min(...times.filter((time) => time > now)) };
  }

  get #outageTime() {
    return this.#neededSince + OUTAGE_MS + 2 * this.#flow.roundTrip + this.#flow.spacing;
  }

  /** @param {number} now */
  #send(now) {
    if (now < this.#flow.sendTime()) return;
    const limits = { ...this.#limits, tics: Math.min(this.#limits.tics, this.#flow.batch) };
    // What a menu does needs the state at once, as does a game that stops.
    const streams = !this.rest && !this.rewinding && this.#onShow?.phase === "level" && !this.#onShow.interface.menu;
    const ticket = this.#timeline.next(limits, this.#flow.flying, streams ? this.#flow.stride : 1);
    if (!ticket) return;
    this.#aims.set(ticket, this.#queue.aimFrom(this.#queue.tics - (this.#timeline.end - ticket.to)));
    this.#flow.sent(ticket, now);
    this.#outputs.push({ kind: "send", ticket });
  }

  /** @param {number} now */
  #runClock(now) {
    if (this.#busy || (this.#away && this.settled)) this.#lastActive = now;
    // After a rest the first tic is due at once, but a short rest must not bring it forward.
    this.#nextTic = Math.max(this.#nextTic, this.rest ? now : now - CATCH_UP_MS);
    while (!(this.rest = this.#reasonToRest(now)) && this.#nextTic <= now) {
      this.#nextTic += TIC_MS;
      this.tics += 1;
      if (this.rewinding) {
        const past = this.#history.back(REWIND_SPEED);
        const isNew = past?.moment !== this.#past?.moment || past?.lead.length !== this.#past?.lead.length;
        if (past && isNew) this.#timeline.jump(past.moment, "scrub", past.lead);
        this.#past = past;
        continue;
      }
      this.#past = null;
      const events = this.#queue.take(this.#nextTic - TIC_MS);
      this.#timeline.addTic(events);
      if (events.length) this.#lastInputTic = this.#timeline.end;
    }
  }

  /** Something is held that does more than modify other keys. */
  get #busy() {
    const { down, stick } = this.#hands;
    return (
      this.rewinding || stick.some(Boolean) || [...down].some((key) => key !== "run" && key !== "strafe")
    );
  }

  /**
   * @param {number} now
   * @returns {Rest | null}
   */
  #reasonToRest(now) {
    const timeline = this.#timeline;
    if (!this.#visible) return "hidden";
    if (this.#halted) return "halted";
    if (now >= this.#lastActive + IDLE_MS) return "idle";
    if (!timeline.settled && now < this.#flow.refusedUntil) return "overload";
    if (now >= this.#outageTime) return "outage";
    if (this.#away) return "away";
    if (this.#held || this.#opening) return "waiting";
    if (this.#onShow && this.#queue.empty && !this.#busy && !timeline.unseen) {
      const { menu, paused } = this.#onShow.interface;
      if (this.#thrifty && !this.#touched && this.#onShow.phase === "title") return "paused";
      const still = paused || (menu && this.#onShow.phase === "level");
      if (still && timeline.shown >= this.#lastInputTic + (menu ? MENU_TICS : PAUSE_TICS)) return "paused";
    }
    const behind = timeline.end - timeline.confirmed >= this.#limits.tics;
    return behind && !this.rewinding ? "behind" : null;
  }
}
