// The choice between frames from the edge and the same engine in the page.

import { byId } from "./dom.js";
import { reason } from "./messages.js";

/** @import { GamePage } from "../page.js" */
/** @import { Stepper } from "../seams.js" */
/** @import { Settings } from "../settings.js" */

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
    const { createEngine } = await import("../engine/index.js");
    return createEngine(page.info, (done, total) => (progress.value = done / total));
  };

  /** @param {string} engine */
  const choose = async (engine) => {
    chosen = engine === "page" ? "page" : "edge";
    for (const name of ["edge", "page"]) byId(`engine-${name}`).ariaPressed = String(name === chosen);
    if (chosen === "edge") {
      page.stepper = edge;
      return;
    }
    try {
      const stepper = await (local ??= load());
      if (chosen === "page") page.stepper = stepper;
    } catch (error) {
      local = null;
      page.toast(`The engine could not be loaded into the page: ${reason(error)}.`);
      choose("edge");
    }
    progress.hidden = true;
  };

  byId("engine").hidden = !page.info.assets.engine;
  if (!page.info.assets.engine) return;
  for (const engine of ["edge", "page"]) {
    byId(`engine-${engine}`).onclick = () => {
      settings.update({ engine });
      choose(engine);
    };
  }
  choose(asked || settings.values.engine || page.info.settings.engine);
}
