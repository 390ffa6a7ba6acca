// The parts of the room's client that need no engine.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { RoomClient } from "../../src/rooms/client.js";
import { CommandBuilder } from "../../src/rooms/commands.js";
import { conditionOf, partingOf } from "../../src/rooms/condition.js";
import { Cues } from "../../src/rooms/cues.js";
import { Link } from "../../src/rooms/link.js";
import { decode, encode } from "../../src/rooms/protocol.js";
import { movements } from "../../src/rooms/roster.js";
import { scores } from "../../src/rooms/scores.js";
import { describe } from "../../src/rooms/words.js";
import { World } from "../../src/rooms/world.js";

const files = ["protocol-1", "refereed-1", "wish-1"].map((name) =>
  JSON.parse(readFileSync(new URL(`../../../rooms/tests/${name}.json`, import.meta.url))),
);
const frozen = { client: files.flatMap(({ client }) => client), room: files.flatMap(({ room }) => room) };
const bytes = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));

test("the page speaks version 1 of the protocol", () => {
  for (const { hex, text, means } of frozen.client) {
    const message = means?.hash ? { ...means, hash: BigInt(means.hash) } : means;
    assert.deepEqual(encode(message ?? JSON.parse(text)), text ?? bytes(hex));
  }
  for (const { hex, means } of frozen.room.filter(({ hex }) => hex)) {
    const raw = ["state", "reply"].filter((name) => means[name]).map((name) => [name, Uint8Array.from(means[name])]);
    assert.deepEqual(decode(bytes(hex)), { ...means, ...Object.fromEntries(raw) });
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

/** A client that has a seat and a picture, and a clock under which every new connection fails. */
function seatedClient() {
  const identity = { token: null, spectate: false };
  const client = new RoomClient({ identity, pace: { lanes: 1 }, mostTics: 35, random: () => 0.5 }, 0);
  const clock = { now: 0 };
  const hear = (message) => client.handleMessage(JSON.stringify(message), clock.now);
  const welcome = (token) => {
    hear({ type: "welcome", rules: { seats: 4, mode: "coop" }, member: 1, token });
    hear({ type: "roster", members: [{ member: 1, name: "Ann", seat: 0, connected: true }] });
  };
  const failUntil = (end) => {
    for (; clock.now < end; clock.now += 100) {
      client.link.drop(clock.now);
      client.poll(clock.now);
    }
    return conditionOf(client, clock.now, () => {});
  };
  welcome("first");
  client.shown = { tic: 0, phase: "level", level: { time: 0 }, players: [], interface: {} };
  return { client, clock, hear, welcome, failUntil };
}

test("a step that a newer one has overtaken is cancelled at once where that is free, and not sent again", () => {
  for (const cancels of [true, false]) {
    const client = new RoomClient({ identity: { spectate: false }, pace: { lanes: 4, cancels }, mostTics: 35 }, 0);
    const taken = (kind, now) => client.poll(now).outputs.filter((output) => output.kind === kind);
    const tickets = [0, 50].map((now) => {
      if (now) client.handleMessage(bytes("01000000000000010000"), now);
      else client.handleMessage(bytes("020000000007"), now);
      return taken("step", now)[0].ticket;
    });
    client.handleReply(tickets[1], { sounds: [], effects: [], players: [] }, 60);
    assert.deepEqual(taken("abort", 60).map(({ ticket }) => ticket), cancels ? [tickets[0]] : []);
    client.handleFailure(tickets[0], new Error("aborted"), 60);
    assert.deepEqual([taken("step", 200), client.failingSince], [[], null]);
  }
});

test("an outage promises the seat only while it can be held, though the player has come to rest", () => {
  const { client, failUntil } = seatedClient();
  assert.equal(failUntil(100).title, "Reconnecting…");
  assert.match(failUntil(59_000).text, /holds your seat/);
  const late = failUntil(61_000);
  assert.match(late.text, /over a minute, so your seat is probably gone/);
  assert.equal(late.actions[0].label, "Leave the room");
  failUntil(302_000);
  const { text, actions } = partingOf(client.link, {});
  assert.deepEqual([text, actions[0].label], ["Its server has not answered for five minutes.", "Try again"]);
});

test("a player who comes back is told if the seat has lapsed, or the room has gone", () => {
  const { client, clock, hear, welcome, failUntil } = seatedClient();
  const newsAfter = (token) => {
    failUntil(clock.now + 5000);
    welcome(token);
    return client.poll(clock.now).outputs.flatMap(({ news }) => news?.type ?? []);
  };
  assert.deepEqual([newsAfter("first"), newsAfter("second")], [[], ["lapsed"]]);
  failUntil(clock.now + 5000);
  hear({ type: "goodbye", reason: "over", detail: "This room has ended." });
  assert.match(partingOf(client.link, {}).text, /while this page was cut off/);
});

test("frames that keep failing are told apart from a lost room", () => {
  const { client } = seatedClient();
  client.handleFailure({ request: { tics: [] } }, new TypeError("Failed to fetch"), 1000);
  assert.deepEqual([conditionOf(client, 1500), conditionOf(client, 3000).title], [null, "No picture"]);
});

test("the level's clock follows the room while the page draws nothing", () => {
  const { client, hear } = seatedClient();
  hear({ type: "tics", first: 35 * 75, ack: 0, beats: [] });
  assert.equal(scores(client).clock, "1:15");
});

test("nobody is said to have left when they are here again", () => {
  const bob = (member, connected) => ({ member, name: "Bob", seat: 1, connected });
  const told = (before, after) => movements(before, after).map(({ type }) => type);
  assert.deepEqual(told([bob(1, true)], [bob(1, false)]), ["away"]);
  assert.deepEqual(told([bob(1, false)], [bob(1, true)]), ["back"]);
  assert.deepEqual(told([bob(1, false), bob(2, true)], [bob(2, true)]), []);
  assert.deepEqual(told([bob(1, true)], [bob(2, true)]), ["went", "came"]);
});

test("one frag is singular", () => {
  const rules = [1, 2].map((frag_limit) => describe({ mode: "deathmatch", frag_limit }, "E1M1"));
  assert.deepEqual(rules, ["Deathmatch · E1M1 · 1 frag", "Deathmatch · E1M1 · 2 frags"]);
});

test("the menu's mouse sensitivity scales a turn as the engine does", () => {
  const turn = (sensitivity) => new CommandBuilder().build([{ mouse: [-15, 0] }], null, sensitivity)[2];
  assert.deepEqual([0, 5, 9].map(turn), [7 * 8, 15 * 8, 21 * 8]);
});

test("a seat gets the player's preferences until a state holds them, and again when it changes hands", () => {
  const world = new World(0, "at 0");
  const step = (join) => {
    world.confirm([{ cmds: [[0, 0, 0, 0]], join, leave: 0 }], []);
    const plan = world.plan({ view: 0, pending: [], upTo: world.confirmed, mostTics: 35 });
    world.accept(plan, { state: "later", worldHash: 0n });
    return plan.foreign ? "give" : World.tellsPreferences(plan) ? "read" : "neither";
  };
  assert.deepEqual([1, 0, 0, 1, 0, 0].map(step), ["give", "give", "read", "neither", "give", "read"]);
});
