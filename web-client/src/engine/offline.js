// Keeps a copy of the page, from which service-worker.js starts it when there is no network. The engine and the game
// are on the engine's shelf. A copy is whole once it has `/v1/info`, and only then does an earlier one go.

import { addressOf, pageAddress } from "../browser/home.js";
import { el } from "../ui/dom.js";
import { download, routesOf } from "./download.js";
import * as shelf from "./shelf.js";

/** @import { Info } from "../api/model.js" */

/** `app/HASH/`, where this release's files are. */
const RELEASE = new URL("../../", import.meta.url).href;
/** The caches of this deployment. Others may share its origin. */
const FAMILY = `edgedoom ${addressOf("/app/")}`;
const INFO = addressOf("/v1/info");
/** What the shelf has, and what is published only to be downloaded. */
const NOT_KEPT = /\.(wasm|wad|gz|txt)$/;

/**
 * Call it once the engine has been downloaded. Returns whether the page now works offline.
 * @param {Info} site as it was when the page loaded
 * @param {boolean} withGame the deployment's game is in play, and not the player's own
 * @param {(bytes: number) => void} received hears of what more is downloaded
 */
export async function keepForOffline(site, withGame, received) {
  if (site.kept) return true;
  // Plain HTTP has no service workers.
  /** @type {Info | undefined} */
  const earlier = await (await globalThis.caches?.match(INFO))?.json();
  await shelf.keepOnly([site, earlier].flatMap((info) => (info ? routesOf(info.assets) : [])));
  // A map in the making is not worth keeping.
  if (!navigator.serviceWorker || site.settings.watch) return false;

  const { assets } = site;
  const hadGame = earlier && assets.bundle && (await shelf.hasAll(routesOf(earlier.assets, "game")));
  /** @type {("game" | "engine" | "loader")[]} Replays and the player's own files need the loader. */
  const needs = [withGame || hadGame ? "game" : "engine", "loader"];
  for (const wanted of needs) {
    if (await shelf.hasAll(routesOf(assets, wanted))) continue;
    await download(assets, wanted, (_done, _total, bytes) => received(bytes));
    if (!(await shelf.hasAll(routesOf(assets, wanted)))) throw new Error("the browser's storage is full");
  }
  await copyPage(site);
  await shelf.keepOnly(routesOf(assets));
  await navigator.serviceWorker.register(addressOf("/service-worker.js"));
  await navigator.serviceWorker.ready;
  return true;
}

/** @param {Info} site */
async function copyPage(site) {
  const changed = () => new Error("the deployment has changed since this page was loaded");
  if (!addressOf(site.assets.engine ?? "").startsWith(RELEASE)) throw changed();
  const name = `edgedoom ${RELEASE}`;
  const cache = await caches.open(name);
  if (!(await cache.match(addressOf("/")))) {
    /** @type {string[]} */
    const files = await (await fetch(`${RELEASE}files.json`)).json();
    const paths = ["files.json", ...files.filter((path) => !NOT_KEPT.test(path))];
    await cache.addAll(paths.map((path) => RELEASE + path));
    // From where it was opened, as not every host has a directory index.
    const page = await fetch(pageAddress(""));
    const text = await page.text();
    if (!page.ok || !text.includes(RELEASE.slice(addressOf("/").length))) throw changed();
    // Made anew, as a browser will not show a page that a redirect led to.
    await cache.put(addressOf("/"), new Response(text, { headers: page.headers }));
  }
  await cache.put(INFO, Response.json({ ...site, kept: true }));
  for (const other of await caches.keys()) if (other.startsWith(FAMILY) && other !== name) await caches.delete(other);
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
