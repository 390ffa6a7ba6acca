// Frames from a far or narrow edge: turned in the page, lossy under what must be read, and exact again at rest.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fingers, middle } from "./fingers.js";
import { newPage, open, panelsLoaded, PHONE, screenshot, shared, status, tics, until } from "./harness.js";
import { own, seated, stayNameless } from "./marine.js";
import { assertTrueFrame, pass, stopTheClock } from "./player.js";
import { slowLink } from "./relay.js";
import { fight, judge, notePictures, sample, steer, SWEEP, takePointer, untilTurned } from "./watching.js";

const the = shared(["--instances", "reuse", "--webtransport", "off"]);
/** Nothing flickers in its first room. */
const QUIET = "/?map=E1M2&nomonsters&transport=http";

async function over(t, link, path, device) {
  const relay = await slowLink(the.server.port, link);
  t.after(relay.close);
  const page = await open(t, the.browser, relay.url + path, device);
  await until(page, (game) => game.layered);
  return page;
}

const move = (page, movementX) =>
  page.locator("#glass").evaluate((glass, movementX) => glass.dispatchEvent(new MouseEvent("mousemove", { movementX })), movementX);
/** Waits until the picture points where the edge says that the player does, and the weapon is up. */
const steady = (page) => tics(page, 40).then(() => until(page, ({ layered }) => layered?.angle === layered?.own));

/** The game has come to rest, and its last frame is on the canvas. */
const isExact = ({ rest, settled, flying, layered, tic }) =>
  rest === "paused" && settled && !flying && layered.quality === 0 && layered.tic === tic && layered.angle === layered.own;

async function pause(page) {
  await page.keyboard.press("KeyP");
  return until(page, isExact);
}

test("a turn shows before the edge answers, by key and by mouse, unless the player turns that off", async (t) => {
  const page = await over(t, { rtt: 600 }, QUIET);
  await takePointer(page);
  const turns = [["keydown", () => page.keyboard.press("ArrowLeft", { delay: 100 })], ["mousemove", () => move(page, 150)]];
  for (const [type, act] of turns) {
    await steady(page);
    assert.equal((await untilTurned(page, type, act)).early, true, type);
  }
  await steady(page);
  await pause(page);
  await assertTrueFrame(page);

  await page.evaluate(() => document.exitPointerLock());
  await page.click("#tab-network");
  await page.locator("#layers", { hasText: /The view is exact\. Turns show about \d+ ms before/ }).waitFor();
  await screenshot(page, "edge-panel");
  await page.uncheck("#predict");
  await page.reload();
  await panelsLoaded(page);
  await page.keyboard.press("KeyP");
  await until(page, (game) => game.layered && !game.interface.paused);
  await takePointer(page);
  await steady(page);
  assert.equal((await untilTurned(page, ...turns[1])).early, false);
});

test("a thumb turns it too", async (t) => {
  const page = await over(t, { rtt: 600 }, QUIET, { ...PHONE, viewport: { width: 844, height: 390 } });
  const [hand, [x, y]] = [await fingers(page), await middle(page, "#screen")];
  await hand.put(1, x + 60, y - 60);
  await steady(page);
  assert.equal((await untilTurned(page, "pointermove", () => hand.put(1, x + 120, y - 60))).early, true);
  await screenshot(page, "edge-touch");
});

test("the same input gives the same state with prediction on and off", async (t) => {
  const ends = [];
  for (const predict of [true, false]) {
    // The test's clock moves while replies are held back, so the link is far on any machine.
    const page = await newPage(t, the.browser);
    await page.addInitScript(stopTheClock);
    await page.addInitScript((predict) => {
      localStorage.setItem("edgedoom/settings", JSON.stringify({ predict }));
      const post = globalThis.fetch;
      globalThis.held = [];
      globalThis.fetch = async (url, options) => {
        const response = await post(url, options);
        if (globalThis.holding && options?.method === "POST") await new Promise((resolve) => globalThis.held.push(resolve));
        return response;
      };
    }, predict);
    await page.goto(`${the.url}/?map=E1M1&transport=http`);
    await until(page, async (game) => game.frames > 0 || !(await pass(page, 0)));
    await panelsLoaded(page);
    await takePointer(page);
    const tic = () =>
      page.evaluate(async () => {
        globalThis.holding = true;
        const turn = () => new Promise(requestAnimationFrame);
        while (globalThis.held.length < globalThis.edgedoom.status().flying) await turn();
        const due = globalThis.held.splice(0, Math.max(0, globalThis.held.length - 1));
        globalThis.testClock.jump(1000 / 35);
        for (const release of due) release();
        await turn();
        const { layered, rest, settled, state } = globalThis.edgedoom.status();
        return { turned: Boolean(layered) && layered.angle !== layered.own, layered: Boolean(layered), done: rest === "paused" && settled, state };
      });
    const seen = [];
    for (let at = 0; at < 70; at++) {
      if (at % 3 === 0) await move(page, (at % 7) * 9 - 20);
      if (at % 10 === 0) await page.keyboard[at % 20 ? "up" : "down"]("ArrowLeft");
      if (at % 25 === 0) await page.keyboard.press("KeyF");
      seen.push(await tic());
    }
    await page.keyboard.up("ArrowLeft");
    for (let at = 0; at < 30; at++) seen.push(await tic());
    assert.deepEqual([seen.some((it) => it.layered), seen.some((it) => it.turned)], [true, predict]);
    ends.push(new Set(seen.slice(70).map(({ state }) => state)));
  }
  assert.ok([...ends[0]].filter((state) => ends[1].has(state)).length >= 3);
});

test("on a narrow link the view is lossy under an exact weapon, status bar and messages, and exact at rest", async (t) => {
  const page = await over(t, { rtt: 40, mbit: 0.75 }, "/?map=E1M1&at=608,800&transport=http");
  await notePictures(page);
  await takePointer(page);
  await page.keyboard.type("iddqd");
  await steer(page, SWEEP);
  const stop = await fight(page);
  await until(page, (game) => game.layered?.quality);
  const judged = [];
  // While a download holds up the frames, most of a sweeping view is filled in, so only some samples are near the truth.
  while (judged.length < 8 || !judged.some(({ message, psnr }) => message && psnr > 24)) {
    assert.ok(judged.length < 100, JSON.stringify(judged));
    await page.keyboard.type("idfa");
    await tics(page, 6);
    const shown = await sample(page);
    if (shown.quality) judged.push(await judge(the.url, shown));
  }
  await screenshot(page, "edge-narrow");
  for (const { wrong } of judged) assert.ok(wrong.bar + wrong.flats === 0 && wrong.all > 0, JSON.stringify(judged));
  await Promise.all([stop(), steer(page, () => 0)]);

  await page.keyboard.press("Tab");
  await until(page, (game) => game.interface.automap && !game.layered);
  assert.equal((await judge(the.url, await sample(page))).wrong.all, 0);
  await screenshot(page, "edge-automap");
  await page.keyboard.press("Tab");
  await until(page, (game) => game.layered);
  await pause(page);
  await assertTrueFrame(page);
});

test("a player who stands still gets the exact picture, and a menu over it stays so", async (t) => {
  const page = await over(t, { rtt: 40, mbit: 0.75 }, QUIET);
  await notePictures(page);
  await page.keyboard.down("ArrowLeft");
  const moving = await until(page, (game) => game.layered?.quality);
  const later = await tics(page, 70);
  assert.ok(later.stateDown - moving.stateDown < 0.1 * (later.frameDown - moving.frameDown));
  await page.keyboard.up("ArrowLeft");
  await until(page, (game) => game.layered.quality === 0 && game.rest === null && game.layered.angle === game.layered.own);
  assert.equal((await judge(the.url, await sample(page))).wrong.all, 0);
  await page.keyboard.press("Escape");
  await until(page, (game) => game.interface.menu && isExact(game));
  await assertTrueFrame(page);
});

for (const refereed of [false, true]) {
  test(`in ${refereed ? "a refereed" : "an ordinary"} room a turn shows before the edge answers`, async (t) => {
    const body = JSON.stringify({ refereed, nomonsters: true });
    const { id } = await (await fetch(`${the.url}/v1/rooms`, { method: "POST", body })).json();
    const page = await over(t, { rtt: 400, mbit: 2 }, `/?room=${id}&transport=socket`);
    await until(page, seated);
    await stayNameless(page);
    await takePointer(page);
    await steady(page);
    const { angle } = own(await status(page));
    assert.equal((await untilTurned(page, "mousemove", () => move(page, 100))).early, true);
    const turned = await until(page, (game) => own(game).angle !== angle && game.layered.angle === game.layered.own);
    assert.equal((angle - own(turned).angle) >>> 16, 100 * 3.2 * 8);
    await steer(page, () => 120);
    const lossy = await until(page, (game) => game.layered.quality);
    await screenshot(page, `edge-room-${refereed ? "refereed" : "ordinary"}`);
    assert.equal(lossy.driver.desyncs, 0);
    await steer(page, () => 0);
    await until(page, (game) => game.layered.quality === 0);
  });
}
