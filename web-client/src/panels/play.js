// Starting a game, and taking a link or a demo away from one.

import { mayLeave } from "../page/driver.js";
import { keyName } from "../settings/bindings.js";
import { writeLink } from "../solo/formats.js";
import { newGame } from "../solo/session.js";
import { copyText } from "../ui/clipboard.js";
import { byId, el } from "../ui/dom.js";
import { download } from "../ui/download.js";
import { failure } from "../ui/messages.js";

/** @import { NewGame } from "../api/model.js" */
/** @import { GamePage } from "../page/page.js" */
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

  const first = asked.map ?? page.info.start_map;
  map.append(...page.info.maps.map((name) => el("option", { selected: name === first }, name)));
  skill.value = String(asked.skill ?? 3);
  record.onchange = () => {
    solo.setRecording(record.checked);
    const { shown } = solo;
    if (!shown || shown.phase === "title" || record.checked === Boolean(shown.recording)) return;
    page.toast(`Recording ${record.checked ? "begins" : "ends"} with the next new game.`);
  };

  /** @param {NewGame} game */
  const start = async (game) => {
    if (!(await mayLeave(page.driver))) return;
    solo.open(newGame({ ...game, record: record.checked }));
    page.openPanel(null);
  };
  byId("start").onclick = () => start({ ...asked, map: map.value, skill: Number(skill.value) });
  byId("to-title").onclick = () => start({});

  byId("copy-link").onclick = async () => {
    const { start: state, bare, seat } = solo.moment;
    if (!(state instanceof Uint8Array)) return page.toast("There is no game to link to yet.");
    const { game, own } = page.info;
    // Whoever opens a link to a site's plain game is on that site.
    const needs = own || game.title.includes(" with ") ? game.title : undefined;
    const linkTo = (/** @type {Uint8Array} */ moment) => writeLink(location.href, moment, { seat, needs });
    link.value = "";
    try {
      const copied = await copyText(bare ? linkTo(state) : solo.keeper.strip(state).then(linkTo), link);
      page.toast(copied ? "Link copied. It opens this exact moment." : "Copy the link from the box.");
    } catch (error) {
      link.hidden = true;
      page.toast(`No link can be made: ${failure(error)}.`);
    }
  };

  const follow = () => {
    const { bindings } = page.settings.values;
    const ways = [
      [bindings.use[0], "tries again"],
      [solo.revives ? bindings.rewind[0] : "", "rewinds"],
    ].flatMap(([code, does]) => (code ? [`${keyName(code, new Map())} ${does}`] : []));
    const [hint, text] = [byId("death-hint"), ["You died", ...ways].join(" · ")];
    if (hint.textContent !== text) hint.textContent = text;
    record.checked = solo.title.record === true;
  };
  solo.onchange = follow;
  page.settings.watch(follow);

  byId("export-demo").onclick = async () => {
    try {
      const { bytes, map } = await solo.demo();
      download(`${map}.lmp`, bytes);
    } catch (error) {
      page.toast(`No demo can be made: ${failure(error)}.`);
    }
  };
}
