// The lobby's routes, on this deployment or on the one that it names for its rooms.

import { addressOf } from "../browser/home.js";
import { Dialer } from "../net/webtransport.js";
import { Connection } from "./carriers.js";

/** @import { Info } from "../api/model.js" */
/** @import { Ears } from "./carriers.js" */
/** @import { Rules } from "./protocol.js" */

/** @typedef {{id: string, region: string, rules: Rules, map: string, players: number}} Listing */

const TIMEOUT_MS = 15_000;

export class Directory {
  #base;
  #game;
  #dialer;

  /**
   * @param {Info} info
   * @param {string | null} transport as the page's address asks
   */
  constructor({ settings, game }, transport) {
    this.#base = addressOf("/v1/rooms", settings.rooms);
    this.#game = game.identity;
    // Only a runner has WebTransport, and another deployment may be one.
    const mayHave = settings.rooms !== "/" || settings.socket === "offered";
    const barred = transport === "http" || transport === "socket";
    this.#dialer = mayHave && !barred ? new Dialer(addressOf("/v1/webtransport", settings.rooms)) : null;
  }

  /**
   * @param {string} id
   * @param {Ears} ears
   */
  connect(id, ears) {
    return new Connection(`${this.#base}/${encodeURIComponent(id)}`, this.#dialer, ears);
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
