// How a level ended: the scores as they stood then, whoever has left since.

import { count, nameOf } from "./words.js";

/** @import { Reply } from "../api/model.js" */
/** @import { Presence } from "./protocol.js" */

/** @typedef {{name: string, seat: number, score: number}} Placing */

/**
 * @param {Pick<Reply, "players"> | null} shown
 * @param {number} seat
 * @param {boolean} coop
 */
export function scoreOf(shown, seat, coop) {
  const player = shown?.players[seat];
  // As in the game, a death by one's own hand takes a frag away.
  const frags = player?.frags.reduce((sum, times, victim) => sum + (victim === seat ? -times : times), 0);
  return (coop ? player?.kills : frags) ?? 0;
}

/** @type {(a: Placing, b: Placing) => number} */
export const byScore = (a, b) => b.score - a.score || a.seat - b.seat;

export class Result {
  /** @type {Placing[] | null} The best first. Null during a level, and for a page that did not see it end. */
  placings = null;
  /** @type {Presence[]} By seat, who was last in it. The roster hears of a leaving before the picture shows it. */
  #holders = [];
  /** @type {Presence[] | null} Those in the level's last frame. */
  #players = null;
  /** The tic at which the level on show was first seen to be over: Infinity once that is certain. */
  #overAt = 0;

  /**
   * Returns true once for each level, when its end is certain.
   * @param {{members: Presence[], shown: Reply | null, roomTic: number, coop: boolean}} now
   */
  follow({ members, shown, roomTic, coop }) {
    for (const member of members) if (member.seat !== null) this.#holders[member.seat] = member;
    if (!shown || (this.#overAt === Infinity && shown.phase !== "level")) return false;
    const present = this.#holders.filter((_, seat) => shown.players[seat]);
    if (shown.phase === "level") {
      [this.#players, this.placings, this.#overAt] = [present, null, 0];
      return false;
    }
    // Whoever left between the two frames took their score along.
    if (this.#players?.every((then) => present.some(({ member }) => member === then.member))) {
      const place = (/** @type {Presence} */ { name, seat }) => ({
        name,
        seat: Number(seat),
        score: scoreOf(shown, Number(seat), coop),
      });
      this.placings = present.map(place).sort(byScore);
    }
    // Until the room has got that far too, the level's end is a guess.
    if (roomTic <= (this.#overAt ||= shown.tic)) return false;
    this.#overAt = Infinity;
    return true;
  }
}

/**
 * @param {Placing[] | null} placings
 * @param {boolean} coop
 */
export function verdict(placings, coop) {
  if (coop || !placings || placings.length < 2) return ["The level is over"];
  const best = placings.filter(({ score }) => score === placings[0].score);
  const names = best.flatMap((row, index) => [index ? " and " : "", nameOf(row)]);
  return [...names, ` ${best.length > 1 ? "draw" : "wins"} with ${count(best[0].score, "frag")}`];
}
