// What the page asks of a game: one played alone, a room or a replay.

import { choose } from "../ui/ask.js";

/** @import { GameEvent } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */
/** @import { Notice } from "../ui/notice.js" */

/**
 * One game behind the page's input, screen and sound. It keeps its own time.
 * @typedef {object} Driver
 * @property {(event: GameEvent) => void} input called as things happen; see `EventQueue`
 * @property {(visible: boolean) => void} setVisible
 * @property {() => void} stop another driver takes over
 * @property {() => Notice | null} condition what the player should know of the game and its connection now
 * @property {() => string | null} [leaving] what leaving would lose, if the player should be asked first
 * @property {(control: "chat" | "scores", down: boolean) => void} [command] a control that no engine knows
 * @property {Stepper} [stepper] the one that it needs, whichever the player has chosen
 * @property {() => {text: string, steps: boolean} | null} [route]
 *   For the Network panel: how its own messages travel, and whether it uses the page's steps too.
 * @property {() => object} [status] for `edgedoom.status().driver`
 */

/**
 * Whether the game in charge may give way to another. Asks the player if that would lose something.
 * @param {Driver | null} driver
 */
export async function mayLeave(driver) {
  const text = driver?.leaving?.();
  return !text || (await choose({ title: "Leave the room?", text, no: "Stay" }, ["Leave"])) === 0;
}
