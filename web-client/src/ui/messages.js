// Passing messages. What stays true for a while is a notice, in notice.js.

import { button, byId, el } from "./dom.js";

/**
 * A toast stays long enough to be read.
 * @param {string} text
 */
export function toast(text) {
  const list = byId("toasts");
  const others = [...list.children].filter((other) => other.firstChild?.textContent !== text);
  const close = button("×", () => item.remove(), "quiet");
  close.ariaLabel = "Dismiss";
  const item = el("div", { className: "toast" }, el("span", {}, text), close);
  list.replaceChildren(...others.slice(-2), item);
  setTimeout(() => item.remove(), 4000 + 90 * text.length);
}

/**
 * The reason that something which takes a request failed. What `fetch` says means nothing to a player.
 * @param {unknown} error
 */
export function failure(error) {
  return error instanceof TypeError ? "the server cannot be reached" : reason(error);
}

/** @param {unknown} error */
export function reason(error) {
  return (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
}
