// Runs the synth module off the main thread. See synth/src/exports.rs for its interface.

import { fetchLump } from "./lumps.js";

/** @import { Info } from "../model.js" */
/** @typedef {{info: Info, name: string, looping: boolean, position: number, rate: number}} Tune */
/**
 * Asks for pieces of a new tune, or for more of the last.
 * @typedef {{id: number, tune?: Tune, pieces: number}} Order
 */
/**
 * Left and right samples, or null if the network failed. A tune that is over or unplayable sends nothing.
 * @typedef {{id: number, speakers: Float32Array<ArrayBuffer>[] | null}} Piece
 */
/**
 * @typedef {object} Synth
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} reserve
 * @property {(...lumpsRateLoopingSeconds: number[]) => number} start
 * @property {(frames: number) => number} render
 * @property {() => number} samples
 */

const PIECE_FRAMES = 8192;
const REFUSALS = ["", "GENMIDI is missing or cut short", "it is neither MUS nor MIDI", "it has too many tracks"];

/** @type {[WebAssembly.Module, Uint8Array | null] | undefined} */
let common;
/** @type {{name: string, lump: Uint8Array | null} | undefined} kept for pauses and rewinds */
let score;
/** @type {{id: number, synth: Synth | null}} */
let current = { id: 0, synth: null };

/** @param {MessageEvent<Order>} message */
self.onmessage = async ({ data: { id, tune, pieces } }) => {
  if (tune) {
    current = { id, synth: null };
    try {
      const synth = await begin(tune, () => current.id === id);
      if (current.id === id) current.synth = synth;
    } catch {
      send({ id, speakers: null });
    }
  }
  for (let piece = 0; piece < pieces && current.id === id && current.synth; piece++) render(id, current.synth);
};

/**
 * @param {Tune} tune
 * @param {() => boolean} wanted whether no newer tune has been ordered
 */
async function begin({ info, name, looping, position, rate }, wanted) {
  const url = info.assets.synth;
  if (!url) return null;
  const [[module, genmidi], lump] = await Promise.all([
    common ?? Promise.all([WebAssembly.compileStreaming(fetch(url)), fetchLump(info, "GENMIDI")]),
    score?.name === name ? score.lump : fetchLump(info, `D_${name}`),
  ]);
  common = [module, genmidi];
  if (!wanted()) return null;
  score = { name, lump };
  if (!lump) return null;

  const synth = /** @type {Synth} */ (new WebAssembly.Instance(module).exports);
  const places = [genmidi ?? new Uint8Array(), lump].flatMap((bytes) => {
    const address = synth.reserve(bytes.length);
    if (address === 0) throw new RangeError("no memory for the tune");
    new Uint8Array(synth.memory.buffer).set(bytes, address);
    return [address, bytes.length];
  });
  const refusal = synth.start(...places, rate, Number(looping), position);
  if (refusal === 0) return synth;
  console.warn(`The tune ${name} cannot be played: ${REFUSALS[refusal]}.`);
  return null;
}

/**
 * @param {number} id
 * @param {Synth} synth
 */
function render(id, synth) {
  const frames = synth.render(PIECE_FRAMES);
  if (frames === 0) return;
  const samples = new Int16Array(synth.memory.buffer, synth.samples(), 2 * frames);
  const [left, right] = [new Float32Array(frames), new Float32Array(frames)];
  for (let frame = 0; frame < frames; frame++) {
    left[frame] = samples[2 * frame] / 32768;
    right[frame] = samples[2 * frame + 1] / 32768;
  }
  send({ id, speakers: [left, right] });
}

/** @param {Piece} piece */
function send(piece) {
  self.postMessage(piece, { transfer: piece.speakers?.map((samples) => samples.buffer) });
}
