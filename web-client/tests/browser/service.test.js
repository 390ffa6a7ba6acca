// The files in deploy/: three runners as their unit starts them, behind the real nginx. Only ports and folders differ.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BINARY, launch, newPage, PATIENCE_MS, ROOT, screenshot, serve, status, stepJson, until } from "./harness.js";
import { edgedoom, freePort, JSON_TYPE, listens, send, tool } from "./hosts.js";
import { seated, stayNameless, wake } from "./marine.js";
import { openStill, pass, play } from "./player.js";

const [UNIT, SITE] = ["edgedoom@.service", "nginx.conf"].map((name) => readFileSync(join(ROOT, "deploy", name), "utf8"));
const [ROOMS, ...STEPPERS] = ["8671", "8672", "8673"];
const ALL = [ROOMS, ...STEPPERS];
/** What /etc/default/edgedoom would set. */
const FLAGS = "--shutdown-notice 200 --instances reuse --max-fps 10 --max-rooms-per-address 2";
/** Four pages are open at once, and are drawn in software. */
const SMALL = { viewport: { width: 480, height: 400 } };

const folder = mkdtempSync(join(tmpdir(), "edgedoom-service-"));
/** The free port that stands for each of the files' own. */
const ports = {};
const runners = {};
let nginx, browser, url;

const moved = (text) => text.replace(/(?<=127\.0\.0\.1:)\d+/g, (port) => ports[port]);

async function start(name) {
  const command = /^ExecStart=(.*)$/m.exec(UNIT.replaceAll("\\\n", " "))[1];
  const words = moved(command.replaceAll("%i", name).replace("$EDGEDOOM_FLAGS", FLAGS)).split(/ +/);
  assert.deepEqual(words.splice(0, 4), ["edgedoom", "serve", "--addr", `127.0.0.1:${ports[name]}`]);
  const env = { XDG_STATE_HOME: /XDG_STATE_HOME=(\S+)/.exec(UNIT)[1].replace("%S", folder) };
  runners[name] = await serve(words, { port: ports[name], env });
}

/** How many requests a runner has served since it started. */
async function served(name) {
  const text = await (await fetch(`http://127.0.0.1:${ports[`1${name}`]}/metrics`)).text();
  return Number(/^edgedoom_call_seconds_count (\d+)/m.exec(text)[1]);
}

async function startNginx() {
  const temporary = ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const main = `daemon off; master_process off; pid pid; events {} http { ${temporary.join(" ")} include site.conf; }`;
  writeFileSync(join(folder, "nginx.conf"), main);
  writeFileSync(join(folder, "site.conf"), moved(SITE.replace("listen 80;", "listen 127.0.0.1:80;")));
  const flags = ["-p", folder, "-c", "nginx.conf", "-e", "error.log"];
  nginx = spawn(tool("nginx"), flags, { stdio: "inherit" });
  process.once("exit", () => nginx.kill());
  await once(nginx, "spawn");
  for (const deadline = Date.now() + PATIENCE_MS; !(await listens(ports[80])); await sleep(20)) {
    assert.ok(nginx.exitCode === null && Date.now() < deadline, "nginx did not start");
  }
}

before(async () => {
  for (const port of [80, ...ALL, ...ALL.map((name) => `1${name}`)]) {
    do ports[port] = await freePort();
    while (new Set(Object.values(ports)).size < Object.keys(ports).length);
  }
  await Promise.all(ALL.map(start));
  await startNginx();
  url = `http://127.0.0.1:${ports[80]}/doom`;
  browser = await launch();
});

after(async () => {
  nginx?.kill();
  await Promise.all([browser?.close(), ...Object.values(runners).map((runner) => runner.stop())]);
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** A game alone whose clock stands still, so that it is known which tic each key belongs to. */
async function soloist(t, transport) {
  const page = await openStill(t, browser, `${url}/?map=E1M1&transport=${transport}`, SMALL);
  const [script, failures] = [[], []];
  page.on("response", (response) => response.status() >= 500 && failures.push(response.status()));
  page.on("requestfailed", (failed) => failures.push(failed.failure().errorText));
  const settle = async () => {
    for (let waits = 0; !(await status(page)).settled; waits++) {
      assert.ok(waits < 100, "play did not resume");
      await pass(page, 100);
    }
  };
  let turns = 0;
  return {
    failures,
    async move() {
      const [key, action] = [["ArrowUp", "forward"], ["ArrowLeft", "turn_left"]][turns++ % 2];
      for (const way of ["down", "up"]) {
        (script[(await status(page)).tics] ??= []).push({ [way]: action });
        await page.keyboard[way](key);
        await play(page, 3);
        await settle();
      }
    },
    async assertWhole() {
      // An idle socket is closed, and after three that were cut short the page posts for a while.
      for (let moves = 0; (await status(page)).transport !== transport; moves++) {
        assert.ok(moves < 100, `steps did not return to ${transport}`);
        await this.move();
      }
      const end = await status(page);
      const all = Array.from({ length: end.tics }, (_, tic) => ({ events: script[tic] ?? [] }));
      let calm = { new: { map: "E1M1" } };
      while (all.length) calm = { state: (await stepJson(url, { ...calm, tics: all.splice(0, 256) })).state };
      assert.equal(end.state, calm.state);
    },
  };
}

test("games alone and in a room lose nothing while each runner is restarted", async (t) => {
  const soloists = [await soloist(t, "http"), await soloist(t, "socket")];
  const { id } = await (await fetch(`${url}/v1/rooms`, { method: "POST", body: '{"nomonsters": true}' })).json();
  let roomSockets = 0;
  const guest = async () => {
    const page = await newPage(t, browser, SMALL);
    page.on("websocket", (socket) => (roomSockets += socket.url().includes("/doom/v1/rooms/")));
    await page.goto(`${url}/?room=${id}`);
    await stayNameless(page);
    await until(page, seated);
    return page;
  };
  const [ann, bob] = [await guest(), await guest()];
  /** Ann holds a key until Bob sees that it has changed something about her. */
  const show = async (key, what) => {
    const before = what((await until(bob, (game) => game.players[0])).players[0]);
    await wake(bob);
    await ann.keyboard.down(key);
    await until(bob, ({ players: [her] }) => her && what(her) !== before);
    await ann.keyboard.up(key);
  };
  const turn = () => show("ArrowLeft", (her) => her.angle);
  await show("KeyF", (her) => her.ammo[0]);
  const playOn = () => Promise.all(soloists.map((player) => player.move()));
  const playThrough = async (change) => {
    let isOver = false;
    const changing = change.finally(() => (isOver = true));
    while (!isOver) await playOn();
    await changing;
    await playOn();
  };

  for (const name of STEPPERS) {
    await playThrough(runners[name].stop("SIGTERM"));
    await turn();
    await playThrough(start(name));
  }
  assert.equal(roomSockets, 2, "the room was not disturbed");
  const { tic } = await status(bob);
  await playThrough(runners[ROOMS].stop("SIGTERM"));
  await playThrough(start(ROOMS));
  await Promise.all([ann, bob].map((page) => until(page, seated)));
  await turn();
  const resumed = await status(bob);
  assert.ok(resumed.tic > tic, `the room went back from tic ${tic} to ${resumed.tic}`);
  assert.ok(resumed.players[0].ammo[0] < 50, "the room lost a shot");

  const drivers = await Promise.all([ann, bob].map(async (page) => (await status(page)).driver));
  assert.deepEqual(drivers.map(({ seat, desyncs }) => [seat, desyncs]), [[0, 0], [1, 0]]);
  assert.ok(roomSockets >= 4);
  for (const player of soloists) await player.assertWhole();
  assert.deepEqual(soloists[0].failures, []);
  await screenshot(bob, "service-room");
});

test("probe's steps are spread over all runners, by either transport", async () => {
  for (const transport of ["http", "socket"]) {
    const before = await Promise.all(ALL.map(served));
    const flags = ["--players", "3", "--seconds", "1", "--tics", "70", "--transport", transport, "--json"];
    const { replies } = JSON.parse((await edgedoom(["probe", url, ...flags])).stdout);
    const shares = (await Promise.all(ALL.map(served))).map((count, index) => count - before[index]);
    assert.ok(shares.every((share) => share > Math.max(1, replies / 10)), `${transport}: ${shares} of ${replies}`);
  }
});

test("each client has its own share of the rooms, and gets the runner's own refusals", async () => {
  const newRoom = async (localAddress) => {
    const [response] = await once(request(`${url}/v1/rooms`, { method: "POST", localAddress, agent: false }).end("{}"), "response");
    return response.resume().statusCode;
  };
  const statuses = [];
  for (const last of [2, 2, 2, 3]) statuses.push(await newRoom(`127.0.0.${last}`));
  assert.deepEqual([statuses[0], statuses[2], statuses[3]], [201, 429, 201]);

  const large = await send({ url }, "POST", "/v1/step", JSON_TYPE, Buffer.alloc((2 << 20) + 1, " "));
  assert.deepEqual([large.status, large.headers["content-type"]], [413, "application/problem+json"]);
  assert.equal((await send({ url }, "GET", "")).headers.location, "/doom/");
  assert.equal((await send({ url }, "GET", "/metrics")).status, 404);
});

test("systemd finds no fault in the unit, and little exposure", () => {
  const analyze = (unit, ...args) => {
    const file = join(folder, "edgedoom@8671.service");
    writeFileSync(file, unit.replace("ExecStart=edgedoom", `ExecStart="${BINARY}"`));
    const { error, status, stderr } = spawnSync("systemd-analyze", [...args, file], { encoding: "utf8" });
    assert.ifError(error);
    // The system's own units are not ours to judge.
    return [status, stderr.split("\n").filter((line) => line.includes("edgedoom@"))];
  };
  const rate = ["security", "--offline=true", "--threshold=15"];
  assert.deepEqual([analyze(UNIT, "verify"), analyze(UNIT, ...rate)], [[0, []], [0, []]]);
  assert.match(analyze(UNIT.replace("ProtectHome", "ProtectHouse"), "verify")[1][0], /ProtectHouse/);
  assert.notEqual(analyze(UNIT.replace(/^SystemCall.*/gm, ""), ...rate)[0], 0);
});
