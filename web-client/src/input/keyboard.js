import { controlFor } from "./bindings.js";

/** @import { Preferences } from "../settings.js" */
/** @import { Controls } from "./controls.js" */

/** `.` stands for any character. */
const CHEATS = [
  "iddqd",
  "idkfa",
  "idfa",
  "idclip",
  "idspispopd",
  "idchoppers",
  "idbehold.",
  "idclev..",
  "idmus..",
  "idmypos",
  "iddt",
];
/** Controls that a held key repeats in a menu. */
const REPEATING = ["forward", "back", "turn_left", "turn_right", "strafe_left", "strafe_right", "erase"];

/**
 * Whether the last of these characters goes on with a cheat. Its key then only types: the P of
 * `idclip` must not pause, nor the R of `idchoppers` rewind.
 * @param {string} typed
 */
export function inCheat(typed) {
  const tail = typed.toLowerCase().slice(typed.toLowerCase().lastIndexOf("id"));
  const begins = (/** @type {string} */ cheat) =>
    [...tail].every((c, at) => cheat[at] === c || cheat[at] === ".");
  return tail.length > 1 && CHEATS.some(begins);
}

/**
 * The character that a key gives the game, which knows only ASCII. A Cyrillic or Greek keyboard types
 * the Latin letter in the same place.
 * @param {{key: string, code: string}} event
 */
export function typedBy({ key, code }) {
  if (/^[ -~]$/.test(key)) return key;
  return key.length === 1 ? (/^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase() ?? "") : "";
}

/**
 * Whether a key belongs to the page's own fields and buttons.
 * @param {KeyboardEvent} event
 */
function forThePage({ target, code }) {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input, select, textarea")) return true;
  return target.matches("button, a, summary") && ["Tab", "Enter", "Space"].includes(code);
}

/**
 * @param {Controls} controls
 * @param {Preferences} preferences
 */
export function listenToKeyboard(controls, preferences) {
  let typed = "";

  addEventListener("keydown", (event) => {
    if (forThePage(event) || event.defaultPrevented) return;
    const { code, repeat } = event;
    const { bindings } = preferences;
    const { menu, typing, automap, title } = controls.game.view();
    // Tab is the map, so this is the keyboard's way out to the rest of the page.
    if (code === "Tab" && event.shiftKey && (menu || title)) return;
    const bound = (/** @type {string} */ key) =>
      controlFor(bindings, `${key}Left`) ?? controlFor(bindings, `${key}Right`);
    const shortcut = event.metaKey || (event.ctrlKey && !bound("Control")) || (event.altKey && !bound("Alt"));
    if (shortcut && !event.getModifierState("AltGraph")) return;

    const text = typedBy(event);
    const control = controlFor(bindings, code);
    if (control || text) event.preventDefault();
    if (text && !repeat) typed = typed.slice(-15) + text;
    const onlyText = text && (typing || inCheat(typed) || (automap && !menu && text === "f"));
    if (control && !onlyText && !(control === "rewind" && menu)) {
      if (repeat && menu && REPEATING.includes(control)) controls.release(code);
      if (!repeat || REPEATING.includes(control)) controls.press(code, control);
    }
    if (text && (!repeat || typing)) controls.game.send({ text });
  });

  addEventListener("keyup", ({ code, key }) => {
    // macOS reports no key as released while Command is down.
    if (key === "Meta") controls.releaseAll();
    else controls.release(code);
  });
  addEventListener("blur", () => controls.releaseAll());
  document.addEventListener("visibilitychange", () => controls.releaseAll());
}
