// A player's own files, and replays: what happens to whatever is dropped, chosen or linked to.

import { StepError } from "../api/stepper.js";
import { Store } from "../browser/storage.js";
import { mayLeave } from "../page/driver.js";
import { readRunLink } from "../replay/link.js";
import { ownRun, recordable } from "../replay/runs.js";
import { ownerOf, readLink } from "../solo/formats.js";
import { importSaves, saveText } from "../solo/import.js";
import { byId } from "../ui/dom.js";
import { loadModule, loadStyle } from "../ui/lazy.js";
import { failure } from "../ui/messages.js";
import { enterGame, makeGame, NeedsIwad, sortFiles } from "./games.js";
import { describeNeed, gameWith } from "./needs.js";
import { Panel } from "./panel.js";
import { fetchKept, idOf } from "./shelf.js";
import { fetchTools, kindOf, siteOf, telling } from "./tools.js";

/** @import { Hashed, Run } from "../engine/loader.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Solo } from "../solo/session.js" */
/** @import { Pile } from "./games.js" */
/** @import { Kept } from "./shelf.js" */
/** @import { Tell, Tools } from "./tools.js" */

/** The tab's note to itself that it has just opened a game's files, with the demo to watch and the saves to import there. */
const ARRIVAL = "arrival";

/** @param {GamePage} page */
export async function mountFiles(page) {
  await loadStyle("The files", new URL("files.css", import.meta.url));
  return new Files(page);
}

export class Files {
  #page;
  #panel;
  #tab = new Store(() => sessionStorage);
  /** What waits for the next files while the panel's message says so: mods for their IWAD, a demo or a link for its game. */
  #waiting = /** @type {{pile?: Pile, demo?: Hashed, link?: {id: string, hash: string}}} */ ({});
  /** @type {{demo: Hashed, replay: GamePage["driver"]} | null} A demo that seems to be of other data waits while it is on show. */
  #misfit = null;
  /** @type {Hashed[]} Demos that came without a game, and last while the page is open. */
  #loose = [];
  /** Each job waits for the one before. */
  #jobs = Promise.resolve();
  /** @type {Tell} */
  #tell = (what, share) => this.#panel.busy(what, share);

  /** @param {GamePage} page */
  constructor(page) {
    this.#page = page;
    this.#panel = new Panel(page.info, {
      play: async (game) => (await mayLeave(page.driver)) && enterGame(game),
      watch: (demo) => this.#watchKept(demo),
      giveUp: () => (this.#waiting = {}),
    });
    addEventListener("keydown", ({ code }) => code === "Escape" && this.#waiting.demo && this.#panel.dismiss());
    const arrival = this.#tab.get(ARRIVAL);
    this.#tab.set(ARRIVAL, null);
    if (!arrival || !page.info.own) return;
    const { length } = page.info.own.warnings;
    if (length) {
      page.toast(
        `Not all will play as its author meant. Files lists ${length > 1 ? `${length} warnings` : "a warning"}.`,
      );
      if (!document.body.matches(".touch")) this.#show("files");
    }
    /** @type {{demo?: Kept, saves?: {name: string, text: string}[]}} */
    const { demo, saves = [] } = JSON.parse(arrival);
    if (saves.length) this.#import(saves.map(({ name, text }) => new File([text], name)));
    if (demo) this.#watchKept(demo);
  }

  /** @param {File[]} files */
  open(files) {
    this.#page.release();
    this.#show("files");
    return this.#job("This cannot be opened", async (tools) => {
      const pile = await sortFiles(files, tools, this.#tell);
      if (pile.iwads.length || pile.mods.length) return this.#play(pile, tools);
      if (pile.saves.length) this.#import(pile.saves);
      if (pile.demos.length > 1) this.#panel.listDemos((this.#loose = pile.demos));
      if (pile.demos.length) await this.#watchDemo(pile.demos[0], tools);
    });
  }

  /**
   * Opens a link to a run, or to a moment that seems to be of other game data.
   * @param {string} address
   */
  async follow(address) {
    const page = this.#page;
    const { hash } = new URL(address);
    const state = /** @type {Uint8Array | undefined} */ (readLink(address)?.start);
    const { id, request } = state ? { id: ownerOf(state), request: null } : await readRunLink(hash);
    if (request && id === idOf(page.info.game)) {
      return this.#job("This link cannot be opened", async (tools) => {
        await this.#watch("A shared run", await tools.ask("unpack", tools.module, request), tools);
      });
    }
    // Only the function can tell another game's state from a damaged one.
    const fault = state && (await page.step({ start: state, tics: [] }, false).catch((error) => error));
    if (fault instanceof StepError && fault.status !== 409) throw fault;
    const game = await gameWith(id, page.info);
    if (game !== undefined) return (await mayLeave(page.driver)) && enterGame(game, hash);
    const need = describeNeed(hash, id, page.info);
    this.#waiting = { link: { id, hash } };
    this.#panel.tell(
      "A link is waiting",
      `It goes on once you open its files, as ${need}.`,
      "Open its files…",
    );
    throw new Error(`${need}. Open those files to go on from it`);
  }

  /** Replays the game played alone, up to its present moment. */
  watchOwn() {
    return this.#job("There is no replay", async (tools) => {
      const run = await ownRun(this.#page, this.#solo.lastPlayed);
      await this.#watch("Your run", run, tools);
    });
  }

  /**
   * @param {string} name
   * @param {Run} run
   */
  watch(name, run) {
    return this.#job("There is no replay", (tools) => this.#watch(name, run, tools));
  }

  get #solo() {
    return /** @type {Solo} */ (this.#page.solo);
  }

  /**
   * Returns whether the page has that panel. An embedded one has none.
   * @param {string} panel
   */
  #show(panel) {
    const embedded = document.body.matches(".embed");
    if (!embedded) this.#page.openPanel(panel);
    return !embedded;
  }

  /**
   * @param {string} title of the message, should it fail
   * @param {(tools: Tools) => Promise<unknown>} work
   */
  #job(title, work) {
    const run = async () => {
      let tools;
      // The player is watching the progress, and not the monsters.
      this.#solo.hold();
      const { demo } = this.#waiting;
      try {
        await work((tools = await fetchTools(siteOf(this.#page.info), this.#tell)));
        this.#panel.dismiss();
      } catch (error) {
        const text = `${failure(error)}.`;
        const wanted = error instanceof NeedsIwad ? "Add the IWAD…" : undefined;
        this.#panel.tell(wanted ? "One more file is needed" : title, text, wanted);
        const unseen = !this.#show("files");
        if (unseen) this.#page.toast(`${title}: ${text}`, wanted ? { label: wanted, run: () => byId("open-file").click() } : undefined);
        // No message says any longer that it waits.
        if (unseen || this.#waiting.demo === demo) this.#waiting.demo = undefined;
      } finally {
        tools?.stop();
      }
    };
    return (this.#jobs = this.#jobs.then(run));
  }

  /**
   * @param {Pile} picked
   * @param {Tools} tools
   */
  async #play(picked, tools) {
    const { pile: earlier, link } = this.#waiting;
    const lost = this.#waiting.demo ?? (this.#misfit?.replay === this.#page.driver ? this.#misfit.demo : null);
    const completes = earlier && picked.iwads.length && !picked.mods.length;
    const pile = completes
      ? { ...picked, mods: earlier.mods, demos: [...earlier.demos, ...picked.demos], saves: [...earlier.saves, ...picked.saves] }
      : picked;
    if (lost && !pile.demos.length) pile.demos = [lost];
    const game = await makeGame(pile, this.#page.info, tools, this.#tell).catch((error) => {
      if (error instanceof NeedsIwad) this.#waiting.pile = pile;
      throw error;
    });
    if (!game) return;
    this.#panel.drawShelf();
    if (!(await mayLeave(this.#page.driver))) return;
    // Demos in a mod's own archive are only listed.
    const packed = pile.mods.flatMap(({ demos }) => demos);
    const demo = pile.demos.find((demo) => !packed.includes(demo));
    const saves = await Promise.all(pile.saves.map(async (file) => ({ name: file.name, text: await saveText(file) })));
    const noted = this.#tab.set(ARRIVAL, JSON.stringify({ demo: demo && { name: demo.name, hash: demo.hash }, saves }));
    if (!noted && saves.length) {
      throw new Error(`the browser has no room to take ${saves[0].name} along. Play the game from the shelf, and import it there`);
    }
    // If these are not the link's files, the link says so there.
    enterGame(game, link?.hash);
  }

  /** @param {File[]} saves */
  #import(saves) {
    importSaves(this.#page, this.#solo.keeper, saves);
    this.#show("saves");
  }

  /** @param {Kept} demo */
  #watchKept(demo) {
    return this.#job("This cannot be opened", async (tools) => {
      const loose = this.#loose.find(({ hash }) => hash === demo.hash);
      await this.#watchDemo(loose ?? (await fetchKept(demo)), tools);
    });
  }

  /**
   * @param {Hashed} demo
   * @param {Tools} tools
   */
  async #watchDemo(demo, tools) {
    const { info } = this.#page;
    const run = await tools.ask("unpack", tools.module, demo.bytes, kindOf(info)).catch((error) => {
      throw new Error(`${demo.name}: ${error.message}`);
    });
    const map = run.start instanceof Uint8Array ? "" : (run.start.map ?? "");
    const lost = () => (this.#misfit = { demo, replay: this.#page.driver });
    if (!info.maps.includes(map)) {
      this.#waiting = { demo };
      const origin = run.origin ? `, and ${run.origin}` : "";
      throw new Error(
        `${demo.name}: it plays ${map}, which ${info.game.title} does not have${origin}. Open its WADs`,
      );
    }
    await this.#watch(demo.name, recordable(run), tools, { bytes: demo.bytes, lost });
  }

  /**
   * @param {string} name
   * @param {Run} run
   * @param {Tools} tools
   * @param {{bytes: Uint8Array, lost: () => void}} [demo] `lost` is called if it seems to be of other data
   */
  async #watch(name, run, { module }, demo) {
    /** @type {typeof import("../replay/index.js")} */
    const { watchRun } = await loadModule("The replays", new URL("../replay/index.js", import.meta.url));
    const means = { module, progress: telling(this.#tell), box: this.#panel.replay };
    await watchRun(this.#page, { name, run, demo }, means);
  }
}
