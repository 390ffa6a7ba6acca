// A member's side of a refereed room's frames: which to show, and telling the room that they came.

/** @import { Link } from "./link.js" */

export class Views {
  #link;
  #held;
  /** Of the newest view. */
  #serial = 0;
  #more = true;
  /** The decoder's tags, as the room last heard them. */
  #told = "";

  /**
   * One for each connection.
   * @param {Link} link
   * @param {() => number[]} held
   */
  constructor(link, held) {
    this.#link = link;
    this.#held = held;
  }

  /**
   * Returns whether it is the newest. Over WebTransport, one view can overtake another.
   * @param {number} serial
   */
  arrived(serial) {
    if (((serial - this.#serial) << 16) >> 16 <= 0) return false;
    this.#serial = serial;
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
    const held = this.#held().toSorted();
    const changed = held.join() !== this.#told;
    this.#told = held.join();
    this.#link.send({ type: "seen", serial: this.#serial, more: this.#more, held: changed ? held : null });
  }
}
