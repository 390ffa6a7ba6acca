// Rooms in Chromium, on the runner and on Durable Objects in workerd.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { arena } from "./arena.js";
import {
  launch,
  newPage,
  open,
  PATIENCE_MS,
  PHONE,
  screenshot,
  serve,
  status,
  until,
} from "./harness.js";
import { deploy } from "./hosts.js";
import { hunt, own, seated, stayNameless, wake } from "./marine.js";

const MARKUP = "<img src=x onerror=alert(1)>";
/** Long enough for a busy machine to get from making a room to entering it. */
const LINGER_SECONDS = 10;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function lobby(t, url, name) {
  const page = await open(t, browser, url);
  await page.click("#tab-rooms");
  await page.fill("#player-name", name);
  return page;
}

/** Plays the whole story, and gives the pages that are still in the room. */
async function meet(t, url, host) {
  const ann = await lobby(t, `${url}/?engine=page`, "Ann");
  await ann.fill("#room-form [name=name]", `${MARKUP} &c`);
  await ann.selectOption("#room-form [name=mode]", "deathmatch");
  await ann.click("text=Create a room");
  await until(ann, (game) => seated(game) && game.local);

  const bob = await lobby(t, url, MARKUP);
  const listed = bob.locator("#room-list li", { hasText: `${MARKUP} &c` });
  await listed.waitFor();
  await screenshot(bob, `rooms-${host}-1-lobby`);
  await listed.getByText("Join").click();
  assert.deepEqual(await until(bob, seated).then(({ driver, local }) => [driver.seat, local]), [1, false]);

  await bob.keyboard.press("KeyT");
  await bob.keyboard.type("<b>hi</b> wasd");
  await bob.keyboard.press("Enter");
  await ann.locator("#chat-log li", { hasText: `${MARKUP}: <b>hi</b> wasd` }).waitFor();
  await until(ann, (game) => game.players[1]);
  await screenshot(ann, `rooms-${host}-2-met`);

  await hunt(ann, 1);
  await wake(bob);
  await until(bob, (game) => own(game).dead && game.players[0].frags[1] === 1);
  await bob.locator(".popup tr", { hasText: /Ann1/ }).waitFor();
  await screenshot(bob, `rooms-${host}-3-fragged`);

  const cy = await newPage(t, browser, PHONE);
  await cy.goto(await ann.inputValue("#invitation"));
  const late = await until(cy, seated);
  assert.deepEqual([late.driver.seat, late.players[0].frags[1], late.players[1].dead], [2, 1, true]);
  await screenshot(cy, `rooms-${host}-4-late`);
  await cy.click("#tab-rooms");
  await screenshot(cy, `rooms-${host}-5-phone`);
  await cy.click("text=Leave the room");

  const before = await until(ann, (game) => game.driver.members.length === 2);
  await ann.reload();
  const back = await until(ann, seated);
  assert.deepEqual(
    [back.driver.members, own(back).frags, own(back).angle],
    [before.driver.members, [0, 1, 0, 0], own(before).angle],
  );
  await screenshot(ann, `rooms-${host}-6-reloaded`);

  for (const page of [ann, bob])
    assert.equal(await page.locator("#panel-rooms img, #overlay img").count(), 0);
  assert.equal((await status(bob)).driver.desyncs, 0);
  await cy.close();
  return [ann, bob];
}

test("on the runner, two meet in the lobby, one frags the other, a third joins late and one reloads", async (t) => {
  const server = await serve(["--instances", "reuse", ...arena()]);
  t.after(() => server.stop());
  await meet(t, server.url, "runner");
});

test("on workerd too; a restart loses nothing but a moment, and the empty room stops and is erased", async (t) => {
  const worker = await deploy("cloudflare", ["--maps", "E1M1", ...arena()], {
    flags: ["--var", `ROOM_LINGER:${LINGER_SECONDS}`],
  });
  t.after(() => worker.stop());
  const [ann, bob] = await meet(t, worker.url, "workerd");

  const before = await status(ann);
  const restarted = worker.restart();
  await until(ann, (game) => game.driver.state !== "up");
  await restarted;
  for (const [seat, page] of [ann, bob].entries()) {
    await wake(page);
    const game = await until(page, (now) => seated(now) && now.tic > before.tic + 70);
    assert.deepEqual([game.driver.seat, game.players[0].frags[1], game.players[1].dead], [seat, 1, true]);
  }

  const invitation = await ann.inputValue("#invitation");
  const state = join(worker.folder, ".wrangler/state");
  const stored = () =>
    readdirSync(state, { recursive: true }).some(
      (name) => /-Room\/.*sqlite(-wal)?$/.test(name) && readFileSync(join(state, name)).includes('"token"'),
    );
  assert.ok(stored());
  await bob.close();
  await until(ann, (game) => !game.driver.members[1].connected);
  await ann.click("#room >> text=Watch");
  await ann.click("dialog >> text=Watch");
  const { driver } = await until(ann, (game) => game.driver.seat === null);
  await sleep(500);
  assert.equal((await status(ann)).driver.confirmed, driver.confirmed);
  // With nobody connected, only the object's alarm is left to end it.
  await ann.goto("about:blank");
  for (const deadline = Date.now() + PATIENCE_MS; stored(); await sleep(250))
    assert.ok(Date.now() < deadline);
  await ann.goto(invitation);
  await ann.locator("#lobby-problem", { hasText: "This room has ended" }).waitFor();
});

test("a deployment uses another's rooms, where a quick match finds a player and a link a spectator", async (t) => {
  const home = await serve(["--instances", "reuse", "--cors", "*", ...arena()]);
  const away = await serve(["--instances", "reuse", "--rooms", home.url, ...arena()]);
  t.after(() => Promise.all([home.stop(), away.stop()]));
  const pages = [];
  for (const { url } of [home, away]) {
    const page = await lobby(t, url, "Twin");
    await page.click("#lobby button >> text=Co-op");
    await until(page, seated);
    pages.push(page);
  }
  assert.deepEqual(
    (await status(pages[1])).driver.members.map(({ name }) => name),
    ["Twin", "Twin 2"],
  );

  const watcher = await open(t, browser, `${await pages[1].inputValue("#invitation")}&watch=1`);
  await until(watcher, (game) => game.players[1]);
  await stayNameless(watcher);
  await watcher.keyboard.press("KeyF");
  await until(watcher, ({ driver }) => driver.view === 1 && driver.seat === null);
  await screenshot(watcher, "rooms-spectator");
});
