import assert from "node:assert/strict";
import { test } from "node:test";
import { Controls } from "../../src/input/controls.js";
import { Pad } from "../../src/input/gamepad.js";
import { inCheat, typedBy } from "../../src/input/keyboard.js";
import { EventQueue } from "../../src/input/queue.js";
import { Melt } from "../../src/picture/screen.js";
import { controlFor, defaultBindings, rebind } from "../../src/settings/bindings.js";
import { Settings } from "../../src/settings/settings.js";
import { seeded } from "./simulation.js";

function controlled(preferences = {}, view = {}) {
  const sent = [];
  const game = { send: (event) => sent.push(event), wake() {}, view: () => view };
  return { controls: new Controls(game, { sensitivity: 2.5, ...preferences }), take: () => sent.splice(0) };
}

test("no default key is a modifier that would make a browser's shortcut, and none has two jobs", () => {
  const codes = Object.values(defaultBindings()).flat();
  assert.deepEqual(
    codes.filter((code) => /Control|Alt|Meta/.test(code)),
    [],
  );
  assert.equal(new Set(codes).size, codes.length);
});

test("a rebound key loses its old job", () => {
  const bindings = rebind(defaultBindings(), "fire", 1, "Space");
  assert.deepEqual(
    [bindings.fire, bindings.use],
    [
      ["Mouse0", "Space"],
      ["KeyE", "Mouse2"],
    ],
  );
  assert.equal(controlFor(bindings, "KeyF"), undefined);
});

test("damaged settings cost only the damaged values", () => {
  const from = (text) => new Settings({ get: () => text }).values;
  const values = from('{"volume": "loud", "sensitivity": 3, "bindings": {"fire": ["KeyX", 1], "use": 7}}');
  assert.deepEqual(values, {
    ...from("{"),
    sensitivity: 3,
    bindings: { ...defaultBindings(), fire: ["KeyX"] },
  });
});

test("a control newer than the stored settings takes no key that the player gave to another", () => {
  const { bindings } = new Settings({ get: () => '{"bindings": {"fire": ["KeyT"]}}' }).values;
  assert.deepEqual([bindings.fire, bindings.chat, bindings.scores], [["KeyT"], [], ["Backquote"]]);
});

test("two tabs keep each other's changes, and one that storage refused goes with the next", () => {
  let [stored, full, warnings] = [null, false, 0];
  const store = { get: () => stored, set: (_, value) => !full && Boolean((stored = value)) };
  const [first, second] = [new Settings(store), new Settings(store)];
  second.onunkept = () => warnings++;
  first.update({ sensitivity: 3 });
  full = true;
  second.update({ volume: 50 });
  assert.deepEqual([second.values.volume, warnings], [50, 1]);
  full = false;
  second.update({ alwaysRun: true });
  const { sensitivity, volume, alwaysRun } = new Settings(store).values;
  assert.deepEqual([sensitivity, volume, alwaysRun, warnings], [3, 50, true, 1]);
});

test("an action held by two keys ends with the second", () => {
  const { controls, take } = controlled();
  controls.press("KeyW", "forward");
  controls.press("ArrowUp", "forward");
  controls.release("KeyW");
  assert.deepEqual(take(), [{ down: "forward" }]);
  controls.releaseAll();
  assert.deepEqual(take(), [{ up: "forward" }]);
});

test("with always run, the run key walks", () => {
  const { controls, take } = controlled({ alwaysRun: true });
  controls.press("KeyW", "forward");
  controls.press("ShiftLeft", "run");
  assert.deepEqual(take(), [{ down: "run" }, { down: "forward" }, { up: "run" }]);
});

test("slow turns add up", () => {
  const { controls, take } = controlled();
  for (let step = 0; step < 4; step++) controls.turn(-0.25);
  assert.deepEqual(take(), [{ mouse: [-1, 0] }]);
});

test("a gamepad moves, turns and fires, chooses in a menu, and ignores drift", () => {
  const view = {};
  const { controls, take } = controlled({}, view);
  const pad = new Pad(controls);
  const read = (axes, ...down) => {
    pad.read({ axes, buttons: Array.from({ length: 16 }, (_, at) => ({ pressed: down.includes(at) })) }, 10);
    return take();
  };
  assert.deepEqual(read([0.1, -0.1, 0.1]), []);
  assert.deepEqual(read([0, -1, 1], 7), [
    { down: "fire" },
    { stick: [0, 100] },
    { down: "run" },
    { mouse: [15, 0] },
  ]);
  assert.deepEqual(read([0, 0, 0]), [{ up: "fire" }, { stick: [0, 0] }, { up: "run" }]);
  view.menu = true;
  assert.deepEqual(read([], 0), [{ down: "confirm" }]);
  assert.deepEqual(read([], 1, 7), [{ up: "confirm" }, { down: "erase" }]);
});

test("a tic keeps every press, in order, and merges motion", () => {
  const queue = new EventQueue();
  for (const event of [{ mouse: [30000, 1] }, { down: "use" }, { mouse: [30000, 1] }, { up: "use" }])
    queue.push(event);
  assert.deepEqual(queue.take(), [{ mouse: [32767, 2] }, { down: "use" }, { up: "use" }]);
  // What follows a shot must not spoil its aim.
  for (const event of [{ mouse: [5, 0] }, { down: "fire" }, { mouse: [7, 0] }, { up: "fire" }]) queue.push(event);
  assert.deepEqual([queue.take(), queue.take()], [[{ mouse: [5, 0] }, { down: "fire" }, { up: "fire" }], [{ mouse: [7, 0] }]]);
});

test("a cheat's letters only type, and the next key acts again", () => {
  for (const typed of ["wwid", "idclip", "IDCHOPPER", "idbeholdr", "idclev12", "iddqdidk"])
    assert.ok(inCheat(typed), typed);
  for (const typed of ["i", "wd", "iddqdw", "idclev12w"]) assert.ok(!inCheat(typed), typed);
  assert.deepEqual(
    [
      ["z", "KeyW"],
      ["н", "KeyY"],
      ["Enter", "Enter"],
    ].map(([key, code]) => typedBy({ key, code })),
    ["z", "y", ""],
  );
});

test("the melt slides the old picture down, in columns, for about a second", () => {
  const rows = Uint32Array.from({ length: 320 * 200 }, (_, at) => 1 + Math.floor(at / 320));
  const melt = new Melt(rows, seeded(1));
  const at = (tics) => {
    const screen = new Uint32Array(rows.length);
    return { melting: melt.draw(screen, tics), screen };
  };
  assert.deepEqual(at(0), { melting: true, screen: rows });
  const { screen } = at(22);
  const bottom = screen.subarray(-320);
  assert.ok(screen.subarray(0, 320).every((pixel) => pixel === 0));
  assert.ok(
    new Set(bottom).size > 3 && bottom.every((row, x) => row > 0 && row < 200 && row === bottom[x ^ 1]),
  );
  assert.deepEqual(at(45), { melting: false, screen: new Uint32Array(rows.length) });
});
