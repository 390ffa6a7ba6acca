// A client's side of docs/room-protocol.md.

import { SEATS } from "../api/model.js";

/** @import { Cmd, GameEvent, GamePreferences, Plate } from "../api/model.js" */

export const VERSION = 1;
/** The room knows its world's hash at each multiple of this many tics. */
export const CHECKPOINT_TICS = 70;
/** How late a refereed room's spectators see the game. */
export const SPECTATOR_DELAY_SECONDS = 10;
/** How long a room holds the seat of a player who is not connected. */
export const SEAT_GRACE_MS = 60_000;
export const TURN_STEP = 8;
export const TOP_SPEED = 50;
/** @type {Cmd} */
export const BLANK = [0, 0, 0, 0];

/**
 * @typedef {object} Rules
 * @property {string} name
 * @property {boolean} private
 * @property {number} seats
 * @property {"coop" | "deathmatch" | "altdeath"} mode
 * @property {string} map
 * @property {number} skill
 * @property {boolean} nomonsters
 * @property {number} frag_limit
 * @property {number} time_limit
 * @property {number} lockstep_ms
 * @property {number} tics_per_message
 * @property {boolean} [refereed]
 */

/** @typedef {{cmds: (Cmd | null)[], join: number, leave: number}} Beat one tic of a room */
/** @typedef {{member: number, name: string, seat: number | null, connected: boolean}} Presence */

/**
 * @typedef {{type: "chat", name: string, seat: number | null, text: string}
 *   | {type: "desync", name: string, seat: number | null, tic: number}
 *   | {type: "idle", name: string}
 *   | {type: "storage", failing: boolean}
 *   | {type: "refused", detail: string}} News
 */

/**
 * @typedef {News
 *   | {type: "tics", first: number, ack: number, beats: Beat[]}
 *   | {type: "checkpoint", tic: number, state: Uint8Array}
 *   | {type: "view", serial: number, ack: number, seat: number, reply: Uint8Array}
 *   | {type: "ping", nonce: number, round_trips: number[]}
 *   | {type: "welcome", room: string, region: string, rules: Rules, member: number, token: string}
 *   | {type: "roster", members: Presence[]}
 *   | {type: "goodbye", reason: string, detail: string}
 *   | {type: "unknown"}} RoomMessage
 */

/**
 * @typedef {{type: "input", first: number, cmds: Cmd[]}
 *   | {type: "checksum", tic: number, hash: bigint}
 *   | {type: "pong", nonce: number}
 *   | {type: "seen", serial: number, more: boolean, held: number[] | null}
 *   | {type: "wish", serial: number, more: boolean, held: number[] | null, plates: Plate[], still: boolean,
 *      parts: number[] | null}
 *   | {type: "keys", keys: GameEvent[]}
 *   | {type: "watch", seat: number}
 *   | {type: "hello", version: number, game: string, name: string, token: string | null, takeover: boolean,
 *      spare_tokens?: string[], spectate: boolean, views?: Partial<GamePreferences>}
 *   | {type: "chat", text: string}
 *   | {type: "rename", name: string}
 *   | {type: "sit" | "stand" | "leave" | "resync"}} ClientMessage
 */

/** The fields of a command, in order. */
const FIELDS = [
  { width: 7, signed: true, step: 1 },
  { width: 7, signed: true, step: 1 },
  { width: 13, signed: true, step: TURN_STEP },
  { width: 6, signed: false, step: 1 },
];

/**
 * @param {ClientMessage} message
 * @returns {string | Uint8Array}
 */
export function encode(message) {
  /** @type {number[]} */
  const bytes = [];
  let at = 0;
  const put = (/** @type {number} */ value, /** @type {number} */ width) => {
    for (let bit = 0; bit < width; bit++, at++) bytes[at >> 3] |= ((value >> bit) & 1) << (at & 7);
    return value;
  };
  if (message.type === "input") {
    put(1, 8);
    put(message.first, 16);
    put(message.cmds.length, 8);
    message.cmds.forEach((cmd, index) => {
      const changed = cmd.map((value, field) => value !== (message.cmds[index - 1] ?? BLANK)[field]);
      if (!put(Number(changed.includes(true)), 1)) return;
      FIELDS.forEach(
        ({ width, step }, field) => put(Number(changed[field]), 1) && put(cmd[field] / step, width),
      );
    });
  } else if (message.type === "checksum") {
    put(2, 8);
    put(message.tic, 32);
    put(Number(message.hash & 0xffffffffn), 32);
    put(Number(message.hash >> 32n), 32);
  } else if (message.type === "pong") {
    put(3, 8);
    put(message.nonce, 32);
  } else if (message.type === "seen" || message.type === "wish") {
    put(message.type === "seen" ? 4 : 5, 8);
    put(message.serial, 16);
    put(Number(message.more), 1);
    put(Number(message.held !== null), 1);
    if (message.held) put(message.held.length, 6);
    for (const tag of message.held ?? []) put(tag, 32);
    if (message.type === "wish") writeWish(message, put);
  } else return JSON.stringify(message);
  return Uint8Array.from(bytes);
}

/**
 * @param {ClientMessage & {type: "wish"}} wish
 * @param {(value: number, width: number) => number} put
 */
function writeWish({ plates, still, parts }, put) {
  put(plates.length, 2);
  for (const { look, wider, taller, scale } of plates) {
    put(look, 16);
    put(wider, 6);
    put(taller, 6);
    put(scale, 7);
  }
  put(Number(still), 1);
  if (put(Number(parts !== null), 1)) put(parts?.length ?? 0, 9);
  for (const count of parts ?? []) put(count, put(Number(count > 15), 1) ? 20 : 4);
}

/**
 * Throws if the message is damaged.
 * @param {string | Uint8Array} data
 * @returns {RoomMessage}
 */
export function decode(data) {
  if (typeof data === "string") return JSON.parse(data);
  let at = 0;
  const take = (/** @type {number} */ width) => {
    if (at + width > data.length * 8) throw new RangeError("the room's message is cut short");
    let value = 0;
    for (let bit = 0; bit < width; bit++, at++) value |= ((data[at >> 3] >> (at & 7)) & 1) << bit;
    return value >>> 0;
  };
  switch (take(8)) {
    case 1:
      return { type: "tics", first: take(32), ack: take(16), beats: readBeats(take, take(16)) };
    case 2:
      return { type: "checkpoint", tic: take(32), state: data.subarray(at / 8) };
    case 3:
      return { type: "ping", nonce: take(32), round_trips: Array.from({ length: SEATS }, () => take(16)) };
    case 4:
      return { type: "view", serial: take(16), ack: take(16), seat: take(8), reply: data.subarray(at / 8) };
    default:
      return { type: "unknown" };
  }
}

/**
 * @param {(width: number) => number} take
 * @param {number} count
 * @returns {Beat[]}
 */
function readBeats(take, count) {
  const last = Array.from({ length: SEATS }, () => BLANK);
  const readCommand = (/** @type {Cmd} */ before) => {
    if (!take(1)) return before;
    const fields = FIELDS.map(({ width, signed, step }, field) => {
      const spare = signed ? 32 - width : 0;
      return take(1) ? ((take(width) << spare) >> spare) * step : before[field];
    });
    return /** @type {Cmd} */ (fields);
  };
  let seats = 0;
  return Array.from({ length: count }, () => {
    if (take(1)) seats = take(SEATS);
    const [join, leave] = take(1) ? [take(SEATS), take(SEATS)] : [0, 0];
    const cmds = last.map((before, seat) =>
      (seats >> seat) & 1 ? (last[seat] = readCommand(before)) : null,
    );
    return { cmds, join, leave };
  });
}
