// `make bench-hosts`: the table in docs/deploy/README.md.

import assert from "node:assert/strict";
import { serve } from "./harness.js";
import { deploy, edgedoom } from "./hosts.js";

const PLACES = [
  ["runner, fresh instances", (data) => serve(data)],
  ["`wasmtime serve`", (data) => deploy("wasi-http", data)],
  // The control: what a step would cost if the image were copied into each instance.
  ["the same, `-O memory-init-cow=n`", (data) => deploy("wasi-http", data, { flags: ["-O", "memory-init-cow=n"] })],
  ["Viceroy", (data) => deploy("fastly", data)],
  ["workerd", (data) => deploy("cloudflare", data)],
];

async function firstStep(url, map) {
  const body = JSON.stringify({ new: { map }, tics: [{}] });
  const started = performance.now();
  const response = await fetch(`${url}/v1/step`, { method: "POST", headers: { "content-type": "application/json" }, body });
  assert.equal((await response.json()).map, map);
  return performance.now() - started;
}

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

// Node loads its HTTP client on first use, which would count against the first host.
const warmUp = await serve();
await firstStep(warmUp.url, "E1M1");
await warmUp.stop();

row("Phase", "Runtime", "Size, MiB", "Memory, MiB", "First step, ms", "Step p50, ms", "p99", "In the function, p50");
row(...Array(8).fill("---"));
const traffic = [];
for (const [phase, map] of [[1, "E1M1"], [2, "MAP01"]]) {
  const data = ["--iwad", `freedoom${phase}.wad`];
  for (const [name, start] of PLACES) {
    const host = await start(data);
    try {
      const first = await firstStep(host.url, map);
      const tics = name.includes("cow=n") ? "100" : "700";
      const probe = JSON.parse((await edgedoom(["probe", host.url, "--json", "--tics", tics, ...data])).stdout);
      const packed = (what) => new RegExp(`${what} +([\\d.]+) MiB`).exec(host.report)?.[1] ?? "";
      const times = [probe.latency_ms.p50, probe.latency_ms.p99, probe.function_ms?.p50];
      row(phase, name, packed("size"), packed("memory"), first.toFixed(1), ...times.map((ms) => ms?.toFixed(2)));
      traffic[phase - 1] ??= probe;
    } finally {
      await host.stop();
    }
  }
}
for (const [index, { demo, hour }] of traffic.entries()) {
  const [up, down] = [hour.bytes_up, hour.bytes_down].map((bytes) => (bytes / 1e9).toFixed(2));
  console.log(`\nPhase ${index + 1}, ${demo}: an hour is ${hour.requests} requests, ${up} GB up and ${down} GB down`);
}
