// Ears for the browser tests: what a page really sends to the speakers, and what it should.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "./harness.js";

export const RATE = 44100;
const WINDOW = 4096;
const HOP = 1024;

/** Runs in the page before it loads: its audio context then plays into `tape` instead of the speakers. */
function tap(sampleRate) {
  const tape = (globalThis.tape = { pieces: [], grown: () => {}, context: null });
  globalThis.AudioContext = class extends AudioContext {
    #output = this.createMediaStreamDestination();
    constructor() {
      super({ sampleRate });
      tape.context = this;
      // Without a source the graph would rest, and silence would not be recorded.
      const silence = new ConstantSourceNode(this, { offset: 0 });
      silence.connect(this.#output);
      silence.start();
      const write = (data) => {
        const piece = [0, 1].map(() => new Float32Array(data.numberOfFrames));
        piece.forEach((samples, planeIndex) => data.copyTo(samples, { planeIndex, format: "f32-planar" }));
        data.close();
        tape.pieces.push(piece);
        tape.grown();
      };
      const [track] = this.#output.stream.getAudioTracks();
      const { readable } = new globalThis.MediaStreamTrackProcessor({ track, maxBufferSize: 10_000 });
      readable.pipeTo(new WritableStream({ write }));
    }
    get destination() {
      return this.#output;
    }
  };
}

/** The browser of a shared fixture, with every new profile's sound tapped. */
export function tapped(fixture) {
  return {
    async newContext(device) {
      const context = await fixture.browser.newContext(device);
      await context.addInitScript(tap, RATE);
      return context;
    },
  };
}

export const running = (page) => page.evaluate(() => globalThis.tape.context?.state === "running");

/** The left and right samples from the start of `action` until `seconds` after its end. */
export async function record(page, seconds, action = async () => {}) {
  await page.evaluate(() => void (globalThis.tape.pieces = []));
  await action();
  const speakers = await page.evaluate(
    async ([frames, patience]) => {
      const { tape } = globalThis;
      const count = () => tape.pieces.reduce((sum, [left]) => sum + left.length, 0);
      const goal = count() + frames;
      await new Promise((resolve, reject) => {
        tape.grown = () => count() >= goal && resolve();
        AbortSignal.timeout(patience).onabort = () => reject(new Error("the audio context does not run"));
      });
      const read = (speaker) =>
        new Promise((resolve) => {
          const reader = new FileReader();
          reader.onload = () => resolve(reader.result.split(",")[1]);
          reader.readAsDataURL(new Blob(tape.pieces.map((piece) => piece[speaker])));
        });
      return Promise.all([read(0), read(1)]);
    },
    [seconds * RATE, PATIENCE_MS],
  );
  return speakers.map((text) => new Float32Array(Uint8Array.from(Buffer.from(text, "base64")).buffer));
}

export const isSilent = (samples) => samples.every((sample) => Math.abs(sample) < 1e-4);

/** A twentieth of a second of a DS lump, from `seconds` in, at our rate. */
export function excerpt(lump, seconds = 0) {
  const speed = lump.readUInt16LE(2) / RATE;
  return Float32Array.from({ length: RATE / 20 }, (_, frame) => {
    const at = 24 + (seconds * RATE + frame) * speed;
    const [before, after] = lump.subarray(Math.floor(at));
    return (before + (after - before) * (at % 1) - 128) / 128;
  });
}

/** The gain of each occurrence of `wave` in `samples`. */
export function occurrences(samples, wave) {
  const energy = dot(wave, wave);
  const fit = (at) => {
    const part = samples.subarray(at, at + wave.length);
    return dot(wave, part) / Math.sqrt(energy * dot(part, part)) || 0;
  };
  const gains = [];
  for (let at = 0; at + wave.length < samples.length; at++) {
    if (Math.abs(samples[at + 100]) === 0 || fit(at) < 0.85) continue;
    while (fit(at + 1) > fit(at)) at++;
    gains.push(dot(wave, samples.subarray(at)) / energy);
    at += wave.length;
  }
  return gains;
}

/** The first `seconds` of a Freedoom map's tune, in mono, as Chocolate Doom plays it on its OPL3. */
export async function referenceTune(episode, map, seconds) {
  const folder = mkdtempSync(join(tmpdir(), "edgedoom-tune-"));
  const [config, output] = [join(folder, "config"), join(folder, "output")];
  writeFileSync(config, `music_volume 15\nsnd_musicdevice 3\nsnd_samplerate ${RATE}\nuse_libsamplerate 0\n`);
  const args = ["-iwad", "freedoom1.wad", "-config", config, "-extraconfig", config, "-nogui", "-nosfx", "-nodraw"];
  const child = spawn("chocolate-doom", [...args, "-nomonsters", "-warp", episode, map], {
    cwd: folder,
    stdio: "ignore",
    env: {
      ...process.env,
      PATH: `${process.env.PATH}${delimiter}/usr/games`,
      HOME: folder,
      DMXOPTION: "-opl3",
      // Its emulator, and not a real chip if the machine has one.
      OPL_DRIVER: "SDL",
      SDL_VIDEODRIVER: "dummy",
      SDL_AUDIODRIVER: "disk",
      SDL_DISKAUDIOFILE: output,
      SDL_DISKAUDIODELAY: "1",
    },
  });
  try {
    await once(child, "spawn");
    for (let [size, grewAt] = [0, Date.now()]; Date.now() < grewAt + PATIENCE_MS; await sleep(200)) {
      assert.equal(child.exitCode, null, "Chocolate Doom stopped");
      if (!statSync(output, { throwIfNoEntry: false })) continue;
      const { buffer, byteOffset, length } = readFileSync(output);
      const samples = new Int16Array(buffer, byteOffset, length >> 1);
      const start = samples.findIndex((sample) => Math.abs(sample) > 16) & ~1;
      if (start >= 0 && length > size) [size, grewAt] = [length, Date.now()];
      if (start < 0 || samples.length < start + 2 * seconds * RATE) continue;
      const mono = (_, frame) => (samples[start + 2 * frame] + samples[start + 2 * frame + 1]) / 65536;
      return Float32Array.from({ length: seconds * RATE }, mono);
    }
    assert.fail("Chocolate Doom played no music");
  } finally {
    if (child.kill("SIGKILL")) await once(child, "exit");
    rmSync(folder, { recursive: true });
  }
}

/** How loud each of six octaves' semitones is, 43 times a second. */
export function spectrogram(samples) {
  // A quarter of the rate is enough for these pitches.
  const slow = Float32Array.from({ length: samples.length >> 2 }, (_, i) =>
    samples[4 * i] + samples[4 * i + 1] + samples[4 * i + 2] + samples[4 * i + 3]);
  const [size, hop] = [WINDOW / 4, HOP / 4];
  const taper = Float32Array.from({ length: size }, (_, i) => Math.sin((Math.PI * i) / size) ** 2);
  const columns = [];
  for (let at = 0; at + size <= slow.length; at += hop) {
    columns.push(Float32Array.from({ length: 72 }, (_, semitone) => {
      // Goertzel's filter.
      const turn = 2 * Math.cos((2 * Math.PI * 65.406 * 2 ** (semitone / 12)) / (RATE / 4));
      let [a, b] = [0, 0];
      for (let i = 0; i < size; i++) {
        const next = slow[at + i] * taper[i] + turn * a - b;
        b = a;
        a = next;
      }
      return Math.abs(a * a + b * b - turn * a * b) ** 0.25;
    }));
  }
  return columns;
}

/** The best correlation of spectrogram `part` with `whole`, starting between `from` and `to` seconds. */
export function likeness(part, whole, from = 0, to = Infinity) {
  const ours = changes(part);
  const last = Math.min(whole.length - part.length, (to * RATE) / HOP);
  let best = -1;
  for (let at = Math.max(0, Math.round((from * RATE) / HOP)); at <= last; at++) {
    const theirs = changes(whole.slice(at, at + part.length));
    best = Math.max(best, dot(ours, theirs) / Math.sqrt(dot(ours, ours) * dot(theirs, theirs)) || 0);
  }
  return best;
}

/** Takes out each semitone's mean, so that notes and rhythm are compared and not the general colour. */
function changes(columns) {
  const means = columns[0].map((_, semitone) => columns.reduce((sum, column) => sum + column[semitone], 0) / columns.length);
  const flat = new Float32Array(columns.length * means.length);
  columns.forEach((column, i) => flat.set(column.map((level, semitone) => level - means[semitone]), i * means.length));
  return flat;
}

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}
