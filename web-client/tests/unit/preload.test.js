import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const CLIENT = new URL("../../", import.meta.url);

test("index.html preloads just the modules that the first frame needs", () => {
  const named = (file, pattern) =>
    [...readFileSync(new URL(file), "utf8").matchAll(pattern)].map(([, path]) => new URL(path, file).href);
  const needed = new Set([new URL("src/main.js", CLIENT).href]);
  for (const module of needed) for (const next of named(module, /^import [^;]*"(.+)";/gm)) needed.add(next);
  const loaded = named(new URL("index.html", CLIENT), /(?:modulepreload" href|module" src)="(.+?)"/g);
  assert.deepEqual(loaded.sort(), [...needed].sort());
});
