// Downloads kept in the browser by their address, which changes with their contents. It is IndexedDB, as a
// page served over plain HTTP has no Cache API. Where that is full or forbidden, nothing is kept.
//
// Deployments under one origin share the database, so a key is a whole address, and each removes only its own.

import { database, outcome } from "../browser/database.js";
import { addressOf } from "../browser/home.js";

const transact = database("edgedoom-engine", { files: {} });
/** How this deployment's keys begin. Earlier releases kept bare routes, for one deployment at a time. */
const OURS = [addressOf("/app/"), addressOf("/v1/"), "/"];

/** @type {(route: string) => Promise<Uint8Array<ArrayBuffer> | undefined>} */
export const get = (route) => transact("readonly", (files) => outcome(files.get(addressOf(route)))).catch(() => {});

/** @type {(route: string, bytes: Uint8Array) => Promise<unknown>} */
export const put = (route, bytes) =>
  transact("readwrite", (files) => outcome(files.put(bytes, addressOf(route)))).catch(() => {});

/** @param {string[]} routes */
export async function hasAll(routes) {
  const keys = await transact("readonly", (files) => outcome(files.getAllKeys())).catch(() => null);
  return routes.every((route) => keys?.includes(addressOf(route)));
}

/** @param {string[]} routes */
export const remove = (routes) =>
  transact("readwrite", async (files) => routes.forEach((route) => files.delete(addressOf(route)))).catch(() => {});

/** @param {string[]} routes this deployment's other files go */
export const keepOnly = (routes) =>
  transact("readwrite", async (files) => {
    const wanted = routes.flatMap((route) => [route, addressOf(route)]);
    for (const key of (await outcome(files.getAllKeys())).map(String)) {
      if (OURS.some((start) => key.startsWith(start)) && !wanted.includes(key)) files.delete(key);
    }
  }).catch(() => {});
