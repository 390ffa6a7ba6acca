// Who has the keys and the pointer, and whether a game played alone runs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DESKTOP, open, PHONE, screenshot, shared, status, until } from "./harness.js";
import { distance, hold, openStill, pass, play, press, shown } from "./player.js";

const the = shared();
const start = (t, device) => openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`, device);

/** Clicks a point of the 320 by 200 picture. */
async function clickAt(page, x, y) {
  const box = await page.locator("#screen").boundingBox();
  await page.mouse.click(box.x + (box.width * x) / 320, box.y + (box.height * y) / 200);
  return play(page, 3);
}

test("in a menu the pointer is free, and a click chooses what is under it or goes on playing", async (t) => {
  const page = await start(t);
  await hold(page, "KeyW", 20);
  const before = await play(page, 60);
  await clickAt(page, 20, 150);
  await page.locator("body.captured").waitFor();
  await press(page, "Escape");
  await page.locator("body:not(.captured)").waitFor();
  assert.equal((await clickAt(page, 20, 150)).interface.menu, false);
  await page.locator("body.captured").waitFor();
  for (let clicks = 0; clicks < 3; clicks++) await clickAt(page, 20, 150);
  assert.equal(distance(await status(page), before.players[0]), 0);

  await press(page, "F2");
  await page.locator("body:not(.captured)").waitFor();
  assert.ok((await clickAt(page, 150, 75)).interface.typing);
  assert.equal((await press(page, "Escape", "Escape")).interface.menu, false);
  await page.click("#tab-saves");
  assert.equal(await page.evaluate(() => document.pointerLockElement), null);
});

test("the game has the keys after Start and after the Skill list", async (t) => {
  const page = await start(t);
  await page.focus("#start");
  await page.keyboard.press("Enter");
  const [home] = (await shown(page)).players;
  await hold(page, "KeyW", 20);
  await press(page, "Space");
  const walked = await play(page, 60);
  assert.ok(distance(walked, home) > 50);

  await page.click("#skill");
  await page.keyboard.press("Escape");
  await until(page, () => page.evaluate(() => !document.querySelector("#skill:open")));
  assert.ok(distance(await hold(page, "KeyS", 20), walked.players[0]) > 30);

  // A list that the keyboard has reached keeps the keys that work it.
  await page.focus("#map");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.inputValue("#skill"), "4");
});

test("only yes ends the game, whatever N is bound to", async (t) => {
  const page = await start(t);
  await page.evaluate(() => {
    localStorage.setItem(
      "edgedoom/settings",
      JSON.stringify({ bindings: { confirm: ["KeyN"], fire: ["KeyY"] } }),
    );
  });
  await page.reload();
  await shown(page);
  for (const key of ["Space", "n"]) {
    await press(page, "F7", key);
    if ((await status(page)).interface.menu) await press(page, "Escape");
    assert.equal((await play(page, 3)).phase, "level", key);
  }
  assert.equal((await press(page, "F7", "y")).phase, "title");
  assert.ok((await press(page, "Semicolon")).interface.menu, "any key opens the title's menu");
});

test("a panel on a phone pauses the game, and the browser's Back shuts it", async (t) => {
  const page = await start(t, PHONE);
  const address = page.url();
  for (const shut of [() => page.goBack(), () => page.tap("#tab-saves"), () => page.goBack()]) {
    await page.tap("#tab-saves");
    const { tics } = await status(page);
    assert.equal((await pass(page, 70_000)).tics, tics);
    assert.equal(await page.innerText("#notice strong"), "Paused");
    await shut();
    await page.locator("body:not(.sheet)").waitFor();
    assert.equal((await play(page, 5)).rest, null);
    assert.equal(page.url(), address);
  }
  await page.goBack();
  assert.equal(page.url(), "about:blank");
});

test("a text field holds the game still, and each panel keeps its own scroll position", async (t) => {
  const page = await start(t, { viewport: { width: 1280, height: 420 } });
  await page.click("#tab-rooms");
  await page.click("#player-name");
  assert.equal((await play(page, 5)).rest, "away");
  await page.keyboard.press("Escape");
  const resumed = await play(page, 5);
  assert.deepEqual([resumed.rest, resumed.interface.menu], [null, false]);

  const scrolled = () => page.locator(".panels").evaluate((panels) => panels.scrollTop);
  await page.click("#tab-controls");
  await page.locator(".panels").evaluate((panels) => (panels.scrollTop = 300));
  await page.click("#tab-play");
  assert.equal(await scrolled(), 0);
  await page.click("#tab-controls");
  assert.equal(await scrolled(), 300);
});

test("rewinding says when there is nothing to go back to", async (t) => {
  const page = await start(t);
  await play(page, 30);
  await page.keyboard.down("KeyR");
  await play(page, 2);
  assert.equal(await page.innerText(".badge.rewind"), "Rewinding");
  await play(page, 30);
  assert.equal(await page.innerText(".badge.rewind"), "Nothing to go back to");
});

test("full screen locks Escape, and the pointer is asked for without acceleration", async (t) => {
  const page = await start(t);
  await page.evaluate(() => {
    const { requestPointerLock } = Element.prototype;
    globalThis.asked = [];
    navigator.keyboard.lock = async (keys) => globalThis.asked.push(keys);
    Element.prototype.requestPointerLock = function (options) {
      globalThis.asked.push(options ?? "plain");
      if (options) return Promise.reject(new DOMException("", "NotSupportedError"));
      return requestPointerLock.call(this);
    };
  });
  await page.click("header .full-screen");
  await until(page, () => page.evaluate("asked.length"));
  await page.click("#glass");
  await page.locator("body.captured").waitFor();
  assert.deepEqual(await page.evaluate("asked"), [["Escape"], { unadjustedMovement: true }, "plain"]);
});

test("one tap invites a friend, and Start asks before it leaves that room", async (t) => {
  const sideways = { ...PHONE, viewport: { width: 667, height: 300 } };
  for (const device of [{ ...PHONE, viewport: { width: 320, height: 568 } }, sideways]) {
    const phone = await open(t, the.browser, the.url, device);
    await screenshot(phone, `invite-${device.viewport.width}`);
    await phone.getByRole("button", { name: "Invite a friend" }).tap();
    await phone.waitForURL(/room=/);
    await phone.close();
  }

  const page = await open(t, the.browser, `${the.url}/?map=E1M2`, DESKTOP);
  await page.getByRole("button", { name: "Invite a friend" }).click();
  await until(page, (game) => game.driver?.seat === 0);
  await page.click("#tab-play");
  await page.click("#start");
  await screenshot(page, "leave-the-room");
  await page.getByRole("button", { name: "Stay" }).click();
  assert.equal((await status(page)).driver.seat, 0);
  await page.click("#start");
  await page.getByRole("button", { name: "Leave", exact: true }).click();
  await until(page, (game) => !game.driver?.members && game.map === "E1M2");

  await page.getByRole("button", { name: "Invite a friend" }).click();
  await until(page, (game) => game.driver?.seat === 0);
  await page.click("#tab-rooms");
  await page.getByRole("button", { name: "Leave the room" }).click();
  await page.getByRole("button", { name: "Leave", exact: true }).click();
  await page.getByText("Ready when you are").waitFor();
  assert.equal((await status(page)).rest, "waiting");
});
