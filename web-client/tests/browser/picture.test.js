// The picture's size, shape and rate, and how steps reach the edge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, panelsLoaded, PHONE, screenshot, serve, shared, status, tics, until } from "./harness.js";
import { seated } from "./marine.js";
import { assertTrueFrame, hold, openStill, pass, play } from "./player.js";
import { slowLink } from "./relay.js";

const the = shared(["--instances", "reuse"]);
const WIDE = { viewport: { width: 1280, height: 600 } };

const size = (page) => page.locator("#screen").evaluate(({ width, height }) => ({ width, height }));
const untilSize = (page, holds) => until(page, async () => holds(await size(page)));

/** Once the display has caught up with the game. */
async function picture(page) {
  for (let last; ; ) {
    const now = await page.evaluate(async () => {
      for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
      return document.getElementById("screen").toDataURL();
    });
    if (now === last) return now;
    last = now;
  }
}

async function assertFills(page) {
  const [screen, well] = await Promise.all(["#screen", ".well"].map((it) => page.locator(it).boundingBox()));
  assert.ok(well.width - screen.width < 4 && well.height - screen.height < 4, JSON.stringify([screen, well]));
}

const turn = (page, movementX) =>
  page.locator("#glass").evaluate((glass, movementX) => glass.dispatchEvent(new MouseEvent("mousemove", { movementX })), movementX);

test("the engine in the page fills the window and draws between tics, with the states of Classic", async (t) => {
  const address = `${the.url}/?map=E1M1&engine=page`;
  const [best, classic] = [await openStill(t, the.browser, address, WIDE), await openStill(t, the.browser, address, WIDE)];
  await classic.click("#picture-classic");
  for (const page of [best, classic]) await until(page, (game) => game.local);
  await untilSize(best, ({ width }) => width > 320);
  await assertFills(best);
  for (const key of ["KeyW", "ArrowLeft", "KeyF", "KeyD"]) {
    const [here, there] = [await hold(best, key, 12), await hold(classic, key, 12)];
    assert.deepEqual([here.tic, here.state], [there.tic, there.state]);
  }
  await assertTrueFrame(classic);
  await screenshot(best, "picture-best");

  // A step of the clock that is short of a tic moves the picture and not the game.
  await best.keyboard.down("KeyW");
  await play(best, 5);
  const pictures = new Map();
  for (let step = 0; step < 8; step++) {
    const { tic } = await pass(best, 7);
    pictures.set(await picture(best), tic);
  }
  assert.ok(pictures.size >= 2 * new Set(pictures.values()).size, `${[...pictures.values()]}`);

  await classic.reload();
  await until(classic, async (game) => game.local && (await pass(classic, 20)).frames > 0);
  assert.deepEqual([await size(classic), await classic.getAttribute("#picture-classic", "aria-pressed")], [{ width: 320, height: 200 }, "true"]);
});

test("a turn of the mouse shows before the tic that holds it", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters&engine=page`, WIDE);
  await untilSize(page, ({ width }) => width > 320);
  await page.mouse.click(400, 300);
  await until(page, () => page.evaluate(() => Boolean(document.pointerLockElement)));
  const [before, still] = [await play(page, 30), await picture(page)];
  await turn(page, 100);
  assert.notEqual(await picture(page), still);
  assert.equal((await status(page)).state, before.state);
  await turn(page, -100);
  assert.equal(await picture(page), still);
});

test("on a phone, upright and sideways, and in a room, the picture has the shape of its place", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?map=E1M1&engine=page`, PHONE);
  await untilSize(page, ({ width }) => width > 320);
  await screenshot(page, "picture-upright");
  await page.setViewportSize({ width: 844, height: 390 });
  await untilSize(page, ({ width, height }) => width / height > 2);
  await assertFills(page);
  await screenshot(page, "picture-sideways");
  await page.locator(".corner .invite").tap();
  await until(page, seated);
  await tics(page, 5);
  assert.ok((await size(page)).width > 320);
});

test("frames from the edge keep to the deployment's ceiling, and a player can fix a size below it", async (t) => {
  const offered = (page) => page.locator("#picture-size option").allTextContents();
  const usual = await open(t, the.browser, `${the.url}/?map=E1M1`, WIDE);
  assert.deepEqual((await offered(usual)).slice(0, 2), ["Automatic", "320 by 200"]);
  await usual.selectOption("#picture-size", { label: "160 by 100" });
  await untilSize(usual, ({ width }) => width === 160);
  await usual.keyboard.press("Escape");
  await untilSize(usual, ({ width }) => width === 320);
  await usual.keyboard.press("Escape");
  await usual.reload();
  await panelsLoaded(usual);
  await untilSize(usual, ({ width }) => width === 160);
  await usual.close();

  const server = await serve(["--instances", "reuse", "--max-frame", "640x400"]);
  t.after(() => server.stop());
  const page = await open(t, the.browser, `${server.url}/?map=E1M1`, WIDE);
  await page.selectOption("#picture-size", { index: 1 });
  await untilSize(page, ({ width }) => width > 600);
  const { width, height } = await size(page);
  assert.ok(width * height <= 640 * 400);
  await assertFills(page);
});

test("a long round trip gets a socket, unless the address says no, and the offer of the page's engine", async (t) => {
  const link = await slowLink(the.server.port, { rtt: 200 });
  t.after(link.close);
  const page = await open(t, the.browser, `${link.url}/?map=E1M1&nomonsters`);
  await page.keyboard.down("ArrowLeft");
  await until(page, (game) => game.transport === "socket");
  await page.click("#tab-network");
  await page.locator("#panel-network", { hasText: "WebSocket" }).waitFor();
  await page.getByRole("button", { name: "Play in the page" }).click();
  await page.locator("#engine-page[aria-pressed=true]").waitFor({ state: "attached" });
  await page.close();

  const posting = await open(t, the.browser, `${link.url}/?map=E1M1&nomonsters&transport=http`);
  assert.equal((await tics(posting, 70)).transport, "http");
});

test("a long round trip to the runner itself gets WebTransport, where overtaken steps are cancelled", async (t) => {
  const far = await serve(["--instances", "reuse", "--net", "rtt=200,reorder=20"]);
  t.after(() => far.stop());
  const page = await open(t, the.browser, `${far.url}/?map=E1M1&nomonsters`);
  await page.keyboard.down("ArrowLeft");
  const { failures } = await until(page, (game) => game.transport === "webtransport");
  // Those that were overtaken.
  await until(page, (game) => game.failures > failures + 10);
  await page.keyboard.up("ArrowLeft");
  await page.keyboard.press("KeyF");
  const game = await until(page, ({ players }) => players[0].ammo[0] === 49);
  assert.deepEqual([game.transport, await page.isVisible("#notice")], ["webtransport", false]);
});

test("a title screen that nobody touches asks for no more frames", async (t) => {
  const page = await openStill(t, the.browser, the.url);
  const { replies } = await pass(page, 100);
  for (let second = 0; second < 10; second++) await pass(page, 1000);
  assert.equal((await status(page)).replies, replies);
  await page.keyboard.press("Enter");
  assert.equal((await play(page, 3)).interface.menu, true);
});
