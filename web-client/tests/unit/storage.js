// Web Storage in memory.

import { Store } from "../../src/browser/storage.js";

/** With room for so many characters. */
export function storage(room = Infinity) {
  const items = new Map();
  const backing = {
    get length() {
      return items.size;
    },
    key: (at) => [...items.keys()][at],
    getItem: (key) => items.get(key) ?? null,
    removeItem: (key) => items.delete(key),
    setItem(key, value) {
      const after = room < Infinity ? [...new Map(items).set(key, value).values()] : [];
      if (after.reduce((sum, text) => sum + text.length, 0) > room) throw new Error("quota");
      items.set(key, value);
    },
  };
  return new Store(() => backing);
}
