// From the files that a player picked to a game on the shelf, and from there into the page.

import { Store } from "../browser/storage.js";
import { fileText } from "../solo/formats.js";
import { Saves } from "../solo/saves.js";
import { findIwad, IWADS, pickIwad } from "./iwads.js";
import { idOf, shelve, shelvedGames } from "./shelf.js";
import { kindOf, siteOf } from "./tools.js";

/** @import { Info } from "../api/model.js" */
/** @import { Hashed, Iwad, Sorted } from "../engine/loader.js" */
/** @import { Kept, Shelved } from "./shelf.js" */
/** @import { Tell, Tools } from "./tools.js" */

/** @typedef {{iwads: Iwad[], mods: (Sorted & {file: Hashed})[], demos: Hashed[], saves: File[]}} Pile */

const MOST_FILES = 64;
/** The command's limit for one file, and here also for all of them. */
const MOST_MIB = 256;

/** The files are good, but there is no game to lay them over. */
export class NeedsIwad extends Error {}

/**
 * Finds what each file is. Throws the command's refusal of the first that is nothing playable.
 * @param {File[]} files
 * @param {Tools} tools
 * @param {Tell} tell
 */
export async function sortFiles(files, tools, tell) {
  // A WAD comes with its author's notes.
  const others = files.filter(({ name }) => !/\.(txt|md|diz|nfo)$/i.test(name));
  const wanted = others.length ? others : files;
  const large = wanted.find(({ size }) => size > MOST_MIB << 20);
  if (large) throw new Error(`${large.name}: the file is larger than ${MOST_MIB} MiB`);
  if (wanted.length > MOST_FILES || wanted.reduce((sum, { size }) => sum + size, 0) > MOST_MIB << 20) {
    throw new Error(`open at most ${MOST_FILES} files at once, of ${MOST_MIB} MiB in all`);
  }
  /** @type {Pile} */
  const pile = { iwads: [], mods: [], demos: [], saves: [] };
  for (const picked of wanted) {
    const { name } = picked;
    tell(`Reading ${name}`);
    const unreadable = () =>
      Promise.reject(new Error(`${name}: cannot read it. If it is a folder, open its files`));
    const bytes = new Uint8Array(await picked.arrayBuffer().catch(unreadable));
    if (/^\s*\{/.test(fileText(bytes.subarray(0, 64)))) {
      pile.saves.push(picked);
      continue;
    }
    const sorted = await tools.ask("sort", tools.module, { name, bytes });
    pile.iwads.push(...sorted.iwads);
    pile.demos.push(...sorted.demos);
    if (sorted.mods) pile.mods.push({ ...sorted, file: { name, bytes, hash: sorted.hash } });
  }
  return pile;
}

/**
 * Puts a game on the shelf once an engine of its own has started on it. Null if the player thought better of it.
 * @param {Pile} pile
 * @param {Info} info of the game in play
 * @param {Tools} tools
 * @param {Tell} tell
 */
export async function makeGame({ iwads, mods, demos }, info, tools, tell) {
  const mapped = mods.filter(({ game }) => game);
  const choosy = mapped.find(({ game }) => game === "doom2") ?? mapped.at(0);
  const kind = choosy?.game ?? null;
  const hopeless = mods.find(({ unplayable }) => unplayable)?.unplayable;
  if (hopeless) throw new Error(hopeless);

  const iwad = iwads.length ? await pickIwad(iwads, kind) : await findIwad(info, kind, tools, tell);
  if (iwads.length && !iwad) return null;
  if (!iwad || (kind && iwad.game !== kind)) {
    const { game, files } = IWADS[kind ?? kindOf(info)];
    const { name } = (choosy ?? mods[0]).file;
    throw new NeedsIwad(`${name} needs an IWAD for ${game}. Add ${files}`);
  }

  const files = mods.map(({ file }) => file);
  const started = await tools.ask("start", siteOf(info).assets, {
    module: tools.module,
    iwad: iwad.file,
    mods: files,
  });
  const { game } = started.info;
  const before = (await shelvedGames()).find(({ id }) => id === idOf(game))?.demos ?? [];
  /** @type {(file: Kept) => Kept} */
  const kept = ({ name, hash }) => ({ name, hash });
  /** @type {Shelved} */
  const shelved = {
    ...game,
    id: idOf(game),
    iwad: { title: iwad.title, game: iwad.game, file: kept(iwad.file) },
    lender: "lender" in iwad ? /** @type {string | null} */ (iwad.lender) : null,
    mods: files.map(kept),
    demos: [...new Map([...before, ...demos].map((demo) => [demo.hash, kept(demo)])).values()],
    map: started.info.opens_on_map ? started.info.start_map : null,
    time: Date.now(),
  };
  tell("Keeping the files in this browser");
  await shelve(shelved, [iwad.file, ...files, ...demos]).catch((cause) => {
    throw new Error("the browser's storage is full or blocked, and a game is played from there", { cause });
  });
  return shelved;
}

/**
 * Loads the page again on another game, as all that the page holds belongs to one. It goes on where it was left.
 * @param {Shelved | null} game null for the deployment's
 * @param {string} [hash] a link to open there
 */
export function enterGame(game, hash = "") {
  const url = new URL(location.href);
  for (const name of ["game", "map", "at", "room", "watch"]) url.searchParams.delete(name);
  if (game) url.searchParams.set("game", game.id);
  const isNew = game && !new Saves(game, new Store(() => localStorage), new Store(() => sessionStorage)).resumable();
  if (isNew && game.map && !hash) url.searchParams.set("map", game.map);
  url.hash = hash;
  // An address that differs only in its fragment would load nothing.
  if (url.search !== location.search) return location.assign(url);
  history.replaceState(null, "", url);
  location.reload();
}
