// Prints the table in docs/replays.md: how long a seek takes in a demo of 30 minutes.

import { DESKTOP, launch, panelsLoaded, serve, status } from "./harness.js";
import { file, randomDemo } from "./wads.js";

const TICS = 30 * 60 * 35;
const SEEKS = 200;
/** A small map, and the one with the most things. */
const MAPS = [
  [1, 1],
  [4, 7],
];

/** Runs in the page: from the bar's event to the display frame after the picture reached the canvas. */
async function timeSeeks([count, tics]) {
  const bar = document.getElementById("replay-seek");
  const channel = new MessageChannel();
  const turn = () =>
    new Promise((resolve) => channel.port2.postMessage(void (channel.port1.onmessage = resolve)));
  const times = [];
  for (let seek = 1; seek <= count; seek++) {
    const tic = (seek * 38_933) % tics;
    const [began, { frames }] = [performance.now(), globalThis.edgedoom.status()];
    bar.value = tic;
    bar.dispatchEvent(new Event("input"));
    while (globalThis.edgedoom.status().tic !== tic) await turn();
    while (globalThis.edgedoom.status().frames === frames) await turn();
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b);
}

const [server, browser] = await Promise.all([serve(), launch()]);
console.log(
  "| Map | Monsters | Frame | Reading it through | Median seek | Slowest seek |\n|---|--:|--:|--:|--:|--:|",
);
for (const [episode, map] of MAPS) {
  const page = await browser.newPage(DESKTOP);
  page.setDefaultTimeout(600_000);
  await page.goto(server.url);
  await panelsLoaded(page);
  await page.setInputFiles("#open-file", file("long.lmp", randomDemo(episode, map, TICS)));
  await page.locator("#replay-bar").waitFor();
  const began = performance.now();
  await page.locator("#results table").waitFor();
  const seconds = (performance.now() - began) / 1000;
  await page.click("#replay-play");
  if ((await status(page)).driver.read !== TICS) throw new Error("the demo was not read to its end");
  const times = await page.evaluate(timeSeeks, [SEEKS, TICS]);
  const monsters = (await page.locator("#results td").nth(1).innerText()).split("/")[1];
  const size = await page.locator("#screen").evaluate(({ width, height }) => `${width}x${height}`);
  const figures = [times[SEEKS / 2], times.at(-1)].map((time) => `${Math.round(time)} ms`);
  console.log(
    `| E${episode}M${map} | ${monsters} | ${size} | ${seconds.toFixed(1)} s | ${figures.join(" | ")} |`,
  );
  await page.close();
}
await Promise.all([browser.close(), server.stop()]);
