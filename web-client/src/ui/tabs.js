// The side panel. On a phone it is a sheet that stays shut until asked for.

import { catchBack } from "../browser/address.js";
import { giveKeysToGame } from "../browser/focus.js";
import { byId } from "./dom.js";

/** @type {Map<string, () => unknown>} */
const firstOpens = new Map();
/** @type {Map<string | null, number>} How far each panel was scrolled when it was left. */
const scrolled = new Map();
const tabs = () => [...byId("tabs").querySelectorAll("button")];
const chosen = () => tabs().find((tab) => tab.ariaSelected === "true")?.dataset.panel ?? null;

/** @param {string | null} name null shuts the sheet, and gives the keys to the game */
export function openPanel(name) {
  const { classList } = document.body;
  // An embedded page has no panels, and by touch it would pause behind one.
  if (classList.contains("embed")) return giveKeysToGame();
  const scroller = /** @type {HTMLElement} */ (byId("panel-play").parentElement);
  if (scroller.offsetParent) scrolled.set(chosen(), scroller.scrollTop);
  classList.toggle("sheet", name !== null);
  catchBack(name !== null && classList.contains("touch") ? () => openPanel(null) : null);
  if (name === null) return giveKeysToGame();
  // Full screen shows no panel.
  if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
  for (const tab of tabs()) {
    tab.ariaSelected = String(tab.dataset.panel === name);
    byId(`panel-${tab.dataset.panel}`).hidden = tab.dataset.panel !== name;
  }
  scroller.scrollTop = scrolled.get(name) ?? 0;
  const fill = firstOpens.get(name);
  firstOpens.delete(name);
  fill?.();
}

/**
 * @param {string} name
 * @param {() => unknown} fill called when the panel is first opened, or now if it is open
 */
export function onFirstOpen(name, fill) {
  if (chosen() === name) fill();
  else firstOpens.set(name, fill);
}

export function listenToTabs() {
  for (const tab of tabs()) {
    tab.onclick = () => {
      const open = tab.ariaSelected === "true" && document.body.matches(".touch.sheet");
      openPanel(open ? null : (tab.dataset.panel ?? null));
    };
  }
  byId("open-sheet").onclick = () => openPanel(chosen());
  byId("shut-sheet").onclick = () => openPanel(null);
}
