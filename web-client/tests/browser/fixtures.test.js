// A frozen save file and link of version 1. Every release must open them: never make them again.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { shared, stepJson } from "./harness.js";
import { downloaded, importSave, openStill, shown, told } from "./player.js";

const the = shared();

/** For each build of Freedoom in tests/fixtures/freedoom.txt: its folder, and what `playedOn` must give. */
const BUILDS = [
  {
    title: "ada4a2bf4686036a",
    folder: ".",
    save: { tic: 59, x: 27376916, y: 28310314, world_hash: "4eabc39910dcddf4" },
    link: { tic: 91, x: 25098284, y: 28310426, world_hash: "47c0799be7dd8d97" },
  },
  {
    title: "57791265988f6cdc",
    folder: "freedoom-0.13.0",
    save: { tic: 61, x: -6584284, y: 32505222, world_hash: "be0590f20576e0e3" },
    link: { tic: 93, x: 16143437, y: 19921950, world_hash: "29327ad70398f11e" },
  },
];

const fixture = (folder, name) =>
  readFileSync(new URL(`../../../tests/fixtures/${folder}/page/${name}`, import.meta.url));

/**
 * The build that is being served. It is known here by its title picture, and not by the game's
 * identity: a change in how that is worked out is one of the things that must fail.
 */
async function servedBuild() {
  const { assets, game } = await (await fetch(`${the.url}/v1/info`)).json();
  const picture = await (await fetch(`${the.url}${assets.lumps}TITLEPIC`)).arrayBuffer();
  const hash = createHash("sha256").update(new Uint8Array(picture)).digest("hex");
  const cause = `this ${game.title} is none of the builds of Freedoom in tests/fixtures/freedoom.txt`;
  const build = BUILDS.find(({ title }) => hash.startsWith(title));
  return build ?? assert.fail(`compatibility cannot be checked: ${cause}`);
}

/** Where the page's game is, and where two seconds of walking, turning and firing then lead. */
async function playedOn(page) {
  const { state, tic } = await shown(page);
  const tics = [{ repeat: 70, cmds: [[25, 0, 256, 1]] }];
  const { players, world_hash } = await stepJson(the.url, { state, tics, frame: "none" });
  return { tic, x: players[0].x, y: players[0].y, world_hash };
}

test("a save file of version 1 opens, with its recorded moves", async (t) => {
  const { folder, save } = await servedBuild();
  const page = await openStill(t, the.browser, the.url);
  await page.click("#tab-saves");
  await importSave(page, "v1.edgedoom.json", fixture(folder, "v1.edgedoom.json"));
  await told(page, "Imported “E1M1”");
  await page.getByRole("button", { name: "Load" }).click();
  assert.deepEqual(await playedOn(page), save);
  await page.click("#tab-play");
  assert.equal((await downloaded(page, page.locator("#export-demo"))).buffer.length, 13 + 4 * save.tic + 1);
});

test("a link of version 1 opens", async (t) => {
  const { folder, link } = await servedBuild();
  const { hash } = new URL(fixture(folder, "v1.link.txt"));
  const page = await openStill(t, the.browser, `${the.url}/${hash}`);
  assert.deepEqual(await playedOn(page), link);
});
