// The page's side of the binary format of /v1/step, which docs/wire.md specifies.

import { Reader, Writer } from "./bytes.js";
import { ACTIONS, DEFAULT_PREFERENCES, HEIGHT, OPTIONS, SEATS, WIDTH } from "./model.js";

/** @import { Cmd, GameEvent, GamePreferences, NewGame, Player, Reply } from "./model.js" */
/** @import { StepRequest, Tic } from "./model.js" */

const REQUEST_MAGIC = [0x45, 0x44, 0x51, 1];
const REPLY_MAGIC = [0x45, 0x44, 0x52, 1];
const ASK = {
  new: 1, state: 2, tics: 3, options: 4, stateAt: 5, held: 6, screen: 7, between: 8, preferences: 9, look: 12,
  quality: 13, plates: 14, parts: 15, brief: 16,
};
const TELL = {
  state: 1,
  summary: 2,
  players: 3,
  music: 4,
  sounds: 5,
  cmds: 6,
  recording: 7,
  effects: 8,
  size: 15,
  indexed: 16,
  coded: 18,
  preferences: 19,
  rules: 20,
  jpeg: 23,
  layered: 24,
};
const OBSERVE = { preferences: 32, rules: 64 };
const NO_SLOT = 255;
const NO_COMPLEVEL = 255;
const PREFERENCES = /** @type {(keyof GamePreferences)[]} */ (Object.keys(DEFAULT_PREFERENCES));
const FRAMES = { none: 0, indexed: 1, coded: 3, jpeg: 4, layered: 5 };
const ENCODINGS = /** @type {const} */ (["indexed", "coded", "jpeg", "layered"]);
const PHASES = /** @type {const} */ (["title", "level", "intermission", "finale"]);
const MODES = /** @type {const} */ (["coop", "deathmatch", "altdeath"]);

/** @param {...unknown} flags the lowest bit first */
const pack = (...flags) =>
  flags.reduce((/** @type {number} */ bits, flag, at) => bits | (flag ? 1 << at : 0), 0);

/** @param {number} bits */
const unpack = (bits) => Array.from({ length: 8 }, (_, at) => Boolean(bits & (1 << at)));

/** @param {StepRequest} request */
export function encodeRequest({
  start,
  tics,
  stateAt,
  view = 0,
  frame,
  held = [],
  preferences,
  observe = [],
  screen,
  between = 1,
  look = 0,
  quality,
  plates = [],
  parts = [],
  brief,
}) {
  const out = new Writer().raw(REQUEST_MAGIC);
  /** @type {(tag: number, write: (body: Writer) => unknown) => void} */
  const section = (tag, write) => {
    const body = new Writer();
    write(body);
    out.u8(tag).block(body.finish());
  };
  if (start instanceof Uint8Array) out.u8(ASK.state).block(start);
  else section(ASK.new, (body) => writeGame(body, start));
  if (tics.length) section(ASK.tics, (body) => tics.forEach((tic) => writeTic(body, tic)));
  const observed = observe.reduce((flags, what) => flags | OBSERVE[what], 0);
  section(ASK.options, (body) => body.u8(view, FRAMES[frame]).uint(observed));
  if (preferences) {
    section(ASK.preferences, (body) => body.raw(PREFERENCES.map((name) => +(preferences[name] ?? NO_SLOT))));
  }
  if (stateAt !== undefined) section(ASK.stateAt, (body) => body.uint(stateAt));
  if (held.length) section(ASK.held, (body) => held.forEach((tag) => body.u32(tag)));
  if (screen) {
    const { width, height, aspect = [4, 3], hud = true } = screen;
    section(ASK.screen, (body) => [width, height, ...aspect, +hud].forEach((number) => body.uint(number)));
  }
  if (between !== 1) section(ASK.between, (body) => body.uint(Math.round(between * 65536)));
  if (look) section(ASK.look, (body) => body.u16(look));
  if (quality) section(ASK.quality, (body) => body.u8(quality));
  if (plates.length) {
    section(ASK.plates, (body) => plates.forEach((it) => body.u16(it.look).u8(it.wider, it.taller, it.scale, it.quality)));
  }
  if (parts.length) section(ASK.parts, (body) => parts.forEach((count) => body.uint(count)));
  if (brief) section(ASK.brief, () => {});
  return out.finish();
}

/**
 * @param {Writer} out
 * @param {NewGame} game
 */
function writeGame(out, game) {
  const { map, skill = 3, players = 1, mode = "coop", seed = 0, netgame = null } = game;
  const { nomonsters, fast, respawn, record, starts, complevel } = game;
  const options = Object.entries(game.options ?? {});
  const hasRules = complevel !== undefined || options.length > 0;
  const flags = pack(nomonsters, fast, respawn, record, netgame !== null, netgame, starts, hasRules);
  out.str(map ?? "").u8(skill, players, MODES.indexOf(mode), flags, seed);
  out.uint(game.frag_limit ?? 0).uint(game.time_limit ?? 0);
  if (starts) {
    out.uint(starts.length);
    for (const { x, y, angle } of starts) out.u8(1).u16(x).u16(y).u16(angle);
    // No things to spawn.
    out.uint(0);
  }
  if (!hasRules) return;
  out.u8(complevel === "vanilla" ? 0 : (complevel ?? NO_COMPLEVEL), options.length);
  for (const [name, value] of options) out.u8(OPTIONS.indexOf(name)).uint(value);
}

/**
 * @param {Writer} out
 * @param {Tic} tic
 */
function writeTic(out, { repeat = 1, events = [], cmds = [], join = 0, leave = 0 }) {
  out.u8(pack(cmds[0], cmds[1], cmds[2], cmds[3], repeat !== 1, events.length, join | leave));
  if (repeat !== 1) out.uint(repeat);
  for (const cmd of cmds) if (cmd) out.u8(cmd[0], cmd[1]).u16(cmd[2]).u8(cmd[3]);
  if (join | leave) out.u8(join | (leave << SEATS));
  if (events.length) out.uint(events.length);
  for (const event of events) writeEvent(out, event);
}

/**
 * @param {Writer} out
 * @param {GameEvent} event
 */
function writeEvent(out, event) {
  const kind = (/** @type {number} */ number) => out.u8(number * SEATS + (event.player ?? 0));
  if ("down" in event) kind(0).u8(ACTIONS.indexOf(event.down));
  else if ("up" in event) kind(1).u8(ACTIONS.indexOf(event.up));
  else if ("mouse" in event) kind(2).int(event.mouse[0]).int(event.mouse[1]);
  else if ("stick" in event) kind(3).u8(...event.stick);
  else if ("text" in event) kind(4).str(event.text);
  else if ("click" in event) kind(6).int(event.click[0]).int(event.click[1]);
  else kind(5).u8(event.slot[0]).str(event.slot[1]);
}

/**
 * Throws if it is not a whole reply, as a captive portal's page is not.
 * @param {Uint8Array} bytes
 * @returns {Reply}
 */
export function decodeReply(bytes) {
  const input = new Reader(bytes);
  if (!REPLY_MAGIC.every((byte) => input.u8() === byte)) throw new Error("this is not a reply of edgedoom's");
  /** @type {Map<number, Uint8Array>} */
  const sections = new Map();
  while (!input.done) sections.set(input.u8(), input.block());

  /** @type {<T>(tag: number, read: (body: Reader) => T) => T | null} */
  const one = (tag, read) => {
    const body = sections.get(tag);
    return body ? read(new Reader(body)) : null;
  };
  /** @type {<T>(tag: number, read: (body: Reader) => T) => T[]} */
  const each = (tag, read) => {
    const body = new Reader(sections.get(tag) ?? new Uint8Array());
    const items = [];
    while (!body.done) items.push(read(body));
    return items;
  };

  const state = sections.get(TELL.state);
  const summary = one(TELL.summary, readSummary);
  if (!state || !summary) throw new Error("the reply is cut short");
  const seated = new Map(each(TELL.players, readPlayer));
  return {
    state,
    ...summary,
    players: Array.from({ length: SEATS }, (_, seat) => seated.get(seat) ?? null),
    music: one(TELL.music, (body) => ({
      name: body.str(),
      looping: body.u8() !== 0,
      position: body.uint(),
      volume: body.u8(),
    })),
    sounds: each(TELL.sounds, (body) => ({
      tic: body.uint(),
      name: body.str(),
      volume: body.u8(),
      pan: body.u8(),
      source: body.uint(),
    })),
    cmds: each(TELL.cmds, (body) =>
      unpack(body.u8())
        .slice(0, SEATS)
        .map((ran) => (ran ? readCmd(body) : null)),
    ),
    recording: one(TELL.recording, (body) => ({
      game: readGame(body),
      tics: body.uint(),
      spoiled: body.str() || null,
    })),
    preferences: one(TELL.preferences, readPreferences),
    rules: one(TELL.rules, readGame),
    effects: one(TELL.effects, (body) => JSON.parse(new TextDecoder().decode(body.raw()))) ?? [],
    size: one(TELL.size, (body) => ({ width: body.uint(), height: body.uint() })) ?? { width: WIDTH, height: HEIGHT },
    frame: ENCODINGS.map((encoding) => one(TELL[encoding], (body) => ({ encoding, bytes: body.raw() }))).find(Boolean) ?? null,
  };
}

/** @param {Reader} body */
function readPreferences(body) {
  const values = PREFERENCES.map((name) => {
    const byte = body.u8();
    if (typeof DEFAULT_PREFERENCES[name] === "boolean") return [name, byte !== 0];
    return [name, byte === NO_SLOT ? null : byte];
  });
  return /** @type {GamePreferences} */ (Object.fromEntries(values));
}

/** @param {Reader} body */
function readSummary(body) {
  const [worldHash, tic, phase] = [body.u64(), body.uint(), PHASES[body.u8()]];
  const [menu, typing, automap, paused] = unpack(body.u8());
  const map = body.str() || null;
  const level = { time: body.uint(), kills: body.uint(), items: body.uint(), secrets: body.uint() };
  return { worldHash, tic, phase, interface: { menu, typing, automap, paused }, map, level };
}

/**
 * @param {Reader} body
 * @returns {[number, Player]}
 */
function readPlayer(body) {
  const four = () => [body.int(), body.int(), body.int(), body.int()];
  const seat = body.u8();
  const [x, y, z, angle] = [body.i32(), body.i32(), body.i32(), body.u32()];
  const [health, armor, [dead, hasMessage], ammo] = [body.int(), body.int(), unpack(body.u8()), four()];
  const [weapon, weapons, keys] = [body.u8(), body.u16(), body.u8()];
  const [kills, items, secrets, frags] = [body.int(), body.int(), body.int(), four()];
  const message = hasMessage ? body.str() : null;
  return [
    seat,
    {
      x,
      y,
      z,
      angle,
      health,
      armor,
      dead,
      ammo,
      weapon,
      weapons,
      keys,
      kills,
      items,
      secrets,
      frags,
      message,
    },
  ];
}

/**
 * @param {Reader} body
 * @returns {Cmd}
 */
function readCmd(body) {
  return [body.i8(), body.i8(), body.i16(), body.u8()];
}

/**
 * @param {Reader} body
 * @returns {NewGame}
 */
function readGame(body) {
  const [map, skill, players, mode] = [body.str() || null, body.u8(), body.u8(), MODES[body.u8()]];
  const [nomonsters, fast, respawn, record, netgameGiven, netgame, , hasRules] = unpack(body.u8());
  return {
    map,
    skill,
    players,
    mode,
    nomonsters,
    fast,
    respawn,
    record,
    netgame: netgameGiven ? netgame : null,
    seed: body.u8(),
    frag_limit: body.uint(),
    time_limit: body.uint(),
    ...(hasRules && readRules(body)),
  };
}

/**
 * A reply's game always names its complevel with these, and has no lists before them.
 * @param {Reader} body
 */
function readRules(body) {
  const complevel = body.u8();
  const options = Array.from({ length: body.u8() }, () => [OPTIONS[body.u8()], body.uint()]);
  return { complevel, options: Object.fromEntries(options) };
}
