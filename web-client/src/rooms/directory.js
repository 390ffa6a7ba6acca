// The lobby's routes, on this deployment or on the one that it names for its rooms.

import { addressOf } from "../home.js";

/** @import { Info } from "../model.js" */
/** @import { Rules } from "./protocol.js" */

/** @typedef {{id: string, region: string, rules: Rules, map: string, players: number}} Listing */

const TIMEOUT_MS = 15_000;

export class Directory {
  #base;
  #game;

  /** @param {Info} info */
  constructor({ settings, game }) {
    this.#base = addressOf("/v1/rooms", settings.rooms);
    this.#game = game.identity;
  }

  /** @param {string} id */
  socketUrl(id) {
    return `${this.#base.replace(/^http/, "ws")}/${encodeURIComponent(id)}`;
  }

  /**
   * @param {string} region empty for the host's choice
   * @returns {Promise<{region: string, rooms: Listing[]}>}
   */
  async list(region) {
    const list = await this.#call("", region);
    if (list.game !== this.#game) throw new Error("its rooms play other game data than this page");
    return list;
  }

  /**
   * @param {string} region
   * @param {Partial<Rules>} rules
   * @returns {Promise<Listing>}
   */
  create(region, rules) {
    return this.#call("", region, rules);
  }

  /**
   * @param {string} region
   * @param {Rules["mode"]} mode
   * @returns {Promise<Listing>}
   */
  match(region, mode) {
    return this.#call("/match", region, { mode });
  }

  /**
   * @param {string} path
   * @param {string} region
   * @param {object} [body]
   */
  async #call(path, region, body) {
    // Sent as plain text, which spares a page of another origin the preflight.
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const url = `${this.#base}${path}?${new URLSearchParams({ region })}`;
    const response = await fetch(url, { ...post, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (!response?.ok || !answer) throw new Error(answer?.detail ?? "the lobby cannot be reached");
    return answer;
  }
}
