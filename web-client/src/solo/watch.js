// Follows `serve --watch`: when the map's author saves, the page goes on in the new map from the same spot.

import { addressOf } from "../browser/home.js";
import { reviewNotice } from "../ui/notice.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { Saves } from "./saves.js" */

const RETRY_MS = 1000;

/** @param {string} route */
const ask = async (route) => (await fetch(addressOf(route))).json();

/**
 * @param {GamePage} page
 * @param {Saves} saves
 */
export async function followChanges(page, saves) {
  for (let seen = ""; ; ) {
    try {
      const { number, error } = await ask(`/v1/watch?seen=${seen}`);
      reviewNotice({ broken: error });
      const { assets, game } = await ask("/v1/info");
      if (assets.lumps !== page.info.assets.lumps) {
        // With the same identity only art or sound has changed, and a reload resumes the whole game.
        return game.identity === page.info.game.identity ? location.reload() : goOn(page, saves);
      }
      seen = number;
    } catch {
      // The runner may be starting again.
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/**
 * A state opens only with the data that it was made on, so a new game is started where the player stood.
 * @param {GamePage} page
 * @param {Saves} saves
 */
function goOn(page, saves) {
  const { phase, map, players, rules } = page.reply ?? {};
  const address = new URL(location.href);
  address.hash = "";
  for (const name of ["map", "at", "room"]) address.searchParams.delete(name);
  const player = page.driver === page.solo && phase === "level" && players?.[0];
  if (player && map) {
    address.searchParams.set("map", map);
    const place = [player.x / 2 ** 16, player.y / 2 ** 16, (player.angle * 360) / 2 ** 32];
    address.searchParams.set("at", place.map(Math.round).join(","));
    for (const name of /** @type {const} */ (["skill", "nomonsters", "fast", "respawn"])) {
      if (rules?.[name]) address.searchParams.set(name, String(rules[name]));
      else address.searchParams.delete(name);
    }
  }
  page.driver?.stop();
  saves.handOver();
  // `replace` with the present address would count as a reload, and resume nothing.
  history.replaceState(null, "", "?");
  location.replace(address);
}
