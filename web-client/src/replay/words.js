import { TIC_RATE } from "../api/model.js";

export const SKILLS = ["Very easy", "Easy", "Normal", "Hard", "Nightmare"];
export const COLOURS = ["Green", "Indigo", "Brown", "Red"];

/**
 * Minutes, seconds and hundredths, as speedrunners write them.
 * @param {number} tics
 */
export function clock(tics) {
  const seconds = (tics % (60 * TIC_RATE)) / TIC_RATE;
  return `${Math.floor(tics / (60 * TIC_RATE))}:${seconds.toFixed(2).padStart(5, "0")}`;
}
