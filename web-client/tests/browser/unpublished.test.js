// A deployment of an IWAD that is not free, whose data is therefore not published.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { front } from "./front.js";
import { open, ROOT, screenshot, shared, tics, until } from "./harness.js";
import { seated } from "./marine.js";
import { file, iwadPath, lumpsOf, moved, pwad } from "./wads.js";

const IWAD = join(ROOT, "target/unfree.wad");
/** Freedoom without the lump by which it is known to be free. */
const lumps = lumpsOf(readFileSync(iwadPath("freedoom1.wad"))).filter(([name]) => name !== "FREEDOOM");
mkdirSync(join(ROOT, "target"), { recursive: true });
writeFileSync(IWAD, pwad(lumps).fill("I", 0, 1));

const the = shared(["--instances", "reuse", "--iwad", IWAD]);
const NEED = /does not publish its game data, so the engine in the page needs your own copy/;

test("frames and rooms come from the edge, nothing is probed for, and the player's own copy opens", async (t) => {
  const host = await front(t, { "/": the.url });
  const probes = [];
  host.answer = (path) => /iwad\.wad|bundle/.test(path) && probes.push(path) && 403;
  const page = await open(t, the.browser, `${host.url}/?map=E1M1&engine=page&transport=http`);
  await page.locator(".toast", { hasText: NEED }).waitFor();
  assert.match(await page.innerText("#engine"), NEED);
  assert.equal((await tics(page, 5)).local, false);
  await screenshot(page, "unpublished");

  const guest = await open(t, the.browser, the.url);
  await guest.click("header .invite");
  await until(guest, seated);
  await tics(guest, 10);
  await guest.close();

  await page.setInputFiles("#open-file", file("level.wad", pwad(moved(lumps, "E1M2", "E2M3"))));
  await page.locator("#file-news", { hasText: "level.wad needs an IWAD for Doom" }).waitFor();
  await page.click("#file-news >> text=Cancel");
  await page.click("#tab-play");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#engine >> text=Open your own copy")]);
  await Promise.all([page.waitForEvent("load"), chooser.setFiles(IWAD)]);
  await until(page, (game) => game.local && game.frames > 0);
  assert.deepEqual(probes, []);
});
