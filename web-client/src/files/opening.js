// Waits for a player's own files. All that handles them is loaded only then.

import { byId } from "../ui/dom.js";
import { loadModule } from "../ui/lazy.js";
import { reason } from "../ui/messages.js";
import { onFirstOpen } from "../ui/tabs.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { Files } from "./index.js" */

/** @type {Promise<Files> | undefined} */
let files;

/** @param {GamePage} page */
export function loadFiles(page) {
  return (files ??= loadModule("The files", new URL("./index.js", import.meta.url)).then(
    (/** @type {typeof import("./index.js")} */ { mountFiles }) => mountFiles(page),
  ));
}

/**
 * @param {GamePage} page
 * @param {(files: Files) => unknown} [use]
 */
export function withFiles(page, use) {
  loadFiles(page).then(use, (error) => page.toast(`Files cannot be opened: ${reason(error)}.`));
}

/** @param {GamePage} page */
export function listenForFiles(page) {
  const picker = /** @type {HTMLInputElement} */ (byId("open-file"));
  /** @param {FileList | null | undefined} list */
  const open = (list) => {
    const picked = [...(list ?? [])];
    if (picked.length) withFiles(page, (files) => files.open(picked));
  };
  const take = () => {
    open(picker.files);
    picker.value = "";
  };
  picker.onchange = take;
  // Some may have been chosen before this script came.
  take();

  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(event.dataTransfer.files);
    });
  }
  byId("watch-run").onclick = () => withFiles(page, (files) => files.watchOwn());
  if (page.info.own) withFiles(page);
  else onFirstOpen("files", () => withFiles(page));
}
