// Changes to the page's address, and the browser's Back.

import { ifAllowed } from "./optional.js";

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
  ifAllowed(() => history.replaceState(history.state, "", url));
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
    extra = ifAllowed(addEntry) ?? false;
  } else {
    goingBack = true;
    history.back();
  }
}

function addEntry() {
  history.replaceState({ beneath: true }, "");
  history.pushState(null, "");
  return true;
}

/** @param {PopStateEvent} event also sent when the player follows a link to another fragment */
function cameBack({ state }) {
  const byPlayer = extra;
  if (state?.beneath && (extra || goingBack)) history.replaceState(null, "", wanted);
  extra = goingBack = false;
  if (byPlayer) onBack?.();
  else catchBack(onBack);
}
