// Links that another game than the one in play can open.

import { idOf, shelvedGames } from "./shelf.js";
import { siteOf } from "./tools.js";

/** @import { Info } from "../api/model.js" */

/**
 * Titles for the links that do not name their data, as one to a whole game without mods does not.
 * @type {Record<string, string>}
 */
const KNOWN = {
  "5dafaf9473eac000": "Freedoom: Phase 1, as in Debian 12's package of 0.12.1",
  "1e5a0f4de86bcce0": "Freedoom: Phase 2, as in Debian 12's package of 0.12.1",
  f523b9cc79143935: "Freedoom: Phase 1, release 0.13.0",
  "38ba350d08d6daa7": "Freedoom: Phase 2, release 0.13.0",
};
const MOST_LETTERS = 200;

/**
 * The game that has this id, if it is within reach: null for the deployment's.
 * @param {string} id
 * @param {Info} info
 */
export async function gameWith(id, info) {
  return id === idOf(siteOf(info).game) ? null : (await shelvedGames()).find((game) => game.id === id);
}

/**
 * Names game data so that two versions of one title can be told apart.
 * @param {Info["game"]} game
 */
export function describeData(game) {
  return KNOWN[idOf(game)] ?? `${game.title}, with an identity that begins ${idOf(game)}`;
}

/**
 * Says which data a link needs.
 * @param {string} hash the link's fragment
 * @param {string} id
 * @param {Info} info
 */
export function describeNeed(hash, id, { game }) {
  const title = new URLSearchParams(hash.slice(1)).get("needs")?.slice(0, MOST_LETTERS) || KNOWN[id];
  if (!title) return `it is for other game data than ${game.title}, with an identity that begins ${id}`;
  return `it is for other game data: ${title}${title === game.title ? ", in another version than this one" : ""}`;
}
