// The game in somebody's site: under a path, and in an iframe on another origin.

import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage, open, panelsLoaded, screenshot, serve, shared, status, tics, until } from "./harness.js";
import { edgedoom } from "./hosts.js";
import { seated } from "./marine.js";
import { site } from "./relay.js";

const the = shared(["--instances", "reuse"], ["--host-resolver-rules=MAP *.test 127.0.0.1"]);

async function walk(page, keyboard = page.keyboard) {
  const [first] = (await status(page)).players;
  await keyboard.down("KeyW");
  await until(page, ({ players: [now] }) => Math.hypot(now.x - first.x, now.y - first.y) > 64 << 16);
  await keyboard.up("KeyW");
}

test("under a path the page plays, saves, links and meets in a room, and asks for nothing outside it", async (t) => {
  const host = await site(the.server.port, "/games/doom");
  t.after(host.close);
  const home = `${host.url}/games/doom/`;
  const page = await open(t, the.browser, `${home}?map=E1M1&nomonsters&transport=socket`);
  await walk(page);
  await page.keyboard.press("KeyP");
  const saved = await until(page, (game) => game.interface.paused && game.settled);
  assert.equal(saved.transport, "socket");
  await page.click("#copy-link");
  await page.locator("#link").waitFor();
  const link = await page.inputValue("#link");
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Save here" }).first().click();
  await page.click("#tab-play");
  await page.click("#start");
  await until(page, (game) => !game.interface.paused);
  await page.click("#engine-page");
  await until(page, (game) => game.local);
  await page.reload();
  await panelsLoaded(page);
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Load" }).first().click();
  assert.deepEqual((await until(page, (game) => game.interface.paused)).players, saved.players);

  assert.ok(link.startsWith(home), link);
  const friend = await open(t, the.browser, link);
  assert.deepEqual((await status(friend)).players, saved.players);
  await page.locator("header .invite").click();
  await page.getByRole("button", { name: "Make a room" }).click();
  await until(page, seated);
  assert.ok(page.url().startsWith(home), page.url());
  await friend.goto(page.url().replace("transport=socket", "transport=http"));
  await until(friend, (game) => seated(game) && game.players.filter(Boolean).length === 2);

  assert.match((await edgedoom(["probe", home, "--tics", "10"])).stdout, /all 10 replies match/);
  assert.deepEqual(host.strays, []);
});

test("the page's own markup plays in a site that --embed names, and in no other", async (t) => {
  const pages = {};
  const host = await site(0, "/none", pages);
  t.after(host.close);
  const [friend, stranger] = ["friend", "stranger"].map((name) => host.url.replace("127.0.0.1", `${name}.test`));
  const server = await serve(["--instances", "reuse", "--embed", friend]);
  t.after(() => server.stop());

  const owner = await open(t, the.browser, server.url);
  await owner.getByRole("button", { name: "Copy the markup" }).click();
  await owner.locator("#snippet").waitFor();
  const markup = (await owner.inputValue("#snippet")).replace("?embed", "?embed&map=E1M1");
  pages["/"] = `<h1>My site</h1>${markup}<p style="height: 200vh">More`;
  pages["/default"] = markup.replace(server.url, the.url);
  await owner.close();

  const page = await newPage(t, the.browser);
  await page.goto(friend);
  const frame = page.frames()[1];
  await until(frame, (game) => game.frames > 0);
  await panelsLoaded(frame);
  assert.equal(await frame.locator("aside:visible, header:visible").count(), 0);
  await frame.click("#glass");
  await walk(frame, page.keyboard);
  await page.keyboard.press("Space");
  await page.keyboard.press("ArrowDown");
  await tics(frame, 5);
  assert.equal(await page.evaluate(() => scrollY), 0);
  assert.ok((await frame.locator("#screen").boundingBox()).width >= 600);
  await screenshot(page, "embedded");

  // Not `newPage`, which fails a test in which a policy is broken.
  const other = await the.browser.newPage();
  t.after(() => other.close());
  for (const address of [stranger, `${friend}/default`]) {
    const refused = other.waitForEvent("requestfailed");
    await other.goto(address);
    assert.match((await refused).failure().errorText, /BLOCKED_BY_RESPONSE/);
  }
});
