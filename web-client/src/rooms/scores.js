// The scoreboard.

import { TIC_RATE } from "../api/model.js";
import { el } from "../ui/dom.js";
import { byScore, scoreOf } from "./result.js";
import { nameOf } from "./words.js";

/** @import { RoomClient } from "./client.js" */
/** @import { Placing } from "./result.js" */

/**
 * What the board shows, as plain data.
 * @param {Pick<RoomClient, "link" | "shown" | "roomTic">} client
 */
export function scores({ link, shown, roomTic }) {
  const { rules, members, roundTrips } = link;
  const coop = rules?.mode === "coop";
  const rows = members.flatMap(({ name, seat, connected }) => {
    if (seat === null) return [];
    const ping = !connected ? "away" : roundTrips[seat] ? `${roundTrips[seat]} ms` : "–";
    return [{ name, seat, score: scoreOf(shown, seat, coop), ping, own: seat === link.seat }];
  });
  // The level's clock runs on while this page draws nothing.
  const unseen = shown?.phase === "level" ? Math.max(0, roomTic - shown.tic) : 0;
  const played = Math.floor(((shown?.level.time ?? 0) + unseen) / TIC_RATE);
  const seconds = rules?.time_limit ? Math.max(0, rules.time_limit * 60 - played) : played;
  return {
    rows: rows.sort(byScore),
    free: Math.max(0, (rules?.seats ?? 0) - rows.length),
    unit: coop ? "Kills" : "Frags",
    clock: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}${rules?.time_limit ? " left" : ""}`,
    watchers: members.filter(({ seat }) => seat === null),
  };
}

/**
 * The board of a level that is over.
 * @param {ReturnType<typeof scores>} board as it is now
 * @param {Placing[]} placings
 */
export function finalScores(board, placings) {
  const rows = placings.map((placing) => {
    const now = board.rows.find(({ seat, name }) => seat === placing.seat && name === placing.name);
    return { ...placing, ping: now?.ping ?? "left", own: now?.own ?? false };
  });
  return { ...board, rows };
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
