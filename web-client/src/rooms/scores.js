// The scoreboard.

import { TIC_RATE } from "../api/model.js";
import { el } from "../ui/dom.js";
import { count, nameOf } from "./words.js";

/** @import { RoomClient } from "./client.js" */

/**
 * What the board shows, as plain data.
 * @param {Pick<RoomClient, "link" | "shown" | "roomTic">} client
 */
export function scores({ link, shown, roomTic }) {
  const { rules, members, roundTrips } = link;
  const coop = rules?.mode === "coop";
  const rows = members.flatMap(({ name, seat, connected }) => {
    if (seat === null) return [];
    const player = shown?.players[seat];
    // As in the game, a death by one's own hand takes a frag away.
    const frags = player?.frags.reduce((sum, times, victim) => sum + (victim === seat ? -times : times), 0);
    const ping = !connected ? "away" : roundTrips[seat] ? `${roundTrips[seat]} ms` : "–";
    return [{ name, seat, score: (coop ? player?.kills : frags) ?? 0, ping, own: seat === link.seat }];
  });
  // The level's clock runs on while this page draws nothing.
  const unseen = shown?.phase === "level" ? Math.max(0, roomTic - shown.tic) : 0;
  const played = Math.floor(((shown?.level.time ?? 0) + unseen) / TIC_RATE);
  const seconds = rules?.time_limit ? Math.max(0, rules.time_limit * 60 - played) : played;
  return {
    rows: rows.sort((a, b) => b.score - a.score || a.seat - b.seat),
    free: Math.max(0, (rules?.seats ?? 0) - rows.length),
    unit: coop ? "Kills" : "Frags",
    clock: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}${rules?.time_limit ? " left" : ""}`,
    watchers: members.filter(({ seat }) => seat === null),
  };
}

/**
 * How a level ended.
 * @param {Pick<ReturnType<typeof scores>, "rows" | "unit">} board
 */
export function verdict({ rows, unit }) {
  const best = rows.filter(({ score }) => score === rows[0].score);
  if (unit === "Kills" || rows.length < 2) return ["The level is over"];
  const names = best.flatMap((row, index) => [index ? " and " : "", nameOf(row)]);
  return [...names, ` ${best.length > 1 ? "draw" : "wins"} with ${count(best[0].score, "frag")}`];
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
