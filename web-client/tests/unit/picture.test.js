// The choice of a frame's size, on simulated links and devices.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TIC_MS } from "../../src/api/model.js";
import { Flow } from "../../src/net/flow.js";
import { DeviceGauge } from "../../src/picture/device-gauge.js";
import { LinkGauge } from "../../src/picture/link-gauge.js";
import { CLASSIC, median, pixelsOf, rowsOf, sizesFor } from "../../src/picture/sizes.js";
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

/**
 * The page's flow and gauge on a link whose Mbit/s may change, and is the same each way. Gives each frame that was
 * shown. The sizes are those of a fight in Freedoom.
 */
function onLink({ mbit, rtt, path = () => rtt, jitter = 0, loss = 0, downloads = 0, seconds, lanes = 32, state = 1200, most = 64_000, seed = 1 }) {
  const [gauge, random] = [new LinkGauge({ maxFps: 35, lanes }), seeded(seed)];
  const flow = new Flow({
    lanes,
    get spacing() {
      return gauge.spacing(false);
    },
    get slack() {
      return gauge.slack;
    },
  });
  gauge.sizes = sizesFor(WINDOW, most);
  const [arrivals, frames, free] = [[], [], { up: 0, down: 0 }];
  let [asked, busy] = [0, 1];
  for (let now = 0; now < seconds * 1000; now++) {
    // Some rooms take half as many bytes again as others.
    if (now % 4000 === 0) busy = 0.8 + 0.4 * random();
    // A JPEG's bytes also swing as the player turns.
    const swing = 1 + 0.3 * Math.sin(now / 300);
    const tic = Math.floor(now / TIC_MS);
    const cross = (way, time, bytes) => (free[way] = Math.max(free[way], time) + ((bytes + 300) * 8) / (mbit(now / 1000) * 1000));
    if (downloads && now % 5000 === 0) cross("down", now, downloads);
    if (tic > asked && flow.sendTime() <= now) {
      const pixels = pixelsOf(gauge.size) / 64_000;
      const quality = gauge.quality(pixels);
      const bytes = busy * (quality ? 3600 * swing * pixels * (quality < 50 ? quality / 50 : (2 - quality / 50) ** -0.85) : 13_000 * pixels ** 0.75);
      const [up, down] = [state + 150, bytes + 400 + (tic % 8 ? 0 : state)];
      const time = cross("down", cross("up", now, up + 300), down) + path(now / 1000) + (jitter + 3) * random() + (random() < loss ? rtt : 0);
      const request = { tic: (asked = tic), rows: rowsOf(gauge.size), time, sent: now, up, down, view: { bytes, quality, pixels } };
      flow.sent(request, now);
      arrivals.splice(arrivals.findLastIndex((other) => other.time <= time) + 1, 0, request);
    }
    while (arrivals[0]?.time <= now) {
      const request = arrivals.shift();
      flow.answered(request, now);
      gauge.answered(request, now);
      frames.push({ second: now / 1000, rows: request.rows, quality: request.view.quality, queue: now - request.sent - path(now / 1000) });
    }
  }
  return frames;
}

const changes = (frames) => frames.filter(({ rows }, at) => at > 0 && rows !== frames[at - 1].rows).length;
const rate = (frames, from, to) => frames.filter(({ second }) => second >= from && second < to).length / (to - from);
const sorted = (frames, key) => frames.map((frame) => frame[key]).sort((a, b) => a - b);

test("on a narrow link the view loses quality, then frames, and little stands in a queue", () => {
  for (const [seed, [mbit, fps, quality]] of [[0.5, 20, 16], [0.75, 29, 16], [1.5, 34, 40], [3, 34, 70]].entries()) {
    for (const rtt of [5, 40, 100, 250]) {
      const frames = onLink({ mbit: () => mbit, rtt, seconds: 90, seed }).filter(({ second }) => second >= 8);
      const [qualities, queues] = [sorted(frames, "quality"), sorted(frames, "queue")];
      const [usual, bad] = [0.5, 0.95].map((share) => queues[Math.floor(share * queues.length)]);
      const found = { mbit, rtt, fps: rate(frames, 8, 90), quality: median(qualities), usual, bad };
      // A reply fills the link until the next, and its request takes time too.
      const crossing = 1000 / found.fps + (1950 * 8) / (mbit * 1000);
      assert.ok(found.fps >= fps && found.quality >= quality && usual < crossing + 20, JSON.stringify(found));
      // A rise that the link cannot carry is found out a round trip later.
      assert.ok(bad < crossing + 80 + rtt / 4, JSON.stringify(found));
      assert.deepEqual([changes(frames), qualities[0] > 0], [0, true]);
    }
  }
});

test("where the state fills the way up, there are fewer frames and not a longer queue", () => {
  const frames = onLink({ mbit: () => 1, rtt: 60, state: 8000, seconds: 60 }).filter(({ second }) => second >= 10);
  const found = { fps: rate(frames, 10, 60), queue: median(sorted(frames, "queue")), quality: median(sorted(frames, "quality")) };
  assert.ok(found.fps > 11 && found.queue < 200 && found.quality > 50, JSON.stringify(found));
});

test("a long round trip, jitter or too few connections leave the picture exact", () => {
  for (const link of [{ rtt: 300 }, { rtt: 70, jitter: 20 }, { rtt: 300, jitter: 30, lanes: 6 }]) {
    const frames = onLink({ ...link, mbit: () => 50, seconds: 60 });
    const lossy = frames.filter(({ quality }) => quality).length;
    assert.ok(lossy === 0 && rate(frames, 10, 60) >= (link.lanes ? 18 : 34), JSON.stringify({ link, lossy, fps: rate(frames, 10, 60) }));
  }
});

test("a download now and then costs its own time on the link and no more", () => {
  const frames = onLink({ mbit: () => 0.5, rtt: 40, downloads: 30_000, seconds: 60 });
  assert.ok(rate(frames, 10, 60) >= 19, `${rate(frames, 10, 60)}`);
});

test("a path that grows longer is not taken for a link that keeps narrowing", () => {
  const frames = onLink({ mbit: () => 1.5, path: (second) => (second < 20 ? 40 : 160), seconds: 60 });
  const later = frames.filter(({ second }) => second > 35);
  assert.ok(rate(frames, 20, 60) >= 33 && median(sorted(later, "quality")) >= 40, `${rate(frames, 20, 60)}, ${median(sorted(later, "quality"))}`);
});

test("wild jitter and late replies are taken neither for a link that keeps narrowing nor for a wide one", () => {
  for (let seed = 1; seed < 5; seed++) {
    const frames = onLink({ mbit: () => 0.75, rtt: 400, jitter: 200, loss: 0.1, seconds: 90, seed }).filter(({ second }) => second > 20);
    const found = { fps: rate(frames, 20, 90), queue: median(sorted(frames, "queue")), quality: median(sorted(frames, "quality")) };
    assert.ok(found.fps >= 17 && found.queue < 260 && found.quality < 40, JSON.stringify(found));
  }
});

test("the picture is exact again when there is room, and grows as far as the ceiling", () => {
  const recovering = onLink({ mbit: (second) => (second < 20 ? 1.5 : 30), rtt: 40, seconds: 60 });
  assert.ok(recovering.find(({ second }) => second > 15).quality > 0);
  assert.ok(recovering.findLast(({ quality }) => quality).second < 40);
  const roomy = onLink({ mbit: () => 100, rtt: 20, seconds: 30, most: 854 * 480 });
  assert.deepEqual([roomy.at(-1).rows, rate(roomy, 5, 30) >= 34], [rowsOf(sizesFor(WINDOW, 854 * 480).at(-1)), true]);
  const bounded = onLink({ mbit: () => 10, rtt: 20, seconds: 120, most: 1920 * 1080 }).filter(({ second }) => second > 10);
  assert.ok(changes(bounded) <= 8 && rate(bounded, 10, 120) >= 33, `${changes(bounded)} changes, ${rate(bounded, 10, 120)}`);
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
