// What the page sends to the speakers, against the WAD's samples and Chocolate Doom's music. The page is
// opened as on a LAN, where it is not a secure context.

import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage, open, serve, shared, stepJson, tics, until } from "./harness.js";
import {
  excerpt,
  isSilent,
  likeness,
  occurrences,
  RATE,
  record,
  referenceTune,
  running,
  spectrogram,
  tapped,
} from "./hearing.js";
import { openStill, play, press, type } from "./player.js";

const the = shared([], ["--host-resolver-rules=MAP doom.test 127.0.0.1"]);
const onLan = (url) => url.replace("127.0.0.1", "doom.test");

async function lump(name) {
  const { assets } = await (await fetch(`${the.url}/v1/info`)).json();
  return Buffer.from(await (await fetch(the.url + assets.lumps + name)).arrayBuffer());
}

/** A link to a quiet E1M1, `seconds` in. */
async function link(url, seconds) {
  const request = { new: { map: "E1M1", nomonsters: true }, tics: [{ repeat: 35 * seconds }], frame: "none" };
  return `${onLan(url)}/#state=${(await stepJson(the.url, request)).state}`;
}

test("effects have their volume and pan, and a source cuts off its own earlier sound", async (t) => {
  const page = await newPage(t, tapped(the));
  // No game, and nothing that would load the page again for want of one.
  const body = 'document.getElementById("starter").remove();';
  await page.route("**/main.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
  await page.goto(onLan(the.url));
  await page.evaluate(async () => {
    const { createAudio } = await import("/src/audio/index.js");
    globalThis.audio = createAudio(await (await fetch("/v1/info")).json());
  });
  const lastPreloaded = page.waitForEvent("requestfinished", (request) => request.url().endsWith("DSSHOTGN"));
  await page.evaluate(() => globalThis.audio.unlock());
  await lastPreloaded;
  await record(page, 0.1);
  const hear = (seconds, ...sounds) =>
    record(page, seconds, () =>
      page.evaluate(
        (sounds) => globalThis.audio.play(sounds, 100),
        sounds.map((sound) => ({ tic: 100, volume: 127, pan: 128, source: 0, ...sound })),
      ),
    );
  const [pistol, door] = await Promise.all(["DSPISTOL", "DSDOROPN"].map(lump));

  const gains = (await hear(1, { name: "pistol", volume: 100, pan: 64 })).map((side) =>
    occurrences(side, excerpt(pistol)),
  );
  assert.deepEqual(
    gains.map((side) => side.map((gain) => gain.toFixed(1))),
    [["0.6"], ["0.2"]],
  );

  // The door is on the left, and a third of a second later the shot is on the right.
  const doorThenShot = async (source) => {
    const opening = { name: "doropn", tic: 88, pan: 0, source: 7 };
    const [left, right] = await hear(1.5, opening, { name: "pistol", pan: 255, source });
    const count = (samples, wave) => occurrences(samples, wave).length;
    return [count(left, excerpt(door, 0.1)), count(right, excerpt(pistol)), count(left, excerpt(door, 0.6))];
  };
  assert.deepEqual(await doorThenShot(8), [1, 1, 1]);
  assert.deepEqual(await doorThenShot(7), [1, 1, 0]);

  await page.evaluate(() => globalThis.audio.cut());
  await record(page, 0.3);
  const nothing = await hear(0.5, { name: "pistol", tic: 50 }, { name: "nosuch" });
  assert.ok(nothing.every(isSilent), "a stale or missing sound was heard");
});

test("a shot is heard once although ten requests carry it, and nothing loads before a gesture", async (t) => {
  const server = await serve(["--net", "rtt=300,duplicate=20,reorder=20"]);
  t.after(() => server.stop());
  const page = await newPage(t, tapped(the));
  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  const loaded = page.waitForEvent("requestfinished", (request) => request.url().endsWith("jukebox.js"));
  await page.goto(await link(server.url, 1));
  await loaded;
  await page.waitForLoadState("networkidle");
  assert.deepEqual(
    asked.filter((url) => /\/lumps\/|synth/.test(url)),
    [],
  );

  const ready = page.waitForEvent("requestfinished", (request) => request.url().endsWith("DSPISTOL"));
  await page.keyboard.press("KeyW");
  await ready;
  await until(page, () => running(page));
  const [left] = await record(page, 0.2, async () => {
    await page.keyboard.press("KeyF");
    await until(page, (game) => game.players[0].ammo[0] === 49);
    await tics(page, 25);
  });
  const gains = occurrences(left, excerpt(await lump("DSPISTOL")));
  // Half the volume, as the menu starts, in each of two speakers.
  assert.ok(gains.length === 1 && Math.abs(gains[0] - 0.25) < 0.04, `heard with the gains ${gains}`);
});

test("music is the level's tune at the state's place, and stops while paused", async (t) => {
  const [first, second] = await Promise.all([referenceTune(1, 1, 16), referenceTune(1, 2, 6)]).then((tunes) =>
    tunes.map(spectrogram),
  );
  // The game stands still between keys, so its place in the tune is known however slow the machine is.
  const page = await openStill(t, tapped(the), await link(the.url, 12));
  await page.keyboard.press("KeyW");
  await until(page, () => running(page));
  const hearFromItsStart = async (action) => {
    const [left, right] = await record(page, 2.2, async () => {
      await action();
      await until(page, () => page.evaluate(() => globalThis.tape.pieces.at(-1)?.[0].some(Boolean)));
    });
    const mono = left.map((sample, frame) => sample + right[frame]);
    return spectrogram(mono.subarray(mono.findIndex(Boolean)).subarray(0, 2 * RATE));
  };
  const pause = async () => {
    assert.ok((await press(page, "KeyP")).interface.paused);
    await until(page, async () => (await record(page, 0.5)).every(isSilent));
  };
  const assertPlays = (heard, tune, from, to, ...others) => {
    const scores = [likeness(heard, tune, from, to), ...others.map((other) => likeness(heard, ...other))];
    t.diagnostic(`likeness ${scores.map((score) => score.toFixed(2))}`);
    assert.ok(scores[0] > 0.6 && scores.slice(1).every((score) => score < 0.6), `${scores}`);
  };

  assertPlays(await hearFromItsStart(() => play(page, 1)), first, 11.8, 12.6, [first, 0, 6], [second]);
  await pause();
  assertPlays(await hearFromItsStart(() => press(page, "KeyP")), first, 12, 13, [first, 0, 6], [second]);
  await pause();
  assertPlays(await hearFromItsStart(() => type(page, "idclev12")), second, 0, 0.5, [first]);
});

/** Waits for half a second of sound, or of silence. */
const hears = (page, wanted) =>
  until(page, async () => (await running(page)) && (await record(page, 0.5)).every(isSilent) !== wanted);

test("the music stops when the game rests in a menu, and goes on with it", async (t) => {
  const page = await openStill(t, tapped(the), await link(the.url, 12));
  await page.keyboard.press("KeyW");
  await until(page, () => running(page));
  await press(page, "Escape");
  await hears(page, true);
  assert.equal((await play(page, 9 * 35)).rest, "paused");
  await hears(page, false);
  await press(page, "Escape");
  await play(page, 35);
  await record(page, 1);
  await hears(page, true);
});

test("with the engine in the page, new sounds and tunes play after the server stops", async (t) => {
  const server = await serve();
  t.after(() => server.stop());
  const page = await open(t, tapped(the), `${onLan(server.url)}/?map=E1M1&nomonsters&engine=page`);
  await until(page, (game) => game.local && page.workers().length === 2);
  await page.waitForLoadState("networkidle");
  await server.stop();
  await page.keyboard.press("KeyW");
  await hears(page, true);
  const shot = excerpt(await lump("DSPISTOL"));
  await until(page, async () => {
    const [left] = await record(page, 1, () => page.keyboard.press("KeyF"));
    return occurrences(left, shot).length;
  });
});

test("sound comes although its scripts failed at first, and asks to play past a silent switch", async (t) => {
  const page = await newPage(t, tapped(the));
  await page.addInitScript(() => (navigator.audioSession = { type: "auto" }));
  const failed = new Set();
  await page.context().route("**/src/audio/*", (route) => {
    const { pathname } = new URL(route.request().url());
    return failed.has(pathname) ? route.continue() : failed.add(pathname) && route.abort();
  });
  await page.goto(await link(the.url, 12));
  await until(page, async () => (await page.keyboard.press("KeyW"), running(page)));
  await hears(page, true);
  assert.ok([...failed].some((path) => path.endsWith("synth-worker.js")));
  assert.equal(await page.evaluate(() => navigator.audioSession.type), "playback");
});
