// A room as the page shows it: its panel, and what lies over the picture.

import { button, el } from "../ui/dom.js";
import { Chat } from "./chat.js";
import { profile } from "./profile.js";
import { scores, scoreTable } from "./scores.js";
import { describe, MAX_NAME, nameOf } from "./words.js";

/** @import { GamePage } from "../page.js" */
/** @import { Presence } from "./protocol.js" */
/** @import { Session } from "./session.js" */

export class RoomView {
  #session;
  #title = el("b", { dir: "auto" }, "Joining…");
  #rules = el("span");
  #board = el("div", { id: "scoreboard", className: "stack" });
  #name = el("input", { id: "own-name", maxLength: MAX_NAME, autocomplete: "off" });
  #seat;
  #popup = el("div", { className: "popup", hidden: true });
  #chip = el("p", { className: "chip", hidden: true });
  #keys = new AbortController();
  #peeking = false;
  #drawn = "";
  /** @type {Presence[] | null} */
  #members = null;

  /**
   * @param {GamePage} page
   * @param {Session} session
   * @param {string} invitation
   */
  constructor(page, session, invitation) {
    this.#session = session;
    this.chat = new Chat((text) =>
      session.act(
        ({ link }) => link.send({ type: "chat", text }) || page.toast("Not sent: the connection is down."),
      ),
    );
    this.#seat = button(
      "",
      () => session.act((client) => client.setSpectating(client.link.seat !== null)),
      "grow",
    );
    this.#name.onchange = () => {
      const name = this.#name.value;
      profile.set("name", name);
      session.act(({ link }) => link.send({ type: "rename", name: (link.identity.name = name) }));
      this.#name.blur();
    };

    const address = el("input", {
      id: "invitation",
      className: "grow",
      readOnly: true,
      value: invitation,
      ariaLabel: "Invitation",
    });
    const copy = async () => {
      address.select();
      // Over plain HTTP there is no clipboard object, but the old way works.
      const copied = await navigator.clipboard?.writeText(invitation).then(
        () => true,
        () => false,
      );
      if (!copied && !document.execCommand("copy")) return page.toast("Copy the selected link by hand.");
      address.blur();
      page.toast("The invitation is copied.");
    };
    this.element = el(
      "div",
      { id: "room", className: "stack" },
      el("p", { className: "lead" }, this.#title, this.#rules),
      el("div", { className: "row" }, address, button("Invite", copy, "primary")),
      this.#board,
      this.chat.log,
      this.chat.entry({ id: "chat-entry", placeholder: "Say something" }),
      el("label", { className: "field" }, "Your name", this.#name),
      el(
        "div",
        { className: "row" },
        this.#seat,
        button("Leave the room", () => session.stop(), "grow danger"),
      ),
      el(
        "p",
        { className: "hint keys" },
        el("kbd", {}, "T"),
        " chats. Hold ",
        el("kbd", {}, "`"),
        " for the scores.",
      ),
    );

    const entry = this.chat.entry({ className: "say", placeholder: "Say something", hidden: true });
    entry.onblur = () => (entry.hidden = true);
    this.overlay = el("div", { className: "room-overlay" }, this.chat.feed, this.#popup, this.#chip, entry);
    this.#listenToKeys(() => {
      page.release();
      entry.hidden = false;
      entry.focus();
    });
  }

  remove() {
    this.#keys.abort();
    this.element.remove();
    this.overlay.remove();
  }

  /** Called on every tic, so it touches the page only when something is new. */
  update() {
    const { client } = this.#session;
    const { link, shown } = client;
    if (!link.rules || !link.me) return;
    this.#announce(link.members);
    const board = scores(client);
    const watched =
      link.seat === null ? (link.members.find(({ seat }) => seat === client.view) ?? "nobody") : null;
    const inLevel = shown?.phase === "level" && !shown.interface.menu;
    const dead = Boolean(inLevel && link.seat !== null && shown.players[link.seat]?.dead);
    const popup = this.#peeking || (dead && link.rules.mode !== "coop");
    const map = shown?.map ?? link.rules.map;
    const drawn = JSON.stringify([board, watched, dead, popup, map]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;

    this.#title.textContent = link.rules.name;
    this.#rules.textContent = describe(link.rules, map);
    this.#board.replaceChildren(...scoreTable(board));
    this.#popup.replaceChildren(...scoreTable({ ...board, free: 0 }));
    this.#popup.hidden = !popup;
    this.#chip.hidden = !watched && !dead;
    if (dead) this.#chip.replaceChildren("Press use to come back");
    else if (watched === "nobody") this.#chip.replaceChildren("Nobody is playing");
    else if (watched)
      this.#chip.replaceChildren(
        "Watching ",
        nameOf(watched),
        board.rows.length > 1 ? " · fire for the next" : "",
      );
    this.#seat.textContent = link.seat === null ? "Take a seat" : "Watch";
    this.#seat.disabled = link.seat === null && board.free === 0;
    if (document.activeElement !== this.#name) this.#name.value = link.me.name;
  }

  /** @param {Presence[]} members */
  #announce(members) {
    const before = this.#members ?? members;
    this.#members = members;
    if (before === members) return;
    for (const now of members) {
      if (!before.some(({ member, seat }) => member === now.member && seat === now.seat))
        this.chat.add({ type: "came", ...now });
    }
    for (const then of before) {
      if (!members.some(({ member }) => member === then.member)) this.chat.add({ type: "went", ...then });
    }
  }

  /** @param {() => void} talk */
  #listenToKeys(talk) {
    const options = { capture: true, signal: this.#keys.signal };
    const peek = (/** @type {boolean} */ peeking) => {
      this.#peeking = peeking;
      this.update();
    };
    addEventListener(
      "keydown",
      (event) => {
        const typing = event.target instanceof HTMLElement && event.target.matches("input, select, textarea");
        if (
          typing ||
          event.ctrlKey ||
          event.metaKey ||
          event.altKey ||
          !["KeyT", "Backquote"].includes(event.code)
        )
          return;
        event.preventDefault();
        if (event.code === "KeyT") talk();
        else peek(true);
      },
      options,
    );
    addEventListener("keyup", ({ code }) => code === "Backquote" && peek(false), options);
    addEventListener("blur", () => peek(false), { signal: this.#keys.signal });
  }
}
