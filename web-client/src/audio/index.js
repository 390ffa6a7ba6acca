// The page's sound. Nothing is fetched or made until a gesture allows it to be heard.

import { Effects } from "./effects.js";
import { Jukebox } from "./jukebox.js";

/** @import { Info } from "../model.js" */
/** @import { AudioOutput } from "../seams.js" */

/**
 * @param {Info} info
 * @returns {AudioOutput}
 */
export function createAudio(info) {
  /** @type {{context: AudioContext, master: GainNode, effects: Effects, jukebox: Jukebox} | undefined} */
  let parts;
  let volume = 1;
  const audible = () => (volume > 0 && parts?.context.state === "running" ? parts : undefined);

  function unlock() {
    if (!parts && globalThis.AudioContext) {
      const context = new AudioContext();
      const master = new GainNode(context, { gain: volume });
      master.connect(context.destination);
      parts = { context, master, effects: new Effects(master, info), jukebox: new Jukebox(master, info) };
    }
    // A refusal only means that this gesture did not count; the next one tries again.
    if (parts && parts.context.state !== "running") parts.context.resume().catch(() => {});
    if (volume > 0) parts?.effects.preload();
  }

  return {
    unlock,
    play: (sounds, tic) => audible()?.effects.play(sounds, tic),
    music: (music, playing) => parts?.jukebox.follow(playing && audible() ? music : null),
    cut() {
      parts?.effects.cut();
      parts?.jukebox.follow(null);
    },
    setVolume(value) {
      volume = value;
      if (parts) parts.master.gain.value = value;
    },
  };
}
