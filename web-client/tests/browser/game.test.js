// Playing Freedoom in the page, by keyboard, mouse and touch.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  countOpening,
  newPage,
  open,
  PHONE,
  screenshot,
  shared,
  status,
  stepJson,
  tics,
  until,
} from "./harness.js";
import {
  assertTrueFrame,
  distance,
  face,
  hold,
  observe,
  openStill,
  play,
  press,
  shown,
  stopTheClock,
  type,
  walkTo,
} from "./player.js";

// A name that is not localhost makes the page an insecure context, as it is on a LAN.
const the = shared([], ["--host-resolver-rules=MAP doom.test 127.0.0.1"]);
const me = (game) => game.players[0];
const bullets = (game) => me(game).ammo[0];

test("a map starts by itself over plain HTTP, at 4:3 with crisp pixels", async (t) => {
  const page = await open(t, the.browser, `${the.url.replace("127.0.0.1", "doom.test")}/?map=e1m2`);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  assert.equal((await tics(page, 10)).map, "E1M2");
  const { width, height } = await page.locator("#screen").boundingBox();
  assert.ok(width > 800 && Math.abs(width / height - 4 / 3) < 0.002);
  assert.equal(
    await page.locator("#screen").evaluate((canvas) => getComputedStyle(canvas).imageRendering),
    "pixelated",
  );

  await page.click("#copy-link");
  assert.match(await page.inputValue("#link"), /^http:\/\/doom\.test:\d+\/#state=/);
  await page.click("#tab-network");
  await page
    .locator(".chart", { hasText: "Received" })
    .getByText(/[1-9].* [kM]B\/s frame/)
    .waitFor();
  await screenshot(page, "network");

  // Asked for again the map starts over, but a reload goes on.
  await page.keyboard.press("KeyP");
  const { state } = await until(page, (game) => game.rest === "paused" && game.settled);
  await page.reload();
  assert.equal((await until(page, (game) => game.frames > 0)).state, state);
  await page.goto(page.url().replace("e1m2", "E1M2"));
  assert.equal((await until(page, (game) => game.frames > 0)).interface.paused, false);
});

test("the title and a map each show their first frame within 150 KB", async (t) => {
  for (const [path, device] of [["/"], ["/?map=E1M1"], ["/?map=E1M1", PHONE]]) {
    const page = await newPage(t, the.browser, device);
    await page.addInitScript(stopTheClock);
    const opening = countOpening(page);
    await page.goto(the.url + path);
    await shown(page);
    const bytes = await opening();
    t.diagnostic(`${path}: ${bytes} bytes`);
    assert.ok(bytes > 20_000 && bytes < 150_000, `${path} took ${bytes} bytes`);
  }
});

test("after its first frames the page asks for format 3, and reads it", async (t) => {
  const page = await newPage(t, the.browser);
  await page.goto(`${the.url}/?map=E1M1`);
  await until(page, (game) => game.frames > 0);
  await page.evaluate(async () => {
    const { href } = document.querySelector('link[href*="frame-codec.js"]');
    const { prototype } = (await import(href)).FrameDecoder;
    const { decode } = prototype;
    globalThis.ofFormat3 = 0;
    prototype.decode = function (bytes) {
      const picture = decode.call(this, bytes);
      globalThis.ofFormat3 += bytes[0] === 3;
      return picture;
    };
  });
  await page.keyboard.down("ArrowLeft");
  await until(page, () => page.evaluate(() => globalThis.ofFormat3 >= 10));
});

test("the player walks, shoots and kills a monster", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M2`);
  const start = await status(page);
  await hold(page, "KeyW", 25);
  assert.ok(distance(await play(page, 10), me(start)) > 100);
  await screenshot(page, "monster-seen");

  for (let shots = 0, killed = false; !killed; shots++) {
    assert.ok(shots < 15, "nothing was killed");
    const { things = [] } = await observe(page, "things");
    const monsters = things.filter(({ type, health }) => health > 0 && /zombie|shotgun_guy|imp/.test(type));
    const [nearest] = monsters.sort((a, b) => b.box[3] - a.box[3]);
    if (nearest) await face(page, nearest);
    const { state } = await status(page);
    await page.keyboard.press("KeyF");
    const after = await play(page, 20);

    // The count of kills includes monsters that kill each other, so ask the function who did it.
    const events = [{ down: "fire" }, { text: "f" }, { up: "fire" }];
    const shot = await stepJson(the.url, { state, tics: [{ events, repeat: 20 }], frame: "none" });
    assert.equal(after.state, shot.state);
    killed = shot.happenings.some(({ kind, by }) => kind === "death" && by === 0);
  }
  const end = await status(page);
  assert.ok(me(end).kills > 0 && bullets(end) < bullets(start));
  await assertTrueFrame(page);
  await screenshot(page, "monster-killed");
});

test("from the title to the next level, with a save, a reload, a rewind and a link", async (t) => {
  const page = await openStill(t, the.browser, the.url);
  assert.equal((await play(page, 5)).phase, "title");
  await screenshot(page, "journey-1-title");
  assert.ok((await press(page, "Escape", "Enter", "Enter")).interface.menu);
  await screenshot(page, "journey-2-menu");
  await press(page, "Enter");
  await play(page, 18);
  await assert.rejects(assertTrueFrame(page), /canvas differs/);
  await screenshot(page, "journey-3-melt");
  const begun = await play(page, 40);
  assert.deepEqual([begun.phase, begun.map], ["level", "E1M1"]);
  await assertTrueFrame(page);

  await type(page, "iddqd");
  await hold(page, "KeyW", 30);
  assert.ok((await press(page, "Tab")).interface.automap);
  const mapped = Buffer.from((await observe(page)).frame.pixels, "base64").subarray(320 * 20, 320 * 150);
  assert.ok(mapped.filter(Boolean).length > 200, "the automap shows the walls that were seen");
  await assertTrueFrame(page);
  await screenshot(page, "journey-4-automap");
  await press(page, "Tab");

  const saved = await play(page, 60);
  assert.ok((await press(page, "F2", "Enter")).interface.typing);
  await type(page, "prize");
  await press(page, "Enter");
  await page.click("#tab-saves");
  await page.locator(".slot", { hasText: "prize" }).waitFor();
  await screenshot(page, "journey-5-saved");

  const moved = await hold(page, "KeyS", 20);
  await page.reload();
  assert.equal((await shown(page)).state, moved.state);
  await page.getByText("Ready when you are").waitFor();
  await screenshot(page, "journey-6-resumed");
  await press(page, "F3");
  await screenshot(page, "journey-7-load-menu");
  await press(page, "Enter");
  assert.ok(distance(moved, me(saved)) > 50);
  assert.equal(distance(await play(page, 50), me(saved)), 0);

  await hold(page, "KeyS", 30);
  await page.keyboard.down("KeyR");
  await play(page, 25);
  await screenshot(page, "journey-8-rewinding");
  await page.keyboard.up("KeyR");
  assert.equal(distance(await play(page, 40), me(saved)), 0);

  await type(page, "idclip");
  const exit = (await observe(page, "lines")).lines.find(({ special }) => special === 11);
  const [dx, dy] = [exit.to[0] - exit.from[0], exit.to[1] - exit.from[1]];
  const [x, y] = [exit.from[0] + dx / 2, exit.from[1] + dy / 2];
  const reach = (40 * 65536) / Math.hypot(dx, dy);
  await walkTo(page, { x: x + dy * reach, y: y - dx * reach });
  await face(page, { x, y });
  assert.equal((await press(page, "KeyE")).phase, "intermission");
  await play(page, 250);
  await screenshot(page, "journey-9-tally");
  for (let presses = 0; presses < 5 && (await play(page, 15)).phase !== "level"; presses++)
    await press(page, "Space");
  const next = await play(page, 50);
  assert.deepEqual([next.phase, next.map], ["level", "E1M2"]);

  await page.click("#copy-link");
  const other = await openStill(t, the.browser, await page.inputValue("#link"));
  assert.equal((await status(other)).state, next.state);
  await assertTrueFrame(other);
  await screenshot(other, "journey-10-link");
  assert.ok(distance(await hold(other, "KeyW", 20), me(next)) > 30);
});

test("keys go by their place, can be rebound, and are let go with the focus", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  const start = await play(page, 20);
  // The key that is W on QWERTY, on an AZERTY keyboard.
  const session = await page.context().newCDPSession(page);
  await session.send("Input.dispatchKeyEvent", { type: "keyDown", code: "KeyW", key: "z" });
  assert.ok(distance(await play(page, 10), me(start)) > 20);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  const stopped = await play(page, 60);
  assert.equal(distance(await play(page, 10), me(stopped)), 0);

  await page.click("#tab-controls");
  await page.click('[data-bind="fire:1"]');
  await page.keyboard.press("KeyJ");
  await screenshot(page, "controls");
  await page.reload();
  await shown(page);
  assert.match(await page.innerText("#legend"), /J\s+Fire/);
  await press(page, "KeyF");
  assert.equal(bullets(await play(page, 20)), bullets(start));
  await press(page, "KeyJ");
  assert.equal(bullets(await play(page, 20)), bullets(start) - 1);
});

test("a click takes the pointer, which then turns and fires, and full screen fills the window", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  const start = await play(page, 20);
  await page.mouse.click(400, 400);
  await page.locator("body.captured").waitFor();
  const move = async (movementX) => {
    const before = me(await play(page, 1)).angle;
    await page
      .locator("#glass")
      .evaluate(
        (glass, movementX) => glass.dispatchEvent(new MouseEvent("mousemove", { movementX })),
        movementX,
      );
    return (before - me(await play(page, 1)).angle) | 0;
  };
  assert.equal(await move(100), 320 * 8 * 65536);
  await page.locator("#sensitivity").evaluate((slider) => {
    slider.value = 4;
    slider.dispatchEvent(new Event("input"));
  });
  assert.equal(await move(-100), -160 * 8 * 65536);
  await page.mouse.down();
  await page.mouse.up();
  assert.equal(bullets(await play(page, 20)), bullets(start) - 1);

  await page.evaluate(() => document.exitPointerLock());
  await page.locator("body:not(.captured)").waitFor();
  assert.ok((await play(page, 3)).interface.menu);
  await page.click("header .full-screen");
  await page.locator("#stage:fullscreen").waitFor();
  await until(
    page,
    async () =>
      Math.round((await page.locator("#screen").boundingBox()).height) ===
      (await page.evaluate(() => innerHeight)),
  );
});

test("a gamepad that is plugged in walks and fires", async (t) => {
  const page = await openStill(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  const start = await play(page, 20);
  await page.evaluate(() => {
    const buttons = Array.from({ length: 16 }, (_, index) => ({ pressed: index === 7 }));
    navigator.getGamepads = () => [null, { mapping: "standard", timestamp: 0, axes: [0, -1, 0, 0], buttons }];
    dispatchEvent(new Event("gamepadconnected"));
  });
  const moved = await play(page, 12);
  assert.ok(distance(moved, me(start)) > 60);
  assert.equal(bullets(moved), bullets(start) - 1);
});

test("a phone starts a game, walks, turns and fires by touch", async (t) => {
  const page = await openStill(t, the.browser, the.url, PHONE);
  const tap = async (selector) => {
    await page.tap(selector);
    return play(page, 3);
  };
  assert.ok((await tap("#glass")).interface.menu);
  await screenshot(page, "phone-menu");
  for (const control of ["confirm", "confirm", "forward", "confirm"]) await tap(`[data-control=${control}]`);
  const start = await play(page, 50);
  assert.equal(start.phase, "level");

  const session = await page.context().newCDPSession(page);
  const touch = async (type, ...points) => {
    await session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
    });
    // Moves are delivered with the next animation frame.
    await page.evaluate(
      () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
    );
  };
  await touch("touchStart", [90, 680], [300, 500]);
  await touch("touchMove", [90, 630], [320, 500]);
  const moved = await play(page, 15);
  await screenshot(page, "phone-playing");
  await touch("touchEnd");
  assert.ok(distance(moved, me(start)) > 60);
  assert.ok(((me(start).angle - me(moved).angle) | 0) > 0, "a drag to the right turns right");
  await tap("[data-control=fire]");
  assert.equal(bullets(await play(page, 60)), bullets(start) - 1);

  await page.setViewportSize({ width: 844, height: 390 });
  await screenshot(page, "phone-sideways");
  assert.ok((await tap("[data-control=automap]")).interface.automap);
  await tap("#open-sheet");
  await tap("#tab-saves");
  await page.getByText("Save here").first().tap();
  await page.locator(".slot", { hasText: "E1M1" }).waitFor();
  await screenshot(page, "phone-saves");
});
