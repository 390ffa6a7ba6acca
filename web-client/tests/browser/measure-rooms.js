// Part of `make bench-rooms`: how soon a key shows in a room whose round trip is 200 ms.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { TIC_MS } from "../../src/api/model.js";
import { arena } from "./arena.js";
import { DESKTOP, launch, serve, until } from "./harness.js";
import { stayNameless } from "./marine.js";

const ROUND_TRIP_MS = 200;
const WAYS = [
  { engine: "page", picture: "classic", count: 100 },
  { engine: "page", picture: "best", count: 100 },
  { engine: "edge", picture: "best", count: 20 },
];

/** Holds back every byte, each way, for half the round trip. */
async function delaying(port) {
  const proxy = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on("data", (chunk) => setTimeout(() => to.write(chunk), ROUND_TRIP_MS / 2));
      from.on("close", () => setTimeout(() => to.destroy(), ROUND_TRIP_MS / 2));
      from.on("error", () => {});
    }
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${proxy.address().port}`;
}

/** Runs in the page. Nothing moves in the arena, so a change in the middle row above the status bar is the key's. */
function timeKeys() {
  const { putImageData } = CanvasRenderingContext2D.prototype;
  let [pressed, row] = [null, ""];
  addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), true);
  CanvasRenderingContext2D.prototype.putImageData = function (image, ...place) {
    putImageData.call(this, image, ...place);
    const [before, since] = [row, pressed];
    const [middle, rowBytes] = [Math.floor(0.42 * image.height), 4 * image.width];
    row = image.data.subarray(middle * rowBytes, (middle + 1) * rowBytes).join();
    if (since === null || row === before) return;
    pressed = null;
    requestAnimationFrame(() => globalThis.shown(performance.now() - since));
  };
}

const server = await serve(arena());
const browser = await launch();
try {
  const url = await delaying(server.port);
  console.log(`From a key to the animation frame that shows it, at a round trip of ${ROUND_TRIP_MS} ms`);
  for (const { engine, picture, count } of WAYS) {
    const { id } = await (await fetch(`${server.url}/v1/rooms`, { method: "POST" })).json();
    const page = await browser.newPage(DESKTOP);
    let shown;
    await page.exposeFunction("shown", (time) => shown(time));
    await page.addInitScript(timeKeys);
    await page.goto(`${url}/?room=${id}&engine=${engine}`);
    await until(page, (game) => game.players?.[0] && game.local === (engine === "page"));
    await stayNameless(page);
    await page.dispatchEvent(`#picture-${picture}`, "click");
    await sleep(4000);
    const times = [];
    while (times.length < count) {
      const time = new Promise((resolve) => (shown = resolve));
      await page.keyboard.press("ArrowLeft");
      times.push(await time);
      await sleep(150 + Math.random() * 4 * TIC_MS);
    }
    times.sort((a, b) => a - b);
    const ping = await page.locator("#scoreboard td:nth-child(3)").textContent();
    const figures = [0.5, 0.95, 1].map((share) => times[Math.floor(share * (count - 1))].toFixed(1));
    const within = times.filter((time) => time <= 2 * TIC_MS).length;
    console.log(
      `${engine}, ${picture}: median, 95th, most ${figures.join(", ")} ms; ${within} of ${count} within two tics; ping ${ping}`,
    );
    await page.close();
  }
} finally {
  await browser.close();
  await server.stop();
}
