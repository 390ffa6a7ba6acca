// `make bench-hosts`: the speed table in docs/deploy/README.md, and the traffic in costs.md. An argument lowers the tics.

import assert from "node:assert/strict";
import { serve } from "./harness.js";
import { deploy, edgedoom } from "./hosts.js";

const TICS = Number(process.argv[2] ?? 700);
const PLACES = [
  ["The runner", () => serve()],
  ["`wasmtime serve`", () => deploy("wasi-http")],
  // The control: what a step would cost if the image were copied into each instance.
  ["The same without copy-on-write", () => deploy("wasi-http", [], { flags: ["-O", "memory-init-cow=n"] })],
  ["Viceroy", () => deploy("fastly")],
  ["workerd, through `wrangler dev`", () => deploy("cloudflare")],
];

const probe = async ({ url }, ...flags) => JSON.parse((await edgedoom(["probe", url, "--json", "--tics", `${TICS}`, ...flags])).stdout);

async function firstStep(url, map) {
  const body = JSON.stringify({ new: { map }, tics: [{}] });
  const started = performance.now();
  const response = await fetch(`${url}/v1/step`, { method: "POST", headers: { "content-type": "application/json" }, body });
  assert.equal((await response.json()).map, map);
  return performance.now() - started;
}

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

for (const phase of [1, 2]) {
  const data = ["--iwad", `freedoom${phase}.wad`];
  const runner = await serve(data);
  // Node loads its HTTP client on first use, which would count against the first host.
  await firstStep(runner.url, phase === 1 ? "E1M1" : "MAP01");
  const { demo, hour } = await probe(runner, ...data);
  await runner.stop();
  const [up, down] = [hour.bytes_up, hour.bytes_down].map((bytes) => (bytes / 1e9).toFixed(2));
  console.log(`Phase ${phase}, ${demo}: an hour is ${hour.requests} requests, ${up} GB up and ${down} GB down\n`);
}

row("Runtime", "First step, ms", "Median", "99th percentile");
row("---", "--:", "--:", "--:");
for (const [name, start] of PLACES) {
  const host = await start();
  try {
    const first = await firstStep(host.url, "E1M1");
    const { p50, p99 } = (await probe(host)).latency_ms;
    row(name, first.toFixed(1), p50.toFixed(2), p99.toFixed(2));
  } finally {
    await host.stop();
  }
}
console.log();
