// Where the keyboard, mouse, gamepad and touch screen meet, and become the game's events.

import { HEIGHT, WIDTH } from "../api/model.js";

/** @import { GameEvent, Interface } from "../api/model.js" */
/** @import { Control } from "../settings/bindings.js" */
/** @import { Preferences } from "../settings/settings.js" */

/**
 * @typedef {object} Game
 * @property {(event: GameEvent) => void} send
 * @property {(held: boolean) => void} rewind
 * @property {(control: "chat" | "scores", down: boolean) => void} [command] for the controls of a room
 * @property {() => void} wake
 * @property {() => Interface & {title: boolean, ended?: boolean, shape?: number}} view `ended`: a tally or a story
 */

/** A stick this far over runs. */
const RUN_TILT = 0.85;

export class Controls {
  /** @type {Map<string, Control>} By what is holding it, as two things may hold one control. */
  #held = new Map();
  /** @type {Set<Control>} What the game has been told is down. */
  #told = new Set();
  #stick = [0, 0];
  /** The part of a turn that was too small to send. */
  #turnLeft = 0;
  #preferences;

  /**
   * @param {Game} game
   * @param {Preferences} preferences
   */
  constructor(game, preferences) {
    this.game = game;
    this.#preferences = preferences;
  }

  /**
   * @param {string} source
   * @param {Control} control
   */
  press(source, control) {
    if (this.#held.has(source)) return;
    this.#held.set(source, control);
    this.#tell();
  }

  /** @param {string} source */
  release(source) {
    if (this.#held.delete(source)) this.#tell();
  }

  /** @param {Control} control */
  tap(control) {
    this.press("tap", control);
    this.release("tap");
  }

  /**
   * A click or a tap on the picture, which means something only in a menu or at the title.
   * @param {number} across from 0 to 1
   * @param {number} down
   */
  click(across, down) {
    const { menu, title, shape = 4 / 3 } = this.game.view();
    this.game.wake();
    // Menus lie in the middle of the picture, at 4:3.
    const x = 0.5 + (across - 0.5) * Math.max(1, (shape * 3) / 4);
    const y = 0.5 + (down - 0.5) * Math.max(1, 4 / 3 / shape);
    if (menu || title) this.game.send({ click: [Math.floor(x * WIDTH), Math.floor(y * HEIGHT)] });
  }

  releaseAll() {
    this.#held.clear();
    this.tilt(0, 0);
  }

  /** @param {number} pixels to the right */
  turn(pixels) {
    this.#turnLeft += (pixels * this.#preferences.sensitivity) / 2.5;
    const units = Math.trunc(this.#turnLeft);
    this.#turnLeft -= units;
    if (units) this.game.send({ mouse: [Math.max(-4095, Math.min(4095, units)), 0] });
  }

  /**
   * @param {number} right from -1 to 1
   * @param {number} forward
   */
  tilt(right, forward) {
    // In steps, so that a trembling thumb is not an event on every tic.
    const [x, y] = [right, forward].map((axis) => Math.round(Math.max(-1, Math.min(1, axis)) * 20) * 5 || 0);
    if (x !== this.#stick[0] || y !== this.#stick[1]) this.game.send({ stick: [x, y] });
    this.#stick = [x, y];
    this.#tell();
  }

  #tell() {
    const wanted = new Set(this.#held.values());
    // With "always run" the run key walks. Run is sent only beside other keys, so that a released
    // keyboard is an idle one.
    if (this.#preferences.alwaysRun && !wanted.delete("run") && wanted.size) wanted.add("run");
    if (Math.hypot(...this.#stick) > 100 * RUN_TILT) wanted.add("run");
    for (const control of this.#told) if (!wanted.has(control)) this.#change(control, false);
    // Run goes first: the engine expects a key's letter right after its action.
    const pressed = [...wanted].filter((control) => !this.#told.has(control));
    for (const control of pressed.reverse()) this.#change(control, true);
    this.#told = wanted;
  }

  /**
   * @param {Control | "chat" | "scores"} control
   * @param {boolean} down
   */
  #change(control, down) {
    if (control === "rewind") this.game.rewind(down);
    else if (control === "chat" || control === "scores") this.game.command?.(control, down);
    else this.game.send(down ? { down: control } : { up: control });
  }
}
