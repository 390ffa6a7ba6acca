// What a game played alone takes from the browser's storage and leaves there: the slots, the player's
// preferences, and the game in progress.

import { DEFAULT_PREFERENCES } from "../api/model.js";
import { download } from "../ui/download.js";
import { menuName, momentOf, NAME_LENGTH, writeSave } from "./formats.js";
import { firstOf } from "./timeline.js";

/** @import { GamePreferences } from "../api/model.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Save } from "./formats.js" */
/** @import { Saves, Slot } from "./saves.js" */
/** @import { Belongings, Moment, Place } from "./timeline.js" */

/** What a crash can cost. */
const AUTOSAVE_MS = 1000;
/** How long a link or an export waits for the server. */
const STRIP_MS = 15_000;
const NO_ROOM = "The browser's storage is full or blocked";

/** @param {NonNullable<Slot>} slot */
const listedAs = (slot) => ("save" in slot ? menuName(slot.save) : "Cannot be opened");

/** @implements {Belongings} */
export class Keeper {
  #page;
  #saves;
  /** @type {{moment: Moment, place: Place} | null} The newest that it was told of. */
  #newest = null;
  /** @type {{moment: Moment | null, time: number, failed: boolean}} */
  #written = { moment: null, time: 0, failed: false };
  /** @type {Moment | null} The newest that was not at the title. */
  #played = null;

  /**
   * @param {GamePage} page
   * @param {Saves} saves
   */
  constructor(page, saves) {
    this.#page = page;
    this.#saves = saves;
    saves.watchShedding(() => page.toast("The browser's storage is full, so the oldest copies in Saves have made room."));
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
    return this.#saves.all().flatMap((slot, index) => (slot ? [[index, listedAs(slot)]] : []));
  }

  lastSlot() {
    return this.#saves.lastSlot;
  }

  /** @param {number} index */
  load(index) {
    const slot = this.#saves.get(index);
    if (slot && "save" in slot) return { ...momentOf(slot.save, "That save"), loaded: true };
    this.#page.toast(`That save cannot be opened: ${slot?.damage ?? "it has been deleted"}.`);
    return null;
  }

  /** @type {Belongings["save"]} */
  save(index, name, moment, map) {
    const old = this.#saves.get(index);
    // The menu offers the old name, as far as its font can. If the player never chose that one, it would now be untrue.
    if (old && name === listedAs(old)) name = "save" in old && old.save.name !== old.save.map ? old.save.name : "";
    const save = describe(moment, map, name.slice(0, NAME_LENGTH));
    if (!save) return;
    save.picture = this.#page.screen.thumbnail();
    this.#saves.lastSlot = index;
    if (this.#saves.put(index, save)) this.#page.toast("Game saved.");
    else this.#offerFile("this save lasts only while the page is open. Your other saves are untouched", save);
    // It is safe first, and tidy once the server has answered.
    if (moment.bare) return;
    this.strip(save.state).then(
      (state) => this.#saves.amend(index, save, state),
      () => {},
    );
  }

  /**
   * Puts a save from elsewhere into the first empty slot. Throws if there is none.
   * @param {Save} save
   */
  import(save) {
    const free = this.#saves.all().indexOf(null);
    if (free < 0) throw new Error("all six slots are taken. Delete a save first");
    this.#disown(free);
    return this.#saves.put(free, save);
  }

  /** @param {number} index */
  delete(index) {
    this.#disown(index);
    this.#saves.delete(index);
  }

  /** @param {Save} save is downloaded as a file */
  async export(save) {
    // A stored save, such as one made during an outage, may still hold the player's things.
    const state = await this.strip(save.state).catch(() => save.state);
    download(`${save.name}.edgedoom.json`, writeSave({ ...save, state }, this.#page.info.game));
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
   * Told of every moment that the function has accepted. However one game came to replace another, it shows here,
   * so whatever opens a game has nothing to remember.
   * @param {Moment} moment
   * @param {Place} place
   * @param {number | null} now null if the game has stopped, and is to be kept at once
   */
  follow(moment, place, now) {
    const before = this.#newest;
    this.#newest = { moment, place };
    if (place.phase !== "title") this.#played = moment;
    const replaced = before && firstOf(before.moment) !== firstOf(moment);
    if (replaced) this.#write(before, null);
    if (replaced || now === null || now >= this.#written.time + AUTOSAVE_MS) this.#write(this.#newest, now);
  }

  /** The last moment of the game that was played last, also before a reload. */
  lastPlayed() {
    const [entry] = this.#played ? [] : this.#saves.earlier();
    const last = entry && this.#saves.open(entry.text);
    return last && "save" in last ? momentOf(last.save, "That game") : this.#played;
  }

  /**
   * @param {{moment: Moment, place: Place}} newest
   * @param {number | null} now
   */
  #write({ moment, place }, now) {
    const last = this.#written;
    if (moment === last.moment) return;
    const save = place.phase === "title" ? null : describe(moment, place.map);
    // A new game has no state before its first tic.
    if (!save && place.phase !== "title") return;
    const failed = !this.#saves.keepGame(firstOf(moment), save && { ...save, kept: moment.kept }, moment.borrowed);
    if (failed && !last.failed) this.#page.toast(`${NO_ROOM}, so this game may not survive closing the page.`);
    this.#written = { moment, time: now ?? last.time, failed };
  }

  /**
   * @param {string} consequence
   * @param {Save} save
   */
  #offerFile(consequence, save) {
    this.#page.toast(`${NO_ROOM}, so ${consequence}.`, { label: "Save as a file", run: () => this.export(save) });
  }

  /**
   * Whatever comes into this slot next is not what the player has been saving over.
   * @param {number} index
   */
  #disown(index) {
    if (this.#page.preferences.get().quick_save === index) this.prefer({ quick_save: null });
    if (this.#saves.lastSlot === index) this.#saves.lastSlot = null;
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
