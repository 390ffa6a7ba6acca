// The choice between frames from the edge and the same engine in the page.

import { changeAddress } from "../browser/address.js";
import { keepForOffline } from "../engine/offline.js";
import { byId } from "../ui/dom.js";
import { fetchModules, loadModule } from "../ui/lazy.js";
import { reason, toast } from "../ui/messages.js";
import { reviewNotice } from "../ui/notice.js";
import { formatBytes } from "./network.js";

/** @import { Info } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */
/** @import { GamePage } from "../page/page.js" */

/** More than the engine and the synthesiser take, whose sizes `/v1/info` does not give. */
const MODULES_BYTES = 2_000_000;
const LEADS = {
  edge:
    "This page holds the whole game and posts it, 35 times a second, to a function that remembers nothing.",
  page: "This page holds the whole game, and runs the function that steps it. A solo game sends nothing.",
};
/** After so many seconds of play with a round trip this long, the page offers its own engine. */
const [LAGGING_SECONDS, LAGGING_MS] = [5, 120];

/**
 * Settles when the engine that was asked for is in use, or the edge in its place.
 * @param {GamePage} page
 * @param {string | null} asked by the page's address
 * @param {() => void} switched called when the stepper has changed
 */
export async function engineChoice(page, asked, switched) {
  const { info, settings, stepper: edge } = page;
  const progress = /** @type {HTMLProgressElement} */ (byId("engine-progress"));
  const about = byId("engine-about");
  const size = formatBytes(info.assets.bundle.bytes + MODULES_BYTES);
  /** @type {Promise<Stepper> | null} */
  let local = null;
  let chosen = "edge";

  /** @param {Info} site */
  const keep = (site) =>
    keepForOffline(site).then(
      (kept) => kept && about.append(" It now starts with no network too."),
      (error) => console.warn("the page is not kept for offline play:", error),
    );

  const load = async () => {
    // Play starts on the edge's frames, which get the network first.
    if (!page.edgeless) await page.firstFrame;
    progress.hidden = false;
    const [engine] = await Promise.all([
      loadModule("The engine", new URL("../engine/index.js", import.meta.url)),
      fetchModules("The engine", new URL("../engine/worker.js", import.meta.url)),
    ]);
    const { createEngine } = /** @type {typeof import("../engine/index.js")} */ (engine);
    const stepper = await createEngine(info, (done, total, downloaded) => {
      progress.value = done / total;
      document.querySelector(".badge.loading")?.replaceChildren(`Loading… ${Math.floor((100 * done) / total)}%`);
      page.meter.add({ downloaded });
    });
    page.audio.then((audio) => audio.useDownload(stepper.read));
    about.textContent = `The engine and the game are in this page.${info.settings.function ? " Switch whenever you like." : ""}`;
    keep(info);
    return stepper;
  };

  /** @param {Stepper} stepper */
  const use = (stepper) => {
    page.stepper = stepper;
    byId("lead").textContent = stepper.local ? LEADS.page : LEADS.edge;
    switched();
  };

  /**
   * @param {string} engine
   * @returns {Promise<void>}
   */
  const choose = async (engine) => {
    chosen = engine === "page" ? "page" : "edge";
    for (const name of ["edge", "page"]) byId(`engine-${name}`).ariaPressed = String(name === chosen);
    if (chosen === "edge") return use(edge);
    try {
      const stepper = await (local ??= load());
      if (chosen === "page") use(stepper);
    } catch (error) {
      local = null;
      if (!info.settings.function) return askAgain(reason(error)).then(() => choose("page"));
      toast(`The engine could not be loaded into the page: ${reason(error)}.`);
      choose("edge");
    }
    progress.hidden = true;
  };

  /** @param {string} engine */
  const prefer = (engine) => {
    settings.update({ engine });
    // The address outranks the setting, so after a reload it would undo this choice.
    changeAddress((url) => url.searchParams.has("engine") && url.searchParams.set("engine", engine));
    choose(engine);
  };

  use(edge);
  about.textContent = `The same engine runs here too, with no lag, after one download of up to ${size}. Switch whenever you like.`;
  byId("engine").hidden = !info.assets.engine;
  if (info.own) keep(info.own.site);
  if (!info.assets.engine) return;
  for (const engine of ["edge", "page"]) byId(`engine-${engine}`).onclick = () => prefer(engine);
  byId("engine-edge").hidden = !info.settings.function;
  whenLagging(page, (roundTrip) => {
    if (chosen !== "edge" || asked || settings.values.engine) return;
    const text = `Each frame takes ${Math.round(roundTrip)} ms to arrive. After a download of up to ${size}, this page can play with no lag.`;
    toast(text, { label: "Play in the page", run: () => prefer("page") });
  });
  await choose(page.edgeless ? "page" : asked || settings.values.engine || info.settings.engine);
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

/**
 * Calls `offer` once, if the round trip stays long.
 * @param {GamePage} page
 * @param {(roundTrip: number) => void} offer
 */
function whenLagging(page, offer) {
  let seconds = 0;
  const timer = setInterval(() => {
    const { roundTrip } = page.meter.rates();
    if (page.reply?.phase !== "level" || Number.isNaN(roundTrip)) return;
    // The engine in the page is of no use to a game that sends its own frames.
    if (page.driver?.route?.()?.steps === false) return;
    seconds = roundTrip > LAGGING_MS ? seconds + 1 : 0;
    if (seconds < LAGGING_SECONDS) return;
    clearInterval(timer);
    offer(roundTrip);
  }, 1000);
}
