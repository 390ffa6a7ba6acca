import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Keyframes } from "../../src/replay/keyframes.js";
import { MOST_LETTERS, readRunLink, requestOf, writeRunLink } from "../../src/replay/link.js";
import { recordable } from "../../src/replay/runs.js";
import { clock } from "../../src/replay/words.js";
import { Match } from "../../src/rooms/match.js";

const info = { game: { title: "Freedoom: Phase 1", identity: "5dafaf9473eac000".padEnd(32, "0") } };
const hashOf = (link) => new URL(link.trim()).hash;
const run = {
  start: { map: "E1M1", skill: 4 },
  view: 0,
  tics: Array.from({ length: 70 }, (_, tic) => ({ cmds: [[50, 0, 8 * tic, tic & 1]] })),
};

test("a run's link of format 1 holds the same run for ever", async () => {
  const frozen = readFileSync(
    new URL("../../../tests/fixtures/page/run-1.link.txt", import.meta.url),
    "utf8",
  );
  for (const link of [frozen, await writeRunLink("http://example.com/?map=E1M2", run, info)]) {
    assert.deepEqual(await readRunLink(hashOf(link)), { id: "5dafaf9473eac000", request: requestOf(run) });
  }
});

test("a run's link that is cut anywhere, or too long, is refused", async () => {
  const [whole] = hashOf(await writeRunLink("http://example.com/", run, info)).split("&");
  for (let length = "#run=".length; length < whole.length; length++) {
    await assert.rejects(readRunLink(whole.slice(0, length)), /damaged/);
  }
  await assert.rejects(readRunLink(whole.replace("=AV", "=Al")), /newer/);
  const noise = crypto.getRandomValues(new Uint8Array(MOST_LETTERS));
  await assert.rejects(writeRunLink("http://example.com/", { ...run, start: noise }, info), /holds 64000/);
});

test("a demo whose turns recording would round is not recorded", () => {
  assert.equal(recordable(run).start.record, undefined);
  assert.equal(recordable({ ...run, tics: [{ cmds: [[0, 0, -512, 0], null] }] }).start.record, true);
});

test("keyframes stay within their budget, and evenly spread", () => {
  const keyframes = new Keyframes(1000);
  for (let tic = 0; tic < 1000; tic++) keyframes.add({ tic, state: new Uint8Array(10) });
  const kept = new Set(Array.from({ length: 1000 }, (_, tic) => keyframes.before(tic).tic));
  assert.deepEqual(
    [...kept],
    Array.from({ length: 63 }, (_, at) => 16 * at),
  );
});

test("a match goes on across a checkpoint within it, and begins a part after a gap or an hour", () => {
  const match = new Match();
  const parts = () => match.stretches.map(({ first, start, tics }) => [first, start, tics.length]);
  match.checkpoint(70, "a");
  match.add(70, Array(100).fill({}), null);
  match.checkpoint(140, "b");
  match.add(140, Array(50).fill({}), null);
  assert.deepEqual(parts(), [[70, "a", 120]]);
  match.checkpoint(700, "c");
  match.add(700, Array(126_010).fill({}), { tic: 126_705, state: "d" });
  assert.deepEqual(parts().slice(1), [
    [700, "c", 126_005],
    [126_705, "d", 5],
  ]);
});

test("times are written as the command writes them", () => {
  assert.deepEqual([0, 29, 1531, 2099, 2100].map(clock), [
    "0:00.00",
    "0:00.83",
    "0:43.74",
    "0:59.97",
    "1:00.00",
  ]);
});
