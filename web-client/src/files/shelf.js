// The player's own games, kept in the browser as the files that they were made of. A file that several games
// share, as an IWAD, is kept once.

import { database, outcome } from "../browser/database.js";

/** @import { Hashed, Kind } from "../engine/loader.js" */

/** @typedef {{name: string, hash: string}} Kept a file, without its bytes */

/**
 * @typedef {object} Shelved
 * @property {string} id see `idOf`
 * @property {string} identity
 * @property {string} title
 * @property {{file: Kept, title: string, game: Kind}} iwad
 * @property {string | null} lender the identity of the deployment's game, if the IWAD came from there
 * @property {Kept[]} mods
 * @property {Kept[]} demos
 * @property {string | null} map the first that the mods bring
 * @property {number} time when it was put there, in milliseconds since 1970
 */

/**
 * As much of a game's identity as a state holds.
 * @param {{identity: string}} game
 */
export const idOf = ({ identity }) => identity.slice(0, 16);

const transact = database("edgedoom-games", { games: { keyPath: "id" }, files: {} });

/**
 * The newest first. A browser that forbids storage has none.
 * @returns {Promise<Shelved[]>}
 */
export async function shelvedGames() {
  const games = await transact("readonly", (games) => outcome(games.getAll())).catch(() => []);
  return games.sort((a, b) => b.time - a.time);
}

/**
 * @param {Kept} file
 * @returns {Promise<Hashed>}
 */
export async function fetchKept({ name, hash }) {
  const bytes = await transact("readonly", (_, files) => outcome(files.get(hash)));
  if (!bytes) throw new Error(`this browser no longer has ${name}`);
  return { name, hash, bytes };
}

/**
 * @param {Shelved} game replaces one of the same id
 * @param {Hashed[]} contents those of its files that may not be kept yet
 */
export function shelve(game, contents) {
  return transact("readwrite", async (games, files) => {
    const kept = await outcome(files.getAllKeys());
    for (const { hash, bytes } of contents) if (!kept.includes(hash)) files.put(bytes, hash);
    games.put(game);
    await sweep(games, files);
  });
}

/** @param {Shelved} game */
export function unshelve({ id }) {
  return transact("readwrite", (games, files) => {
    games.delete(id);
    return sweep(games, files);
  });
}

/**
 * Deletes the files that no game has.
 * @param {IDBObjectStore} games
 * @param {IDBObjectStore} files
 */
async function sweep(games, files) {
  /** @type {Shelved[]} */
  const all = await outcome(games.getAll());
  const used = all.flatMap(({ iwad, mods, demos }) => [iwad.file, ...mods, ...demos]).map(({ hash }) => hash);
  for (const hash of await outcome(files.getAllKeys())) if (!used.includes(String(hash))) files.delete(hash);
}
