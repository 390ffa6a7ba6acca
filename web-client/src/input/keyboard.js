import { giveKeysToGame, isForPage } from "../browser/focus.js";
import { controlFor } from "../settings/bindings.js";

/** @import { Preferences } from "../settings/settings.js" */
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
/** Controls that choose in a menu. Bound to Y or N, they must not swallow the answer to a question. */
const CHOOSING = ["fire", "use", "confirm"];
/** Controls that the title answers with a menu, or that only change others. The rest would do nothing there, or act unseen. */
const AT_TITLE = /^(menu|confirm|help|save_menu|load_menu|volume|quick_load|quit|run|strafe)$/;
/** Keys that only change others, or that the browser has a use for. */
const NOT_A_PRESS = /^(Shift|Control|Alt|Meta|OS|CapsLock|F\d|Audio|Media|PrintScreen)/;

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
 * The nearest to a text in the game's font, which has no accents or curled quotes. Other letters stay as they are.
 * @param {string} text
 */
export function unaccented(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/**
 * @param {Controls} controls
 * @param {Preferences} preferences
 */
export function listenToKeyboard(controls, preferences) {
  let typed = "";

  addEventListener("keydown", (event) => {
    if (isForPage(event) || event.defaultPrevented) return;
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
    if (control || text) {
      event.preventDefault();
      giveKeysToGame();
    }
    if (!control && !repeat && !NOT_A_PRESS.test(code)) controls.game.wake();
    // "Press a key" means any key.
    const foreign = control ? !AT_TITLE.test(control) : !NOT_A_PRESS.test(code);
    if (title && !menu && foreign) return repeat || controls.click(0, 0);

    if (text && !repeat) typed = typed.slice(-15) + text;
    const answer = menu && /^[yn]$/i.test(text) && CHOOSING.includes(control ?? "");
    const onlyText = text && (typing || answer || inCheat(typed) || (automap && !menu && text === "f"));
    if (control && !onlyText && !(control === "rewind" && menu)) {
      if (repeat && menu && REPEATING.includes(control)) controls.release(code);
      if (!repeat || REPEATING.includes(control)) controls.press(code, control);
    }
    // A key that has just opened a text field types nothing here.
    if (document.activeElement !== document.body) return;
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
