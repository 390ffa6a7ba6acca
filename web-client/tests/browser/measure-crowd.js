// `make bench-crowd`: the processor time that the page's engine takes for a tic among 10,000 monsters that are awake.
//
// The engine is the page's own module, in the V8 of Node.js, and is asked as the page asks it: each request restores a
// state, runs a tic, saves and draws. It fails unless the mean is within a tic's 28.6 ms.

import assert from "node:assert/strict";
import { join } from "node:path";
import { decodeReply, encodeRequest } from "../../src/api/wire.js";
import { routesOf } from "../../src/engine/download.js";
import { Guest } from "../../src/engine/guest.js";
import { serve } from "./harness.js";
import { among, file, pwad } from "./wads.js";

const TIC_MS = 1000 / 35;
const [SIDE, CELL] = [50, 256];
/** Zombieman, imp, demon, cacodemon, imp, hell knight and revenant. */
const KINDS = [3004, 3001, 3002, 3005, 3001, 69, 66];
/** They take a second to wake, and V8 takes longer to optimise. */
const [WARMING, MEASURED] = [105, 350];
const SCREEN = { width: 1280, height: 720, aspect: [16, 9], hud: true };

const shorts = (...values) => Buffer.from(Int16Array.from(values).buffer);
const names = (...all) => Buffer.from(all.map((name) => name.padEnd(8, "\0")).join(""));

/** An open field of sectors at three heights, with four monsters in each and the player in the middle. */
function field() {
  const [things, lines, sides, corners, sectors] = [[], [], [], [], []];
  const corner = (x, y) => y * (SIDE + 1) + x;
  const side = (x, y, middle) => {
    if (Math.min(x, y) < 0 || Math.max(x, y) >= SIDE) return -1;
    return sides.push(Buffer.concat([shorts(0, 0), names("-", "STEP1", middle), shorts(y * SIDE + x)])) - 1;
  };
  const edge = (from, to, right, left) => {
    const isWall = [...right, ...left].some((at) => at < 0 || at >= SIDE);
    const [front, back] = [right, left].map((cell) => side(...cell, isWall ? "STARTAN3" : "-"));
    const [ends, faces] = front < 0 ? [[to, from], [back, front]] : [[from, to], [front, back]];
    lines.push(shorts(...ends, isWall ? 1 : 4, 0, 0, ...faces));
  };
  for (let y = 0; y <= SIDE; y++) {
    for (let x = 0; x <= SIDE; x++) {
      corners.push(shorts(x * CELL, y * CELL));
      if (x < SIDE) edge(corner(x, y), corner(x + 1, y), [x, y - 1], [x, y]);
      if (y < SIDE) edge(corner(x, y), corner(x, y + 1), [x, y], [x - 1, y]);
      if (x === SIDE || y === SIDE) continue;
      sectors.push(Buffer.concat([shorts(8 * ((x + y) % 3), 256), names("FLOOR4_8", "F_SKY1"), shorts(192, 0, 0)]));
      for (const [dx, dy] of [[64, 64], [192, 64], [64, 192], [192, 192]]) {
        things.push(shorts(x * CELL + dx, y * CELL + dy, 0, KINDS[things.length % KINDS.length], 7));
      }
    }
  }
  things.push(shorts((SIDE * CELL) / 2, (SIDE * CELL) / 2, 0, 1, 7));
  const parts = { THINGS: things, LINEDEFS: lines, SIDEDEFS: sides, VERTEXES: corners, SECTORS: sectors };
  const order = "MAP01 THINGS LINEDEFS SIDEDEFS VERTEXES SEGS SSECTORS NODES SECTORS REJECT BLOCKMAP".split(" ");
  return file("field.wad", pwad(order.map((name) => [name, Buffer.concat(parts[name] ?? [])])));
}

const guest = await among([field()], async (folder) => {
  const server = await serve(["--iwad", "freedoom2.wad", "--file", join(folder, "field.wad"), "--complevel", "21"]);
  const { assets } = await (await fetch(`${server.url}/v1/info`)).json();
  const files = [];
  for (const route of routesOf(assets, "game")) {
    const response = await fetch(server.url + route);
    assert.equal(response.status, 200, route);
    files.push(new Uint8Array(await response.arrayBuffer()));
  }
  const [module, , ...pieces] = files;
  await server.stop();
  const booted = new Guest(new WebAssembly.Module(module));
  booted.boot(pieces);
  return booted;
});

function step(request) {
  const { status, body } = guest.call("POST /v1/step", [encodeRequest(request)]);
  assert.equal(status, 200, status === 200 ? "" : Buffer.from(body).toString());
  return decodeReply(body);
}

console.log("rules   mean ms   99th   state bytes   alive at the end");
for (const complevel of [9, 21]) {
  let reply = step({ start: { map: "MAP01", skill: 4, complevel }, tics: [{ events: [{ text: "iddqd" }] }], frame: "none" });
  const times = [];
  for (let tic = -WARMING; tic < MEASURED; tic++) {
    const before = process.cpuUsage();
    reply = step({ start: reply.state, tics: [{ cmds: [[25, 0, 256, 1]] }], frame: "indexed", screen: SCREEN });
    const { user, system } = process.cpuUsage(before);
    if (tic >= 0) times.push((user + system) / 1000);
  }
  const mean = times.reduce((sum, time) => sum + time) / MEASURED;
  const high = times.sort((a, b) => a - b)[Math.floor(0.99 * MEASURED)];
  const row = [complevel, mean.toFixed(1), high.toFixed(1), reply.state.length, reply.level.kills - reply.players[0].kills];
  console.log(row.map((cell, at) => `${cell}`.padStart([5, 10, 7, 14, 19][at])).join(""));
  if (mean > TIC_MS) process.exitCode = 1;
}
