// The JavaScript package, as a user gets it: packed, installed from its tarball, and run in Node and in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { newPage, ROOT, shared, stepJson } from "./harness.js";

const the = shared(["--cors", "*", "--base", "/games/doom"]);
const client = join(ROOT, "web-client");
const project = mkdtempSync(join(tmpdir(), "edgedoom-package-"));
const run = (program, args, cwd = project) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
const example = /```js\n([^]*?)```/.exec(readFileSync(join(client, "README.md"), "utf8"))[1];
const SCREEN = { width: 427, height: 240, aspect: [16, 9], hud: false };
const WALK = [{ events: [{ down: "forward" }], repeat: 20 }];
let edgedoom, url;

before(async () => {
  const [{ filename }] = JSON.parse(run("npm", ["pack", "--json", "--silent", "--pack-destination", project], client));
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  run("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${filename}`]);
  edgedoom = await import(pathToFileURL(createRequire(join(project, "any.js")).resolve("edgedoom")));
  url = `${the.url}/games/doom/`;
});

after(() => rmSync(project, { recursive: true }));

const base64 = (bytes, kind = "base64") => Buffer.from(bytes).toString(kind);

test("its steps have the JSON format's states and pictures, and its decoder spares bytes", async () => {
  const decoder = new edgedoom.FrameDecoder();
  const first = await edgedoom.step(url, { start: { map: "E1M1" } }, { decoder });
  for (const more of [{}, { screen: SCREEN, between: 0.5 }]) {
    const { state, picture } = await edgedoom.step(url, { start: first.state, tics: WALK, ...more }, { decoder });
    const plain = await stepJson(the.url, { state: base64(first.state, "base64url"), tics: WALK, frame: "indexed", ...more });
    assert.deepEqual([base64(state, "base64url"), picture.width], [plain.state, more.screen?.width ?? 320]);
    assert.ok(base64(picture.pixels) === plain.frame.pixels && base64(picture.palette) === plain.frame.palette);
    const last = picture.pixels.at(-1);
    assert.deepEqual([...edgedoom.rgba(picture).slice(-4)], [...picture.palette.slice(3 * last, 3 * last + 3), 255]);
  }
  const again = await edgedoom.step(url, { start: { map: "E1M1" } }, { decoder });
  assert.ok(again.frame.bytes.length < first.frame.bytes.length - 768);
  assert.equal((await edgedoom.step(url, { start: first.state, frame: "none" })).picture, null);
  const { version } = JSON.parse(readFileSync(join(project, "node_modules/edgedoom/package.json")));
  assert.equal((await edgedoom.info(url)).version, version);
});

test("its errors name their cause", async () => {
  const refusal = await edgedoom.step(url, { start: { map: "E9M9" } }).catch((error) => error);
  assert.ok(refusal instanceof edgedoom.StepError && refusal.status === 400 && refusal.message.includes("E9M9"));
  await assert.rejects(edgedoom.step(url, { new: { map: "E1M1" } }), /no field new/);
  await assert.rejects(edgedoom.step(url, { start: "RUQB" }), /Uint8Array/);
  await assert.rejects(edgedoom.step(url, { start: {} }, { signal: AbortSignal.abort() }), { name: "AbortError" });
  await assert.rejects(edgedoom.info(`${the.url}/elsewhere`), /404/);
});

test("the README's example runs, and its types take it and refuse mistakes", () => {
  writeFileSync(join(project, "example.js"), example);
  assert.match(run(process.execPath, ["example.js", url]), /^35 100 921600$/m);
  const mistakes = ['{ start: {}, between: "half" }', '{ start: {}, tics: [{ events: [{ down: "jump" }] }] }', "{}"];
  const refused = mistakes.map((request) => `// @ts-expect-error\nstep(server, ${request});\n`);
  writeFileSync(join(project, "example.ts"), `declare const process: { argv: string[] };\n${example}${refused.join("")}`);
  run(join(client, "node_modules/.bin/tsc"), "--strict --noEmit --module nodenext --target es2022 example.ts".split(" "));
});

test("it steps and draws in a page of another origin", async (t) => {
  const page = await newPage(t, the.browser);
  const site = createServer(({ url: path }, response) => {
    const isScript = path.endsWith(".js");
    response.setHeader("Content-Type", isScript ? "text/javascript" : "text/html");
    response.end(isScript ? readFileSync(join(project, path)) : "");
  }).listen(0, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  await once(site, "listening");
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  const request = { start: { map: "E1M1" }, tics: WALK, screen: SCREEN };
  const drawn = await page.evaluate(async ([url, request]) => {
    const { rgba, step } = await import("/node_modules/edgedoom/package/index.js");
    const { picture } = await step(url, request);
    const { width, height, data } = new ImageData(rgba(picture), picture.width);
    return [width, height, data.reduce((sum, byte) => sum + byte)];
  }, [url, request]);
  const { picture } = await edgedoom.step(url, request);
  assert.deepEqual(drawn, [427, 240, edgedoom.rgba(picture).reduce((sum, byte) => sum + byte)]);
});
