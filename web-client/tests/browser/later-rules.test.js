// Games of Boom, MBF and MBF21 in the page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { open, panelsLoaded, shared, tics, until } from "./harness.js";
import { isSilent, record, running, tapped } from "./hearing.js";
import { downloaded } from "./player.js";
import { command, file, iwadPath, lumpsOf, moved, placesInDsda, pwad, zip } from "./wads.js";

const the = shared(["--instances", "reuse"]);
const iwad = iwadPath("freedoom1.wad");

/** E1M1, whose first line is one of MBF21's scrollers. */
function map() {
  const lumps = moved(lumpsOf(readFileSync(iwad)), "E1M1", "E1M1").map(([name, bytes]) => [name, Buffer.from(bytes)]);
  lumps[2][1].writeUInt16LE(1024, 6);
  // dsda-doom insists on a tag.
  lumps[2][1].writeUInt16LE(999, 8);
  return lumps;
}

function ogg() {
  const input = Int16Array.from({ length: 22050 }, (_, at) => 16000 * Math.sin(at / 8));
  return execFileSync("oggenc", ["--quiet", "--raw", "--raw-chan=1", "--raw-rate=22050", "-"], { input });
}

/** The pistol goes through two new frames, of which one takes seven bullets and the other fires plasma. */
const PATCH = `Patch File for DeHackEd v3.0
Doom version = 2021

Weapon 1
Shooting frame = 4000

Frame 4000
Sprite number = 3
Duration = 4
Next frame = 4001
Args1 = 7

Frame 4001
Sprite number = 3
Duration = 30
Next frame = 10
Args1 = 35

[CODEPTR]
Frame 4000 = ConsumeAmmo
Frame 4001 = WeaponProjectile
`;

/** Waits for the first frame of the game that the action leads to. */
async function arrive(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
  await panelsLoaded(page);
  return until(page, (game) => game.frames > 0);
}

/** Runs, shoots and turns, and then pauses. */
async function playAndPause(page) {
  const keys = ["KeyW", "ArrowLeft", "KeyF"];
  for (const key of keys) {
    await page.keyboard.down(key);
    await tics(page, 20);
  }
  for (const key of keys) await page.keyboard.up(key);
  // The player comes to rest, so that the last tics all have one place.
  await tics(page, 90);
  await page.keyboard.press("KeyP");
  return until(page, (game) => game.interface.paused && game.settled);
}

test("a ZIP with an MBF21 map, new frames and Ogg music plays, saves, reloads and exports a demo", async (t) => {
  const level = file("level.wad", pwad([...map(), ["D_E1M1", ogg()]]));
  const patch = file("plasma.deh", PATCH);
  const page = await open(t, tapped(the), `${the.url}/?map=E1M2&nomonsters`);
  await arrive(page, () => page.setInputFiles("#open-file", file("mod.zip", zip([level, patch]))));
  await page.click("#tab-play");
  await page.check("#record");
  await page.click("#start");
  await until(page, (game) => game.map === "E1M1");
  await until(page, () => running(page));
  await until(page, async () => !(await record(page, 0.2)).every(isSilent));

  const saved = await playAndPause(page);
  const spent = 50 - saved.players[0].ammo[0];
  assert.ok(spent > 0 && spent % 7 === 0, `${spent} bullets were spent`);
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Save here" }).first().click();
  await page.click("#tab-play");
  await page.click("#start");
  await until(page, (game) => !game.interface.paused);

  await arrive(page, () => page.reload());
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Load" }).first().click();
  assert.deepEqual((await until(page, (game) => game.interface.paused)).players, saved.players);

  await page.click("#tab-play");
  const demo = await downloaded(page, page.locator("#export-demo"));
  assert.equal(demo.buffer[0], 221);
  const files = [level, patch, file("run.lmp", demo.buffer)];
  const { stdout } = await command(files, "replay", "run.lmp", "--file", level.name, "--deh", patch.name, "--json");
  const { complevel, levels } = JSON.parse(stdout);
  assert.equal(complevel, 21);
  const { x, y, z, angle } = saved.players[0];
  assert.deepEqual(await placesInDsda(iwad, demo.buffer, levels[0].tics - 1, [level, patch]), [{ x, y, z, angle }]);
});
