// What keys and the mouse come to in a tic, and how far they turn the player, by the engine's own rules.

/** @import { Action, GameEvent } from "../api/model.js" */

const [WALKING, RUNNING] = [640, 1280];
/** A turn by key starts slowly, so that a tap can aim. */
const SLOW = { turn: 320, tics: 6 };
/** Of a command's turn, for one unit of the mouse. */
const MOUSE = 8;

export class Keys {
  /** @type {Set<Action>} */
  held = new Set();
  stick = [0, 0];
  /** Tics for which a turning key has been down. */
  #turning = 0;

  /** Something is held that does more than modify other keys. */
  get busy() {
    return this.stick.some(Boolean) || [...this.held].some((key) => key !== "run" && key !== "strafe");
  }

  copy() {
    const copy = new Keys();
    [copy.held, copy.stick, copy.#turning] = [new Set(this.held), this.stick, this.#turning];
    return copy;
  }

  /**
   * Runs a tic. Its turns are to the left, as a command's is.
   * @param {GameEvent[]} events
   * @param {number} sensitivity of the mouse, as the game's menu has it
   */
  tic(events, sensitivity) {
    /** @type {Set<Action>} */
    const pressed = new Set();
    let motion = [0, 0];
    for (const event of events) {
      if ("down" in event) {
        pressed.add(event.down);
        this.held.add(event.down);
      } else if ("up" in event) this.held.delete(event.up);
      else if ("stick" in event) this.stick = event.stick;
      else if ("mouse" in event) motion = motion.map((sum, axis) => sum + event.mouse[axis]);
    }
    motion = motion.map((units) => Math.trunc((units * (sensitivity + 5)) / 10));
    const on = (/** @type {Action} */ action) => Number(pressed.has(action) || this.held.has(action));
    const left = on("turn_left") - on("turn_right");
    this.#turning = on("turn_left") || on("turn_right") ? this.#turning + 1 : 0;
    const speed = this.#turning < SLOW.tics ? SLOW.turn : on("run") ? RUNNING : WALKING;
    const turn = on("strafe") ? { keys: 0, mouse: 0 } : { keys: left * speed, mouse: -motion[0] * MOUSE };
    return { on, pressed, motion, left, turn };
  }
}
