// Keeps the music at the tune and place that the game's state names.
//
// From a score, a worker synthesises short pieces, which are queued end to end. An AudioWorklet would need a
// secure context, which a page on a LAN does not have. A recording is decoded whole, and is one piece that loops.

import { TIC_RATE } from "../api/model.js";
import { decodeRecording, placeInLoop } from "./recording.js";

/** @import { Music } from "../api/model.js" */
/** @import { Recording } from "./recording.js" */
/** @import { Supply } from "./supply.js" */
/** @import { Piece } from "./synth-worker.js" */

/**
 * One tune, played on from one place.
 * @typedef {object} Run
 * @property {number} id
 * @property {string} name
 * @property {boolean} looping
 * @property {number} position seconds into the tune at `due`
 * @property {number | null} due the context's frame at which the queue ends, or a recording began; null before the first piece
 * @property {number} retryAt when to begin anew after the network failed
 * @property {Set<AudioBufferSourceNode>} queue
 */

/** With the worker's piece, about a second: the main thread may stall that long unheard. */
const QUEUED_PIECES = 6;
const LEAD_SECONDS = 0.05;
/** The game runs unevenly on a bad network, and the music should not skip with it. */
const MAX_DRIFT_SECONDS = 2;
/** A tune that has only just begun is played from its first note. */
const OPENING_SECONDS = 0.5;
const RETRY_SECONDS = 3;

export class Jukebox {
  #supply;
  #gain;
  #runs = 0;
  /** @type {Run | null} */
  #run = null;
  /** @type {{name: string, decoded: Promise<Recording | null>} | null} Kept for pauses and rewinds. */
  #recording = null;

  /**
   * @param {AudioNode} output
   * @param {Supply} supply
   */
  constructor(output, supply) {
    this.#supply = supply;
    supply.onpiece = (piece) => this.#receive(piece ?? { id: this.#runs, speakers: null });
    this.#gain = new GainNode(output.context);
    this.#gain.connect(output);
  }

  /** @param {Music | null} music what should be heard now */
  follow(music) {
    if (!music || music.volume === 0) return this.#stop();
    this.#gain.gain.value = music.volume / 127;
    if (this.#plays(music)) return;
    this.#stop();
    const { name, looping } = music;
    const position = music.position < OPENING_SECONDS * TIC_RATE ? 0 : music.position / TIC_RATE;
    const id = ++this.#runs;
    this.#run = { id, name, looping, position, due: null, retryAt: Infinity, queue: new Set() };
    this.#begin(this.#run).catch(() => this.#receive({ id, speakers: null }));
  }

  /** @param {Run} run */
  async #begin(run) {
    const { id, name, looping, position } = run;
    const { context } = this.#gain;
    const lump = await this.#supply.tune(name);
    if (!lump || this.#run !== run) return;
    if (this.#recording?.name !== name) {
      this.#recording = isScore(lump) ? null : { name, decoded: decodeRecording(context, `D_${name}`, lump) };
    }
    if (this.#recording) return this.#playRecording(run, await this.#recording.decoded);
    const instruments = await this.#supply.instruments();
    if (!instruments || this.#run !== run) return;
    const tune = { ...instruments, score: lump, name, looping, position, rate: context.sampleRate };
    this.#supply.synth().postMessage({ id, tune, pieces: QUEUED_PIECES });
  }

  /**
   * @param {Run} run
   * @param {Recording | null} recording
   */
  #playRecording(run, recording) {
    if (!recording || this.#run !== run) return;
    const { context } = this.#gain;
    const node = new AudioBufferSourceNode(context, { ...recording, loop: run.looping });
    node.connect(this.#gain);
    run.due = Math.ceil((context.currentTime + LEAD_SECONDS) * context.sampleRate);
    node.start(run.due / context.sampleRate, run.looping ? placeInLoop(recording, run.position) : run.position);
    run.queue.add(node);
  }

  /** @param {Music} music */
  #plays(music) {
    const run = this.#run;
    const { currentTime, sampleRate } = this.#gain.context;
    if (run?.name !== music.name || run.looping !== music.looping || currentTime > run.retryAt) return false;
    if (run.due === null) return true;
    const heard = run.position - (run.due / sampleRate - currentTime);
    return Math.abs(heard - music.position / TIC_RATE) < MAX_DRIFT_SECONDS;
  }

  #stop() {
    for (const node of this.#run?.queue ?? []) node.stop();
    this.#run = null;
  }

  /** @param {Piece} piece */
  #receive({ id, speakers }) {
    const run = this.#run;
    if (run?.id !== id) return;
    const { context } = this.#gain;
    const { currentTime, sampleRate } = context;
    if (!speakers) {
      run.retryAt = currentTime + RETRY_SECONDS;
      return;
    }
    const buffer = new AudioBuffer({ length: speakers[0].length, numberOfChannels: 2, sampleRate });
    speakers.forEach((samples, speaker) => buffer.copyToChannel(samples, speaker));
    const node = new AudioBufferSourceNode(context, { buffer });
    node.connect(this.#gain);
    node.onended = () => {
      run.queue.delete(node);
      if (this.#run === run) this.#supply.synth().postMessage({ id, pieces: 1 });
    };
    // Pieces start on whole frames, or their joins would click.
    if (run.due === null || run.due < currentTime * sampleRate) {
      run.due = Math.ceil((currentTime + LEAD_SECONDS) * sampleRate);
    }
    node.start(run.due / sampleRate);
    run.queue.add(node);
    run.due += buffer.length;
    run.position += buffer.duration;
  }
}

/**
 * MUS or MIDI. The loader lets through nothing else but recordings.
 * @param {Uint8Array} lump
 */
function isScore(lump) {
  return ["MUS\x1a", "MThd"].includes(String.fromCharCode(...lump.subarray(0, 4)));
}
