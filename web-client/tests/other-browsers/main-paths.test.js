// The page's main paths in Firefox and in WebKit. `make test-browsers` installs them and runs this.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { open, ROOT, serve, shared, status, stepJson, tics, until } from "../browser/harness.js";
import { excerpt, isSilent, likeness, occurrences, referenceTune, spectrogram } from "../browser/hearing.js";
import { distance } from "../browser/player.js";
import { slowLink } from "../browser/relay.js";
import { judge, notePictures, sample, untilTurned } from "../browser/watching.js";
import { eventually, openDesktop } from "./desktop.js";
import { BROWSERS } from "./drivers.js";

const QUIET = "/?map=E1M1&nomonsters";
/** Its Chromium is the other player in a room. */
const the = shared(["--instances", "reuse"]);
let desktop;
before(async () => (desktop = await openDesktop()));
after(() => desktop?.close());

const tunes = [];
const tuneOf = (map) => (tunes[map] ??= referenceTune(1, map, 40).then(spectrogram));
const own = (game) => game.players[game.driver?.seat ?? 0];
const seated = (game) => Number.isInteger(game.driver?.seat) && game.players?.[game.driver.seat];
const hasPanels = () => !document.getElementById("panel-play").inert;
const framed = (page) => until(page, (game) => game.frames > 0 && page.evaluate(hasPanels));

async function press(page, ...keys) {
  for (const key of keys) {
    await page.down(key);
    await page.up(key);
  }
}

/** Holds a key until the player has gone some way. */
async function walk(page, key) {
  const from = own(await status(page));
  await page.down(key);
  await until(page, (game) => distance({ players: [own(game)] }, from) > 40);
  await page.up(key);
}

async function shoot(page) {
  const [bullets] = own(await status(page)).ammo;
  await page.down("f");
  await until(page, (game) => own(game).ammo[0] < bullets);
  await page.up("f");
}

async function pause(page) {
  await press(page, "p");
  return until(page, (game) => game.rest === "paused" && game.settled && !game.flying);
}

/** Waits until an element's text holds `words`. */
function says(page, selector, words) {
  const read = () => page.evaluate((found) => document.querySelector(found)?.textContent ?? "", selector);
  return eventually(async () => (await read()).includes(words), `“${words}” in ${selector}`);
}

/** Waits until the canvas holds, pixel for pixel, the function's frame of the page's state. */
async function showsTrueFrame(page) {
  const { frame } = await stepJson(the.url, { state: (await status(page)).state, frame: "indexed" });
  const palette = Buffer.from(frame.palette, "base64");
  const wanted = Buffer.alloc(320 * 200 * 4, 255);
  Buffer.from(frame.pixels, "base64").forEach((index, at) =>
    palette.copy(wanted, at * 4, index * 3, index * 3 + 3),
  );
  const read = () => {
    const { data } = document.getElementById("screen").getContext("2d").getImageData(0, 0, 320, 200);
    return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
  };
  await eventually(async () => (await page.evaluate(read)) === wanted.toString("base64"), "the true frame");
}

/** Fires until the recording holds the pistol's own samples. */
async function hearsShot(page, ears) {
  const { assets } = await (await fetch(`${the.url}/v1/info`)).json();
  const lump = await (await fetch(`${the.url}${assets.lumps}DSPISTOL`)).arrayBuffer();
  await eventually(async () => {
    await shoot(page);
    await tics(page, 25);
    return occurrences(ears.last(2), excerpt(Buffer.from(lump))).length;
  }, "a shot");
}

/** Waits until the last two seconds are like some part of Chocolate Doom's rendering of a map's tune. */
async function hearsTune(t, page, ears, tune) {
  let score;
  await eventually(async () => {
    // A game with no input rests after a minute.
    await press(page, "2");
    await tics(page, 35);
    return (score = likeness(spectrogram(ears.last(2)), tune)) > 0.6;
  }, "the tune");
  t.diagnostic(`likeness ${score.toFixed(2)}`);
}

for (const [name, launch] of Object.entries(BROWSERS)) {
  /** A new window at `url`, once it shows a frame. An error in the page fails the test. */
  const visit = async (t, url, picture) => {
    const page = await launch(desktop.env);
    t.diagnostic(page.version);
    const watch = () => {
      const faults = (globalThis.faults = []);
      addEventListener("error", ({ message }) => faults.push(message));
      addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
      addEventListener("securitypolicyviolation", ({ blockedURI }) => faults.push(`blocked ${blockedURI}`));
    };
    t.after(async () => {
      try {
        const folder = join(ROOT, "target/screenshots");
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, `${name}-${picture}.png`), await page.screenshot(), "base64");
        assert.deepEqual(await page.evaluate(() => globalThis.faults), []);
      } finally {
        await page.close();
      }
    });
    await page.goto(url);
    await page.evaluate(watch);
    await framed(page);
    const reload = async () => {
      assert.deepEqual(await page.evaluate(() => globalThis.faults), []);
      await page.reload();
      await page.evaluate(watch);
      return framed(page);
    };
    return { ...page, reload };
  };

  test(`${name} starts a game from the menu, plays, saves, resumes after a reload and loads`, async (t) => {
    const page = await visit(t, the.url, "play");
    await press(page, "Escape");
    await until(page, (game) => game.interface.menu);
    for (let menus = 0; menus < 3; menus++) {
      await press(page, "Enter");
      // A key chooses only in a menu that is on show.
      await tics(page, 35);
    }
    await until(page, (game) => game.phase === "level" && !game.interface.menu);
    await press(page, ..."iddqd");
    await walk(page, "w");
    await shoot(page);
    await tics(page, 70);

    await press(page, "F2");
    const saved = await until(page, (game) => game.interface.menu);
    await press(page, "Enter");
    await until(page, (game) => game.interface.typing);
    await press(page, ..."prize", "Enter");
    await page.click("#tab-saves");
    await says(page, "#slots", "PRIZE");

    await walk(page, "s");
    const { state } = await pause(page);
    await showsTrueFrame(page);
    assert.equal((await page.reload()).state, state);
    await press(page, "F3");
    await until(page, (game) => game.interface.menu);
    await press(page, "Enter");
    await until(page, (game) => !game.interface.menu && distance(game, own(saved)) < 8);
  });

  test(`${name} turns a far edge's picture, shows its lossy view under an exact status bar, and ends exact`, async (t) => {
    const link = await slowLink(the.server.port, { rtt: 300, mbit: 1 });
    t.after(link.close);
    const page = await visit(t, `${link.url}/?map=E1M2&nomonsters`, "edge");
    await notePictures(page);
    await until(page, (game) => game.layered && game.tic > 50);
    assert.equal((await untilTurned(page, "keydown", () => page.down("ArrowLeft"))).early, true);
    await until(page, ({ layered }) => layered?.quality && layered.angle > layered.own + 1000);
    await tics(page, 35);
    const { psnr, wrong } = await judge(the.url, await sample(page));
    assert.ok(psnr > 22 && wrong.all > 0 && wrong.bar + wrong.flats === 0, JSON.stringify({ psnr, wrong }));
    await page.up("ArrowLeft");
    await pause(page);
    await showsTrueFrame(page);
  });

  test(`${name} plays the level's tune and a shot, and is silent when paused`, async (t) => {
    const tune = await tuneOf(1);
    const page = await visit(t, the.url + QUIET, "sound");
    const ears = await desktop.listen(t);
    await walk(page, "w");
    await hearsTune(t, page, ears, tune);
    await hearsShot(page, ears);
    await pause(page);
    await eventually(() => isSilent(ears.last(0.5)), "silence");
  });

  test(`${name} runs the engine in the page, with its sound, when the server has stopped`, async (t) => {
    const tune = await tuneOf(2);
    const server = await serve();
    t.after(() => server.stop());
    const page = await visit(t, `${server.url}${QUIET}&engine=page`, "engine");
    await until(page, (game) => game.local);
    await server.stop();
    const ears = await desktop.listen(t);
    await walk(page, "w");
    await hearsShot(page, ears);
    await press(page, ..."idclev12");
    await until(page, (game) => game.map === "E1M2");
    await hearsTune(t, page, ears, tune);
    await pause(page);
    await page.click("#picture-classic");
    await showsTrueFrame(page);
  });

  test(`${name} creates a room, and plays and chats there with Chromium`, async (t) => {
    const page = await visit(t, the.url, "room");
    await page.click("#tab-rooms");
    await says(page, "#room-form", "Create a room");
    await page.click("#player-name");
    await press(page, ..."ann");
    await page.click("#room-form [type=submit]");
    const { seat } = (await until(page, seated)).driver;
    const invitation = await page.evaluate(() => location.href);
    const friend = await open(t, the.browser, the.url);
    await friend.click("#tab-rooms");
    await friend.fill("#player-name", "bob");
    await friend.goto(invitation);
    const first = await until(friend, (game) => seated(game) && game.players[seat]);
    await walk(page, "w");
    await until(friend, (game) => distance({ players: [game.players[seat]] }, first.players[seat]) > 30);
    await press(page, ..."thello", "Enter");
    await says(friend, "#chat-log", "ann: hello");
    await says(page, "#scoreboard", "bob");
    t.diagnostic(`the room was reached over ${(await status(page)).driver.transport}`);
    await page.reload();
    assert.equal((await until(page, seated)).driver.seat, seat);
  });
}
