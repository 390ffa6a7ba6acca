// The page by touch, on small screens.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fingers, layoutFaults, middle, phone, tapPicture } from "./fingers.js";
import { open, screenshot, serve, shared, stepJson, tics, until } from "./harness.js";
import { distance, observe, openStill, play } from "./player.js";

const the = shared(["--instances", "reuse"]);
const SIZES = ["280x653", "320x568", "390x720", "667x300", "800x280", "568x320", "1024x768"];
const PICTURED = ["280x653", "320x568", "667x300", "1024x768"];
const quiet = (t, size) => openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`, phone(size));
const control = (name) => `[data-control=${name}]`;

async function tap(page, ...controls) {
  let game;
  for (const name of controls) {
    await page.tap(control(name));
    game = await play(page, 3);
  }
  return game;
}

async function choose(page, across, down) {
  // Sooner after another tap, it would be the second of a double one.
  await play(page, 20);
  await tapPicture(page, across, down);
  return play(page, 3);
}

/** Turns the phone to every size, and checks what is in sight at each. */
async function assertFits(page, scene) {
  const faults = [];
  for (const size of SIZES) {
    await page.setViewportSize(phone(size).viewport);
    faults.push(...(await layoutFaults(page)).map((fault) => `${scene} at ${size}: ${fault}`));
    if (PICTURED.includes(size)) await screenshot(page, `touch-${scene}-${size}`);
  }
  await page.setViewportSize(phone("390x720").viewport);
  assert.deepEqual(faults, []);
}

/** From a game: the menu, Save Game, and the first slot. */
async function beginSave(page) {
  await tap(page, "menu");
  await choose(page, 150, 120);
  assert.ok((await choose(page, 150, 60)).interface.typing);
}

test("alone, every control and every panel's button is 44 pixels and clear of the others", async (t) => {
  const page = await quiet(t, "390x720");
  await assertFits(page, "playing");
  await tap(page, "automap");
  await assertFits(page, "map");
  await tap(page, "automap", "menu");
  await assertFits(page, "menu");
  await tap(page, "menu");
  await beginSave(page);
  await assertFits(page, "naming");
  await page.tap(".naming .primary");
  await play(page, 5);
  for (const panel of ["play", "saves", "rooms", "controls"]) {
    await page.tap(`#tab-${panel}`);
    await page.locator(`#panel-${panel} button`).first().waitFor();
    await assertFits(page, panel);
  }
  assert.match(await page.innerText("#touch-help"), /Slide further to run/);
});

test("in a room, Chat and Scores take the place of Rewind, and fit as well", async (t) => {
  const page = await open(t, the.browser, the.url, phone("390x720"));
  await page.tap("#tab-rooms");
  await page.fill("#player-name", "Ann");
  await page.getByRole("button", { name: "Co-op" }).first().tap();
  await until(page, (game) => Number.isInteger(game.driver?.seat) && game.phase === "level");
  if (await page.isVisible("#shut-sheet")) await page.tap("#shut-sheet");
  await page.tap(control("automap"));
  await page.locator(control("zoom_in")).waitFor();
  await assertFits(page, "room");
  assert.equal(await page.isVisible(control("rewind")), false);

  const hand = await fingers(page);
  await hand.put(0, ...(await middle(page, control("scores"))));
  await page.locator(".popup", { hasText: "Ann" }).waitFor();
  await hand.lift(0);
  await page.tap(control("chat"));
  await page.keyboard.type("hello\n");
  await page.tap("#tab-rooms");
  await page.locator("#chat-log", { hasText: "Ann: hello" }).waitFor();
  await assertFits(page, "room-panel");
});

test("a tap chooses a menu's item, Back answers no and OK answers yes", async (t) => {
  const page = await quiet(t, "320x568");
  const askToEnd = async () => {
    await tap(page, "menu");
    await choose(page, 150, 88);
    await choose(page, 120, 44);
  };
  await askToEnd();
  await screenshot(page, "touch-question");
  const refused = await tap(page, "erase");
  assert.deepEqual([refused.phase, refused.interface.menu], ["level", false]);
  await askToEnd();
  assert.equal((await tap(page, "confirm")).phase, "title");
});

test("a save over a slot takes the name that is typed, and Cancel leaves the old one", async (t) => {
  const page = await quiet(t, "320x568");
  const names = () => page.locator(".slot:not(.empty) strong").allTextContents();
  const save = async (name, button) => {
    await page.tap("#save-name");
    await page.keyboard.insertText(name);
    await page.getByRole("button", { name: button, exact: true }).tap();
    return play(page, 10);
  };
  await beginSave(page);
  await save("", "Save");
  assert.deepEqual(await names(), ["E1M1"]);
  await beginSave(page);
  assert.ok((await save("дом", "Save")).interface.typing);
  assert.match(await page.$eval("#save-name", (field) => field.validationMessage), /font has no “д”/);
  await page.fill("#save-name", "");
  await save(" Zoë’s key ", "Save");
  assert.deepEqual(await names(), ["ZOE'S KEY"]);
  await beginSave(page);
  assert.equal((await save("other", "Cancel")).interface.typing, false);
  assert.deepEqual(await names(), ["ZOE'S KEY"]);
});

test("the map zooms in and out", async (t) => {
  const page = await quiet(t, "667x300");
  const hand = await fingers(page);
  const drawn = async () =>
    Buffer.from((await observe(page)).frame.pixels, "base64")
      .subarray(3200, 320 * 150)
      .filter(Boolean).length;
  const zoom = async (name) => {
    await hand.put(0, ...(await middle(page, control(name))));
    await play(page, 15);
    await hand.lift(0);
    await play(page, 1);
    return drawn();
  };
  await play(page, 10);
  await tap(page, "automap");
  const [before, near, far] = [await drawn(), await zoom("zoom_in"), await zoom("zoom_out")];
  assert.ok(near > before && far < near, `the lines took ${[before, near, far]} pixels`);
});

test("a second finger on the stick does not stop the walk, and takes over from the first", async (t) => {
  const page = await quiet(t, "390x720");
  const hand = await fingers(page);
  const [x, y] = await middle(page, "#stick");
  const speed = async () => distance(await play(page, 15), (await play(page, 1)).players[0]);
  await hand.put(0, x, y);
  await hand.put(0, x, y - 20);
  await hand.put(1, x + 40, y + 30);
  await hand.put(1, x + 41, y + 30);
  await hand.lift(1);
  assert.ok((await speed()) > 2);
  await hand.put(1, x + 40, y + 30);
  await hand.put(1, x + 40, y + 10);
  await hand.lift(0);
  assert.ok((await speed()) > 2);
  await hand.lift(1);
  await play(page, 60);
  assert.equal(await speed(), 0);
});

test("a toast lies on no control, and a drag that begins on it turns the player", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters&skill=9`, phone("390x720"));
  const start = await play(page, 5);
  await assertFits(page, "toast");
  const hand = await fingers(page);
  const [x, y] = await middle(page, ".toast span");
  await hand.put(0, x, y);
  await hand.put(0, x + 40, y);
  assert.notEqual((await play(page, 2)).players[0].angle, start.players[0].angle);
});

test("a full screen has a way out, upright and sideways", async (t) => {
  for (const size of ["390x720", "667x300"]) {
    const page = await quiet(t, size);
    await page.locator(".full-screen:visible").tap();
    await page.locator("#stage:fullscreen").waitFor();
    assert.deepEqual(await layoutFaults(page), []);
    await screenshot(page, `touch-full-${size}`);
    await page.tap("#stage .full-screen");
    await page.locator("#stage:not(:fullscreen)").waitFor();
  }
});

test("the Network panel shows the play that it has paused", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?map=E1M1&nomonsters`, phone("390x720"));
  await tics(page, 70);
  await page.tap("#tab-network");
  await until(page, (game) => game.rest === "away" && game.settled);
  // Figures are over one second, so by then live ones would all be zero.
  const paused = await page.evaluate(() => performance.now());
  await page.waitForFunction((then) => performance.now() > then + 2000, paused);
  assert.match(await page.innerText("#charts"), /[1-9]\d* tics/);
  assert.match(await page.innerText("#panel-network"), /paused behind this panel/);
});

test("on a slow link, the offer of the engine and its progress cover neither the invitation nor the status bar", async (t) => {
  // Lost requests would put a notice of their own in the toast's place.
  const server = await serve(["--instances", "reuse", "--net", "3g,loss=0"]);
  t.after(() => server.stop());
  const page = await open(t, the.browser, `${server.url}/?map=E1M1&nomonsters`, phone("390x720"));
  const offer = page.locator(".toast .offer");
  await offer.waitFor();
  await assertFits(page, "offer");
  await page.locator("button.invite:visible").tap();
  await page.locator("#offer-link").waitFor();
  await page.locator(".toast", { hasText: "copied" }).getByRole("button").tap();
  for (const size of ["390x720", "667x300", "844x390"]) {
    await page.setViewportSize(phone(size).viewport);
    assert.deepEqual(await layoutFaults(page), [], size);
    const lines = await offer.evaluate((button) => {
      const words = document.createRange();
      words.selectNodeContents(button);
      return words.getClientRects().length;
    });
    assert.equal(lines, 1);
    await screenshot(page, `touch-offer-invited-${size}`);
  }
  await offer.tap();
  await page.locator("#stage #progress", { hasText: /Loading the engine… \d+%/ }).waitFor();
  await screenshot(page, "touch-engine-progress");
});

test("a tap on the picture moves the tally on", async (t) => {
  const { lines } = await stepJson(the.url, { new: { map: "E1M1" }, observe: ["lines"] });
  const { from, to } = lines.find(({ special }) => special === 11);
  const facing = Math.atan2(to[1] - from[1], to[0] - from[0]) + Math.PI / 2;
  const [x, y] = [Math.cos(facing), Math.sin(facing)].map((way, axis) => (from[axis] + to[axis]) / 2 ** 17 - 32 * way);
  const at = [x, y, (facing * 180) / Math.PI].map(Math.round);
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters&at=${at}`, phone("390x720"));
  await play(page, 5);
  assert.equal((await tap(page, "use")).phase, "intermission");
  for (let taps = 0; taps < 3; taps++) await choose(page, 160, 100);
  assert.equal((await play(page, 20)).map, "E1M2");
});

test("the header's buttons are in sight at every width", async (t) => {
  const page = await open(t, the.browser, the.url);
  const covered = [];
  for (let width = 280; width <= 1280; width += 20) {
    await page.setViewportSize({ width, height: 700 });
    const over = await page.$eval("header", (header) => {
      const { right } = header.querySelector(".full-screen").getBoundingClientRect();
      return right > Math.min(innerWidth, header.getBoundingClientRect().right);
    });
    if (over) covered.push(width);
  }
  assert.deepEqual(covered, []);
});
