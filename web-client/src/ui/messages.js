// Passing messages. What stays true for a while is a notice, in notice.js.

import { button, byId, el } from "./dom.js";

/**
 * A toast stays long enough to be read.
 * @param {string} text
 * @param {{label: string, run: () => unknown}} [offer] a button, which also closes it
 */
export function toast(text, offer) {
  const list = byId("toasts");
  const others = [...list.children].filter((other) => other.firstChild?.textContent !== text);
  const close = button("×", () => item.remove(), "quiet");
  close.ariaLabel = "Dismiss";
  const item = el("div", { className: "toast" }, el("span", {}, text), close);
  if (offer) close.before(button(offer.label, () => (item.remove(), offer.run()), "offer"));
  list.replaceChildren(...others.slice(-2), item);
  setTimeout(() => item.remove(), (offer ? 20_000 : 4000) + 90 * text.length);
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
