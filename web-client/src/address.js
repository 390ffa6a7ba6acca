// The page's address: the game that it asks for, changes to it, and the browser's Back.

/** @import { NewGame } from "./model.js" */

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

/** @type {(() => void) | null} */
let onBack = null;
/** The history has an extra entry for Back to take away. */
let extra = false;
let goingBack = false;
/** The address as it should be, whichever of the two entries is the current one. */
let wanted = "";

/**
 * Changes the address in place, without loading anything.
 * @param {(url: URL) => void} change
 */
export function changeAddress(change) {
  const url = new URL(goingBack ? wanted : location.href);
  change(url);
  wanted = url.href;
  history.replaceState(history.state, "", url);
}

/**
 * Has the browser's Back call `handler`, in place of leaving the page.
 * @param {(() => void) | null} handler null ends that
 */
export function catchBack(handler) {
  onBack = handler;
  if (goingBack || extra === Boolean(handler)) return;
  wanted = location.href;
  extra = Boolean(handler);
  if (extra) {
    addEventListener("popstate", cameBack);
    history.replaceState({ beneath: true }, "");
    history.pushState(null, "");
  } else {
    goingBack = true;
    history.back();
  }
}

/** @param {PopStateEvent} event also sent when the player follows a link to another fragment */
function cameBack({ state }) {
  const byPlayer = extra;
  if (state?.beneath && (extra || goingBack)) history.replaceState(null, "", wanted);
  extra = goingBack = false;
  if (byPlayer) onBack?.();
  else catchBack(onBack);
}
