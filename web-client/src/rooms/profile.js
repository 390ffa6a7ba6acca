// What the browser remembers of a player: their name, their region, and the tokens of their seats.

import { Store } from "../storage.js";

/** Tokens outlast their rooms, so only the newest few are kept. */
const TOKENS_KEPT = 8;

const browser = new Store(() => localStorage);
const tab = new Store(() => sessionStorage);

/**
 * @param {Store} store
 * @returns {string[]} each a room's id, a colon and a token
 */
const tokens = (store) => store.get("rooms/tokens")?.split(" ") ?? [];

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
   * A reloaded tab takes its seat back, whatever still holds it. The browser's token is for a tab that
   * crashed; it must not unseat a second tab that is playing.
   * @param {string} room
   */
  claim(room) {
    const [own, shared] = [tab, browser].map((store) =>
      tokens(store).find((kept) => kept.startsWith(`${room}:`)),
    );
    return { token: (own ?? shared)?.slice(room.length + 1) ?? null, takeover: own !== undefined };
  },

  /**
   * @param {string} room
   * @param {string} token
   */
  keep(room, token) {
    for (const store of [tab, browser]) {
      const others = tokens(store).filter((kept) => !kept.startsWith(`${room}:`));
      store.set("rooms/tokens", [`${room}:${token}`, ...others].slice(0, TOKENS_KEPT).join(" "));
    }
  },
};
