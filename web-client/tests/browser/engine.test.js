// The engine in the page, on an origin that is not a secure context, as on a LAN.

import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage, open, panelsLoaded, screenshot, shared, tics, until } from "./harness.js";
import { hold, openStill } from "./player.js";

const fixture = shared(["--instances", "reuse"], ["--host-resolver-rules=MAP doom.test 127.0.0.1"]);
const lanUrl = (query) => `http://doom.test:${fixture.server.port}/?${query}`;
const canvas = (page) => page.evaluate(() => document.getElementById("screen").toDataURL());

/** The paths that the page and its worker ask for. Routing also turns the browser's HTTP cache off. */
async function watch(page, pattern, handle = (route) => route.continue()) {
  const paths = [];
  await page.context().route(pattern, (route) => {
    paths.push(new URL(route.request().url()).pathname);
    return handle(route, paths.length);
  });
  return paths;
}

test("a game that moves between edge and page has the states and frames of one that stays", async (t) => {
  const [moving, staying] = [
    await openStill(t, fixture.browser, lanUrl("map=E1M1")),
    await openStill(t, fixture.browser, lanUrl("map=E1M1")),
  ];
  await moving.click("#picture-classic");
  const steps = await watch(moving, "**/v1/step");
  for (const [engine, key] of [
    ["page", "KeyW"],
    ["edge", "KeyF"],
    ["page", "ArrowLeft"],
    ["edge", "KeyD"],
  ]) {
    await moving.click(`#engine-${engine}`);
    await until(moving, (game) => game.local === (engine === "page"));
    steps.length = 0;
    const [here, there] = [await hold(moving, key, 20), await hold(staying, key, 20)];
    assert.deepEqual([here.tic, here.state], [there.tic, there.state]);
    assert.ok((await canvas(moving)) === (await canvas(staying)), `the frames differ on the ${engine}`);
    assert.equal(steps.length === 0, engine === "page");
  }
});

test("play starts before the download, which shows progress, outlasts a fault and is kept", async (t) => {
  const page = await newPage(t, fixture.browser);
  let resume;
  const resumed = new Promise((resolve) => (resume = resolve));
  const pieces = await watch(page, "**/v1/bundle/**", async (route, count) => {
    if (count === 2) return route.fulfill({ body: "cut short" });
    if (count === 3) await resumed;
    return route.continue();
  });
  await page.goto(lanUrl("map=E1M1&engine=page"));
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await until(page, (game) => game.frames > 0 && pieces.length === 3);
  assert.equal((await tics(page, 5)).local, false);
  const progress = await page.locator("#engine-progress").evaluate(({ value }) => value);
  assert.ok(progress > 0 && progress < 1, `the bar stands at ${progress}`);
  await screenshot(page, "engine-downloading");
  resume();
  await until(page, (game) => game.local);
  assert.equal(pieces[1], pieces[2]);

  pieces.length = 0;
  await page.reload();
  await until(page, (game) => game.local);
  await page.context().setOffline(true);
  await page.keyboard.press("KeyW");
  await tics(page, 35);
  assert.deepEqual(pieces, []);
});

test("a download that cannot succeed says so, and play goes on with the edge's frames", async (t) => {
  const page = await newPage(t, fixture.browser);
  await watch(page, "**/v1/bundle/**", (route) => route.fulfill({ status: 404 }));
  await page.goto(lanUrl("map=E1M1&engine=page"));
  await page.locator(".toast", { hasText: "the deployment has changed" }).waitFor();
  assert.equal((await tics(page, 5)).local, false);
});

test("the panels give the download's size first, count it, and then speak of no network", async (t) => {
  const page = await open(t, fixture.browser, lanUrl("map=E1M1"));
  const megabytes = async (selector, pattern) => Number(pattern.exec(await page.innerText(selector))[1]);
  const promised = await megabytes("#engine", /up to ([\d.]+) MB/);
  assert.match(await page.innerText("#panel-play"), /posts it[^]*one download|one download[^]*posts it/);
  const sizes = [];
  page.context().on("response", (response) => {
    if (/\/v1\/bundle\/|\.wasm$/.test(response.url())) sizes.push(response.headers()["content-length"]);
  });
  await page.click("#engine-page");
  await until(page, (game) => game.local);
  assert.doesNotMatch(await page.innerText("#panel-play"), /posts it|one download/);
  await page.click("#tab-network");
  await page.locator("#totals", { hasText: "download" }).waitFor();
  const counted = await megabytes("#totals", /of which ([\d.]+) MB/);
  const sent = sizes.reduce((sum, size) => sum + Number(size), 0) / 1e6;
  assert.ok(Math.abs(counted - sent) <= 0.5 && sent <= promised, `${[promised, counted, sent]} MB`);
  assert.doesNotMatch(await page.innerText("body"), /round trip/i);
  await screenshot(page, "engine-network");
});

test("choosing the edge outlasts a reload of an address that asked for the page", async (t) => {
  const page = await open(t, fixture.browser, lanUrl("engine=page"));
  await page.click("#engine-edge");
  await page.reload();
  await panelsLoaded(page);
  assert.equal(await page.getAttribute("#engine-edge", "aria-pressed"), "true");
});
