// Rooms on each transport, refereed rooms, and rooms that outlast the runner, in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { arena } from "./arena.js";
import { launch, newPage, open, PHONE, screenshot, serve, status, tics, until } from "./harness.js";
import { deploy } from "./hosts.js";
import { hunt, own, seated, stayNameless, wake } from "./marine.js";
import { cuttable } from "./relay.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function runner(t, args = [], options = {}) {
  const server = await serve(["--instances", "reuse", ...arena(), ...args], options);
  t.after(() => server.stop());
  return server;
}

function folder(t) {
  const path = mkdtempSync(join(tmpdir(), "edgedoom-rooms-"));
  t.after(() => rmSync(path, { recursive: true }));
  return path;
}

async function deathmatch(url) {
  const body = JSON.stringify({ mode: "deathmatch" });
  return (await (await fetch(`${url}/v1/rooms`, { method: "POST", body })).json()).id;
}

async function enter(t, url, device) {
  const page = await open(t, browser, url, device);
  await until(page, seated);
  await stayNameless(page);
  return page;
}

const transports = ({ transport, driver }) => [driver.transport, transport];
const says = (page, text) => page.locator("#panel-network", { hasText: text }).waitFor();

test("a page on each transport meet and frag, and the game goes on when UDP is cut", async (t) => {
  const server = await runner(t);
  const [relay, room] = [await cuttable(server.port), await deathmatch(server.url)];
  t.after(relay.close);
  const ann = await enter(t, `${relay.url}/?room=${room}&transport=webtransport`);
  const bob = await enter(t, `${server.url}/?room=${room}&transport=socket`);
  await until(ann, (game) => game.players[1]);
  await hunt(ann, 1);
  await wake(bob);
  assert.deepEqual(transports(await until(bob, (game) => own(game).dead)), ["socket", "socket"]);
  await ann.keyboard.type("tover QUIC\n");
  await bob.locator("#chat-log", { hasText: "over QUIC" }).waitFor();
  await ann.click("#tab-network");
  await says(ann, /room is reached over WebTransport.*Steps travel over WebTransport/);
  await screenshot(ann, "rooms-webtransport");

  const before = await status(ann);
  relay.cutUdp();
  await until(ann, (game) => game.driver.state === "up" && transports(game).every((way) => way === "socket"));
  await says(ann, /room is reached over a WebSocket.*Steps travel over one WebSocket/);
  await ann.keyboard.press("ArrowLeft", { delay: 200 });
  await wake(bob);
  await until(bob, (game) => game.players[0].angle !== own(before).angle);
  const after = await tics(ann, 140);
  assert.deepEqual([after.driver.members, own(after).frags], [before.driver.members, [0, 1, 0, 0]]);
  assert.deepEqual([after.driver.desyncs, (await status(bob)).driver.desyncs], [0, 0]);

  const late = await enter(t, `${relay.url}/?room=${room}`);
  assert.deepEqual(transports(await status(late)), ["socket", "http"]);
});

test("WebTransport needs no set-up at localhost, and leaving over it frees the seat at once", async (t) => {
  const server = await runner(t);
  const link = `http://localhost:${server.port}/?room=${await deathmatch(server.url)}`;
  const [ann, bob] = [await enter(t, link), await enter(t, link)];
  assert.equal((await status(bob)).driver.transport, "webtransport");
  await bob.click("#tab-rooms");
  await bob.click("text=Leave the room");
  const { driver } = await until(ann, (game) => !game.driver.members[1]?.connected);
  assert.equal(driver.members.length, 1);
});

test("with a certificate, the page comes over HTTP/2 and plays on either transport", async (t) => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(folder(t), name));
  const wish = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...wish.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  const spki = new X509Certificate(readFileSync(cert)).publicKey.export({ type: "spki", format: "der" });
  const trusted = `--ignore-certificate-errors-spki-list=${createHash("sha256").update(spki).digest("base64")}`;
  const trusting = await launch([trusted], ["--webtransport-developer-mode"]);
  try {
    const server = await runner(t, ["--tls-cert", cert, "--tls-key", key]);
    for (const transport of ["webtransport", "socket"]) {
      const page = await open(t, trusting, `${server.url}/?transport=${transport}`);
      assert.equal(await page.evaluate(() => performance.getEntriesByType("navigation")[0].nextHopProtocol), "h2");
      await page.click("#tab-rooms");
      await page.click("#lobby button >> text=Co-op");
      await until(page, seated);
      assert.deepEqual(transports(await tics(page, 35)), [transport, transport]);
    }
  } finally {
    t.after(() => trusting.close());
  }
});

async function playRefereed(t, url, host) {
  const ann = await open(t, browser, `${url}/?engine=page`);
  await ann.click("#tab-rooms");
  await ann.selectOption("#room-form [name=mode]", "deathmatch");
  await ann.check("#room-form [name=refereed]");
  await ann.locator("#room-form", { hasText: /see through walls.*round trip late.*GB an hour/ }).waitFor();
  await screenshot(ann, `refereed-${host}-1-lobby`);
  await ann.click("text=Create a room");
  await until(ann, (game) => seated(game) && game.local);
  const link = await ann.inputValue("#invitation");

  const bob = await newPage(t, browser);
  const steps = [];
  bob.on("request", (request) => request.url().endsWith("/v1/step") && steps.push(request));
  await bob.goto(`${link}&transport=http`);
  await until(bob, seated);
  await stayNameless(bob);
  await until(ann, (game) => game.players[1]);
  await screenshot(ann, `refereed-${host}-2-met`);
  // Only his own page knows where he is.
  await hunt(ann, 1, bob);
  await wake(bob);
  const dead = await until(bob, (game) => own(game).dead && game.players[0].frags[1] === 1);
  assert.deepEqual([dead.players[0].x, dead.players[0].health, dead.driver.confirmed, steps], [0, 0, null, []]);
  await bob.locator(".popup tr", { hasText: /Player1/ }).waitFor();
  await screenshot(bob, `refereed-${host}-3-fragged`);

  await ann.keyboard.press("Tab");
  await until(ann, (game) => game.interface.automap);
  await ann.keyboard.press("Tab");
  await ann.keyboard.press("Escape");
  await until(ann, (game) => game.interface.menu && !game.interface.automap);
  assert.equal((await tics(bob, 5)).interface.menu, false);
  await ann.click("#tab-network");
  await says(ann, "It is refereed");
  await screenshot(ann, `refereed-${host}-4-menu`);

  const cy = await newPage(t, browser, PHONE);
  await cy.goto(`${link}&watch=1`);
  const watched = await until(cy, (game) => game.frames > 0 && game.players[1]);
  assert.ok((await tics(bob, 1)).tic - watched.tic >= 350);
  await cy.tap("text=Next player");
  await until(cy, (game) => game.driver.view === 1);
  await screenshot(cy, `refereed-${host}-5-watching`);
  await cy.close();
  return [ann, bob];
}

/** The first page has fragged the second. */
async function assertBackAfter(restart, pages) {
  // A checkpoint must have been stored since the frag.
  await wake(pages[0]);
  const before = await tics(pages[0], 3 * 70);
  const restarted = restart();
  await Promise.all(pages.map((page) => until(page, (game) => game.driver.state !== "up")));
  await restarted;
  for (const [seat, page] of pages.entries()) {
    await wake(page);
    await until(page, seated);
    const game = await until(page, (now) => now.tic > before.tic + 70 && now.driver.members.every((it) => it.connected));
    assert.deepEqual([game.driver.seat, game.driver.members.length, game.players[0].frags[1]], [seat, 2, 1]);
  }
}

test("two play in a refereed room on the runner, and are back in it after the runner is killed", async (t) => {
  const args = ["--rooms-dir", folder(t)];
  const server = await runner(t, args);
  const pages = await playRefereed(t, server.url, "runner");
  assert.equal((await status(pages[0])).driver.transport, "webtransport");
  const restart = () => server.stop().then(() => sleep(500)).then(() => runner(t, args, { port: server.port }));
  await assertBackAfter(restart, pages);
});

test("two play in a refereed room in workerd", async (t) => {
  const worker = await deploy("cloudflare", ["--maps", "E1M1", ...arena()]);
  t.after(() => worker.stop());
  await assertBackAfter(() => worker.restart(), await playRefereed(t, worker.url, "workerd"));
});

test("the runner is killed during a match, and all are back in their seats with their scores", async (t) => {
  const args = ["--rooms-dir", folder(t)];
  const server = await runner(t, args);
  const link = `${server.url}/?room=${await deathmatch(server.url)}`;
  const pages = [await enter(t, link), await enter(t, `${link}&transport=socket`)];
  await until(pages[0], (game) => game.players[1]);
  await hunt(pages[0], 1);
  const restart = () => server.stop().then(() => sleep(500)).then(() => runner(t, args, { port: server.port }));
  await assertBackAfter(restart, pages);
});
