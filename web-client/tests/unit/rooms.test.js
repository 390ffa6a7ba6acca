// The parts of the room's client that need no engine.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Cues } from "../../src/rooms/cues.js";
import { Link } from "../../src/rooms/link.js";
import { decode, encode } from "../../src/rooms/protocol.js";
import { World } from "../../src/rooms/world.js";

const frozen = JSON.parse(readFileSync(new URL("../../../crates/room/tests/protocol-1.json", import.meta.url)));
const bytes = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));

test("the page speaks version 1 of the protocol", () => {
  for (const { hex, text, means } of frozen.client) {
    const message = means?.hash ? { ...means, hash: BigInt(means.hash) } : means;
    assert.deepEqual(encode(message ?? JSON.parse(text)), text ?? bytes(hex));
  }
  for (const { hex, means } of frozen.room.filter(({ hex }) => hex)) {
    assert.deepEqual(
      decode(bytes(hex)),
      means.state ? { ...means, state: Uint8Array.from(means.state) } : means,
    );
    assert.throws(() => decode(bytes(hex).subarray(0, 4)), /cut short/);
  }
});

test("a step guesses from the others' last commands, and keeps only what is confirmed", () => {
  const world = new World(60, "at 60");
  const beat = { cmds: [[1, 0, 0, 0], null, [50, 0, 8, 1 + 4 + 16], null], join: 0, leave: 0 };
  world.confirm(Array(15).fill(beat), []);
  const wish = { view: 0, pending: [{ cmd: [2, 0, 0, 0], events: [] }], upTo: 75, mostTics: 256 };
  const [first, second] = [world.plan(wish), world.plan(wish)];
  assert.deepEqual(first.request.tics[15].cmds, [[2, 0, 0, 0], null, [50, 0, 8, 1], null]);
  assert.deepEqual([first.request.stateAt, second.request.stateAt], [10, 15]);

  assert.equal(world.accept(second, { state: "at 75", worldHash: 75n }), null);
  assert.deepEqual(world.accept(first, { state: "at 70", worldHash: 70n }), { tic: 70, hash: 70n });
  assert.deepEqual([world.tic, world.state], [75, "at 75"]);
});

test("more tics than a step may hold are caught up with unseen", () => {
  const world = new World(0, "at 0");
  world.confirm(Array(50).fill({ cmds: [[0, 0, 0, 0]], join: 0, leave: 0 }), []);
  const { draw, request } = world.plan({ view: 0, pending: [{ cmd: [1, 0, 0, 0] }], upTo: 50, mostTics: 35 });
  assert.deepEqual([draw, request.tics.length, request.stateAt], [false, 35, 35]);
});

test("a sound plays once however often it is run, and wherever a rollback moves it", () => {
  const cues = new Cues();
  const fresh = (from, ...tics) =>
    cues
      .take({ sounds: tics.map((tic) => ({ name: "pistol", tic })), effects: [] }, from, from)
      .sounds.map(({ tic }) => tic);
  assert.deepEqual(fresh(100, 108), [108]);
  assert.deepEqual(fresh(101, 108, 112), [112]);
  assert.deepEqual(fresh(102, 109, 113), []);
  assert.deepEqual(fresh(103, 104, 109, 113), [104]);
  assert.deepEqual(fresh(113, 117), [117]);
});

test("a link tries again ever more slowly, and in the end says that it cannot", () => {
  const outputs = [];
  const link = new Link({}, outputs, () => 0.5);
  const attempts = [];
  let now = 0;
  while (!link.ended) {
    link.poll(now, true);
    if (outputs.splice(0).some(({ kind }) => kind === "connect")) attempts.push(now);
    link.drop(now);
    now = link.poll(now, true);
  }
  assert.deepEqual(attempts.slice(0, 7), [0, 250, 750, 1750, 3750, 7750, 11_750]);
  assert.deepEqual([link.ended.reason, Math.floor(attempts.at(-1) / 1000)], ["unreachable", 299]);
});
