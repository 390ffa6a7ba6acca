// The panel before a room: quick match, the open rooms, and a form for a new one.

import { button, el } from "../ui/dom.js";
import { reason } from "../ui/messages.js";
import { field, select } from "./fields.js";
import { heldSeats } from "./held-seats.js";
import { profile } from "./profile.js";
import { roomForm } from "./room-form.js";
import { ABOUT_REFEREE, describe, MAX_NAME, MODES, REGIONS } from "./words.js";

/** @import { Directory, Listing } from "./directory.js" */
/** @import { Rules } from "./protocol.js" */

/**
 * How somebody comes to a room.
 * @typedef {object} Way
 * @property {boolean} [spectate]
 * @property {boolean} [made] they have just made it, so they need its link
 * @property {boolean} [unasked] they did not pass the lobby, which asks for a name
 */

const REFRESH_MS = 3000;
/** An idle page sends nothing, so the list stands still this long after the panel was last touched. */
const REFRESH_FOR_MS = 60_000;

export class Lobby {
  #directory;
  #join;
  #name = el("input", { id: "player-name", maxLength: MAX_NAME, placeholder: "Player", autocomplete: "off" });
  #region = select("region", REGIONS, profile.region);
  #rooms = el("ul", { id: "room-list", className: "list" });
  #problem = el("p", { id: "lobby-problem", className: "card problem", role: "alert", hidden: true });
  #held = el("ul", { id: "held-seats", className: "list", hidden: true });
  #listed = "";
  #offered = "";
  #touched = 0;
  #busy = false;
  #refreshes = 0;

  /**
   * @param {Directory} directory
   * @param {Parameters<typeof roomForm>[0]} game
   * @param {(id: string, way?: Way) => void} join
   */
  constructor(directory, game, join) {
    this.#directory = directory;
    this.#join = join;
    /** @param {Rules["mode"]} mode */
    const quick = (mode) =>
      button(MODES[mode], () => this.#enter(() => directory.match(profile.region, mode)), "primary grow");
    this.element = el(
      "div",
      { id: "lobby", className: "stack" },
      this.#problem,
      this.#held,
      field("Your name", this.#name),
      field("Region", this.#region),
      el("h3", {}, "Quick match"),
      el("div", { className: "row" }, quick("coop"), quick("deathmatch")),
      el("h3", {}, "Open rooms"),
      this.#rooms,
      el("h3", {}, "New room"),
      roomForm(game, (rules) => this.#enter(() => directory.create(profile.region, rules), { made: true })),
    );
    this.#name.oninput = () => profile.set("name", this.#name.value);
    this.#region.onchange = () => {
      profile.set("region", this.#region.value);
      this.#refresh();
    };
    for (const type of ["pointermove", "focusin"]) {
      this.element.addEventListener(type, () => (this.#touched = performance.now()));
    }
    let inSight = false;
    new IntersectionObserver((entries) => {
      inSight = entries.some((entry) => entry.isIntersecting);
      this.#touched = performance.now();
      if (inSight) this.#refresh();
    }).observe(this.element);
    setInterval(() => {
      if (inSight && !document.hidden && performance.now() < this.#touched + REFRESH_FOR_MS) this.#refresh();
    }, REFRESH_MS);
  }

  /** @param {string | null} problem why the player is back here */
  reset(problem) {
    this.#name.value = profile.name;
    this.#problem.hidden = !problem;
    this.#problem.textContent = problem;
  }

  /**
   * @param {() => Promise<Listing>} find
   * @param {Way} [way]
   */
  async #enter(find, way) {
    if (this.#busy) return;
    this.#busy = true;
    try {
      this.#join((await find()).id, way);
    } catch (error) {
      this.reset(`No room: ${reason(error)}.`);
      this.#problem.scrollIntoView({ block: "nearest" });
    }
    this.#busy = false;
  }

  async #refresh() {
    const turn = ++this.#refreshes;
    const held = this.#offerSeats();
    const list = await this.#directory.list(profile.region).catch((error) => `No list: ${reason(error)}.`);
    // Rebuilding an unchanged list would swallow a click on it.
    if (turn !== this.#refreshes || JSON.stringify([list, held]) === this.#listed) return;
    this.#listed = JSON.stringify([list, held]);
    const note = (/** @type {string} */ text) => [el("li", { className: "hint vacant" }, text)];
    if (typeof list === "string") return this.#rooms.replaceChildren(...note(list));
    this.#region.value = list.region;
    const items = list.rooms.map((room) => this.#item(room, held.includes(room.id)));
    this.#rooms.replaceChildren(...(items.length ? items : note("None yet. A quick match opens one.")));
  }

  /** Returns the rooms that hold a seat for this browser. */
  #offerSeats() {
    const seats = heldSeats.list();
    const items = seats.map(({ id, name }) => {
      const about = [el("strong", { dir: "auto" }, name), el("small", {}, "Your seat and score are held for a minute")];
      const back = button("Take it back", () => this.#join(id), "primary");
      return el("li", { className: "row" }, el("div", { className: "grow" }, ...about), back);
    });
    if (JSON.stringify(seats) !== this.#offered) this.#held.replaceChildren(...items);
    this.#offered = JSON.stringify(seats);
    this.#held.hidden = seats.length === 0;
    return seats.map(({ id }) => id);
  }

  /**
   * @param {Listing} room
   * @param {boolean} held one of its seats is this browser's
   */
  #item({ id, rules, map, players }, held) {
    const about = el(
      "div",
      { className: "grow" },
      el("strong", { dir: "auto" }, rules.name),
      el("small", rules.refereed ? { title: ABOUT_REFEREE } : {}, `${players} of ${rules.seats} · ${describe(rules, map)}`),
    );
    const watch = button("Watch", () => this.#join(id, { spectate: true }), "quiet");
    const join = Object.assign(
      button(held ? "Rejoin" : "Join", () => this.#join(id)),
      { disabled: !held && players >= rules.seats },
    );
    return el("li", { className: "row" }, about, watch, join);
  }
}
