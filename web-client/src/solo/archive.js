// Every game and save that the browser keeps outside the six slots.
//
// Tabs share local storage without locks, and see each other's writes late. So nothing here is ever overwritten: each
// record gets a key of its own, and is removed only when it is outdated or too many newer ones of its kind have come.

/** @import { Store } from "../browser/storage.js" */

/**
 * Each kind has its own allowance, so that quick saves and quick loads push out nothing but each other.
 * `resume` is in progress in some tab, `earlier` gave way to another game, `attempt` lay between two loads,
 * `ended` is not to come back by itself, and `was0` to `was5` were in a slot.
 * @typedef {"resume" | "earlier" | "attempt" | "ended" | `was${number}`} Kind
 */

/** @typedef {{key: string, kind: Kind, order: number, text: string}} Entry `text` is a save file's */

/** Of each kind. */
export const MOST_KEPT = 8;
/** A kind of more characters than this, as long recordings make, gives up its oldest when the storage is full. */
const BULKY = 250_000;
/** Earlier releases wrote the last two forms. */
const KEY = /^(?:(\d+)\.\w+\/(resume|earlier|attempt|ended|was[0-5])|(resume)|earlier([0-3]))$/;

/**
 * The slot that a record was in, or null for a game.
 * @param {{kind: Kind}} entry
 */
export const slotOf = ({ kind }) => (kind.startsWith("was") ? Number(kind.slice(3)) : null);

export class Archive {
  /** Called when a record has gone early, to make room. */
  onshed = () => {};
  /** @type {Map<string, string>} Those that found no room, kept while the page is open. */
  #unstored = new Map();
  #store;
  #prefix;

  /**
   * @param {Store} store
   * @param {string} identity of the game data
   */
  constructor(store, identity) {
    this.#store = store;
    this.#prefix = `${identity}/`;
  }

  /**
   * The newest first.
   * @returns {Entry[]}
   */
  list() {
    const keys = [...this.#store.keys(), ...this.#unstored.keys()].filter((key) => key.startsWith(this.#prefix));
    const entries = keys.flatMap((key) => {
      const [found, order, kind, resume, place] = KEY.exec(key.slice(this.#prefix.length)) ?? [];
      const text = found && (this.#unstored.get(key) ?? this.#store.get(key));
      if (!text) return [];
      const older = { kind: resume ?? "earlier", order: resume ? 0 : -1 - Number(place) };
      return [/** @type {Entry} */ ({ key, text, ...(order ? { kind, order: Number(order) } : older) })];
    });
    return entries.sort((a, b) => b.order - a.order);
  }

  /**
   * Returns whether the browser had room for it. A record of the same game or slot with the same text moves here.
   * @param {Kind} kind
   * @param {string} text
   * @param {(string | null | undefined)[]} [outdated] texts of the same game, from which this one was played on
   */
  add(kind, text, outdated = []) {
    const entries = this.list();
    const stale = entries.filter((entry) => slotOf(entry) === slotOf({ kind }) && [text, ...outdated].includes(entry.text));
    const stored = stale.filter(({ key }) => !this.#unstored.has(key));
    // The clock may have been set back.
    const order = Math.max(Date.now(), (entries[0]?.order ?? 0) + 1);
    const key = `${this.#prefix}${order}.${Math.floor(Math.random() * 2 ** 32).toString(36)}/${kind}`;
    const beside = this.#store.set(key, text);
    for (const entry of stale) this.remove(entry);
    if (beside || this.write(key, text)) return true;
    for (const entry of stored) this.#store.set(entry.key, entry.text);
    if (!stored.some((entry) => entry.text === text)) this.#unstored.set(key, text);
    return false;
  }

  /** @param {Entry} entry */
  remove({ key }) {
    if (!this.#unstored.delete(key)) this.#store.set(key, null);
  }

  /**
   * @param {number | null} slot null for a game
   * @param {string | null} text
   */
  forget(slot, text) {
    for (const entry of this.list()) if (slotOf(entry) === slot && entry.text === text) this.remove(entry);
  }

  /** Brings each kind within its allowance. */
  trim() {
    for (const entries of this.#kinds()) for (const entry of entries.slice(MOST_KEPT)) this.remove(entry);
  }

  /**
   * Stores a text under any key, if need be in the room of bulky old records. Returns whether it fitted.
   * @param {string} key
   * @param {string} text
   */
  write(key, text) {
    const size = (/** @type {Entry[]} */ entries) => entries.reduce((sum, entry) => sum + entry.text.length, 0);
    while (!this.#store.set(key, text)) {
      const [bulkiest] = this.#kinds()
        .map((entries) => entries.filter((entry) => entry.kind !== "resume" && !this.#unstored.has(entry.key)))
        .filter((entries) => entries.length > 1 && size(entries) > BULKY)
        .sort((a, b) => size(b) - size(a));
      if (!bulkiest || !this.#store.set(bulkiest[bulkiest.length - 1].key, null)) return false;
      this.onshed();
    }
    return true;
  }

  #kinds() {
    const entries = this.list();
    return [...new Set(entries.map(({ kind }) => kind))].map((kind) => entries.filter((entry) => entry.kind === kind));
  }
}
