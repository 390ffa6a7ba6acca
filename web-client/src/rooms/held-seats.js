// The seats that rooms hold for this browser's closed tabs. A room's listing cannot tell whose they are, and a
// private or an empty room is not listed at all.

import { Store } from "../browser/storage.js";
import { SEAT_GRACE_MS } from "./protocol.js";

/** A page with a seat says so this often. */
const BEAT_MS = 2000;
/** One that has not for this long has crashed. */
const SILENCE_MS = 3 * BEAT_MS;

/** @typedef {{id: string, name: string, token: string}} Seat `id` and `name` are the room's */
/** @typedef {Seat & {at: number, closed: boolean}} Entry */

const store = new Store(() => localStorage);
let beaten = 0;

/** @returns {Entry[]} */
function entries() {
  try {
    return JSON.parse(store.get("rooms/seats") ?? "[]").filter(
      (/** @type {Entry} */ { at }) => Date.now() < at + SEAT_GRACE_MS,
    );
  } catch {
    return [];
  }
}

/**
 * @param {string} token
 * @param {Entry[]} fresh
 */
function replace(token, fresh) {
  const all = [...entries().filter((entry) => entry.token !== token), ...fresh];
  store.set("rooms/seats", all.length ? JSON.stringify(all) : null);
}

export const heldSeats = {
  /** @returns {Seat[]} one for each room */
  list() {
    const waiting = entries().filter(({ at, closed }) => closed || Date.now() > at + SILENCE_MS);
    return [...new Map(waiting.map(({ id, name, token }) => [id, { id, name, token }])).values()];
  },

  /** @param {Seat} seat this page is in it now. Cheap enough for every tic. */
  occupy(seat) {
    if (Math.abs(Date.now() - beaten) < BEAT_MS) return;
    beaten = Date.now();
    replace(seat.token, [{ ...seat, at: beaten, closed: false }]);
  },

  /** @param {Seat} seat this page is being closed */
  leaveHeld(seat) {
    beaten = Date.now();
    replace(seat.token, [{ ...seat, at: beaten, closed: true }]);
  },

  /** @param {string} token its seat has been given up or lost */
  drop(token) {
    beaten = 0;
    replace(token, []);
  },
};
