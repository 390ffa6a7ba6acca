// The request loop's timing, against a toy function whose state lists every event that it was given.

import assert from "node:assert/strict";
import { test } from "node:test";
import { StepError } from "../../src/api/stepper.js";
import { condition } from "../../src/solo/condition.js";
import { IDLE_MS } from "../../src/solo/loop.js";
import { PRESETS, Simulation } from "./simulation.js";

const read = (state) => JSON.parse(new TextDecoder().decode(state));
const write = (game) => new TextEncoder().encode(JSON.stringify(game));

/** Text is remembered and makes a sound; pause and menu toggle. Sizes are those of real play. */
function toy({ start, tics }) {
  const game = start instanceof Uint8Array ? read(start) : { tic: 0, typed: "", paused: false, menu: false };
  const sounds = [];
  for (const { events, repeat = 1 } of tics) {
    for (const { text, down } of events) {
      if (text) sounds.push({ tic: game.tic + 1, name: text });
      game.typed += text ?? "";
      game.paused = game.paused !== (down === "pause");
      game.menu = game.menu !== (down === "menu");
    }
    game.tic += repeat;
  }
  const { tic, paused, menu } = game;
  const reply = {
    state: write(game),
    tic,
    phase: "level",
    interface: { paused, menu },
    players: [],
    sounds,
    effects: [],
    cmds: [],
  };
  return { reply, up: 2000, down: 22_000 };
}

/** A toy that throws whatever `fault(request)` returns. */
const faulty = (fault) => (request) => {
  const error = fault(request);
  if (error) throw error;
  return toy(request);
};

const tap = (action) => [{ down: action }, { up: action }];
const game = (sim) => read(sim.loop.moment.start);

/** Rates a second, and the mean wait for a frame, over 30 seconds once the loop has warmed up. */
async function measure(net, options) {
  const sim = new Simulation(toy, net, options);
  await sim.run(15_000);
  const { tic } = game(sim);
  await sim.run(30_000);
  const sent = new Map(sim.of("send").map(({ ticket, time }) => [ticket.to, time]));
  const shows = sim.of("show", 15_000);
  const lag = shows.reduce((sum, { reply, time }) => sum + time - sent.get(reply.tic), 0) / shows.length;
  return {
    tics: (game(sim).tic - tic) / 30,
    frames: shows.length / 30,
    requests: sim.of("send", 15_000).length / 30,
    lag,
  };
}

function between(value, least, most) {
  assert.ok(value >= least && value <= most, `${value} is not between ${least} and ${most}`);
}

test("the round trip does not set the game's speed", async () => {
  for (const net of [
    {},
    { rtt: 100 },
    { rtt: 300, loss: 5 },
    { rtt: 1000 },
    PRESETS.wifi,
    PRESETS["4g"],
    PRESETS["3g"],
  ]) {
    between((await measure(net)).tics, 34.7, 35.3);
  }
});

test("every tic has its frame while there are connections enough", async () => {
  between((await measure({ rtt: 100 })).frames, 34.8, 35.1);
  between((await measure({ rtt: 400 }, { lanes: 18 })).frames, 34.8, 35.1);
  between((await measure({ rtt: 300 })).frames, 19, 20.1);
});

test("jitter is not taken for a queue", async () => {
  between((await measure({ rtt: 70, jitter: 50 })).requests, 33, 35.1);
});

test("a narrow link is kept busy, and its queue short", async () => {
  const { tics, frames, lag } = await measure({ rtt: 40, mbit: 1.5 });
  between(tics, 34.7, 35.3);
  // The link carries 8.5 frames a second, each in 168 ms. One frame ahead adds 117 and the loop
  // allows for 30 of noise, where six at once would take 700.
  between(frames, 7.5, 8.6);
  between(lag, 168, 315);
});

test("the frame rate recovers when the path grows longer", async () => {
  const sim = new Simulation(toy, { rtt: 10 });
  await sim.run(3000);
  sim.net = { rtt: 120 };
  await sim.run(25_000);
  between(sim.of("show", 23_000).length / 5, 34, 35.3);
});

test("max_fps caps the requests and not the tics", async () => {
  for (const maxFps of [1, 10, 20]) {
    const { tics, requests } = await measure({ rtt: 50 }, { maxFps });
    between(tics, 34, 36);
    between(requests, maxFps * 0.95, maxFps + 0.05);
  }
});

test("frames never go back, and each input and sound comes once", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const sim = new Simulation(
      toy,
      { rtt: 150, jitter: 300, loss: 20, reorder: 30, duplicate: 30 },
      { seed },
    );
    const words = Array.from({ length: 200 }, (_, at) => `${at},`);
    sim.script = [[], ...words.map((text) => [{ text }])];
    await sim.run(50_000, () => sim.of("show").at(-1)?.reply.tic > 200);
    const shown = sim.of("show").map(({ reply }) => reply.tic);
    assert.deepEqual(
      shown,
      shown.toSorted((a, b) => a - b),
    );
    assert.deepEqual(
      sim.of("show").flatMap(({ sounds }) => sounds.map(({ name }) => name)),
      words,
    );
    assert.equal(game(sim).typed, words.join(""));
  }
});

for (const [name, cut] of Object.entries({ refused: { down: true }, swallowed: { loss: 100 } })) {
  test(`the game pauses while requests are ${name}, and resumes with no input lost`, async () => {
    const sim = new Simulation(
      faulty(() => sim.net.down && new TypeError("failed to fetch")),
      { rtt: 50 },
    );
    await sim.run(2000);
    sim.net = { rtt: 50, ...cut };
    sim.input({ text: "a" });
    await sim.run(1000);
    assert.equal(sim.loop.rest, "outage");
    const { tics } = sim.loop;
    sim.input({ text: "b" });
    await sim.run(30_000);
    assert.equal(sim.loop.tics, tics);
    between(sim.of("send", 3000).length, 5, 30);

    sim.net = { rtt: 50 };
    await sim.run(9000, () => !sim.loop.rest);
    await sim.run(1000);
    assert.equal(game(sim).typed, "ab");
    between(sim.loop.tics - tics, 35, 36);
  });
}

test("an outage that outlasts the player's patience is not called a rest", async () => {
  const sim = new Simulation(toy, { rtt: 50 });
  await sim.run(2 * IDLE_MS);
  assert.equal(condition(sim.loop, "").title, "Resting");
  sim.net = { loss: 100 };
  sim.input({ text: "a" });
  await sim.run(2 * IDLE_MS);
  assert.equal(condition(sim.loop, "").title, "The server is not answering");
  sim.net = {};
  sim.input({ text: "b" });
  await sim.run(10_000);
  assert.equal(condition(sim.loop, ""), null);
});

test("nothing is sent before Retry-After has passed", async () => {
  const sim = new Simulation(
    faulty(() => sim.now > 1000 && sim.now < 2000 && new StepError(503, "busy", 3000)),
  );
  await sim.run(1100);
  assert.equal(sim.loop.rest, "overload");
  await sim.run(5000);
  between(sim.of("send", 1030)[0].time, 4000, 4800);
  assert.equal(sim.loop.rest, null);
});

test("a hidden page sends nothing, and does not make up the time", async () => {
  const sim = new Simulation(toy, { rtt: 200 });
  await sim.run(1000);
  const { tics } = sim.loop;
  sim.loop.setVisible(false, sim.now);
  await sim.run(2 * IDLE_MS);
  assert.deepEqual(sim.of("send", 1001), []);
  sim.loop.setVisible(true, sim.now);
  await sim.run(1000);
  between(sim.loop.tics - tics, 35, 36);
});

for (const [key, quietAfter] of [
  ["pause", 1600],
  ["menu", 4600],
]) {
  test(`the ${key} key brings silence, and ends it without waiting for a reply`, async () => {
    const sim = new Simulation(toy, { rtt: 200 });
    await sim.run(1000);
    sim.input(...tap(key));
    await sim.run(10_000);
    sim.input({ mouse: [5, 0] });
    await sim.run(1000);
    assert.deepEqual(sim.of("send", quietAfter), []);
    const { tics } = sim.loop;
    sim.input(...tap(key));
    await sim.run(1000);
    between(sim.loop.tics - tics, 35, 36);
  });
}

test("a page left alone for a minute sends nothing, but a held key is not idleness", async () => {
  const sim = new Simulation(toy);
  await sim.run(2 * IDLE_MS);
  between(sim.of("send").at(-1).time, IDLE_MS - 100, IDLE_MS);
  sim.input({ down: "forward" });
  await sim.run(2 * IDLE_MS);
  assert.equal(sim.loop.rest, null);
});

test("requests keep within the host's limits, told or learnt", async () => {
  const count = ({ tics }) => tics.reduce((sum, { repeat = 1 }) => sum + repeat, 0);
  const told = new Simulation(toy, { rtt: 500 }, { limits: { tics: 8, events: 20 } });
  const learnt = new Simulation(
    faulty((request) => count(request) > 4 && new StepError(413, "too many")),
    { rtt: 300 },
  );
  for (const sim of [told, learnt]) {
    sim.input(...Array.from({ length: 100 }, () => ({ text: "x" })));
    await sim.run(10_000);
    assert.equal(game(sim).typed.length, 100);
    assert.deepEqual(sim.of("refused"), []);
  }
  for (const { ticket } of told.of("send")) {
    between(count(ticket.request), 0, 8);
    between(ticket.request.tics.flatMap(({ events }) => events).length, 0, 20);
  }
});

test("a refused request is not sent again", async () => {
  const stuck = ({ tics }) => JSON.stringify(tics).includes("poison") && new StepError(422, "stuck");
  const sim = new Simulation(faulty(stuck));
  await sim.run(1000);
  sim.input({ text: "poison" });
  await sim.run(5000);
  assert.equal(sim.loop.rest, "halted");
  assert.equal(sim.of("refused").length, 1);
  assert.deepEqual(sim.of("send", 1030), []);
  sim.input({ text: "on" });
  await sim.run(1000);
  assert.equal(game(sim).typed, "on");
});

test("a refused moment gives way to the game that it interrupted", async () => {
  const sim = new Simulation(
    faulty(({ start }) => start.length === 1 && new StepError(400, "damaged")),
    { rtt: 100 },
  );
  sim.input({ text: "mine" });
  await sim.run(1000);
  sim.loop.open({ start: Uint8Array.of(0), tape: null, origin: "This link" }, sim.now);
  await sim.run(1000);
  assert.deepEqual(
    sim.of("refused").map(({ origin }) => origin),
    ["This link"],
  );
  assert.equal(game(sim).typed, "mine");
});

test("rewinding goes back at twice the speed, shows the way, and stops at the start", async () => {
  const sim = new Simulation(toy, { rtt: 100 });
  await sim.run(4000);
  sim.input({ text: "mistake" });
  await sim.run(1000);
  const { tic } = game(sim);
  sim.loop.setRewinding(true, sim.now);
  await sim.run(1000);
  between(tic - game(sim).tic, 68, 73);
  assert.equal(game(sim).typed, "");
  const shown = sim.of("show", 5150).map(({ reply }) => reply.tic);
  between(shown.length, 25, 35);
  between(shown[0] - shown.at(-1), 50, 70);
  assert.deepEqual(
    shown,
    shown.toSorted((a, b) => b - a),
  );
  await sim.run(5000);
  assert.equal(game(sim).tic, 1);
  sim.loop.setRewinding(false, sim.now);
  await sim.run(1000);
  between(game(sim).tic, 30, 37);
});
