// Runs the synth module off the main thread. See synth/src/exports.rs for its interface.

/** @typedef {{module: Uint8Array<ArrayBuffer>, genmidi: Uint8Array | null}} Instruments */
/** @typedef {Instruments & {score: Uint8Array, name: string, looping: boolean, position: number, rate: number}} Tune */
/**
 * Asks for pieces of a new tune, or for more of the last.
 * @typedef {{id: number, tune?: Tune, pieces: number}} Order
 */
/**
 * Left and right samples, or null if the tune could not be begun.
 * A tune that is over or unplayable sends nothing.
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

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
/** @type {{id: number, synth: Synth | null}} */
let current = { id: 0, synth: null };

/** @param {MessageEvent<Order>} message */
self.onmessage = async ({ data: { id, tune, pieces } }) => {
  if (tune) {
    current = { id, synth: null };
    try {
      const synth = await begin(tune);
      if (current.id === id) current.synth = synth;
    } catch {
      send({ id, speakers: null });
    }
  }
  for (let piece = 0; piece < pieces && current.id === id && current.synth; piece++) render(id, current.synth);
};

/** @param {Tune} tune */
async function begin({ module, genmidi, score, name, looping, position, rate }) {
  const { exports } = await WebAssembly.instantiate(await (compiled ??= WebAssembly.compile(module)));
  const synth = /** @type {Synth} */ (exports);
  const places = [genmidi ?? new Uint8Array(), score].flatMap((bytes) => {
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

export {};
