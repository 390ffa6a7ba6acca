// What the browser remembers of a player: their name, their region, and the tokens of their seats.

import { Store } from "../browser/storage.js";

/** Tokens outlast their rooms, so only the newest few are kept. */
const TOKENS_KEPT = 32;

const browser = new Store(() => localStorage);
const tab = new Store(() => sessionStorage);

/**
 * @param {Store} store
 * @returns {string[]} each a room's id, a colon and a token; the newest first
 */
const tokens = (store) => store.get("rooms/tokens")?.split(" ") ?? [];

/**
 * @param {Store} store
 * @param {string[]} entries
 */
const setTokens = (store, entries) =>
  store.set("rooms/tokens", entries.slice(0, TOKENS_KEPT).join(" ") || null);

export const profile = {
  name: browser.get("rooms/name") ?? "",
  region: browser.get("rooms/region") ?? "",

  /**
   * @param {"name" | "region"} key
   * @param {string} value
   */
  set(key, value) {
    this[key] = value;
    browser.set(`rooms/${key}`, value);
  },

  /**
   * A reloaded tab takes its seat back, whatever still holds it. The browser's tokens are for a tab that
   * was closed or crashed: they unseat nobody, and the oldest seat that is waiting wins.
   * @param {string} room
   * @param {boolean} spectate leaves other tabs' seats waiting
   */
  claim(room, spectate) {
    const [own, shared] = [tab, browser].map((store) =>
      tokens(store).flatMap((kept) => (kept.startsWith(`${room}:`) ? [kept.slice(room.length + 1)] : [])),
    );
    const mine = own.slice(0, 1);
    const [token = null, ...spare_tokens] = new Set([...mine, ...(spectate ? [] : shared.reverse())]);
    return { token, spare_tokens, takeover: mine.length > 0 };
  },

  /**
   * @param {string} room
   * @param {string} token
   */
  keep(room, token) {
    const entry = `${room}:${token}`;
    setTokens(tab, [entry, ...tokens(tab).filter((kept) => !kept.startsWith(`${room}:`))]);
    if (!tokens(browser).includes(entry)) setTokens(browser, [entry, ...tokens(browser)]);
  },

  /**
   * @param {string} room
   * @param {string} token
   */
  forget(room, token) {
    const others = (/** @type {string} */ kept) => kept !== `${room}:${token}`;
    for (const store of [tab, browser]) setTokens(store, tokens(store).filter(others));
  },
};
