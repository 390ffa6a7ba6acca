// The request loop and the page's wire format against the real function.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { httpStepper } from "../../src/api/stepper.js";
import { decodeReply, encodeRequest } from "../../src/api/wire.js";
import { toBase64Url } from "../../src/solo/formats.js";
import { demoFile } from "../../src/solo/tape.js";
import { Hands } from "../../src/solo/timeline.js";
import { serve, stepJson } from "../browser/harness.js";
import { MemorySlots, PRESETS, seeded, Simulation } from "./simulation.js";

let server;
before(async () => (server = await serve(["--instances", "reuse"])));
after(() => server.stop());

async function step(request, frame = "coded") {
  const body = encodeRequest({ ...request, frame });
  const bytes = await httpStepper(`${server.url}/v1/step`).step(body);
  return { reply: decodeReply(bytes), up: body.length, down: bytes.length };
}

/** Presses of these actions, a few tics apart. */
const taps = (...actions) => actions.flatMap((action) => [[{ down: action }], [{ up: action }], []]);

/** Running about and shooting. It ends with forward held, so that keys are down across what follows. */
function fight(random, tics) {
  const actions = ["forward", "turn_left", "strafe_right", "run", "fire", "use"];
  const pick = () => actions[Math.floor(random() * actions.length)];
  const wander = () => [
    { mouse: [Math.floor(random() * 61) - 30, 0] },
    ...(random() < 0.3 ? [{ down: pick() }] : []),
    ...(random() < 0.3 ? [{ up: pick() }] : []),
  ];
  return [...Array.from({ length: tics }, wander), [...actions.map((up) => ({ up })), { down: "forward" }]];
}

/** Begins from the title's menu, and saves and loads faster than a slow network could answer. */
function journey(seed) {
  const random = seeded(seed);
  return [
    ...taps("menu", "confirm", "confirm", "confirm"),
    ...fight(random, 50),
    ...taps("save_menu", "confirm"),
    [{ text: "one" }],
    ...taps("confirm"),
    ...fight(random, 20),
    ...taps("load_menu", "confirm"),
    ...fight(random, 50),
    ...taps("save_menu", "back", "confirm"),
    [{ text: "two" }],
    ...taps("confirm", "automap", "automap"),
    ...fight(random, 30),
  ];
}

/** Plays one request a tic with no loop and no network, answering each effect on the spot. */
async function playDirectly(start, script) {
  const slots = new MemorySlots();
  const hands = new Hands();
  const kinds = new Set();
  let answer = [];
  let preferences;
  for (const events of script) {
    const { reply } = await step({ start, preferences, tics: [{ events: [...answer, ...events] }] }, "none");
    events.forEach((event) => hands.follow(event));
    [start, answer, preferences] = [reply.state, [], undefined];
    for (const { kind, slot, name } of reply.effects) {
      kinds.add(kind);
      if (kind === "list_saves") answer = slots.names().map((slot) => ({ slot }));
      if (kind === "save") slots.save(slot, name, { start });
      if (kind !== "load") continue;
      [start, answer, preferences] = [slots.load(slot).start, hands.restate(), slots.preferences()];
    }
  }
  return { state: start, slots, kinds };
}

/** Plays a script through the loop, then pauses, so that the loop comes to rest by itself. */
async function playThrough(net, seed, start, script, stride) {
  const sim = new Simulation(step, net, { seed, start, stride });
  sim.script = [[], ...script, [{ up: "forward" }], ...taps("pause")];
  await sim.run(55_000, () => sim.loop.rest === "paused" && sim.loop.settled);
  assert.equal(sim.loop.rest, "paused");
  // How many empty tics follow the pause does depend on the network.
  const played = Array.from({ length: sim.loop.tics }, (_, tic) => sim.script[tic + 1] ?? []);
  return { sim, played };
}

const saved = ({ saved }) =>
  [...saved].map(([slot, { name, moment }]) => [slot, name, toBase64Url(moment.start)]);

for (const [index, [name, net]] of Object.entries(PRESETS).entries()) {
  test(`on the ${name} preset a game ends in the state that its input gives with no network`, async () => {
    // The slower two leave the state out of most replies.
    const { sim, played } = await playThrough(net, index + 1, {}, journey(index + 1), [1, 1, 4, 12][index]);
    assert.equal(sim.of("send").some(({ ticket }) => ticket.request.brief), index > 1);
    const direct = await playDirectly({}, played);
    assert.deepEqual([...direct.kinds].sort(), ["list_saves", "load", "melt", "new_game", "save"]);
    assert.equal(toBase64Url(sim.loop.moment.start), toBase64Url(direct.state));
    assert.equal(sim.slots.saved.size, 2);
    assert.deepEqual(saved(sim.slots), saved(direct.slots));
  });
}

test("that comparison notices one lost motion of the mouse", async () => {
  const script = fight(seeded(1), 20);
  const whole = await playDirectly({ map: "E1M1" }, script);
  const lossy = await playDirectly({ map: "E1M1" }, script.with(10, script[10].slice(1)));
  assert.notEqual(toBase64Url(lossy.state), toBase64Url(whole.state));
});

test("a demo exported after a load and a rewind leads to where the player is", async () => {
  const sim = new Simulation(step, PRESETS["3g"], { start: { record: true }, stride: 12 });
  sim.script = [[], ...journey(9)];
  await sim.run(30_000, () => sim.loop.tics > sim.script.length + 20);
  sim.loop.setRewinding(true, sim.now);
  await sim.run(700);
  sim.loop.setRewinding(false, sim.now);
  sim.input({ down: "turn_right" }, { down: "fire" });
  await sim.run(1500);

  const { start, tape } = sim.loop.moment;
  const { reply: now } = await step({ start, tics: [] }, "none");
  const file = new Int8Array(demoFile(now.recording, tape).buffer);
  assert.deepEqual([...file.subarray(0, 13), file.at(-1)], [109, 2, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, -128]);
  const tics = [];
  for (let at = 13; at < file.length - 1; at += 4) {
    tics.push({ cmds: [[file[at], file[at + 1], file[at + 2] * 256, file[at + 3] & 255]] });
  }
  assert.ok(tics.length > 60 && tics.length < sim.loop.tics - 100, `${tics.length} tics`);
  const { reply: replayed } = await step({ start: { map: "E1M1" }, tics }, "none");
  const world = ({ players: [player] }) => ({ ...player, message: null });
  assert.deepEqual(world(replayed), world(now));
});

test("with the state in one reply of twelve, a rewind still shows every other tic just as it was played", async () => {
  const sim = new Simulation(step, { rtt: 100 }, { start: { map: "E1M1" }, stride: 12 });
  sim.script = [[], ...fight(seeded(4), 150)];
  await sim.run(4200);
  const replies = sim.of("show", 500).map(({ reply }) => reply);
  const states = replies.filter(({ state }) => state.length).length;
  assert.ok(replies.length > 120 && states >= replies.length / 13 && states <= replies.length / 11, `${states} of ${replies.length}`);
  sim.loop.setRewinding(true, sim.now);
  await sim.run(1200);
  const played = new Map(replies.map(({ tic, players }) => [tic, players]));
  const rewound = sim.of("show", 4350).map(({ reply }) => reply);
  assert.ok(rewound.length > 30, `${rewound.length}`);
  rewound.slice(1).forEach(({ tic, players }, before) => assert.deepEqual([rewound[before].tic - tic, players], [2, played.get(tic)]));

  // It goes on from the very tic that it reached, with the keys that are down now and not those of then.
  sim.script = [];
  sim.input(...["forward", "turn_left", "strafe_right", "run", "fire", "use"].map((up) => ({ up })));
  sim.loop.setRewinding(false, sim.now);
  await sim.run(2000);
  const tics = sim.of("show", 5400).map(({ reply }) => reply.tic);
  const turn = tics.indexOf(Math.min(...tics));
  assert.deepEqual(tics.slice(turn), tics.slice(turn).map((_, after) => tics[turn] + after));
  assert.deepEqual(sim.of("show").findLast(({ reply }) => reply.cmds.length).reply.cmds.at(-1)[0], [0, 0, 0, 0]);
});

test("a cheated or seeded run is refused as a demo, with the reason", async () => {
  for (const [start, text, reason] of [
    [{}, "iddqd", /cheat/i],
    [{ seed: 7 }, "", /seed/i],
  ]) {
    const sim = new Simulation(step, {}, { start: { ...start, map: "E1M1", record: true } });
    sim.input({ text });
    await sim.run(200);
    assert.throws(() => demoFile(sim.of("show").at(-1).reply.recording, sim.loop.moment.tape), reason);
  }
});

test("the page's binary format says what JSON says", async () => {
  const game = { map: "E1M2", skill: 4, players: 2, mode: "altdeath", fast: true, seed: 9, frag_limit: 200 };
  const tics = [
    {
      events: [{ down: "fire" }, { mouse: [-300, 2] }, { stick: [-100, 40], player: 1 }, { text: "é" }],
      repeat: 130,
    },
    { cmds: [null, [-25, 24, -512, 1]] },
  ];
  const { reply } = await step(
    { start: game, tics: [...tics, { join: 8 }], stateAt: 100, view: 1 },
    "indexed",
  );
  const json = await stepJson(server.url, {
    new: game,
    tics: [...tics, { join: [3] }],
    state_at: 100,
    view: 1,
  });
  assert.equal(toBase64Url(reply.state), json.state);
  assert.equal(reply.worldHash, BigInt(`0x${json.world_hash}`));
  assert.ok(json.music && json.sounds.length, "too little to compare");
  for (const key of ["tic", "phase", "map", "interface", "music", "sounds", "effects"])
    assert.deepEqual(reply[key], json[key]);
  assert.deepEqual(reply.cmds.at(-1), json.cmds.at(-1));
  const body = (player) =>
    player && ["x", "y", "z", "angle", "health", "kills", "frags"].map((key) => player[key]);
  assert.deepEqual(reply.players.map(body), json.players.map(body));
  assert.equal(Buffer.from(reply.frame.bytes).toString("base64"), json.frame.palette + json.frame.pixels);

  const saving = taps("save_menu", "confirm", "confirm").map((events) => ({ events }));
  const { effects } = await stepJson(server.url, { new: { map: "E1M1" }, tics: saving });
  assert.ok(effects.length > 0, "too little to compare");
  assert.deepEqual((await step({ start: { map: "E1M1" }, tics: saving }, "none")).reply.effects, effects);
});
