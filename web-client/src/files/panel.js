// The Files panel: what is being opened, and the shelf.

import { choose } from "../ui/ask.js";
import { button, byId, el } from "../ui/dom.js";
import { idOf, shelvedGames, unshelve } from "./shelf.js";
import { siteOf } from "./tools.js";

/** @import { Info } from "../api/model.js" */
/** @import { Kept, Shelved } from "./shelf.js" */

/**
 * @typedef {object} Wishes
 * @property {(game: Shelved | null) => unknown} play
 * @property {(demo: Kept) => unknown} watch
 * @property {() => unknown} giveUp the player no longer wants what the last message waits for
 */

export class Panel {
  /** Holds the results of the replay on show. */
  replay = el("div", { id: "results", className: "stack" });
  #news = el("div", { id: "file-news", className: "card stack", role: "status", hidden: true });
  #what = el("span");
  #progress = el("progress");
  #shelf = el("ol", { id: "shelf", className: "list" });
  #demos = el("div", { className: "stack" });
  #info;
  #wishes;

  /**
   * @param {Info} info
   * @param {Wishes} wishes
   */
  constructor(info, wishes) {
    this.#info = info;
    this.#wishes = wishes;
    const warnings = (info.own?.warnings ?? []).map((line) => el("li", {}, line));
    byId("panel-files").replaceChildren(
      this.#news,
      this.replay,
      el(
        "p",
        { className: "lead" },
        el("b", {}, "Your own WADs and demos"),
        "They never leave this browser.",
      ),
      button("Open files…", () => byId("open-file").click(), "primary"),
      el(
        "p",
        { className: "hint" },
        "Choose an IWAD, PWADs, DeHackEd patches, a ZIP or a demo, or drop them on the page. " +
          "Files that belong together go in at once.",
      ),
      ...(warnings.length ? [el("h3", {}, "Warnings"), el("ul", { id: "warnings" }, ...warnings)] : []),
      el("h3", {}, "Shelf"),
      this.#shelf,
      this.#demos,
    );
    this.drawShelf();
  }

  /**
   * @param {string} what
   * @param {number} [share]
   */
  busy(what, share) {
    this.#what.textContent = this.#progress.ariaLabel = `${what}…`;
    if (share === undefined) this.#progress.removeAttribute("value");
    else this.#progress.value = share;
    if (!this.#progress.isConnected) this.#show("", this.#what, this.#progress);
  }

  /**
   * @param {string} title
   * @param {string} text
   * @param {string} [wanted] labels a button for the files that would help
   */
  tell(title, text, wanted) {
    const add = wanted ? [button(wanted, () => byId("open-file").click(), "primary grow")] : [];
    const buttons = el("div", { className: "row" }, ...add, button(wanted ? "Cancel" : "OK", () => this.dismiss()));
    this.#show("trouble", el("strong", {}, title), el("span", {}, text), buttons);
  }

  /** Takes the message away, and with it whatever it said was waiting. */
  dismiss() {
    this.#wishes.giveUp();
    this.#news.replaceChildren();
    this.#news.hidden = true;
  }

  async drawShelf() {
    const info = this.#info;
    const games = await shelvedGames();
    const present = games.find(({ id }) => info.own && id === idOf(info.game));
    /** @type {(game: Shelved | null, title: string, detail: string) => HTMLElement} */
    const row = (game, title, detail) => {
      const isPresent = game ? game === present : !info.own;
      const actions = isPresent ? [el("em", {}, "Playing")] : [button("Play", () => this.#wishes.play(game))];
      if (game && !isPresent) actions.push(button("Remove", () => this.#remove(game), "quiet"));
      const words = el("div", { className: "grow" }, el("strong", {}, title), el("small", {}, detail));
      return el("li", { className: "row" }, words, ...actions);
    };
    const when = (/** @type {number} */ time) =>
      new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    this.#shelf.replaceChildren(
      row(null, siteOf(info).game.title, "This site's game"),
      ...games.map((game) => {
        const names = game.mods.map(({ name }) => name).join(", ");
        return row(
          game,
          names || game.title,
          `${names ? game.iwad.title : game.iwad.file.name} · ${when(game.time)}`,
        );
      }),
    );
    this.listDemos(present?.demos ?? []);
  }

  /** @param {Kept[]} demos */
  listDemos(demos) {
    const rows = demos.map((demo) => {
      const name = el("span", { className: "grow" }, demo.name);
      return el(
        "li",
        { className: "row" },
        name,
        button("Watch", () => this.#wishes.watch(demo)),
      );
    });
    const list = el("ol", { id: "demos", className: "list" }, ...rows);
    this.#demos.replaceChildren(...(rows.length ? [el("h3", {}, "Demos"), list] : []));
  }

  /** @param {Shelved} game */
  async #remove(game) {
    const text = `${game.title} leaves this browser. Its saves stay, and are back when you open its files again.`;
    if ((await choose({ title: "Remove this game?", text, no: "Keep" }, ["Remove"])) < 0) return;
    await unshelve(game);
    this.drawShelf();
  }

  /**
   * @param {string} kind
   * @param {...Node} contents
   */
  #show(kind, ...contents) {
    this.#news.dataset.kind = kind;
    this.#news.replaceChildren(...contents);
    this.#news.hidden = false;
    this.#news.scrollIntoView({ block: "nearest" });
  }
}
