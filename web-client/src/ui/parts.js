// The page is a picture with parts around it. Each part starts by itself, so one that fails stops no other.

import { reason, toast } from "./messages.js";

/**
 * Starts a part at once. If it fails, the player is told, and the result is undefined.
 * @template T
 * @param {string} what as the start of a sentence, such as "The gamepad"
 * @param {() => T | Promise<T>} start
 * @returns {Promise<T | undefined>} never rejects
 */
export async function startPart(what, start) {
  try {
    return await start();
  } catch (error) {
    console.warn(`${what} did not start:`, error);
    toast(`${what} did not start: ${reason(error)}.`);
  }
}
