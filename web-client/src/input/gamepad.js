// Gamepads in the standard layout.

import { ifAllowed } from "../browser/optional.js";

/** @import { Control } from "../settings/bindings.js" */
/** @import { Controls } from "./controls.js" */

const DEAD_ZONE = 0.18;
/** At full tilt, as pixels of mouse motion. */
const TURN_PER_MS = 1.5;
const POLL_MS = 8;

/** @type {Record<number, [playing: Control | null, inMenu: Control | null]>} */
const BUTTONS = {
  0: ["use", "confirm"],
  1: ["strafe", "erase"],
  2: ["fire", null],
  3: ["rewind", null],
  4: ["previous_weapon", null],
  5: ["next_weapon", null],
  6: ["run", null],
  7: ["fire", null],
  8: ["automap", null],
  9: ["menu", "menu"],
  12: ["forward", "forward"],
  13: ["back", "back"],
  14: ["turn_left", "turn_left"],
  15: ["turn_right", "turn_right"],
};

/** @param {number} axis */
const live = (axis = 0) => (Math.sign(axis) * Math.max(0, Math.abs(axis) - DEAD_ZONE)) / (1 - DEAD_ZONE);

export class Pad {
  /** @type {boolean[]} */
  #pressed = [];
  #tilted = false;
  #controls;

  /** @param {Controls} controls */
  constructor(controls) {
    this.#controls = controls;
  }

  /**
   * @param {{buttons: readonly {pressed: boolean}[], axes: readonly number[]}} pad
   * @param {number} elapsed milliseconds since the last call
   */
  read({ buttons, axes }, elapsed) {
    const controls = this.#controls;
    const { menu, title } = controls.game.view();
    for (const [name, meanings] of Object.entries(BUTTONS)) {
      const index = Number(name);
      const pressed = buttons[index]?.pressed ?? false;
      const control = meanings[menu || title ? 1 : 0];
      if (!pressed) controls.release(`Pad${index}`);
      else if (this.#pressed[index] || !control) controls.game.wake();
      else controls.press(`Pad${index}`, control);
      this.#pressed[index] = pressed;
    }

    const [right, down, turn] = [0, 1, 2].map((axis) => live(axes[axis]));
    // A stick at rest keeps quiet, so that it does not centre the touch screen's.
    if (right || down || this.#tilted) controls.tilt(right, -down);
    this.#tilted = Boolean(right || down);
    // Squared, for fine aim near the middle.
    if (turn) controls.turn(turn * Math.abs(turn) * TURN_PER_MS * elapsed);
  }
}

/** @param {Controls} controls */
export function listenToGamepads(controls) {
  const pad = new Pad(controls);
  let timer = 0;
  let last = 0;

  // Browsers report nothing but arrivals, so a pad is polled, and only while there is one.
  const poll = () => {
    const pads = [...(ifAllowed(() => navigator.getGamepads()) ?? [])].filter((found) => found !== null);
    const found = pads
      .sort((a, b) => b.timestamp - a.timestamp)
      .find(({ mapping }) => mapping === "standard");
    const now = performance.now();
    pad.read(
      (!document.hidden && (found ?? pads[0])) || { buttons: [], axes: [] },
      Math.min(100, now - last),
    );
    last = now;
    clearTimeout(timer);
    if (pads.length) timer = setTimeout(poll, POLL_MS);
  };
  addEventListener("gamepadconnected", poll);
  poll();
}
