// The side panel. On a phone it is a sheet that stays shut until asked for.

import { byId } from "./dom.js";

/** @type {Map<string, () => unknown>} */
const firstOpens = new Map();
const tabs = () => [...byId("tabs").querySelectorAll("button")];

/** @param {string | null} name null shuts the sheet */
export function openPanel(name) {
  document.body.classList.toggle("sheet", name !== null);
  if (name === null) return;
  for (const tab of tabs()) {
    const chosen = tab.dataset.panel === name;
    tab.ariaSelected = String(chosen);
    byId(`panel-${tab.dataset.panel}`).hidden = !chosen;
  }
  const fill = firstOpens.get(name);
  firstOpens.delete(name);
  fill?.();
}

/**
 * @param {string} name
 * @param {() => unknown} fill called when the panel is first opened
 */
export function onFirstOpen(name, fill) {
  firstOpens.set(name, fill);
}

export function listenToTabs() {
  for (const tab of tabs()) {
    tab.onclick = () => {
      const open = tab.ariaSelected === "true" && document.body.classList.contains("sheet");
      openPanel(open ? null : (tab.dataset.panel ?? null));
    };
  }
  const chosen = () => tabs().find((tab) => tab.ariaSelected === "true")?.dataset.panel ?? null;
  byId("open-sheet").onclick = () => openPanel(chosen());
  byId("shut-sheet").onclick = () => openPanel(null);

  // A control that was clicked gives the keyboard back to the game. One reached by Tab keeps it.
  addEventListener("click", ({ detail, target }) => {
    const focused = document.activeElement;
    const clicked = detail > 0 || (target instanceof HTMLInputElement && target.matches(":hover"));
    const finished = "button, a, summary, [type=checkbox], [type=radio], [type=range]";
    if (clicked && focused instanceof HTMLElement && focused.matches(finished)) focused.blur();
  });
}
