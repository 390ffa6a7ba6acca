// A player's slots and games in the browser. A slot changes only in `#replace`, and the tab's game only in
// `keepGame`. Both hand what was there to the archive.

import { SAVE_SLOTS } from "../api/model.js";
import { Archive, slotOf } from "./archive.js";
import { readSave, writeSave } from "./formats.js";

/** @import { Info } from "../api/model.js" */
/** @import { Store } from "../browser/storage.js" */
/** @import { Entry } from "./archive.js" */
/** @import { Save } from "./formats.js" */
/** @import { Moment } from "./timeline.js" */

/** @typedef {{save: Save, stored: boolean} | {damage: string} | null} Slot */

export class Saves {
  /** @type {Map<number, string>} Those that found no room, kept while the page is open. */
  #unstored = new Map();
  /** @type {(() => void)[]} */
  #watchers = [];
  /** @type {{text: string | null, played: boolean, first?: Pick<Moment, "kept" | "loaded">}} The tab's game. */
  #own;
  /** @type {string | null} */
  #lastSlot = null;
  /** @type {Archive} */
  #archive;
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
    this.#archive = new Archive(browser, game.identity);
    this.#own = { text: tab.get(this.#key("resume")), played: tab.get(this.#key("unplayed")) === null };
    // Earlier releases kept deleted saves in the tab.
    for (let slot = 0; slot < SAVE_SLOTS; slot++) {
      const deleted = tab.get(this.#key(`deleted${slot}`));
      if (deleted && this.#archive.add(`was${slot}`, deleted)) tab.set(this.#key(`deleted${slot}`), null);
    }
  }

  /** @param {() => void} watcher called after each change, but for the progress of this tab's game */
  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** @param {() => void} watcher called when something that was set aside has gone early, to make room */
  watchShedding(watcher) {
    this.#archive.onshed = watcher;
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
    return this.#read(unstored ?? this.#browser.get(this.#key(`slot${slot}`)), !unstored);
  }

  all() {
    return Array.from({ length: SAVE_SLOTS }, (_, slot) => this.get(slot));
  }

  /** The slot that the player last saved in: in this tab, or else in any. */
  get lastSlot() {
    const text = this.#lastSlot ?? this.#tab.get(this.#key("last_slot")) ?? this.#browser.get(this.#key("last_slot"));
    return /^[0-5]$/.test(text ?? "") ? Number(text) : null;
  }

  set lastSlot(slot) {
    this.#lastSlot = JSON.stringify(slot);
    for (const store of [this.#tab, this.#browser]) store.set(this.#key("last_slot"), this.#lastSlot);
  }

  /**
   * Returns whether the browser had room for it.
   * @param {number} slot
   * @param {Save} save
   */
  put(slot, save) {
    return this.#replace(slot, [save, { ...save, picture: null }].map((form) => writeSave(form, this.#game)));
  }

  /**
   * Gives a save another state of the same moment, if it is still in its slot.
   * @param {number} slot
   * @param {Save} save
   * @param {Uint8Array} state
   */
  amend(slot, save, state) {
    const key = this.#key(`slot${slot}`);
    for (const form of [save, { ...save, picture: null }]) {
      const [old, text] = [form, { ...form, state }].map((one) => writeSave(one, this.#game));
      if (this.#unstored.get(slot) === old) this.#unstored.set(slot, text);
      else if (this.#browser.get(key) === old) this.#browser.set(key, text);
    }
    this.changed();
  }

  /**
   * Deleting a save that found no room uncovers the one that it would have replaced.
   * @param {number} slot
   */
  delete(slot) {
    this.#replace(slot, []);
  }

  /** The saves that were overwritten or deleted, newest first. */
  replaced() {
    return this.#archive.list().filter((entry) => slotOf(entry) !== null);
  }

  /**
   * Returns a replaced save to its slot, whether or not this release can read it.
   * @param {Entry} entry
   */
  putBack(entry) {
    return this.#replace(slotOf(entry) ?? 0, [entry.text]);
  }

  /** Every game but this tab's, newest first. */
  earlier() {
    return this.#games().filter(({ text }) => text !== this.#own.text);
  }

  /**
   * For good. Only the player asks for this.
   * @param {Entry} entry
   */
  remove(entry) {
    this.#archive.remove(entry);
    this.changed();
  }

  /**
   * What a text of the archive holds. A game that is opened from this goes on from there, and leaves no copy behind.
   * @param {string} text
   * @returns {NonNullable<Slot>}
   */
  open(text) {
    const slot = /** @type {NonNullable<Slot>} */ (this.#read(text));
    return "save" in slot ? { ...slot, save: { ...slot.save, kept: text } } : slot;
  }

  /** The game that this tab was playing, or else the last one played in any, unless it was ended. */
  resumable() {
    const games = this.#games();
    const last = games[0]?.kind === "ended" ? games.find(({ kind }) => kind === "resume") : games[0];
    const text = this.#own.text ?? last?.text;
    return text ? this.open(text) : null;
  }

  /**
   * Makes this the tab's game. The one before is set aside, unless this is a later moment of it. Returns whether the
   * browser had room for both.
   * @param {Pick<Moment, "kept" | "loaded">} first the moment that the game was opened with, which stands for the game
   * @param {Save | null} save null at the title
   * @param {boolean} [borrowed] it is as a link gave it. Then it is only this tab's, and the next game takes its place
   */
  keepGame(first, save, borrowed = false) {
    const old = this.#own;
    const text = save && (save.kept ?? writeSave(save, this.#game));
    if (!text && !old.text) return true;
    const same = first === old.first;
    const goesOn = text && (same || first.kept === old.text);
    let stored = true;
    if (old.text && old.played && !goesOn) {
      const kind = !text ? "ended" : old.first?.loaded && first.loaded ? "attempt" : "earlier";
      stored = this.#archive.add(kind, old.text);
    }
    const played = text === old.text ? old.played : !borrowed;
    if (text && played) stored = this.#archive.add("resume", text, [goesOn ? old.text : null, same ? null : first.kept]) && stored;
    this.#setOwn({ text, played, first });
    this.#archive.trim();
    if (!same) this.changed();
    return stored;
  }

  /** The tab may close. Its game goes back into the archive if other tabs have taken it or pushed it out. */
  secure() {
    const { text, played } = this.#own;
    if (!text || !played || this.#games().some((entry) => entry.text === text)) return;
    this.#archive.add("ended", text);
    this.#archive.trim();
  }

  /** The tab's game goes on in another version of the game data, so this copy is outdated. */
  handOver() {
    this.#archive.forget(null, this.#own.text);
    this.#setOwn({ text: null, played: true });
  }

  /**
   * Returns whether the browser had room. If it has none for both the old save and the new, the old one stays in the slot.
   * @param {number} slot
   * @param {string[]} forms of the new save, the best first. None empties the slot
   */
  #replace(slot, forms) {
    const archive = this.#archive;
    const key = this.#key(`slot${slot}`);
    const [unstored, old] = [this.#unstored.get(slot), this.#browser.get(key)];
    this.#unstored.delete(slot);
    let stored = true;
    if (forms.length) {
      stored = (!old || archive.add(`was${slot}`, old)) && forms.some((text) => archive.write(key, text));
      // What is in the slot needs no second copy.
      archive.forget(slot, stored ? forms[0] : old);
      if (!stored) this.#unstored.set(slot, forms[0]);
    } else if (old && !unstored) {
      this.#browser.set(key, null);
      archive.add(`was${slot}`, old);
    }
    if (unstored && unstored !== forms[0]) archive.add(`was${slot}`, unstored);
    archive.trim();
    this.changed();
    return stored;
  }

  /** @param {{text: string | null, played: boolean, first?: Pick<Moment, "kept" | "loaded">}} own */
  #setOwn(own) {
    this.#own = own;
    // An old copy in the tab would hide a newer one in the browser.
    if (!this.#tab.set(this.#key("resume"), own.text)) this.#tab.set(this.#key("resume"), null);
    this.#tab.set(this.#key("unplayed"), own.played ? null : "1");
  }

  #games() {
    return this.#archive.list().filter((entry) => slotOf(entry) === null);
  }

  /** @param {string} name */
  #key(name) {
    return `${this.#game.identity}/${name}`;
  }

  /**
   * @param {string | null} text
   * @returns {Slot}
   */
  #read(text, stored = true) {
    try {
      return text === null ? null : { save: readSave(text, this.#game), stored };
    } catch (error) {
      return { damage: /** @type {Error} */ (error).message };
    }
  }
}
