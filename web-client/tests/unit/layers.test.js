// Layered frames from the real function, read and put together as the page does it.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { httpStepper } from "../../src/api/stepper.js";
import { decodeReply, encodeRequest } from "../../src/api/wire.js";
import { LayeredDecoder } from "../../src/picture/layered.js";
import { coloursOf } from "../../src/picture/screen.js";
import { Flats } from "../../src/picture/stamps.js";
import { CIRCLE, warp } from "../../src/picture/warp.js";
import { serve } from "../browser/harness.js";
import { seeded } from "./simulation.js";

let server;
before(async () => (server = await serve(["--instances", "reuse"])));
after(() => server.stop());

const PLAIN = { look: 0, wider: 0, taller: 0, scale: 100, quality: 0 };
const step = async (request) => decodeReply(await httpStepper(`${server.url}/v1/step`).step(encodeRequest(request)));
const coloured = (pixels, palette) => {
  const colours = coloursOf(palette);
  return Uint32Array.from(pixels, (index) => colours[index]);
};

async function whole(request) {
  const { bytes } = (await step({ ...request, frame: "indexed" })).frame;
  return coloured(bytes.subarray(768), bytes);
}

async function layered(request, decoder, plates = [PLAIN]) {
  const reply = await step({ ...request, frame: "layered", plates, held: decoder.held(true), parts: decoder.parts() });
  return { reply, layers: decoder.decode(reply.frame.bytes) };
}

function compose(layers, turn = 0) {
  const { width, height, view, palette } = layers;
  const [out, flats] = [new Uint32Array(width * height), new Flats(layers)];
  flats.drawUnder(out);
  const plates = view?.plates.map((it) => ({ ...it, rgba: coloured(it.bytes, palette), angle: view.angle + it.look }));
  const guessed = view ? warp(out, width, view, view.angle + turn, plates) / (view.area.width * view.area.height) : 0;
  flats.drawOver(out);
  return { out, guessed };
}

const differing = (a, b) => a.filter((pixel, at) => pixel !== b[at]).length / a.length;
const tap = (action, repeat = 3) => ({ events: [{ down: action }, { up: action }], repeat });
const typed = (text, repeat = 2) => ({ events: [{ text }], repeat });

/** Through every kind of screen: the title, menus, a fight with each weapon, the automap, an intermission and a finale. */
function* tour(random) {
  yield { start: {}, tics: [] };
  for (const action of ["help", "menu", "menu", "confirm", "confirm", "confirm"]) yield { tics: [tap(action)] };
  yield { tics: [typed("iddqdidkfa"), { events: [{ down: "fire" }, { down: "forward" }] }] };
  for (let weapon = 1; weapon <= 7; weapon++) {
    yield { tics: [tap(`weapon${weapon}`, 30)] };
    for (let shot = 0; shot < 3; shot++) {
      yield { tics: [{ events: [{ mouse: [Math.floor(random() * 3000), 0] }], repeat: 1 + Math.floor(random() * 15) }] };
    }
  }
  for (const power of "ivs") yield { tics: [typed(`idbehold${power}`)] };
  for (const action of ["gamma", "pause", "pause", "automap", "automap", "save_menu", "menu", "quit", "menu"]) yield { tics: [tap(action)] };
  const ending = { players: 2, mode: "deathmatch", time_limit: 1 };
  for (const map of ["E1M1", "E1M8"]) {
    yield { start: { ...ending, map }, tics: [{ repeat: 1000 }], view: 1 };
    for (const repeat of [1000, 130, 200, 400]) yield { tics: [{ repeat }], view: 1 };
  }
}

test("the layers make the classic frame, pixel for pixel, on every screen, and leave the state alone", async () => {
  const [decoder, phases] = [new LayeredDecoder(), new Set()];
  let start;
  for (const each of tour(seeded(1))) {
    const request = { start, ...each };
    const { reply, layers } = await layered(request, decoder);
    assert.equal(differing(compose(layers).out, await whole(request)), 0, JSON.stringify(each));
    assert.deepEqual(reply.state, (await step({ ...request, frame: "none" })).state);
    phases.add(reply.phase);
    start = reply.state;
  }
  assert.deepEqual([...phases].sort(), ["finale", "intermission", "level", "title"]);
});

test("at any size they make the same frame, but for a few pixels at the weapon's edges", async () => {
  const [decoder, random] = [new LayeredDecoder(), seeded(2)];
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  let start;
  for (const each of tour(random)) {
    const screen = { width: between(64, 500), height: between(40, 300), aspect: [between(9, 24), between(9, 24)], hud: random() < 0.8 };
    const request = { start, ...each, screen };
    const { reply, layers } = await layered(request, decoder);
    const most = layers.stamps.some(({ kind }) => kind === "weapon") ? 0.01 : 0;
    const share = differing(compose(layers).out, await whole(request));
    assert.ok(share <= most, `${share} of ${JSON.stringify({ each, screen })}`);
    start = reply.state;
  }
});

/** The mean error of a colour's green, which is most of its brightness. */
const error = (a, b) => a.reduce((sum, pixel, at) => sum + Math.abs(((pixel >> 8) & 255) - ((b[at] >> 8) & 255)), 0) / a.length;

test("a turned plate is the view that the engine draws in that direction", async () => {
  const request = { start: { map: "E1M1" }, tics: [{ events: [{ down: "forward" }], repeat: 50 }] };
  for (const [look, turn] of [[0, 1000], [0, -1000], [4000, 3200], [-9000, -9900]]) {
    const { layers } = await layered(request, new LayeredDecoder(), [{ ...PLAIN, look, wider: 30, taller: 15 }]);
    const truth = await whole({ ...request, look: turn });
    const right = compose(layers, turn);
    assert.equal(right.guessed, 0);
    // Two samplings of a texture never agree, but two pixels to either side must be worse.
    const errors = [0, -130, 130].map((miss) => error(compose(layers, turn + miss).out, truth));
    assert.ok(errors[0] < 0.85 * Math.min(errors[1], errors[2]), `${errors}`);
    assert.deepEqual(right.out.subarray(320 * 168), truth.subarray(320 * 168));
  }
  const { layers } = await layered(request, new LayeredDecoder());
  const [aside, behind] = [CIRCLE / 8, CIRCLE / 2].map((turn) => compose(layers, turn).guessed);
  assert.ok(aside > 0.5 && aside < 0.65 && behind === 1, `${aside}, ${behind}`);
});

test("a player who cannot turn is shown nothing beside the view", async () => {
  const plates = [{ ...PLAIN, look: 16384, wider: 50 }, { ...PLAIN, look: 32000 }];
  const shown = async (request) => {
    const { reply, layers } = await layered(request, new LayeredDecoder(), plates);
    return { reply, plates: layers.view.plates.map(({ look, width }) => [look, width]) };
  };
  let game = await shown({ start: { map: "E1M1" }, tics: [typed("idkfa"), tap("weapon5", 40)] });
  assert.deepEqual(game.plates, [[16384, 480], [32000, 320]]);
  // Rockets at the nearest wall.
  for (let round = 0; round < 20 && !game.reply.players[0].dead; round++) {
    game = await shown({ start: game.reply.state, tics: [{ cmds: [[25, 0, 600, 1]], repeat: 100 }] });
  }
  assert.deepEqual([game.reply.players[0].dead, game.plates], [true, [[0, 320]]]);
});

test("what a client holds is not sent again, and a brief reply has no state", async () => {
  const [decoder, request] = [new LayeredDecoder(), { start: { map: "E1M1" }, tics: [{ repeat: 30 }] }];
  const [first, second] = [await layered(request, decoder), await layered({ ...request, brief: true }, decoder)];
  assert.ok(first.reply.frame.bytes.length > 20_000 && second.reply.frame.bytes.length < 300, `${second.reply.frame.bytes.length}`);
  assert.deepEqual(compose(second.layers).out, compose(first.layers).out);
  assert.deepEqual([second.reply.state.length, second.reply.cmds, second.reply.players], [0, [], first.reply.players]);
  assert.throws(() => new LayeredDecoder().decode(second.reply.frame.bytes), /does not hold/);
});

test("a damaged frame is refused or drawn, and never hangs", async () => {
  const { reply } = await layered({ start: { map: "E1M1" }, tics: [{ repeat: 30 }], screen: { width: 64, height: 40 } }, new LayeredDecoder());
  const random = seeded(3);
  let refused = 0;
  for (let round = 0; round < 300; round++) {
    const bytes = reply.frame.bytes.slice();
    bytes[bytes.length - 1 - Math.floor(random() ** 3 * bytes.length)] = random() * 256;
    try {
      const layers = new LayeredDecoder().decode(bytes);
      assert.equal(compose(layers).out.length, layers.width * layers.height);
    } catch (fault) {
      assert.match(fault.message, /damaged|cut short|does not hold|too long|format/);
      refused += 1;
    }
  }
  assert.ok(refused > 30 && refused < 300, `${refused}`);
});

test("the frozen frame of format 1 gives its picture", () => {
  const layers = new LayeredDecoder().decode(readFileSync(new URL("../../../edge-handler/frame-codec/tests/layered-1.frame", import.meta.url)));
  const [, glance] = layers.view.plates;
  const digest = (bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 16);
  layers.view.plates.pop();
  assert.deepEqual([digest(compose(layers).out), digest(glance.bytes)], ["4dab680d651da8df", "1a4291225dc8b54f"]);
});
