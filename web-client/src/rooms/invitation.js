// A room's link, and passing it on.

import { copyText } from "../ui/clipboard.js";
import { button, el } from "../ui/dom.js";

/** A desktop's share sheet seldom knows where its user chats. */
const canShare = () => "share" in navigator && document.body.classList.contains("touch");

export class Invitation {
  #toast;

  /**
   * @param {string} link
   * @param {(text: string) => void} toast
   * @param {Partial<HTMLInputElement>} [properties] of the field that shows the link
   */
  constructor(link, toast, properties) {
    this.#toast = toast;
    this.field = el("input", {
      className: "grow link",
      readOnly: true,
      value: link,
      ariaLabel: "Invitation",
      ...properties,
    });
  }

  /**
   * The field, and a button that passes the link on.
   * @param {string} [label]
   * @param {() => void} [passed] called once the button has done so
   */
  row(label = canShare() ? "Share" : "Copy", passed) {
    const pass = async () => {
      if (await this.pass()) passed?.();
    };
    return el("div", { className: "row" }, this.field, button(label, pass, "primary"));
  }

  /** By the share sheet, or else the clipboard. Returns whether the link went. */
  async pass() {
    const url = this.field.value;
    if (canShare()) {
      const refusal = await navigator.share({ title: document.title, url }).catch((error) => error.name);
      if (!refusal || refusal === "AbortError") return !refusal;
    }
    const copied = await copyText(url, this.field);
    this.#toast(copied ? "The invitation is copied. Send it to a friend." : "Copy the link by hand.");
    return copied;
  }
}
