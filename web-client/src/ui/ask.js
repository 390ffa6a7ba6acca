import { button, el } from "./dom.js";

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
