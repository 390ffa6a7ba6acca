// Lumps of the game data. Their addresses are immutable, so the browser's cache keeps them.

/** @import { Info } from "../model.js" */

/**
 * Resolves to null if the game has no such lump, and rejects if asking again might help.
 * @param {Info} info
 * @param {string} name
 */
export async function fetchLump(info, name) {
  const response = await fetch(info.assets.lumps + encodeURIComponent(name.toUpperCase()));
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
