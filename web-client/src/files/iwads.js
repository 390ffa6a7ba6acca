// Which IWAD a player's PWADs and patches go over.

import { addressOf } from "../browser/home.js";
import { isMissing, readWhole } from "../net/reading.js";
import { choose } from "../ui/ask.js";
import { fetchKept, idOf, shelvedGames } from "./shelf.js";
import { kindOf, siteOf } from "./tools.js";

/** @import { Info } from "../api/model.js" */
/** @import { Iwad, Kind } from "../engine/loader.js" */
/** @import { Tell, Tools } from "./tools.js" */

/** A WAD's header: its mark, the number of its lumps, and where their list is. */
const HEADER_BYTES = 12;
const ENTRY_BYTES = 16;

export const IWADS = {
  doom: { game: "Doom", files: "freedoom1.wad, which is free, or doom.wad" },
  doom2: { game: "Doom II", files: "freedoom2.wad, which is free, or doom2.wad" },
};

/**
 * One of those that came with the files. Null if the player will not say which.
 * @param {Iwad[]} iwads
 * @param {Kind | null} kind what the files' maps are for
 */
export async function pickIwad(iwads, kind) {
  const fitting = iwads.filter(({ game }) => game === kind);
  const choices = fitting.length ? fitting : iwads;
  if (choices.length === 1) return choices[0];
  const words = { title: "Which game?", text: "These files hold several whole games.", no: "Cancel" };
  const titles = choices.map(({ title }) => title);
  const labels = new Set(titles).size === titles.length ? titles : choices.map(({ file }) => file.name);
  return choices[await choose(words, labels)] ?? null;
}

/**
 * That of the game in play, else the deployment's, else the newest on the shelf. Null if none fits.
 * @param {Info} info
 * @param {Kind | null} kind
 * @param {Tools} tools
 * @param {Tell} tell
 * @returns {Promise<Iwad & {lender: string | null} | null>}
 */
export async function findIwad(info, kind, tools, tell) {
  const site = siteOf(info);
  const wanted = kind ?? kindOf(info);
  const games = (await shelvedGames()).filter(({ iwad }) => iwad.game === wanted);
  const near =
    games.find(({ id }) => info.own && id === idOf(info.game)) ??
    games.find(({ lender }) => lender === site.game.identity);
  const published = site.assets.iwad;
  const bytes = !near && published && kindOf(site) === wanted && (await download(published, tell));
  if (bytes) {
    const [iwad] = (await tools.ask("sort", tools.module, { name: "iwad.wad", bytes })).iwads;
    if (iwad) return { ...iwad, file: { ...iwad.file, name: iwad.title }, lender: site.game.identity };
  }
  const game = near ?? games[0];
  return game ? { ...game.iwad, file: await fetchKept(game.iwad.file), lender: game.lender } : null;
}

/**
 * The deployment's IWAD, or null if its host has lost it.
 * @param {string} route
 * @param {Tell} tell
 */
async function download(route, tell) {
  const what = "Fetching this site's IWAD";
  tell(what);
  const response = await fetch(addressOf(route));
  if (isMissing(response)) return null;
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  let [done, total] = [0, 0];
  return readWhole(response.body, (chunk) => {
    // The response gives only the compressed size, but a WAD ends with its list of lumps.
    if (done === 0 && chunk.length >= HEADER_BYTES) {
      const header = new DataView(chunk.buffer, chunk.byteOffset);
      total = header.getUint32(8, true) + ENTRY_BYTES * header.getUint32(4, true);
    }
    done += chunk.length;
    tell(what, total ? done / total : undefined);
  });
}
