// `make bench-transports`: a room over WebTransport and over a WebSocket, on the link of lossy_link.py.
// docs/rooms.md has the method. The argument is the seconds for each row.

import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP, launch, serve, status, until } from "./harness.js";
import { seated, stayNameless } from "./marine.js";

const SECONDS = Number(process.argv[2] ?? 60);
const WARM_UP_MS = 8000;
const { NEAR, FAR } = process.env;
const KINDS = {
  "Ordinary, frames from the edge": { refereed: false },
  Refereed: { refereed: true },
};

const server = await serve(["--instances", "reuse", "--webtransport", "on"], { host: NEAR });
// Without TLS, only this name may use WebTransport.
const browser = await launch([`--host-resolver-rules=MAP localhost ${FAR}`, "--no-proxy-server"]);
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

async function measure(kind, transport) {
  const body = JSON.stringify({ map: "E1M1", nomonsters: true, ...KINDS[kind] });
  const { id } = await (await fetch(`${server.url}/v1/rooms`, { method: "POST", body })).json();
  const page = await browser.newPage(DESKTOP);
  await page.goto(`http://localhost:${server.port}/?room=${id}&transport=${transport}`, { timeout: 120_000 });
  await until(page, seated);
  await stayNameless(page);
  await page.keyboard.down("KeyW");
  await page.keyboard.down("ArrowLeft");
  await sleep(WARM_UP_MS);

  const [first, began, lags] = [await status(page), performance.now(), []];
  let last = first;
  while (performance.now() < began + SECONDS * 1000) {
    await sleep(400);
    const [before, now] = [last, (last = await status(page))];
    const fresh = now.driver.commands - before.driver.commands;
    if (fresh > now.driver.lags.length) throw new Error("some commands went uncounted");
    if (now.driver.transport !== transport) throw new Error(`the room fell back on ${now.driver.transport}`);
    lags.push(...now.driver.lags.slice(now.driver.lags.length - fresh));
  }
  const frames = ((last.frames - first.frames) * 1000) / (performance.now() - began);
  const size = await page.locator("#screen").evaluate(({ width, height }) => `${width}×${height}`);
  lags.sort((a, b) => a - b);
  const times = [0.5, 0.99, 1].map((share) => lags[Math.floor(share * (lags.length - 1))].toFixed(0));
  const steps = KINDS[kind].refereed || last.transport === transport ? "" : `, steps by ${last.transport}`;
  row(kind, transport + steps, lags.length, ...times, frames.toFixed(1), size);
  await page.close();
}

try {
  row("Room", "Over", "Commands", "Median, ms", "99th percentile", "Most", "Frames a second", "Last frame");
  for (const kind of Object.keys(KINDS)) {
    for (const transport of ["webtransport", "socket"]) await measure(kind, transport);
  }
} finally {
  await browser.close();
  await server.stop();
}
