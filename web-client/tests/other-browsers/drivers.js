// Firefox and WebKitGTK behind the few calls that the tests need. Playwright drives only its own builds of
// them, so Firefox is reached over WebDriver BiDi, and WebKit through its WebDriver server.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";
import { Builder, By, Key } from "selenium-webdriver";
import { PATIENCE_MS } from "../browser/harness.js";
import { eventually, start } from "./desktop.js";

/**
 * One window, in a new profile. Keys and clicks are the browser's own, so they count as gestures.
 * @typedef {object} Window
 * @property {string} version
 * @property {(url: string) => Promise<unknown>} goto
 * @property {() => Promise<unknown>} reload
 * @property {(run: Function, ...args: unknown[]) => Promise<any>} evaluate
 * @property {(selector: string) => Promise<unknown>} click
 * @property {(key: string) => Promise<unknown>} down a character, or a name such as "Enter"
 * @property {(key: string) => Promise<unknown>} up
 * @property {() => Promise<string>} screenshot a PNG in base64
 * @property {() => Promise<unknown>} close
 */

/** @returns {Promise<Window>} */
async function firefox(env) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = ["firefox-esr", "firefox"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = paths.find(existsSync) ?? assert.fail("run `scripts/install.sh browsers`");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    env,
    headless: false,
    defaultViewport: { width: 1280, height: 760 },
    timeout: PATIENCE_MS,
  });
  const [page] = await browser.pages();
  page.setDefaultTimeout(PATIENCE_MS);
  return {
    version: await browser.version(),
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    evaluate: (run, ...args) => page.evaluate(run, ...args),
    click: (selector) => page.click(selector),
    down: (key) => page.keyboard.down(key),
    up: (key) => page.keyboard.up(key),
    screenshot: () => page.screenshot({ encoding: "base64" }),
    close: () => browser.close(),
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** @returns {Promise<Window>} */
async function webkit(env) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = await start("WebKitWebDriver", [`--port=${port}`], { env });
  await eventually(() => fetch(`${url}/status`).catch(() => null), "WebKitWebDriver");
  const driver = await new Builder()
    .disableEnvironmentOverrides()
    .usingServer(url)
    .withCapabilities({ browserName: "MiniBrowser" })
    .build();
  await driver.manage().window().setRect({ width: 1280, height: 860 });
  const named = (key) => ({ Enter: Key.RETURN, ArrowLeft: Key.ARROW_LEFT })[key] ?? (key.length > 1 ? Key[key.toUpperCase()] : key);
  return {
    version: `WebKitGTK ${(await driver.getCapabilities()).getBrowserVersion()}`,
    goto: (address) => driver.get(address),
    reload: () => driver.navigate().refresh(),
    evaluate: (run, ...args) => driver.executeScript(run, ...args),
    click: (selector) => driver.findElement(By.css(selector)).click(),
    down: (key) => driver.actions().keyDown(named(key)).perform(),
    up: (key) => driver.actions().keyUp(named(key)).perform(),
    screenshot: () => driver.takeScreenshot(),
    close: () => driver.quit().finally(server.stop),
  };
}

export const BROWSERS = { firefox, webkit };
