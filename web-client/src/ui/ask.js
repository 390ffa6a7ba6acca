import { button, el } from "./dom.js";

/** @import { Driver } from "../seams.js" */

/**
 * Whether the game in charge may give way to another. Asks the player if that would lose something.
 * @param {Driver | null} driver
 */
export async function mayLeave(driver) {
  const text = driver?.leaving?.();
  return !text || (await choose({ title: "Leave the room?", text, no: "Stay" }, ["Leave"])) === 0;
}

/**
 * Puts a question that must be answered before anything else. Escape, and Enter at once, mean no.
 * @param {{title: string, text: string, no: string}} words
 * @param {string[]} choices
 * @returns {Promise<number>} which of them, or -1 for no
 */
export function choose({ title, text, no }, choices) {
  const dialog = el("dialog", { ariaLabel: title }, el("strong", {}, title), el("p", {}, text));
  const answers = choices.map((label, at) => button(label, () => dialog.close(String(at)), "primary"));
  dialog.append(
    el(
      "div",
      { className: "actions" },
      button(no, () => dialog.close()),
      ...answers,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(Number(dialog.returnValue || -1));
    };
  });
}
