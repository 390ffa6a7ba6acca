// Watches the canvas while frames come from the edge: how soon a turn shows, and how true the picture is.

import { setTimeout as sleep } from "node:timers/promises";
import { httpStepper } from "../../src/api/stepper.js";
import { decodeReply, encodeRequest } from "../../src/api/wire.js";
import { LayeredDecoder } from "../../src/picture/layered.js";
import { Flats } from "../../src/picture/stamps.js";
import { stepJson, until } from "./harness.js";

const [WIDTH, VIEW_ROWS] = [320, 168];

export async function takePointer(page) {
  await page.locator("#glass").click();
  await until(page, () => page.evaluate(() => Boolean(document.pointerLockElement)));
}

/** Has the mouse turn the player at `degrees(seconds)` a second, with a motion for each display frame, until the next call. */
export function steer(page, degrees) {
  return page.evaluate(async (source) => {
    const [speed, began] = [(globalThis.steering = (0, eval)(source)), performance.now()];
    // A pixel is 3.2 units of the game's mouse, and a unit is 8 of a circle's 65,536.
    const DEGREES_A_PIXEL = (3.2 * 8 * 360) / 65536;
    let [last, owed] = [began, 0];
    const move = () => {
      const now = performance.now();
      owed += (speed((now - began) / 1000) * (now - last)) / 1000 / DEGREES_A_PIXEL;
      const movementX = Math.trunc(owed);
      [last, owed] = [now, owed - movementX];
      if (movementX) document.getElementById("glass").dispatchEvent(new MouseEvent("mousemove", { movementX }));
      if (globalThis.steering === speed) requestAnimationFrame(move);
    };
    move();
  }, `(${degrees})`);
}

/**
 * The display frames and the milliseconds from an input until a quarter of the view has changed, and whether that
 * was before a frame from the edge showed the turn.
 * @param {"keydown" | "mousemove" | "pointermove"} type of the event that `act` causes
 */
export async function untilTurned(page, type, act) {
  await page.evaluate(
    ([type, width, rows]) => {
      const read = () => new Uint32Array(document.getElementById("screen").getContext("2d").getImageData(0, 0, width, rows).data.buffer);
      const angles = () => globalThis.edgedoom.status().players.map((player) => player?.angle).join();
      const watch = async (event) => {
        const [before, angle] = [read(), angles()];
        for (let frames = 1; ; frames++) {
          // A message is taken after every callback of the display frame, so after the page has drawn in it.
          await new Promise(requestAnimationFrame);
          await new Promise((resolve) => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = resolve;
            port2.postMessage(null);
          });
          const changed = read().filter((pixel, at) => pixel !== before[at]).length;
          if (changed > before.length / 4) return { frames, ms: performance.now() - event.timeStamp, early: angles() === angle };
        }
      };
      globalThis.turned = new Promise((resolve) => addEventListener(type, (event) => resolve(watch(event)), { capture: true, once: true }));
    },
    [type, WIDTH, VIEW_ROWS],
  );
  await act();
  return page.evaluate(() => globalThis.turned);
}

/** From now on, the page notes the request of each picture that it shows. */
export function notePictures(page) {
  return page.evaluate(async () => {
    const { GamePage } = await import(document.querySelector("link[href$='page/page.js']").href);
    const { paint } = GamePage.prototype;
    GamePage.prototype.paint = function (reply, ...rest) {
      globalThis.painted = reply.request;
      return paint.call(this, reply, ...rest);
    };
  });
}

/** The canvas as it is now, with what the edge would have to be asked to draw just that. */
export function sample(page) {
  return page.evaluate(() => {
    const [canvas, { layered }, { start, ...request }] = [document.getElementById("screen"), globalThis.edgedoom.status(), globalThis.painted];
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const text = (bytes) => btoa(Array.from({ length: Math.ceil(bytes.length / 8192) }, (_, at) => String.fromCharCode(...bytes.subarray(at * 8192, at * 8192 + 8192))).join(""));
    const look = layered ? Math.round(layered.angle - layered.own) : 0;
    return { pixels: text(data), state: text(start), request: JSON.parse(JSON.stringify({ ...request, look })), quality: layered?.quality ?? 0 };
  });
}

/**
 * A sample beside the exact frame from the function at `url`: the view's PSNR in dB, and how many pixels are wrong in
 * the status bar, in the weapon and messages, and in all.
 */
export async function judge(url, { pixels, state, request }) {
  const step = async (drawing) => {
    const body = encodeRequest({ ...request, start: Buffer.from(state, "base64"), ...drawing });
    return decodeReply(await httpStepper(`${url}/v1/step`).step(body));
  };
  const [exact, layered] = [await step({ frame: "indexed" }), await step({ frame: "layered" })];
  const [shown, { bytes }] = [Buffer.from(pixels, "base64"), exact.frame];
  const flat = new Uint32Array(bytes.length - 768);
  new Flats(new LayeredDecoder().decode(layered.frame.bytes)).drawOver(flat);
  const wrong = { bar: 0, flats: 0, all: 0 };
  let squares = 0;
  flat.forEach((isFlat, at) => {
    const error = [0, 1, 2].reduce((sum, part) => sum + (shown[4 * at + part] - bytes[3 * bytes[768 + at] + part]) ** 2, 0);
    const inView = at < WIDTH * VIEW_ROWS;
    if (inView) squares += error;
    if (error) [wrong.all, wrong.bar, wrong.flats] = [wrong.all + 1, wrong.bar + !inView, wrong.flats + (inView && isFlat !== 0)];
  });
  return { psnr: 10 * Math.log10((255 ** 2 * 3 * WIDTH * VIEW_ROWS) / squares), wrong, message: exact.players[0].message };
}

/**
 * States from the single-player demos of the game at `url`, in which the player has just been hurt: the first such
 * moment in each third of each demo. There the player is given every weapon, and cannot die.
 */
export async function fights(url) {
  const { assets } = await (await fetch(`${url}/v1/info`)).json();
  const states = [];
  for (const name of ["DEMO1", "DEMO2", "DEMO3", "DEMO4"]) {
    const demo = new Int8Array(await (await fetch(`${url}${assets.lumps}${name}`)).arrayBuffer());
    const [, skill, episode, map, , , , , , ...seats] = demo.subarray(0, 13);
    if (seats.filter(Boolean).length > 1) continue;
    const count = Math.floor((demo.length - 14) / 4);
    const cmds = Array.from({ length: count }, (_, tic) => demo.subarray(13 + 4 * tic, 17 + 4 * tic));
    const tics = cmds.map(([forward, side, turn, buttons]) => ({ cmds: [[forward, side, 256 * turn, buttons & 255]] }));
    let [start, third] = [{ new: { map: `E${episode}M${map}`, skill: skill + 1 } }, 0];
    for (let tic = 0; tic < count; tic += 35) {
      const { state, happenings, players } = await stepJson(url, { ...start, tics: tics.slice(tic, tic + 35), frame: "none" });
      start = { state };
      if (3 * tic < third * count || players[0].dead || !happenings.some(({ kind, player }) => kind === "damage" && player === 0)) continue;
      third = Math.floor((3 * tic) / count) + 1;
      states.push((await stepJson(url, { state, tics: [{ events: [{ text: "iddqdidfa" }] }], frame: "none" })).state);
    }
  }
  return states;
}

/** To and fro, in degrees a second. */
export const SWEEP = (seconds) => 90 * Math.sin(seconds * 3);

/** Fires and dodges, until what it returns is called. */
export async function fight(page) {
  await page.keyboard.down("KeyF");
  let going = true;
  const dancing = (async () => {
    for (let move = 0; going; move++) {
      await page.keyboard.press(["KeyA", "KeyW", "KeyD", "KeyS"][move % 4], { delay: 400 });
    }
  })();
  return async () => {
    going = false;
    await dancing;
    await page.keyboard.up("KeyF");
  };
}

/** The status before and after so long, with `each` called a few times a second meanwhile. */
export async function during(page, milliseconds, each = () => {}) {
  const stamped = () => page.evaluate(() => ({ ...globalThis.edgedoom.status(), time: performance.now() }));
  const first = await stamped();
  for (const end = performance.now() + milliseconds; performance.now() < end; ) await Promise.all([each(), sleep(250)]);
  const last = await stamped();
  const gain = (key) => last[key] - first[key];
  return { last, gain, rate: (key) => (1000 * gain(key)) / gain("time") };
}
