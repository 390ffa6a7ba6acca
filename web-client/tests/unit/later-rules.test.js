// The page's own code for the later rules, beside the function's and the command's.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { OPTIONS } from "../../src/api/model.js";
import { decodeReply, encodeRequest } from "../../src/api/wire.js";
import { demoFile, Tape } from "../../src/solo/tape.js";
import { BINARY, serve, stepJson } from "../browser/harness.js";
import { among, file } from "../browser/wads.js";

test("a later game's rules cross the wire, and its demo is the one that the command exports", async (t) => {
  const server = await serve(["--instances", "reuse"]);
  t.after(() => server.stop());
  const chosen = [
    [2, undefined],
    [4, undefined],
    [9, { rngseed: 0xfedcba98, weapon_recoil: 1 }],
    [11, { friend_distance: 999, comp_zerotags: 1 }],
    [21, { comp_soul: 1, monkeys: 1 }],
  ];
  for (const [complevel, options] of chosen) {
    const start = { map: "E2M3", record: true, fast: true, complevel, options };
    const tics = [{ repeat: 3, cmds: [[50, -3, 333, 1]] }];
    const body = encodeRequest({ start, tics, frame: "none" });
    const headers = { "content-type": "application/vnd.edgedoom.step" };
    const response = await fetch(`${server.url}/v1/step`, { method: "POST", headers, body });
    const { recording, cmds } = decodeReply(new Uint8Array(await response.arrayBuffer()));
    const { game } = (await stepJson(server.url, { new: start, tics })).recording;
    assert.deepEqual([recording.game.complevel, recording.game.options], [complevel, game.options ?? {}]);
    assert.ok(Object.keys(game.options ?? {}).every((name) => OPTIONS.includes(name)));

    const tape = new Tape().append(cmds.flat(), recording.game);
    assert.deepEqual(tape.unwind(recording), cmds.map((seats) => ({ cmds: [seats[0]] })));
    const exported = await among([file("run.json", JSON.stringify({ new: start, tics }))], (cwd) => {
      execFileSync(BINARY, ["export", "run.json", "--out", "run.lmp"], { cwd, stdio: "pipe" });
      return readFileSync(join(cwd, "run.lmp"));
    });
    assert.deepEqual([...demoFile(recording, tape)], [...exported]);
  }
});
