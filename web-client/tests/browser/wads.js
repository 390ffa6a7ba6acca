// Game data and demos for the tests, cut from the installed Freedoom, and what other programs say of them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { gzipSync } from "node:zlib";
import { BINARY } from "./harness.js";

/** As Playwright's `setInputFiles` takes it. */
export const file = (name, contents) => ({
  name,
  buffer: Buffer.from(contents),
  mimeType: "application/octet-stream",
});

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** Runs `work` in a new folder that holds these files. */
export async function among(files, work) {
  const folder = mkdtempSync(join(tmpdir(), "edgedoom-"));
  try {
    for (const { name, buffer } of files) writeFileSync(join(folder, name), buffer);
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What the command prints, run among these files. */
export function command(files, ...args) {
  return among(files, (cwd) => spawnSync(BINARY, args, { cwd, encoding: "utf8" }));
}

export function iwadPath(name) {
  return /^loaded (.+)$/m.exec(spawnSync(BINARY, ["check", "--iwad", name], { encoding: "utf8" }).stdout)[1];
}

/** A WAD's lumps, as pairs of a name and bytes. */
export function lumpsOf(wad) {
  return Array.from({ length: wad.readUInt32LE(4) }, (_, index) => {
    const entry = wad.subarray(wad.readUInt32LE(8) + 16 * index);
    const start = entry.readUInt32LE(0);
    return [
      entry.toString("latin1", 8, 16).replace(/\0.*/s, ""),
      wad.subarray(start, start + entry.readUInt32LE(4)),
    ];
  });
}

export function pwad(lumps) {
  let at = 12;
  const entries = lumps.map(([name, { length }]) =>
    Buffer.concat([words((at += length) - length, length), Buffer.from(name.padEnd(8, "\0"))]),
  );
  const contents = lumps.map(([, bytes]) => Buffer.from(bytes));
  return Buffer.concat([Buffer.from("PWAD"), words(lumps.length, at), ...contents, ...entries]);
}

/** The lumps of the map `from`, as the map `to`. */
export function moved(lumps, from, to) {
  const marker = lumps.findIndex(([name]) => name === from);
  return [[to, ""], ...lumps.slice(marker + 1, marker + 11)];
}

export function zip(files) {
  const [entries, listing] = [[], []];
  for (const { name, buffer } of files) {
    // A gzip file is a header, the deflated bytes and their checksum.
    const packed = gzipSync(buffer);
    const [data, path] = [packed.subarray(10, -8), Buffer.from(name)];
    const sizes = words(data.length, buffer.length, path.length);
    const fields = Buffer.concat([
      Buffer.from([20, 0, 0, 8, 8, 0, 0, 0, 33, 0]),
      packed.subarray(-8, -4),
      sizes,
    ]);
    const offset = words(Buffer.concat(entries).length);
    listing.push(Buffer.from("PK\x01\x02\x14\0"), fields, Buffer.alloc(10), offset, path);
    entries.push(Buffer.from("PK\x03\x04"), fields, path, data);
  }
  const [front, back] = [entries, listing].map((parts) => Buffer.concat(parts));
  const end = [
    Buffer.from("PK\x05\x06"),
    words(0, files.length * 0x10001, back.length, front.length),
    Buffer.alloc(2),
  ];
  return Buffer.concat([front, back, ...end]);
}

/** A demo of Doom's episode and map, in which one player runs, turns, shoots and uses at random. */
export function randomDemo(episode, map, tics, seed = 1) {
  const below = (bound) => Math.floor(((seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff) * bound);
  let held = [0, 0, 0, 0];
  const cmds = Array.from({ length: tics }, () => {
    if (below(12) === 0) held = [50, [0, 0, 40, -40][below(4)], below(2) * (below(13) - 6), below(3) ? 0 : 1];
    return held.with(3, held[3] | (below(15) ? 0 : 2));
  });
  return Buffer.from([109, 3, episode, map, 0, 0, 0, 0, 0, 1, 0, 0, 0, ...cmds.flat(), 0x80]);
}

/** Where dsda-doom, an independent engine, has each player after a demo's tic, which must not be its last. */
export function placesInDsda(iwad, demo, tic, mods = []) {
  return among([file("demo.lmp", demo), ...mods], (cwd) => {
    const PATH = [process.env.PATH, "/usr/games"].join(delimiter);
    const env = { PATH, HOME: cwd, SDL_VIDEODRIVER: "dummy", SDL_AUDIODRIVER: "dummy" };
    const args = ["-iwad", iwad, "-fastdemo", "demo.lmp", "-nodraw", "-nosound", "-export_ghost", "ghost"];
    for (const { name } of mods) args.push(name.endsWith(".wad") ? "-file" : "-deh", name);
    assert.ifError(spawnSync("dsda-doom", args, { cwd, env }).error);
    const numbers = new Int32Array(new Uint8Array(readFileSync(join(cwd, "ghost.gst"))).buffer).subarray(2);
    const places = [];
    for (let at = 0; at < numbers.length; at += 9) {
      const [x, y, z, angle, , , , , when] = numbers.subarray(at, at + 9);
      if (when === tic) places.push({ x, y, z, angle: angle >>> 0 });
    }
    return places;
  });
}
