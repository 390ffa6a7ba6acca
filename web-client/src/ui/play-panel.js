// Starting a game, and taking a link or a demo away from one.

import { writeLink } from "../solo/formats.js";
import { newGame } from "../solo/session.js";
import { byId, el } from "./dom.js";
import { download } from "./files.js";
import { reason } from "./messages.js";

/** @import { NewGame } from "../model.js" */
/** @import { GamePage } from "../page.js" */
/** @import { Solo } from "../solo/session.js" */

/**
 * @param {GamePage} page
 * @param {Solo} solo
 * @param {NewGame} asked by the page's address
 */
export function playPanel(page, solo, asked) {
  const map = /** @type {HTMLSelectElement} */ (byId("map"));
  const skill = /** @type {HTMLSelectElement} */ (byId("skill"));
  const record = /** @type {HTMLInputElement} */ (byId("record"));
  const link = /** @type {HTMLInputElement} */ (byId("link"));

  map.append(...page.info.maps.map((name) => el("option", { selected: name === asked.map }, name)));
  skill.value = String(asked.skill ?? 3);
  record.checked = asked.record === true;
  byId("start").onclick = () => {
    solo.open(newGame({ ...asked, map: map.value, skill: Number(skill.value), record: record.checked }));
    page.openPanel(null);
  };
  byId("to-title").onclick = () => {
    solo.open(newGame({ record: record.checked }));
    page.openPanel(null);
  };

  byId("copy-link").onclick = async () => {
    if (!solo.state) return;
    link.value = writeLink(location.href, solo.state);
    link.hidden = false;
    link.select();
    // Plain HTTP has no `navigator.clipboard`.
    const copied =
      (await Promise.resolve(navigator.clipboard?.writeText(link.value).then(() => true)).catch(
        () => false,
      )) || document.execCommand("copy");
    if (copied) link.blur();
    page.toast(copied ? "Link copied. It opens this exact moment." : "Copy the link from the box.");
  };

  byId("export-demo").onclick = async () => {
    try {
      const { bytes, map } = await solo.demo();
      download(`${map}.lmp`, bytes);
    } catch (error) {
      page.toast(`No demo can be made: ${reason(error)}.`);
    }
  };
}
