// What the page is fetching or working on, shown on the game's screen, where a phone has no panel open.

import { byId } from "./dom.js";

/**
 * @param {string | null} what null when it is done
 * @param {number} [share] from 0 to 1, if it is known
 */
export function showProgress(what, share) {
  const line = byId("progress");
  line.hidden = what === null;
  line.textContent = what && `${what}…${share === undefined ? "" : ` ${Math.floor(100 * share)}%`}`;
}
