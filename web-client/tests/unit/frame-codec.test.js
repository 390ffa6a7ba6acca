import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { FIXED_LISTS } from "../../src/api/fixed-lists.js";
import { FrameDecoder } from "../../src/api/frame-codec.js";

// Written by the Rust encoder, from the same formulas.
const ofTheEncoder = (path) => readFileSync(new URL(`../../../edge-handler/frame-codec/${path}`, import.meta.url));
const frozen = (format) => new Uint8Array(ofTheEncoder(`tests/format-${format}.frame`));
const greys = (x, y) => 80 + ((Math.floor(x / 3) + Math.floor(y / 2) + ((x * y) % 3)) % 24) + ((x * y) % 53 === 1 ? x : 0);
const rings = (x, y) => (((x * x) / 700) ^ ((y * y) / 300)) + ((x * y) % 23 === 1 ? x : 0);
const pictureOf = (width, height, shade = rings) => ({
  width,
  height,
  pixels: Uint8Array.from({ length: width * height }, (_, at) => shade(at % width, Math.floor(at / width))),
  palette: Uint8Array.from({ length: 768 }, (_, at) => at / 3),
});
const [whole, picture] = [frozen(1), pictureOf(320, 200)];

/** The same frame for a client that holds its palette. */
const withoutPalette = Uint8Array.from([...whole.subarray(0, 26), ...whole.subarray(26 + 768)]);
withoutPalette[1] &= ~1;

test("a frame from the encoder decodes to its picture", () => {
  assert.deepEqual(new FrameDecoder().decode(whole), picture);
  assert.deepEqual(new FrameDecoder().decode(frozen(2)), pictureOf(150, 70));
});

test("format 3 is asked for, and read, only once the fixed lists have come", (t) => {
  const decoder = new FrameDecoder();
  assert.throws(() => decoder.decode(frozen(3)), /does not hold/);
  FrameDecoder.fixedLists = FIXED_LISTS;
  t.after(() => (FrameDecoder.fixedLists = null));
  assert.deepEqual(decoder.held(), [3_333_333_333]);
  assert.deepEqual(decoder.decode(frozen(3)), pictureOf(150, 70, greys));
});

test("the fixed lists are the encoder's", () => {
  assert.equal(Buffer.from(FIXED_LISTS).toString("hex"), ofTheEncoder("src/fixed-lists.txt").toString().replaceAll("\n", ""));
});

test("a frame whose size or cuts are damaged is refused", () => {
  for (const [at, value] of [[26, 0], [26, 16385], [26, 16384], [28, 16384], [30, 71], [32, 17], [38, 4096]]) {
    const bytes = frozen(2);
    new DataView(bytes.buffer).setUint16(at, value, true);
    assert.throws(() => new FrameDecoder().decode(bytes), /damaged/);
  }
});

test("a part that was left out comes from an earlier frame", () => {
  const decoder = new FrameDecoder();
  assert.throws(() => decoder.decode(withoutPalette), /does not hold/);
  decoder.decode(whole).palette.fill(0);
  const tags = new Uint32Array(whole.slice(2, 26).buffer);
  assert.deepEqual(decoder.held(), [...tags].reverse());
  assert.deepEqual(decoder.decode(withoutPalette), picture);
});

test("a damaged frame is refused, and nothing of it is kept", () => {
  const decoder = new FrameDecoder();
  for (const length of [0, 1, 2, 25, 26, 500, 800, whole.length - 1]) {
    assert.throws(() => decoder.decode(whole.subarray(0, length)), /damaged/);
  }
  assert.throws(() => decoder.decode(Uint8Array.from([...whole, 0])), /damaged/);
  assert.throws(() => decoder.decode(whole.slice().fill(255, 900)), /damaged/);
  assert.throws(() => decoder.decode(whole.with(0, 9)), /format 9/);
  assert.deepEqual(decoder.held(), []);
});
