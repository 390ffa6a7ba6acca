// The page when the server is gone or busy, and when it should leave the server alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../unit/simulation.js";
import { screenshot, serve, shared, status, stepJson } from "./harness.js";
import { openStill, pass, play, press } from "./player.js";

const the = shared();

test("twenty kills of the runner change nothing in the game", async (t) => {
  let server = await serve();
  t.after(() => server.stop());
  const page = await openStill(t, the.browser, `${server.url}/?map=E1M1`);
  const random = seeded(20);
  await page.click("#tab-controls");
  await page.click('[data-bind="fire:1"]');
  await page.keyboard.press("End");
  const keys = Object.entries({
    ArrowUp: "forward",
    ArrowLeft: "turn_left",
    ArrowRight: "turn_right",
    End: "fire",
  });

  /** The events of each tic. The clock stands still, so a key belongs to the tic after the last one. */
  const script = [];
  const down = new Set();
  const toggleKey = async () => {
    const [key, action] = keys[Math.floor(random() * keys.length)];
    const way = down.delete(key) ? "up" : down.add(key) && "down";
    (script[(await status(page)).tics] ??= []).push({ [way]: action });
    await page.keyboard[way](key);
  };

  let outages = 0;
  for (let kills = 0; kills < 20; kills++) {
    await toggleKey();
    await Promise.all([play(page, 30), server.stop("SIGKILL")]);
    await toggleKey();
    const cutOff = await play(page, kills % 2 ? 100 : 2);
    if (cutOff.rest === "outage") {
      await page.getByText("Connection lost").waitFor();
      if (outages++ === 0) await screenshot(page, "outage");
      await toggleKey();
    }
    server = await serve([], { port: server.port });
    for (let waits = 0; !(await pass(page, 200)).settled; waits++)
      assert.ok(waits < 100, "play did not resume");
    assert.equal(await page.getByText("Connection lost").isVisible(), false);
  }
  assert.ok(outages >= 10);

  const end = await play(page, 5);
  const tics = Array.from({ length: end.tics }, (_, tic) => ({ events: script[tic] ?? [] }));
  let calm = { new: { map: "E1M1" } };
  while (tics.length)
    calm = { state: (await stepJson(server.url, { ...calm, tics: tics.splice(0, 256) })).state };
  assert.equal(end.state, calm.state);
});

test("a busy server is left alone for as long as it asks", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1`);
  let requests = 0;
  await page.route("**/v1/step", (route) =>
    ++requests === 1 ? route.fulfill({ status: 503, headers: { "Retry-After": "4" } }) : route.continue(),
  );
  await play(page, 10);
  await page.getByText("The server is busy").waitFor();
  await pass(page, 3990);
  assert.equal(requests, 1);
  await pass(page, 1100);
  const resumed = await play(page, 10);
  assert.deepEqual([resumed.rest, resumed.tic], [null, resumed.tics]);
});

test("a hidden, paused or idle page sends nothing, and a key or a look wakes it", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  await page.evaluate(() => {
    const { fetch } = globalThis;
    globalThis.steps = 0;
    globalThis.fetch = (url, options) => {
      if (String(url).endsWith("/v1/step")) globalThis.steps += 1;
      return fetch(url, options);
    };
  });
  const sentInASecond = async () => {
    const before = await page.evaluate("steps");
    for (let quarters = 0; quarters < 4; quarters++) await pass(page, 250);
    return (await page.evaluate("steps")) - before;
  };
  const hide = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  const pause = () => press(page, "KeyP");

  for (const [quieten, wake] of [
    [() => hide(true), () => hide(false)],
    [() => pause().then(() => play(page, 5)), pause],
    [() => pass(page, 60_000), () => press(page, "KeyW")],
  ]) {
    await quieten();
    assert.equal(await sentInASecond(), 0);
    await wake();
    assert.ok((await sentInASecond()) >= 4);
  }
});
