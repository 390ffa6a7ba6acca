// Watching a run: a demo, the player's own, or a room's. It is read through once while it already plays, which
// gives its results and a state for every second.

import { SEATS } from "../api/model.js";
import { createEngine } from "../engine/index.js";
import { mayLeave } from "../page/driver.js";
import { copyText } from "../ui/clipboard.js";
import { button, el } from "../ui/dom.js";
import { loadStyle } from "../ui/lazy.js";
import { reason } from "../ui/messages.js";
import { Bar } from "./bar.js";
import { requestOf, writeRunLink } from "./link.js";
import { Player } from "./player.js";
import { drawResults } from "./results.js";
import { momentIn } from "./runs.js";

/** @import { Progress } from "../engine/download.js" */
/** @import { Engine } from "../engine/index.js" */
/** @import { Run } from "../engine/loader.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Solo } from "../solo/session.js" */

/** @typedef {{name: string, run: Run, demo?: {bytes: Uint8Array, lost: () => void}}} Show */

/** How often the marks are brought up to date while a run is read. */
const MARKS_MS = 500;

/** @type {Promise<unknown> | undefined} */
let styled;

/**
 * Settles once the run has the page.
 * @param {GamePage} page
 * @param {Show} show
 * @param {{module: Uint8Array<ArrayBuffer>, progress: Progress, box: HTMLElement}} means
 *   the loader, who hears of the engine's download, and a box for results
 */
export async function watchRun(page, show, { module, progress, box }) {
  const { name, run } = show;
  // With the engine in the page, a seek waits for no network.
  const [engine] = await Promise.all([
    page.info.own ? /** @type {Engine} */ (page.stepper) : createEngine(page.info, progress),
    (styled ??= loadStyle("The replays", new URL("replay.css", import.meta.url))),
  ]);
  if (!(await mayLeave(page.driver))) return;
  // The engine reads one run at a time.
  if (page.driver instanceof Player) page.playAlone();
  const player = new Player(page, engine, run);
  const first = await engine.ask("begin", module, requestOf(run));
  player.learn([first]);
  page.audio.then((audio) => audio?.useDownload(engine.read));
  page.run(player);

  const takeOver = async () => {
    player.setPlaying(false);
    const { tic, reply } = await player.present();
    /** @type {Solo} */ (page.solo).open(momentIn(run, tic, reply.state.slice(), player.seat), {
      intruding: true,
    });
  };
  const everyone = Array.from({ length: SEATS }, (_, seat) => seat);
  const seats = everyone.filter((seat) => run.tics.some(({ cmds }) => cmds?.[seat]));
  const bar = new Bar(player, seats, { takeOver, leave: () => page.playAlone() });
  const report = el("div", { className: "stack" }, el("span", { className: "hint" }, "Reading it through…"));
  box.replaceChildren(el("p", { className: "lead" }, el("b", {}, name)), report, ...linkMaker(page, run));
  player.onchange = () => {
    if (!player.stopped) return bar.update();
    bar.remove();
    box.replaceChildren();
  };
  player.redraw();
  page.openPanel(document.body.matches(".touch") ? null : "files");
  readThrough(page, show, { player, bar, report }, first.over).catch((error) => {
    if (!player.stopped) page.toast(`${name} cannot be read to its end: ${reason(error)}.`);
  });
}

/**
 * @param {GamePage} page
 * @param {Show} show
 * @param {{player: Player, bar: Bar, report: HTMLElement}} parts
 * @param {boolean} over
 */
async function readThrough(page, { name, demo }, { player, bar, report }, over) {
  const { ask } = player.stepper;
  const warnings = [];
  for (let marked = -Infinity; !over;) {
    const stops = await ask("advance");
    if (player.stopped) return;
    player.learn(stops);
    const last = stops[stops.length - 1];
    over = last.over;
    if (last.fault) warnings.push(`${name} stops after tic ${last.tic}: ${reason(last.fault)}.`);
    if (performance.now() < marked + MARKS_MS) continue;
    marked = performance.now();
    bar.mark((await ask("results", "")).marks);
    if (player.stopped) return;
  }
  const { results, marks, misfit } = await ask("results", page.info.game.title, demo?.bytes);
  if (player.stopped) return;
  if (misfit) {
    warnings.push(`${name}: ${misfit}. Open its own WADs to watch it there.`);
    demo?.lost();
  }
  for (const warning of warnings) page.toast(warning);
  bar.mark(marks);
  report.replaceChildren(
    ...warnings.map((text) => el("span", { className: "warning" }, text)),
    ...drawResults(results, marks, (tic) => player.seek(tic)),
  );
}

/**
 * @param {GamePage} page
 * @param {Run} run
 */
function linkMaker(page, run) {
  const box = el("input", { id: "run-link", ariaLabel: "Link to this run", readOnly: true, hidden: true });
  const copy = async () => {
    try {
      const copied = await copyText(writeRunLink(location.href, run, page.info), box);
      page.toast(copied ? "Link copied. The whole run is in it." : "Copy the link from the box.");
    } catch (error) {
      page.toast(`No link can be made: ${reason(error)}.`);
    }
  };
  return [button("Copy a link to this run", copy), box];
}
