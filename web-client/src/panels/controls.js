// The keys in sight under the picture, and the panel that explains and changes the controls.

import { whilePrompting } from "../browser/focus.js";
import { controlFor, CONTROLS, defaultBindings, keyName, rebind } from "../settings/bindings.js";
import { button, byId, el } from "../ui/dom.js";
import { toast } from "../ui/messages.js";
import { askForCode } from "./binding-prompt.js";

/** @import { Bindings, Control } from "../settings/bindings.js" */
/** @import { Settings } from "../settings/settings.js" */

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

const TOUCH_HELP = [
  ["Move", "Put your left thumb down and slide it. Slide further to run."],
  ["Turn", "Drag on the picture, on the right side, or from Fire."],
  ["Use", "Opens doors, works switches, and brings you back after a death."],
  ["Map", "Shows the map, with buttons to zoom it."],
  ["Rewind", "Hold it to go back in time. In a room, Chat and Scores take its place."],
  ["Menus", "Tap an item, or use the arrows. At a question, OK is yes and Back is no."],
];
const TURNING_HELP =
  "For the mouse, the right stick and dragging. Keys turn at DOOM's own speed, and faster with Run.";
const GAMEPAD_HELP =
  "The left stick moves and the right one turns. The right trigger fires, A uses, the bumpers change " +
  "weapon, Y rewinds, Back shows the map and Start the menu. In a menu, A is yes and B is no.";
const UNKEPT = "The browser's storage is full or blocked, so this setting lasts only while the page is open.";

/** @type {Map<string, string>} What is printed on the keys, where the browser tells. */
let layout = new Map();

/** @param {string} text */
const hint = (text) => el("p", { className: "hint" }, text);
/** @param {Control} wanted */
const labelOf = (wanted) => CONTROLS.find(({ control }) => control === wanted)?.label ?? wanted;

/** @param {Settings} settings */
export function controlsPanel(settings) {
  const list = el("div", { id: "bindings" });
  const help = TOUCH_HELP.flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)]);
  const reset = button("Reset the keys", () => settings.update({ bindings: defaultBindings() }));
  byId("panel-controls").replaceChildren(
    field(settings, "sensitivity", "Turning speed", { type: "range", min: "1", max: "20" }),
    hint(TURNING_HELP),
    field(settings, "volume", "Volume", { type: "range", min: "0", max: "100", step: "5" }),
    field(settings, "alwaysRun", "Always run", { type: "checkbox" }),
    el("h3", { className: "touch-only" }, "Touch"),
    el("dl", { id: "touch-help", className: "hint touch-only" }, ...help),
    el("h3", {}, "Keys"),
    hint("Choose a key to change or remove it, or + to add one."),
    list,
    Object.assign(reset, { id: "reset-keys" }),
    el("h3", {}, "Gamepad"),
    hint(GAMEPAD_HELP),
  );

  let drawn = "";
  const draw = () => {
    const { bindings } = settings.values;
    const wanted = JSON.stringify([bindings, layout.size]);
    if (wanted === drawn) return;
    drawn = wanted;
    drawLegend(bindings);
    list.replaceChildren(...bindingRows(settings));
  };
  settings.watch(draw);
  settings.onunkept = () => toast(UNKEPT);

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
 * @param {Settings} settings
 * @param {"sensitivity" | "volume" | "alwaysRun"} name
 * @param {string} label
 * @param {Partial<HTMLInputElement>} properties
 */
function field(settings, name, label, properties) {
  const input = el("input", { id: name, ...properties });
  const property = input.type === "checkbox" ? "checked" : "valueAsNumber";
  settings.watch((values) => Object.assign(input, { [property]: values[name] }));
  input.oninput = () => settings.update({ [name]: input[property] });
  return el("label", { className: "field" }, label, input);
}

/** @param {Bindings} bindings */
function drawLegend(bindings) {
  const items = LEGEND.map(([label, controls]) => {
    const codes = controls.flatMap((control) => bindings[control].slice(0, control === "fire" ? 2 : 1));
    const keys = codes.map((code) => el("kbd", {}, keyName(code, layout)));
    const className = controls[0] === "rewind" ? "solo-only" : "";
    return el("li", { className }, ...keys, el("span", {}, label));
  });
  byId("legend").replaceChildren(...items);
}

/** @param {Settings} settings */
function bindingRows(settings) {
  return CONTROLS.flatMap(({ group, control, label }, at) => {
    const codes = settings.values.bindings[control];
    const places = codes.length < MOST_KEYS ? [...codes, null] : codes;
    const keys = places.map((code, index) => {
      const change = () => key.classList.contains("listening") || changeKey(settings, control, code, key);
      const key = button(code ? keyName(code, layout) : "+", change, code ? "key" : "key add");
      key.dataset.bind = `${control}:${index}`;
      return key;
    });
    const row = el("div", { className: "binding" }, el("span", {}, label), ...keys);
    return group === CONTROLS[at - 1]?.group ? [row] : [el("h4", {}, group), row];
  });
}

/**
 * @param {Settings} settings
 * @param {Control} control
 * @param {string | null} old null adds a key
 * @param {HTMLElement} key its button
 */
async function changeKey(settings, control, old, key) {
  const label = labelOf(control);
  // Escape backs out, but for the one control that it is right for.
  const asked = askForCode(key, { label, takesEscape: control === "menu", removable: old !== null });
  const code = await whilePrompting(asked);
  if (code === undefined) return;
  const focused = key.matches(":focus-visible");
  settings.refresh();
  const before = settings.values.bindings;
  const index = old && before[control].includes(old) ? before[control].indexOf(old) : before[control].length;
  const bindings = rebind(before, control, index, code);
  settings.update({ bindings });
  const redrawn = document.querySelector(`[data-bind^="${control}:"]`);
  if (focused && redrawn instanceof HTMLElement) redrawn.focus();

  const loser = code && controlFor(before, code);
  if (!loser || loser === control) return;
  const left = bindings[loser].map((kept) => keyName(kept, layout)).join(", ");
  const rest = left ? `which keeps ${left}` : "which has no key left";
  toast(`${keyName(code, layout)} is now for “${label}”, and no longer for “${labelOf(loser)}”, ${rest}.`);
}
