// `make bench-browser`: the page's pictures and tics a second in Chromium, and what it transfers before its first frame.
// The player runs in circles in E1M1.
//
// Each argument is a case: a `--net` of the runner, `tcp:RTT:MBIT` for the relay, or `page` for the engine in the page.

import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { countOpening, launch, serve, status, until } from "./harness.js";
import { slowLink } from "./relay.js";

const USUAL = ["tcp:0:Infinity", "tcp:0:1.5", "tcp:300:Infinity", "tcp:300:1.5", "rtt=300,loss=5", "4g", "3g", "page"];
const WARM_UP_MS = 6000;
const MEASURE_MS = 12_000;

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const browser = await launch();
console.log(`Chromium ${browser.version()}, headless, on ${cpus().length} cores of ${cpus()[0].model}\n`);
row("Link", "Tics a second", "New pictures a second", "Frame", "By", "Mean round trip", "Before the first frame");
row("---", "--:", "--:", "--:", "---", "--:", "--:");

for (const name of process.argv.length > 2 ? process.argv.slice(2) : USUAL) {
  const [kind, rtt, mbit] = name.split(":");
  const server = await serve(["--webtransport", "off", ...(["tcp", "page"].includes(kind) ? [] : ["--net", name])]);
  const link = kind === "tcp" && (await slowLink(server.port, { rtt: Number(rtt), mbit: Number(mbit) }));
  const page = await browser.newPage({ viewport: { width: 1280, height: 600 } });
  const opening = countOpening(page);
  await page.goto(`${(link || server).url}/?map=E1M1${kind === "page" ? "&engine=page" : ""}`);
  await until(page, (game) => game.frames > 0 && game.local === (kind === "page"));
  await page.keyboard.type("iddqd");
  for (const key of ["KeyW", "ArrowLeft"]) await page.keyboard.down(key);
  await sleep(WARM_UP_MS);

  await page.evaluate(countPictures);
  const first = await nextFrame(page);
  await sleep(MEASURE_MS);
  const last = await nextFrame(page);
  const rate = (key) => ((last[key] - first[key]) / ((last.time - first.time) / 1000)).toFixed(1);
  const trip = (last.roundTrips - first.roundTrips) / (last.replies - first.replies);
  const size = await page.locator("#screen").evaluate(({ width, height }) => `${width}×${height}`);
  const bytes = `${((await opening()) / 1000).toFixed(0)} KB`;
  row(`\`${name}\``, rate("tic"), rate("pictures"), size, last.transport ?? "", `${trip.toFixed(0)} ms`, bytes);
  if ((await status(page)).rest) console.log("(the game was at rest at the end)");
  await page.close();
  if (link) link.close();
  await server.stop();
}
await browser.close();

/** Runs in the page: counts what is put on the canvas and differs from the picture before, in a sample of its pixels. */
function countPictures() {
  const context = document.getElementById("screen").getContext("2d");
  const put = context.putImageData.bind(context);
  let last = 0;
  globalThis.pictures = 0;
  context.putImageData = (image, ...place) => {
    let hash = 0;
    for (let at = 0; at < image.data.length; at += 997) hash = (hash * 31 + image.data[at]) | 0;
    if (hash !== last) globalThis.pictures++;
    last = hash;
    put(image, ...place);
  };
}

/** The status as a new frame arrives, so that `tic` is one that the function has really run. */
function nextFrame(page) {
  return page.evaluate(async () => {
    const { frames } = globalThis.edgedoom.status();
    while (globalThis.edgedoom.status().frames === frames) await new Promise((resolve) => setTimeout(resolve));
    return { ...globalThis.edgedoom.status(), pictures: globalThis.pictures, time: performance.now() };
  });
}
