// Real servers and a real Chromium for the browser tests.
//
// Tests wait for things to happen in the game, never for time to pass, so a slow machine only makes
// them slower. EDGEDOOM_BIN and CHROMIUM name other programs than the usual ones, and PATIENCE_MS makes
// a failing test give up sooner.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const BINARY = process.env.EDGEDOOM_BIN ?? join(ROOT, "target/release/edgedoom");
/** Only a test that has already failed waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** Where this process's servers keep their rooms. */
const STATE = mkdtempSync(join(tmpdir(), "edgedoom-state-"));
process.once("exit", () => rmSync(STATE, { recursive: true, force: true, maxRetries: 5 }));

/**
 * Starts `edgedoom serve` on a free port of loopback.
 * @param {string[]} [args]
 * @returns {Promise<{url: string, port: number, stop: (signal?: string) => Promise<void>}>}
 */
export async function serve(args = [], { host = "127.0.0.1", port = 0, env = {} } = {}) {
  const options = { env: { ...process.env, XDG_STATE_HOME: STATE, ...env } };
  const child = spawn(BINARY, ["serve", "--addr", `${host}:${port}`, ...args], options);
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  child.once("exit", () => process.off("exit", kill));
  let output = "";
  const url = await new Promise((resolve, reject) => {
    const read = (chunk) => {
      output = (output + chunk).slice(-8192);
      const found = /Play at (https?:\/\/[\d.]+:\d+)\D/.exec(output);
      if (found) resolve(found[1]);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.once("error", (error) => reject(new Error(`${error.message}: run \`make build\` first`)));
    child.once("close", () => reject(new Error(`edgedoom serve ended:\n${output}`)));
  });
  return {
    url,
    port: Number(new URL(url).port),
    async stop(signal = "SIGKILL") {
      if (child.exitCode === null && child.kill(signal)) await once(child, "exit");
    },
  };
}

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  return process.env.CHROMIUM ?? found ?? assert.fail("install Chromium, or name it in CHROMIUM");
}

/**
 * @param {string[]} [args]
 * @param {string[]} [quic] WebTransport works with QUIC disabled, but Chromium then ignores its flags for it
 */
export function launch(args = [], quic = ["--disable-quic"]) {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", ...quic, "--disable-background-networking", ...args],
  });
}

/**
 * A blank page in a profile of its own. It is closed when the test ends, and fails the test if it
 * threw an error or broke its content security policy.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").Browser} browser
 */
export async function newPage(t, browser, device = DESKTOP) {
  const context = await browser.newContext(device);
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (line) => {
    if (line.text().includes("Content Security Policy")) faults.push(line.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

/** The same, at `url`, once it shows a frame. */
export async function open(t, browser, url, device = DESKTOP) {
  const page = await newPage(t, browser, device);
  await page.goto(url);
  await until(page, (game) => game.frames > 0);
  await panelsLoaded(page);
  return page;
}

export function panelsLoaded(page) {
  return page.locator("#panel-play:not([inert])").waitFor({ state: "attached" });
}

/** What the page shows: `{frames, tic, phase, map, players, interface, music, local}`. */
export function status(page) {
  return page.evaluate(() => globalThis.edgedoom?.status() ?? null);
}

/** Waits until `holds(status)`, and returns that status. */
export async function until(page, holds) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const game = await status(page);
    if (game && (await holds(game))) return game;
    assert.ok(Date.now() < deadline, `never saw ${holds}; last saw ${JSON.stringify(game)}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** Waits until `count` more tics have been shown. */
export async function tics(page, count) {
  const { tic } = await status(page);
  return until(page, (game) => game.tic >= tic + count);
}

/** Writes target/screenshots/NAME.png, for people to look at. */
export async function screenshot(page, name) {
  const folder = join(ROOT, "target/screenshots");
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** One step in the JSON format, which owes nothing to the page. */
export async function stepJson(url, request) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`${url}/v1/step`, { method: "POST", headers, body: JSON.stringify(request) });
  const reply = await response.json();
  assert.ok(response.ok, reply.detail);
  return reply;
}

/**
 * One server and one browser for all the tests of a file. The fields are filled before the first.
 * @param {string[]} [args] of `edgedoom serve`
 * @param {string[]} [browserArgs]
 */
export function shared(args, browserArgs) {
  const fixture = { url: "", server: null, browser: null };
  before(async () => {
    fixture.server = await serve(args);
    fixture.url = fixture.server.url;
    fixture.browser = await launch(browserArgs);
  });
  after(() => Promise.all([fixture.browser?.close(), fixture.server?.stop()]));
  return fixture;
}

/**
 * Counts headers and bodies, both ways, of every request begun before the first step is answered.
 * Call it before the page loads, and what it returns after the first frame.
 */
export function countOpening(page) {
  const early = [];
  let framed = false;
  page.on("request", (request) => framed || early.push(request));
  page.on("response", (response) => (framed ||= response.url().endsWith("/v1/step")));
  return async () => {
    const sizes = await Promise.all(early.map((request) => request.sizes().catch(() => ({}))));
    return sizes.flatMap(Object.values).reduce((sum, size) => sum + size);
  };
}
