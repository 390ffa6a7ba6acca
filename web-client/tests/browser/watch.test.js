// `serve --watch`, as a map's author uses it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launch, open, screenshot, serve, status, tics, until } from "./harness.js";
import { among, file, iwadPath, lumpsOf, moved, pwad } from "./wads.js";

const map = moved(lumpsOf(readFileSync(iwadPath("freedoom1.wad"))), "E1M1", "E1M1");

/** The map with an armour bonus where the player stands. */
function withBonus({ x, y }) {
  const bonus = Buffer.from(Int16Array.of(x >> 16, y >> 16, 0, 2015, 7).buffer);
  return pwad(map.with(1, ["THINGS", Buffer.concat([map[1][1], bonus])]));
}

test("a saved map goes on from the same spot, and a broken one shows its error and keeps the old", (t) =>
  among([file("my.wad", pwad(map))], async (folder) => {
    const path = join(folder, "my.wad");
    const [server, browser] = await Promise.all([serve(["--watch", "--file", path]), launch()]);
    const page = await open(t, browser, `${server.url}/?map=E1M1&nomonsters&skill=2`);
    t.after(() => Promise.all([browser.close(), server.stop()]));
    const [start] = (await status(page)).players;
    for (const key of ["KeyW", "ArrowLeft"]) {
      await page.keyboard.down(key);
      await tics(page, 10);
      await page.keyboard.up(key);
    }
    const [stood] = (await tics(page, 60)).players;
    assert.ok(Math.hypot(stood.x - start.x, stood.y - start.y) > 32 << 16);

    writeFileSync(path, pwad(map).subarray(0, 1000));
    await page.locator("#notice", { hasText: "my.wad" }).waitFor();
    await screenshot(page, "watch-broken");
    await page.keyboard.press("ShiftLeft");
    assert.equal((await tics(page, 5)).players[0].x, stood.x);

    await Promise.all([page.waitForEvent("load"), writeFileSync(path, withBonus(stood))]);
    const [now] = (await until(page, (game) => game.tic > 0)).players;
    const degrees = ((now.angle - stood.angle) * 360) / 2 ** 32;
    assert.ok(Math.hypot(now.x - stood.x, now.y - stood.y) < 1 << 16 && Math.abs(degrees) <= 1);
    await page.keyboard.press("KeyW");
    await until(page, (game) => game.players[0].armor === stood.armor + 1);
    assert.match(page.url(), /skill=2/);
    assert.equal(await page.locator("#notice:visible").count(), 0);
  }));
