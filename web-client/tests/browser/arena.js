// A map in which everyone can see everyone: one square yard, as E1M1.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./harness.js";

const HALF = 192;
const NONE = -1;

/** Numbers as 16 bits, and names as 8 bytes. */
const record = (...fields) =>
  Buffer.concat(
    fields
      .flat(2)
      .map((field) =>
        typeof field === "string"
          ? Buffer.from(field.padEnd(8, "\0"))
          : Buffer.from(Int16Array.of(field).buffer),
      ),
  );

function lumps() {
  const spots = [
    [-120, -120, 45],
    [120, 120, 225],
    [-120, 120, 315],
    [120, -120, 135],
  ];
  const starts = spots.flatMap((spot, seat) => [
    [...spot, seat + 1, 7],
    [...spot, 11, 7],
  ]);
  // Clockwise from the top, so that the first three walls are the right half's.
  const corners = [
    [0, HALF],
    [HALF, HALF],
    [HALF, -HALF],
    [0, -HALF],
    [-HALF, -HALF],
    [-HALF, HALF],
  ];
  const walls = corners.map((_, wall) => [wall, (wall + 1) % corners.length]);
  const angles = [0, -0x4000, -0x8000, -0x8000, 0x4000, 0];
  const blocks = 4 * 4;
  return {
    E1M1: record(),
    THINGS: record(starts),
    LINEDEFS: record(walls.map((ends) => [...ends, 1, 0, 0, 0, NONE])),
    SIDEDEFS: record(0, 0, "-", "-", "STARTAN3", 0),
    VERTEXES: record(corners),
    SEGS: record(walls.map((ends, wall) => [...ends, angles[wall], wall, 0, 0])),
    SSECTORS: record([3, 0], [3, 3]),
    NODES: record([0, -HALF, 0, 2 * HALF], [HALF, -HALF, 0, HALF], [HALF, -HALF, -HALF, 0], [0x8000, 0x8001]),
    SECTORS: record(0, 128, "FLOOR4_8", "F_SKY1", 208, 0, 0),
    REJECT: Buffer.alloc(1),
    // Every block has the one list, of all the walls.
    BLOCKMAP: record([-HALF - 8, -HALF - 8, 4, 4], Array(blocks).fill(4 + blocks), [
      0,
      0,
      1,
      2,
      3,
      4,
      5,
      NONE,
    ]),
  };
}

/** Writes it as a PWAD, and gives the flags that load it. */
export function arena() {
  const int32s = (...values) => Buffer.from(Int32Array.from(values).buffer);
  const all = Object.entries(lumps());
  let end = 12;
  const directory = all.map(([name, { length }]) =>
    Buffer.concat([int32s((end += length) - length, length), record(name)]),
  );
  mkdirSync(join(ROOT, "target"), { recursive: true });
  const path = join(ROOT, "target/arena.wad");
  writeFileSync(
    path,
    Buffer.concat([
      Buffer.from("PWAD"),
      int32s(all.length, end),
      ...all.map(([, data]) => data),
      ...directory,
    ]),
  );
  return ["--file", path];
}
