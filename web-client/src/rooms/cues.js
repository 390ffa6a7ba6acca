// Which of a reply's sounds and effects are news.
//
// Every step runs the unconfirmed tics again, so a sound comes many times. A rollback can also move it by
// a few tics, or put another player's shot into a tic that was shown long ago.

/** @import { Reply, Sound } from "../api/model.js" */

/** How far a rollback can move a sound that is still the same one. */
const SHIFT = 12;
/** A sound this far behind the confirmed tic is of no more use. */
const STALE = 18;
/** No two screens melt within this many tics. */
const MELT_GAP = 35;

export class Cues {
  /** @type {{name: string, tic: number}[]} Played, and not yet behind the confirmed state. */
  #played = [];
  #melted = -Infinity;

  /**
   * @param {Pick<Reply, "sounds" | "effects">} reply
   * @param {number} from the tic that its step started at
   * @param {number} confirmed the last of its tics that is no guess
   */
  take({ sounds, effects }, from, confirmed) {
    const unmatched = new Set(this.#played.filter((played) => played.tic > from));
    this.#played = [...unmatched];
    /** Nearest pairs first, so that of a burst of shots it is the last that counts as new. */
    const match = (/** @type {Sound} */ sound, /** @type {number} */ distance) => {
      const same = [...unmatched].find(
        ({ name, tic }) => name === sound.name && Math.abs(tic - sound.tic) === distance,
      );
      if (same) same.tic = sound.tic;
      return same && unmatched.delete(same);
    };
    let fresh = sounds;
    for (let distance = 0; distance <= SHIFT && unmatched.size; distance++) {
      fresh = fresh.filter((sound) => !match(sound, distance));
    }
    fresh = fresh.filter((sound) => sound.tic > confirmed - STALE);
    for (const { name, tic } of fresh) this.#played.push({ name, tic });

    const after = Math.max(this.#melted + MELT_GAP, confirmed - STALE);
    const melt = effects.find((effect) => effect.kind === "melt" && effect.tic > after);
    if (melt) this.#melted = melt.tic;
    return { sounds: fresh, melt: Boolean(melt) };
  }
}
