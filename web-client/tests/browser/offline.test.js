// The page with no network, and after its deployment has changed.

import assert from "node:assert/strict";
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { newPage, open, panelsLoaded, ROOT, serve, shared, status, tics, until } from "./harness.js";
import { excerpt, isSilent, occurrences, record, tapped } from "./hearing.js";
import { front } from "./front.js";
import { among } from "./wads.js";

const the = shared(["--instances", "reuse"]);
const kept = (page) => page.getByText("starts with no network").waitFor();

async function reload(page) {
  await page.reload();
  await until(page, (game) => game.frames > 0);
  await panelsLoaded(page);
}

test("after one visit with the engine in the page, the game starts, sounds and saves with no server", async (t) => {
  const server = await serve(["--instances", "reuse"]);
  t.after(() => server.stop());
  const { assets } = await (await fetch(`${server.url}/v1/info`)).json();
  const pistol = Buffer.from(await (await fetch(`${server.url}${assets.lumps}DSPISTOL`)).arrayBuffer());
  const page = await open(t, tapped(the), `${server.url}/?engine=page`);
  await kept(page);
  await server.stop();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");

  await page.goto(`${server.url}/?map=E1M2&nomonsters`);
  await until(page, (game) => game.local && game.map === "E1M2" && game.tic > 20);
  await page.keyboard.press("ShiftLeft");
  await until(page, async () => !isSilent((await record(page, 0.3))[0]));
  await page.keyboard.press("F4");
  await page.keyboard.press("ArrowDown");
  for (let step = 0; step < 8; step++) await page.keyboard.press("ArrowLeft", { delay: 30 });
  await page.keyboard.press("Escape");
  await until(page, (game) => !game.interface.menu && game.music.volume === 0);
  await until(page, async () => {
    const [left] = await record(page, 1, () => page.keyboard.press("KeyF"));
    return occurrences(left, excerpt(pistol)).length > 0;
  });

  await page.keyboard.press("KeyP");
  const saved = await until(page, (game) => game.interface.paused && game.settled);
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Save here" }).first().click();
  await page.click("#tab-play");
  await page.click("#start");
  await until(page, (game) => !game.interface.paused);
  await reload(page);
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Load" }).first().click();
  assert.deepEqual((await until(page, (game) => game.interface.paused)).players, saved.players);
});

test("a new deployment replaces the kept page, whole, and the game goes on in it", async (t) => {
  const first = await serve(["--instances", "reuse"]);
  t.after(() => first.stop());
  const page = await open(t, the.browser, `${first.url}/?map=E1M3&nomonsters&engine=page`);
  await kept(page);
  await tics(page, 40);
  const caches = () => page.evaluate(() => globalThis.caches.keys());
  const [old] = await caches();
  await first.stop();

  await among([], async (folder) => {
    const filter = (path) => !/node_modules|tests/.test(path.slice(ROOT.length));
    cpSync(join(ROOT, "web-client"), folder, { recursive: true, filter });
    appendFileSync(join(folder, "src/panels/index.js"), "globalThis.isNew = true;");
    const second = await serve(["--instances", "reuse"], { port: first.port, env: { EDGEDOOM_CLIENT_DIR: folder } });
    t.after(() => second.stop());
    await reload(page);
    assert.equal(await page.evaluate(() => globalThis.isNew), true);
    await kept(page);
    await second.stop();
  });
  await reload(page);
  const now = await caches();
  assert.ok(now.length === 1 && now[0] !== old, `${now}`);
  assert.deepEqual([await page.evaluate(() => globalThis.isNew), (await status(page)).map], [true, "E1M3"]);
});

test("Chromium finds nothing in the manifest against installing the page", async (t) => {
  const page = await open(t, the.browser, the.url);
  const session = await page.context().newCDPSession(page);
  const { errors, manifest } = await session.send("Page.getAppManifest");
  assert.deepEqual([errors, manifest.startUrl.split("?")[0], manifest.name], [[], `${the.url}/`, "Freedoom: Phase 1"]);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  // A test's profile is a private one.
  assert.deepEqual(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"), []);
});

/** With no server and an empty HTTP cache, starts a game at `url`. Returns its title. */
async function playOffline(page, url) {
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.goto(url);
  await until(page, (game) => game.local && game.frames > 0);
  return page.title();
}

async function twoGames(t) {
  const second = await serve(["--instances", "reuse", "--iwad", "freedoom2.wad"]);
  t.after(() => second.stop());
  return [the.url, second.url];
}

test("two deployments under one origin each keep their own copy", async (t) => {
  const [one, two] = await twoGames(t);
  const host = await front(t, { "/one/": one, "/two/": two });
  const page = await newPage(t, the.browser);
  for (const path of ["one", "two"]) {
    await page.goto(`${host.url}/${path}/?engine=page`);
    await kept(page);
  }
  host.stop();
  assert.match(await playOffline(page, `${host.url}/one/`), /Phase 1/);
  assert.match(await playOffline(page, `${host.url}/two/`), /Phase 2/);
});

test("an update that is cut off leaves the old copy, which goes once the new one is whole", async (t) => {
  const [one, two] = await twoGames(t);
  const host = await front(t, { "/": one });
  const page = await open(t, the.browser, `${host.url}/?engine=page`);
  await kept(page);
  host.sites["/"] = two;
  await Promise.all([
    new Promise((cut) => (host.answer = (path) => /bundle.*\/1$/.test(path) && (cut(), "cut"))),
    page.reload(),
  ]);
  host.answer = () => "cut";
  assert.match(await playOffline(page, host.url), /Phase 1/);

  host.answer = () => null;
  await page.goto(`${host.url}/?engine=page`);
  await kept(page);
  host.stop();
  assert.match(await playOffline(page, host.url), /Phase 2/);
  const bundles = await page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const shelf = await result(indexedDB.open("edgedoom-engine"));
    const keys = await result(shelf.transaction("files").objectStore("files").getAllKeys());
    return new Set(keys.flatMap((key) => /bundle\/\w+/.exec(key) ?? [])).size;
  });
  assert.equal(bundles, 1);
});

test("opened as index.html on a host with no directory index, the page replays and starts offline", async (t) => {
  const host = await front(t, { "/": the.url });
  host.answer = (path) => (path === "/" ? 403 : path === "/index.html" && { path: "/" });
  const page = await open(t, the.browser, `${host.url}/index.html?map=E1M1&nomonsters&engine=page`);
  await kept(page);
  await page.getByRole("button", { name: "Copy the markup" }).click();
  assert.match(await page.inputValue("#snippet"), /index\.html\?embed/);
  await page.keyboard.press("KeyW", { delay: 100 });
  await tics(page, 20);
  host.stop();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.click("#watch-run");
  await page.locator("#replay-bar").waitFor();
  for (const path of ["/index.html", "/?engine=page"]) assert.match(await playOffline(page, host.url + path), /Phase 1/);
});
