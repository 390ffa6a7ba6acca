// What a player is offered on entering a room. The game goes on behind a card. A card with a field has the keys.

import { giveKeysToGame } from "../browser/focus.js";
import { button, byId, el } from "../ui/dom.js";
import { MAX_NAME } from "./words.js";

/** @import { Invitation } from "./invitation.js" */

export class Cards {
  /** Only the first of its children is shown. It is not in the picture, which touch controls can cover. */
  #pile = el("div", { className: "room-cards" });

  constructor() {
    byId("news").append(this.#pile);
  }

  remove() {
    this.#pile.remove();
  }

  /** @param {Invitation} invitation */
  offerLink(invitation) {
    const shut = () => this.#drop(card);
    const card = this.#card("offer-link", "Send this link to a friend", invitation.row(undefined, shut));
    giveKeysToGame();
    this.#pile.prepend(card);
  }

  /** @param {(name: string) => void} rename */
  askName(rename) {
    const input = el("input", {
      className: "grow",
      maxLength: MAX_NAME,
      autocomplete: "off",
      enterKeyHint: "done",
      ariaLabel: "Your name",
      placeholder: "Your name",
    });
    const form = el("form", { className: "row" }, input, el("button", { className: "primary" }, "OK"));
    form.onsubmit = (event) => {
      event.preventDefault();
      if (input.value.trim()) rename(input.value);
      this.dropName();
    };
    input.onkeydown = ({ key, isComposing }) => void (key === "Escape" && !isComposing && this.dropName());
    this.#pile.append(this.#card("ask-name", "What should the others call you?", form));
    this.#focus();
  }

  dropName() {
    this.#pile.querySelector("#ask-name")?.remove();
  }

  /** @param {HTMLElement} card */
  #drop(card) {
    card.remove();
    this.#focus();
  }

  #focus() {
    /** @type {HTMLElement | null} */ (this.#pile.querySelector("#ask-name:first-child input"))?.focus();
  }

  /**
   * It replaces any card of the same id.
   * @param {string} id
   * @param {string} title
   * @param {HTMLElement} body
   */
  #card(id, title, body) {
    this.#pile.querySelector(`#${id}`)?.remove();
    const card = el("section", { id, ariaLabel: title });
    const shut = button("×", () => this.#drop(card), "quiet icon");
    shut.ariaLabel = "Not now";
    card.append(el("div", { className: "row" }, el("strong", { className: "grow" }, title), shut), body);
    return card;
  }
}
