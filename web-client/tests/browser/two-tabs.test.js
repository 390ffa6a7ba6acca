// Two real tabs, driven at random through saves, loads, links, new games, reloads and closes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { driveTwoTabs } from "../unit/two-tabs.js";
import { newPage, PATIENCE_MS, shared, status, stepJson } from "./harness.js";
import { downloaded, hold, openTab, play, press, shown, stopTheClock } from "./player.js";

const the = shared(["--instances", "reuse"]);
const SEED = Number(process.env.SEED ?? 1);
const names = new Map();

/** Names a state by its world, which stays the same in a menu and in an exported file. */
async function nameOf(state) {
  if (!names.has(state)) {
    const { phase, map, level, players } = await stepJson(the.url, { state, frame: "none" });
    names.set(state, phase === "title" ? null : [map, level.time, players[0].x, players[0].y, players[0].angle].join());
  }
  return names.get(state);
}

/** A profile, and a tab in it that only looks at the storage. */
async function profile(t, patience = PATIENCE_MS) {
  const onlooker = await newPage(t, the.browser, { viewport: { width: 1100, height: 600 } });
  const context = onlooker.context();
  await context.addInitScript(stopTheClock);
  await onlooker.goto(`${the.url}/v1/info`);
  const stored = () =>
    onlooker.evaluate(() => Object.values(localStorage).flatMap((text) => JSON.parse(text)?.state ?? []));
  return {
    context,
    async open() {
      const page = await openTab(context, `${the.url}/?nomonsters`);
      const game = async () => (await status(page)).state && nameOf((await status(page)).state);
      const click = async (panel, button) => {
        await page.click(`#tab-${panel}`);
        await button.click();
        await shown(page);
      };
      const slotButton = (at, name) => page.locator(".slot").nth(at).getByRole("button", { name });
      /** The game is written once it stands still. */
      const stop = async () => {
        await press(page, "Escape");
        await play(page, 40);
      };
      const goOn = async () => (await status(page)).interface.menu && press(page, "Escape");
      return {
        game,
        async play(below) {
          await goOn();
          await hold(page, ["KeyW", "KeyA", "ArrowLeft"][below(3)], 2 + below(12));
          await stop();
        },
        async save(at) {
          await goOn();
          await press(page, "F2");
          const { x, y, width, height } = await page.locator("#screen").boundingBox();
          await page.mouse.click(x + width / 2, y + (height * (60 + 16 * at)) / 200);
          await play(page, 3);
          await page.keyboard.press("Enter");
          await play(page, 1);
          const saved = await nameOf((await shown(page)).state);
          await stop();
          return saved;
        },
        delete: (at) => click("saves", slotButton(at, "Delete")),
        load: (at) => click("saves", slotButton(at, "Load")),
        async link(below) {
          const { state } = await stepJson(the.url, { new: { map: `E2M${1 + below(8)}`, nomonsters: true }, frame: "none" });
          await page.goto(`${page.url()}#state=${state}`);
          await page.waitForURL((url) => !url.hash);
          await shown(page);
        },
        async newGame(below) {
          await page.click("#tab-play");
          await page.selectOption("#map", `E1M${1 + below(8)}`);
          await click("play", page.locator("#start"));
          await play(page, 2);
        },
        title: () => click("play", page.locator("#to-title")),
        reload: () => page.reload().then(() => shown(page)),
        close: () => Promise.all([page.waitForEvent("close"), page.close({ runBeforeUnload: true })]),
      };
    },
    async outOfReach(wanted) {
      // Storage reaches other tabs a little after it is written.
      for (const deadline = Date.now() + patience; ; await new Promise((resolve) => setTimeout(resolve, 25))) {
        const found = await Promise.all((await stored()).map(nameOf));
        const lost = wanted.filter((name) => !found.includes(name));
        if (!lost.length || Date.now() > deadline) return lost;
      }
    },
  };
}

test("two tabs lose no game and no save, and a third finds them all in Saves", async (t) => {
  const browser = await profile(t);
  const owed = await driveTwoTabs(browser, SEED, 22);
  const third = await openTab(browser.context, the.url);
  await third.click("#tab-saves");
  const found = [(await status(third)).state];
  for (const button of await third.getByRole("button", { name: "Export", exact: true }).all()) {
    found.push(JSON.parse((await downloaded(third, button)).buffer).state);
  }
  const reached = await Promise.all(found.filter(Boolean).map(nameOf));
  assert.ok(owed.length >= 6, `only ${owed.length} were at stake`);
  assert.deepEqual(owed.filter((name) => !reached.includes(name)), []);
});

test("that test fails on a page which writes a new game over the old", async (t) => {
  const browser = await profile(t, 2000);
  await browser.context.route("**/solo/saves.js", async (route) => {
    const response = await route.fetch();
    const [text, line] = [await response.text(), "const same = first === old.first;"];
    assert.ok(text.includes(line));
    await route.fulfill({ contentType: "text/javascript", body: text.replace(line, "const same = true;") });
  });
  await assert.rejects(driveTwoTabs(browser, SEED, 22), /lost with seed/);
});
