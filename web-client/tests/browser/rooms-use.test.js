// Rooms off the straight path: other tabs, full rooms, bad input, phones, and servers that go away.

import assert from "node:assert/strict";
import { test } from "node:test";
import { arena } from "./arena.js";
import { DESKTOP, newPage, open, PHONE, screenshot, serve, shared, status, tics, until } from "./harness.js";
import { hunt, leave, own, seated, wake } from "./marine.js";

const ARGS = ["--instances", "reuse", ...arena()];
const SMALL_PHONE = { ...PHONE, viewport: { width: 320, height: 568 } };
const fixture = shared(ARGS);

async function newRoom(rules, url = fixture.url) {
  const response = await fetch(`${url}/v1/rooms`, { method: "POST", body: JSON.stringify(rules) });
  const { id, detail } = await response.json();
  assert.ok(id, detail);
  return `${url}/?room=${id}`;
}

/** A page whose browser already has these things stored. */
async function visitor(t, stored, device = DESKTOP) {
  const page = await newPage(t, fixture.browser, device);
  await page.context().addInitScript((entries) => {
    if (location.protocol !== "http:") return;
    for (const [key, value] of entries) localStorage[`edgedoom/${key}`] ??= value;
  }, Object.entries(stored));
  return page;
}

async function enter(page, link) {
  await page.goto(link);
  await until(page, seated);
  return page;
}

const player = async (t, link, name, device) => enter(await visitor(t, { "rooms/name": name }, device), link);
const seen = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/** A pistol that is still being raised ignores a tap. */
async function shootOnce(page, key) {
  await tics(page, 35);
  await page.keyboard.press(key);
  await until(page, (game) => own(game).ammo[0] === 49);
}

test("a tab that is opened again has its seat, whatever a second tab did there", async (t) => {
  const link = await newRoom({});
  let first = await player(t, link, "Ann");
  const context = first.context();
  await shootOnce(first, "KeyF");
  for (const go of [leave, () => {}]) {
    const second = await enter(await context.newPage(), link);
    assert.equal((await status(second)).driver.seat, 1);
    await go(second);
    await Promise.all([second.close(), first.close()]);
    const listed = async () => (await (await fetch(`${fixture.url}/v1/rooms`)).json()).rooms.length;
    while (await listed());
    first = await enter(await context.newPage(), link);
    const game = await status(first);
    assert.deepEqual([game.driver.seat, own(game).ammo[0]], [0, 49]);
  }
});

test("nine quick matches take one room, and a bad limit in the folded rules is shown", async (t) => {
  const page = await open(t, fixture.browser, fixture.url);
  await page.click("#tab-rooms");
  const links = new Set();
  for (let match = 0; match < 9; match++) {
    await page.click("#lobby button >> text=Deathmatch");
    await until(page, (game) => game.driver?.state === "up");
    links.add(await page.inputValue("#invitation"));
    await leave(page);
  }
  assert.equal(links.size, 1);

  const limit = page.locator("#room-form [name=frag_limit]");
  await page.selectOption("#room-form [name=mode]", "deathmatch");
  await page.click("text=More rules");
  for (const value of ["1000", "-1", "2.5"]) {
    await limit.fill(value);
    await page.click("text=More rules");
    await page.click("text=Create a room");
    await seen(page, "#room-form .problem", "Frag limit must be a whole number from 0 to 999");
    assert.ok(await limit.isVisible());
  }
  await screenshot(page, "rooms-bad-limit");
  await page.selectOption("#room-form [name=mode]", "coop");
  await page.click("text=Create a room");
  await until(page, seated);
  await leave(page);
});

test("a phone is offered the link of a room that it makes, by the form or by one tap", async (t) => {
  let page;
  const arrive = async () => {
    page = await visitor(t, {}, SMALL_PHONE);
    await page.addInitScript(() => (navigator.share = async ({ url }) => void (globalThis.sent = url)));
    await page.goto(fixture.url);
  };
  const sent = async () => (await page.waitForFunction(() => globalThis.sent)).jsonValue();
  await arrive();
  await page.tap("#tab-rooms");
  await page.tap("text=Create a room");
  await until(page, seated);
  await screenshot(page, "rooms-phone-made");
  await page.tap("#offer-link >> text=Share");
  assert.equal(await sent(), page.url());
  await page.tap("#tab-rooms");
  const { x, y } = await page.locator("#invitation").boundingBox();
  const inSight = await page.evaluate(([x, y]) => document.elementFromPoint(x + 9, y + 9)?.id, [x, y]);
  assert.equal(inSight, "invitation");
  await leave(page);

  // Somebody new, as the first has a game of their own by now, and would be asked before leaving it.
  await page.close();
  await arrive();
  await page.locator("button.invite:visible").tap();
  await until(page, seated);
  assert.equal(await sent(), page.url());
  assert.match(await page.textContent("#room .lead"), /private/);
  await leave(page);
});

test("a guest is asked for a name, told of a full room, and watches when the link says so", async (t) => {
  const link = await newRoom({ seats: 2 });
  const ann = await player(t, link, "Ann");
  const bob = await enter(await visitor(t, {}), link);
  assert.equal(await ann.locator("#ask-name").count(), 0);
  await screenshot(bob, "rooms-ask-name");
  await bob.fill("#ask-name input", " Bøb  <b> ");
  await bob.keyboard.press("Enter");
  await until(ann, (game) => game.driver.members[1].name === "Bøb <b>");

  const cy = await visitor(t, { "rooms/name": "Cy" }, SMALL_PHONE);
  await cy.goto(link);
  await seen(cy, ".chip", "The room is full. Watching Ann until a seat is free");
  await until(cy, (game) => game.players?.[1]);
  await screenshot(cy, "rooms-phone-full");
  assert.equal(await cy.locator("#deck :is([data-control=fire], [data-control=menu]):visible").count(), 0);
  await cy.tap("text=Next player");
  await until(cy, (game) => game.driver.view === 1);

  await bob.goto(`${link}&watch=1`);
  await until(cy, seated);
  await until(bob, ({ driver }) => driver?.members.length === 3 && driver.seat === null);
  for (const page of [ann, bob, cy]) await leave(page);
});

test("chat takes line after line, keeps one that was not sent, and can be given another key", async (t) => {
  const bindings = { fire: ["KeyT"], chat: ["KeyY"], scores: ["KeyU"] };
  const page = await visitor(t, { "rooms/name": "Ann", settings: JSON.stringify({ bindings }) });
  let [cut, refusing] = [null, false];
  await page.routeWebSocket(/v1\/rooms/, (socket) => {
    if (refusing) return socket.close();
    const room = socket.connectToServer();
    cut = () => Promise.all([room.close(), socket.close()]);
  });
  await enter(page, `${await newRoom({})}&transport=socket`);
  await shootOnce(page, "KeyT");
  assert.equal(await page.isVisible(".say"), false);
  await page.keyboard.down("KeyU");
  await seen(page, ".popup", "Ann");
  await page.keyboard.up("KeyU");
  for (const line of ["by key\n", "and again\n"]) await page.keyboard.type(`y${line}`);
  await page.click("#chat-entry");
  await page.keyboard.type("one\ntwo ty\n");
  await seen(page, "#chat-log", "two ty");
  const said = await page.locator("#chat-log li:not(.event)").allTextContents();
  assert.deepEqual(said, ["Ann: by key", "Ann: and again", "Ann: one", "Ann: two ty"]);

  refusing = true;
  await cut();
  await seen(page, "#notice", "Connection lost");
  await page.keyboard.type("later\n");
  await seen(page, "#chat-log", "Not sent");
  assert.equal(await page.inputValue("#chat-entry"), "later");
  refusing = false;
  await until(page, seated);
  await page.keyboard.press("Enter");
  await seen(page, "#chat-log", "Ann: later");

  // More at once than the room allows.
  await page.locator("#chat-entry").evaluate((input) => {
    for (let line = 0; line < 40; line++) {
      input.value = `flood ${line}`;
      input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    }
  });
  await seen(page, "#chat-log", /(Not sent|Ann): flood 39/);
  assert.match(await page.inputValue("#chat-entry"), /^flood \d+$/);
  await leave(page);
});

test("a phone is told what to tap after a death, and everyone who won the level", async (t) => {
  const link = await newRoom({ mode: "deathmatch", frag_limit: 2, nomonsters: true });
  const ann = await player(t, link, "Ann");
  const bob = await player(t, link, "Bob", SMALL_PHONE);
  const use = bob.locator("#deck [data-control=use]");
  await until(ann, (game) => game.players[1]);
  await hunt(ann, 1);
  await wake(bob);
  await seen(bob, ".chip", "Tap Use to come back");
  await screenshot(bob, "rooms-phone-dead");
  await use.tap();
  await until(ann, (game) => !game.players[1].dead);
  await hunt(ann, 1);
  await wake(bob);
  for (const page of [ann, bob]) await seen(page, ".verdict", "Ann wins with 2 frags");
  await seen(ann, "#chat-log", "Ann wins with 2 frags");
  await seen(ann, ".chip", "Press E to go on");
  await seen(bob, ".chip", "Tap Use to go on");
  await screenshot(ann, "rooms-won");
  await screenshot(bob, "rooms-phone-lost");
  await until(bob, async (game) => game.phase === "level" || void (await use.tap()));
  for (const page of [ann, bob]) await leave(page);
});

test("what a player sets in the menu goes with them into a room and out, and to nobody else", async (t) => {
  const link = await newRoom({});
  const lowerMusic = async (page, volume) => {
    await page.keyboard.press("F4");
    await until(page, (game) => game.interface.menu);
    for (const key of ["ArrowDown", "ArrowLeft", "Escape"]) await page.keyboard.press(key);
    return (await until(page, (game) => game.music.volume < volume && !game.interface.menu)).music.volume;
  };
  const ann = await visitor(t, { "rooms/name": "Ann" });
  await ann.goto(`${fixture.url}/?map=E1M1`);
  const usual = (await until(ann, (game) => game.music)).music.volume;
  const lower = await lowerMusic(ann, usual);
  await enter(ann, link);
  await until(ann, (game) => game.music.volume === lower);
  const lowest = await lowerMusic(ann, lower);

  const bob = await visitor(t, { "rooms/name": "Bob" });
  await bob.goto(`${link}&watch=1`);
  await until(bob, (game) => game.players?.[0]);
  assert.equal((await tics(bob, 80)).music.volume, usual);
  await leave(bob);

  await ann.reload();
  await until(ann, (game) => seated(game) && game.music.volume === lowest);
  assert.equal((await tics(ann, 80)).driver.desyncs, 0);
  await leave(ann);
  await wake(ann);
  await ann.goto(`${fixture.url}/?map=E1M1`);
  assert.equal((await until(ann, (game) => game.music)).music.volume, lowest);
});

test("a room whose server stops or restarts says so, and no other game runs unasked", async (t) => {
  const forgetful = [...ARGS, "--forget-rooms"];
  let server = await serve(forgetful);
  t.after(() => server.stop());
  const page = await player(t, await newRoom({}, server.url), "Ann", PHONE);
  await server.stop("SIGKILL");
  await seen(page, "#notice", "Connection lost");
  await screenshot(page, "rooms-phone-cut-off");
  server = await serve(forgetful, { port: server.port });
  await seen(page, "#notice", /This room has ended.*its server restarted/);
  await screenshot(page, "rooms-phone-ended");
  await page.tap("#notice >> text=Find another room");
  await page.tap("#lobby button >> text=Co-op");
  await until(page, seated);

  await server.stop("SIGTERM");
  await seen(page, "#notice", /This room has ended.*The server is shutting down.*Play alone/);
  assert.notEqual((await status(page)).rest, null);
});
