// Sounds and tunes in WAV, Ogg, FLAC and MP3. The test makes them of pure notes, so what is heard says where in
// which recording the page is.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { newPage, open, serve, shared, stepJson, until } from "./harness.js";
import { isSilent, RATE, record, running, tapped } from "./hearing.js";
import { openStill, play, press, told, type } from "./player.js";

/** Not the page's, so that every recording is resampled. */
const FILE_RATE = 22050;
const AMPLITUDE = 0.5;
const NOTE_SECONDS = 0.4;
/** Of note 0, and from each to the next. */
const [LOWEST_HZ, STEP_HZ] = [400, 200];
const SHOT = 20;

const folder = mkdtempSync(join(tmpdir(), "edgedoom-recordings-"));
after(() => rmSync(folder, { recursive: true }));

function wav(notes) {
  const length = NOTE_SECONDS * FILE_RATE;
  const samples = Int16Array.from({ length: notes.length * length }, (_, at) => {
    const hertz = LOWEST_HZ + STEP_HZ * notes[Math.floor(at / length)];
    return 32767 * AMPLITUDE * Math.sin((2 * Math.PI * hertz * at) / FILE_RATE);
  });
  const bytes = samples.byteLength;
  // One channel of integers, in frames of 2 bytes and samples of 16 bits.
  const format = words(16, 0x1_0001, FILE_RATE, 2 * FILE_RATE, 0x10_0002);
  return concat("RIFF", words(36 + bytes), "WAVEfmt ", format, "data", words(bytes), samples.buffer);
}

function encoded(program, notes, ...flags) {
  const [input, output] = [join(folder, "in.wav"), join(folder, "out")];
  writeFileSync(input, wav(notes));
  const files = program === "lame" ? [input, output] : ["-o", output, input];
  rmSync(output, { force: true });
  execFileSync(program, [...flags, ...files], { stdio: "pipe" });
  return readFileSync(output);
}

const words = (...numbers) => Uint32Array.from(numbers).buffer;
const concat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

function pwad(lumps) {
  let end = 12;
  const entries = Object.entries(lumps).map(([name, { length }]) =>
    concat(words((end += length) - length, length), name.padEnd(8, "\0")),
  );
  const path = join(folder, "recordings.wad");
  writeFileSync(path, concat("PWAD", words(entries.length, end), ...Object.values(lumps), ...entries));
  return path;
}

const [second, fourth] = [1, 3].map((notes) => notes * NOTE_SECONDS);
const the = shared([
  "--file",
  pwad({
    DSPISTOL: wav([SHOT]),
    DSPUNCH: encoded("oggenc", [21]),
    DSSLOP: encoded("flac", [22]),
    DSOOF: encoded("lame", [23]),
    DSTELEPT: "OggS and nothing more",
    D_E1M2: wav([4, 5, 6]),
    D_E1M3: encoded("lame", [7, 8, 9], "--add-id3v2", "--tt", "With a tag"),
    D_E1M4: encoded("flac", [10, 11, 12, 13], "-T", `LOOP_START=0:0${second}`, "-T", `LOOP_END=${Math.round(fourth * FILE_RATE)}`),
    D_E1M5: encoded("oggenc", [14, 15, 16, 17], "-c", `LOOPSTART=${second * FILE_RATE}`, "-c", "LOOPLENGTH=0.8"),
    D_E1M6: "fLaC and nothing more",
    MYTUNE: encoded("oggenc", [0, 1, 2, 3]),
    UMAPINFO: 'map E1M1 { music = "MYTUNE" }',
  }),
]);

/** For each twentieth of a second that has but one note, that note and its gain. */
function notesIn(samples) {
  const size = RATE / 20;
  const found = [];
  for (let at = 0; at + size <= samples.length; at += size) {
    const part = samples.subarray(at, at + size);
    const power = part.reduce((sum, sample) => sum + sample * sample, 0) / size;
    for (let note = 0; note < 24 && power > 1e-6; note++) {
      const turn = (2 * Math.PI * (LOWEST_HZ + STEP_HZ * note)) / RATE;
      const along = (wave) => part.reduce((sum, sample, frame) => sum + sample * wave(turn * frame), 0);
      const amplitude = (2 * Math.hypot(along(Math.sin), along(Math.cos))) / size;
      if (amplitude ** 2 / 2 > 0.95 * power) found.push({ note, gain: amplitude / AMPLITUDE });
    }
  }
  return found;
}

const melodyOf = (samples) => notesIn(samples).map(({ note }) => note).filter((note, at, all) => note !== all[at - 1]);

/** The middle one of the gains, to a tenth. */
function gainOf(samples) {
  const gains = notesIn(samples).map(({ gain }) => gain).sort((a, b) => a - b);
  return gains[gains.length >> 1]?.toFixed(1);
}

/** What is heard from the start of `action` until `seconds` after the first sound. */
function hear(page, seconds, action) {
  return record(page, seconds, async () => {
    await action();
    await until(page, () => page.evaluate(() => globalThis.tape.pieces.some((piece) => piece[0].some(Boolean))));
  });
}

const fallsSilent = (page) => until(page, async () => (await record(page, 0.2)).every(isSilent));

/** A page with the sound and no game. It gives a function that calls one of the sound's methods. */
async function soundAlone(t) {
  const page = await newPage(t, tapped(the));
  const body = 'document.getElementById("starter").remove(); globalThis.edgedoom = { status: () => ({}) };';
  await page.route("**/main.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
  await page.goto(the.url);
  await page.evaluate(async () => {
    const { createAudio } = await import("/src/audio/index.js");
    globalThis.audio = createAudio(await (await fetch("/v1/info")).json());
    globalThis.audio.unlock();
  });
  await until(page, () => running(page));
  return [page, (method, ...args) => page.evaluate(([method, args]) => globalThis.audio[method](...args), [method, args])];
}

test("an effect in each format has its pitch, volume and pan", async (t) => {
  const [page, call] = await soundAlone(t);
  for (const [name, note] of Object.entries({ pistol: SHOT, punch: 21, slop: 22, oof: 23 })) {
    const sound = { name, tic: 0, volume: 100, pan: 64, source: 0 };
    // A sound that is decoded too late is dropped, and is ready the next time.
    await until(page, async () => !(await record(page, 0.5, () => call("play", [sound], 0))).every(isSilent));
    await fallsSilent(page);
    const sides = await hear(page, 0.5, () => call("play", [sound], 0));
    assert.deepEqual([melodyOf(sides[0]), sides.map(gainOf)], [[note], ["0.6", "0.2"]], name);
  }
});

test("a tune in each format starts at the game's place, has its volume, and loops as it is marked", async (t) => {
  const [page, call] = await soundAlone(t);
  const listen = async (seconds, music) => {
    await call("music", null, false);
    await fallsSilent(page);
    const [left] = await hear(page, seconds, () => call("music", { looping: true, volume: 127, ...music }, true));
    return left;
  };
  const assertBegins = (samples, notes) => assert.deepEqual(melodyOf(samples).slice(0, notes.length), notes);

  assertBegins(await listen(1.7, { name: "e1m2", position: 0 }), [4, 5, 6, 4]);
  assertBegins(await listen(1.7, { name: "e1m3", position: 0 }), [7, 8, 9, 7]);
  assertBegins(await listen(2.1, { name: "e1m4", position: 0 }), [10, 11, 12, 11, 12]);
  assertBegins(await listen(2.1, { name: "e1m5", position: 0 }), [14, 15, 16, 15, 16]);
  // Five seconds are four times three notes and half of one; or one note, five loops of two, and one and a half.
  assertBegins(await listen(0.8, { name: "e1m2", position: 5 * 35 }), [4, 5]);
  assertBegins(await listen(0.8, { name: "e1m5", position: 5 * 35 }), [16, 15]);

  const once = await listen(1.2, { name: "e1m2", position: 21, looping: false, volume: 64 });
  assert.deepEqual([melodyOf(once), gainOf(once)], [[5, 6], "0.5"]);
  await call("setVolume", 0.6);
  assert.equal(gainOf(await listen(0.4, { name: "e1m2", position: 0, volume: 64 })), "0.3");
});

test("what cannot be decoded is named, and the rest plays", async (t) => {
  const [page, call] = await soundAlone(t);
  const music = { looping: true, volume: 127, position: 0 };
  await call("play", [{ name: "telept", tic: 0, volume: 127, pan: 128, source: 0 }], 0);
  await told(page, "DSTELEPT stays silent");
  await call("music", { name: "e1m6", ...music }, true);
  await told(page, "D_E1M6 stays silent");
  const [left] = await hear(page, 0.3, () => call("music", { name: "e1m2", ...music }, true));
  assert.equal(melodyOf(left)[0], 4);
});

test("a level's own Ogg tune follows the game through a link, a pause and a new level", async (t) => {
  // The tune lasts 56 tics, so this is early in its third note.
  const request = { new: { map: "E1M1", nomonsters: true }, tics: [{ repeat: 5 * 56 + 28 }], frame: "none" };
  const page = await openStill(t, tapped(the), `${the.url}/#state=${(await stepJson(the.url, request)).state}`);
  await page.keyboard.press("ShiftLeft");
  await until(page, () => running(page));
  const opening = async (action) => melodyOf((await hear(page, 1, action))[0]).slice(0, 2);
  const pause = async () => {
    assert.ok((await press(page, "KeyP")).interface.paused);
    await fallsSilent(page);
  };
  assert.deepEqual(await opening(() => press(page, "Digit2")), [2, 3]);
  await play(page, 24);
  await pause();
  assert.deepEqual(await opening(() => press(page, "KeyP")), [0, 1]);
  await pause();
  assert.deepEqual(await opening(() => type(page, "idclev12")), [4, 5]);
});

test("with the engine in the page, recordings play after the server stops", async (t) => {
  const server = await serve(["--file", join(folder, "recordings.wad")]);
  t.after(() => server.stop());
  const page = await open(t, tapped(the), `${server.url}/?map=E1M1&nomonsters&engine=page`);
  await until(page, (game) => game.local && page.workers().length === 2);
  await page.waitForLoadState("networkidle");
  await server.stop();
  await page.keyboard.press("KeyW");
  await until(page, async () => (await running(page)) && melodyOf((await record(page, 0.5))[0]).includes(3));
  // This map's tune cannot be decoded, so a shot is heard alone.
  await page.keyboard.type("idclev16");
  await told(page, "D_E1M6 stays silent");
  await until(page, async () => melodyOf((await record(page, 1, () => page.keyboard.press("KeyF")))[0]).includes(SHOT));
});
