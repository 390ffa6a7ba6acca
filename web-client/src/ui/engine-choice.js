// The choice between frames from the edge and the same engine in the page.

import { changeAddress } from "../address.js";
import { fetchModules, loadModule } from "../lazy.js";
import { byId } from "./dom.js";
import { reason } from "./messages.js";
import { formatBytes } from "./network-panel.js";

/** @import { GamePage } from "../page.js" */
/** @import { Stepper } from "../seams.js" */
/** @import { Settings } from "../settings.js" */

/** More than the engine and the synthesiser take, whose sizes `/v1/info` does not give. */
const MODULES_BYTES = 2_000_000;
const LEADS = {
  edge:
    "This page holds the whole game and posts it, 35 times a second, to a function that remembers nothing.",
  page: "This page holds the whole game, and runs the function that steps it. A solo game sends nothing.",
};

/**
 * @param {GamePage} page
 * @param {Settings} settings
 * @param {string | null} asked by the page's address
 */
export function engineChoice(page, settings, asked) {
  const edge = page.stepper;
  const progress = /** @type {HTMLProgressElement} */ (byId("engine-progress"));
  /** @type {Promise<Stepper> | null} */
  let local = null;
  let chosen = "edge";

  const load = async () => {
    // Play starts on the edge's frames, which get the network first.
    await page.firstFrame;
    progress.hidden = false;
    const [engine] = await Promise.all([
      loadModule("The engine", new URL("../engine/index.js", import.meta.url)),
      fetchModules("The engine", new URL("../engine/worker.js", import.meta.url)),
    ]);
    const { createEngine } = /** @type {typeof import("../engine/index.js")} */ (engine);
    const stepper = await createEngine(page.info, (done, total, downloaded) => {
      progress.value = done / total;
      page.meter.add({ downloaded });
    });
    page.audio.then((audio) => audio.useDownload?.(stepper.read));
    byId("engine-about").textContent = "The engine and the game are in this page. Switch whenever you like.";
    return stepper;
  };

  /** @param {Stepper} stepper */
  const use = (stepper) => {
    page.stepper = stepper;
    byId("lead").textContent = stepper.local ? LEADS.page : LEADS.edge;
  };

  /** @param {string} engine */
  const choose = async (engine) => {
    chosen = engine === "page" ? "page" : "edge";
    for (const name of ["edge", "page"]) byId(`engine-${name}`).ariaPressed = String(name === chosen);
    if (chosen === "edge") return use(edge);
    try {
      const stepper = await (local ??= load());
      if (chosen === "page") use(stepper);
    } catch (error) {
      local = null;
      page.toast(`The engine could not be loaded into the page: ${reason(error)}.`);
      choose("edge");
    }
    progress.hidden = true;
  };

  use(edge);
  byId("engine-about").textContent =
    "The same engine runs here too, with no lag, after one download of up to " +
    `${formatBytes(page.info.assets.bundle.bytes + MODULES_BYTES)}. Switch whenever you like.`;
  byId("engine").hidden = !page.info.assets.engine;
  if (!page.info.assets.engine) return;
  for (const engine of ["edge", "page"]) {
    byId(`engine-${engine}`).onclick = () => {
      settings.update({ engine });
      // The address outranks the setting, so after a reload it would undo this choice.
      changeAddress((url) => url.searchParams.has("engine") && url.searchParams.set("engine", engine));
      choose(engine);
    };
  }
  choose(asked || settings.values.engine || page.info.settings.engine);
}
