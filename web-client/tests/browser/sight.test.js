// Input acts only on what the player has seen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DESKTOP, PHONE, shared, status, until } from "./harness.js";
import { hold, observe, openStill, pass, play, press, shown } from "./player.js";

const the = shared(["--instances", "reuse"]);
const start = (t, device) => openStill(t, the.browser, `${the.url}/?map=E1M2&nomonsters&transport=http`, device);
/** Points of the main menu, at which the next menu has an item too. */
const [NEW_GAME, LOAD_GAME] = [[150, 72], [150, 104]];

async function pointAt(page, device, [across, down]) {
  const { x, y, width, height } = await page.locator("#screen").boundingBox();
  const point = [x + (across / 320) * width, y + (down / 200) * height];
  await (device.hasTouch ? page.touchscreen.tap(...point) : page.mouse.click(...point));
}

/** Does each of `inputs`, `gap` milliseconds apart, while no reply arrives. Then they all do. */
async function unanswered(page, gap, ...inputs) {
  let resolve;
  const promise = new Promise((answer) => (resolve = answer));
  await page.route("**/v1/step", (route) => promise.then(() => route.continue()).catch(() => {}));
  for (const input of inputs) {
    await (typeof input === "string" ? page.keyboard.press(input) : input());
    await page.evaluate((time) => globalThis.testClock.jump(time), gap);
  }
  resolve();
  await shown(page);
  await play(page, 3);
  return shown(page);
}

/** A game in E1M2 whose every slot holds one in E1M1. */
async function withSaves(t, device) {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`, device);
  await play(page, 2);
  for (let slot = 0; slot < 6; slot++) await page.getByText("Save here").first().dispatchEvent("click");
  await page.goto(`${the.url}/?map=E1M2&nomonsters&transport=http`);
  await shown(page);
  return page;
}

for (const [name, device] of Object.entries({ click: DESKTOP, tap: PHONE })) {
  test(`a double ${name} on Load Game loads nothing and three on New Game start nothing, on any link`, async (t) => {
    const page = await withSaves(t, device);
    const inMenu = ({ map, interface: { menu } }) => assert.deepEqual([map, menu], ["E1M2", true]);
    for (const [point, count] of [[LOAD_GAME, 2], [NEW_GAME, 3]]) {
      const click = () => pointAt(page, device, point);
      // On a slow link these are too far apart for a double click.
      await press(page, "Escape");
      await play(page, 20);
      inMenu(await unanswered(page, count === 2 ? 600 : 200, ...Array(count).fill(click)));
      await press(page, "Escape", "Escape");
      await play(page, 20);
      for (let clicks = 0; clicks < count; clicks++) await click().then(() => play(page, 6));
      inMenu(await status(page));
      if (point === LOAD_GAME) await press(page, "Escape");
    }
    // The same place is chosen once its menu has been seen: the episode, then the skill.
    for (let clicks = 0; clicks < 2; clicks++) {
      await play(page, 20);
      await pointAt(page, device, NEW_GAME);
      await play(page, 3);
    }
    assert.equal((await status(page)).map, "E1M1");
  });
}

test("no key chooses in a menu that is on its way, and a name that is typed early is whole", async (t) => {
  const page = await withSaves(t);
  for (const keys of [["Escape", "KeyF", "Space", "Enter"], ["F3", "Enter"], ["F7", "y"]]) {
    const { map, phase, interface: { menu } } = await unanswered(page, 60, ...keys);
    assert.deepEqual([map, phase, menu], ["E1M2", "level", true], String(keys));
    await press(page, "Escape");
  }
  await press(page, "F2");
  const erase = Array(4).fill("Backspace");
  assert.equal((await unanswered(page, 30, "Enter", ...erase, "n", "e", "w", "y", "Enter")).interface.typing, true);
  await play(page, 10);
  await press(page, "Enter");
  await shown(page);
  assert.deepEqual((await page.locator(".slot strong").allTextContents()).filter((name) => name !== "E1M1"), ["NEWY"]);
});

test("a slider takes quick clicks in one place", async (t) => {
  const page = await start(t);
  await press(page, "F4");
  for (let clicks = 0; clicks < 3; clicks++) await pointAt(page, DESKTOP, [90, 88]).then(() => play(page, 3));
  assert.equal((await observe(page, "preferences")).preferences.sound_volume, 5);
});

test("the game stands still behind the prompt for a key, and behind the file chooser", async (t) => {
  const page = await start(t);
  await hold(page, "KeyW", 5);
  const assertStill = async () => {
    const { tic } = await shown(page);
    assert.equal((await pass(page, 2000)).tic, tic);
    return tic;
  };
  await page.click("#tab-controls");
  await page.click('[data-bind="fire:1"]');
  const tic = await assertStill();
  await page.keyboard.press("KeyJ");
  await until(page, async () => (await pass(page, 30)).tic > tic);

  await page.click("#tab-saves");
  await Promise.all([page.waitForEvent("filechooser"), page.click("#import")]);
  const later = await assertStill();
  assert.ok((await hold(page, "KeyW", 5)).tic > later);
});

test("at the title every key opens the menu, and none changes a setting", async (t) => {
  const page = await openStill(t, the.browser, the.url);
  for (const key of ["KeyR", "Equal", "Minus", "F8", "F6", "KeyW"]) {
    assert.equal((await press(page, key)).interface.menu, true, key);
    assert.equal((await press(page, "Escape")).interface.menu, false, key);
  }
  const { view_size, messages } = (await observe(page, "preferences")).preferences;
  assert.deepEqual([view_size, messages], [10, true]);
});
