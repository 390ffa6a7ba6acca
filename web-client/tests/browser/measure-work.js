// `make bench-hosts`: the processor time of the heaviest requests that each host accepts, for docs/deploy/README.md.
//
// Each kind of request is grown until the host refuses it for its work. Time is that of the runtime's whole process, as
// Linux counts it. workerd runs a request on one thread, and compiles and collects on others, so there it is that thread's.
// The arguments name the hosts, if not all.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { serve, stepJson } from "./harness.js";
import { deploy, HOSTS, send, step } from "./hosts.js";

const DATA = ["--iwad", "freedoom2.wad"];
const REPEATS = 15;
const RUNNING = [0, 1, 2, 3].map((seat) => [50, 0, 256 * (seat - 1.5), 1]);

/** Leaves the Worker to refuse what it would pass on to a Durable Object. */
function withoutObjects(folder) {
  const file = `${folder}/deployment.js`;
  writeFileSync(file, readFileSync(file, "utf8").replace('"short_of_time": true', '"short_of_time": false'));
}

/** Nanoseconds so far, for each process of a host. */
function processorTimes(host) {
  const read = (path) => readFileSync(`/proc/${path}`, "utf8");
  const times = new Map();
  for (const id of readdirSync("/proc").filter(Number)) {
    try {
      if (Number(read(`${id}/stat`).split(") ")[1].split(" ")[2]) !== host.group()) continue;
      const threads = read(`${id}/comm`).startsWith("workerd") ? [id] : readdirSync(`/proc/${id}/task`);
      times.set(id, threads.reduce((sum, thread) => sum + parseInt(read(`${id}/task/${thread}/schedstat`)), 0));
    } catch {
      // It has ended.
    }
  }
  return times;
}

/** The median and the most, in milliseconds, of the busiest process: wrangler has others, which are its proxy. */
async function measure(host, request) {
  const times = [];
  for (let round = -5; round < REPEATS; round++) {
    const before = processorTimes(host);
    assert.equal((await step(host, request)).status, 200);
    await sleep(20);
    const spent = [...processorTimes(host)].map(([id, time]) => time - before.get(id));
    if (round >= 0) times.push(Math.max(...spent) / 1e6);
  }
  times.sort((a, b) => a - b);
  return [times[REPEATS >> 1], times.at(-1)];
}

/** The largest size from 0 to `most` that is accepted, or null. */
async function largest(host, make, most) {
  let [fits, past] = [-1, most + 1];
  while (past - fits > 1) {
    const middle = (fits + past) >> 1;
    const { status, body } = await step(host, make(middle));
    assert.ok([200, 413].includes(status), `${body}`);
    [fits, past] = status === 200 ? [middle, past] : [fits, middle];
  }
  return fits < 0 ? null : fits;
}

// The largest map, once its monsters are awake.
const runner = await serve(DATA);
const after = async (game, cmds) => ({
  state: (await stepJson(runner.url, { new: game, tics: [{ repeat: 350, cmds }], frame: "none" })).state,
});
const party = await after({ map: "MAP12", players: 4, skill: 5 }, RUNNING);
const alone = await after({ map: "MAP12", skill: 4 }, [RUNNING[0]]);
const quiet = await after({ map: "MAP01", nomonsters: true }, []);
await runner.stop();

/** Each gives the request of a size, and says what that size is. */
const tics = (what, make) => ({ make, most: (limits) => limits.tics, words: (count) => `${what}: ${count} tics` });
const frame = (what, more) => ({
  make: (size) => ({ ...party, screen: { width: 64 + 8 * size, height: 40 + 5 * size }, ...more }),
  most: (limits) => Math.floor(Math.sqrt(limits.pixels / 40)) - 8,
  words: (size) => `${what}: ${64 + 8 * size} by ${40 + 5 * size}`,
});
const KINDS = [
  { make: () => ({ ...quiet, frame: "none" }), most: () => 0, words: () => "Nothing, which is the runtime's own cost" },
  tics("Four on Nightmare", (count) => ({ ...party, tics: Array(count).fill({ cmds: RUNNING }), frame: "coded" })),
  tics("One on skill 4", (count) => ({ ...alone, tics: [{ repeat: count, cmds: [RUNNING[0]] }], frame: "coded" })),
  tics("The world and the lines", (count) => ({ ...party, tics: [{ repeat: count }], observe: ["world", "lines"], frame: "none" })),
  frame("A coded frame", { frame: "coded" }),
  frame("A PNG", { frame: "png" }),
  frame("A frame with depth and labels", { frame: "indexed", observe: ["depth", "labels"] }),
  {
    make: (count) => ({ ...alone, tics: [{ events: Array(count).fill({ mouse: [1, 0] }) }], frame: "coded" }),
    most: (limits) => limits.events,
    words: (count) => `${count} events`,
  },
];

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
row("Host", "Limit, ms", "The largest request of its kind", "Median, ms", "Most");
row("---", "--:", "---", "--:", "--:");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : HOSTS) {
  const host = await deploy(name, DATA, name === "cloudflare" ? { edit: withoutObjects } : {});
  try {
    const { limits } = JSON.parse((await send(host, "GET", "/v1/info")).body);
    const allowed = /for (\d+) ms of CPU/.exec(host.report)[1];
    for (const { make, most, words } of KINDS) {
      const size = await largest(host, make, most(limits));
      const times = size === null ? [] : await measure(host, make(size));
      row(name, allowed, size === null ? `${words(0)}: refused` : words(size), ...times.map((ms) => ms.toFixed(1)));
    }
  } finally {
    await host.stop();
  }
}
