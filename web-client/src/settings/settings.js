// The player's preferences, kept in the browser and shared by its tabs.

import { defaultBindings, readBindings } from "./bindings.js";

/** @import { Store } from "../browser/storage.js" */

const defaults = () => ({
  bindings: defaultBindings(),
  /** 1 to 20, for the mouse, the right stick and dragging. */
  sensitivity: 8,
  alwaysRun: false,
  /** 0 to 100. */
  volume: 100,
  /** "edge" or "page" once the player has chosen. */
  engine: "",
  /** 320 by 200 at 4:3, 35 times a second. */
  classic: false,
  /** Otherwise, the rows that the player has fixed the picture at, or 0. */
  rows: 0,
  /** Frames from the edge are turned by the input that they do not yet show. */
  predict: true,
});

/** @typedef {ReturnType<typeof defaults>} Preferences */

export class Settings {
  values = defaults();
  /** Called after a change that the browser's storage would not take. */
  onunkept = () => {};
  /** @type {Partial<Preferences>} Such changes, which hold in this tab and go with the next one. */
  #unkept = {};
  /** @type {((values: Preferences) => void)[]} */
  #watchers = [];
  #store;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.refresh();
  }

  /** Takes in what another tab has stored. */
  refresh() {
    const kept = this.#kept();
    // Each value is checked by itself, so that one bad or missing value costs no other.
    for (const [key, value] of Object.entries(defaults())) {
      Object.assign(this.values, { [key]: typeof kept[key] === typeof value ? kept[key] : value });
    }
    this.values.bindings = readBindings(kept.bindings);
    for (const watcher of this.#watchers) watcher(this.values);
  }

  /**
   * Stores these over what is stored now, and leaves the rest as any tab last set it.
   * @param {Partial<Preferences>} changes
   */
  update(changes) {
    Object.assign(this.#unkept, changes);
    if (this.#store.set("settings", JSON.stringify(this.#kept()))) this.#unkept = {};
    else this.onunkept();
    this.refresh();
  }

  /**
   * Calls `watcher` now and after each change.
   * @param {(values: Preferences) => void} watcher
   */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this.values);
  }

  /** @returns {Record<string, unknown>} */
  #kept() {
    try {
      return { ...JSON.parse(this.#store.get("settings") ?? "{}"), ...this.#unkept };
    } catch {
      return this.#unkept;
    }
  }
}
