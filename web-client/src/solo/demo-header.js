// The header and the footer of a demo of vanilla, Boom, MBF or MBF21, as wad/src/demo writes them.

import { Writer } from "../api/bytes.js";
import { OPTIONS, SEATS } from "../api/model.js";

/** @import { NewGame } from "../api/model.js" */

const [BOOM, MBF, MBF21] = [9, 11, 21];
const VANILLA_VERSION = 109;
/** A version, a signature, and before MBF21 a byte that says "not in the mode of compatibility". */
const OPENINGS = new Map([
  [BOOM, "\xca\x1dBoom\xe6\0"],
  [MBF, "\xcb\x1dMBF\xe6\0\0"],
  [MBF21, "\xdd\x1dMBF\xe6\0"],
]);
const OPTION_BYTES = 64;
const PLAYER_BYTES = 32;
const SIZES = new Map([
  ["rngseed", 4],
  ["friend_distance", 2],
]);

/** @type {(first: string, last: string) => string[]} */
const between = (first, last) => OPTIONS.slice(OPTIONS.indexOf(first), OPTIONS.indexOf(last) + 1);

/** A dash is a byte that is not used. */
const OF_BOOM_AND_MBF = `monsters_remember variable_friction weapon_recoil allow_pushers - player_bobbing respawn fast
  nomonsters demo_insurance rngseed monster_infighting player_helpers - -`
  .split(/\s+/)
  .concat(between("friend_distance", "comp_zerotags"));
const COMPS = between("comp_telefrag", "comp_reservedlineflag");
const OF_MBF21 = "monsters_remember weapon_recoil player_bobbing respawn fast nomonsters rngseed"
  .split(" ")
  .concat(between("monster_infighting", "monkeys"), "comps", COMPS);

/** @param {NewGame} game */
export const hasFineTurns = ({ complevel }) => complevel === MBF21;

/** @param {NewGame} game as a recording gives it, with a map, and with every option that its rules have */
export function demoHeader(game) {
  const { skill = 3, players = 1, mode = "coop", complevel } = game;
  const [, episode = 1, map] = /^(?:E(\d)M|MAP)(\d+)$/.exec(game.map ?? "") ?? [];
  const start = [skill - 1, Number(episode), Number(map), ["coop", "deathmatch", "altdeath"].indexOf(mode)];
  const [respawn, fast, nomonsters] = [game.respawn, game.fast, game.nomonsters].map((rule) => (rule ? 1 : 0));
  const view = 0;
  const taken = (/** @type {number} */ length) => Array.from({ length }, (_, seat) => (seat < players ? 1 : 0));
  const opening = OPENINGS.get(Number(complevel));
  if (!opening) return [VANILLA_VERSION, ...start, respawn, fast, nomonsters, view, ...taken(SEATS)];

  /** @type {Record<string, number>} */
  const values = { ...game.options, respawn, fast, nomonsters, comps: COMPS.length };
  const options = (complevel === MBF21 ? OF_MBF21 : OF_BOOM_AND_MBF).flatMap((name) => {
    const length = SIZES.get(name) ?? 1;
    return Array.from({ length }, (_, at) => ((values[name] ?? 0) >>> (8 * (length - 1 - at))) & 255);
  });
  while (complevel !== MBF21 && options.length < OPTION_BYTES) options.push(0);
  return [...Array.from(opening, (letter) => letter.charCodeAt(0)), ...start, view, ...options, ...taken(PLAYER_BYTES)];
}

/**
 * All of vanilla's releases write the same header, so a WAD after the demo's end names one that is not the data's own.
 * @param {NewGame} game
 */
export function demoFooter({ complevel }) {
  if (typeof complevel !== "number" || OPENINGS.has(complevel)) return new Uint8Array();
  const letters = (/** @type {string} */ text) => new TextEncoder().encode(text);
  const line = letters(`-complevel ${complevel}`);
  const header = new Writer().u8(...letters("PWAD")).u32(1).u32(12 + line.length);
  return header.u8(...line).u32(12).u32(line.length).u8(...letters("CMDLINE\0")).finish();
}
