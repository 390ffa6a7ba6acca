// The packed folders in their hosts' own runtimes, beside the runner. workerd always runs; the two that
// take long to build join with EDGEDOOM_HOSTS=all, which `make test-hosts` sets.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { createServer } from "node:tls";
import { gunzipSync } from "node:zlib";
import { launch, open, screenshot, serve, status, until } from "./harness.js";
import { deploy, edgedoom, HOSTS } from "./hosts.js";

const hosts = process.env.EDGEDOOM_HOSTS === "all" ? HOSTS : ["cloudflare"];
const JSON_TYPE = { "content-type": "application/json" };
const FRIEND = "https://friend.example";

const running = {};
let browser;

before(async () => {
  running.runner = await serve();
  for (const host of hosts) running[host] = await deploy(host, ["--cors", FRIEND]);
  browser = await launch();
});

after(() => Promise.all([browser?.close(), ...Object.values(running).map((host) => host.stop())]));

/** Unlike `fetch`, this adds no header and decodes no body. */
async function send({ url }, method, path, headers = {}, body = undefined) {
  const sent = request(url + path, { method, headers, agent: false }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

const step = (host, body) => send(host, "POST", "/v1/step", JSON_TYPE, JSON.stringify(body));

test("a game that hops to another host on every tic has the runner's states and frames", async () => {
  const places = Object.entries(running);
  let start = { new: { map: "E1M1", skill: 4 } };
  const hashes = new Set();
  for (let tic = 0; tic < 100; tic++) {
    const cmds = [[50, 0, tic % 40 < 30 ? 0 : 1280, tic % 9 === 0 ? 1 : 0]];
    const body = { ...start, tics: [{ cmds }], frame: ["indexed", "coded", "png"][tic % 3] };
    if (tic % 5 > 2) {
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

  test(`${name}: assets are compressed once, cached, and shared as configured`, async () => {
    const host = running[name];
    const { assets, settings } = JSON.parse((await send(host, "GET", "/v1/info")).body);
    for (const path of ["/", assets.engine, `${assets.lumps}GENMIDI`, `${assets.bundle.url}1`, settings.source]) {
      const plain = await send(host, "GET", path, { "accept-encoding": "identity" });
      const packed = await send(host, "GET", path, { "accept-encoding": "gzip" });
      assert.deepEqual([plain.status, packed.headers["content-encoding"]], [200, "gzip"], path);
      assert.ok(gunzipSync(packed.body).equals(plain.body), path);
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

test("a Worker replaces an instance that trapped", async (t) => {
  // No request can make the engine trap, so this numbers the instances and asks one for 3 GiB.
  const fault = `
    let instances = 0;
    const { call } = Guest.prototype;
    Guest.prototype.call = function (head, body) {
      const answer = call.call(this, head, head.includes("?trap") ? [{ length: 3 * 2 ** 30 }] : body);
      answer.headers.push(["instance", (this.number ??= ++instances)]);
      return answer;
    };`;
  const edit = (folder) => appendFileSync(join(folder, "guest.js"), fault);
  const host = await deploy("cloudflare", ["--maps", "E1M1", "--rooms", FRIEND], { edit });
  t.after(host.stop);
  const game = { new: { map: "E1M1" }, tics: [{ repeat: 5 }] };
  const [first, second] = [await step(host, game), await step(host, game)];
  const trapped = await send(host, "GET", "/?trap");
  const third = await step(host, game);
  assert.deepEqual([trapped.status, trapped.headers["content-type"]], [422, "application/problem+json"]);
  assert.deepEqual([first, second, third].map((reply) => reply.headers.instance), ["1", "1", "2"]);
  assert.ok(third.body.equals((await step(running.runner, game)).body));
});

test("a Durable Object whose logic trapped starts again from its storage", async (t) => {
  // No request can make the lobby trap either, so this asks it for 3 GiB.
  const fault = `
    const { call } = Logic.prototype;
    Logic.prototype.call = function (operation, fields, bytes) {
      return call.call(this, operation, fields, fields?.method === "PUT" ? { length: 3 * 2 ** 30 } : bytes);
    };`;
  const edit = (folder) => appendFileSync(join(folder, "room-logic.js"), fault);
  const host = await deploy("cloudflare", ["--maps", "E1M1"], { edit });
  t.after(host.stop);
  const match = () => send(host, "POST", "/v1/rooms/match", {}, '{"mode": "coop"}');
  const [first, trapped, second] = [await match(), await send(host, "PUT", "/v1/rooms"), await match()];
  assert.deepEqual([first.status, trapped.status, second.status], [201, 500, 200]);
  assert.equal(JSON.parse(second.body).id, JSON.parse(first.body).id);
});
