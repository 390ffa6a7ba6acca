// Lists that change while the player is using them.

/** @typedef {{key: string, make: () => HTMLElement}} Row the same key means the same row */

/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();

/**
 * Leaves the rows that have not changed alone, so that a click on one lands. If the focus was in a row that goes, it
 * moves to the row that takes its place.
 * @param {HTMLElement} list
 * @param {Row[]} rows in an order that does not change
 * @param {HTMLElement} fallback has the focus if there is none
 */
export function drawRows(list, rows, fallback) {
  const old = [...list.children];
  const focused = old.findIndex((row) => row.contains(document.activeElement));
  for (const row of old) if (!rows.some(({ key }) => key === keys.get(row))) row.remove();
  rows.forEach(({ key, make }, at) => {
    const there = list.children.item(at);
    if (there && keys.get(there) === key) return;
    keys.set(list.insertBefore(make(), there), key);
  });
  while (list.children.length > rows.length) list.lastElementChild?.remove();
  if (focused < 0 || old[focused].isConnected) return;
  (list.children.item(Math.min(focused, rows.length - 1))?.querySelector("button") ?? fallback).focus();
}
