// The engine on the game's first pieces, which hold one map. It plays while the rest is downloaded.
//
// It refuses any step that needs more, and that step waits for the whole game. So every reply is the whole game's.

import { startWorker } from "./index.js";

/** @import { Info } from "../api/model.js" */
/** @import { Stepper } from "../api/stepper.js" */
/** @import { Progress } from "./download.js" */

/** The first map's sounds and the page's panels have the network for this long before the other maps. */
const HEAD_START_MS = 2000;

/**
 * @typedef {object} Opening
 * @property {Stepper} stepper
 * @property {Promise<unknown>} settled it is time to download the rest
 * @property {Promise<unknown>} outgrown a step is waiting for the rest
 * @property {(whole: Stepper) => void} giveWay
 */

/**
 * @param {Info} info
 * @param {Progress} progress
 * @returns {Promise<Opening>}
 */
export async function startOpening({ assets }, progress) {
  const { ask, stop } = startWorker(progress);
  await ask("open", assets).catch((error) => {
    stop();
    throw error;
  });
  const [answered, outgrown, whole] = [signal(), signal(), signal()];
  let isOver = false;
  /** @type {Stepper["step"]} */
  const step = async (request, abort) => {
    const reply = isOver ? null : await ask("step", request).catch(() => null);
    (reply ? answered : outgrown).give();
    if (reply) return reply;
    const stepper = /** @type {Stepper} */ (await whole.given);
    abort?.throwIfAborted();
    return stepper.step(request);
  };
  const headStart = answered.given.then(() => new Promise((resolve) => setTimeout(resolve, HEAD_START_MS)));
  return {
    stepper: { lanes: 1, local: true, step },
    settled: Promise.race([headStart, outgrown.given]),
    outgrown: outgrown.given,
    giveWay(stepper) {
      isOver = true;
      whole.give(stepper);
      stop();
    },
  };
}

function signal() {
  /** @type {(value?: unknown) => void} */
  let give = () => {};
  const given = new Promise((resolve) => (give = resolve));
  return { given, give };
}
