// Asks what a control is to be bound to. The left button and the wheel are chosen from a list, so that
// clicking and scrolling around the panel never binds anything.

import { keyName } from "../settings/bindings.js";
import { button, el } from "../ui/dom.js";

const POINTER_CODES = ["Mouse0", "Mouse1", "Mouse2", "WheelUp", "WheelDown"];

/**
 * Why a key cannot be bound, if it cannot.
 * @param {KeyboardEvent} event
 */
function objection({ code }) {
  if (/^(Meta|OS)/.test(code)) return "That key belongs to the system.";
  return !code || code === "Unidentified" ? "The browser does not tell which key that is." : null;
}

/**
 * Shows the prompt under the row of `key`.
 * @param {HTMLElement} key the button that was clicked
 * @param {{label: string, takesEscape: boolean, removable: boolean}} control
 * @returns {Promise<string | null | undefined>} a code, null to remove the key, or undefined for no change
 */
export function askForCode(key, { label, takesEscape, removable }) {
  return new Promise((resolve) => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    /** @param {string | null} [code] */
    const finish = (code) => {
      listening.abort();
      prompt.remove();
      key.classList.remove("listening");
      resolve(code);
    };
    const request = `Press a key for “${label}”, or choose:`;
    const words = el("p", { className: "hint", role: "status" }, request);
    const prompt = el(
      "div",
      { id: "binding-prompt", className: "card" },
      words,
      ...POINTER_CODES.map((code) => button(keyName(code, new Map()), () => finish(code), "key")),
      ...(removable ? [button("Remove (Delete)", () => finish(null), "key add")] : []),
      button(takesEscape ? "Cancel" : "Cancel (Esc)", () => finish(), "key add"),
    );
    key.classList.add("listening");
    key.parentElement?.after(prompt);

    /** @param {KeyboardEvent} event */
    const takeKey = (event) => {
      if (!prompt.offsetParent) return finish();
      event.preventDefault();
      event.stopImmediatePropagation();
      // The key that opened the prompt may still be down.
      if (event.repeat) return;
      const refusal = objection(event);
      if (refusal) words.textContent = `${refusal} ${request}`;
      else if (event.code === "Escape" && !takesEscape) finish();
      else finish(event.code === "Delete" && removable ? null : event.code);
    };
    const inside = (/** @type {Event} */ { target }) =>
      target instanceof Node && (key.contains(target) || prompt.contains(target));
    /** @param {MouseEvent} event */
    const takeButton = (event) => {
      if (event.button === 0 || !inside(event)) return;
      // The side buttons would go back and forward in history.
      event.preventDefault();
      finish(`Mouse${event.button}`);
    };
    addEventListener("keydown", takeKey, options);
    // Windows reports this key only when it comes up.
    addEventListener("keyup", (event) => event.code === "PrintScreen" && takeKey(event), options);
    addEventListener("mouseup", takeButton, options);
    addEventListener("contextmenu", (event) => inside(event) && event.preventDefault(), options);
    addEventListener("click", (event) => inside(event) || finish(), options);
  });
}
