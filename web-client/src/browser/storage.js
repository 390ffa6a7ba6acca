// Web Storage, which may be full, or forbidden altogether.

/** @typedef {Pick<Storage, "getItem" | "setItem" | "removeItem" | "key" | "length">} Backing */

export class Store {
  #backing;

  /** @param {() => Backing} backing called on each use, because merely naming a storage can throw */
  constructor(backing) {
    this.#backing = backing;
  }

  /** @param {string} key */
  get(key) {
    try {
      return this.#backing().getItem(`edgedoom/${key}`);
    } catch {
      return null;
    }
  }

  keys() {
    try {
      const backing = this.#backing();
      const all = Array.from({ length: backing.length }, (_, at) => backing.key(at) ?? "");
      return all.flatMap((key) => /^edgedoom\/(.*)/.exec(key)?.[1] ?? []);
    } catch {
      return [];
    }
  }

  /**
   * Returns whether it was kept. If not, the old value stands.
   * @param {string} key
   * @param {string | null} value null removes it
   */
  set(key, value) {
    try {
      if (value === null) this.#backing().removeItem(`edgedoom/${key}`);
      else this.#backing().setItem(`edgedoom/${key}`, value);
      return true;
    } catch {
      return false;
    }
  }
}
