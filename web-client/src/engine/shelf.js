// Downloads kept in the browser by their address, which changes with their contents. It is IndexedDB, as a
// page served over plain HTTP has no Cache API. Where that is full or forbidden, nothing is kept.

import { database, outcome } from "../browser/database.js";

const transact = database("edgedoom-engine", { files: {} });

/** @type {(url: string) => Promise<Uint8Array<ArrayBuffer> | undefined>} */
export const get = (url) => transact("readonly", (files) => outcome(files.get(url))).catch(() => {});

/** @type {(url: string, bytes: Uint8Array) => Promise<unknown>} */
export const put = (url, bytes) => transact("readwrite", (files) => outcome(files.put(bytes, url))).catch(() => {});

/** @param {string[]} urls earlier releases and other games go */
export const keepOnly = (urls) =>
  transact("readwrite", async (files) => {
    for (const url of await outcome(files.getAllKeys())) if (!urls.includes(String(url))) files.delete(url);
  }).catch(() => {});
