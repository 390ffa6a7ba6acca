import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { FrameDecoder } from "../../src/frame-codec.js";

// Written by the Rust encoder, from the same formula.
const whole = new Uint8Array(readFileSync(new URL("../../../edge-handler/frame-codec/tests/format-1.frame", import.meta.url)));
const shade = (x, y) => (((x * x) / 700) ^ ((y * y) / 300)) + ((x * y) % 23 === 1 ? x : 0);
const picture = {
  pixels: Uint8Array.from({ length: 64000 }, (_, at) => shade(at % 320, Math.floor(at / 320))),
  palette: Uint8Array.from({ length: 768 }, (_, at) => at / 3),
};

/** The same frame for a client that holds its palette. */
const withoutPalette = Uint8Array.from([...whole.subarray(0, 26), ...whole.subarray(26 + 768)]);
withoutPalette[1] &= ~1;

test("a frame from the encoder decodes to its picture", () => {
  assert.deepEqual(new FrameDecoder().decode(whole), picture);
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
