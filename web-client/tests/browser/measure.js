// `make bench-browser`: what a player gets on each link, in Chromium with frames from the edge.
//
// Each argument is a case: a `--net` of the runner, `tcp:RTT:MBIT` for the relay, `page` for the engine in the page, or
// `turns`. With `+http` after it, the page only posts.

import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../../src/picture/sizes.js";
import { countOpening, launch, panelsLoaded, screenshot, serve, status, tics, until } from "./harness.js";
import { slowLink } from "./relay.js";
import { during, fight, fights, judge, notePictures, sample, steer, SWEEP, takePointer, untilTurned } from "./watching.js";

const USUAL = ["turns", "tcp:0:Infinity", "tcp:40:1.5+http", "tcp:40:0.5+http", "tcp:300:Infinity", "4g", "3g", "awful", "page"];
/** Of each fight: first without turning, and then sweeping with the mouse. */
const HALF_MS = 1250;
const TURNS = 9;

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const cases = process.argv.length > 2 ? process.argv.slice(2) : USUAL;
const [browser, clear] = [await launch(), await serve(["--instances", "reuse"])];
console.log(`Chromium ${browser.version()}, headless, on ${cpus().length} cores of ${cpus()[0].model}\n`);
const states = await fights(clear.url);
if (cases.includes("turns")) await measureTurns();
row("Link", "Tics a second", "New frames a second", "Median PSNR", "Not turning", "Turning", "Quality", "Bar, weapon and messages", "State's share", "By", "Mean round trip", "Before the first frame");
row("---", "--:", "--:", "--:", "--:", "--:", "--:", "---", "--:", "---", "--:", "--:");
for (const name of cases.filter((each) => each !== "turns")) await measureFight(name);
await Promise.all([browser.close(), clear.stop()]);

/** Gives `use` a page that plays `path` over the link of that name. */
async function over(name, path, use) {
  const [net, transport] = name.split("+");
  const [kind, rtt, mbit] = net.split(":");
  const server = await serve(["--webtransport", "off", ...(["tcp", "page"].includes(kind) ? [] : ["--net", net])]);
  const link = kind === "tcp" && (await slowLink(server.port, { rtt: Number(rtt), mbit: Number(mbit) }));
  const page = await browser.newPage({ viewport: { width: 1280, height: 600 }, reducedMotion: "reduce" });
  const opening = countOpening(page);
  await page.goto(`${(link || server).url}${path}${kind === "page" ? "&engine=page" : ""}${transport ? `&transport=${transport}` : ""}`);
  await until(page, (game) => game.frames > 0 && game.local === (kind === "page"));
  await panelsLoaded(page);
  await use(page, opening);
  await page.close();
  if (link) link.close();
  await server.stop();
}

async function measureTurns() {
  row("Round trip", "Prediction", "A key's turn shows after", "The mouse's", "Filled in at 180° a second");
  row("--:", "---", "--:", "--:", "--:");
  for (const [rtt, predict] of [[100, true], [200, true], [200, false]]) {
    await over(`tcp:${rtt}:Infinity+http`, "/?map=E1M2&nomonsters", async (page) => {
      await page.locator("#predict").evaluate((box, on) => box.checked === on || box.click(), predict);
      await takePointer(page);
      await until(page, (game) => game.layered);
      const delays = async (type, act) => {
        const found = [];
        for (let turn = 0; turn < TURNS; turn++) {
          await sleep(900 + 7 * turn);
          found.push(await untilTurned(page, type, () => act(turn % 2)));
        }
        const frames = found.map((each) => each.frames);
        return `${median(found.map(({ ms }) => ms)).toFixed(0)} ms, ${Math.min(...frames)} to ${Math.max(...frames)} display frames`;
      };
      const byKey = await delays("keydown", (back) => page.keyboard.press(back ? "ArrowRight" : "ArrowLeft", { delay: 120 }));
      const byMouse = await delays("mousemove", (back) =>
        page.locator("#glass").evaluate((glass, movementX) => glass.dispatchEvent(new MouseEvent("mousemove", { movementX })), back ? -20 : 20),
      );
      await steer(page, () => 180);
      await sleep(1000);
      const { gain } = await during(page, 6000);
      row(`${rtt} ms`, predict ? "On" : "Off", byKey, byMouse, `${((100 * gain("guessed")) / gain("composed")).toFixed(2)}%`);
    });
  }
  console.log();
}

function measureFight(name) {
  return over(name, "/?map=E1M1", async (page, opening) => {
    await notePictures(page);
    await takePointer(page);
    const [samples, spans] = [[[], []], []];
    // The first round fetches each map's tune and sounds, which a player does not do every three seconds.
    for (const [at, state] of [...states, ...states].entries()) {
      const { frames } = await status(page);
      await page.evaluate((hash) => (location.hash = hash), `state=${state}`);
      await until(page, (game) => game.frames > frames && game.rest === "waiting" && game.settled);
      const stop = await fight(page);
      await tics(page, 10);
      for (const [half, speed] of [() => 0, SWEEP].entries()) {
        await steer(page, speed);
        if (at < states.length) await sleep(HALF_MS);
        else spans.push(await during(page, HALF_MS, async () => name === "page" || samples[half].push(await sample(page))));
      }
      if (state === states[1]) await screenshot(page, `bench-${name.replace(/\W/g, "-")}`);
      await Promise.all([stop(), steer(page, () => 0)]);
    }
    const total = (key) => spans.reduce((sum, { gain }) => sum + gain(key), 0);
    const rate = (key) => ((1000 * total(key)) / total("time")).toFixed(1);
    const judged = [[], []];
    for (const [half, some] of samples.entries()) for (const each of some) judged[half].push(await judge(clear.url, each));
    const decibels = (some) => median(some.map(({ psnr }) => psnr)).toFixed(1).replace("Infinity", "exact");
    const [all, { last }] = [judged.flat(), spans.at(-1)];
    const wrong = all.filter(({ wrong }) => wrong.bar || wrong.flats).length;
    const quality = median(samples.flat().map((each) => each.quality)) || "exact";
    const picture = last.local ? Array(6).fill("") : [
      ...[all, ...judged].map(decibels),
      quality,
      wrong ? `${wrong} of ${all.length} wrong` : "exact",
      `${((100 * total("stateDown")) / (total("stateDown") + total("frameDown") + total("otherDown"))).toFixed(0)}%`,
    ];
    const trip = `${(total("roundTrips") / total("replies")).toFixed(0)} ms`;
    row(`\`${name}\``, rate("tics"), rate("frames"), ...picture, last.transport ?? "", trip, `${((await opening()) / 1000).toFixed(0)} KB`);
  });
}
