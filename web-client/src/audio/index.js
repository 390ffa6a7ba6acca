// The page's sound. No lump is fetched, and nothing is played, until a gesture allows it to be heard.

import { ifAllowed } from "../browser/optional.js";
import { Effects } from "./effects.js";
import { Jukebox } from "./jukebox.js";
import { Supply } from "./supply.js";

/** @import { Info, Music, Sound } from "../api/model.js" */
/** @import { Read } from "./supply.js" */

/**
 * @typedef {object} AudioOutput
 * @property {() => void} unlock called inside every key press, click and touch
 * @property {(sounds: Sound[], tic: number) => void} play
 *   Each sound comes once. `tic` is that of the frame now shown.
 * @property {(music: Music | null, playing: boolean) => void} music
 *   Called with every frame shown, and when the game stops (paused, hidden, idle, cut off, rewinding).
 * @property {() => void} cut ends all sound effects: the game jumped to another moment
 * @property {(volume: number) => void} setVolume the page's own, 0 to 1
 * @property {(read: Read) => void} useDownload
 *   Takes game data from what the engine in the page has downloaded, before asking the server.
 */

/**
 * @param {Info} info
 * @returns {AudioOutput}
 */
export function createAudio(info) {
  /** @type {{context: AudioContext, master: GainNode, effects: Effects, jukebox: Jukebox} | undefined} */
  let parts;
  let volume = 1;
  const supply = new Supply(info.assets);
  const audible = () => (volume > 0 && parts?.context.state === "running" ? parts : undefined);

  function unlock() {
    const context = !parts && ifAllowed(() => new AudioContext());
    if (context) {
      // Without this, an iPhone's silent switch mutes the game.
      const { audioSession } = /** @type {{audioSession?: {type: string}}} */ (navigator);
      if (audioSession) audioSession.type = "playback";
      const master = new GainNode(context, { gain: volume });
      master.connect(context.destination);
      parts = { context, master, effects: new Effects(master, supply), jukebox: new Jukebox(master, supply) };
    }
    // A refusal only means that this gesture did not count; the next one tries again.
    if (parts && parts.context.state !== "running") parts.context.resume().catch(() => {});
    if (volume > 0) parts?.effects.preload();
  }

  return {
    unlock,
    useDownload: (read) => supply.useDownload(read),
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
