// A member's side of a refereed room's frames: which to show, and telling the room that they came.

/** @import { Plate } from "../api/model.js" */
/** @import { Link } from "./link.js" */

/**
 * What the page holds of coded frames, and what it wishes for in layered ones, if it can show those yet.
 * @typedef {object} Eyes
 * @property {() => number[]} held
 * @property {() => {plates: Plate[], still: boolean, held: number[], parts: number[]} | undefined} [wish]
 */

/** A room may be too old to know a wish, so until it grants one they go beside `seen`, with one view in so many. */
const ASKING = 8;

export class Views {
  #link;
  #eyes;
  /** Of the newest view. */
  #serial = 0;
  #more = true;
  #layered = false;
  /** The decoder's tags and parts, as the room last heard them. */
  #told = { held: "", parts: "" };

  /**
   * One for each connection.
   * @param {Link} link
   * @param {Eyes} eyes
   */
  constructor(link, eyes) {
    this.#link = link;
    this.#eyes = eyes;
  }

  /**
   * Returns whether it is the newest. Over WebTransport, one view can overtake another.
   * @param {number} serial
   * @param {boolean} layered
   */
  arrived(serial, layered) {
    if (((serial - this.#serial) << 16) >> 16 <= 0) return false;
    [this.#serial, this.#layered] = [serial, layered];
    this.#acknowledge();
    return true;
  }

  /** @param {boolean} more whether anybody is looking */
  want(more) {
    if (more === this.#more) return;
    this.#more = more;
    this.#acknowledge();
  }

  #acknowledge() {
    const wish = this.#layered || this.#serial % ASKING === 1 ? this.#eyes.wish?.() : undefined;
    const held = this.#news("held", (this.#layered && wish ? wish.held : this.#eyes.held()).toSorted());
    const seen = { serial: this.#serial, more: this.#more, held };
    if (!this.#layered || !wish) this.#link.send({ type: "seen", ...seen });
    if (!wish || !(this.#layered || wish.plates.length)) return;
    this.#link.send({ type: "wish", ...wish, ...seen, parts: this.#news("parts", wish.parts) });
  }

  /**
   * @param {"held" | "parts"} what
   * @param {number[]} numbers
   */
  #news(what, numbers) {
    const changed = numbers.join() !== this.#told[what];
    this.#told[what] = numbers.join();
    return changed ? numbers : null;
  }
}
