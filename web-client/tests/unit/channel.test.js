// The page's end of a room's datagrams. party.test.js plays whole games through it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Channel } from "../../src/rooms/channel.js";
import { seeded } from "./simulation.js";

const bytes = (hex) => hex && Uint8Array.from(Buffer.from(hex, "hex"));
const message = ({ hex, text }) => text ?? bytes(hex);

test("the frozen conversation goes as it did", () => {
  const channel = new Channel();
  for (const step of JSON.parse(readFileSync(new URL("../../../rooms/tests/channel-1.json", import.meta.url)))) {
    const [got, expected] = step.send
      ? [channel.send(message(step.send), step.at), bytes(step.record)]
      : step.receive
        ? [channel.receiveDatagram(bytes(step.receive), step.at), step.gives.map(message)]
        : step.stream
          ? [channel.receiveStream(bytes(step.stream)), step.gives.map(message)]
          : [channel.nextDatagram(step.at), bytes(step.datagram)];
    assert.deepEqual(got, expected, JSON.stringify(step));
  }
});

test("messages come once and in order through loss, doubles and disorder, as their numbers wrap", () => {
  const [random, ends, flying] = [seeded(1), [new Channel(), new Channel()], [[], []]];
  const COUNT = 70_000;
  let got = 0;
  for (let tic = 0; tic < COUNT + 100; tic++) {
    const now = tic * 28;
    if (tic < COUNT) ends[0].send(new Uint8Array(Uint32Array.of(tic).buffer), now);
    ends.forEach((end, from) => {
      for (let datagram; (datagram = end.nextDatagram(now)); ) {
        for (const chance of [0.7, 0.2]) if (random() < chance) flying[from].push({ datagram, at: now + 300 * random() });
      }
      for (const { datagram } of flying[from].filter(({ at }) => at <= now)) {
        for (const heard of ends[1 - from].receiveDatagram(datagram, now)) {
          assert.equal(Buffer.from(heard).readUint32LE(), got++);
        }
      }
      flying[from] = flying[from].filter(({ at }) => at > now);
    });
  }
  assert.deepEqual([got, ends[0].waiting], [COUNT, false]);
});
