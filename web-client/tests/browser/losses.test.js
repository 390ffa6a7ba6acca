// Whatever replaces a game or a save keeps the old one, and the page says what is true of both.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { layoutFaults } from "./fingers.js";
import { newPage, PHONE, screenshot, serve, shared, status, stepJson, until } from "./harness.js";
import { downloaded, hold, importSave, openStill, openTab, pass, play, press } from "./player.js";
import { shown, stopTheClock, told, type } from "./player.js";
import { among, file, iwadPath, lumpsOf, pwad } from "./wads.js";

const the = shared(["--instances", "reuse"]);
const start = (t, query = "", device) => openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters${query}`, device);
const slotNames = (page) => page.locator(".slot strong").allTextContents();
const button = (within, name) => within.getByRole("button", { name, exact: true });
const placeOf = ({ map, players: [{ x, y }] }) => ({ map, x, y });
const reload = (page) => page.reload().then(() => shown(page));

/** Walks a little, and pauses. */
async function walk(page, key = "KeyW") {
  await hold(page, key, 12);
  await press(page, "KeyP");
  return play(page, 10);
}

/** Loads the earlier game in a map from the Saves panel. */
async function takeUp(page, map) {
  await page.click("#tab-saves");
  await button(page.locator("#earlier li", { hasText: map }).first(), "Load").click();
  return shown(page);
}

async function saveFile(name) {
  const { game } = await (await fetch(`${the.url}/v1/info`)).json();
  const { state } = await stepJson(the.url, { new: { map: "E1M3" }, frame: "none" });
  return Buffer.from(JSON.stringify({ format: "edgedoom-save", version: 1, game, state, name, map: "E1M3" }));
}

test("the Save menu opens on the last slot after a rewind, a load and a reload", async (t) => {
  const page = await start(t);
  await hold(page, "KeyW", 20);
  await press(page, "F2", "Enter", "a", "Enter", "F2", "ArrowDown", "ArrowDown", "Enter", "c", "Enter");
  let name = "C";
  for (const leave of [() => hold(page, "KeyR", 30), () => press(page, "F3", "Enter"), () => reload(page)]) {
    await leave();
    await press(page, "F2", "Enter", "x", "Enter");
    assert.deepEqual((await slotNames(page)).slice(0, 3), ["A", "Empty", (name += "X")], String(leave));
  }
});

test("a save says so, and the one that it overwrote can be put back", async (t) => {
  const page = await start(t);
  await press(page, "F2", "Enter", "a", "Enter");
  await told(page, "Game saved");
  await hold(page, "KeyW", 20);
  await press(page, "F6", "Enter", "b", "Enter");
  await told(page, "Game saved");
  await press(page, "F6", "y");
  await told(page, "Game saved");
  await reload(page);
  await page.click("#tab-saves");
  assert.deepEqual(await page.locator("#replaced strong").allInnerTexts(), ["AB", "A"]);
  await button(page.locator("#replaced li").last(), "Put back").click();
  assert.equal((await slotNames(page))[0], "A");
  assert.deepEqual(await page.locator("#replaced strong").allInnerTexts(), ["AB", "AB"]);
  await screenshot(page, "replaced-saves");
});

test("a link played in a second tab costs nothing that the first played since", async (t) => {
  const first = await start(t);
  await hold(first, "KeyW", 40);
  const { state } = await stepJson(the.url, { new: { map: "E1M2" }, frame: "none" });
  const second = await openTab(first.context(), `${the.url}/#state=${state}`);
  const own = await walk(first, "KeyA");
  await first.close();
  const linked = await walk(second);
  await reload(second);
  assert.equal((await takeUp(second, "E1M1")).state, own.state);
  assert.equal((await takeUp(second, "E1M2")).state, linked.state);
});

test("Title screen keeps the game, in its own tab and from a second", async (t) => {
  const page = await start(t);
  const own = await walk(page);
  const second = await openTab(page.context(), the.url);
  await second.click("#to-title");
  await shown(second);
  assert.equal((await reload(second)).phase, "title");
  assert.equal((await reload(page)).state, own.state);
  await page.click("#to-title");
  await shown(page);
  await page.goto(the.url);
  assert.equal((await shown(page)).phase, "title");
  assert.equal((await takeUp(page, "E1M1")).state, own.state);
});

test("the menu's New Game, Load Game, End Game and Quit, and a cheat's warp, each keep the game", async (t) => {
  const page = await start(t, "", PHONE);
  await press(page, "F2", "Enter", "Enter");
  for (const [opening, ...keys] of [["Escape", "Enter", "Enter", "Enter"], ["F3", "Enter"], ["F7", "y"], ["F10", "y"], ["KeyP"]]) {
    await hold(page, "KeyA", 5);
    await play(page, 60);
    const left = placeOf(await press(page, opening));
    await (keys.length ? press(page, ...keys) : type(page, "idclev12"));
    await shown(page);
    await page.tap("#tab-saves");
    await button(page.locator("#earlier li").first(), "Load").tap();
    assert.deepEqual(placeOf(await shown(page)), left, opening);
  }
  await page.tap("#tab-saves");
  await page.locator("#earlier").scrollIntoViewIfNeeded();
  await screenshot(page, "earlier-phone");
  for (const dismiss of await button(page, "Dismiss").all()) await dismiss.dispatchEvent("click");
  assert.deepEqual(await layoutFaults(page), []);
});

test("F6 asks for a slot once an import has taken that of a deleted quick save", async (t) => {
  const page = await start(t);
  await press(page, "F6", "Enter", "Enter");
  await page.click("#tab-saves");
  await button(page, "Delete").click();
  await importSave(page, "gift.json", await saveFile("Gift"));
  await told(page, "Imported");
  for (const before of [() => shown(page), () => reload(page)]) {
    await before();
    assert.equal((await press(page, "F6", "Enter")).interface.typing, true);
    await press(page, "Escape", "Escape");
  }
  assert.equal((await slotNames(page))[0], "Gift");
});

test("a name in Japanese is not question marks in the menu, and outlasts saving over it", async (t) => {
  const page = await start(t);
  await importSave(page, "boss.json", await saveFile("ボス戦の前"));
  await told(page, "Imported “ボス戦の前”");
  await press(page, "F2", "Enter", "Enter");
  assert.equal((await slotNames(page))[0], "ボス戦の前");
  await press(page, "F2", "Enter", "!");
  await screenshot(page, "japanese-name");
  await press(page, "Enter");
  assert.match((await slotNames(page))[0], /^E1M1 \d\d-\d\d \d\d:\d\d!$/);
});

test("the focus goes to Undo after Delete, and stays in the panel after Remove", async (t) => {
  const page = await start(t);
  await press(page, "F2", "Enter", "Enter");
  await page.click("#tab-saves");
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  await button(page.locator("#slots"), "Export").focus();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await focused(), "Undo");
  await button(page, "Remove").focus();
  for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.locator("#replaced").waitFor({ state: "hidden" });
  assert.equal(await focused(), "Import a save file");
});

test("an embed whose storage is blocked offers the save as a file", async (t) => {
  const page = await newPage(t, the.browser);
  await page.addInitScript(stopTheClock);
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied for this document.", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(globalThis, name, { get });
  });
  await page.goto(`${the.url}/?embed&map=E1M1&nomonsters`);
  await shown(page);
  await hold(page, "KeyW", 10);
  await play(page, 60);
  const saved = await press(page, "F2", "Enter", "Enter");
  await screenshot(page, "embed-save");
  const { buffer } = await downloaded(page, button(page, "Save as a file"));
  assert.deepEqual(placeOf(await stepJson(the.url, { state: JSON.parse(buffer).state })), placeOf(saved));
});

test("after an upgrade of the IWAD the old saves are announced, listed with their data, and exported", async (t) => {
  const lumps = lumpsOf(readFileSync(iwadPath("freedoom1.wad")));
  const things = lumps.findIndex(([name]) => name === "THINGS");
  const newer = pwad(lumps.with(things, ["THINGS", Buffer.concat([lumps[things][1], Buffer.from(Int16Array.of(0, 0, 0, 2015, 7).buffer)])]));
  newer.write("IWAD");
  const old = await serve(["--instances", "reuse"]);
  t.after(() => old.stop());
  const page = await openStill(t, the.browser, `${old.url}/?map=E1M1&nomonsters`);
  await press(page, "F2", "Enter", "a", "Enter");
  const { state } = await walk(page);
  await old.stop();

  await among([file("freedoom1.wad", newer)], async (folder) => {
    const upgraded = await serve(["--instances", "reuse", "--iwad", join(folder, "freedoom1.wad")], { port: old.port });
    t.after(() => upgraded.stop());
    await page.goto(upgraded.url);
    await shown(page);
  });
  await button(page.locator(".toast", { hasText: "another version of Freedoom: Phase 1" }), "Show them").click();
  assert.match(await page.innerText("#strays summary"), /^Freedoom: Phase 1, .*(0\.1\d\.\d|identity)/);
  assert.deepEqual(await page.locator("#strays strong").allInnerTexts(), ["A", "E1M1"]);
  await screenshot(page, "other-data");
  const { name, buffer } = await downloaded(page, button(page.locator("#strays"), "Export").first());
  assert.equal(JSON.parse((await downloaded(page, button(page.locator("#strays"), "Export").last())).buffer).state, state);
  await page.goto(the.url);
  await shown(page);
  await importSave(page, name, buffer);
  await told(page, "Imported “A”");
});

test("a recording is exported after its game has ended, and the box is ticked just while games are recorded", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?nomonsters`);
  await page.check("#record");
  await page.click("#start");
  await shown(page);
  await hold(page, "KeyW", 15);
  await reload(page);
  assert.equal(await page.isChecked("#record"), true);
  const { recording } = await press(page, "F7");
  assert.equal((await press(page, "y")).phase, "title");
  for (const before of [() => {}, () => reload(page)]) {
    await before();
    const { buffer } = await downloaded(page, page.locator("#export-demo"));
    const forward = Array.from({ length: recording.tics }, (_, tic) => buffer.readInt8(13 + 4 * tic));
    assert.deepEqual(forward.filter(Boolean), Array(15).fill(25));
  }

  await takeUp(page, "E1M1");
  await page.click("#tab-play");
  assert.equal(await page.isChecked("#record"), true);
  await page.uncheck("#record");
  await told(page, "Recording ends with the next new game");
  await press(page, "Escape", "Enter", "Enter", "Enter");
  await until(page, async (game) => (await pass(page, 20)) && game.phase === "level" && !game.recording);
  assert.equal(await page.isChecked("#record"), false);
});

test("a dead player is told that R rewinds only if it leads back to life", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E3M1&skill=5`);
  await hold(page, "KeyF", 10);
  await until(page, async () => (await hold(page, "KeyW", 35)).players[0].dead);
  assert.equal(await page.innerText("#death-hint"), "You died · E tries again · R rewinds");
  await reload(page);
  await hold(page, "KeyW", 10);
  assert.equal((await status(page)).players[0].dead, true);
  assert.equal(await page.innerText("#death-hint"), "You died · E tries again");
});
