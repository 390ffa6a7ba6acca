// Chat, in the panel and over the picture.

import { el } from "../ui/dom.js";
import { nameOf, UNSTORED } from "./words.js";

/** @import { Lapse } from "./client.js" */
/** @import { News } from "./protocol.js" */
/** @import { Movement } from "./roster.js" */

const MAX_CHAT = 200;
const LOG_LINES = 200;
const FEED_LINES = 4;
/** The room says nothing to a line without one of these. */
const VISIBLE = /[^\s\p{Cc}\p{Cf}]/u;

/** @typedef {News | Lapse | Movement | {type: "note", words: (Node | string)[]}} Line */

/** @param {Line} line */
function words(line) {
  switch (line.type) {
    case "chat":
      return [nameOf(line), ": ", el("bdi", {}, line.text)];
    case "came":
      return [nameOf(line), line.seat === null ? " is watching" : " joined"];
    case "went":
      return [nameOf(line), " left"];
    case "away":
      return [nameOf(line), " is away"];
    case "back":
      return [nameOf(line), " is back"];
    case "idle":
      return [nameOf(line), " was idle, and gave up the seat"];
    case "desync":
      return [nameOf(line), ` was out of step at tic ${line.tic}, and has been put right`];
    case "storage":
      return [line.failing ? UNSTORED : "The server saves this room again"];
    case "lapsed":
      return ["You were away too long to keep your seat, so your score starts again"];
    case "note":
      return line.words.map((word) => (typeof word === "string" ? word : word.cloneNode(true)));
    default:
      return [line.detail];
  }
}

export class Chat {
  log = el("ol", { id: "chat-log", role: "log", ariaLabel: "Chat" });
  /** The newest lines, which fade. */
  feed = el("ol", { className: "feed", ariaHidden: "true" });
  /** @type {{text: string, input: HTMLInputElement}[]} Sent, and not yet heard back from the room. */
  #unheard = [];
  #say;

  /** @param {(text: string) => boolean} say returns whether there was a connection to send it on */
  constructor(say) {
    this.#say = say;
    this.feed.onanimationend = ({ target }) => /** @type {Element} */ (target).remove();
    // A log that filled while its panel was shut opens at its end.
    new ResizeObserver(() => (this.log.scrollTop = this.log.scrollHeight)).observe(this.log);
  }

  /**
   * Enter sends. Escape, or Enter on an empty line, gives the keys back to the game. A line stays in the
   * field until it is sent.
   * @param {Partial<HTMLInputElement>} properties
   * @param {{once?: boolean}} [options] `once` also gives the keys back after each line
   */
  entry(properties, { once = false } = {}) {
    const input = el("input", {
      maxLength: MAX_CHAT,
      autocomplete: "off",
      ariaLabel: "Say something",
      placeholder: "Say something",
      enterKeyHint: "send",
      ...properties,
    });
    input.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      const text = input.value.replace(/\p{Surrogate}/gu, "");
      if (event.key === "Escape" || !VISIBLE.test(text)) return input.blur();
      if (!this.#say(text)) return this.add({ type: "note", words: ["Not sent: the connection is down."] });
      this.#unheard.push({ text, input });
      input.value = "";
      if (once) input.blur();
    };
    return input;
  }

  /**
   * The room answers requests in order, so the oldest line under way is the one that it repeats or refuses.
   * @param {News | Lapse} news
   * @param {string | undefined} ownName
   */
  hear(news, ownName) {
    this.add(news);
    if (news.type === "chat" && news.name === ownName) this.#unheard.shift();
    else if (news.type === "refused") this.#giveBack(1);
  }

  /** The connection has ended, and with it the lines that were under way. */
  cutOff() {
    this.#giveBack(Infinity);
  }

  /** @param {Line} line */
  add(line) {
    const { log, feed } = this;
    const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
    // Over the picture, only the newest word on where somebody is stands.
    const about = ["came", "went", "away", "back"].includes(line.type) && "name" in line ? line.name : "";
    for (const item of feed.querySelectorAll("li")) if (about && item.dataset.about === about) item.remove();
    for (const [list, most] of /** @type {const} */ ([
      [log, LOG_LINES],
      [feed, FEED_LINES],
    ])) {
      const item = el("li", { className: line.type === "chat" ? "" : "event" }, ...words(line));
      item.dataset.about = about;
      list.append(item);
      if (list.children.length > most) list.firstChild?.remove();
    }
    if (following) log.scrollTop = log.scrollHeight;
  }

  /** @param {number} lines */
  #giveBack(lines) {
    for (const { text, input } of this.#unheard.splice(0, lines)) {
      this.add({ type: "note", words: ["Not sent: ", el("bdi", {}, text)] });
      input.value ||= text;
    }
  }
}
