// Rules and figures as a player reads them.

import { el } from "../ui/dom.js";
import { SPECTATOR_DELAY_SECONDS } from "./protocol.js";

/** @import { Rules } from "./protocol.js" */

export const MAX_NAME = 32;
export const MODES = { coop: "Co-op", deathmatch: "Deathmatch", altdeath: "Altdeath" };
export const ABOUT_REFEREE =
  "The server alone holds the game and sends each player their own picture, so nobody can see through walls. " +
  `Your own steps and shots show a round trip late, and spectators see the game ${SPECTATOR_DELAY_SECONDS} seconds late. ` +
  "The host draws and sends every frame, about 2 GB an hour for each person, and pays for that.";
export const UNSTORED = "The server cannot save this room. If it restarts, the game goes back to an earlier moment.";
export const SKILLS = { 1: "Very easy", 2: "Easy", 3: "Normal", 4: "Hard", 5: "Nightmare" };
export const REGIONS = {
  world: "Anywhere",
  af: "Africa",
  as: "Asia",
  eu: "Europe",
  na: "North America",
  oc: "Oceania",
  sa: "South America",
};

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${number} ${noun}${Math.abs(number) === 1 ? "" : "s"}`;

/** @param {string} owner */
export const roomNameOf = (owner) => owner.trim() && `${owner.trim()}'s room`;

/**
 * @param {Rules} rules
 * @param {string} map
 */
export function describe(rules, map) {
  const facts = [
    MODES[rules.mode],
    map,
    rules.mode !== "coop" && rules.frag_limit && count(rules.frag_limit, "frag"),
    rules.time_limit && `${rules.time_limit} min`,
    rules.lockstep_ms && "lockstep",
    rules.refereed && "refereed",
    rules.private && "private",
  ];
  return facts.filter(Boolean).join(" · ");
}

/**
 * For the Network panel.
 * @param {string | null | false | undefined} transport
 * @param {boolean} refereed
 * @param {number[]} lags milliseconds from a command to its confirmation
 */
export function describeRoute(transport, refereed, lags) {
  if (!transport) return "The room is not connected.";
  const way = transport === "socket" ? "a WebSocket" : "WebTransport";
  const lag = lags.reduce((sum, each) => sum + each, 0) / lags.length;
  const confirms = lags.length ? `, and confirms a command in ${lag.toFixed(0)} ms` : "";
  return `The room is reached over ${way}${confirms}.${refereed ? " It is refereed, so it draws every frame." : ""}`;
}

/**
 * Someone's name in their seat's colour. `bdi` keeps a right-to-left name from reordering its line.
 * @param {{name: string, seat?: number | null}} who
 */
export function nameOf({ name, seat }) {
  return el("bdi", { className: `who seat-${seat ?? "none"}`, title: name }, name);
}
