// Input to tic commands, by the engine's own rules. Alone, the engine does this; in a room the command
// must leave before any step has answered.
//
// The engine's copy is doom-core/src/seat/keys.rs, and tests/fixtures/commands.json holds both to the same
// results. A room has no pause, and a reply does not tell of a berserk pack, so this copy leaves those
// two out.

import { TIC_RATE } from "../api/model.js";
import { Keys } from "../input/keys.js";
import { TOP_SPEED } from "./protocol.js";

/** @import { Action, Cmd, GameEvent, Player } from "../api/model.js" */

const WALK = { forward: 25, side: 24 };
const RUN = { forward: 50, side: 40 };
export const FIRE = 1;
export const USE = 2;
const CHANGE_WEAPON = 4;
/** The key, from 0, of each weapon: the chainsaw shares the fist's, and the two shotguns one. */
const KEY_OF_WEAPON = [0, 1, 2, 3, 4, 5, 6, 0, 2];
/** @type {Action[]} */
const WEAPON_KEYS = ["weapon1", "weapon2", "weapon3", "weapon4", "weapon5", "weapon6", "weapon7"];
const [FIST, SHOTGUN, CHAINSAW, SUPER_SHOTGUN] = [0, 2, 7, 8];
/** The order in which `next_weapon` goes. */
const WEAPON_CYCLE = [FIST, CHAINSAW, 1, SHOTGUN, SUPER_SHOTGUN, 3, 4, 5, 6];

/** @param {number} speed */
const limit = (speed) => Math.max(-TOP_SPEED, Math.min(TOP_SPEED, Math.trunc(speed))) | 0;

export class CommandBuilder {
  #keys = new Keys();
  #tic = 0;
  /** A weapon takes a while to come up, and a wheel turns on from the one that is on its way. */
  #pending = { weapon: FIST, until: 0 };

  /**
   * @param {GameEvent[]} events of one tic
   * @param {Pick<Player, "weapon" | "weapons"> | null} player as last seen
   * @param {number} [sensitivity] of the mouse, as the game's menu has it
   * @returns {Cmd}
   */
  build(events, player, sensitivity = 5) {
    this.#tic += 1;
    const { on, pressed, motion: [mouseX, mouseY], left, turn } = this.#keys.tic(events, sensitivity);
    const [speed, { stick }] = [on("run") ? RUN : WALK, this.#keys];
    const forward = (on("forward") - on("back")) * speed.forward + Math.trunc((stick[1] * RUN.forward) / 100);
    let side = (on("strafe_right") - on("strafe_left")) * speed.side + Math.trunc((stick[0] * RUN.side) / 100);
    if (on("strafe")) side += mouseX * 2 - left * speed.side;

    const way = Number(pressed.has("next_weapon")) - Number(pressed.has("previous_weapon"));
    const key = this.#choose(WEAPON_KEYS.findIndex(on), way, player);
    const buttons = on("fire") * FIRE + on("use") * USE + (key < 0 ? 0 : CHANGE_WEAPON + key * 8);
    return [limit(forward + mouseY), limit(side), ((turn.keys + turn.mouse) << 16) >> 16, buttons];
  }

  /**
   * The weapon key to send, or -1.
   * @param {number} key the lowest that is down, or -1
   * @param {number} way that the wheel turns: 1, -1 or 0
   * @param {Pick<Player, "weapon" | "weapons"> | null} player
   */
  #choose(key, way, player) {
    if (!player) return way ? -1 : key;
    const owns = (/** @type {number} */ weapon) => (player.weapons >> weapon) & 1;
    if (player.weapon === this.#pending.weapon) this.#pending.until = 0;
    if (way) {
      const at = WEAPON_CYCLE.indexOf(this.#tic < this.#pending.until ? this.#pending.weapon : player.weapon);
      const others = [...WEAPON_CYCLE.slice(at + 1), ...WEAPON_CYCLE.slice(0, at)];
      const usable = others.filter((weapon) => owns(weapon) && !(weapon === FIST && owns(CHAINSAW)));
      key = KEY_OF_WEAPON[usable.at(way > 0 ? 0 : -1) ?? -1] ?? -1;
    }
    if (key < 0) return key;

    // What the game will make of that key.
    let weapon = key;
    if (key === FIST && owns(CHAINSAW)) weapon = CHAINSAW;
    if (key === SHOTGUN && owns(SUPER_SHOTGUN) && player.weapon !== SUPER_SHOTGUN) weapon = SUPER_SHOTGUN;
    if (owns(weapon) && weapon !== player.weapon) this.#pending = { weapon, until: this.#tic + TIC_RATE };
    return key;
  }
}
