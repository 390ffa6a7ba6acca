import { button, el } from "./dom.js";

/**
 * Puts a question that must be answered before anything else. Escape, and Enter at once, mean no.
 * @param {{title: string, text: string, yes: string, no: string}} words
 * @returns {Promise<boolean>}
 */
export function ask({ title, text, yes, no }) {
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
