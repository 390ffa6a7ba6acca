// What the player has chosen in DOOM's own menus. A state holds these too, but they are the player's: the
// page keeps them, and gives them to every state that it opens.

import { DEFAULT_PREFERENCES, SAVE_SLOTS } from "../api/model.js";

/** @import { GamePreferences } from "../api/model.js" */
/** @import { Store } from "../browser/storage.js" */

/** @type {Record<string, [least: number, most: number]>} The others are booleans. */
const RANGES = {
  mouse_sensitivity: [0, 9],
  view_size: [3, 11],
  sound_volume: [0, 15],
  music_volume: [0, 15],
  gamma: [0, 4],
  quick_save: [0, SAVE_SLOTS - 1],
};

/**
 * The function would refuse every game for one bad value.
 * @param {string} name
 * @param {any} value
 */
function isValid(name, value) {
  if (!(name in RANGES)) return typeof value === "boolean";
  return Number.isInteger(value) && value >= RANGES[name][0] && value <= RANGES[name][1];
}

/** Each is stored by itself and read when needed, so that tabs do not undo each other's choices. */
export class PreferenceStore {
  /** @type {Map<string, unknown>} Those that found no room, kept while the page is open. */
  #unstored = new Map();
  #store;
  #identity;

  /**
   * @param {Store} store
   * @param {string} identity of the game data, as each set has its own slots
   */
  constructor(store, identity) {
    this.#store = store;
    this.#identity = identity;
  }

  /** @returns {GamePreferences} */
  get() {
    const values = { ...DEFAULT_PREFERENCES };
    for (const name of Object.keys(values)) {
      const value = this.#unstored.has(name) ? this.#unstored.get(name) : this.#read(name);
      if (isValid(name, value)) Object.assign(values, { [name]: value });
    }
    return values;
  }

  /** @param {Partial<GamePreferences>} changes */
  change(changes) {
    for (const [name, value] of Object.entries(changes)) {
      if (this.#store.set(this.#key(name), JSON.stringify(value))) this.#unstored.delete(name);
      else this.#unstored.set(name, value);
    }
  }

  /** @param {string} name */
  #key(name) {
    return name === "quick_save" ? `${this.#identity}/${name}` : `preferences/${name}`;
  }

  /** @param {string} name */
  #read(name) {
    try {
      return JSON.parse(this.#store.get(this.#key(name)) ?? "null");
    } catch {
      return null;
    }
  }
}
