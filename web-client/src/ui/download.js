import { el } from "./dom.js";

/**
 * Offers a file for download.
 * @param {string} name
 * @param {string | Uint8Array} contents
 */
export function download(name, contents) {
  const blob = new Blob([/** @type {BlobPart} */ (contents)], { type: "application/octet-stream" });
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-").toLowerCase() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
