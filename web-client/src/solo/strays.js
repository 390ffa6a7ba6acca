// The saves and games that the browser holds for other game data than that in play, as after an upgrade of the IWAD.

import { SAVE_SLOTS } from "../api/model.js";
import { Archive } from "./archive.js";
import { readSave } from "./formats.js";

/** @import { Info } from "../api/model.js" */
/** @import { Store } from "../browser/storage.js" */
/** @import { Save } from "./formats.js" */

/** @typedef {{game: Info["game"], saves: {key: string, text: string, save: Save}[]}} Strays */

/**
 * By game data, with the slots first.
 * @param {Store} store
 * @param {Info["game"]} present
 * @returns {Strays[]}
 */
export function findStrays(store, present) {
  const identities = new Set(store.keys().flatMap((key) => /^([0-9a-f]+)\//.exec(key)?.[1] ?? []));
  identities.delete(present.identity);
  return [...identities].sort().flatMap((identity) => {
    const keys = Array.from({ length: SAVE_SLOTS }, (_, slot) => `${identity}/slot${slot}`);
    const slots = keys.map((key) => ({ key, text: store.get(key) ?? "" }));
    const game = { identity, title: "" };
    const saves = [...slots, ...new Archive(store, identity).list()].flatMap(({ key, text }) => {
      try {
        const save = readSave(text, game);
        game.title ||= String(JSON.parse(text).game.title).slice(0, 200);
        return [{ key, text, save }];
      } catch {
        // An empty slot, or one whose damage the Saves panel of its own game names.
        return [];
      }
    });
    return saves.length ? [{ game, saves }] : [];
  });
}
