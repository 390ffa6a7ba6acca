// A mapper's link: a ZIP of one map, unpacked on a host like itch.io's and played in that site's frame.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launch, newPage, open, panelsLoaded, screenshot, serve, status, stepJson, tics, until } from "./harness.js";
import { edgedoom } from "./hosts.js";
import { iwadPath, lumpsOf, moved, pwad } from "./wads.js";

const TITLE = `Moo </title><script>alert("&amp;")</script> ="./ 牛 $& '`;
const AUTHOR = `"><img src=x> Zoë`;
const PATH = "/html/123/";
/** The host compresses these, and takes any other file for plain bytes. */
const TEXT = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

const folder = mkdtempSync(join(tmpdir(), "edgedoom-mapper-"));
const wad = join(folder, "moo.wad");
let browser, runner;

before(async () => {
  // One of Phase 2's heaviest maps.
  writeFileSync(wad, pwad(moved(lumpsOf(readFileSync(iwadPath("freedoom2.wad"))), "MAP12", "MAP05")));
  const words = ["--title", TITLE, "--author", AUTHOR, "--url", "https://moo.example/play/"];
  await edgedoom(["pack", "--file", wad, ...words, "--out", join(folder, "moo.zip")]);
  execFileSync("python3", ["-m", "zipfile", "--extract", "moo.zip", "site"], { cwd: folder });
  [browser, runner] = await Promise.all([launch(), serve(["--file", wad])]);
});

after(async () => {
  await Promise.all([browser?.close(), runner?.stop()]);
  rmSync(folder, { recursive: true });
});

/** It has no directory index, and says 403 for what it lacks. The game's later pieces wait for `release`. */
async function host(t) {
  const { bundle } = JSON.parse(readFileSync(join(folder, "site/v1/info"))).assets;
  const sent = { bytes: 0, requests: 0 };
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const server = createServer(async ({ url }, response) => {
    const path = decodeURIComponent(url.split("?")[0]);
    if (path === "/project") {
      const frame = `<iframe src="${home}" width="960" height="600" allow="autoplay; fullscreen"></iframe>`;
      return response.writeHead(200, { "content-type": "text/html" }).end(frame);
    }
    if (Number(/v1\/bundle\/\w+\/(\d+)/.exec(path)?.[1]) >= bundle.opening_pieces) await released;
    const file = path.startsWith(PATH) && (await readFile(join(folder, "site", path.slice(PATH.length))).catch(() => null));
    if (!file) return response.writeHead(403).end();
    const type = TEXT[extname(path)];
    const body = type ? gzipSync(file) : file;
    [sent.bytes, sent.requests] = [sent.bytes + body.length, sent.requests + 1];
    const headers = { "content-type": type ?? "application/octet-stream", etag: '"1"', "cache-control": "max-age=600" };
    response.writeHead(200, { ...headers, ...(type && { "content-encoding": "gzip" }) }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  t.after(stop);
  const { port } = server.address();
  const home = `http://127.0.0.1:${port}${PATH}index.html`;
  return { home, project: `http://localhost:${port}/project`, sent, release, stop };
}

/** Pauses the game, and checks that the runner goes on from its state. */
async function assertRunnerTakesOver(page, map) {
  await page.keyboard.press("KeyP");
  const { state, players } = await until(page, (game) => game.interface.paused && game.settled);
  const reply = await stepJson(runner.url, { state, frame: "none" });
  assert.deepEqual([reply.map, reply.players[0].x, reply.players[0].y], [map, players[0].x, players[0].y]);
  await page.keyboard.press("KeyP");
}

test("the first picture takes at most 5 MB, the map plays while the others come, and then all play offline", async (t) => {
  const { home, sent, release, stop } = await host(t);
  const page = await open(t, browser, `${home}?nomonsters`);
  const { map, players: [first] } = await status(page);
  t.diagnostic(`the first picture and the panels took ${sent.bytes} bytes in ${sent.requests} requests`);
  assert.ok(map === "MAP05" && sent.bytes <= 5_000_000, `${map} after ${sent.bytes} bytes`);
  await page.keyboard.down("KeyW");
  await until(page, ({ players: [now] }) => Math.hypot(now.x - first.x, now.y - first.y) > 32 << 16);
  await page.keyboard.up("KeyW");
  await screenshot(page, "mapper-first-map");
  await assertRunnerTakesOver(page, "MAP05");

  await page.keyboard.type("idclev07");
  await page.getByText("Loading the other maps").waitFor();
  await screenshot(page, "mapper-waiting");
  assert.equal((await status(page)).map, "MAP05");
  release();
  await until(page, (game) => game.map === "MAP07");
  await tics(page, 10);
  await assertRunnerTakesOver(page, "MAP07");
  assert.equal(await page.locator("#notice").getByText("Loading").count(), 0);

  await page.getByText("starts with no network").waitFor();
  stop();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");
  await page.goto(`${home}?map=MAP29`);
  await until(page, (game) => game.map === "MAP29" && game.tic > 10);
});

test("a link to another map opens once the rest has come, at the runner's very state", async (t) => {
  const { home, release } = await host(t);
  const { state } = await stepJson(runner.url, { new: { map: "MAP02" }, tics: [{ repeat: 50 }], preferences: {} });
  const page = await newPage(t, browser);
  await page.goto(`${home}#state=${state}`);
  await page.getByText("Loading the other maps").waitFor();
  release();
  assert.equal((await until(page, (game) => game.frames > 0)).state, state);
});

test("it plays in another site's frame, and the mapper's words stay text", async (t) => {
  const { home, project } = await host(t);
  const page = await newPage(t, browser);
  await page.goto(project);
  const frame = page.frame({ url: home });
  const { players: [first] } = await until(frame, (game) => game.frames > 0 && game.map === "MAP05");
  await panelsLoaded(frame);
  await frame.click("#glass");
  await page.keyboard.down("KeyF");
  await until(frame, (game) => game.players[0].ammo[0] < first.ammo[0]);
  await screenshot(page, "mapper-frame");
  assert.equal(await frame.textContent("#game-title"), `${TITLE}, by ${AUTHOR}`);

  // As a site that makes a preview reads it, with no script.
  const still = await newPage(t, browser, { javaScriptEnabled: false });
  await still.goto(home);
  const meta = (name) => still.getAttribute(`meta[property="og:${name}"]`, "content");
  assert.deepEqual(
    [await still.title(), await meta("title"), await meta("description"), await meta("image")],
    [`${TITLE} · edgedoom`, TITLE, `By ${AUTHOR}. Play it in your browser.`, "https://moo.example/play/preview.png"],
  );
  assert.equal(JSON.parse(readFileSync(join(folder, "site/manifest.webmanifest"))).name, TITLE);
  const drawn = await fetch(`${runner.url}/v1/frame?map=MAP05&width=1200&height=630&aspect=40,21&hud=false`);
  assert.ok(readFileSync(join(folder, "site/preview.png")).equals(Buffer.from(await drawn.arrayBuffer())));
});

test("on the runner, a first visit, New Game and the forms begin on the map, and an img shows a link's moment", async (t) => {
  const page = await open(t, browser, runner.url);
  assert.deepEqual([(await status(page)).map, await page.title(), await page.inputValue("#map")], ["MAP05", "moo · edgedoom", "MAP05"]);
  await page.click("#copy-link");
  await page.locator("#link").evaluate(async (box) => {
    while (!box.value) await new Promise(requestAnimationFrame);
    const picture = Object.assign(new Image(), { src: box.value.replace("#", "v1/frame?") });
    await picture.decode();
  });
  await page.click("#to-title");
  await until(page, (game) => game.phase === "title");
  await until(page, async (game) => game.phase === "level" || page.keyboard.press("Enter", { delay: 100 }));
  assert.equal((await status(page)).map, "MAP05");
  await page.click("#tab-rooms");
  assert.equal(await page.inputValue("#room-form [name=map]"), "MAP05");
});
