// Saves in the browser. Each has a key of its own, so that no failure to write or read one harms another.

import { SAVE_SLOTS } from "../api/model.js";
import { readSave, writeSave } from "./formats.js";

/** @import { Info } from "../api/model.js" */
/** @import { Store } from "../browser/storage.js" */
/** @import { Save } from "./formats.js" */

/** @typedef {{save: Save, stored: boolean} | {damage: string} | null} Slot */

/** How many games that links replaced are kept. */
const MOST_EARLIER = 4;

export class Saves {
  /** @type {Map<number, Save>} Those that found no room, kept while the page is open. */
  #unstored = new Map();
  /** @type {Map<string, string>} The same for what was deleted or replaced, by key. */
  #spare = new Map();
  /** @type {(() => void)[]} */
  #watchers = [];
  #game;
  #browser;
  #tab;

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

  /** @param {() => void} watcher called after each change */
  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** Also for changes that another tab has made. */
  changed() {
    for (const watcher of this.#watchers) watcher();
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
    this.#keep(this.#tab, `deleted${slot}`, null);
    this.changed();
    return stored;
  }

  /**
   * Deleting a save that found no room uncovers the one that it would have replaced.
   * @param {number} slot
   */
  delete(slot) {
    const unstored = this.#unstored.get(slot);
    const key = this.#key(`slot${slot}`);
    this.#keep(
      this.#tab,
      `deleted${slot}`,
      unstored ? writeSave(unstored, this.#game) : this.#browser.get(key),
    );
    if (!this.#unstored.delete(slot)) this.#browser.set(key, null);
    this.changed();
  }

  /**
   * What this tab deleted from a slot, until it saves there again.
   * @param {number} slot
   */
  deleted(slot) {
    return this.#read(this.#tab, `deleted${slot}`);
  }

  /** @param {number} slot */
  undelete(slot) {
    const deleted = this.deleted(slot);
    if (!deleted) return;
    if ("save" in deleted) return void this.put(slot, deleted.save);
    // What this release cannot read, a later one may.
    if (this.#browser.set(this.#key(`slot${slot}`), this.#text(this.#tab, `deleted${slot}`))) {
      this.#keep(this.#tab, `deleted${slot}`, null);
    }
    this.changed();
  }

  /** The games that links have replaced, newest first. */
  earlier() {
    const kept = Array.from({ length: MOST_EARLIER }, (_, at) => this.#read(this.#browser, `earlier${at}`));
    return kept
      .flatMap((slot) => (slot && "save" in slot ? [slot.save] : []))
      .sort((a, b) => b.time - a.time);
  }

  /** Adds the game that would be resumed to the earlier ones, unless it is a link that was never played. */
  setAside() {
    const unplayed = this.#tab.get(this.#key("unplayed")) !== null;
    const last = unplayed ? null : this.resumable();
    if (!last || !("save" in last)) return;
    this.#setEarlier([last.save, ...this.#earlierBut(last.save)]);
  }

  /** @param {Save} save one of the earlier games */
  forget(save) {
    this.#setEarlier(this.#earlierBut(save));
  }

  /** The game that this tab was playing, or else the last one played in any. */
  resumable() {
    return this.#read(this.#tab, "resume") ?? this.#read(this.#browser, "resume");
  }

  /**
   * Returns whether the browser had room for it.
   * @param {Save | null} save
   * @param {boolean} [played] if not, it is only this tab's, and other tabs go on resuming the player's own
   */
  keepForResume(save, played = true) {
    const key = this.#key("resume");
    const text = save && writeSave(save, this.#game);
    // An old copy in the tab would hide a newer one in the browser.
    if (!this.#tab.set(key, text)) this.#tab.set(key, null);
    this.#tab.set(this.#key("unplayed"), played ? null : "1");
    return !played || this.#browser.set(key, text);
  }

  /** @param {Save} save */
  #earlierBut({ state }) {
    return this.earlier().filter((other) => String(other.state) !== String(state));
  }

  /** @param {Save[]} games */
  #setEarlier(games) {
    for (let at = 0; at < MOST_EARLIER; at++) {
      this.#keep(this.#browser, `earlier${at}`, games[at] ? writeSave(games[at], this.#game) : null);
    }
    this.changed();
  }

  /**
   * Stores a text, or failing that holds it while the page is open.
   * @param {Store} store
   * @param {string} name
   * @param {string | null} text
   */
  #keep(store, name, text) {
    if (store.set(this.#key(name), text) || text === null) this.#spare.delete(name);
    else this.#spare.set(name, text);
  }

  /**
   * @param {Store} store
   * @param {string} name
   */
  #text(store, name) {
    return this.#spare.get(name) ?? store.get(this.#key(name));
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
    const text = this.#text(store, name);
    try {
      return text === null ? null : { save: readSave(text, this.#game), stored: true };
    } catch (error) {
      return { damage: /** @type {Error} */ (error).message };
    }
  }
}
