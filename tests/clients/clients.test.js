// Clients that other people's generators make from /v1/openapi.json, with their default options. Each is
// type-checked and then plays on the real runner. `make test-clients` installs the generators.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { serve, stepJson } from "../../web-client/tests/browser/harness.js";

const MODULES = join(import.meta.dirname, "node_modules");
const folder = mkdtempSync(join(tmpdir(), "edgedoom-clients-"));
let server, operations, expected;

function run(program, ...args) {
  const { error, status, stdout, stderr } = spawnSync(program, args, { cwd: folder, encoding: "utf8" });
  assert.ifError(error);
  assert.equal(status, 0, `${program}: ${stdout}${stderr}`);
  return stdout;
}

before(async () => {
  server = await serve();
  const api = await (await fetch(`${server.url}/v1/openapi.json`)).text();
  writeFileSync(join(folder, "openapi.json"), api);
  operations = Object.values(JSON.parse(api).paths).flatMap(Object.keys).length;
  for (const name of ["play.py", "play.ts", "package.json"]) copyFileSync(join(import.meta.dirname, name), join(folder, name));
  symlinkSync(MODULES, join(folder, "node_modules"));
  const tics = [{ events: [{ down: "forward" }], repeat: 35 }, { cmds: [[0, 0, 0, 1]], repeat: 10 }];
  const { state } = await stepJson(server.url, { new: { map: "E1M1" }, tics });
  expected = { state, bullets: 49, refusal: 400, room: "E1M1" };
});

after(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

test("openapi-python-client leaves nothing out, and its client steps a game with typed replies", () => {
  const place = ["--meta", "none", "--output-path", "generated"];
  run("openapi-python-client", "generate", "--path", "openapi.json", "--fail-on-warning", ...place);
  const modules = readdirSync(join(folder, "generated/api/default")).filter((name) => !name.startsWith("_"));
  assert.equal(modules.length, operations);
  run("mypy", "--strict", "--follow-imports", "silent", "play.py");
  assert.deepEqual(JSON.parse(run("python3", "play.py", server.url)), expected);
});

test("openapi-typescript's client steps a game with typed replies", () => {
  run(join(MODULES, ".bin/openapi-typescript"), "openapi.json", "--output", "generated.ts");
  run(join(MODULES, ".bin/tsc"), "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "play.ts");
  assert.deepEqual(JSON.parse(run(process.execPath, "play.js", server.url)), expected);
});
