// What only the Worker does, in workerd: steps over a socket, static assets, and its one instance.

import assert from "node:assert/strict";
import { on, once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { WebSocket } from "ws";
import { decodeReply, encodeRequest } from "../../src/api/wire.js";
import { seeded } from "../unit/simulation.js";
import { launch, open, serve, status, stepJson, until } from "./harness.js";
import { deploy, edgedoom, EVERYTHING, send, step } from "./hosts.js";
import { seated, stayNameless } from "./marine.js";
import { openStill, pass, play } from "./player.js";
import { iwadPath, lumpsOf, pwad } from "./wads.js";

const FRIEND = "https://friend.example";
const BASE = "/games/doom";
const PLAY_SECONDS = EVERYTHING ? 300 : 10;

/** workerd counts nothing and no request can make a module trap, so these additions to the folder do both. */
function instrument(folder) {
  renameSync(join(folder, "worker.js"), join(folder, "packed.js"));
  const counting = `
    import worker from "./packed.js";
    export * from "./packed.js";
    const counts = (globalThis.counts ??= {});
    export default {
      fetch(request, env) {
        if (request.url.endsWith("/counts")) return Response.json({ invocations: 0, instances: 0, inObjects: 0, ...counts });
        if (request.url.includes("/stingy")) return Response.json((counts.stingy = request.url.endsWith("on")));
        counts.invocations = (counts.invocations ?? 0) + 1;
        return worker.fetch(request, env);
      },
    };`;
  writeFileSync(join(folder, "worker.js"), counting);
  const engine = `
    const { boot, call } = Guest.prototype;
    Guest.prototype.boot = function (pieces) {
      this.number ??= counts.instances = (counts.instances ?? 0) + 1;
      boot.call(this, pieces);
    };
    Guest.prototype.call = function (head, body) {
      if (counts.stingy) head += "\\nhost work: 270000";
      return call.call(this, head, head.includes("?trap") ? [{ length: 3 * 2 ** 30 }] : body);
    };`;
  appendFileSync(join(folder, "guest.js"), engine);
  const objects = `
    const { fetch } = Steps.prototype;
    Steps.prototype.fetch = function (request) {
      counts.inObjects = (counts.inObjects ?? 0) + 1;
      return fetch.call(this, request);
    };`;
  appendFileSync(join(folder, "steps.js"), objects);
  const lobby = `
    const { call } = Logic.prototype;
    Logic.prototype.call = function (operation, fields, bytes) {
      if (fields?.too_large) counts.refusedCheckpoints = (counts.refusedCheckpoints ?? 0) + 1;
      return call.call(this, operation, fields, fields?.method === "PUT" ? { length: 3 * 2 ** 30 } : bytes);
    };`;
  appendFileSync(join(folder, "room-logic.js"), lobby);
}

const MAPS = ["--maps", "E1M1,E1M6"];
const plans = {};
let runner, browser;

before(async () => {
  runner = await serve(["--instances", "reuse"]);
  plans.free = await deploy("cloudflare", [...MAPS, "--cors", FRIEND], { edit: instrument });
  const flags = ["--cpu-limit", "30000", "--base", BASE, "--cors", `${FRIEND},https://second.example`];
  const paid = await deploy("cloudflare", [...MAPS, ...flags], { edit: instrument });
  plans.paid = { ...paid, url: paid.url + BASE };
  browser = await launch();
});

after(() => Promise.all([browser?.close(), runner?.stop(), plans.free?.stop(), plans.paid?.stop()]));

const counts = async (host) => JSON.parse((await send(host, "GET", "/counts")).body);

async function socketTo(t, { url }, headers = {}) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/v1/steps`, { headers });
  t.after(() => socket.terminate());
  await once(socket, "open");
  return socket;
}

function message(id, body) {
  const head = Buffer.alloc(4);
  head.writeUInt32LE(id);
  return Buffer.concat([head, body]);
}

test("a lobby makes no instance, and an object answers while the free plan's Worker has none", async () => {
  const { free } = plans;
  assert.equal((await send(free, "GET", "/v1/rooms")).status, 200);
  assert.deepEqual(await counts(free), { invocations: 1, instances: 0, inObjects: 0 });

  const game = { new: { map: "E1M1" }, tics: [{ repeat: 5 }] };
  const expected = (await step(runner, game)).body;
  for (const instances of [1, 2]) {
    // In workerd the object shares the Worker's isolate, so its first answer warms both.
    for (let round = 0; round < 2; round++) assert.ok((await step(free, game)).body.equals(expected));
    const now = await counts(free);
    assert.deepEqual([now.instances, now.inObjects], [instances, instances]);
    const trapped = await send(free, "GET", "/healthz?trap");
    assert.deepEqual([trapped.status, trapped.headers["content-type"]], [422, "application/problem+json"]);
  }
});

for (const plan of ["free", "paid"]) {
  test(`${plan}: a socket's answers are a POST's, refusals included`, async (t) => {
    const host = plans[plan];
    const before = await counts(host);
    const socket = await socketTo(t, host);
    const walk = (repeat) => encodeRequest({ start: { map: "E1M1" }, tics: [{ repeat }], frame: "coded" });
    const steps = [walk(3), Buffer.from("nonsense"), Buffer.alloc(0), walk(99_999), walk(4)];
    const answers = [];
    for (const [index, body] of steps.entries()) {
      socket.send(message(2 ** 32 - 1 - index, body));
      answers.push((await once(socket, "message"))[0]);
    }
    assert.equal((await counts(host)).inObjects - before.inObjects, plan === "free" ? 1 : 0);
    assert.deepEqual(answers.map((answer) => answer.readUInt16LE(4)), [200, 400, 400, 413, 200]);
    for (const [index, answer] of answers.entries()) {
      const posted = await send(host, "POST", "/v1/step", {}, steps[index]);
      assert.deepEqual([answer.readUInt32LE(0), answer.subarray(6)], [2 ** 32 - 1 - index, posted.body]);
    }
  });

  test(`${plan}: a socket keeps a POST's limit and its rule for origins`, async (t) => {
    const host = plans[plan];
    const { limits, settings } = JSON.parse((await send(host, "GET", "/v1/info")).body);
    assert.equal(settings.socket, "preferred");
    for (const [code, sent] of [
      [1003, "text"],
      [1003, Buffer.alloc(3)],
      [1009, Buffer.alloc(limits.body_bytes + 5)],
    ]) {
      const socket = await socketTo(t, host);
      socket.send(sent);
      assert.equal((await once(socket, "close"))[0], code);
    }
    for (const origin of [FRIEND, new URL(host.url).origin]) {
      const socket = await socketTo(t, host, { origin });
      socket.send(Buffer.alloc(limits.body_bytes + 4));
      assert.equal((await once(socket, "message"))[0].readUInt16LE(4), 400);
      socket.close(1000);
      assert.equal((await once(socket, "close"))[0], 1000);
    }
    for (const origin of ["https://other.example", "null", `${FRIEND}.other.example`]) {
      await assert.rejects(socketTo({ after() {} }, host, { origin }), /403/);
    }
    assert.equal((await send(host, "GET", "/v1/steps")).status, 400);
    const shared = await send(host, "GET", "/v1/info", { origin: FRIEND });
    assert.equal(shared.headers["access-control-allow-origin"], FRIEND);
  });

  test(`${plan}: the lobby and rooms are for the origins of --cors`, async () => {
    const host = plans[plan];
    for (const [origin, status, reader] of [
      [FRIEND, 200, FRIEND],
      [new URL(host.url).origin, 200, undefined],
      [`${FRIEND}.other.example`, 403, undefined],
      ["null", 403, undefined],
    ]) {
      for (const method of ["GET", "OPTIONS"]) {
        const answer = await send(host, method, "/v1/rooms", { origin });
        assert.deepEqual([answer.status, answer.headers["access-control-allow-origin"]], [status, reader], origin);
      }
      const socket = new WebSocket(`${host.url.replace("http", "ws")}/v1/rooms/none`, { origin });
      if (status === 403) await assert.rejects(once(socket, "message"), /403/);
      else assert.match(`${(await once(socket, "message"))[0]}`, /has ended/);
    }
    assert.equal((await send(host, "POST", "/v1/rooms", { origin: "https://other.example" }, "{}")).status, 403);
  });

  test(`${plan}: a PNG within the printed limit is drawn, by an object if the Worker has no time`, async () => {
    const host = plans[plan];
    assert.match(host.report, /pixels {2}up to 409920 a frame\n/);
    // A cold Worker would pass on any request.
    for (let round = 0; round < 2; round++) await step(host, { new: {} });
    for (const [height, inObjects] of [[100, 0], [400, 1], [480, 1]]) {
      const screen = { width: height === 100 ? 160 : 854, height, aspect: [16, 9], hud: true };
      const [request, before] = [{ new: { map: "E1M1" }, screen, frame: "png" }, await counts(host)];
      assert.ok((await step(host, request)).body.equals((await step(runner, request)).body), `${height}`);
      assert.equal((await counts(host)).inObjects - before.inObjects, plan === "free" ? inObjects : 0);
    }
  });
}

test(`${PLAY_SECONDS} seconds of play with frames from the edge hardly invoke the Worker`, async (t) => {
  const { free } = plans;
  const before = await counts(free);
  const page = await open(t, browser, `${free.url}/?map=E1M1&nomonsters`);
  const first = await status(page);
  for (let round = 0; (await status(page)).tic < first.tic + 35 * PLAY_SECONDS; round++) {
    await page.keyboard.press(["KeyW", "ArrowLeft", "KeyF"][round % 3], { delay: 500 });
  }
  const [last, invocations] = [await status(page), (await counts(free)).invocations - before.invocations];
  t.diagnostic(`${last.frames} frames, ${invocations} invocations`);
  assert.deepEqual([last.local, last.transport], [false, "socket"]);
  assert.ok(last.frames > 2 * PLAY_SECONDS && invocations < (EVERYTHING ? 100 : 20), `${invocations} invocations`);
});

/** Passes connections on, and cuts each socket once it has carried as many bytes to the page as `allowance` says. */
async function cuttingRelay(t, port, allowance) {
  const relay = { cuts: 0 };
  const server = createServer((outer) => {
    const inner = connect(port, "127.0.0.1");
    let left = Infinity;
    outer.on("data", (bytes) => bytes.includes("GET /v1/steps") && (left = allowance())).pipe(inner);
    inner.on("data", (bytes) => {
      outer.write(bytes.subarray(0, Math.max(left, 0)));
      if ((left -= bytes.length) >= 0 || inner.destroyed) return;
      relay.cuts++;
      inner.destroy();
    });
    inner.on("error", () => {}).on("close", () => outer.end());
    outer.on("error", () => {}).on("close", () => inner.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}` });
}

test("sockets that are cut at random, in mid-reply, change nothing in the game", async (t) => {
  const random = seeded(15);
  const relay = await cuttingRelay(t, plans.free.port, () => Math.floor(20_000 + 60_000 * random()));
  const page = await openStill(t, browser, `${relay.url}/?map=E1M1&transport=socket`);
  const keys = Object.entries({ ArrowUp: "forward", ArrowLeft: "turn_left", ArrowRight: "turn_right" });
  /** The events of each tic. The clock stands still, so a key belongs to the tic after the last one. */
  const script = [];
  const down = new Set();
  let game = await status(page);
  // After the third the page posts for longer and longer before it tries another.
  for (let rounds = 0; relay.cuts < 6; rounds++) {
    assert.ok(rounds < 500, `only ${relay.cuts} sockets were cut`);
    const [key, action] = keys[Math.floor(random() * keys.length)];
    const way = down.delete(key) ? "up" : down.add(key) && "down";
    (script[game.tics] ??= []).push({ [way]: action });
    await page.keyboard[way](key);
    game = await play(page, 5);
    for (let waits = 0; !game.settled || game.rest; waits++) {
      assert.ok(waits < 100, "play did not resume");
      game = await pass(page, 200);
    }
  }
  const tics = Array.from({ length: game.tics }, (_, tic) => ({ events: script[tic] ?? [] }));
  let calm = { new: { map: "E1M1" } };
  while (tics.length) calm = { state: (await stepJson(runner.url, { ...calm, tics: tics.splice(0, 256) })).state };
  assert.equal(game.state, calm.state);
});

test("under a path, the page plays and makes a room, and probe finds the replies right", async (t) => {
  const { paid } = plans;
  const page = await open(t, browser, `${paid.url}?map=E1M1`);
  assert.equal(new URL(page.url()).pathname, `${BASE}/`);
  await page.click("#tab-rooms");
  await page.click("#lobby button >> text=Co-op");
  assert.equal((await until(page, seated)).transport, "socket");
  assert.match((await send(paid, "GET", "/")).headers["content-security-policy"], /frame-ancestors 'self'$/);
  assert.match((await edgedoom(["probe", `${paid.url}/`, "--tics", "20"])).stdout, /all 20 replies match/);
});

test("quick matches that come at once all find their room open", async (t) => {
  const match = () => send(plans.free, "POST", "/v1/rooms/match", {}, '{"mode": "deathmatch"}');
  const ids = await Promise.all(
    [1, 2, 3, 4].map(async () => {
      const { id } = JSON.parse((await match()).body);
      assert.equal((await enter(t, id)).type, "welcome");
      return id;
    }),
  );
  assert.equal(new Set(ids).size, 1);
});

/** Says hello to a room of the free deployment, and gives its first answer. */
async function enter(t, id) {
  const { game, version } = JSON.parse((await send(plans.free, "GET", "/v1/rooms")).body);
  const socket = new WebSocket(`${plans.free.url.replace("http", "ws")}/v1/rooms/${id}`);
  t.after(() => socket.terminate());
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "hello", version, game, name: "Ann" }));
  return JSON.parse((await once(socket, "message"))[0]);
}

test("a room whose checkpoints are too much work for one request makes them in several", async (t) => {
  await send(plans.free, "GET", "/stingy?on");
  t.after(() => send(plans.free, "GET", "/stingy?off"));
  const rules = JSON.stringify({ map: "E1M6", skill: 5, mode: "coop" });
  const { id } = JSON.parse((await send(plans.free, "POST", "/v1/rooms", {}, rules)).body);
  const page = await open(t, browser, `${plans.free.url}/?room=${id}&engine=page`);
  await until(page, seated);
  await stayNameless(page);
  await page.keyboard.down("KeyF");
  await until(page, async () => (await counts(plans.free)).refusedCheckpoints >= 3);
  const { driver } = await status(page);
  const later = await until(page, (game) => game.driver.confirmed > driver.confirmed + 140);
  assert.deepEqual([later.driver.state, later.driver.desyncs], ["up", 0]);
});

/** Freedoom's E1M1 with 6,000 more imps, on the spots of its own monsters and items. */
function crowd(t) {
  const lumps = lumpsOf(readFileSync(iwadPath("freedoom1.wad")));
  const first = lumps.findIndex(([name]) => name === "E1M1");
  const map = lumps.slice(first, first + 11);
  const things = map[1][1];
  const imps = Array.from({ length: 6000 }, (_, number) => {
    const at = (number * 10) % things.length;
    const imp = Buffer.from(things.subarray(at, at + 10));
    imp.writeUInt16LE(3001, 6);
    imp.writeUInt16LE(7, 8);
    return imp;
  });
  const folder = mkdtempSync(join(tmpdir(), "edgedoom-crowd-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "crowd.wad"), pwad(map.with(1, ["THINGS", Buffer.concat([things, ...imps])])));
  return join(folder, "crowd.wad");
}

test("on the free plan a room of 6,000 things goes on, and its frames keep to the deployer's caps", async (t) => {
  const host = await deploy("cloudflare", ["--file", crowd(t), "--maps", "E1M1", "--max-fps", "1", "--max-frame", "160x100"]);
  t.after(host.stop);
  const { game, version } = JSON.parse((await send(host, "GET", "/v1/rooms")).body);
  const made = await send(host, "POST", "/v1/rooms", {}, '{"map": "E1M1", "mode": "coop", "refereed": true}');
  assert.equal(made.status, 201, `${made.body}`);
  const socket = new WebSocket(`${host.url.replace("http", "ws")}/v1/rooms/${JSON.parse(made.body).id}`);
  t.after(() => socket.terminate());
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "hello", version, game, name: "Ann", views: {} }));
  const tics = [];
  for await (const [bytes, isBinary] of on(socket, "message")) {
    assert.doesNotMatch(isBinary ? "" : `${bytes}`, /goodbye/);
    if (isBinary && bytes[0] === 3) socket.send(bytes.subarray(0, 5));
    if (!isBinary || bytes[0] !== 4) continue;
    if (tics.push(decodeReply(new Uint8Array(bytes.subarray(6))).tic) === 4) break;
  }
  assert.ok(tics.slice(1).every((tic, at) => tic >= tics[at] + 35), `${tics}`);
});

test("a Durable Object whose logic trapped starts again from its storage", async () => {
  const { free } = plans;
  const match = () => send(free, "POST", "/v1/rooms/match?region=oc", {}, '{"mode": "coop"}');
  const [first, trapped, second] = [await match(), await send(free, "PUT", "/v1/rooms?region=oc"), await match()];
  assert.deepEqual([first.status, trapped.status, second.status], [201, 500, 200]);
  assert.equal(JSON.parse(second.body).id, JSON.parse(first.body).id);
});
