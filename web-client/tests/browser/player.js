// Plays the solo game tic by tic. The page's clock stands still unless a test moves it, so the same
// keys give the same game on any machine.

import assert from "node:assert/strict";
import { DESKTOP, newPage, panelsLoaded, PATIENCE_MS, status, stepJson, until } from "./harness.js";

/** Runs in the page. Playwright's own clock would also hide whether a load is a reload. */
export function stopTheClock() {
  const wait = globalThis.setTimeout.bind(globalThis);
  const timers = new Map();
  let now = 0;
  let ids = 0;
  performance.now = () => now;
  globalThis.setTimeout = (run, delay = 0) => timers.set(++ids, { run, due: now + delay }) && ids;
  globalThis.clearTimeout = (id) => timers.delete(id);
  globalThis.testClock = {
    jump(milliseconds) {
      now += milliseconds;
      for (const [id, { run, due }] of [...timers]) if (due <= now && timers.delete(id)) run();
    },
    async answered(patience) {
      const deadline = Date.now() + patience;
      while (globalThis.edgedoom.status().flying) {
        if (Date.now() > deadline) throw new Error("a request was never answered");
        await new Promise((resolve) => wait(resolve, 1));
      }
      return globalThis.edgedoom.status();
    },
  };
}

/** A page whose clock stands still, at `url`, once it shows a frame. */
export async function openStill(t, browser, url, device = DESKTOP) {
  const page = await newPage(t, browser, device);
  await page.context().addInitScript(stopTheClock);
  await page.goto(url);
  await shown(page);
  return page;
}

/** Another tab of the same profile, once it shows a frame. */
export async function openTab(context, url) {
  const tab = await context.newPage();
  await tab.goto(url);
  await shown(tab);
  return tab;
}

/** Waits for the first frame of a game that was just opened. */
export async function shown(page) {
  const game = await until(page, async (game) => {
    // A request may be waiting for its turn, which takes time.
    if (!game.settled && !game.flying) await pass(page, 20);
    return game.settled && game.frames > 0 && !game.flying;
  });
  await panelsLoaded(page);
  return game;
}

/** Moves the clock in one jump, and returns the status once no request is under way. */
export function pass(page, milliseconds) {
  return page.evaluate(
    ([jump, patience]) => {
      globalThis.testClock.jump(jump);
      return globalThis.testClock.answered(patience);
    },
    [milliseconds, PATIENCE_MS],
  );
}

/** Plays exactly `count` tics, or fewer if the game comes to rest, and returns the status. */
export function play(page, count) {
  return page.evaluate(
    async ([count, patience]) => {
      const clock = globalThis.testClock;
      let game = await clock.answered(patience);
      for (const goal = game.tics + count; game.tics < goal && !game.rest;) {
        // Short of whole tics, so as never to overshoot.
        clock.jump(27 * Math.min(15, goal - game.tics));
        game = await clock.answered(patience);
      }
      return game;
    },
    [count, PATIENCE_MS],
  );
}

/** Taps each key, within one tic, and gives it time to act. */
export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await play(page, 3);
  }
  return status(page);
}

/** Holds a key for `count` tics. */
export async function hold(page, key, count) {
  await page.keyboard.down(key);
  await play(page, count);
  await page.keyboard.up(key);
  return play(page, 1);
}

export async function type(page, text) {
  await page.keyboard.type(text);
  return play(page, 4);
}

/** Map units from the player to a point in fixed point. */
export function distance({ players: [player] }, { x, y }) {
  return Math.hypot(x - player.x, y - player.y) / 65536;
}

/** Turns with the arrow keys until the player faces a point. */
export async function face(page, { x, y }) {
  for (let game = await status(page), tries = 0; tries < 30; tries++) {
    const [player] = game.players;
    const turns = Math.atan2(y - player.y, x - player.x) / (2 * Math.PI) - player.angle / 2 ** 32;
    const degrees = (turns - Math.round(turns)) * 360;
    if (Math.abs(degrees) < 1.5) return;
    // A key turns 1.76 degrees a tic at first, and twice that from its sixth.
    const slow = Math.round(Math.abs(degrees) / 1.76);
    game = await hold(
      page,
      degrees > 0 ? "ArrowLeft" : "ArrowRight",
      slow <= 5 ? slow : 5 + ((slow - 5) >> 1),
    );
  }
  assert.fail("the player cannot turn");
}

/** Walks in a straight line, and comes to a stop near a point. */
export async function walkTo(page, point) {
  for (let tries = 0; tries < 20; tries++) {
    const left = distance(await status(page), point);
    if (left < 12) return;
    await face(page, point);
    // Each tic of walking carries 8.3 units in the end.
    await hold(page, "KeyW", Math.max(1, Math.floor(left / 8.4)));
    await play(page, 45);
  }
  assert.fail("the player cannot get there");
}

/** Asks the function about the page's game: see `observe` in the JSON format. */
export async function observe(page, ...what) {
  const { state } = await status(page);
  return stepJson(new URL(page.url()).origin, { state, observe: what, frame: "indexed" });
}

/** Asserts that the canvas holds, pixel for pixel, the function's raw frame of the page's state. */
export async function assertTrueFrame(page) {
  const { frame } = await observe(page);
  const palette = Buffer.from(frame.palette, "base64");
  const wanted = Buffer.alloc(320 * 200 * 4, 255);
  Buffer.from(frame.pixels, "base64").forEach((index, at) =>
    palette.copy(wanted, at * 4, index * 3, index * 3 + 3),
  );
  const found = await page.evaluate(async () => {
    // A melt ends at the next animation frame.
    await new Promise(requestAnimationFrame);
    const { data } = document.getElementById("screen").getContext("2d").getImageData(0, 0, 320, 200);
    return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
  });
  assert.ok(wanted.equals(Buffer.from(found, "base64")), "the canvas differs from the function's frame");
}

/** Waits for a toast that matches, and dismisses it. */
export async function told(page, message) {
  await page.locator(".toast", { hasText: message }).getByRole("button", { name: "Dismiss" }).click();
}

/** Clicks something that offers a file, and returns the file. */
export async function downloaded(page, locator) {
  const [download] = await Promise.all([page.waitForEvent("download"), locator.click()]);
  return {
    name: download.suggestedFilename(),
    buffer: Buffer.concat(await (await download.createReadStream()).toArray()),
  };
}

export function importSave(page, name, buffer) {
  return page.setInputFiles("#import-file", { name, buffer, mimeType: "application/json" });
}
