// Where frames come from: the edge, or the same engine in the page. It needs neither a frame nor a panel.

import { changeAddress } from "../browser/address.js";
import { isOpeningSooner } from "../engine/download.js";
import { keepForOffline } from "../engine/offline.js";
import { byId } from "../ui/dom.js";
import { formatBytes } from "../ui/figures.js";
import { fetchModules, loadModule } from "../ui/lazy.js";
import { reason, toast } from "../ui/messages.js";
import { reviewNotice } from "../ui/notice.js";
import { showProgress } from "../ui/progress.js";

/** @import { Info } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */
/** @import { Progress } from "../engine/download.js" */
/** @import { Opening } from "../engine/opening.js" */
/** @import { Notice } from "../ui/notice.js" */
/** @import { GamePage } from "./page.js" */

/** More than the engine, the synthesiser and the loader take, whose sizes `/v1/info` does not give. */
const MODULES_BYTES = 3_000_000;
/** While the first map plays, a download of the rest that has failed is tried again after this long. */
const RETRY_MS = 10_000;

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
  /** @type {Opening | null} Plays until the whole game has come. */
  #opening = null;
  /** The game stands still for that. */
  #awaited = false;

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
    this.started = this.#start();
    if (this.lack && page.askedEngine === "page") toast(this.lack, OWN_COPY);
  }

  async #start() {
    const { edgeless, info, wantedEngine } = this.#page;
    const hurries = edgeless && this.size && (await isOpeningSooner(info.assets));
    // Whatever is wrong with it, the whole game meets too and reports.
    const opening = hurries && (await this.#loadOpening().catch(() => null));
    if (!opening) return this.#choose(wantedEngine);
    [this.#opening, this.chosen] = [opening, "page"];
    this.#use(opening.stepper);
    opening.settled.then(() => this.#choose("page"));
    opening.outgrown.then(() => {
      this.#awaited = true;
      this.#progress(this.share);
    });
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
      this.#opening?.giveWay(stepper);
      this.#opening = null;
    } catch (error) {
      this.#local = null;
      if (this.#opening && !this.#awaited) {
        await Promise.race([this.#opening.outgrown, new Promise((resolve) => setTimeout(resolve, RETRY_MS))]);
        return this.#choose("page");
      }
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
    if (!this.#opening) showProgress(share === null ? null : "Loading the engine", share ?? 0);
    else if (this.#awaited) {
      const text = `${Math.floor(100 * (share ?? 0))}%. The game goes on by itself.`;
      reviewNotice({ stranded: share === null ? null : { title: "Loading the other maps", text } });
    }
    this.onchange();
    this.#page.changed();
  }

  #loadOpening() {
    const url = new URL("../engine/opening.js", import.meta.url);
    return this.#withEngine(url, (/** @type {typeof import("../engine/opening.js")} */ engine, progress) =>
      engine.startOpening(this.#page.info, progress),
    );
  }

  #load() {
    const [page, url] = [this.#page, new URL("../engine/index.js", import.meta.url)];
    return this.#withEngine(url, async (/** @type {typeof import("../engine/index.js")} */ engine, progress) => {
      const stepper = await engine.createEngine(page.info, progress);
      page.audio.then((audio) => audio?.useDownload(stepper.read));
      this.loaded = true;
      this.#keep(page.info, true);
      return stepper;
    });
  }

  /**
   * @template Module, Started
   * @param {URL} url of a module that starts the engine's worker
   * @param {(module: Module, progress: Progress) => Promise<Started>} start
   */
  async #withEngine(url, start) {
    this.#progress(0);
    try {
      const [module] = await Promise.all([
        loadModule("The engine", url),
        fetchModules("The engine", new URL("../engine/worker.js", import.meta.url)),
      ]);
      return await start(module, (done, total, downloaded) => {
        this.#progress(done / total);
        this.#page.meter.add({ downloaded });
      });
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
