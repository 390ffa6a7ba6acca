// Sounds and tunes in WAV, Ogg, FLAC or MP3, which the browser decodes.

import { toast } from "../ui/messages.js";

/**
 * The part that repeats is in seconds.
 * @typedef {{buffer: AudioBuffer, loopStart: number, loopEnd: number}} Recording
 */

/** A file's rate and its comments are looked for within this many bytes. */
const HEAD_BYTES = 1 << 16;
const OPUS_RATE = 48_000;

/**
 * Tells the player if the browser cannot.
 * @param {BaseAudioContext} context
 * @param {string} name the lump's
 * @param {Uint8Array} lump
 * @returns {Promise<Recording | null>}
 */
export async function decodeRecording(context, name, lump) {
  // Decoding takes the bytes away from whoever holds them.
  const buffer = await context.decodeAudioData(lump.slice().buffer).catch(() => null);
  if (buffer) return { buffer, ...loopOf(lump, buffer.duration) };
  toast(`${name.toUpperCase()} stays silent: it is damaged, too long, or in a format that this browser lacks.`);
  return null;
}

/**
 * Where in a recording it is, once it has played for so long.
 * @param {Recording} recording
 * @param {number} seconds
 */
export function placeInLoop({ loopStart, loopEnd }, seconds) {
  return seconds < loopEnd ? seconds : loopStart + ((seconds - loopStart) % (loopEnd - loopStart));
}

/**
 * An Ogg or FLAC file may mark its loop with the comments LOOP_START, and LOOP_END or LOOP_LENGTH. Each is a count
 * of samples, or a time such as 1:02.5.
 * @param {Uint8Array} lump
 * @param {number} duration
 */
function loopOf(lump, duration) {
  const head = new TextDecoder("latin1").decode(lump.subarray(0, HEAD_BYTES));
  const view = new DataView(lump.buffer, lump.byteOffset, lump.length);
  /** @type {Record<string, number | undefined>} */
  const marks = {};
  const comments = /^(OggS|fLaC)/.test(head) ? head.matchAll(/LOOP[_-]?(START|END|LENGTH)=/gi) : [];
  for (const { 0: key, 1: mark, index } of comments) {
    // A comment's length comes before it.
    const value = head.slice(index + key.length, index + view.getUint32(index - 4, true));
    marks[mark.toUpperCase()] = /[:.]/.test(value)
      ? value.split(":").reduce((sum, part) => 60 * sum + Number(part), 0)
      : Number(value) / sampleRateOf(head, view);
  }
  const loopStart = marks.START ?? 0;
  const loopEnd = Math.min(marks.END || loopStart + (marks.LENGTH || Infinity), duration);
  return loopStart >= 0 && loopStart < loopEnd ? { loopStart, loopEnd } : { loopStart: 0, loopEnd: duration };
}

/**
 * The file's own, which a decoded buffer no longer has.
 * @param {string} head
 * @param {DataView} view
 */
function sampleRateOf(head, view) {
  const [flac, vorbis] = [head.indexOf("fLaC"), head.indexOf("\x01vorbis")];
  if (vorbis >= 0) return view.getUint32(vorbis + 12, true);
  return flac >= 0 ? view.getUint32(flac + 18) >>> 12 : OPUS_RATE;
}
