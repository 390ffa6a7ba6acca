// A room as the page shows it: its panel, and what lies over the picture.

import { mayLeave } from "../page/driver.js";
import { keyName } from "../settings/bindings.js";
import { choose } from "../ui/ask.js";
import { button, byId, el } from "../ui/dom.js";
import { Cards } from "./cards.js";
import { Chat } from "./chat.js";
import { field } from "./fields.js";
import { Invitation } from "./invitation.js";
import { Overlay, standing } from "./overlay.js";
import { profile } from "./profile.js";
import { Result, verdict } from "./result.js";
import { movements } from "./roster.js";
import { scores, scoreTable } from "./scores.js";
import { describe, MAX_NAME, UNSTORED } from "./words.js";

/** @import { GamePage } from "../page/page.js" */
/** @import { Lapse } from "./client.js" */
/** @import { News, Presence } from "./protocol.js" */
/** @import { Session } from "./session.js" */

export class RoomView {
  #page;
  #session;
  #link;
  #chat;
  #overlay;
  #cards = new Cards();
  #title = el("b", { dir: "auto" }, "Joining…");
  #rules = el("span");
  #board = el("div", { id: "scoreboard", className: "stack" });
  #name = el("input", { id: "own-name", maxLength: MAX_NAME, autocomplete: "off" });
  #keys = el("p", { className: "hint keys" });
  #unstored = el("p", { id: "unstored", className: "card problem", hidden: true }, UNSTORED);
  #seat;
  #peeking = false;
  #drawn = "";
  /** @type {Presence[] | null} */
  #members = null;
  /** @type {number | undefined} The member that this page was in that roster. */
  #was;
  #result = new Result();

  /**
   * @param {GamePage} page
   * @param {Session} session
   * @param {string} link
   */
  constructor(page, session, link) {
    this.#page = page;
    this.#session = session;
    this.#link = link;
    this.#chat = new Chat((text) => session.act((client) => client.link.send({ type: "chat", text })));
    this.#overlay = new Overlay(session, this.#chat);
    page.overlay.append(this.#overlay.element);
    byId("news").append(this.#chat.feed);
    this.#seat = Object.assign(button("Watch", () => this.#changeSeat(), "grow"), { disabled: true });
    this.#name.onchange = () => {
      this.#rename(this.#name.value);
      this.#name.blur();
    };
    this.element = el(
      "div",
      { id: "room", className: "stack" },
      el("p", { className: "lead" }, this.#title, this.#rules),
      this.#unstored,
      new Invitation(link, page.toast, { id: "invitation" }).row("Invite"),
      this.#board,
      this.#chat.log,
      this.#chat.entry({ id: "chat-entry" }),
      field("Your name", this.#name),
      el(
        "div",
        { className: "row" },
        this.#seat,
        button("Leave the room", async () => (await mayLeave(session)) && session.stop(), "grow danger"),
      ),
      this.#keys,
    );
  }

  remove() {
    this.element.remove();
    this.#overlay.element.remove();
    this.#chat.feed.remove();
    this.#cards.remove();
    document.body.classList.remove("spectating");
  }

  /** Puts the link before the player, and returns it ready to be passed on. */
  offerLink() {
    const invitation = new Invitation(this.#link, this.#page.toast);
    this.#cards.offerLink(invitation);
    return invitation;
  }

  askName() {
    this.#cards.askName((name) => this.#rename(name));
  }

  /** @param {News | Lapse} news */
  hear(news) {
    this.#chat.hear(news, this.#session.client.link.me?.name);
  }

  /**
   * @param {"chat" | "scores"} control
   * @param {boolean} down
   */
  command(control, down) {
    if (control === "scores") this.#peeking = down;
    else if (down) {
      this.#overlay.talk();
      // Not from inside the press that is being handled.
      queueMicrotask(() => this.#page.release());
    }
  }

  /** Called on every tic, so it touches the page only when something is new. */
  update() {
    const { client } = this.#session;
    const { link, shown } = client;
    if (link.state !== "up") this.#chat.cutOff();
    if (!link.rules || !link.me) return;
    const [board, place] = [scores(client), standing(client)];
    this.#announce(place.coop);
    const { placings } = this.#result;
    const map = shown?.map ?? link.rules.map;
    const touch = document.body.classList.contains("touch");
    const [use, chat, peek] = ["use", "chat", "scores"].map((control) => this.#keyOf(control));
    const drawn = JSON.stringify([board, place, placings, link.unstored, map, this.#peeking, touch, use, chat, peek]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;

    document.body.classList.toggle("spectating", place.spectating);
    const pressUse = touch ? "Tap Use" : `Press ${use ?? "Use"}`;
    this.#overlay.draw(board, place, { peeking: this.#peeking, use: pressUse }, placings);
    this.#unstored.hidden = !link.unstored;
    this.#title.textContent = link.rules.name;
    this.#rules.textContent = describe(link.rules, map);
    this.#board.replaceChildren(...scoreTable(board));
    this.#keys.replaceChildren(
      ...(chat ? [el("kbd", {}, chat), " chats. "] : []),
      ...(peek ? ["Hold ", el("kbd", {}, peek), " for the scores."] : []),
    );
    this.#seat.textContent = place.spectating ? "Take a seat" : "Watch";
    this.#seat.disabled = place.spectating && board.free === 0;
    if (document.activeElement !== this.#name) this.#name.value = link.me.name;
  }

  async #changeSeat() {
    const seated = this.#session.client.link.seat !== null;
    const text = "Your score, your weapons and your place go with the seat. Taking a seat later starts afresh.";
    if (seated && (await choose({ title: "Give up your seat?", text, no: "Play on" }, ["Watch"])) < 0) return;
    this.#session.act((client) => client.setSpectating(seated));
  }

  /** @param {string} control */
  #keyOf(control) {
    const code = this.#page.settings.values.bindings[control]?.[0];
    return code ? keyName(code, new Map()) : null;
  }

  /** @param {string} name */
  #rename(name) {
    profile.set("name", name);
    this.#cards.dropName();
    this.#session.act(({ link }) => link.send({ type: "rename", name: (link.identity.name = name) }));
  }

  /** @param {boolean} coop */
  #announce(coop) {
    const { link, shown, roomTic } = this.#session.client;
    const { members } = link;
    if (members !== this.#members) {
      // A room forgets a spectator with their connection, so this page may be back as another member.
      const self = link.me?.member;
      const before = this.#members?.map((who) => (who.member === this.#was && self ? { ...who, member: self } : who));
      for (const line of movements(before ?? members, members)) this.#chat.add(line);
      [this.#members, this.#was] = [members, self];
    }
    if (this.#result.follow({ members, shown, roomTic, coop })) {
      this.#chat.add({ type: "note", words: verdict(this.#result.placings, coop) });
    }
  }
}
