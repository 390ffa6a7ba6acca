// The keys in sight under the picture, and the panel that changes them.

import { CONTROLS, defaultBindings, keyName, rebind } from "../input/bindings.js";
import { button, byId, el } from "./dom.js";

/** @import { Control } from "../input/bindings.js" */
/** @import { Settings } from "../settings.js" */

/** @type {[string, Control[]][]} */
const LEGEND = [
  ["Move", ["forward", "strafe_left", "back", "strafe_right"]],
  ["Turn", ["turn_left", "turn_right"]],
  ["Fire", ["fire"]],
  ["Use", ["use"]],
  ["Run", ["run"]],
  ["Map", ["automap"]],
  ["Rewind", ["rewind"]],
  ["Menu", ["menu"]],
];
const MOST_KEYS = 3;

/** @param {Settings} settings */
export function controlsPanel(settings) {
  /** @type {Map<string, string>} */
  let layout = new Map();

  const drawLegend = () => {
    const { bindings } = settings.values;
    const items = LEGEND.map(([label, controls]) => {
      const codes = controls.flatMap((control) => bindings[control].slice(0, control === "fire" ? 2 : 1));
      const className = controls[0] === "rewind" ? "solo-only" : "";
      return el(
        "li",
        { className },
        ...codes.map((code) => el("kbd", {}, keyName(code, layout))),
        el("span", {}, label),
      );
    });
    byId("legend").replaceChildren(...items);
  };

  /**
   * @param {Control} control
   * @param {number} index
   * @param {string} label
   */
  const keyButton = (control, index, label) => {
    const key = button(
      label,
      async () => {
        key.textContent = "Press…";
        key.classList.add("listening");
        const code = await nextCode(key);
        // Escape backs out, but for the one control that it is right for.
        if (code === undefined || (code === "Escape" && control !== "menu")) return draw();
        const bindings = rebind(settings.values.bindings, control, index, code === "Delete" ? null : code);
        settings.update({ bindings });
      },
      label === "+" ? "key add" : "key",
    );
    key.dataset.bind = `${control}:${index}`;
    return key;
  };

  const draw = () => {
    drawLegend();
    const rows = CONTROLS.flatMap(({ group, control, label }, at) => {
      const codes = settings.values.bindings[control];
      const labels = [
        ...codes.map((code) => keyName(code, layout)),
        ...(codes.length < MOST_KEYS ? ["+"] : []),
      ];
      const keys = labels.map((name, index) => keyButton(control, index, name));
      const row = el("div", { className: "binding" }, el("span", {}, label), ...keys);
      return group === CONTROLS[at - 1]?.group ? [row] : [el("h4", {}, group), row];
    });
    byId("bindings").replaceChildren(...rows);
  };

  settings.watch(draw);
  byId("reset-keys").onclick = () => settings.update({ bindings: defaultBindings() });
  for (const name of /** @type {const} */ (["sensitivity", "volume", "alwaysRun"])) {
    const input = /** @type {HTMLInputElement} */ (byId(name));
    const value = settings.values[name];
    if (typeof value === "boolean") input.checked = value;
    else input.valueAsNumber = value;
    input.oninput = () =>
      settings.update({ [name]: typeof value === "boolean" ? input.checked : input.valueAsNumber });
  }

  // Only Chromium tells what the keys are called, and only over HTTPS.
  const { keyboard } = /** @type {{keyboard?: {getLayoutMap(): Promise<typeof layout>}}} */ (navigator);
  keyboard?.getLayoutMap().then(
    (found) => {
      layout = found;
      draw();
    },
    () => {},
  );
}

/**
 * The next key, or the next click or scroll on `key`. Undefined after a click anywhere else.
 * @param {HTMLElement} key
 * @returns {Promise<string | undefined>}
 */
function nextCode(key) {
  const listening = new AbortController();
  const options = { capture: true, passive: false, signal: listening.signal };
  return new Promise((resolve) => {
    /** @type {(event: Event, code: string) => void} */
    const take = (event, code) => {
      const meant = event instanceof KeyboardEvent || event.target === key;
      if (meant) event.preventDefault();
      listening.abort();
      resolve(meant ? code : undefined);
    };
    addEventListener("keydown", (event) => take(event, event.code), options);
    addEventListener("wheel", (event) => take(event, event.deltaY < 0 ? "WheelUp" : "WheelDown"), options);
    addEventListener("mouseup", (event) => take(event, `Mouse${event.button}`), options);
    addEventListener("contextmenu", (event) => event.preventDefault(), options);
  });
}
