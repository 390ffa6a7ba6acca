// The choice of a frame's size, on simulated links and devices.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TIC_MS } from "../../src/api/model.js";
import { Flow } from "../../src/net/flow.js";
import { DeviceGauge } from "../../src/picture/device-gauge.js";
import { LinkGauge } from "../../src/picture/link-gauge.js";
import { CLASSIC, pixelsOf, rowsOf, sizesFor } from "../../src/picture/sizes.js";
import { seeded } from "./simulation.js";

const WINDOW = { width: 1600, height: 900 };

test("every size is one that the function draws, within the ceiling, and each is larger than the last", () => {
  const random = seeded(1);
  for (let round = 0; round < 3000; round++) {
    const box = { width: Math.floor(5000 * random() ** 2), height: Math.floor(3000 * random() ** 2) };
    const most = round % 3 ? 64_000 + Math.floor(2_240_000 * random() ** 2) : 64_000;
    const sizes = sizesFor(box, most);
    const about = JSON.stringify({ box, most, sizes });
    assert.ok(sizes.length > 0, about);
    sizes.forEach((size, at) => {
      const { width, height, aspect } = size;
      assert.ok([width, height, ...aspect].every(Number.isInteger) && width >= 64 && height >= 40, about);
      assert.ok(pixelsOf(size) <= most && 9 * aspect[0] <= 24 * aspect[1] && 9 * aspect[1] <= 24 * aspect[0], about);
      assert.ok(at === 0 || rowsOf(size) > rowsOf(sizes[at - 1]), about);
    });
    if (most === 64_000) assert.deepEqual(sizes.at(-1), CLASSIC, about);
  }
});

/** The page's flow and gauge on a link whose Mbit/s may change. Gives each frame that was shown. */
function onLink({ mbit, rtt, seconds, most = 64_000, seed = 1 }) {
  const [gauge, flow, random] = [new LinkGauge(35), new Flow({ lanes: 32 }), seeded(seed)];
  gauge.ladder.sizes = sizesFor(WINDOW, most);
  const [arrivals, frames] = [[], []];
  let [free, asked, busy] = [0, 0, 1];
  for (let now = 0; now < seconds * 1000; now++) {
    // Some rooms take half as many bytes again as others.
    if (now % 4000 === 0) busy = 0.8 + 0.4 * random();
    const [tic, { size }] = [Math.floor(now / TIC_MS), gauge.ladder];
    const bytes = 1500 + 14_000 * busy * (pixelsOf(size) / 64_000) ** 0.75;
    const cross = () => (free = Math.max(free, now) + (bytes * 8) / (mbit(now / 1000) * 1000)) + rtt;
    if (tic > asked && flow.sendTime() <= now) {
      const request = { tic: (asked = tic), size, bytes, sent: now, time: cross() };
      flow.sent(request, now);
      arrivals.push(request);
      if (gauge.wantsProbe(now)) arrivals.push({ sent: now, time: cross() });
    }
    while (arrivals[0]?.time <= now) {
      const request = arrivals.shift();
      const roundTrip = now - request.sent;
      if (!request.size) {
        gauge.probed(roundTrip, now);
        continue;
      }
      flow.answered(request, now);
      frames.push({ second: now / 1000, rows: rowsOf(request.size) });
      if (request.size === gauge.ladder.size) gauge.shown({ ...request, roundTrip }, now);
    }
  }
  return frames;
}

const changes = (frames) => frames.filter(({ rows }, at) => at > 0 && rows !== frames[at - 1].rows).length;
const rate = (frames, from, to) => frames.filter(({ second }) => second >= from && second < to).length / (to - from);

// The smallest frames need 1.1 Mbit/s.
test("on a narrow link frames get smaller and not slower, and then stay as they are", () => {
  for (const [seed, mbit] of [1.25, 1.5, 2, 3].entries()) {
    for (const rtt of [5, 100]) {
      const frames = onLink({ mbit: () => mbit, rtt, seconds: 120, seed });
      const about = `${mbit} Mbit/s, ${rtt} ms: ${rate(frames, 10, 120)} a second, ${changes(frames)} changes`;
      assert.ok(rate(frames, 10, 120) >= 31 && frames.at(-1).rows < 200 && changes(frames) <= 4, about);
    }
  }
});

test("a long round trip alone leaves the size as it is", () => {
  const frames = onLink({ mbit: () => 50, rtt: 300, seconds: 60 });
  assert.deepEqual([changes(frames), rate(frames, 10, 60) >= 34], [0, true]);
});

test("frames grow when there is room, as far as the ceiling", () => {
  const recovering = onLink({ mbit: (second) => (second < 20 ? 1.5 : 30), rtt: 40, seconds: 60 });
  assert.deepEqual([recovering.find(({ second }) => second > 15).rows < 200, recovering.at(-1).rows], [true, 200]);
  const roomy = onLink({ mbit: () => 100, rtt: 20, seconds: 30, most: 854 * 480 });
  assert.deepEqual([roomy.at(-1).rows, rate(roomy, 5, 30) >= 34], [rowsOf(sizesFor(WINDOW, 854 * 480).at(-1)), true]);
});

/** A device that takes so many milliseconds for a million pixels, with a display of 60 Hz. */
function onDevice(cost, seconds) {
  const [gauge, random, frames] = [new DeviceGauge(), seeded(2), []];
  gauge.ladder.sizes = sizesFor(WINDOW, 1920 * 1200).filter((size) => rowsOf(size) >= 200);
  for (let now = 0; now < seconds * 1000; ) {
    const { size } = gauge.ladder;
    const taken = (1 + (cost(now / 1000) * pixelsOf(size)) / 1e6) * (0.9 + 0.2 * random());
    gauge.drawn(now, taken);
    frames.push({ second: now / 1000, rows: rowsOf(size) });
    now += (Math.ceil((taken * 60) / 1000) * 1000) / 60;
  }
  return frames;
}

test("a device gets the sharpest size that it keeps up with", () => {
  const rows = [4, 20, 60].map((cost) => {
    const frames = onDevice(() => cost, 60);
    assert.ok(rate(frames, 5, 60) > 58 && changes(frames) <= 3, `${cost} ms: ${changes(frames)} changes`);
    return frames.at(-1).rows;
  });
  assert.ok(rows[0] === 900 && rows[1] < 900 && rows[2] < rows[1], `${rows}`);
  assert.equal(onDevice((second) => (second < 10 ? 40 : 2), 40).at(-1).rows, 900);
});
