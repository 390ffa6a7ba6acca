// The packed folders in their hosts' own runtimes, beside the runner. workerd always runs; the two that
// take long to build join with EDGEDOOM_HOSTS=all, which `make test-hosts` sets.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { after, before, test } from "node:test";
import { createServer } from "node:tls";
import { gunzipSync } from "node:zlib";
import { Guest } from "../../src/engine/guest.js";
import { launch, open, ROOT, screenshot, serve, status, until } from "./harness.js";
import { deploy, edgedoom, EVERYTHING, HOSTS, JSON_TYPE, offline, send, step } from "./hosts.js";
import { among, file, iwadPath, lumpsOf, moved, pwad } from "./wads.js";

const hosts = EVERYTHING ? HOSTS : ["cloudflare"];
const FRIEND = "https://friend.example";
const SHOOTING = Array(4).fill([0, 0, 0, 1]);

const running = {};
let browser;

before(async () => {
  running.runner = await serve();
  for (const host of hosts) running[host] = await deploy(host, ["--cors", FRIEND]);
  browser = await launch();
});

after(() => Promise.all([browser?.close(), ...Object.values(running).map((host) => host.stop())]));

test("a game that hops to another host on every tic has the runner's states and frames", async () => {
  const places = Object.entries(running);
  let start = { new: { map: "E1M1", skill: 4 } };
  const hashes = new Set();
  for (let tic = 0; tic < 100; tic++) {
    const cmds = [[50, 0, tic % 40 < 30 ? 0 : 1280, tic % 9 === 0 ? 1 : 0]];
    const body = { ...start, tics: [{ cmds }], frame: ["indexed", "coded", "png", "jpeg", "layered"][Math.floor(tic / 4) % 5] };
    // The most that the page asks for.
    if (body.frame === "layered") body.plates = [{ look: 90 * tic, wider: 50, taller: 13, quality: tic % 91 }, { look: 14_564, wider: 20, taller: 40, scale: 30, quality: 40 }];
    if (tic % 5 > 2 && !["jpeg", "layered"].includes(body.frame)) {
      body.screen = { width: 64 + 7 * tic, height: 440 - 4 * tic, aspect: [9 + (tic % 16), 12] };
      body.between = (tic % 7) / 7;
    }
    const [name, place] = places[tic % places.length];
    const [got, expected] = await Promise.all([step(place, body), step(running.runner, body)]);
    assert.equal(got.status, 200, `${name}: ${got.body}`);
    assert.ok(got.body.equals(expected.body), `${name} differs from the runner on tic ${tic}`);
    const reply = JSON.parse(got.body);
    start = { state: reply.state };
    hashes.add(reply.world_hash);
  }
  assert.equal(hashes.size, 100);
});

test("so has one under each of the later rules, among Boom's specials and with a patch for MBF21", async (t) => {
  const lumps = moved(lumpsOf(readFileSync(iwadPath("freedoom1.wad"))), "E1M1", "E1M1");
  const [lines, sectors] = [2, 8].map((at) => (lumps[at][1] = Buffer.from(lumps[at][1])));
  // A conveyor, ice, wind and deep water in every sector, and elsewhere a generalised floor to walk over.
  for (let at = 0; at < sectors.length; at += 26) sectors.writeUInt32LE(0x300 | ((900 + (at % 8)) << 16), at + 22);
  for (let line = 0; line < lines.length / 14; line++) {
    const special = [253, 223, 224, 242][line % 4];
    lines.writeUInt32LE((line < 16 ? special : 0x6000 | 0x380 | 1) | ((900 + 2 * ((line >> 2) % 4)) << 16), 14 * line + 6);
  }
  const patch = join(ROOT, "tests/fixtures/later-data/mbf21.deh");
  const [runner, ...others] = await among([file("boom.wad", pwad(lumps))], async (folder) => {
    const data = ["--file", join(folder, "boom.wad"), "--deh", patch];
    const places = [await serve(data)];
    t.after(() => Promise.all(places.map((place) => place.stop())));
    for (const host of hosts) places.push(await deploy(host, [...data, "--maps", "E1M1"]));
    return places;
  });
  const hashes = new Set();
  for (const complevel of [9, 11, 21]) {
    let start = { new: { map: "E1M1", skill: 4, players: 2, complevel } };
    for (let turn = 0; turn < 30; turn++) {
      const cmds = [[50, 0, 256, 1], [50, 24, -300, 2 * (turn % 2)]];
      const body = { ...start, tics: [{ cmds, repeat: 5 }], frame: "indexed" };
      const [got, expected] = await Promise.all([step(others[turn % others.length], body), step(runner, body)]);
      assert.equal(got.status, 200, `${got.body}`);
      assert.ok(got.body.equals(expected.body), `${hosts[turn % hosts.length]}, complevel ${complevel}, turn ${turn}`);
      const reply = JSON.parse(got.body);
      start = { state: reply.state };
      hashes.add(reply.world_hash);
    }
  }
  assert.equal(hashes.size, 90);
});

for (const name of hosts) {
  test(`${name}: Chromium walks and shoots`, async (t) => {
    const page = await open(t, browser, `${running[name].url}/?map=E1M1`);
    const [first] = (await status(page)).players;
    await page.keyboard.down("KeyW");
    await until(page, ({ players: [now] }) => Math.hypot(now.x - first.x, now.y - first.y) > 128 << 16);
    await page.keyboard.up("KeyW");
    await page.keyboard.down("KeyF");
    await until(page, (game) => game.players[0].ammo[0] < first.ammo[0]);
    await screenshot(page, `host-${name}`);
  });

  test(`${name}: a frame has an address, and the page's preview shows one`, async () => {
    const { state } = JSON.parse((await step(running.runner, { new: { map: "E1M2" }, tics: [{ repeat: 30 }] })).body);
    const page = (await send(running[name], "GET", "/")).body.toString();
    const preview = /"og:image" content="([^"]+)"/.exec(page)[1].replaceAll("&amp;", "&");
    // On Cloudflare the page is a file, which knows its address only from --url.
    const home = name === "cloudflare" ? "" : `${running[name].url}/`;
    assert.ok(preview.startsWith(`${home}v1/frame?map=E1M1&`), preview);
    // The second is past a Worker's own share of the work.
    const heavy = `/v1/frame?state=${state}&width=700&height=400`;
    for (const path of [`/v1/frame?state=${state}`, heavy, `/${preview.slice(home.length)}`]) {
      const [got, expected] = await Promise.all([running[name], running.runner].map((host) => send(host, "GET", path)));
      assert.deepEqual([got.status, got.headers["content-type"]], [200, "image/png"], `${path}: ${got.body}`);
      assert.ok(got.body.equals(expected.body), path);
      assert.equal(got.headers["cache-control"], expected.headers["cache-control"]);
      assert.equal((await send(running[name], "GET", path, { "if-none-match": got.headers.etag })).status, 304);
    }
  });

  test(`${name}: probe finds every binary reply right`, async () => {
    const report = JSON.parse((await edgedoom(["probe", running[name].url, "--tics", "70", "--json"])).stdout);
    assert.equal(report.requests, 70);
    assert.equal(report.function_ms === null, name === "cloudflare");
  });

  test(`${name}: refusals are the runner's, and the next request is served`, async () => {
    const host = running[name];
    const huge = Buffer.alloc(3 << 20, " ");
    for (const [expected, ...what] of [
      [400, "POST", "/v1/step", JSON_TYPE, '{"state": "AAAA"}'],
      [400, "POST", "/v1/step", {}, ""],
      [400, "GET", "/v1/frame?state=AAAA"],
      [413, "GET", "/v1/frame?map=E1M1&width=1920&height=1200"],
      [404, "GET", "/v1/nothing"],
      [405, "GET", "/v1/step"],
      [413, "POST", "/v1/step", JSON_TYPE, '{"new": {}, "tics": [{"repeat": 99999}]}'],
      [413, "POST", "/v1/step", JSON_TYPE, '{"new": {}, "screen": {"width": 1920, "height": 1200}}'],
      [415, "POST", "/v1/step", { ...JSON_TYPE, "content-encoding": "br" }, "{}"],
      [413, "POST", "/v1/step", JSON_TYPE, huge],
      [413, "POST", "/v1/step", { "transfer-encoding": "chunked" }, huge],
    ]) {
      const { status, headers, body } = await send(host, ...what);
      assert.deepEqual([status, headers["content-type"]], [expected, "application/problem+json"], `${body}`);
      if (status !== 413) assert.deepEqual(body, (await send(running.runner, ...what)).body);
      assert.equal((await step(host, { new: {}, frame: "none" })).status, 200);
    }
  });

  test(`${name}: a request is refused for its work, and told how many tics would fit`, async () => {
    const { limits } = JSON.parse((await send(running[name], "GET", "/v1/info")).body);
    const party = (repeat) => ({ new: { map: "E4M7", players: 4, skill: 5 }, tics: [{ repeat, cmds: SHOOTING }] });
    const { status, body } = await step(running[name], party(limits.tics));
    // Only a host that allows a request seconds takes all that its other limits do.
    if (name !== "fastly") return assert.deepEqual([status, limits.work], [200, 200_000_000]);
    const fitting = Number(/at most (\d+)/.exec(JSON.parse(body).detail)[1]);
    const [fits, past] = [await step(running[name], party(fitting)), await step(running[name], party(fitting + 1))];
    assert.deepEqual([status, fits.status, past.status], [413, 200, 413]);
    assert.ok(fits.body.equals((await step(running.runner, party(fitting))).body));
  });

  test(`${name}: assets are compressed once, cached, and shared as configured`, async () => {
    const host = running[name];
    const { assets, settings } = JSON.parse((await send(host, "GET", "/v1/info")).body);
    for (const path of ["/", assets.engine, `${assets.lumps}GENMIDI`, `${assets.bundle.url}1`, settings.source]) {
      const plain = await send(host, "GET", path, { "accept-encoding": "identity" });
      const packed = await send(host, "GET", path, { "accept-encoding": "gzip" });
      const isPacked = packed.headers["content-encoding"] === "gzip";
      assert.ok(plain.status === 200 && (isPacked || path === settings.source), path);
      assert.ok((isPacked ? gunzipSync(packed.body) : packed.body).equals(plain.body), path);
      if (path !== "/" && path !== settings.source) assert.match(plain.headers["cache-control"], /immutable/, path);
      const again = await send(host, "GET", path, { "if-none-match": packed.headers.etag });
      assert.deepEqual([again.status, again.body.length], [304, 0], path);
      const head = await send(host, "HEAD", path);
      assert.deepEqual([head.status, head.body.length], [200, 0], path);
    }
    const asked = { "access-control-request-method": "POST" };
    const allowed = async (origin) =>
      (await send(host, "OPTIONS", "/v1/step", { ...asked, origin })).headers["access-control-allow-origin"];
    assert.deepEqual([await allowed(FRIEND), await allowed("https://other.example")], [FRIEND, undefined]);
  });
}

for (const name of ["runner", ...hosts]) {
  test(`${name}: probe plays many games over each transport that the host has`, async (t) => {
    const [players, seconds, tics] = EVERYTHING ? [20, 5, 700] : [2, 1, 70];
    const flags = ["--players", players, "--seconds", seconds, "--tics", tics, "--json"].map(String);
    for (const transport of ["http", "socket"]) {
      const probing = edgedoom(["probe", running[name].url, "--transport", transport, ...flags]);
      if (transport === "socket" && ["wasi-http", "fastly"].includes(name)) {
        await assert.rejects(probing, /takes no steps over a WebSocket.*use --transport http/);
        continue;
      }
      const report = JSON.parse((await probing).stdout);
      assert.deepEqual([report.steps, report.requests], [players * seconds * 35, report.replies + report.errors]);
      assert.ok(report.replies >= players);
      assert.equal(report.function_ms !== null, transport === "http" && name !== "cloudflare");
      // A machine that is short of time may refuse or be late, and may do nothing else.
      assert.deepEqual(report.causes.filter(({ cause }) => !["503", "timeout"].includes(cause)), []);
      t.diagnostic(`${transport}: ${report.players_at_full_speed} of ${players} at full speed, ${report.errors} errors`);
    }
  });
}

test("probe speaks https, and only to a server that the system trusts", async (t) => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(running.cloudflare.folder, name));
  const self = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -config /dev/null -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...self.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const proxy = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (outer) =>
    pipeline(outer, connect(running.runner.port, "127.0.0.1"), outer, () => {}),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  const probe = ["probe", `https://127.0.0.1:${proxy.address().port}`, "--tics", "5"];
  await assert.rejects(edgedoom(probe), /certificate/);
  const { stdout } = await edgedoom(probe, { env: { ...process.env, SSL_CERT_FILE: cert } });
  assert.match(stdout, /all 5 replies match/);

  const secure = await serve(["--tls-cert", cert, "--tls-key", key]);
  t.after(() => secure.stop());
  for (const [url, transport, protocol] of [
    [probe[1], "http", "HTTP/1.1"],
    [secure.url, "http", "HTTP/2"],
    [secure.url, "socket", "WebSocket"],
  ]) {
    const many = ["probe", url, "--tics", "5", "--players", "2", "--seconds", "1", "--transport", transport];
    const { stdout } = await edgedoom(many, { env: { ...process.env, SSL_CERT_FILE: cert } });
    assert.match(stdout, new RegExp(`replies match[^]* of 2 players, for 1 s over ${protocol}\n`));
  }
});

test("an instance that trapped answers nothing more", () => {
  const module = new WebAssembly.Module(readFileSync(join(running.cloudflare.folder, "edgedoom.wasm")));
  assert.deepEqual(WebAssembly.Module.imports(module), []);
  const { alloc, call, memory } = new WebAssembly.Instance(module).exports;
  const health = () => {
    const head = alloc(12);
    new Uint8Array(memory.buffer, head).set(Buffer.from("GET /healthz"));
    return new Uint32Array(memory.buffer, call(head, 12, alloc(0), 0))[0];
  };
  assert.equal(health(), 200);
  assert.throws(() => call(1 << 30, 12, alloc(0), 0), WebAssembly.RuntimeError);
  assert.throws(health, WebAssembly.RuntimeError);
});

test("the Worker's module is copied in pieces, and is whole whether or not its host asks for them", async () => {
  const { folder } = running.cloudflare;
  const module = new WebAssembly.Module(readFileSync(join(folder, "edgedoom.wasm")));
  const pieces = Number(/"pieces": (\d+)/.exec(readFileSync(join(folder, "deployment.js"), "utf8"))[1]);
  const [piecewise, atOnce] = [module, module].map((it) => new WebAssembly.Instance(it).exports);
  const filled = () => new Uint32Array(piecewise.memory.buffer).reduce((count, word) => count + (word ? 4 : 0), 0);
  assert.equal(filled(), 0);
  for (let piece = 0, before = 0; piece <= pieces; piece++) {
    piecewise.boot(0, 0, 0, 0);
    const added = filled() - before;
    assert.ok(piece < pieces ? added > 0 && added <= 4.01 * 2 ** 20 : added === 0, `piece ${piece}: ${added}`);
    before += added;
  }
  assert.equal(piecewise.alloc(1), atOnce.alloc(1));
  assert.ok(Buffer.from(piecewise.memory.buffer).equals(Buffer.from(atOnce.memory.buffer)));
  const asset = await send(running.cloudflare, "GET", "/v1/info");
  assert.ok(asset.body.equals(new Guest(module).call("GET /v1/info").body));
});

test("wrangler takes the Worker's folder, and finds it as large as pack said", () => {
  const { folder, report } = running.cloudflare;
  const wrangler = join(import.meta.dirname, "../../node_modules/.bin/wrangler");
  const options = { cwd: folder, env: { ...process.env, ...offline(folder) }, encoding: "utf8" };
  const said = execFileSync(wrangler, ["deploy", "--dry-run"], options);
  assert.match(said, /env\.STEPS[^]*--dry-run: exiting now/);
  const [theirs, ours] = [/gzip: ([\d.]+) KiB/.exec(said)[1] / 1024, /([\d.]+) MiB compressed/.exec(report)[1]];
  assert.ok(Math.abs(ours / theirs - 1) < 0.02, `${ours} MiB, against ${theirs}`);
});

test("a Worker without rooms has no lobby, but the classes and migrations of one with them", async (t) => {
  const [plain, usual] = [await deploy("cloudflare", ["--maps", "E1M1", "--no-rooms"]), running.cloudflare];
  t.after(() => plain.stop());
  assert.equal(JSON.parse((await send(plain, "GET", "/v1/info")).body).settings.rooms, null);
  assert.equal((await send(plain, "GET", "/v1/rooms")).status, 404);
  assert.equal((await step(plain, { new: {} })).status, 200);
  const read = (host, name) => readFileSync(join(host.folder, name), "utf8");
  const migrations = (host) => /\[\[migrations[^]*/.exec(read(host, "wrangler.toml"))[0];
  assert.equal(migrations(plain), migrations(usual));
  for (const [, name] of migrations(usual).matchAll(/"([A-Z]\w+)"/g)) {
    assert.match(read(plain, "worker.js"), new RegExp(`^export (class|{) ${name} `, "m"));
  }
});

test("Fastly's own CLI builds and validates the package", { skip: !EVERYTHING && "make test-hosts" }, () => {
  const { folder } = running.fastly;
  const options = { cwd: folder, env: { ...process.env, XDG_CONFIG_HOME: join(folder, ".config") }, encoding: "utf8" };
  const fastly = (...args) => execFileSync("npx", ["--yes", "@fastly/cli@16.1.0", "compute", ...args, "--quiet"], options);
  fastly("build", "--non-interactive", "--metadata-disable");
  fastly("validate", "--package", "pkg/edgedoom.tar.gz");
  const packed = execFileSync("tar", ["xzOf", "pkg/edgedoom.tar.gz", "edgedoom/bin/main.wasm"], { cwd: folder, maxBuffer: 1e8 });
  const module = new WebAssembly.Module(packed);
  assert.ok(WebAssembly.Module.exports(module).some(({ name }) => name === "_start"));
  assert.ok(packed.length >= readFileSync(join(folder, "edgedoom.wasm")).length);
});
