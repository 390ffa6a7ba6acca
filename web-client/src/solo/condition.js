// What the player is told while a game played alone stands still.

/** @import { Notice } from "../ui/notice.js" */
/** @import { Loop } from "./loop.js" */

const PAUSED = "The game is paused. It resumes by itself.";

/**
 * @param {Pick<Loop, "rest" | "held" | "settled" | "cutOff">} loop
 * @param {string} refusal the function's last
 * @param {{map: string | null, run: () => void}} [earlier] a game that this one replaced
 * @returns {Notice | null}
 */
export function condition({ rest, held, settled, cutOff }, refusal, earlier) {
  switch (rest) {
    case "halted":
      return { title: "The game cannot go on", text: `${refusal}. Try again, rewind or load a save.` };
    case "outage":
      return { title: "Connection lost", text: PAUSED };
    case "overload":
      return { title: "The server is busy", text: PAUSED };
    case "idle":
      return cutOff
        ? {
            title: "The server is not answering",
            text: "The game is paused. Press a key or tap to try again.",
          }
        : { title: "Resting", text: "Press a key or tap to go on." };
    case "away":
      return { title: "Paused", slim: true };
    case "waiting": {
      if (!held || !settled) return null;
      const label = `Back to your earlier game${earlier?.map ? ` in ${earlier.map}` : ""}`;
      const actions = earlier && [{ label, run: earlier.run }];
      return {
        title: "Ready when you are",
        text: "Press a key or tap to go on from here.",
        slim: true,
        actions,
      };
    }
    default:
      return null;
  }
}
