// The choice between frames from the edge and the same engine in the page.

import { frameSourceOf, OWN_COPY } from "../page/frame-source.js";
import { button, byId } from "../ui/dom.js";
import { toast } from "../ui/messages.js";

/** @import { FrameSource } from "../page/frame-source.js" */
/** @import { GamePage } from "../page/page.js" */

const LEADS = {
  edge:
    "This page holds the whole game and posts it, 35 times a second, to a function that remembers nothing.",
  page: "This page holds the whole game, and runs the function that steps it. A solo game sends nothing.",
};
/** After so many seconds of play with a round trip this long, the page offers its own engine. */
const [LAGGING_SECONDS, LAGGING_MS] = [5, 120];

/** @param {GamePage} page */
export function engineChoice(page) {
  const source = frameSourceOf(page);
  const hasEdge = Boolean(page.info.settings.function);
  const progress = /** @type {HTMLProgressElement} */ (byId("engine-progress"));
  source.onchange = () => {
    for (const name of ["edge", "page"]) byId(`engine-${name}`).ariaPressed = String(name === source.chosen);
    progress.hidden = source.share === null;
    progress.value = source.share ?? 0;
    byId("lead").textContent = page.stepper.local || !hasEdge ? LEADS.page : LEADS.edge;
    byId("engine-about").textContent = describe(source, hasEdge);
  };
  source.onchange();
  byId("engine").hidden = !source.size && !source.lack;
  byId("engine-edge").hidden = !hasEdge;
  byId("engine-page").toggleAttribute("disabled", !source.size);
  if (source.lack) byId("engine").append(button(OWN_COPY.label, OWN_COPY.run));
  if (!source.size) return;
  for (const engine of ["edge", "page"]) byId(`engine-${engine}`).onclick = () => source.prefer(engine);
  whenLagging(page, (roundTrip) => {
    if (source.chosen !== "edge" || page.askedEngine) return;
    const text = `Frames lag by ${Math.round(roundTrip)} ms. A download of up to ${source.size} ends that.`;
    toast(text, { label: "Play in the page", run: () => source.prefer("page") });
  });
}

/**
 * @param {FrameSource} source
 * @param {boolean} hasEdge
 */
function describe({ lack, loaded, kept, size }, hasEdge) {
  if (lack) return `${lack} That copy plays alone. Rooms take their frames from the edge, and have no replay.`;
  const where = loaded
    ? "The engine and the game are in this page."
    : hasEdge
      ? `The same engine runs here too, with no lag, after one download of up to ${size}.`
      : "The game is being downloaded into this page.";
  return [where, hasEdge && "Switch whenever you like.", kept && "It now starts with no network too."]
    .filter(Boolean)
    .join(" ");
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
