// Runs made from the game played alone, and moments to play on from made from runs.

import { Reader } from "../api/bytes.js";
import { SEATS } from "../api/model.js";
import { hasFineTurns } from "../solo/demo-header.js";
import { Tape } from "../solo/tape.js";

/** @import { Cmd, Tic } from "../api/model.js" */
/** @import { Run } from "../engine/loader.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Moment } from "../solo/timeline.js" */

/**
 * All that is known of the way to a moment. Throws with the reason if nothing is.
 * @param {Pick<GamePage, "step">} page
 * @param {Moment} moment
 * @returns {Promise<Run>}
 */
export async function ownRun(page, { start, tape, trail, seat: view = 0 }) {
  const { recording } = await page.step({ start, tics: [] }, false);
  if (recording?.tics && !recording.spoiled && tape?.isWhole(recording)) {
    return { start: recording.game, tics: tape.unwind(recording), view };
  }
  if (!trail?.moves.bytes.length) throw new Error("nothing has been played since this game was opened");

  /** @type {Tic[]} */
  const tics = [];
  for (const bytes = new Reader(trail.moves.bytes); !bytes.done;) {
    const text = bytes.str();
    const cmds = Array(SEATS).fill(null);
    cmds[view] = [bytes.i8(), bytes.i8(), bytes.i16(), bytes.u8()];
    tics.push(text ? { cmds, events: [{ player: view, text }] } : { cmds });
  }
  const first = await page.step({ start: trail.start, tics: [], view, observe: ["rules"] }, false);
  if (trail.begun && first.rules) return { start: first.rules, tics, view };
  return { start: trail.start, tics: first.interface.automap ? shuttingMap(tics, view) : tics, view };
}

/**
 * @param {Tic[]} tics
 * @param {number} player
 */
function shuttingMap(tics, player) {
  /** @type {Tic["events"]} */
  const events = [
    { player, up: "automap" },
    { player, down: "automap" },
    { player, up: "automap" },
  ];
  return tics.with(0, { ...tics[0], events: [...events, ...(tics[0].events ?? [])] });
}

/**
 * A demo's run with recording on, so that whoever takes it over can export the whole. Recording would round the
 * turns of a `-longtics` demo, which stays as it is.
 * @param {Run} run
 * @returns {Run}
 */
export function recordable(run) {
  const fits = (/** @type {Cmd | null} */ cmd) => !cmd || cmd[2] % 256 === 0;
  if (run.start instanceof Uint8Array) return run;
  if (!hasFineTurns(run.start) && !run.tics.every(({ cmds = [] }) => cmds.every(fits))) return run;
  return { ...run, start: { ...run.start, record: true } };
}

/**
 * @param {Run} run
 * @param {number} tic
 * @param {Uint8Array} state after so many of its tics
 * @param {number} seat
 * @returns {Moment}
 */
export function momentIn({ start, tics }, tic, state, seat) {
  const recorded = !(start instanceof Uint8Array) && start.record;
  const played = () => tics.slice(0, tic).flatMap(({ cmds = [] }) => cmds);
  const tape = recorded ? new Tape().append(played(), start) : null;
  return { start: state, tape, seat, origin: "That moment" };
}
