// `make bench-browser`: the page's frames and tics a second in Chromium, on the runner's simulated
// networks, and what it transfers before its first frame. The player runs in circles in E1M1.

import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { countOpening, DESKTOP, launch, serve, status, until } from "./harness.js";

const NETWORKS =
  process.argv.length > 2
    ? process.argv.slice(2)
    : ["rtt=0", "rtt=100", "rtt=300,loss=5", "bandwidth=1.5mbit", "4g", "3g"];
const WARM_UP_MS = 3000;
const MEASURE_MS = 12_000;

const browser = await launch();
console.log(`Chromium ${browser.version()}, headless, on ${cpus().length} cores of ${cpus()[0].model}\n`);
console.log(
  "| `--net` | Tics a second | Frames a second | Mean round trip | Before the first frame |\n|---|---|---|---|---|",
);

for (const net of NETWORKS) {
  const server = await serve(["--net", net]);
  const page = await browser.newPage(DESKTOP);
  const opening = countOpening(page);
  await page.goto(`${server.url}/?map=E1M1`);
  await until(page, (game) => game.frames > 0);
  await page.keyboard.type("iddqd");
  for (const key of ["KeyW", "ArrowLeft"]) await page.keyboard.down(key);
  await sleep(WARM_UP_MS);

  const first = await nextFrame(page);
  await sleep(MEASURE_MS);
  const last = await nextFrame(page);
  const rate = (key) => ((last[key] - first[key]) / ((last.time - first.time) / 1000)).toFixed(1);
  const trip = (last.roundTrips - first.roundTrips) / (last.replies - first.replies);
  console.log(
    `| \`${net}\` | ${rate("tic")} | ${rate("frames")} | ${trip.toFixed(0)} ms | ${((await opening()) / 1000).toFixed(0)} KB |`,
  );
  if ((await status(page)).rest) console.log("(the game was at rest at the end)");
  await page.close();
  await server.stop();
}
await browser.close();

/** The status as a new frame arrives, so that `tic` is one that the function has really run. */
function nextFrame(page) {
  return page.evaluate(async () => {
    const { frames } = globalThis.edgedoom.status();
    while (globalThis.edgedoom.status().frames === frames)
      await new Promise((resolve) => setTimeout(resolve));
    return { ...globalThis.edgedoom.status(), time: performance.now() };
  });
}
