// What a game played alone takes from the browser's storage and leaves there: the slots, the player's
// preferences, and the game to resume.

import { DEFAULT_PREFERENCES } from "../api/model.js";
import { momentOf, NAME_LENGTH } from "./formats.js";

/** @import { GamePreferences } from "../api/model.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Save } from "./formats.js" */
/** @import { Saves } from "./saves.js" */
/** @import { Belongings, Moment } from "./timeline.js" */

/** What a crash can cost. */
const AUTOSAVE_MS = 1000;
/** How long a link or an export waits for the server. */
const STRIP_MS = 15_000;

/** @implements {Belongings} */
export class Keeper {
  #page;
  #saves;
  /** @type {{moment: Moment | null, time: number, failed: boolean}} */
  #autosaved = { moment: null, time: 0, failed: false };
  /** @type {Moment | null} A game that an address opened. Any later moment has been played. */
  #intruder = null;
  /** The stored game is to be set aside before another takes its place. */
  #displacing = false;
  /** @type {Save | null} An earlier game that is being taken up again. */
  #returning = null;

  /**
   * @param {GamePage} page
   * @param {Saves} saves
   */
  constructor(page, saves) {
    this.#page = page;
    this.#saves = saves;
  }

  preferences() {
    const kept = this.#page.preferences.get();
    return kept.quick_save === null || this.#saves.get(kept.quick_save)
      ? kept
      : { ...kept, quick_save: null };
  }

  /** @param {Partial<GamePreferences>} changes */
  prefer(changes) {
    this.#page.preferences.change(changes);
  }

  /** @returns {[number, string][]} */
  names() {
    return this.#saves.all().flatMap((slot, index) => {
      // DOOM's font has nothing but ASCII.
      return slot
        ? [[index, "save" in slot ? slot.save.name.replace(/[^ -~]/g, "?") : "Cannot be opened"]]
        : [];
    });
  }

  /** @param {number} index */
  load(index) {
    const slot = this.#saves.get(index);
    if (slot && "save" in slot) return momentOf(slot.save, "That save");
    this.#page.toast(`That save cannot be opened: ${slot?.damage ?? "it has been deleted"}.`);
    return null;
  }

  /** @type {Belongings["save"]} */
  save(index, name, moment, map) {
    const old = this.#saves.get(index);
    // The menu offers the old name. If the player never chose that one, it would now be untrue.
    const stale = old && ("damage" in old ? "Cannot be opened" : old.save.map);
    const save = describe(moment, map, name === stale ? "" : name.slice(0, NAME_LENGTH));
    if (!save) return;
    save.picture = this.#page.screen.thumbnail();
    if (!this.#saves.put(index, save)) {
      this.#page.toast(
        "The browser's storage is full or blocked, so this save lasts only while the page is open. " +
          "Export it from Saves to keep it. Your other saves are untouched.",
      );
    }
    // It is safe first, and tidy once the server has answered.
    if (moment.bare) return;
    this.strip(save.state).then(
      (state) => {
        const kept = this.#saves.get(index);
        if (kept && "save" in kept && kept.save.time === save.time)
          this.#saves.put(index, { ...save, state });
      },
      () => {},
    );
  }

  /**
   * The moment alone: a state without the player's menu, names of saves and preferences.
   * @param {Uint8Array} start
   */
  async strip(start) {
    const request = { start, tics: [], preferences: DEFAULT_PREFERENCES };
    return (await this.#page.step(request, false, AbortSignal.timeout(STRIP_MS))).state.slice();
  }

  /**
   * @param {Moment} moment
   * @param {{intruding: boolean, resumed: boolean}} how
   */
  opened(moment, { intruding, resumed }) {
    if (resumed) this.#autosaved.moment = moment;
    this.#intruder = intruding ? moment : null;
    this.#displacing = intruding;
    this.#returning = null;
  }

  /** @param {Save} save the earlier game that was just opened */
  swap(save) {
    this.#displacing = true;
    this.#returning = save;
  }

  /** The game that was opened has replaced nothing after all. */
  refused() {
    this.#displacing = false;
    this.#intruder = this.#returning = null;
  }

  /** The player has left the game for the title. */
  ended() {
    this.#displace();
    this.#saves.keepForResume(null);
  }

  /**
   * @param {Moment} moment one that the function has accepted
   * @param {string | null} map
   * @param {number | null} now null if the game has stopped, and is to be kept at once
   */
  autosave(moment, map, now) {
    const last = this.#autosaved;
    if (moment === last.moment || (now !== null && now < last.time + AUTOSAVE_MS)) return;
    const save = describe(moment, map);
    if (!save) return;
    this.#displace();
    const failed = !this.#saves.keepForResume(save, moment !== this.#intruder);
    if (failed && !last.failed) {
      this.#page.toast(
        "The browser's storage is full or blocked, so this game may not survive closing the page.",
      );
    }
    this.#autosaved = { moment, time: now ?? last.time, failed };
  }

  #displace() {
    if (this.#returning) this.#saves.forget(this.#returning);
    if (this.#displacing) this.#saves.setAside();
    this.#displacing = false;
    this.#returning = null;
  }
}

/**
 * @param {Moment} moment
 * @param {string | null} map
 * @returns {Save | null}
 */
function describe({ start, tape, seat }, map, name = "") {
  if (!(start instanceof Uint8Array)) return null;
  return { name: name || map || "Saved game", map, time: Date.now(), state: start, tape, seat, picture: null };
}
