// Waits for a player's own files. All that handles them is loaded only then.

import { loadModule } from "../lazy.js";
import { byId } from "./dom.js";
import { reason } from "./messages.js";
import { onFirstOpen } from "./tabs.js";

/** @import { Files } from "../files/index.js" */
/** @import { GamePage } from "../page.js" */

/** @type {Promise<Files> | undefined} */
let files;

/** @param {GamePage} page */
export function loadFiles(page) {
  return (files ??= loadModule("The files", new URL("../files/index.js", import.meta.url)).then(
    (/** @type {typeof import("../files/index.js")} */ { mountFiles }) => mountFiles(page),
  ));
}

/**
 * @param {GamePage} page
 * @param {(files: Files) => unknown} [use]
 */
export function withFiles(page, use) {
  loadFiles(page).then(use, (error) => page.toast(`${reason(error)}.`));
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
