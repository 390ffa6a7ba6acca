// The scoreboard.

import { TIC_RATE } from "../model.js";
import { el } from "../ui/dom.js";
import { nameOf } from "./words.js";

/** @import { RoomClient } from "./client.js" */

/**
 * What the board shows, as plain data.
 * @param {RoomClient} client
 */
export function scores({ link, shown }) {
  const { rules, members, roundTrips } = link;
  const coop = rules?.mode === "coop";
  const rows = members.flatMap(({ name, seat, connected }) => {
    if (seat === null) return [];
    const player = shown?.players[seat];
    // As in the game, a death by one's own hand takes a frag away.
    const frags = player?.frags.reduce((sum, count, victim) => sum + (victim === seat ? -count : count), 0);
    const ping = !connected ? "away" : roundTrips[seat] ? `${roundTrips[seat]} ms` : "–";
    return [{ name, seat, score: (coop ? player?.kills : frags) ?? 0, ping, own: seat === link.seat }];
  });
  const played = Math.floor((shown?.level.time ?? 0) / TIC_RATE);
  const seconds = rules?.time_limit ? Math.max(0, rules.time_limit * 60 - played) : played;
  return {
    rows: rows.sort((a, b) => b.score - a.score || a.seat - b.seat),
    free: Math.max(0, (rules?.seats ?? 0) - rows.length),
    unit: coop ? "Kills" : "Frags",
    clock: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}${rules?.time_limit ? " left" : ""}`,
    watchers: members.filter(({ seat }) => seat === null),
  };
}

/** @param {ReturnType<typeof scores>} board */
export function scoreTable({ rows, free, unit, clock, watchers }) {
  const head = el("tr", {}, ...[clock, unit, "Ping"].map((text) => el("th", { scope: "col" }, text)));
  const taken = rows.map((row) =>
    el(
      "tr",
      { className: row.own ? "own" : "" },
      ...[nameOf(row), String(row.score), row.ping].map((cell) => el("td", {}, cell)),
    ),
  );
  const open = Array.from({ length: free }, () =>
    el("tr", { className: "free" }, el("td", { colSpan: 3 }, "Free seat")),
  );
  const table = el(
    "table",
    { className: "scores" },
    el("thead", {}, head),
    el("tbody", {}, ...taken, ...open),
  );
  const names = watchers.flatMap((watcher, index) => [index ? ", " : "Spectators: ", nameOf(watcher)]);
  return names.length ? [table, el("p", { className: "hint watchers" }, ...names)] : [table];
}
