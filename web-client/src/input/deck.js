// The touch controls' markup. style/touch.css lays it out, and shows the parts that suit the moment.

import { button, byId, el } from "../ui/dom.js";

/** @import { Control } from "../settings/bindings.js" */

const SVG = "http://www.w3.org/2000/svg";
const ARROW = "m5 15 7-7 7 7";

/** @type {Partial<Record<Control, string>>} Outlines on a square of 24. */
const ICONS = {
  menu: "M4 6h16M4 12h16M4 18h16",
  automap: "m3 6 6-2 6 2 6-2v14l-6 2-6-2-6 2zm6-2v14m6-12v14",
  rewind: "M11 6v12l-8-6zm10 0v12l-8-6z",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  scores: "M5 20v-8m7 8V4m7 16V9",
  zoom_in: "M5 12h14M12 5v14",
  zoom_out: "M5 12h14",
  next_weapon: "M4 8h15l-4-4m5 12H5l4 4",
  forward: ARROW,
  back: ARROW,
  turn_left: ARROW,
  turn_right: ARROW,
};

/**
 * @param {Control} control
 * @param {string} label
 * @param {string} [className]
 */
function key(control, label, className = "") {
  const element = el("button", { type: "button", className }, el("span", {}, label));
  element.dataset.control = control;
  const outline = ICONS[control];
  if (outline) {
    const icon = element.insertBefore(document.createElementNS(SVG, "svg"), element.firstChild);
    icon.setAttribute("viewBox", "0 0 24 24");
    icon.setAttribute("aria-hidden", "true");
    icon.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", outline);
  }
  return element;
}

/** @type {(className: string, ...children: (Node | string)[]) => HTMLElement} */
const group = (className, ...children) => el("div", { className }, ...children);

export function buildDeck() {
  const knob = el("div", { id: "knob" }, "Move");
  const ring = el("div", { id: "stick" }, knob);
  const walk = el("div", { id: "walk", className: "playing" }, ring);
  const look = el("div", { id: "look", className: "playing" }, el("span", {}, "Drag to turn"));
  const name = el("input", {
    id: "save-name",
    ariaLabel: "A new name for the save",
    placeholder: "New name",
    autocomplete: "off",
    enterKeyHint: "done",
  });
  name.dataset.inGame = "";
  const cancel = button("Cancel", () => {});
  const save = el("button", { className: "primary" }, "Save");
  const naming = el("form", { className: "naming" }, name, cancel, save);
  const deck = byId("deck");
  deck.replaceChildren(
    walk,
    look,
    group(
      "tools",
      key("menu", "Menu"),
      key("automap", "Map", "playing"),
      key("rewind", "Rewind", "playing solo-only"),
      key("chat", "Chat", "playing room-only"),
      key("scores", "Scores", "playing room-only"),
    ),
    group("zoom", key("zoom_out", "Out"), key("zoom_in", "In")),
    group("actions playing", key("next_weapon", "Weapon"), key("use", "Use"), key("fire", "Fire", "big")),
    group(
      "cross choosing",
      key("forward", "Up"),
      key("turn_left", "Left"),
      key("turn_right", "Right"),
      key("back", "Down"),
    ),
    group("actions choosing", key("erase", "Back"), key("confirm", "OK", "big")),
    naming,
  );
  byId("overlay").append(el("p", { className: "badge revive" }, "Tap Use to try again"));
  const keys = /** @type {HTMLElement[]} */ ([...deck.querySelectorAll("[data-control]")]);
  return { walk, ring, knob, look, keys, naming, name, cancel };
}
