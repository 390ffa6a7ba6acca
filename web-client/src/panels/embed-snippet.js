// The markup that puts this game into another site's page.

import { pageAddress } from "../browser/home.js";
import { copyText } from "../ui/clipboard.js";
import { button, byId, el } from "../ui/dom.js";

/** @import { GamePage } from "../page/page.js" */

/** @param {GamePage} page */
export function embedSnippet({ info, toast }) {
  const frame = el("iframe", {
    src: pageAddress("?embed"),
    title: info.game.title,
    width: "640",
    height: "480",
    allow: "fullscreen; autoplay; gamepad",
  });
  const attributes = [...frame.attributes].map(({ name, value }) => {
    return ` ${name}="${value.replace(/[&"<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}"`;
  });
  const snippet = `<iframe${attributes.join("")}></iframe>`;
  const box = el("input", { id: "snippet", ariaLabel: "Markup for your page", readOnly: true, hidden: true });
  const copy = async () => toast((await copyText(snippet, box)) ? "Markup copied." : "Copy the markup from the box.");
  const about = info.settings.embed
    ? "It shows the game alone, in the sites that this deployment allows."
    : "It works on this site alone, until the game is deployed with --embed and your site's origin.";
  byId("panel-play")
    .querySelector("footer")
    ?.before(
      el("h3", {}, "In your own site"),
      el("div", { className: "row" }, button("Copy the markup", copy, "grow")),
      box,
      el("p", { className: "hint" }, about),
    );
}
