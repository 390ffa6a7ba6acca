// Saves in the browser. Each has a key of its own, so that no failure to write or read one harms another.

import { SAVE_SLOTS } from "../model.js";
import { readSave, writeSave } from "./formats.js";

/** @import { Info } from "../model.js" */
/** @import { Store } from "../storage.js" */
/** @import { Save } from "./formats.js" */

/** @typedef {{save: Save, stored: boolean} | {damage: string} | null} Slot */

export class Saves {
  /** @type {Map<number, Save>} Those that found no room, kept while the page is open. */
  #unstored = new Map();
  #game;
  #browser;
  #tab;
  onchange = () => {};

  /**
   * @param {Info["game"]} game
   * @param {Store} browser shared by all tabs
   * @param {Store} tab
   */
  constructor(game, browser, tab) {
    this.#game = game;
    this.#browser = browser;
    this.#tab = tab;
  }

  /**
   * @param {number} slot
   * @returns {Slot}
   */
  get(slot) {
    const unstored = this.#unstored.get(slot);
    if (unstored) return { save: unstored, stored: false };
    return this.#read(this.#browser, `slot${slot}`);
  }

  all() {
    return Array.from({ length: SAVE_SLOTS }, (_, slot) => this.get(slot));
  }

  /**
   * Returns whether the browser had room for it.
   * @param {number} slot
   * @param {Save} save
   */
  put(slot, save) {
    const stored = [save, { ...save, picture: null }].some((form) =>
      this.#browser.set(this.#key(`slot${slot}`), writeSave(form, this.#game)),
    );
    if (stored) this.#unstored.delete(slot);
    else this.#unstored.set(slot, save);
    this.onchange();
    return stored;
  }

  /**
   * Deleting a save that found no room uncovers the one that it would have replaced.
   * @param {number} slot
   */
  delete(slot) {
    if (!this.#unstored.delete(slot)) this.#browser.set(this.#key(`slot${slot}`), null);
    this.onchange();
  }

  /** The game that this tab was playing, or else the last one played in any. */
  resumable() {
    return this.#read(this.#tab, "resume") ?? this.#read(this.#browser, "resume");
  }

  /**
   * Returns whether the browser had room for it.
   * @param {Save | null} save
   */
  keepForResume(save) {
    const key = this.#key("resume");
    const text = save && writeSave(save, this.#game);
    // An old copy in the tab would hide a newer one in the browser.
    if (!this.#tab.set(key, text)) this.#tab.set(key, null);
    return this.#browser.set(key, text);
  }

  /** @param {string} name */
  #key(name) {
    return `${this.#game.identity}/${name}`;
  }

  /**
   * @param {Store} store
   * @param {string} name
   * @returns {Slot}
   */
  #read(store, name) {
    const text = store.get(this.#key(name));
    try {
      return text === null ? null : { save: readSave(text, this.#game), stored: true };
    } catch (error) {
      return { damage: /** @type {Error} */ (error).message };
    }
  }
}
