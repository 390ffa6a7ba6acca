// Which key does what. Keys are named by their place (`KeyboardEvent.code`), whatever the layout.

/** @import { Action } from "../api/model.js" */

/** @typedef {Action | "rewind" | "chat" | "scores"} Control */
/** @typedef {Record<string, string[]>} Bindings codes by control */

/**
 * Ctrl and Alt are left alone: with W or an arrow they would close the tab or leave the page. So are
 * F5 and F11, which belong to the browser.
 * @type {[group: string, [Control, string, ...string[]][]][]}
 */
const GROUPS = [
  [
    "Move",
    [
      ["forward", "Forward", "KeyW", "ArrowUp"],
      ["back", "Back", "KeyS", "ArrowDown"],
      ["strafe_left", "Step left", "KeyA"],
      ["strafe_right", "Step right", "KeyD"],
      ["turn_left", "Turn left", "ArrowLeft"],
      ["turn_right", "Turn right", "ArrowRight"],
      ["run", "Run", "ShiftLeft", "ShiftRight"],
      ["strafe", "Turning steps sideways"],
    ],
  ],
  [
    "Fight",
    [
      ["fire", "Fire", "Mouse0", "KeyF"],
      ["use", "Open, use", "KeyE", "Space", "Mouse2"],
      ["next_weapon", "Next weapon", "WheelDown", "KeyQ"],
      ["previous_weapon", "Previous weapon", "WheelUp"],
      ["weapon1", "Fist, chainsaw", "Digit1"],
      ["weapon2", "Pistol", "Digit2"],
      ["weapon3", "Shotgun", "Digit3"],
      ["weapon4", "Chaingun", "Digit4"],
      ["weapon5", "Rocket launcher", "Digit5"],
      ["weapon6", "Plasma rifle", "Digit6"],
      ["weapon7", "BFG", "Digit7"],
    ],
  ],
  [
    "Game",
    [
      ["rewind", "Rewind (hold)", "KeyR"],
      ["automap", "Map", "Tab"],
      ["zoom_in", "Zoom in", "Equal", "NumpadAdd"],
      ["zoom_out", "Zoom out", "Minus", "NumpadSubtract"],
      ["pause", "Pause", "KeyP", "Pause"],
      ["quick_save", "Quick save", "F6"],
      ["quick_load", "Quick load", "F9"],
    ],
  ],
  [
    "Rooms",
    [
      ["chat", "Chat", "KeyT"],
      ["scores", "Scores (hold)", "Backquote"],
    ],
  ],
  [
    "Menus",
    [
      ["menu", "Menu", "Escape"],
      ["confirm", "Choose", "Enter", "NumpadEnter"],
      ["erase", "Go back", "Backspace"],
      ["help", "Help", "F1"],
      ["save_menu", "Save", "F2"],
      ["load_menu", "Load", "F3"],
      ["volume", "Sound volume", "F4"],
      ["end_game", "End game", "F7"],
      ["messages", "Messages on or off", "F8"],
      ["quit", "Quit", "F10"],
      ["detail", "Detail"],
      ["gamma", "Brightness"],
    ],
  ],
];

export const CONTROLS = GROUPS.flatMap(([group, controls]) =>
  controls.map(([control, label, ...codes]) => ({ group, control, label, codes })),
);

/** @returns {Bindings} */
export function defaultBindings() {
  return Object.fromEntries(CONTROLS.map(({ control, codes }) => [control, [...codes]]));
}

/**
 * Bindings as they were stored. A control that they lack, or hold damaged, gets those of its default keys
 * that the player has not given to another.
 * @param {any} stored
 * @returns {Bindings}
 */
export function readBindings(stored) {
  const isCode = (/** @type {unknown} */ code) => typeof code === "string";
  const chosen = CONTROLS.map(({ control }) =>
    Array.isArray(stored?.[control]) ? stored[control].filter(isCode) : null,
  );
  const free = (/** @type {string} */ code) => !chosen.flat().includes(code);
  return Object.fromEntries(
    CONTROLS.map(({ control, codes }, at) => [control, chosen[at] ?? codes.filter(free)]),
  );
}

/**
 * @param {Bindings} bindings
 * @param {string} code
 */
export function controlFor(bindings, code) {
  return CONTROLS.find(({ control }) => bindings[control].includes(code))?.control;
}

/**
 * Puts `code` in the place of one of a control's keys, or after them. A key has one job, so it loses
 * any other.
 * @param {Bindings} bindings
 * @param {Control} control
 * @param {number} index
 * @param {string | null} code null only removes
 * @returns {Bindings}
 */
export function rebind(bindings, control, index, code) {
  const others = Object.entries(bindings).map(([name, codes]) => [
    name,
    codes.filter((kept) => kept !== code),
  ]);
  const own = [...bindings[control]];
  own.splice(index, 1, ...(code ? [code] : []));
  return { ...Object.fromEntries(others), [control]: [...new Set(own)] };
}

/** @type {Record<string, string>} */
const NAMES = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Equal: "=",
  Minus: "-",
  Backquote: "`",
  ShiftLeft: "Shift",
  ShiftRight: "R Shift",
  ControlLeft: "Ctrl",
  ControlRight: "R Ctrl",
  AltLeft: "Alt",
  AltRight: "R Alt",
  NumpadAdd: "Num +",
  NumpadSubtract: "Num -",
  Mouse0: "Click",
  Mouse1: "Mid click",
  Mouse2: "R click",
  Mouse3: "Mouse 4",
  Mouse4: "Mouse 5",
  WheelUp: "Wheel ↑",
  WheelDown: "Wheel ↓",
};

/**
 * What is printed on a key.
 * @param {string} code
 * @param {Map<string, string>} layout characters by code, where the browser tells
 */
export function keyName(code, layout) {
  const printed = code.startsWith("Digit") ? null : layout.get(code)?.toUpperCase();
  return printed ?? NAMES[code] ?? code.replace(/^(Key|Digit)/, "").replace("Numpad", "Num ");
}
