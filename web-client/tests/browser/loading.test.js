// The page when its own scripts fail to arrive.

import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage, open, screenshot, shared, status, until } from "./harness.js";

const the = shared();

/** Fails the requests that match, until the function that it returns is called. */
async function cut(page, pattern) {
  let down = true;
  await page.route(pattern, (route) => (down ? route.abort() : route.continue()));
  return () => (down = false);
}

test("a first load whose scripts fail says so, and starts the game asked for once they arrive", async (t) => {
  for (const pattern of ["**/*.js", "**/timeline.js"]) {
    const page = await open(t, the.browser, `${the.url}/?map=E1M1`);
    const mend = await cut(page, pattern);
    await page.goto(`${the.url}/?map=E1M2`);
    await page.getByText("Still trying").waitFor();
    await screenshot(page, "scripts-missing");
    assert.equal(await status(page), null);
    mend();
    await page.locator("body.started").waitFor();
    assert.equal((await status(page)).map, "E1M2");
  }
});

test("the sound and Multiplayer are loaded after an outage, which the notice names", async (t) => {
  const page = await newPage(t, the.browser);
  // Neither is the module that the page imports, but one beneath it.
  const mend = await cut(page, /(jukebox|lobby)\.js$/);
  await page.goto(`${the.url}/?map=E1M1&nomonsters`);
  await page.click("#tab-rooms");
  await page.getByText(/(sound and multiplayer|multiplayer and the sound) could not be loaded/i).waitFor();
  await screenshot(page, "parts-missing");
  const synth = page.waitForRequest(/synth/);
  mend();
  await page.locator("#lobby").waitFor();
  await page.locator("#notice").waitFor({ state: "hidden" });
  await page.keyboard.press("KeyW");
  await synth;
});

test("a page whose files the server no longer has offers a reload", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?map=E1M2&nomonsters`);
  await page.route("**/rooms/index.js", (route) => route.fulfill({ status: 404 }), { times: 1 });
  await page.click("#tab-rooms");
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Reload" }).click()]);
  assert.equal((await until(page, (game) => game.frames > 0)).map, "E1M2");
  await page.click("#tab-rooms");
  await page.locator("#lobby").waitFor();
});
