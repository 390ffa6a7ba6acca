// Sound effects: DS lumps played with the volume and pan that the engine worked out.

import { TIC_RATE } from "../api/model.js";
import { decodeRecording } from "./recording.js";

/** @import { Sound } from "../api/model.js" */
/** @import { Supply } from "./supply.js" */
/** @typedef {{buffer: AudioBuffer, speed: number}} Clip */
/** @typedef {{source: number, start: number, end: number, node?: AudioBufferSourceNode}} Voice */

const MAX_VOICES = 16;
/** Later than this, a sound would not be taken for what is on the screen. */
const STALE_SECONDS = 0.75;
/** The player's own first sounds, on which a delay would be felt. Others are fetched on first use. */
const PRELOADED = ["pistol", "swtchn", "pstop", "swtchx", "itemup", "doropn", "plpain", "wpnup", "shotgn"];

export class Effects {
  #output;
  #supply;
  #preloading = false;
  /** @type {Map<string, Promise<Clip | null>>} */
  #clips = new Map();
  /** @type {Set<Voice>} oldest first, with those that still wait for their lump */
  #voices = new Set();

  /**
   * @param {AudioNode} output
   * @param {Supply} supply
   */
  constructor(output, supply) {
    this.#output = output;
    this.#supply = supply;
  }

  /** One at a time, as the game's own requests need the other connections. */
  async preload() {
    if (this.#preloading) return;
    this.#preloading = true;
    for (const name of PRELOADED) await this.#clip(name);
  }

  /**
   * A frame that follows skipped ones brings the sounds of several tics, which keep their spacing.
   * @param {Sound[]} sounds in the order of their tics
   * @param {number} tic
   */
  play(sounds, tic) {
    const recent = sounds.filter((sound) => tic - sound.tic <= STALE_SECONDS * TIC_RATE);
    const now = this.#output.context.currentTime;
    for (const sound of recent) this.#start(sound, now + (sound.tic - recent[0].tic) / TIC_RATE);
  }

  cut() {
    for (const voice of this.#voices) this.#end(voice, 0);
  }

  /**
   * @param {Sound} sound
   * @param {number} start on the context's clock
   */
  async #start(sound, start) {
    const { context } = this.#output;
    for (const other of this.#voices) {
      if (sound.source === 0 || other.source !== sound.source) continue;
      start = Math.max(start, other.start);
      this.#end(other, start);
    }
    const sounding = [...this.#voices].filter((other) => other.end > start);
    if (sounding.length >= MAX_VOICES) this.#end(sounding[0], start);

    /** @type {Voice} */
    const voice = { source: sound.source, start, end: Infinity };
    this.#voices.add(voice);
    const clip = await this.#clip(sound.name);
    const now = context.currentTime;
    if (!clip || now > start + STALE_SECONDS || voice.end <= Math.max(now, start)) {
      this.#voices.delete(voice);
      return;
    }

    const node = new AudioBufferSourceNode(context, { buffer: clip.buffer, playbackRate: clip.speed });
    const speakers = new ChannelMergerNode(context, { numberOfInputs: 2 });
    // DOOM pans in a straight line, unlike StereoPannerNode.
    [1 - sound.pan / 256, sound.pan / 256].forEach((share, speaker) => {
      node.connect(new GainNode(context, { gain: (share * sound.volume) / 127 })).connect(speakers, 0, speaker);
    });
    speakers.connect(this.#output);
    node.onended = () => {
      speakers.disconnect();
      this.#voices.delete(voice);
    };
    node.start(start);
    if (voice.end < Infinity) node.stop(voice.end);
    voice.node = node;
  }

  /**
   * @param {Voice} voice
   * @param {number} when
   */
  #end(voice, when) {
    if (when >= voice.end) return;
    voice.end = when;
    voice.node?.stop(when);
  }

  /** @param {string} name */
  #clip(name) {
    let clip = this.#clips.get(name);
    if (!clip) {
      clip = this.#load(`DS${name}`).catch(() => {
        this.#clips.delete(name);
        return null;
      });
      this.#clips.set(name, clip);
    }
    return clip;
  }

  /**
   * @param {string} name the lump's
   * @returns {Promise<Clip | null>}
   */
  async #load(name) {
    const lump = await this.#supply.lump(name);
    if (!lump || lump.length <= 8) return null;
    if (lump[0] === 3 && lump[1] === 0) return decodeDmx(lump);
    const recording = await decodeRecording(this.#output.context, name, lump);
    return recording && { buffer: recording.buffer, speed: 1 };
  }
}

/**
 * A DMX sound: a header of format, rate and count, then unsigned bytes, the first and last 16 of which
 * are padding. What vanilla would not play is silence.
 * @param {Uint8Array} lump
 * @returns {Clip | null}
 */
function decodeDmx(lump) {
  const header = new DataView(lump.buffer, lump.byteOffset);
  const rate = header.getUint16(2, true);
  const count = header.getUint32(4, true);
  if (rate === 0 || count <= 48 || count > lump.length - 8) return null;
  const samples = Float32Array.from(lump.subarray(8 + 16, 8 + count - 16), (byte) => (byte - 128) / 128);
  // Browsers need not take a buffer of a lower rate.
  const sampleRate = Math.max(rate, 8000);
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  buffer.copyToChannel(samples, 0);
  return { buffer, speed: rate / sampleRate };
}
