// Save files and links. docs/saves.md specifies both; every later release must read what this writes.

import { unaccented } from "../input/keyboard.js";
import { Tape } from "./tape.js";

/** @import { Info } from "../api/model.js" */
/** @import { Moment } from "./timeline.js" */

/**
 * @typedef {object} Save
 * @property {string} name
 * @property {string | null} map
 * @property {number} time milliseconds since 1970, or NaN
 * @property {Uint8Array} state
 * @property {Tape | null} tape
 * @property {number} [seat]
 * @property {string | null} picture a JPEG, as a data URL
 * @property {string} [kept] the text in the archive that it was read from
 */

const FORMAT = "edgedoom-save";
const VERSION = 1;
/** What DOOM's menu has room for. */
export const NAME_LENGTH = 23;

/** @param {Uint8Array} bytes */
export function toBase64Url(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 0x2000) {
    text += String.fromCharCode(...bytes.subarray(at, at + 0x2000));
  }
  return btoa(text).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {unknown} text
 * @returns {Uint8Array | null}
 */
function fromBase64Url(text) {
  if (typeof text !== "string") return null;
  try {
    return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  } catch {
    return null;
  }
}

/**
 * @param {Save} save
 * @param {Info["game"]} game
 */
export function writeSave({ name, map, time, state, tape, seat, picture }, { title, identity }) {
  return JSON.stringify({
    format: FORMAT,
    version: VERSION,
    game: { title, identity },
    name,
    map,
    time: Number.isNaN(time) ? undefined : new Date(time).toISOString(),
    state: toBase64Url(state),
    commands: tape ? toBase64Url(tape.bytes) : undefined,
    seat: seat || undefined,
    picture: picture ?? undefined,
  });
}

/**
 * Throws with the reason. Only the function can tell whether the state inside is whole.
 * @param {string} text
 * @param {Info["game"]} game
 * @returns {Save}
 */
export function readSave(text, game) {
  let file;
  try {
    file = JSON.parse(text.trim());
  } catch {
    throw new Error(text.includes(FORMAT) ? "it is damaged or cut short" : "it is not an edgedoom save");
  }
  if (file?.format !== FORMAT) throw new Error("it is not an edgedoom save");
  if (file.version > VERSION) throw new Error("it was made by a newer edgedoom");
  const state = fromBase64Url(file.state);
  if (file.version !== VERSION || !state?.length || typeof file.game?.identity !== "string") {
    throw new Error("it is damaged");
  }
  if (file.game.identity !== game.identity) {
    throw new Error(`it belongs to other game data (${String(file.game.title).slice(0, 80)})`);
  }
  const commands = fromBase64Url(file.commands);
  const textOf = (/** @type {unknown} */ value) => (typeof value === "string" ? value : "");
  return {
    name: textOf(file.name).slice(0, NAME_LENGTH) || "Saved game",
    map: textOf(file.map).slice(0, 8) || null,
    time: Date.parse(textOf(file.time)),
    state,
    tape: commands && Tape.fromBytes(commands),
    ...seatOf(file.seat),
    picture: textOf(file.picture).startsWith("data:image/jpeg;base64,") ? file.picture : null,
  };
}

/**
 * The text of a file, which an editor on Windows may have rewritten as UTF-16.
 * @param {Uint8Array} bytes
 */
export function fileText(bytes) {
  const mark = (bytes[0] << 8) | bytes[1];
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8").decode(bytes);
}

/**
 * @param {Save} save
 * @param {string} origin
 * @returns {Moment}
 */
export function momentOf(save, origin) {
  return { start: save.state, tape: save.tape, ...seatOf(save.seat), origin, kept: save.kept };
}

/**
 * What DOOM's menu calls a save. Its font has only ASCII, so one with a name in another script goes by its map and time.
 * @param {Pick<Save, "name" | "map" | "time">} save
 */
export function menuName({ name, map, time }) {
  const local = time - new Date(time).getTimezoneOffset() * 60_000;
  const when = Number.isNaN(local) ? "" : new Date(local).toJSON()?.slice(-19, -8).replace("T", " ");
  const names = [unaccented(name), `${map ?? "Saved"} ${when ?? ""}`.trim()];
  return (names.find((text) => /^[ -~]+$/.test(text)) ?? "Saved game").slice(0, NAME_LENGTH);
}

/** @param {unknown} seat of whoever has taken over another player than the first */
const seatOf = (seat) => (/^[1-3]$/.test(String(seat)) ? { seat: Number(seat) } : {});

/**
 * The start of the identity of the game data that a state was made on.
 * @param {Uint8Array} state
 */
export const ownerOf = (state) => toHex(state.subarray(3, 11));

/** @param {Uint8Array} bytes */
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * @param {string} address of the page
 * @param {Record<string, string | number | undefined>} parameters
 */
export function linkTo(address, parameters) {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return new URL(`#${new URLSearchParams(given)}`, address.replace(/[?#].*/, "")).href;
}

/**
 * @param {string} address of the page
 * @param {Uint8Array} state
 * @param {{seat?: number, needs?: string}} [more] `needs` is the title of the game data
 */
export function writeLink(address, state, more) {
  return linkTo(address, { state: toBase64Url(state), ...more });
}

/**
 * The bytes of a link's parameter. Throws if there are none.
 * @param {string} text
 */
export function fromLink(text) {
  // Chat programs take the punctuation after a link for part of it.
  const bytes = fromBase64Url(text.replace(/[.,;:!?)\]>"']+$/, ""));
  if (!bytes?.length) throw new Error("it is damaged or cut short");
  return bytes;
}

/**
 * The moment in a link, or null if it names none. Throws if it is damaged.
 * @param {string} address
 * @returns {Moment & {start: Uint8Array} | null}
 */
export function readLink(address) {
  const parameters = new URLSearchParams(new URL(address).hash.slice(1));
  const text = parameters.get("state");
  if (text === null) return null;
  return { start: fromLink(text), tape: null, ...seatOf(parameters.get("seat")?.[0]), origin: "This link" };
}
