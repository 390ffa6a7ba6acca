// A replay's controls, under the picture.

import { button, byId, el } from "../ui/dom.js";
import { SPEEDS } from "./player.js";
import { clock, COLOURS } from "./words.js";

/** @import { Mark } from "../engine/loader.js" */
/** @import { Player } from "./player.js" */

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  play: "M7 4.5v15l12-7.5z",
  pause: "M8 5v14M16 5v14",
  back: "M7 6v12M18 6v12l-8-6z",
  on: "M17 6v12M6 6v12l8-6z",
  shut: "m6 6 12 12M18 6 6 18",
};

/**
 * @param {string} label
 * @param {string} shape
 * @param {() => unknown} onclick
 */
function icon(label, shape, onclick) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", shape);
  svg.append(path);
  return el("button", { type: "button", className: "icon", title: label, ariaLabel: label, onclick }, svg);
}

export class Bar {
  #player;
  #seek = el("input", { id: "replay-seek", type: "range", min: "0", ariaLabel: "Place in the replay" });
  #marks = el("div", { className: "marks" });
  #time = el("span", { id: "replay-time" });
  #speed = el("select", { id: "replay-speed", ariaLabel: "Speed", title: "Speed (↑ ↓)" });
  #view = el("select", { id: "replay-view", ariaLabel: "Whose view", title: "Whose view (F)", hidden: true });
  #play;
  #take;
  #element;
  /** A click on the picture plays and pauses, and takes no pointer. */
  #cover = el("div", { className: "replay-cover" });
  /** A finger or the mouse holds the knob, and whether the replay was playing then. */
  #held = /** @type {{playing: boolean} | null} */ (null);

  /**
   * @param {Player} player
   * @param {number[]} seats all that are ever taken
   * @param {{takeOver: () => unknown, leave: () => unknown}} wishes
   */
  constructor(player, seats, { takeOver, leave }) {
    this.#player = player;
    const toggle = () => player.setPlaying(!player.playing);
    this.#play = Object.assign(icon("Pause", ICONS.pause, toggle), { id: "replay-play" });
    this.#take = Object.assign(button("Take over", takeOver, "primary"), { title: "Take over from here" });
    this.#take.append(el("span", { className: "roomy" }, " from here"));
    this.#cover.onclick = toggle;
    this.#speed.append(...SPEEDS.map((speed) => el("option", { value: String(speed) }, `${speed}×`)));
    this.#speed.onchange = () => player.setSpeed(Number(this.#speed.value));
    this.#view.append(...seats.map((seat) => el("option", { value: String(seat) }, COLOURS[seat])));
    this.#view.hidden = seats.length < 2;
    this.#view.onchange = () => player.setView(Number(this.#view.value));
    this.#seek.oninput = () => player.seek(this.#seek.valueAsNumber);
    this.#seek.onpointerdown = () => {
      this.#held = { playing: player.playing };
      player.setPlaying(false);
    };
    this.#seek.onpointerup = this.#seek.onpointercancel = () => {
      const resumes = this.#held?.playing && player.position < player.length;
      this.#held = null;
      if (resumes) player.setPlaying(true);
    };

    const buttons = el(
      "div",
      { className: "buttons" },
      icon("Back one tic", ICONS.back, () => player.nudge(-1)),
      this.#play,
      icon("On one tic", ICONS.on, () => player.nudge(1)),
      this.#speed,
      this.#view,
      this.#time,
      this.#take,
      icon("Leave the replay", ICONS.shut, leave),
    );
    const track = el("div", { className: "track" }, this.#marks, this.#seek);
    this.#element = el("div", { id: "replay-bar", role: "group", ariaLabel: "Replay" }, track, buttons);
    byId("legend").before(this.#element);
    byId("overlay").append(this.#cover);
    document.body.classList.add("replaying");
  }

  remove() {
    this.#element.remove();
    this.#cover.remove();
    document.body.classList.remove("replaying");
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    const pins = marks.map((mark) => {
      const pin = el("span", { className: mark.kind }, mark.kind === "level" ? mark.map : "");
      pin.style.left = `${(100 * mark.tic) / Math.max(1, this.#player.length)}%`;
      return pin;
    });
    this.#marks.replaceChildren(...pins);
  }

  /** Called for every picture. */
  update() {
    const { position, length, read, playing, speed, seat, shown } = this.#player;
    const tic = Math.ceil(position);
    this.#seek.max = String(length);
    if (!this.#held) this.#seek.value = String(tic);
    this.#seek.ariaValueText = this.#time.textContent = `${clock(tic)} / ${clock(length)}`;
    this.#marks.style.setProperty("--played", `${(100 * tic) / Math.max(1, length)}%`);
    this.#marks.style.setProperty("--read", `${(100 * read) / Math.max(1, length)}%`);
    const label = playing ? "Pause" : "Play";
    if (this.#play.title !== label) {
      this.#play.title = this.#play.ariaLabel = label;
      this.#play.querySelector("path")?.setAttribute("d", playing ? ICONS.pause : ICONS.play);
    }
    // Setting a list's value would disturb a player who has it open.
    for (const [list, value] of /** @type {const} */ ([
      [this.#speed, String(speed)],
      [this.#view, String(seat)],
    ])) {
      if (list.dataset.shown !== value) list.value = list.dataset.shown = value;
    }
    this.#take.disabled = !shown?.players[seat] || shown.phase === "title";
  }
}
