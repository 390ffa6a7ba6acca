// The commands of a recorded run, and the demo that they make; and the trail of any run, for its replay.

import { Reader, Writer } from "../api/bytes.js";
import { demoFooter, demoHeader, hasFineTurns } from "./demo-header.js";

/** @import { Cmd, GameEvent, NewGame, Recording } from "../api/model.js" */

/**
 * The way to a moment from where its game was last opened.
 * @typedef {object} Trail
 * @property {Uint8Array | NewGame} start
 * @property {boolean} [begun] the moves begin with a new game of the rules of `start`
 * @property {Tape} moves for each tic, what was typed and the command, as in a binary request
 */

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

  /**
   * Whether it has every command of a run.
   * @param {Recording} recording
   */
  isWhole({ game, tics }) {
    return this.#size === tics * (game.players ?? 1) * (hasFineTurns(game) ? 5 : 4);
  }

  /**
   * @param {(Cmd | null)[]} cmds by tic, then by seat
   * @param {NewGame} [game] whose rules decide how fine a turn is
   */
  append(cmds, game = {}) {
    const turn = (/** @type {number} */ by) => (hasFineTurns(game) ? [by, by >> 8] : [by >> 8]);
    return this.extend(cmds.flatMap((cmd) => (cmd ? [cmd[0], cmd[1], ...turn(cmd[2]), cmd[3]] : [])));
  }

  /**
   * The tics of a run of which it is whole.
   * @param {Recording} recording
   */
  unwind({ game, tics }) {
    const bytes = new Reader(this.bytes);
    /** @returns {Cmd} */
    const next = () => [bytes.i8(), bytes.i8(), hasFineTurns(game) ? bytes.i16() : bytes.i8() << 8, bytes.u8()];
    return Array.from({ length: tics }, () => ({ cmds: Array.from({ length: game.players ?? 1 }, next) }));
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
 * A .lmp in the format of the run's rules. Throws, with the reason, if none can hold the run.
 * @param {Recording | null} recording what the function says of the run
 * @param {Tape | null} tape
 */
export function demoFile(recording, tape) {
  if (!recording) throw new Error("this game was not started with recording on");
  if (recording.spoiled) throw new Error(recording.spoiled);
  if (!recording.game.map || recording.tics === 0) throw new Error("no game has begun yet");
  if (!tape?.isWhole(recording)) {
    throw new Error("its earlier moves are missing: a link holds the moment, but not the way there");
  }
  const [header, footer] = [demoHeader(recording.game), demoFooter(recording.game)];
  const file = new Uint8Array(header.length + tape.bytes.length + 1 + footer.length).fill(DEMO_END);
  file.set(header);
  file.set(tape.bytes, header.length);
  file.set(footer, file.length - footer.length);
  return file;
}
