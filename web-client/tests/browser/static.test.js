// `pack --host static`, on a file server that knows nothing of it.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch, newPage, open, panelsLoaded, screenshot, serve, status, until } from "./harness.js";
import { deploy } from "./hosts.js";
import { seated } from "./marine.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** As a site's owner would put it among their other files. */
function moveDown(folder) {
  const names = readdirSync(folder);
  mkdirSync(join(folder, "games/doom"), { recursive: true });
  for (const name of names) renameSync(join(folder, name), join(folder, "games/doom", name));
}

test("plain files play under a path, and nothing but they is asked for", async (t) => {
  const files = await deploy("static", ["--maps", "E1M1"], { edit: moveDown });
  t.after(files.stop);
  const page = await newPage(t, browser);
  const strays = [];
  page.context().on("response", (response) => {
    const isOurs = response.url().startsWith(`${files.url}/games/doom/`) && response.request().method() === "GET";
    if (!isOurs || response.status() >= 400) strays.push(`${response.status()} ${response.url()}`);
  });
  await page.goto(`${files.url}/games/doom/?map=E1M1`);
  const { players: [first] } = await until(page, (game) => game.frames > 0 && game.local);
  await panelsLoaded(page);
  await page.keyboard.down("KeyW");
  await until(page, ({ players: [now] }) => Math.hypot(now.x - first.x, now.y - first.y) > 128 << 16);
  await page.keyboard.down("KeyF");
  await until(page, (game) => game.players[0].ammo[0] < first.ammo[0]);
  await screenshot(page, "host-static");
  const source = await page.locator("#source").evaluate(({ href }) => href);
  assert.deepEqual([(await fetch(source)).status, strays], [200, []]);
});

test("plain files take their frames and their rooms from a deployment elsewhere", async (t) => {
  const runner = await serve(["--instances", "reuse", "--cors", "*"]);
  t.after(() => runner.stop());
  const files = await deploy("static", ["--function", runner.url, "--rooms", runner.url]);
  t.after(files.stop);
  const page = await open(t, browser, `${files.url}/?map=E1M1`);
  assert.equal((await status(page)).local, false);
  await page.click("#tab-rooms");
  await page.click("#lobby button >> text=Co-op");
  await until(page, seated);
});
