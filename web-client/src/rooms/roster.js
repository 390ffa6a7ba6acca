// Who came and went between two rosters.

/** @import { Presence } from "./protocol.js" */

/** @typedef {{type: "came" | "went" | "away" | "back", name: string, seat: number | null}} Movement */

/**
 * Somebody who loses their connection is said to be away then. Nothing more is said when their seat lapses
 * a minute later, by when they may be here again as another member.
 * @param {Presence[]} before
 * @param {Presence[]} after
 * @returns {Movement[]}
 */
export function movements(before, after) {
  /** @type {Movement[]} */
  const all = [];
  /** @type {(type: Movement["type"], who: Presence) => unknown} */
  const tell = (type, { name, seat }) => all.push({ type, name, seat });
  for (const then of before) {
    if (then.connected && !after.some(({ member }) => member === then.member)) tell("went", then);
  }
  for (const now of after) {
    const then = before.find(({ member }) => member === now.member);
    if (!then || then.seat !== now.seat) tell("came", now);
    else if (then.connected !== now.connected) tell(now.connected ? "back" : "away", now);
  }
  return all;
}
