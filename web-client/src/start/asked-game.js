// The game that the page's address asks for.

/** @import { NewGame } from "../api/model.js" */

/**
 * A value that makes no sense is left out, and named in `complaints`.
 * @param {URLSearchParams} query
 * @param {string[]} maps
 */
export function askedGame(query, maps) {
  /** @type {NewGame} */
  const game = {};
  const complaints = [];
  const map = query.get("map")?.trim().toUpperCase();
  if (map && maps.includes(map)) game.map = map;
  else if (map)
    complaints.push(
      `This game has no map ${map.slice(0, 16)}. Its maps run from ${maps[0]} to ${maps.at(-1)}.`,
    );

  for (const [name, least, most] of /** @type {const} */ ([
    ["skill", 1, 5],
    ["seed", 0, 255],
  ])) {
    const text = query.get(name)?.trim();
    if (!text) continue;
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) game[name] = Number(text);
    else complaints.push(`The ${name} must be a number from ${least} to ${most}.`);
  }
  for (const name of /** @type {const} */ (["nomonsters", "fast", "respawn", "record"])) {
    if (query.has(name)) game[name] = !/^(0|false|no|off)$/i.test(query.get(name) ?? "");
  }
  const at = query.get("at")?.split(",").map(Number);
  const isPlace = at && [2, 3].includes(at.length) && at.every((value) => value === (value << 16) >> 16);
  if (at && !(isPlace && game.map)) complaints.push("A place needs a map, and whole numbers: ?map=E1M1&at=X,Y,DEGREES.");
  return { game, complaints, start: isPlace ? { x: at[0], y: at[1], angle: at[2] ?? 0 } : null };
}
