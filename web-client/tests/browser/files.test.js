// A player's own WADs in the page.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, panelsLoaded, PHONE, screenshot, serve, shared, status, stepJson, tics, until } from "./harness.js";
import { downloaded } from "./player.js";
import { among, command, file, iwadPath, lumpsOf, moved, pwad, zip } from "./wads.js";

const the = shared(["--instances", "reuse"]);
const [phase1, phase2] = ["freedoom1.wad", "freedoom2.wad"].map(iwadPath);
const lumps = lumpsOf(readFileSync(phase1));
const level = file("level.wad", pwad([...moved(lumps, "E1M2", "E2M3"), ["DECORATE", "actor Thing {}"]]));
const patch = file("tough.deh", "Patch File for DeHackEd v3.0\r\n\r\nMisc 0\r\nInitial Health = 177\r\n");
const mod = file("Été.zip", zip([level, patch, file("level.txt", "Have fun")]));
const sequel = file("sequel.wad", pwad(moved(lumps, "E1M1", "MAP05")));

/** Does something that leads to another game, and waits for its first frame. */
async function arrive(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
  await panelsLoaded(page);
  return until(page, (game) => game.frames > 0);
}

const choose = (page, files) => page.setInputFiles("#open-file", files);

/** The panel's message about files that it will not open. */
async function refusal(page, files) {
  await choose(page, files);
  const news = page.locator("#file-news[data-kind=trouble]:visible");
  const text = await news.locator("span").innerText();
  await screenshot(page, "files-refused");
  await news.getByRole("button", { name: /OK|Cancel/ }).click();
  return text;
}

/** The command's refusal, in the page's punctuation. */
async function commandsRefusal(given, iwad) {
  const { stderr } = await command([given], "replay", "DEMO1", "--iwad", iwad, "--file", given.name);
  return /^error: (.+)$/m.exec(stderr)?.[1].concat(".");
}

test("a ZIP with a WAD and a patch plays, is saved, reloaded and loaded, and stays in the browser", async (t) => {
  // Steps over a socket would pass unseen.
  const page = await open(t, the.browser, `${the.url}/?map=E1M4&nomonsters&transport=http`);
  const sent = [];
  page.context().on("request", (request) => sent.push(request));
  // The edge's game fetches its own sounds until the page of the other has replaced it.
  const replaced = page.waitForEvent("domcontentloaded").then(() => sent.length);
  const first = await arrive(page, () => choose(page, mod));
  assert.deepEqual([first.map, first.players[0].health, first.local], ["E2M3", 177, true]);
  assert.equal(await page.innerText("#game-title"), "Freedoom: Phase 1 with level.wad, tough.deh");
  const checked = await command([mod], "check", "--file", mod.name);
  const warnings = [...checked.stdout.matchAll(/^warning: (Été.+)$/gm)].map(([, line]) => line);
  await page.locator("#warnings").waitFor();
  assert.ok(warnings.length > 0);
  assert.deepEqual(
    (await page.locator("#warnings li").allInnerTexts()).filter((line) => line.startsWith("Été")),
    warnings,
  );
  await screenshot(page, "files-shelf");

  const posted = () => sent.filter((request) => request.method() !== "GET");
  const edgeSteps = posted().length;
  assert.ok(edgeSteps > 0, "no request was seen");
  assert.ok(
    posted().every((request) => request.url().endsWith("/v1/step") && request.postDataBuffer().length < 8000),
  );
  await page.keyboard.down("KeyW");
  await tics(page, 10);
  await page.keyboard.up("KeyW");
  await page.keyboard.press("KeyP");
  const saved = await until(page, (game) => game.interface.paused && game.settled);
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Save here" }).first().click();
  await page.click("#tab-play");
  await page.click("#start");
  await until(page, (game) => game.map === "E2M3" && !game.interface.paused);

  await arrive(page, () => page.reload());
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Load" }).first().click();
  const loaded = await until(page, (game) => game.interface.paused);
  assert.deepEqual(loaded.players, saved.players);
  assert.equal(posted().length, edgeSteps);
  const asked = sent.slice(await replaced).map((request) => request.url());
  assert.deepEqual(asked.filter((url) => url.includes("/v1/lumps/")), []);

  // The command makes the same game of the same file.
  const save = await downloaded(page, page.getByRole("button", { name: "Export" }).first());
  await among([mod], async (folder) => {
    const server = await serve(["--file", join(folder, mod.name)]);
    t.after(() => server.stop());
    assert.deepEqual(
      (await stepJson(server.url, { state: JSON.parse(save.buffer).state })).players[0].x,
      saved.players[0].x,
    );
  });

  await page.click("#tab-play");
  await page.click("#copy-link");
  await page.locator("#link").waitFor();
  const link = await page.inputValue("#link");
  await page.click("#tab-files");
  const home = await arrive(page, () => page.locator("#shelf li").first().getByRole("button").click());
  assert.deepEqual([home.map, home.local], ["E1M4", false]);
  await choose(page, file(save.name, save.buffer));
  await page
    .locator(".toast", { hasText: "other game data (Freedoom: Phase 1 with level.wad, tough.deh)" })
    .waitFor();
  assert.equal(await page.locator("#slots .empty").count(), 6);

  // A link finds its game on the shelf, and elsewhere waits for its files.
  await arrive(page, () => page.goto(link));
  await page.waitForURL(/game=/);
  await panelsLoaded(page);
  await until(page, (game) => game.map === "E2M3" && game.interface.paused);
  const friend = await open(t, the.browser, link);
  await friend.locator(".toast", { hasText: "Freedoom: Phase 1 with level.wad, tough.deh" }).waitFor();
  await arrive(friend, () => choose(friend, [level, patch, file("level.txt", "Have fun")]));
  assert.deepEqual((await until(friend, (game) => game.interface.paused)).players, saved.players);
});

test("a PWAD for the other game says which IWAD to add, waits for it, and can be removed", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  await page.evaluate(
    (bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "sequel.wad"));
      document.getElementById("glass").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    [...sequel.buffer],
  );
  await page.getByText("sequel.wad needs an IWAD for Doom II. Add freedoom2.wad").waitFor();
  await screenshot(page, "files-needs-iwad");
  assert.equal((await arrive(page, () => choose(page, phase2))).map, "MAP05");
  const address = page.url();

  // The IWAD is kept, so the next PWAD needs none.
  const next = file("next.wad", pwad(moved(lumps, "E1M1", "MAP09")));
  assert.equal((await arrive(page, () => choose(page, next))).map, "MAP09");
  await page.click("#tab-files");
  await page.locator("#shelf li", { hasText: "sequel.wad" }).getByRole("button", { name: "Remove" }).click();
  await page.locator("dialog").getByRole("button", { name: "Remove" }).click();
  await page.locator("#shelf li", { hasText: "sequel.wad" }).waitFor({ state: "detached" });
  assert.equal((await arrive(page, () => page.reload())).map, "MAP09");
  assert.equal((await arrive(page, () => page.goto(address))).map, "E1M1");
  await page.locator(".toast", { hasText: "not on this browser's shelf" }).waitFor();
});

test("what cannot be played gets the command's own words, and the game goes on", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  const things = moved(lumps, "E1M1", "E1M1");
  for (const given of [
    file("empty.wad", ""),
    file("page.wad", "<!doctype html><p>Not found"),
    file("<b>cut.wad", level.buffer.subarray(0, 1000)),
    file("cut.zip", mod.buffer.subarray(0, 1000)),
    file("mod.pk3", mod.buffer),
    file("hexen.wad", pwad([...things, ["BEHAVIOR", "ACS"]])),
    file("nobody.wad", pwad(things.with(1, ["THINGS", ""]))),
    file("dead-end.wad", pwad([...things, ...moved(lumps, "E1M1", "E1M2").with(1, ["THINGS", ""])])),
    file("garbled.wad", pwad([...things, ["UMAPINFO", "map E1M1 {"]])),
  ]) {
    assert.equal(await refusal(page, given), await commandsRefusal(given, phase1));
  }
  for (const missing of [{ status: 404 }, { status: 403 }, { contentType: "text/html", body: "<!doctype html>" }]) {
    await page.context().route("**/iwad.wad", (route) => route.fulfill(missing));
    assert.match(await refusal(page, level), /needs an IWAD for Doom\. Add freedoom1\.wad/);
  }
  await page.keyboard.press("KeyW");
  assert.deepEqual([(await tics(page, 5)).map, await page.locator("#shelf li").count()], ["E1M1", 1]);
});

const corpus = process.env.EDGEDOOM_CORPUS;
test(
  "the corpus's unplayable files fare as in the command",
  { skip: !corpus && "needs EDGEDOOM_CORPUS" },
  async (t) => {
    const folder = join(corpus, "unplayable");
    const page = await open(t, the.browser, the.url);
    await arrive(page, () => choose(page, phase2));
    const names = readdirSync(folder).filter((name) => /\.(wad|zip)$/.test(name));
    assert.ok(names.length >= 5);
    for (const name of names) {
      const given = file(name, readFileSync(join(folder, name)));
      const { stdout, stderr } = await command([given], "replay", "NODEMO", "--file", name);
      const refused = new RegExp(`^error: (${name}.+)$`, "m").exec(stderr);
      t.diagnostic(`${name}: ${refused?.[1] ?? "plays"}${stdout}`);
      if (refused) {
        const [address, before] = [page.url(), await status(page)];
        assert.equal(await refusal(page, given), `${refused[1]}.`);
        await page.keyboard.press("KeyW");
        assert.deepEqual([page.url(), (await tics(page, 5)).map], [address, before.map]);
      } else {
        await arrive(page, () => choose(page, given));
        await page.locator("#shelf li").first().waitFor({ state: "attached" });
        const own = (lines) => lines.filter((line) => line.startsWith(name));
        const warnings = [...stderr.matchAll(/^warning: (.+)$/gm)].map(([, line]) => line);
        assert.deepEqual(own(await page.locator("#warnings li").allTextContents()), own(warnings));
      }
    }
  },
);

test("a save that is chosen together with its WAD is imported there", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?nomonsters`);
  await arrive(page, () => choose(page, level));
  // Its warning opens the Files panel.
  await page.locator("#warnings").waitFor();
  await tics(page, 2);
  await page.click("#tab-saves");
  await page.getByRole("button", { name: "Save here" }).first().click();
  const { name, buffer } = await downloaded(page, page.getByRole("button", { name: "Export" }).first());
  await page.close();

  const friend = await open(t, the.browser, the.url);
  await arrive(friend, () => choose(friend, [file(name, buffer), level]));
  await friend.locator(".toast", { hasText: "Imported “E2M3”" }).waitFor();
  assert.equal(await friend.locator(".slot strong").first().textContent(), "E2M3");
});

test("neither a dismissed demo nor a place in the address follows the player to another WAD", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?map=E1M1&nomonsters`);
  const [{ x, y }] = (await status(page)).players;
  await arrive(page, () => page.goto(`${the.url}/?map=E1M1&nomonsters&at=${x >> 16},${y >> 16}`));
  // One runs into a wall all the way, swaying as a hand on a mouse does, and the other is of a map that the game lacks.
  const moves = Array.from({ length: 2000 }, (_, tic) => [50, 0, Math.round(5 * Math.cos(tic / 4)) & 255, 0]).flat();
  const demo = (map) => file("lost.lmp", [109, 2, 1, map, 0, 0, 0, 1, 0, 1, 0, 0, 0, ...moves, 0x80]);
  for (const [map, warning, wad] of [
    [1, "#results .warning", level],
    [12, "#file-news[data-kind=trouble]", file("other.wad", pwad(moved(lumps, "E1M3", "E2M3")))],
  ]) {
    await choose(page, demo(map));
    await page.locator(warning).waitFor();
    await page.keyboard.press("Escape");
    await page.locator(warning).waitFor({ state: "hidden" });
    assert.equal((await arrive(page, () => choose(page, wad))).map, "E2M3");
    await page.locator("#shelf em").waitFor({ state: "attached" });
    assert.equal(await page.locator("#demos li").count(), 0);
    assert.doesNotMatch(page.url(), /at=/);
  }
});

test("an embedded page says why a file cannot play, and plays on", async (t) => {
  const page = await open(t, the.browser, `${the.url}/?embed&map=E1M1&nomonsters`, PHONE);
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["<!doctype html>"], "page.wad"));
    document.getElementById("glass").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await page.locator(".toast", { hasText: "This cannot be opened: page.wad: " }).waitFor();
  await screenshot(page, "embed-refused");
  await page.keyboard.press("KeyW");
  await tics(page, 3);
});
