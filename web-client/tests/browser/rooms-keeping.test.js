// What a player must not lose in a room, unasked or untold: a seat, a score, a link, a win or the picture.

import assert from "node:assert/strict";
import { test } from "node:test";
import { arena } from "./arena.js";
import { newPage, open, screenshot, serve, shared, status, tics, until } from "./harness.js";
import { hunt, leave, own, seated, stayNameless, wake } from "./marine.js";

const ARGS = ["--instances", "reuse", ...arena()];
const the = shared(ARGS);
const seen = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const answer = (page, name) => page.locator("dialog").getByRole("button", { name, exact: true }).click();

async function newRoom(rules, url = the.url) {
  const response = await fetch(`${url}/v1/rooms`, { method: "POST", body: JSON.stringify(rules) });
  return `${url}/?room=${(await response.json()).id}`;
}

/** Follows an invitation, and types a name straight into the card that asks for one. */
async function guest(t, link, name, prepare) {
  const page = await newPage(t, the.browser);
  await prepare?.(page);
  await page.goto(link);
  await until(page, (game) => game.driver?.state === "up");
  await page.keyboard.type(`${name}\n`);
  await until(page, (game) => game.driver.members.some((member) => member.name === name));
  return page;
}

test("a name is typed straight into its card, also when the card comes second", async (t) => {
  const host = await open(t, the.browser, the.url);
  await host.click("header .invite");
  await until(host, seated);
  await host.click("#offer-link [aria-label='Not now']");
  await host.keyboard.type("Otto\n");
  await guest(t, host.url(), "Peter");
  const { driver } = await until(host, (game) => game.driver.members[1]?.name === "Peter");
  assert.equal(driver.members[0].name, "Otto");
  assert.deepEqual(await host.locator("#chat-log li:not(.event)").allTextContents(), []);
});

test("the lobby offers the seat that a full room holds for a closed tab", async (t) => {
  const link = await newRoom({ name: "Two", seats: 2 });
  const [ann, bob] = [await guest(t, link, "Ann"), await guest(t, link, "Bob")];
  await until(ann, seated);
  await tics(ann, 35);
  await ann.keyboard.press("KeyF");
  await until(bob, (game) => game.players[0]?.ammo[0] === 49);
  const lobby = await ann.context().newPage();
  await lobby.goto(the.url);
  await lobby.click("#tab-rooms");
  const listed = lobby.locator("#room-list li", { hasText: "Two" });
  assert.equal(await listed.getByRole("button", { name: "Join" }).isDisabled(), true);

  await ann.close();
  await until(bob, (game) => !game.driver.members[0].connected);
  await seen(lobby, "#held-seats", "Two");
  await screenshot(lobby, "rooms-held-seat");
  await listed.getByRole("button", { name: "Rejoin" }).click();
  // The first frames may be of the checkpoint from before the shot.
  const back = await until(lobby, (game) => seated(game) && own(game).ammo[0] === 49);
  assert.equal(back.driver.seat, 0);
  await leave(lobby);
  await seen(lobby, "#room-list", "1 of 2");
  assert.equal(await lobby.isVisible("#held-seats"), false);
});

test("a room lasts while a page has it open, with no seat and hidden, until that page is forgotten", async (t) => {
  const server = await serve([...ARGS, "--room-linger", "2"]);
  t.after(() => server.stop());
  const page = await open(t, the.browser, `${server.url}/?transport=socket`);
  await page.click("header .invite");
  await until(page, seated);
  const link = page.url();
  await page.click("#tab-rooms");
  await page.click("#room >> text=Watch");
  await answer(page, "Watch");
  await until(page, (game) => game.driver.seat === null);
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
    const now = performance.now.bind(performance);
    performance.now = () => now() + (globalThis.skipped ?? 0);
  });
  await page.evaluate("skipped = 480_000");
  // A room that nobody enters, and which was made later, is the clock.
  const unvisited = await newRoom({}, server.url);
  const witness = await newPage(t, the.browser);
  const made = Date.now();
  await until(page, (game) => Date.now() > made + 4000 && game.driver.state === "up");
  await witness.goto(unvisited);
  await seen(witness, "#notice", "This room has ended");
  await witness.goto(link);
  await until(witness, seated);

  await page.evaluate("skipped = 3_600_000");
  await until(witness, (game) => game.driver.members.length === 1);
  assert.equal((await status(page)).driver.state, "down");
});

test("Invite in mid-game, Watch and Leave each ask first, and a private room's link is kept", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?map=E1M1`);
  const first = await status(page);
  await page.keyboard.press("KeyW", { delay: 150 });
  await until(page, (game) => game.players[0].x !== first.players[0].x);
  await page.click("header .invite");
  await seen(page, "dialog", "A room plays E1M1 from its start");
  await answer(page, "Play on alone");
  assert.equal((await tics(page, 5)).driver?.members, undefined);
  await page.click("header .invite");
  await answer(page, "Make a room");
  await until(page, seated);
  const link = page.url();

  await page.click("#tab-rooms");
  await page.click("#room >> text=Watch");
  await answer(page, "Play on");
  await page.click("text=Leave the room");
  await answer(page, "Stay");
  assert.equal((await tics(page, 5)).driver.seat, 0);
  await page.click("text=Leave the room");
  await answer(page, "Leave");
  await until(page, (game) => !game.driver?.members && game.players[0].x !== first.players[0].x);
  await page.click("#panel-rooms >> text=Back to");
  await until(page, seated);
  assert.equal(page.url(), link);
});

test("the winner who leaves at the tally is asked first, and still wins", async (t) => {
  const link = await newRoom({ mode: "deathmatch", frag_limit: 1, nomonsters: true });
  const [ann, bob] = [await guest(t, link, "Ann"), await guest(t, link, "Bob")];
  await until(ann, (game) => seated(game) && game.players[1]);
  await wake(bob);
  await hunt(ann, 1);
  await seen(bob, "#chat-log", "Ann wins with 1 frag");
  await ann.click("text=Leave the room");
  await answer(ann, "Leave");
  await until(bob, (game) => game.phase === "intermission" && !game.players[0]);
  assert.match(await bob.innerText(".popup"), /Ann wins with 1 frag[^]*Ann\s+1\s+left\s+Bob\s+0/);
  await screenshot(bob, "rooms-winner-left");
});

test("a spectator who reconnects does not read that he left, and is told while the room cannot be stored", async (t) => {
  const link = await newRoom({});
  await guest(t, link, "Ann");
  let line;
  const cy = await guest(t, `${link}&watch=1&transport=socket`, "Cy", (page) =>
    page.routeWebSocket(/v1\/rooms/, (socket) => (line = { socket, room: socket.connectToServer() })),
  );
  line.socket.send(JSON.stringify({ type: "storage", failing: true }));
  for (const place of [".feed", "#unstored"]) await seen(cy, place, "The server cannot save this room");

  const { member } = (await status(cy)).driver.members[1];
  await Promise.all([line.room.close(), line.socket.close()]);
  await until(cy, ({ driver }) => driver.state === "up" && driver.members[1].member !== member);
  await tics(cy, 5);
  assert.doesNotMatch(await cy.innerText("#chat-log"), /Cy/);
  assert.equal(await cy.isVisible("#unstored"), false);
});

/** Runs in the page. As in Safari after 16 MiB, a session's streams bring nothing more, while its datagrams go on. */
function stallStreams() {
  const valve = (stream) =>
    stream.pipeThrough(
      new TransformStream({
        transform: (chunk, onward) => (globalThis.stalled ? new Promise(() => {}) : onward.enqueue(chunk)),
      }),
    );
  globalThis.WebTransport = class extends WebTransport {
    get incomingUnidirectionalStreams() {
      return valve(super.incomingUnidirectionalStreams);
    }

    async createBidirectionalStream() {
      const { readable, writable } = await super.createBidirectionalStream();
      return { readable: valve(readable), writable };
    }
  };
}

test("when WebTransport's streams stall, steps and a refereed room move to the WebSocket", async (t) => {
  for (const [link, transportOf] of [
    [`${the.url}/?map=E1M1`, (game) => game.transport],
    [await newRoom({ refereed: true }), (game) => game.driver?.transport],
  ]) {
    const page = await newPage(t, the.browser);
    await page.addInitScript(stallStreams);
    await page.goto(`${link}&transport=webtransport`);
    if (link.includes("room")) await stayNameless(page);
    await until(page, (game) => transportOf(game) === "webtransport" && game.tic > 10);
    await page.evaluate("stalled = true");
    await until(page, (game) => transportOf(game) === "socket");
    await tics(page, 35);
    await page.close();
  }
});
