// The fields of the lobby's and a room's forms.

import { el } from "../ui/dom.js";

/**
 * @param {string} name
 * @param {Record<string, string>} choices labels by value
 * @param {string} [chosen]
 */
export function select(name, choices, chosen) {
  const options = Object.entries(choices).map(
    ([value, label]) => new Option(label, value, false, value === chosen),
  );
  return el("select", { name }, ...options);
}

/**
 * @param {string} caption
 * @param {HTMLElement} control
 */
export const field = (caption, control) => el("label", { className: "field" }, caption, control);
