// The form for a new room.

import { el } from "../ui/dom.js";
import { field, select } from "./fields.js";
import { profile } from "./profile.js";
import { ABOUT_REFEREE, MAX_NAME, MODES, roomNameOf, SKILLS } from "./words.js";

/** @import { Rules } from "./protocol.js" */

const MAX_LIMIT = 999;

/** @param {string} name */
const limit = (name) =>
  el("input", { name, type: "number", min: "0", max: String(MAX_LIMIT), placeholder: "None" });

/**
 * Brings a field with a bad value into sight, which a browser does not do for one that is folded away.
 * @param {HTMLInputElement} input
 * @param {HTMLElement} problem
 */
function complain(input, problem) {
  const label = /** @type {HTMLElement} */ (input.closest("label"));
  problem.textContent = `${label.textContent} must be a whole number from 0 to ${MAX_LIMIT}, or empty.`;
  label.after(problem);
  label.closest("details")?.setAttribute("open", "");
  input.focus();
  problem.scrollIntoView({ block: "nearest" });
}

/**
 * @param {{maps: string[], start_map: string}} game
 * @param {(rules: Partial<Rules>) => void} create
 */
export function roomForm({ maps, start_map }, create) {
  const mode = select("mode", MODES);
  const monsters = el("input", { name: "monsters", type: "checkbox", checked: true });
  const fragLimit = limit("frag_limit");
  const frags = field("Frag limit", fragLimit);
  const problem = el("p", { className: "card problem", role: "alert" });
  frags.hidden = fragLimit.disabled = true;
  mode.onchange = () => (frags.hidden = fragLimit.disabled = monsters.checked = mode.value === "coop");
  const form = el(
    "form",
    { id: "room-form", className: "stack", noValidate: true, oninput: () => problem.remove() },
    field(
      "Room name",
      el("input", { name: "name", maxLength: MAX_NAME, autocomplete: "off", placeholder: "Optional" }),
    ),
    field("Mode", mode),
    field("Map", select("map", Object.fromEntries(maps.map((map) => [map, map])), start_map)),
    field("Private: by link only", el("input", { name: "private", type: "checkbox" })),
    field("Refereed", el("input", { name: "refereed", type: "checkbox" })),
    el("p", { className: "hint" }, ABOUT_REFEREE),
    el(
      "details",
      {},
      el("summary", {}, "More rules"),
      el(
        "div",
        { className: "stack" },
        field("Skill", select("skill", SKILLS, "3")),
        field("Seats", select("seats", { 2: "2", 3: "3", 4: "4" }, "4")),
        frags,
        field("Minutes a level", limit("time_limit")),
        field("Monsters", monsters),
        field(
          "A late player",
          select("lockstep_ms", { 0: "Holds up nobody", 250: "Gets ¼ second", 1000: "Gets 1 second" }),
        ),
        field("Messages a second", select("tics_per_message", { 1: "35", 2: "17", 3: "12", 5: "7" })),
      ),
    ),
    el("button", { type: "submit" }, "Create a room"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const bad = form.querySelector("input[type=number]:invalid");
    if (bad instanceof HTMLInputElement) return complain(bad, problem);
    const values = new FormData(form);
    const texts = ["name", "mode", "map"].map((name) => [name, values.get(name)]);
    const numbers = ["skill", "seats", "frag_limit", "time_limit", "lockstep_ms", "tics_per_message"];
    const chosen = Object.fromEntries([...texts, ...numbers.map((name) => [name, Number(values.get(name))])]);
    chosen.name ||= roomNameOf(profile.name);
    create({ ...chosen, refereed: values.has("refereed"), private: values.has("private"), nomonsters: !monsters.checked });
  };
  return form;
}
