// What the page tells the player.

import { button, byId, el } from "./dom.js";

/** @type {string | undefined} */
let noticed;

/**
 * A notice lies over the picture for as long as it is true.
 * @param {{title: string, text?: string, slim?: boolean} | null} notice `slim` leaves the picture clear
 */
export function showNotice(notice) {
  const key = JSON.stringify(notice);
  if (key === noticed) return;
  noticed = key;
  const box = byId("notice");
  box.hidden = !notice;
  box.classList.toggle("slim", notice?.slim === true);
  box.replaceChildren(...(notice ? [el("strong", {}, notice.title), el("span", {}, notice.text ?? "")] : []));
}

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

/** @param {unknown} error */
export function reason(error) {
  return (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
}
