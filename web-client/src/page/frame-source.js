// Where frames come from: the edge, or the same engine in the page. It needs neither a frame nor a panel.

import { changeAddress } from "../browser/address.js";
import { keepForOffline } from "../engine/offline.js";
import { byId } from "../ui/dom.js";
import { formatBytes } from "../ui/figures.js";
import { fetchModules, loadModule } from "../ui/lazy.js";
import { reason, toast } from "../ui/messages.js";
import { reviewNotice } from "../ui/notice.js";
import { showProgress } from "../ui/progress.js";

/** @import { Info } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */
/** @import { Notice } from "../ui/notice.js" */
/** @import { GamePage } from "./page.js" */

/** More than the engine, the synthesiser and the loader take, whose sizes `/v1/info` does not give. */
const MODULES_BYTES = 3_000_000;

export const OWN_COPY = { label: "Open your own copy…", run: () => byId("open-file").click() };

/** @type {FrameSource | undefined} */
let source;

/**
 * The page's one source, which starts on the engine that was asked for.
 * @param {GamePage} page
 */
export const frameSourceOf = (page) => (source ??= new FrameSource(page));

export class FrameSource {
  /** @type {"edge" | "page"} */
  chosen = "edge";
  /** @type {number | null} How much of the engine has come, while it is being loaded. */
  share = null;
  loaded = false;
  /** The page starts with no network. */
  kept = false;
  /** Any of the above, or the stepper, is new. */
  onchange = () => {};
  #page;
  #edge;
  /** @type {Promise<Stepper> | null} */
  #local = null;

  /** @param {GamePage} page */
  constructor(page) {
    const { assets, game, own } = page.info;
    this.#page = page;
    this.#edge = page.stepper;
    /** The most that the engine's download takes. Null if there is none to be had. */
    this.size = !own && assets.engine && assets.bundle && formatBytes(assets.bundle.bytes + MODULES_BYTES);
    /** Why there is none, if the player can mend that. */
    this.lack =
      !own && assets.engine && !assets.bundle
        ? `This site does not publish its game data, so the engine in the page needs your own copy of ${game.title}.`
        : null;
    page.advise = (notice) => this.#advise(notice);
    if (own) this.#keep(own.site, false);
    /** Settles when the engine that was asked for is in use, or the edge in its place. */
    this.started = this.#choose(page.wantedEngine);
    if (this.lack && page.askedEngine === "page") toast(this.lack, OWN_COPY);
  }

  /** @param {string} engine the player's choice, which lasts */
  prefer(engine) {
    this.#page.settings.update({ engine });
    // The address outranks the setting, so after a reload it would undo this choice.
    changeAddress((url) => url.searchParams.has("engine") && url.searchParams.set("engine", engine));
    this.#choose(engine);
  }

  /**
   * @param {string} engine
   * @returns {Promise<void>}
   */
  async #choose(engine) {
    this.chosen = engine === "page" && this.size ? "page" : "edge";
    if (this.chosen === "edge") return this.#use(this.#edge);
    try {
      const stepper = await (this.#local ??= this.#load());
      if (this.chosen === "page") this.#use(stepper);
    } catch (error) {
      this.#local = null;
      if (!this.#page.info.settings.function) return askAgain(reason(error)).then(() => this.#choose("page"));
      toast(`The engine could not be loaded into the page: ${reason(error)}.`);
      this.#choose("edge");
    }
  }

  /** @param {Stepper} stepper */
  #use(stepper) {
    this.#page.stepper = stepper;
    this.onchange();
  }

  /** @param {number | null} share */
  #progress(share) {
    this.share = share;
    showProgress(share === null ? null : "Loading the engine", share ?? 0);
    this.onchange();
    this.#page.changed();
  }

  async #load() {
    const page = this.#page;
    this.#progress(0);
    try {
      const [engine] = await Promise.all([
        loadModule("The engine", new URL("../engine/index.js", import.meta.url)),
        fetchModules("The engine", new URL("../engine/worker.js", import.meta.url)),
      ]);
      const { createEngine } = /** @type {typeof import("../engine/index.js")} */ (engine);
      const stepper = await createEngine(page.info, (done, total, downloaded) => {
        this.#progress(done / total);
        page.meter.add({ downloaded });
      });
      page.audio.then((audio) => audio?.useDownload(stepper.read));
      this.loaded = true;
      this.#keep(page.info, true);
      return stepper;
    } finally {
      this.#progress(null);
    }
  }

  /**
   * @param {Info} site
   * @param {boolean} withGame
   */
  async #keep(site, withGame) {
    const count = (/** @type {number} */ downloaded) => this.#page.meter.add({ downloaded });
    try {
      this.kept = await keepForOffline(site, withGame, count);
      this.onchange();
    } catch (error) {
      console.warn("the page is not kept for offline play:", error);
    }
  }

  /**
   * Adds the way out to what a game says while the edge gives it no frames.
   * @param {Notice} notice
   * @returns {Notice}
   */
  #advise(notice) {
    const { text = "", actions = [] } = notice;
    if (this.share !== null) {
      return { title: "The server sends no frames", text: "This page is loading its own engine.", actions };
    }
    if (this.lack) return { ...notice, text: `${text} ${this.lack}`, actions: [OWN_COPY, ...actions] };
    if (!this.size) return notice;
    const offer = `This page can run the game itself${this.loaded ? "" : `, after a download of up to ${this.size}`}.`;
    const play = { label: "Play in the page", run: () => this.prefer("page") };
    return { ...notice, text: `${text} ${offer}`, actions: [play, ...actions] };
  }
}

/**
 * Settles when the player wants another try.
 * @param {string} cause
 */
function askAgain(cause) {
  return new Promise((run) => {
    const actions = [{ label: "Try again", run: () => run(reviewNotice({ stranded: null })) }];
    reviewNotice({ stranded: { title: "The game could not be loaded", text: `${cause}.`, actions } });
  });
}
