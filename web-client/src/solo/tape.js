// The commands of a recorded run, and the vanilla demo that they make; and the trail of any run, for its replay.

import { Writer } from "../api/bytes.js";

/** @import { Cmd, GameEvent, NewGame, Recording } from "../api/model.js" */

/**
 * The way to a moment from where its game was last opened.
 * @typedef {object} Trail
 * @property {Uint8Array | NewGame} start
 * @property {boolean} [begun] the moves begin with a new game of the rules of `start`
 * @property {Tape} moves for each tic, what was typed and the command, as in a binary request
 */

const CMD_BYTES = 4;
const DEMO_VERSION = 109;
const DEMO_END = 0x80;

/**
 * An immutable list of commands, in a demo's own bytes. Every moment of a run has its tape, so
 * rewinding and loading need no care. Tapes along one line of play share a buffer.
 */
export class Tape {
  #store;
  #size;

  /**
   * @param {{bytes: Uint8Array, used: number}} store
   */
  constructor(store = { bytes: new Uint8Array(), used: 0 }) {
    this.#store = store;
    this.#size = store.used;
  }

  /** @param {Uint8Array} bytes */
  static fromBytes(bytes) {
    return new Tape({ bytes, used: bytes.length });
  }

  get bytes() {
    return this.#store.bytes.subarray(0, this.#size);
  }

  get tics() {
    return this.#size / CMD_BYTES;
  }

  /** @param {(Cmd | null)[]} cmds by tic, then by seat */
  append(cmds) {
    return this.extend(cmds.flatMap((cmd) => (cmd ? [cmd[0], cmd[1], cmd[2] >> 8, cmd[3]] : [])));
  }

  /** @param {ArrayLike<number>} bytes */
  extend(bytes) {
    const used = this.#size + bytes.length;
    let store = this.#store;
    if (store.used !== this.#size || used > store.bytes.length) {
      store = { bytes: new Uint8Array(2 * used), used };
      store.bytes.set(this.bytes);
    }
    store.bytes.set(bytes, this.#size);
    store.used = used;
    return new Tape(store);
  }
}

/**
 * @param {Omit<Trail, "moves"> & {moves?: Tape}} trail
 * @param {(Cmd | null)[]} cmds the player's on each tic, null where the world stood still
 * @param {GameEvent[][]} events of the same tics. Typing counts, as it may be a cheat
 * @returns {Trail}
 */
export function extendTrail({ moves = new Tape(), ...origin }, cmds, events) {
  const out = new Writer();
  cmds.forEach((cmd, at) => {
    const typed = events[at].map((event) => ("text" in event ? event.text : "")).join("");
    if (cmd) out.str(typed).u8(cmd[0], cmd[1]).u16(cmd[2]).u8(cmd[3]);
  });
  return { ...origin, moves: moves.extend(out.finish()) };
}

/**
 * A vanilla .lmp. Throws, with the reason, if vanilla could not play the run back.
 * @param {Recording | null} recording what the function says of the run
 * @param {Tape | null} tape
 */
export function demoFile(recording, tape) {
  if (!recording) throw new Error("this game was not started with recording on");
  if (recording.spoiled) throw new Error(recording.spoiled);
  const { game } = recording;
  const map = /^(?:E(\d)M(\d)|MAP(\d\d))$/.exec(game.map ?? "");
  if (!map || recording.tics === 0) throw new Error("no game has begun yet");
  const { players = 1 } = game;
  if (tape?.tics !== recording.tics * players) {
    throw new Error("its earlier moves are missing: a link holds the moment, but not the way there");
  }
  const header = [
    DEMO_VERSION,
    (game.skill ?? 3) - 1,
    Number(map[1] ?? 1),
    Number(map[2] ?? map[3]),
    ["coop", "deathmatch", "altdeath"].indexOf(game.mode ?? "coop"),
    ...[game.respawn, game.fast, game.nomonsters].map((rule) => (rule ? 1 : 0)),
    // The viewing seat, then which of the four are taken.
    0,
    ...[0, 1, 2, 3].map((seat) => (seat < players ? 1 : 0)),
  ];
  const file = new Uint8Array(header.length + tape.bytes.length + 1).fill(DEMO_END);
  file.set(header);
  file.set(tape.bytes, header.length);
  return file;
}
