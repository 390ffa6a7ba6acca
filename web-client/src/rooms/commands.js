// Input to tic commands, by the engine's own rules. Alone, the engine does this; in a room the command
// must leave before any step has answered.

import { TIC_RATE } from "../model.js";
import { TOP_SPEED, TURN_STEP } from "./protocol.js";

/** @import { Action, Cmd, GameEvent, Player } from "../model.js" */

const WALK = { forward: 25, side: 24, turn: 640 };
const RUN = { forward: 50, side: 40, turn: 1280 };
/** A turn by key starts slowly, so that a tap can aim. */
const SLOW_TURN = { turn: 320, tics: 6 };
export const FIRE = 1;
export const USE = 2;
const CHANGE_WEAPON = 4;
/** The key, from 0, of each weapon: the chainsaw shares the fist's, and the two shotguns one. */
const KEY_OF_WEAPON = [0, 1, 2, 3, 4, 5, 6, 0, 2];
const WEAPON_KEYS = 7;

/** @param {number} speed */
const limit = (speed) => Math.max(-TOP_SPEED, Math.min(TOP_SPEED, Math.trunc(speed))) | 0;

export class CommandBuilder {
  /** @type {Set<Action>} */
  #held = new Set();
  #stick = [0, 0];
  #turning = 0;
  #tic = 0;
  /** A weapon takes a while to come up, and a wheel turns on from the one that is on its way. */
  #chosen = { key: 0, tic: -Infinity };

  /**
   * @param {GameEvent[]} events of one tic
   * @param {Pick<Player, "weapon" | "weapons"> | null} player as last seen
   * @returns {Cmd}
   */
  build(events, player) {
    this.#tic += 1;
    /** @type {Set<Action>} */
    const pressed = new Set();
    let [mouseX, mouseY] = [0, 0];
    let weapon = null;
    for (const event of events) {
      if ("down" in event) {
        pressed.add(event.down);
        this.#held.add(event.down);
        weapon = this.#choose(event.down, player) ?? weapon;
      } else if ("up" in event) this.#held.delete(event.up);
      else if ("stick" in event) this.#stick = event.stick;
      else if ("mouse" in event) [mouseX, mouseY] = [mouseX + event.mouse[0], mouseY + event.mouse[1]];
    }
    const on = (/** @type {Action} */ action) => Number(pressed.has(action) || this.#held.has(action));

    const speed = on("run") ? RUN : WALK;
    const left = on("turn_left") - on("turn_right");
    this.#turning = on("turn_left") || on("turn_right") ? this.#turning + 1 : 0;
    const forward =
      (on("forward") - on("back")) * speed.forward + Math.trunc((this.#stick[1] * RUN.forward) / 100);
    let side =
      (on("strafe_right") - on("strafe_left")) * speed.side + Math.trunc((this.#stick[0] * RUN.side) / 100);
    let turn = 0;
    if (on("strafe")) side += mouseX * 2 - left * speed.side;
    else
      turn =
        left * (this.#turning < SLOW_TURN.tics ? SLOW_TURN : speed).turn - Math.round(mouseX) * TURN_STEP;

    const buttons = on("fire") * FIRE + on("use") * USE + (weapon === null ? 0 : CHANGE_WEAPON + weapon * 8);
    return [limit(forward + mouseY), limit(side), (turn << 16) >> 16, buttons];
  }

  /**
   * The weapon key that a press stands for.
   * @param {Action} action
   * @param {Pick<Player, "weapon" | "weapons"> | null} player
   */
  #choose(action, player) {
    const way = action === "next_weapon" ? 1 : action === "previous_weapon" ? WEAPON_KEYS - 1 : 0;
    let key = Number(/^weapon(\d)$/.exec(action)?.[1] ?? 0) - 1;
    if (way && player) {
      const owned = new Set([0, ...KEY_OF_WEAPON.filter((_, weapon) => (player.weapons >> weapon) & 1)]);
      key = this.#tic - this.#chosen.tic < TIC_RATE ? this.#chosen.key : (KEY_OF_WEAPON[player.weapon] ?? 0);
      do key = (key + way) % WEAPON_KEYS;
      while (!owned.has(key));
    }
    if (key < 0) return null;
    this.#chosen = { key, tic: this.#tic };
    return key;
  }
}
