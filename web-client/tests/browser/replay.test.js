// Replays: of demos, of the player's own run, and of a room's match.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { open, screenshot, shared, status, stepJson, tics, until } from "./harness.js";
import { stayNameless } from "./marine.js";
import { downloaded, told } from "./player.js";
import { command, file, iwadPath, lumpsOf, placesInDsda, zip } from "./wads.js";

const the = shared(["--instances", "reuse"]);
const iwad = iwadPath("freedoom1.wad");
const demos = new Map(lumpsOf(readFileSync(iwad)));
const [alone, together] = [file("alone.lmp", demos.get("DEMO1")), file("together.lmp", demos.get("DEMO4"))];
const seatsOf = ({ buffer }) => buffer.subarray(9, 13).filter(Boolean).length;
const placeOf = ({ x, y, z, angle }) => ({ x, y, z, angle });
const placesOf = ({ players }) => players.filter(Boolean).map(placeOf);
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** Waits until a replay has been read through, and pauses it. */
async function readThrough(page) {
  await page.locator("#results table").waitFor({ state: "attached" });
  if ((await status(page)).driver.playing) await page.keyboard.press("KeyP");
  return at(page);
}

/** Waits for the picture of a paused replay. */
function at(page, tic) {
  return until(page, ({ driver }) => driver && !driver.playing && driver.drawn === (tic ?? driver.position));
}

async function seek(page, tic) {
  await page.locator("#replay-seek").fill(String(tic));
  return at(page, tic);
}

async function watch(t, demo, device) {
  const page = await open(t, the.browser, `${the.url}/?map=E1M2&nomonsters`, device);
  await page.setInputFiles("#open-file", demo);
  await readThrough(page);
  return page;
}

/** Holds a key for some tics. */
async function hold(page, key, count) {
  await page.keyboard.down(key);
  await tics(page, count);
  await page.keyboard.up(key);
}

test("a demo is sought either way and stepped through, with the command's results", async (t) => {
  const page = await watch(t, file("run.zip", zip([alone, file("alone.txt", "My run")])));
  const report = JSON.parse((await command([alone], "replay", alone.name, "--json")).stdout);
  const [{ map, kills, deaths }] = report.levels;
  const results = await page.innerText("#results");
  assert.match(
    results,
    new RegExp(
      `${report.category}\\s+Skill\\s+${report.skill}, .*${map}.*${kills.count}/${kills.total}`,
      "s",
    ),
  );
  assert.equal(await page.locator("#results .warning").count(), 0);
  assert.deepEqual(await page.locator(".marks .level").allInnerTexts(), [map]);
  assert.equal(await page.locator(".marks .death").count(), deaths);

  const { length } = (await status(page)).driver;
  assert.equal(length, report.tics);
  for (const tic of [length - 1, 71, 700, 70]) {
    assert.deepEqual(
      placesOf(await seek(page, tic)),
      await placesInDsda(iwad, alone.buffer, tic),
      `tic ${tic}`,
    );
  }
  await press(page, "Back one tic");
  assert.equal((await at(page, 69)).tic, 69);
  await page.keyboard.press("Period");
  await page.keyboard.press("ArrowRight");
  assert.equal((await at(page, 245)).tic, 245);
  await screenshot(page, "replay");

  await page.selectOption("#replay-speed", "8");
  await press(page, "Play");
  await at(page, length);
  await page.keyboard.press("Escape");
  const back = await until(page, (game) => game.map === "E1M2");
  assert.deepEqual([back.local, await page.locator("#replay-bar").count()], [false, 0]);
});

test("whoever takes over any player exports a demo that dsda-doom plays in sync", async (t) => {
  for (const demo of [alone, together]) {
    const page = await watch(t, demo);
    const [seats, seat] = [seatsOf(demo), seatsOf(demo) - 1];
    const before = await seek(page, 300);
    if (seat) await page.selectOption("#replay-view", String(seat));
    await page.getByRole("button", { name: "Take over" }).click();
    await until(page, (game) => game.driver.length === undefined && game.settled);
    await page.reload();
    await page.locator("#panel-play:not([inert])").waitFor();
    assert.deepEqual(
      placesOf(await until(page, (game) => game.settled && game.frames > 0)),
      placesOf(before),
    );
    await hold(page, "ArrowLeft", 10);
    await hold(page, "KeyW", 20);
    await page.keyboard.press("KeyP");
    const after = await until(page, (game) => game.interface.paused && game.settled);
    assert.notEqual(after.players[seat].angle, before.players[seat].angle);

    const { buffer } = await downloaded(page, page.locator("#export-demo"));
    const shared = 13 + 300 * 4 * seats;
    assert.deepEqual(buffer.subarray(9, shared), demo.buffer.subarray(9, shared));
    const padded = Buffer.concat([buffer.subarray(0, -1), Buffer.alloc(4 * seats), Buffer.from([0x80])]);
    assert.deepEqual(await placesInDsda(iwad, padded, (buffer.length - 14) / (4 * seats)), placesOf(after));
  }
});

test("a run that was not recorded is replayed, cheat and all, and a link carries it whole", async (t) => {
  const page = await open(t, the.browser, the.url);
  for (let presses = 0; (await status(page)).phase === "title" && presses < 9; presses++) {
    await page.keyboard.press("Enter");
    await tics(page, 20);
  }
  await hold(page, "KeyW", 20);
  await page.keyboard.type("idkfa");
  await hold(page, "ArrowLeft", 7);
  await hold(page, "KeyF", 30);
  await page.keyboard.press("Escape");
  const played = await until(page, (game) => game.interface.menu && game.settled);
  const sameAsPlayed = async (viewer) => {
    const { players } = await seek(viewer, (await readThrough(viewer)).driver.length);
    assert.deepEqual({ ...players[0], message: null }, { ...played.players[0], message: null });
  };
  assert.ok(played.players[0].keys > 0);
  await page.click("#watch-run");
  await sameAsPlayed(page);

  await press(page, "Copy a link to this run");
  await page.locator("#run-link").waitFor();
  const link = await page.inputValue("#run-link");
  assert.ok(link.length < 500, link);
  const friend = await open(t, the.browser, `${link}).`);
  await sameAsPlayed(friend);
  await friend.goto(link.replace(/.{9}&needs.*/, ""));
  await told(friend, "This link cannot be opened: it is damaged or cut short");
});

test("a demo of other data gets a warning, and one that is no demo the command's refusal", async (t) => {
  const page = await watch(t, file("astray.lmp", together.buffer.with(2, 1).with(3, 1)));
  assert.match(await page.innerText("#results .warning"), /astray.lmp: it seems to be for other game data/);
  const boom = file("boom.lmp", alone.buffer.with(0, 201));
  await page.setInputFiles("#open-file", boom);
  const refusal = /^error: (.+)$/m.exec((await command([boom], "replay", boom.name)).stderr)[1];
  await page.locator("#file-news", { hasText: refusal }).waitFor();
  await page.setInputFiles("#open-file", file("far.lmp", alone.buffer.with(2, 7)));
  await page.locator("#file-news", { hasText: /far.lmp: it plays E7M\d, which Freedoom/ }).waitFor();
  assert.equal((await seek(page, 5)).tic, 5);
});

test("a room's match is replayed from either player's view", async (t) => {
  const host = await open(t, the.browser, `${the.url}/?map=E1M1`);
  await host.locator("header .invite").click();
  await until(host, (game) => game.driver.seat === 0);
  const guest = await open(t, the.browser, host.url());
  await until(guest, (game) => game.driver?.seat === 1 && game.players?.[1]);
  await stayNameless(guest);
  await hold(guest, "ArrowLeft", 10);
  const { players } = await tics(guest, 20);
  await until(host, (game) => game.players[1]?.angle === players[1].angle);
  await tics(host, 35);
  await host.click("#tab-rooms");
  await press(host, "Leave and replay the match");
  await press(host, "Leave");
  const { driver } = await readThrough(host);
  await host.selectOption("#replay-view", "1");
  const end = await seek(host, driver.length);
  assert.deepEqual([end.driver.view, end.players[1].angle], [1, players[1].angle]);
  assert.equal((await seek(host, 0)).players[1], null);
  // Its state is one that any host takes.
  await seek(host, driver.length);
  await host.getByRole("button", { name: "Take over" }).click();
  const { state } = await until(host, (game) => game.driver.length === undefined && game.settled);
  assert.equal((await stepJson(the.url, { state })).players[1].angle, players[1].angle);
});

test("by touch, upright and sideways, every control of a replay is in reach", async (t) => {
  const page = await watch(t, together, {
    viewport: { width: 390, height: 720 },
    hasTouch: true,
    isMobile: true,
  });
  for (const [width, height] of [
    [390, 720],
    [320, 568],
    [667, 300],
  ]) {
    await page.setViewportSize({ width, height });
    for (const control of await page.locator("#replay-bar :is(button, select, input):visible").all()) {
      const box = await control.boundingBox();
      assert.ok(box.width >= 44 && box.height >= 44, JSON.stringify(box));
      await control.tap({ trial: true });
    }
    const track = await page.locator("#replay-seek").boundingBox();
    await seek(page, 0);
    await page.touchscreen.tap(track.x + track.width / 2, track.y + track.height / 2);
    const { driver } = await until(page, (game) => game.driver.drawn > 0);
    assert.ok(Math.abs(driver.position / driver.length - 0.5) < 0.02);
    await screenshot(page, `replay-${width}`);
  }
  await page.getByRole("button", { name: "Take over" }).tap();
  await page.locator("#walk").waitFor();
});
