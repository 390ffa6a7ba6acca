import { button, el } from "./dom.js";

/** @import { Driver } from "../seams.js" */

/**
 * Whether the game in charge may give way to another. Asks the player if that would lose something.
 * @param {Driver | null} driver
 */
export async function mayLeave(driver) {
  const text = driver?.leaving?.();
  return !text || ask({ title: "Leave the room?", text, yes: "Leave", no: "Stay" });
}

/**
 * Puts a question that must be answered before anything else. Escape, and Enter at once, mean no.
 * @param {{title: string, text: string, yes: string, no: string}} words
 * @returns {Promise<boolean>}
 */
function ask({ title, text, yes, no }) {
  const dialog = el("dialog", { ariaLabel: title }, el("strong", {}, title), el("p", {}, text));
  const answers = [button(no, () => dialog.close()), button(yes, () => dialog.close("yes"), "primary")];
  dialog.append(el("div", { className: "actions" }, ...answers));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
