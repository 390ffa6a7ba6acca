// Lets input choose only in a menu that the player has seen. The game is a round trip ahead of the picture, so after
// anything that may open a menu or lead to another, nothing chooses until that frame is on show. Has no clock.

/** @import { Action, GameEvent, Reply, Sound } from "../api/model.js" */

/** Nobody reads a new menu and answers it sooner. */
const READING_MS = 250;
/** Two clicks within this time and this many of the picture's 320 pixels are a double click. */
const DOUBLE_MS = 500;
const DOUBLE_REACH = 12;

/** @type {(Action | null)[]} */
const OPENING = ["menu", "help", "save_menu", "load_menu", "volume", "quick_save", "end_game", "quick_load", "quit"];
/** @type {(Action | null)[]} */
const CHOOSING = ["confirm", "fire", "use"];

export class Sight {
  #seen = { menu: false, typing: false, title: false };
  /** Frames before this tic are out of date. */
  #awaited = 0;
  /** A menu may be on its way. */
  #coming = false;
  /** When the last one arrived. */
  #since = -Infinity;
  /** A choice was dropped, so those that follow closely were not made by sight either. */
  #blind = false;
  /** The next event may be the letter of a key that was let through. */
  #paired = false;
  /** @type {{at: [number, number], time: number} | null} */
  #click = null;
  /** @type {GameEvent[]} Typing, which waits to see whether a name is being asked for. */
  #typed = [];

  /**
   * Whether the game is to get this event now.
   * @param {GameEvent} event
   * @param {number} tic in which it would act
   * @param {number} now
   */
  admit(event, tic, now) {
    const { menu, typing, title } = this.#seen;
    const action = "down" in event ? event.down : null;
    const yes = "text" in event && /^y$/i.test(event.text);
    const paired = this.#paired && "text" in event && !yes;
    this.#paired = false;
    if (paired) return true;
    const doubled = "click" in event && this.#isDouble(event.click, now);

    if (action === "menu" && menu && !typing && !this.#coming) {
      // This always shuts it, so the player can fight on at once.
      this.#seen = { menu: false, typing, title };
      this.#awaited = tic;
      return true;
    }
    if (this.#coming && ("text" in event || action === "erase")) {
      this.#typed.push(event, ...(action ? [{ up: action }] : []));
      return false;
    }
    const chooses = "click" in event || CHOOSING.includes(action) || (!typing && (yes || action === "erase"));
    if (chooses && (menu || this.#coming)) {
      if (this.#coming) this.#blind = true;
      if (this.#coming || doubled || (this.#blind && now < this.#since + READING_MS)) return false;
    } else {
      const atTitle = title && !menu && !this.#coming;
      const begins = atTitle && ("click" in event || (action && action !== "run" && action !== "strafe"));
      if (!begins && !OPENING.includes(action)) return true;
    }
    this.#paired = action === "fire" || action === "use" || (action !== null && title && !menu);
    this.#blind &&= this.#coming;
    this.#coming = true;
    this.#awaited = tic;
    return true;
  }

  /**
   * A frame has come on show. Returns the typing that the game is now to get.
   * @param {{reply: Pick<Reply, "interface" | "phase">, sounds: Sound[], tic: number}} showing
   * @param {number} now
   */
  show({ reply, sounds, tic }, now) {
    if (tic < this.#awaited) return [];
    const { menu, typing } = reply.interface;
    this.#seen = { menu, typing, title: reply.phase === "title" };
    if (!this.#coming) return [];
    this.#coming = false;
    this.#since = now;
    // Only a slider makes this sound. It leaves the menu as it was, and is meant to be clicked again.
    if (sounds.some(({ name }) => /^stnmov$/i.test(name))) [this.#click, this.#blind] = [null, false];
    const typed = this.#typed.splice(0);
    return typing || !menu ? typed : [];
  }

  /**
   * @param {[number, number]} at
   * @param {number} now
   */
  #isDouble(at, now) {
    const last = this.#click;
    this.#click = { at, time: now };
    if (!last || Math.hypot(at[0] - last.at[0], at[1] - last.at[1]) > DOUBLE_REACH) return false;
    return now < Math.max(last.time + DOUBLE_MS, this.#since + READING_MS);
  }
}
