// What a room lays over the picture: the field for chat, the scores, and a line on what to do next.

import { button, el } from "../ui/dom.js";
import { SPECTATOR_DELAY_SECONDS } from "./protocol.js";
import { verdict } from "./result.js";
import { finalScores, scoreTable } from "./scores.js";
import { nameOf } from "./words.js";

/** @import { Chat } from "./chat.js" */
/** @import { RoomClient } from "./client.js" */
/** @import { Placing } from "./result.js" */
/** @import { scores } from "./scores.js" */
/** @import { Session } from "./session.js" */

/** @typedef {ReturnType<typeof scores>} Board */

/**
 * Where the player stands, as plain data.
 * @param {RoomClient} client
 */
export function standing({ link, shown, view }) {
  const { seat, members, identity, rules } = link;
  const phase = shown?.phase ?? "level";
  return {
    phase,
    menu: Boolean(seat !== null && shown?.interface.menu),
    dead: Boolean(phase === "level" && seat !== null && shown?.players[seat]?.dead),
    coop: rules?.mode === "coop",
    spectating: seat === null,
    delayed: Boolean(rules?.refereed),
    waiting: seat === null && !identity.spectate,
    watched: members.find((member) => member.seat === view) ?? null,
    // An episode's last screen cannot be cut short. The story between two maps can.
    closing: phase === "finale" && /^E\dM/.test(shown?.map ?? ""),
  };
}

export class Overlay {
  #popup = el("div", { className: "popup", hidden: true });
  #words = el("span");
  #next;
  #sit;
  #chip;
  #entry;

  /**
   * @param {Session} session
   * @param {Chat} chat
   */
  constructor(session, chat) {
    this.#next = button("Next player", () => session.act((client) => client.watchNext()));
    this.#sit = button("Play", () => session.act((client) => client.setSpectating(false)), "primary");
    this.#chip = el("p", { className: "chip", hidden: true }, this.#words, this.#next, this.#sit);
    this.#entry = chat.entry({ className: "say", hidden: true }, { once: true });
    this.#entry.onblur = () => (this.#entry.hidden = true);
    const foot = el("div", { className: "foot" }, this.#popup, this.#chip, this.#entry);
    this.element = el("div", { className: "room-overlay" }, foot);
  }

  talk() {
    this.#entry.hidden = false;
    this.#entry.focus();
  }

  /**
   * @param {Board} board
   * @param {ReturnType<typeof standing>} place
   * @param {{peeking: boolean, use: string}} keys `use` tells the player to work that control
   * @param {Placing[] | null} placings of the level that has just ended
   */
  draw(board, place, { peeking, use }, placings) {
    const { phase, menu, dead, coop, spectating } = place;
    const ended = phase === "intermission";
    const headline = ended ? [el("strong", { className: "verdict" }, ...verdict(placings, coop))] : [];
    const table = scoreTable({ ...(placings ? finalScores(board, placings) : board), free: 0 });
    this.#popup.replaceChildren(...headline, ...table);
    this.#popup.hidden = !peeking && (menu || coop || !(dead || ended));

    const words = spectating ? watching(place, board) : menu ? [] : advice(place, use);
    this.#words.replaceChildren(...words);
    this.#chip.hidden = words.length === 0;
    this.#next.hidden = !spectating || board.rows.length < 2;
    this.#sit.hidden = !spectating || board.free === 0;
  }
}

/**
 * @param {ReturnType<typeof standing>} place
 * @param {Board} board
 */
function watching({ waiting, watched, delayed }, { free }) {
  if (!watched) return ["Nobody is playing"];
  if (waiting && !free) return ["The room is full. Watching ", nameOf(watched), " until a seat is free"];
  return ["Watching ", nameOf(watched), delayed ? `, ${SPECTATOR_DELAY_SECONDS} seconds late` : ""];
}

/**
 * @param {ReturnType<typeof standing>} place
 * @param {string} use
 */
function advice({ phase, dead, closing }, use) {
  if (dead) return [`${use} to come back`];
  if (closing) return ["The episode is over, and starts again within half a minute"];
  return phase === "level" ? [] : [`${use} to go on`];
}
