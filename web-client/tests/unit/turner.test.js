// Where the picture points, with the real input queue, a link of some tics and a display of 60 Hz.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TIC_MS } from "../../src/api/model.js";
import { Keys } from "../../src/input/keys.js";
import { EventQueue } from "../../src/input/queue.js";
import { Turner, wrapped } from "../../src/picture/turner.js";
import { seeded } from "./simulation.js";

const DEGREE = 65536 / 360;

/**
 * `hands(now)` gives the events of each millisecond. `engine(tic, turn, player)` may overrule a tic's turn.
 * Returns each display frame, and the angle of each tic in which fire was pressed beside where the picture then pointed.
 */
function run({ hands, engine = (_tic, turn, player) => (player.angle += turn), delay = 200, duration = 2000 }) {
  const [queue, keys, turner] = [new EventQueue(), new Keys(), new Turner()];
  const [player, flying, frames, shots] = [{ angle: 0, frozen: 0, alive: true, cut: false }, [], [], []];
  let [sight, own] = [0, 0];
  turner.follow({ angle: 0, frozen: 0, aim: queue.aimFrom(0) }, true, 0);
  for (let now = 0, tic = 0; now < duration; now++) {
    for (const event of hands(now)) {
      if (event.down === "fire") sight = turner.angle(now);
      queue.push(event);
    }
    if (now >= (tic + 1) * TIC_MS) {
      const { turn, pressed } = keys.tic(queue.take(++tic * TIC_MS), 5);
      engine(tic, turn.keys + turn.mouse, player);
      if (pressed.has("fire")) shots.push({ sight, angle: player.angle });
      flying.push({ ...player, time: now + delay, aim: player.alive ? queue.aimFrom(tic) : null });
      player.cut = false;
    }
    for (; flying[0]?.time <= now; flying.shift()) {
      turner.follow(flying[0], flying[0].cut, now);
      own = flying[0].angle;
    }
    if (Math.floor(now * 0.06) > Math.floor((now - 1) * 0.06)) frames.push({ now, own, angle: turner.angle(now) });
  }
  return { frames, shots, player, turner };
}

const at = (script) => (now) => script[now] ?? [];
const steps = (frames) => frames.slice(1).map(({ angle }, before) => wrapped(angle - frames[before].angle) / DEGREE);

test("a key or the mouse moves the very next display frames, wherever in a tic it comes", () => {
  for (let time = 500; time < 530; time++) {
    for (const event of [{ down: "turn_left" }, { mouse: [-20, 0] }]) {
      const [, second] = run({ hands: at({ [time]: [event] }), duration: 600 }).frames.filter(({ now }) => now >= time);
      assert.ok(second.angle > DEGREE / 2 && second.own === 0, `${JSON.stringify([event, second])} at ${time}`);
    }
  }
});

test("a held key turns it evenly, and it ends where the player does", () => {
  const { frames, player } = run({ hands: at({ 100: [{ down: "turn_right" }], 1100: [{ up: "turn_right" }] }) });
  const steady = steps(frames.filter(({ now }) => now > 450 && now < 1100));
  assert.ok(steady.every((step) => Math.abs(step + 2.05) < 0.25), `${steady}`);
  assert.ok(Math.max(...steps(frames)) < 2.05);
  assert.equal(frames.at(-1).angle, player.angle);
});

test("a shot goes where the sight pointed, however the mouse moves on", () => {
  const random = seeded(1);
  const hands = (now) => [
    ...(now % 4 === 0 ? [{ mouse: [Math.round(80 * Math.sin(now / 170) + 20 * random()), 0] }] : []),
    ...(now % 97 === 0 ? [{ down: "fire" }, { up: "fire" }] : []),
  ];
  const { shots } = run({ hands, duration: 5000 });
  assert.ok(shots.length > 50);
  for (const { sight, angle } of shots) assert.equal(sight, angle);
});

test("a turn that the engine overrules fades without a jolt", () => {
  const hands = at({ 100: [{ down: "turn_left" }] });
  const dying = (tic, turn, player) => Object.assign(player, { alive: tic < 30, angle: player.angle + (tic < 30 ? turn : 0) });
  // The engine gave the key to a menu, and knows nothing of it.
  const deaf = () => 0;
  for (const engine of [dying, deaf]) {
    const { frames, player } = run({ hands, engine });
    assert.ok(Math.max(...steps(frames).map(Math.abs)) < 6, `${steps(frames)}`);
    assert.equal(frames.at(-1).angle, player.angle);
  }
});

test("a teleport cuts, and the picture stands while the player is frozen", () => {
  const engine = (tic, turn, player) => {
    if (tic === 30) Object.assign(player, { angle: 20_000, frozen: 18, cut: true });
    else if (player.frozen) player.frozen -= 1;
    else player.angle += turn;
  };
  const { frames } = run({ hands: at({ 100: [{ down: "turn_left" }] }), engine });
  const frozen = frames.filter(({ now }) => now > 30 * TIC_MS + 201 && now < 48 * TIC_MS);
  assert.deepEqual([...new Set(frozen.map(({ angle }) => angle))], [20_000]);
  const later = steps(frames.filter(({ now }) => now > 30 * TIC_MS + 201));
  assert.ok(later.every((step) => step > -0.1 && step < 2.4) && later.at(-1) > 1.8, `${later}`);
});

test("frames are aimed ahead of a turn, and are plain again soon after it", () => {
  const how = { slope: 1, spacing: TIC_MS, glances: Infinity };
  const hands = (now) => (now % 4 === 0 && now < 1500 ? [{ mouse: [-16, 0] }] : []);
  const [plate] = run({ hands, duration: 1400 }).turner.plates(how, 1400);
  assert.ok(Math.abs(plate.look / DEGREE - 37) < 5 && plate.wider > 20, JSON.stringify(plate));
  assert.deepEqual(run({ hands, duration: 2600 }).turner.plates(how, 2600), [{ look: 0, wider: 0, taller: 0, scale: 100, quality: 0 }]);
});
