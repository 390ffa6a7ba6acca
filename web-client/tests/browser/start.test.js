// The page starts whatever else fails: the edge, a browser's API, or one of its own parts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { front } from "./front.js";
import { newPage, open, panelsLoaded, PHONE, screenshot, shared, status, tics, until } from "./harness.js";
import { file } from "./wads.js";

const the = shared(["--instances", "reuse", "--embed", "*"]);

async function assertPlays(page) {
  const { players: [first] } = await until(page, (game) => game.frames > 0 && game.players?.[0]);
  await page.locator("body").press("ArrowLeft", { delay: 100 });
  await until(page, (game) => game.players[0].angle !== first.angle);
}

test("the engine in the page plays while every step at the edge fails or hangs", async (t) => {
  const host = await front(t, { "/": the.url });
  const page = await newPage(t, the.browser);
  for (const fault of [429, "hang"]) {
    host.answer = (path) => path === "/v1/step" && fault;
    await page.goto(`${host.url}/?map=E1M1&nomonsters&engine=page&transport=http`);
    await assertPlays(page);
    assert.equal((await status(page)).local, true);
  }
});

test("a game on the edge's frames that meets the daily cap is offered the engine, and goes on in it", async (t) => {
  const host = await front(t, { "/": the.url });
  const page = await open(t, the.browser, `${host.url}/?map=E1M1&nomonsters&transport=http`, PHONE);
  const before = await tics(page, 10);
  host.answer = (path) => path === "/v1/step" && 429;
  const offer = page.locator("#notice >> text=Play in the page");
  await offer.waitFor();
  await screenshot(page, "start-capped");
  await offer.tap();
  await until(page, (game) => game.local && game.tic > before.tic + 100);
  assert.equal(await page.isVisible("#notice"), false);
});

test("a frame whose policy forbids every feature plays, and names the fault of a dropped file", async (t) => {
  const page = await newPage(t, the.browser);
  const features = ["gamepad", "fullscreen", "autoplay", "keyboard-map", "clipboard-write", "web-share"];
  const allow = features.map((feature) => `${feature} 'none'`).join("; ");
  const host = await front(t, {});
  await page.goto(host.url);
  await page.setContent(`<iframe src="${the.url}/?embed&map=E1M1" allow="${allow}" width=640 height=480></iframe>`);
  const frame = await (await page.$("iframe")).contentFrame();
  await until(frame, (game) => game.frames > 0);
  await frame.click("#glass");
  await assertPlays(frame);
  await panelsLoaded(frame);
  assert.deepEqual(await frame.locator(".toast").allTextContents(), []);
  await frame.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["PWAD cut short"], "cut.wad"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  });
  await frame.locator(".toast", { hasText: /This cannot be opened: cut\.wad: / }).waitFor();
  await screenshot(page, "start-embed-drop");
});

test("a file that cannot play does not leave an embedded page paused behind a panel that it lacks", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?embed&map=E1M1`, PHONE);
  await page.setInputFiles("#open-file", file("cut.wad", "PWAD cut short"));
  await page.locator(".toast", { hasText: "cut.wad" }).waitFor();
  // The game was held while the file was read, and goes on at a touch.
  await page.tap("[data-control=use]");
  await tics(page, 10);
});

test("the game plays though every optional API of the browser throws", async (t) => {
  const page = await newPage(t, the.browser);
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("it is forbidden here", "SecurityError");
    };
    for (const [owner, names] of [
      [globalThis, "localStorage sessionStorage indexedDB caches AudioContext Worker WebTransport ResizeObserver"],
      [navigator, "getGamepads keyboard storage serviceWorker clipboard userActivation locks"],
      [history, "replaceState pushState"],
      [document, "fullscreenEnabled"],
    ]) {
      for (const name of names.split(" ")) Object.defineProperty(owner, name, { get });
    }
  });
  await page.goto(`${the.url}/?map=E1M1&nomonsters&engine=page`);
  await assertPlays(page);
  await panelsLoaded(page);
  await page.selectOption("#map", "E1M2");
  await page.click("#start");
  await until(page, (game) => game.map === "E1M2");
});

test("a part that is missing, or never comes, stops no other", async (t) => {
  const host = await front(t, { "/": the.url });
  const page = await newPage(t, the.browser);
  host.answer = (path) => (path.endsWith("/gamepad.js") ? 403 : path.endsWith("/touch.js") && "hang");
  await page.goto(`${host.url}/?map=E1M1&nomonsters`);
  await page.locator(".toast", { hasText: "The gamepad did not start" }).waitFor();
  await panelsLoaded(page);
  await assertPlays(page);

  host.answer = (path) => path.includes("/panels/") && "hang";
  const other = await newPage(t, the.browser);
  await other.goto(`${host.url}/?map=E1M1&nomonsters&engine=page`);
  await until(other, (game) => game.local);
  await assertPlays(other);
});
