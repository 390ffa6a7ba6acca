// What this page has seen of a room's game, for replays. A stretch is a checkpoint and every tic after it, so
// whenever the page has missed tics another one begins.

import { TIC_RATE } from "../api/model.js";

/** @import { Beat } from "./protocol.js" */

/** @typedef {{first: number, start: Uint8Array, tics: Beat[]}} Stretch `first` is the tic of `start` */

const MOST_STRETCHES = 3;
const LONGEST_TICS = 60 * 60 * TIC_RATE;

export class Match {
  /** @type {Stretch[]} The oldest first. */
  stretches = [];

  /**
   * @param {number} tic
   * @param {Uint8Array} state
   */
  checkpoint(tic, state) {
    const last = this.stretches.at(-1);
    // The room sends all tics after a checkpoint again.
    if (last && tic >= last.first && tic <= last.first + last.tics.length)
      last.tics.length = tic - last.first;
    else this.#begin({ first: tic, start: state, tics: [] });
  }

  /**
   * @param {number} first the tic that they follow
   * @param {Beat[]} beats
   * @param {{tic: number, state: Uint8Array} | null} known a recent state, at which a long stretch may be cut
   */
  add(first, beats, known) {
    const last = this.stretches.at(-1);
    if (!last || first !== last.first + last.tics.length) return;
    for (const beat of beats) last.tics.push(beat);
    if (known && known.tic - last.first >= LONGEST_TICS) {
      this.#begin({ first: known.tic, start: known.state, tics: last.tics.splice(known.tic - last.first) });
    }
  }

  /** @param {Stretch} stretch */
  #begin(stretch) {
    this.stretches = [...this.stretches.filter(({ tics }) => tics.length), stretch].slice(-MOST_STRETCHES);
  }
}
