// Chat, in the panel and over the picture.

import { el } from "../ui/dom.js";
import { nameOf } from "./words.js";

/** @import { News } from "./protocol.js" */

const MAX_CHAT = 200;
const LOG_LINES = 200;
const FEED_LINES = 4;

/** @typedef {News | {type: "came" | "went", name: string, seat: number | null}} Line */

/** @param {Line} line */
function words(line) {
  switch (line.type) {
    case "chat":
      return [nameOf(line), ": ", el("bdi", {}, line.text)];
    case "came":
      return [nameOf(line), line.seat === null ? " is watching" : " joined"];
    case "went":
      return [nameOf(line), " left"];
    case "idle":
      return [nameOf(line), " was idle, and gave up the seat"];
    case "desync":
      return [nameOf(line), ` was out of step at tic ${line.tic}, and has been put right`];
    default:
      return [line.detail];
  }
}

export class Chat {
  log = el("ol", { id: "chat-log", role: "log", ariaLabel: "Chat" });
  /** The newest lines, which fade. */
  feed = el("ol", { className: "feed", ariaHidden: "true" });
  #say;

  /** @param {(text: string) => void} say */
  constructor(say) {
    this.#say = say;
    this.feed.onanimationend = ({ target }) => /** @type {Element} */ (target).remove();
  }

  /**
   * Enter sends and Escape does not; both give the keys back to the game.
   * @param {Partial<HTMLInputElement>} properties
   */
  entry(properties) {
    const input = el("input", {
      maxLength: MAX_CHAT,
      autocomplete: "off",
      ariaLabel: "Say something",
      ...properties,
    });
    input.enterKeyHint = "send";
    input.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      if (event.key === "Enter" && input.value.trim()) this.#say(input.value.replace(/\p{Surrogate}/gu, ""));
      input.value = "";
      input.blur();
    };
    return input;
  }

  /** @param {Line} line */
  add(line) {
    const { log, feed } = this;
    const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
    for (const [list, most] of /** @type {const} */ ([
      [log, LOG_LINES],
      [feed, FEED_LINES],
    ])) {
      list.append(el("li", { className: line.type === "chat" ? "" : "event" }, ...words(line)));
      if (list.children.length > most) list.firstChild?.remove();
    }
    if (following) log.scrollTop = log.scrollHeight;
  }
}
