// Saves, links and demos, and what happens when they are damaged.

import assert from "node:assert/strict";
import { test } from "node:test";
import { screenshot, shared, status, until } from "./harness.js";
import {
  distance,
  downloaded,
  hold,
  importSave,
  openStill,
  play,
  press,
  shown,
  told,
  type,
} from "./player.js";

const the = shared();

/** A game with a save in its first slot, and the Saves panel open. */
async function withSave(t, query = "") {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1${query}`);
  const game = await hold(page, "KeyW", 15);
  await page.click("#tab-saves");
  await page.getByText("Save here").first().click();
  return { page, game };
}

const slot = (page, index) => page.locator(".slot").nth(index);
const storedSlots = (page) =>
  page.evaluate(() =>
    Object.entries(localStorage)
      .filter(([key]) => /slot\d$/.test(key))
      .sort(),
  );
const altered = (state) => state.slice(0, 40) + (state[40] === "A" ? "B" : "A") + state.slice(41);

async function load(page, index) {
  await slot(page, index).getByText("Load").click();
  return shown(page);
}

test("quick save and quick load", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  await hold(page, "KeyW", 10);
  await play(page, 60);
  // The first time, DOOM asks which slot is to be the quick one.
  const saved = await press(page, "F6", "Enter", "Enter");
  assert.ok(distance(await hold(page, "KeyW", 20), saved.players[0]) > 50);
  assert.equal(distance(await press(page, "F9", "y"), saved.players[0]), 0);
});

test("a save exported from one profile opens in another, and a bad file harms nothing", async (t) => {
  const { page, game } = await withSave(t);
  const { name, buffer } = await downloaded(page, slot(page, 0).getByText("Export", { exact: true }));
  assert.equal(name, "e1m1.edgedoom.json");

  const other = await openStill(t, the.browser, the.url);
  await other.click("#tab-saves");
  const file = { ...JSON.parse(buffer), name: "<img src=x onerror=a()>" };
  await importSave(other, name, Buffer.from(JSON.stringify(file)));
  await told(other, "Imported");
  assert.equal(await slot(other, 0).locator("strong").innerText(), file.name);

  const before = await storedSlots(other);
  for (const [contents, message] of [
    [buffer.subarray(0, 200), /not imported: it is damaged or cut short/],
    ["IWAD", /not imported: it is not an edgedoom save/],
    [JSON.stringify({ ...file, state: altered(file.state) }), /not imported: .*(damaged|checksum)/],
    [JSON.stringify({ ...file, game: { title: "DOOM II", identity: "00" } }), /other game data \(DOOM II\)/],
  ]) {
    await importSave(other, "bad.json", Buffer.from(contents));
    await told(other, message);
  }
  assert.deepEqual(await storedSlots(other), before);
  assert.equal((await load(other, 0)).state, game.state);
});

test("a damaged link says so, and leaves the saves and the game in progress alone", async (t) => {
  const { page, game } = await withSave(t);
  const before = await storedSlots(page);
  for (const state of [altered(game.state), game.state.slice(0, 60), "%%%"]) {
    await page.goto("about:blank");
    await page.goto(`${the.url}/#state=${state}`);
    assert.equal((await shown(page)).state, game.state);
    await screenshot(page, "damaged-link");
    await told(page, /This link cannot be opened: .*(damaged|checksum|short)/);
  }
  assert.deepEqual(await storedSlots(page), before);
});

test("a save damaged in storage says so, and the others still load", async (t) => {
  const { page, game } = await withSave(t);
  const [[key, text]] = await storedSlots(page);
  const damaged = {
    [key.replace(/0$/, "1")]: text.replace(game.state, altered(game.state)),
    [key.replace(/0$/, "2")]: "{",
  };
  await page.evaluate((items) => Object.assign(localStorage, items) && null, damaged);
  const later = await hold(page, "KeyW", 10);
  await page.reload();
  await shown(page);
  await page.click("#tab-saves");
  assert.match(await slot(page, 2).innerText(), /Cannot be opened/);
  assert.equal((await load(page, 1)).state, later.state);
  await told(page, /That save cannot be opened/);
  assert.equal((await load(page, 0)).state, game.state);
  assert.equal((await storedSlots(page)).length, 3);
});

test("full storage says so, and destroys no save", async (t) => {
  const { page, game } = await withSave(t);
  const before = await storedSlots(page);
  await page.evaluate(() => {
    for (let size = 1 << 22, count = 0; size > 0;) {
      try {
        localStorage.setItem(`filler${count++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  const later = await hold(page, "KeyW", 10);
  await page.getByText("Save here").first().click();
  await screenshot(page, "storage-full");
  await told(page, /storage is full .* other saves are untouched/);
  assert.deepEqual(await storedSlots(page), before);
  const rescued = await downloaded(page, slot(page, 1).getByText("Export", { exact: true }));
  assert.equal(JSON.parse(rescued.buffer).state, later.state);
  assert.equal((await load(page, 0)).state, game.state);
});

test("a recorded run is exported across a reload, and refused once cheated", async (t) => {
  const { page, game } = await withSave(t, "&record");
  await hold(page, "KeyS", 40);
  await page.reload();
  await shown(page);
  await page.click("#tab-saves");
  await load(page, 0);
  await page.click("#tab-play");
  const { name, buffer } = await downloaded(page, page.locator("#export-demo"));
  assert.equal(name, "e1m1.lmp");
  const forward = Array.from({ length: game.recording.tics }, (_, tic) => buffer.readInt8(13 + 4 * tic));
  assert.deepEqual(forward.filter(Boolean), Array(15).fill(25));
  assert.equal(buffer.length, 13 + 4 * forward.length + 1);

  await type(page, "idkfa");
  assert.ok((await status(page)).recording.spoiled);
  await page.click("#export-demo");
  await told(page, /No demo can be made: .*cheat/i);
});

test("after a crash, a new tab resumes the game from at most a second before", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1`);
  const last = await hold(page, "KeyW", 100);
  const next = await page.context().newPage();
  await next.goto(`${the.url}/v1/info`);
  // Storage reaches other tabs a little after it is written.
  const kept = () => Object.entries(localStorage).find(([key]) => key.endsWith("/resume"))?.[1];
  const autosave = await page.evaluate(kept);
  await until(page, async () => (await next.evaluate(kept)) === autosave);

  const session = await page.context().newCDPSession(page);
  session.send("Page.crash").catch(() => {});
  await page.waitForEvent("crash");
  await next.goto(the.url);
  const resumed = await shown(next);
  assert.equal(resumed.map, "E1M1");
  assert.ok(resumed.tic >= last.tic - 35, `resumed at tic ${resumed.tic} of ${last.tic}`);
});
