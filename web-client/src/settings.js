// The player's preferences, kept in the browser.

import { CONTROLS, defaultBindings } from "./input/bindings.js";

/** @import { Store } from "./storage.js" */

const defaults = () => ({
  bindings: defaultBindings(),
  /** 1 to 20, for the mouse, the right stick and dragging. */
  sensitivity: 8,
  alwaysRun: false,
  /** 0 to 100. */
  volume: 100,
  /** "edge" or "page" once the player has chosen. */
  engine: "",
});

/** @typedef {ReturnType<typeof defaults>} Preferences */

export class Settings {
  values = defaults();
  /** @type {((values: Preferences) => void)[]} */
  #watchers = [];
  #store;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    let kept;
    try {
      kept = JSON.parse(store.get("settings") ?? "{}") ?? {};
    } catch {
      return;
    }
    // Each value is checked by itself, so that one bad or missing value costs no other.
    for (const [key, value] of Object.entries(this.values)) {
      if (key !== "bindings" && typeof kept[key] === typeof value)
        Object.assign(this.values, { [key]: kept[key] });
    }
    for (const { control } of CONTROLS) {
      const codes = kept.bindings?.[control];
      if (Array.isArray(codes))
        this.values.bindings[control] = codes.filter((code) => typeof code === "string");
    }
  }

  /** @param {Partial<Preferences>} changes */
  update(changes) {
    Object.assign(this.values, changes);
    this.#store.set("settings", JSON.stringify(this.values));
    for (const watcher of this.#watchers) watcher(this.values);
  }

  /**
   * Calls `watcher` now and after each change.
   * @param {(values: Preferences) => void} watcher
   */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this.values);
  }
}
