// The notice over the picture. Nobody sets it: it is worked out from how things stand.

import { button, byId, el } from "./dom.js";

/**
 * @typedef {object} Notice
 * @property {string} title
 * @property {string} [text]
 * @property {boolean} [slim] leaves the picture clear
 * @property {{label: string, run: () => unknown}[]} [actions] buttons
 */

/**
 * @typedef {object} Conditions
 * @property {Notice | null} game what the driver in charge says of its game and its connection
 * @property {string[]} missing the parts of the page that have failed to load, and are being tried again
 * @property {boolean} outdated the server no longer has this page's files
 * @property {Notice | null} [stranded] there is no function, and the engine has not loaded
 * @property {string | null} [broken] why the game data that was last saved cannot be played
 */

/**
 * What stops the game comes first, then what the page lacks, then the game's lesser news.
 * @param {Conditions} conditions
 * @returns {Notice | null}
 */
export function noticeFor({ game, missing, outdated, stranded, broken }) {
  if (stranded) return stranded;
  if (broken) return { title: "The saved files cannot be played", text: `${broken}. This is the game from before.`, slim: true };
  if (game && !game.slim) return game;
  if (outdated) {
    const actions = [{ label: "Reload", run: () => location.reload() }];
    return {
      title: "Part of this page cannot be loaded",
      text: "A reload keeps your game.",
      slim: true,
      actions,
    };
  }
  if (missing.length === 0) return game;
  const parts = missing.map((part, at) => (at ? part.toLowerCase() : part)).join(" and ");
  return { title: `${parts} could not be loaded`, text: "Trying again…", slim: true };
}

/** @type {Omit<Conditions, "game"> & {game: () => Notice | null}} */
const sources = { game: () => null, missing: [], outdated: false };
/** @type {Notice | null} */
let current = null;
let drawn = "null";

/**
 * Brings the notice up to date. Cheap enough for every tic.
 * @param {Partial<typeof sources>} [changes]
 */
export function reviewNotice(changes) {
  Object.assign(sources, changes);
  const notice = (current = noticeFor({ ...sources, game: sources.game() }));
  const key = JSON.stringify(notice);
  if (key === drawn) return;
  drawn = key;
  const box = byId("notice");
  box.hidden = !notice;
  const slim = notice?.slim === true;
  // A slim one takes its place among the cards and the toasts, so that none covers another.
  if (slim !== box.classList.contains("slim")) {
    if (slim) byId("news").prepend(box);
    else byId("overlay").after(box);
  }
  box.classList.toggle("slim", slim);
  box.replaceChildren(...(notice ? [el("strong", {}, notice.title), el("span", {}, notice.text ?? "")] : []));
  const buttons = notice?.actions?.map(({ label }, at) => button(label, () => current?.actions?.[at].run()));
  if (buttons?.length) box.append(el("div", { className: "actions" }, ...buttons));
  // A toast that makes the same offer would lie on its button.
  for (const offer of document.querySelectorAll(".toast .offer")) {
    offer.parentElement?.toggleAttribute("hidden", buttons?.some((it) => it.textContent === offer.textContent) ?? false);
  }
}
