// Being a member of a room, across connections. No sockets and no clock: callers pass the time, in
// milliseconds, and carry out what is put into `outputs`.

import { encode, VERSION } from "./protocol.js";

/** @import { GamePreferences } from "../api/model.js" */
/** @import { ClientMessage, Presence, RoomMessage, Rules } from "./protocol.js" */

/** The room pings every few seconds, so a connection this quiet is dead. */
const SILENCE_MS = 10_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
/** By now the room has ended, if nobody else kept it going. */
const GIVE_UP_MS = 300_000;

/**
 * @typedef {object} Identity
 * @property {string} game the identity of the game data
 * @property {string} name
 * @property {string | null} token
 * @property {boolean} takeover the token is this page's own, whoever holds it now
 * @property {string[]} [spare_tokens] those of the browser's other pages, in case one has gone
 * @property {boolean} spectate
 */

/** @typedef {{kind: "connect" | "disconnect"} | {kind: "send", data: string | Uint8Array}} LinkOutput */

export class Link {
  /** @type {Rules | null} */
  rules = null;
  /** @type {Presence[]} */
  members = [];
  /** @type {number[]} By seat, in milliseconds; 0 if unknown. */
  roundTrips = [];
  /**
   * Set for good. `unwelcomed` if it answered a hello.
   * @type {{reason: string, detail: string, unwelcomed?: boolean} | null}
   */
  ended = null;
  /** @type {"down" | "connecting" | "greeting" | "up"} */
  state = "down";
  /** @type {number | null} When the room was last heard on a connection that has since ended. */
  lostAt = null;
  /** The room's host cannot store it. */
  unstored = false;
  #member = 0;
  #heard = 0;
  #retryAt = 0;
  #failures = 0;
  /** @type {number | null} */
  #downSince = null;
  #outputs;
  #random;

  /**
   * @param {Identity} identity
   * @param {{push: (output: LinkOutput) => unknown}} outputs
   * @param {() => number} random
   */
  constructor(identity, outputs, random) {
    this.identity = identity;
    this.#outputs = outputs;
    this.#random = random;
  }

  get me() {
    return this.members.find(({ member }) => member === this.#member) ?? null;
  }

  get seat() {
    return this.me?.seat ?? null;
  }

  /** Several connections in a row have failed. */
  get failing() {
    return this.state !== "up" && this.#failures > 2;
  }

  /**
   * Returns whether there was a connection to send it on.
   * @param {ClientMessage} message
   */
  send(message) {
    if (this.state === "up") this.#outputs.push({ kind: "send", data: encode(message) });
    return this.state === "up";
  }

  /** @param {Partial<GamePreferences>} [views] what a refereed room should draw with */
  opened(views = {}) {
    this.state = "greeting";
    const data = encode({ type: "hello", version: VERSION, ...this.identity, views });
    this.#outputs.push({ kind: "send", data });
  }

  /**
   * @param {RoomMessage} message
   * @param {number} now
   */
  heard(message, now) {
    this.#heard = now;
    if (message.type === "welcome") {
      [this.state, this.rules, this.#member, this.#downSince] = ["up", message.rules, message.member, null];
      this.unstored = false;
      Object.assign(this.identity, { token: message.token, takeover: true, spare_tokens: undefined });
    } else if (message.type === "roster") this.members = message.members;
    else if (message.type === "storage") this.unstored = message.failing;
    else if (message.type === "ping") {
      // Only now has the connection proved to last.
      this.#failures = 0;
      this.roundTrips = message.round_trips;
      this.send({ type: "pong", nonce: message.nonce });
    } else if (message.type === "goodbye") {
      const unwelcomed = this.state !== "up";
      if (!["timeout", "busy"].includes(message.reason)) this.ended = { ...message, unwelcomed };
      this.drop(now);
    }
  }

  /**
   * Frees the seat at once, which a connection that merely ends does not.
   * @param {number} now
   */
  leave(now) {
    this.send({ type: "leave" });
    this.ended ??= { reason: "left", detail: "You left the room." };
    this.drop(now);
  }

  /**
   * Lets go of the connection, if it has not gone by itself. Another follows unless the link has ended.
   * @param {number} now
   */
  drop(now) {
    if (this.state === "down") return;
    if (this.state === "up") this.lostAt = this.#heard;
    this.state = "down";
    this.#outputs.push({ kind: "disconnect" });
    // Spread out, so that everyone whom a restart threw out does not come back at once.
    this.#retryAt =
      now + Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures++) * (0.5 + this.#random());
  }

  /**
   * Returns when to call again.
   * @param {number} now
   * @param {boolean} wanted whether there should be a connection
   */
  poll(now, wanted) {
    if (!wanted || now >= this.#heard + SILENCE_MS) this.drop(now);
    if (!wanted) this.#downSince = null;
    else if (this.state === "down" && now >= (this.#downSince ??= now) + GIVE_UP_MS) {
      this.ended ??= { reason: "unreachable", detail: "Its server has not answered for five minutes." };
    }
    if (!wanted || this.ended) return Infinity;
    if (this.state === "down" && now >= this.#retryAt) {
      [this.state, this.#heard] = ["connecting", now];
      this.#outputs.push({ kind: "connect" });
    }
    return this.state === "down" ? this.#retryAt : this.#heard + SILENCE_MS;
  }
}
