// Keeps a copy of the page, from which service-worker.js starts it when there is no network. The engine and the game
// are on the engine's shelf.

import { addressOf } from "../browser/home.js";
import { el } from "../ui/dom.js";

/** @import { Info } from "../api/model.js" */

/** `app/HASH/`, where this release's files are. */
const RELEASE = new URL("../../", import.meta.url).href;
/** The caches of this deployment. Others may share its origin. */
const FAMILY = `edgedoom ${addressOf("/app/")}`;
/** What the shelf has, and what is published only to be downloaded. */
const NOT_KEPT = /\.(wasm|wad|gz|txt)$/;

/**
 * Call it once the engine has been downloaded. An earlier release's copy stays until this one's is whole. Returns
 * whether the page now works offline.
 * @param {Info} site as it was when the page loaded
 */
export async function keepForOffline({ assets, settings, kept }) {
  // Plain HTTP has no service workers, and a map in the making is not worth keeping.
  if (!navigator.serviceWorker || settings.watch) return false;
  if (kept) return true;
  /** @type {string[]} */
  const files = await (await fetch(`${RELEASE}files.json`)).json();
  const info = await (await fetch(addressOf("/v1/info"))).json();
  // The deployment has changed since this page was loaded, so the next visit will keep that.
  if (info.assets.bundle.url !== assets.bundle.url || !addressOf(info.assets.engine).startsWith(RELEASE)) return false;

  const name = `edgedoom ${RELEASE}`;
  const cache = await caches.open(name);
  if (!(await cache.match(addressOf("/")))) {
    const paths = ["files.json", ...files.filter((path) => !NOT_KEPT.test(path))];
    await cache.addAll(paths.map((path) => RELEASE + path));
    await cache.add(addressOf("/"));
  }
  await cache.put(addressOf("/v1/info"), Response.json({ ...info, kept: true }));
  for (const other of await caches.keys()) if (other.startsWith(FAMILY) && other !== name) await caches.delete(other);
  await navigator.serviceWorker.register(addressOf("/service-worker.js"));
  await navigator.serviceWorker.ready;
  return true;
}

/** Lets the browser offer to install the page. The first frame does not wait for what this fetches. */
export function offerInstalling() {
  for (const [rel, route] of [
    ["manifest", "/manifest.webmanifest"],
    ["apple-touch-icon", "/icon.png"],
  ]) {
    document.head.append(el("link", { rel, href: addressOf(route) }));
  }
}
