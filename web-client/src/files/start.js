// Starts the page on a game from the shelf, which its address names. The engine in the page then does all that a
// host would.

import { changeAddress } from "../browser/address.js";
import { engineOf } from "../engine/index.js";
import { reason, toast } from "../ui/messages.js";
import { reviewNotice } from "../ui/notice.js";
import { fetchKept, shelvedGames } from "./shelf.js";
import { fetchTools } from "./tools.js";

/** @import { Info } from "../api/model.js" */

/**
 * Null, with a message to the player, if the deployment's game must do.
 * @param {Info} site
 * @param {URLSearchParams} query loses what was meant for a game that cannot be started
 */
export async function startOwnGame(site, query) {
  const game = (await shelvedGames()).find(({ id }) => id === query.get("game"));
  let tools;
  try {
    if (!game) throw new Error("it is not on this browser's shelf. Open its files to play it");
    tools = await fetchTools(site, (what, share) => {
      const text = share === undefined ? `${what}…` : `${what}: ${Math.floor(100 * share)}%`;
      reviewNotice({ game: () => ({ title: game.title, text }) });
    });
    const [iwad, ...mods] = await Promise.all([game.iwad.file, ...game.mods].map(fetchKept));
    const started = await tools.ask("start", site.assets, { module: tools.module, iwad, mods, isShelved: true });
    /** @type {Info} */
    const info = {
      ...started.info,
      // The player brought these files, and is told which they are.
      title: started.info.game.title,
      author: null,
      // The deployment lacks this game, so it has no rooms for it and no changes to it.
      settings: { ...site.settings, rooms: null, watch: false },
      assets: { ...started.info.assets, synth: site.assets.synth },
      own: { site, warnings: started.warnings },
    };
    return { info, stepper: engineOf(tools.ask) };
  } catch (error) {
    tools?.stop();
    toast(`${game?.title ?? "The game in this address"} cannot be started: ${reason(error)}.`);
    for (const name of ["game", "map", "at"]) {
      query.delete(name);
      changeAddress((url) => url.searchParams.delete(name));
    }
    return null;
  }
}
