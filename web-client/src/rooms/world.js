// A client's copy of the room's game: a confirmed state, and the confirmed tics that follow it.
//
// Nothing predicted is ever kept. Each step starts from the confirmed state, runs the confirmed tics and
// then a guess, and returns the state from between the two. So rolling back is no work of its own.

import { FIRE, USE } from "./commands.js";
import { CHECKPOINT_TICS } from "./protocol.js";

/** @import { Cmd, GameEvent, Reply, Tic } from "../api/model.js" */
/** @import { Beat } from "./protocol.js" */

/** @typedef {{cmd: Cmd, events: GameEvent[]}} Input one tic of this player's */

/**
 * @typedef {object} Plan
 * @property {{start: Uint8Array, tics: Tic[], stateAt?: number, brief?: boolean, view: number}} request
 * @property {number} from the tic of its `start`
 * @property {boolean} foreign in its `start`, the viewing seat does not have this player's preferences
 * @property {boolean} draw false while there are more tics to catch up with than a step may hold
 */

/**
 * Whether one player has the seat before and through these tics. Whoever joins starts with the defaults.
 * @param {Tic[]} tics
 * @param {number} seat
 */
const keepsSeat = (tics, seat) => tics.every(({ cmds, join = 0 }) => cmds?.[seat] && !((join >> seat) & 1));

export class World {
  /** @type {bigint | null} That of `state`, once a step has told. */
  hash = null;
  /** @type {(Beat & Tic)[]} */
  #tics = [];
  /** @type {(Cmd | null)[]} */
  #latest = [];
  /** The last tic at which a step was told to stop for a checksum. */
  #asked;
  /** The last tic whose state was asked for. */
  #wanted = 0;
  /** @type {number | null} The seat of `state` that has been given this player's preferences. */
  #own = null;

  /**
   * @param {number} tic
   * @param {Uint8Array} state
   */
  constructor(tic, state) {
    this.tic = this.#asked = tic;
    this.state = state;
  }

  /** Tics that the room has confirmed. */
  get confirmed() {
    return this.tic + this.#tics.length;
  }

  /** @param {number | null} seat */
  has(seat) {
    return seat !== null && Boolean(this.#latest[seat]);
  }

  /**
   * @param {Beat[]} beats
   * @param {GameEvent[]} events for this player's own menu and automap, which no one else is told of
   */
  confirm(beats, events) {
    const last = beats.at(-1);
    if (!last) return;
    this.#latest = last.cmds;
    for (const beat of beats.slice(0, -1)) this.#tics.push(beat);
    this.#tics.push({ ...last, events: events.filter((event) => this.has(event.player ?? null)) });
  }

  /**
   * The step that shows the game at the confirmed tic `upTo`, and then after `pending`.
   * @param {{view: number, pending: Input[], upTo: number, mostTics: number, stride?: number}} wish
   *   `stride` is the tics for which replies may leave out the state
   * @returns {Plan}
   */
  plan({ view, pending, upTo, mostTics, stride = 1 }) {
    const wanted = Math.max(0, upTo - this.tic);
    const known = this.#tics.slice(0, Math.min(wanted, mostTics));
    // Others go on as they were, except that they choose no weapon twice.
    const guess = this.#latest.map((cmd) => cmd && /** @type {Cmd} */ (cmd.with(3, cmd[3] & (FIRE | USE))));
    const ahead = this.has(view) ? pending.slice(0, mostTics - known.length) : [];
    const tics = [...known, ...ahead.map(({ cmd, events }) => ({ cmds: guess.with(view, cmd), events }))];

    const end = this.tic + known.length;
    const check = end - (end % CHECKPOINT_TICS);
    const checks = check > Math.max(this.#asked, this.tic);
    const stop = checks ? (this.#asked = check) : end;
    const isPlain = stride > 1 && !checks && this.#own === view && tics.length < mostTics / 2;
    const brief = isPlain && end < Math.max(this.tic, this.#wanted) + stride;
    if (!brief) this.#wanted = stop;
    const request = { start: this.state, tics, view, ...(brief ? { brief } : { stateAt: stop - this.tic }) };
    return { request, from: this.tic, foreign: this.#own !== view, draw: wanted <= mostTics };
  }

  /**
   * Whether the preferences in a step's reply are this player's, as their own menu has left them.
   * @param {Plan} plan
   */
  static tellsPreferences({ foreign, request }) {
    return !foreign && keepsSeat(request.tics, request.view);
  }

  /**
   * Returns the checksum to report, if the step stopped at one.
   * @param {Plan} plan
   * @param {Pick<Reply, "state" | "worldHash">} reply
   */
  accept({ from, request }, { state, worldHash }) {
    const tic = from + (request.stateAt ?? 0);
    if (tic > this.tic) {
      this.#tics.splice(0, tic - this.tic);
      this.#own = keepsSeat(request.tics.slice(0, request.stateAt), request.view) ? request.view : null;
      [this.tic, this.state, this.hash] = [tic, state, worldHash];
    }
    return tic > from && tic % CHECKPOINT_TICS === 0 ? { tic, hash: worldHash } : null;
  }
}
