// The Controls panel.

import assert from "node:assert/strict";
import { test } from "node:test";
import { screenshot, shared } from "./harness.js";
import { openStill, shown, told } from "./player.js";

const the = shared(["--instances", "reuse"]);
const keys = (page, control) => page.locator(`[data-bind^="${control}:"]:not(.add)`).allTextContents();

async function controlsPanel(t) {
  const page = await openStill(t, the.browser, the.url);
  await page.click("#tab-controls");
  return page;
}

async function bind(page, place, key) {
  await page.click(`[data-bind="${place}"]`);
  await page.keyboard.press(key);
}

test("a key bound in one tab shows in another, and outlasts a setting made there", async (t) => {
  const first = await controlsPanel(t);
  const second = await first.context().newPage();
  await second.goto(the.url);
  await second.click("#tab-controls");
  await bind(first, "fire:1", "KeyJ");
  await second.locator('[data-bind="fire:1"]', { hasText: "J" }).waitFor();
  await second.check("#alwaysRun");
  await first.reload();
  await shown(first);
  await first.click("#tab-controls");
  await first.locator("#alwaysRun:checked").waitFor();
  assert.deepEqual(await keys(first, "fire"), ["Click", "J"]);
  assert.match(await first.innerText("#panel-controls"), /Keys turn at DOOM's own speed/);
});

test("a key bound with storage full works, and the page says that it will not last", async (t) => {
  const page = await controlsPanel(t);
  await page.evaluate(() => {
    for (let size = 1 << 22, count = 0; size; count++) {
      try {
        localStorage.setItem(`filler${count}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await bind(page, "fire:1", "KeyJ");
  await told(page, /storage is full or blocked, so this setting/);
  assert.deepEqual(await keys(page, "fire"), ["Click", "J"]);
});

test("a key in use says which control lost it, and a double click or a scroll binds nothing", async (t) => {
  const page = await controlsPanel(t);
  await page.dblclick('[data-bind="forward:0"]');
  await page.mouse.wheel(0, 20);
  await page.keyboard.press("Meta");
  await page.locator("#binding-prompt", { hasText: "belongs to the system" }).waitFor();
  await screenshot(page, "binding-prompt");
  await page.keyboard.press("Space");
  await told(page, "Space is now for “Forward”, and no longer for “Open, use”, which keeps E, R click.");
  assert.deepEqual(await keys(page, "fire"), ["Click", "F"]);
  assert.deepEqual(await keys(page, "next_weapon"), ["Wheel ↓", "Q"]);

  await page.click('[data-bind="chat:0"]');
  await page.locator("#binding-prompt").getByText("Wheel ↑").click();
  await told(page, "no longer for “Previous weapon”, which has no key left.");
  await bind(page, "scores:1", "Delete");
  await bind(page, "scores:0", "Delete");
  await bind(page, "scores:0", "Escape");
  assert.deepEqual([await keys(page, "chat"), await keys(page, "scores")], [["Wheel ↑"], ["Delete"]]);
});
