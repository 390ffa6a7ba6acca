// What is the player's own stays the player's: slots, preferences, and the game in progress.

import assert from "node:assert/strict";
import { test } from "node:test";
import { screenshot, shared, status, stepJson, until } from "./harness.js";
import { downloaded, hold, observe, openStill, pass, play, press, shown, told, type } from "./player.js";

const the = shared();
const start = (t) => openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
const slot = (page, index) => page.locator(".slot").nth(index);
const preferences = async (page) => (await observe(page, "preferences")).preferences;

/** The pixels of the Load menu in a state, opened with no page to list the slots. */
async function loadMenuOf(state) {
  const tics = [{ events: [{ down: "load_menu" }] }];
  return (await stepJson(the.url, { state, tics, frame: "indexed" })).frame.pixels;
}

async function saveAs(page, key, name) {
  await press(page, key, "Enter");
  await type(page, name);
  return press(page, "Enter");
}

test("an open menu lists a save made in the panel, and no longer one deleted there", async (t) => {
  const page = await start(t);
  await press(page, "F3");
  await page.click("#tab-saves");
  await page.getByText("Save here").first().click();
  await slot(page, 0).getByText("Load").waitFor();
  await play(page, 3);
  // The Load menu lets only a filled slot be chosen.
  assert.equal((await press(page, "Enter")).interface.menu, false);

  await press(page, "F2");
  await slot(page, 0).getByText("Delete").click();
  await shown(page);
  assert.equal((await press(page, "F3", "Enter")).interface.menu, true);
});

test("a link and a save hold no menu, no names of saves and no preferences", async (t) => {
  const page = await start(t);
  await saveAs(page, "F6", "secret");
  await press(page, "F4", "ArrowLeft", "Escape", "Escape");
  assert.ok((await status(page)).interface.menu);

  await page.click("#copy-link");
  await told(page, "Link copied");
  const linked = new URL(await page.inputValue("#link")).hash.replace("#state=", "");
  await page.click("#tab-saves");
  await page.getByText("Save here").first().click();
  const { buffer } = await downloaded(page, slot(page, 1).getByText("Export"));
  const stored = () =>
    page.evaluate(() => Object.entries(localStorage).find(([key]) => key.endsWith("slot1"))[1]);
  await until(page, async () => JSON.parse(await stored()).state === linked);
  assert.equal(JSON.parse(buffer).state, linked);

  const opened = await stepJson(the.url, { state: linked, observe: ["preferences"] });
  assert.equal(opened.interface.menu, false);
  assert.deepEqual([opened.preferences.sound_volume, opened.preferences.quick_save], [8, null]);
  const own = (await press(page, "Escape")).state;
  const nameless = (await stepJson(the.url, { state: own, preferences: {} })).state;
  assert.notEqual(
    await loadMenuOf(own),
    await loadMenuOf(nameless),
    "a state does hold the quick save's name",
  );
  const stripped = (await stepJson(the.url, { state: linked, preferences: {} })).state;
  assert.equal(stripped, linked);
});

test("the quick slot and the volume outlast a load, a rewind, a reload and a new game", async (t) => {
  const page = await start(t);
  await hold(page, "KeyW", 20);
  await saveAs(page, "F2", "older");
  await press(page, "F6", "ArrowDown", "Enter", "Enter");
  await press(page, "F4", "ArrowDown", "ArrowLeft", "ArrowLeft", "Escape");
  const chosen = await preferences(page);
  assert.deepEqual([chosen.quick_save, chosen.music_volume], [1, 6]);

  for (const leave of [
    () => press(page, "F3", "Enter"),
    () => hold(page, "KeyR", 20),
    () => page.reload().then(() => shown(page)),
    () => page.click("#start").then(() => shown(page)),
  ]) {
    await leave();
    await press(page, "KeyW");
    assert.deepEqual(await preferences(page), chosen, String(leave));
  }
});

test("a friend's links do not cost the player's own game", async (t) => {
  const page = await start(t);
  await hold(page, "KeyW", 20);
  await press(page, "KeyP");
  const own = await play(page, 10);
  for (const map of ["E1M2", "E1M3"]) {
    const { state } = await stepJson(the.url, { new: { map }, frame: "none" });
    await page.goto("about:blank");
    await page.goto(`${the.url}/#state=${state}`);
    assert.equal((await shown(page)).map, map);
  }
  await hold(page, "KeyW", 50);
  await page.goto(the.url);
  assert.equal((await shown(page)).map, "E1M3");
  await screenshot(page, "earlier-game");
  await page.getByRole("button", { name: "Back to your earlier game in E1M1" }).click();
  assert.equal((await shown(page)).state, own.state);
  await page.click("#tab-saves");
  assert.match(await page.innerText("#earlier"), /^E1M3/);
  assert.equal(await page.locator("#earlier li").count(), 1);
});

test("a deleted save can be brought back, after a double click and a reload too", async (t) => {
  const page = await start(t);
  await page.evaluate(() => void (navigator.storage.persist = async () => true));
  await page.click("#tab-saves");
  assert.match(await page.innerText("#keeping"), /may clear your saves/);
  await saveAs(page, "F2", "first");
  await page.getByText("This browser keeps your saves").waitFor();
  await page.getByText("Save here").first().click();
  await slot(page, 0).getByText("Delete").dblclick();
  await page.reload();
  await shown(page);
  await page.click("#tab-saves");
  await screenshot(page, "deleted");
  await page.getByText("Undo").click();
  assert.deepEqual((await page.locator(".slot strong").allInnerTexts()).slice(0, 3), [
    "FIRST",
    "E1M1",
    "Empty",
  ]);
});

test("a save that was named after its map takes the new map's name", async (t) => {
  const page = await start(t);
  await press(page, "F2", "Enter", "Enter");
  await page.selectOption("#map", "E1M2");
  await page.click("#start");
  await shown(page);
  await press(page, "F2", "Enter", "Enter");
  assert.equal(await slot(page, 0).locator("strong").textContent(), "E1M2");
});

test("the title cannot be saved, and records what its menu starts once Record is ticked", async (t) => {
  const page = await openStill(t, the.browser, the.url);
  await page.click("#tab-saves");
  await page.getByText("Save here").first().click();
  await told(page, "There is no game to save yet");
  assert.equal(await page.locator(".slot.empty").count(), 6);

  await page.click("#tab-play");
  await page.check("#record");
  await shown(page);
  await press(page, "Escape", "Enter", "Enter", "ArrowDown", "Enter");
  const { recording } = await hold(page, "KeyW", 10);
  const { buffer } = await downloaded(page, page.locator("#export-demo"));
  assert.equal(buffer.length, 13 + 4 * recording.tics + 1);
  assert.deepEqual([recording.game.map, recording.game.skill], ["E1M1", 4]);
});

test("Record also holds for a game started from the menu of one that is not recorded", async (t) => {
  const page = await start(t);
  await page.check("#record");
  await press(page, "Escape", "Enter", "Enter", "ArrowDown", "Enter");
  const { recording } = await until(page, async (game) => (await pass(page, 20)) && game.recording);
  assert.deepEqual([recording.game.map, recording.game.skill, recording.spoiled], ["E1M1", 4, null]);
});
