// A save file and a link made by the first release. Every later one must open them: never make them again.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { shared, stepJson } from "./harness.js";
import { downloaded, importSave, openStill, shown, told } from "./player.js";

const the = shared();
const fixture = (name) => readFileSync(new URL(`../../../tests/fixtures/page/${name}`, import.meta.url));

/**
 * The fixtures are of Freedoom 0.12.1. It is known here by its title picture, and not by the game's
 * identity: a change in how that is worked out is one of the things that must fail.
 */
async function otherGameData(t) {
  const { assets } = await (await fetch(`${the.url}/v1/info`)).json();
  const picture = await (await fetch(`${the.url}${assets.lumps}TITLEPIC`)).arrayBuffer();
  const other = !createHash("sha256")
    .update(new Uint8Array(picture))
    .digest("hex")
    .startsWith("ada4a2bf4686036a");
  if (other) t.skip("the fixtures need Freedoom 0.12.1");
  return other;
}

/** Where the page's game is, and where two seconds of walking, turning and firing then lead. */
async function playedOn(page) {
  const { state, tic } = await shown(page);
  const tics = [{ repeat: 70, cmds: [[25, 0, 256, 1]] }];
  const { players, world_hash } = await stepJson(the.url, { state, tics, frame: "none" });
  return { tic, x: players[0].x, y: players[0].y, world_hash };
}

test("the first release's save file opens, with its recorded moves", async (t) => {
  if (await otherGameData(t)) return;
  const page = await openStill(t, the.browser, the.url);
  await page.click("#tab-saves");
  await importSave(page, "v1.edgedoom.json", fixture("v1.edgedoom.json"));
  await told(page, "Imported “E1M1”");
  await page.getByRole("button", { name: "Load" }).click();
  assert.deepEqual(await playedOn(page), {
    tic: 59,
    x: 27376916,
    y: 28310314,
    world_hash: "4eabc39910dcddf4",
  });
  await page.click("#tab-play");
  assert.equal((await downloaded(page, page.locator("#export-demo"))).buffer.length, 13 + 4 * 59 + 1);
});

test("the first release's link opens", async (t) => {
  if (await otherGameData(t)) return;
  const page = await openStill(t, the.browser, `${the.url}/${new URL(fixture("v1.link.txt")).hash}`);
  assert.deepEqual(await playedOn(page), {
    tic: 91,
    x: 25098284,
    y: 28310426,
    world_hash: "47c0799be7dd8d97",
  });
});
