// Who has the player's attention: the game, or something of the page's. This alone decides where a key
// goes, whether the pointer may be captured, and whether a game played alone may run.

const TEXT_FIELD =
  "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=file], [readonly])";
const PRESSING = ["Tab", "Enter", "NumpadEnter", "Space"];
const CHOOSING = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageUp", "PageDown"];

/** The last thing that moved the focus was a mouse or a finger. */
let pointed = false;
let away = false;
/** @type {((away: boolean) => void)[]} */
const watchers = [];

/** How many prompts of the page's are waiting for an answer, apart from dialogs. */
let prompts = 0;

const asking = () => document.querySelector("dialog[open]") !== null;

/**
 * Whether a key belongs to the page. A text field or a question takes every key. Any other control takes
 * only those that work it, and only if the keyboard led there.
 * @param {KeyboardEvent} event
 */
export function isForPage({ target, code }) {
  if (asking()) return true;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches(TEXT_FIELD)) return true;
  if (!target.matches("button, a, summary, select, input")) return false;
  if (pointed && target.matches("select, input")) return false;
  const chooses = target.matches("select, input:not([type=checkbox])");
  return PRESSING.includes(code) || code.startsWith("Shift") || (chooses && CHOOSING.includes(code));
}

export function giveKeysToGame() {
  if (!asking() && document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/**
 * Calls `watcher` when the player loses the game's controls to the page, and when they are back.
 * @param {(away: boolean) => void} watcher
 */
export function watchAttention(watcher) {
  watchers.push(watcher);
  if (away) watcher(away);
}

/**
 * The player is away from the game until a prompt has its answer.
 * @template T
 * @param {Promise<T>} answer
 */
export async function whilePrompting(answer) {
  prompts += 1;
  review();
  try {
    return await answer;
  } finally {
    prompts -= 1;
    review();
  }
}

function review() {
  const field = document.activeElement;
  // A field marked `data-in-game` types into the game, which must run to show it.
  const writing = Boolean(field?.matches(TEXT_FIELD) && !field.matches("[data-in-game]"));
  // By touch, an open panel takes the place of the controls.
  const now = asking() || prompts > 0 || writing || document.body.matches(".touch.sheet");
  if (now === away) return;
  away = now;
  for (const watcher of watchers) watcher(away);
}

export function listenToFocus() {
  addEventListener("mousedown", () => (pointed = true), true);
  addEventListener("keydown", ({ code }) => code === "Tab" && (pointed = false), true);
  addEventListener("keydown", (event) => {
    if (event.code !== "Escape" || event.isComposing || asking()) return;
    if (!(event.target instanceof HTMLElement && event.target.matches(TEXT_FIELD))) return;
    giveKeysToGame();
  });
  // A control that was clicked has done its job. A list stays focused, or it would shut.
  addEventListener("click", () => {
    if (!pointed || document.activeElement?.matches(`select, [readonly], ${TEXT_FIELD}`)) return;
    giveKeysToGame();
  });
  for (const type of ["focusin", "focusout"]) addEventListener(type, () => queueMicrotask(review));
  // A focused field that is removed or hidden reports nothing, so every input is a reason to look.
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, review, true);
  new MutationObserver(review).observe(document.body, { attributeFilter: ["class"], childList: true });
}
