// The network graph, and the figures at the top of the page.

import { TIC_RATE } from "../api/model.js";
import { watchAttention } from "../browser/focus.js";
import { SLICE_MS, SLICES } from "../net/meter.js";
import { byId, el } from "../ui/dom.js";
import { formatBytes } from "../ui/figures.js";

/** @import { Meter } from "../net/meter.js" */
/** @import { GamePage } from "../page/page.js" */

/** @typedef {ReturnType<Meter["rates"]>} Rates */
/** @typedef {{label: string, colour: string, of: (rates: Rates) => number}} Series */
/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {string} [localTitle] while the engine is in the page
 * @property {number} least
 * @property {boolean} [stacked]
 * @property {(value: number) => string} format
 * @property {Series[]} series
 */

const [EMBER, BLUE, GREEN, GREY] = ["#ff7a3d", "#62b6ff", "#7fd98b", "#a79c93"];
const ABOUT_EDGE =
  "A slow network costs frames, never tics. Nothing is sent while the game is paused, hidden or idle.";
/** @type {Record<string, string>} */
const TRANSPORTS = { http: "as POSTs", socket: "over one WebSocket", webtransport: "over WebTransport" };
const ABOUT_PAUSE = "The game is paused behind this panel, so these figures are of the play before.";
const ABOUT_PAGE = "The engine is in this page, so frames and sounds use no network.";

/** @param {number} time */
const milliseconds = (time) => (Number.isNaN(time) ? "–" : `${time.toFixed(time < 9.95 ? 1 : 0)} ms`);
/** @param {number} bytes */
const bytesASecond = (bytes) => `${formatBytes(bytes)}/s`;

/** @type {Chart[]} */
const CHARTS = [
  {
    title: "Round trip",
    localTitle: "Time a step",
    least: 10,
    format: milliseconds,
    series: [{ label: "", colour: BLUE, of: (rates) => rates.roundTrip }],
  },
  {
    title: "Each second",
    least: TIC_RATE,
    format: (count) => count.toFixed(0),
    series: [
      { label: "tics", colour: GREEN, of: (rates) => rates.tics },
      { label: "frames", colour: EMBER, of: (rates) => rates.frames },
    ],
  },
  {
    title: "Received",
    least: 10_000,
    stacked: true,
    format: bytesASecond,
    series: [
      { label: "frame", colour: EMBER, of: (rates) => rates.frameDown },
      { label: "state", colour: BLUE, of: (rates) => rates.stateDown },
      { label: "other", colour: GREY, of: (rates) => rates.otherDown },
      { label: "download", colour: GREEN, of: (rates) => rates.downloaded },
    ],
  },
  {
    title: "Sent",
    least: 10_000,
    stacked: true,
    format: bytesASecond,
    series: [
      { label: "state", colour: BLUE, of: (rates) => rates.stateUp },
      { label: "input", colour: GREEN, of: (rates) => rates.inputUp },
    ],
  },
];

/** @param {GamePage} page */
export function networkPanel(page) {
  const { meter } = page;
  const charts = CHARTS.map(makeChart);
  const holder = el("div", { id: "charts" }, ...charts.map(({ element }) => element));
  const [totals, about] = [el("p", { id: "totals", className: "hint" }), el("p", { className: "hint" })];
  const pause = el("p", { className: "hint", hidden: true }, ABOUT_PAUSE);
  const doing = el("p", { id: "layers", className: "hint" });
  const predict = el("input", { id: "predict", type: "checkbox", onchange: () => page.settings.update({ predict: predict.checked }) });
  page.settings.watch((values) => (predict.checked = values.predict));
  const choice = el("label", { className: "field" }, "Turn the picture before the edge answers", predict);
  byId("panel-network").replaceChildren(pause, holder, totals, about, doing, choice);

  const history = () => Array.from({ length: SLICES }, (_, at) => meter.rates(SLICES - 1 - at));
  /** @type {Rates[] | null} As it was when the player left the game for the page. */
  let left = null;
  watchAttention((away) => (left = away ? history() : null));

  setInterval(() => {
    if (document.hidden) return;
    // On a phone an open panel pauses a game played alone.
    const still = document.body.matches(".touch.sheet.alone") ? left : null;
    pause.hidden = !still;
    const now = still?.at(-1) ?? meter.rates();
    const route = page.driver?.route?.();
    const steps = route?.steps ?? true;
    const [local, transport] = [steps && page.stepper.local, page.stepper.transport ?? "http"];
    setText(byId("now-frames"), String(now.frames));
    setText(byId("now-trip"), milliseconds(now.roundTrip));
    setText(byId("now-trip").nextElementSibling, local ? "a step" : "round trip");
    setText(byId("now-state"), page.stateBytes && steps ? formatBytes(page.stateBytes) : "–");
    if (!holder.offsetParent) return;
    const past = still ?? history();
    for (const { draw } of charts) draw(past, local);
    setText(totals, describeTotals(meter.total));
    const ofSteps = local ? ABOUT_PAGE : `Steps travel ${TRANSPORTS[transport]}. ${ABOUT_EDGE}`;
    setText(about, [route?.text, steps && ofSteps].filter(Boolean).join(" "));
    choice.hidden = local;
    setText(doing, local ? "" : describeLayers(page, now));
  }, 2 * SLICE_MS);
}

/**
 * What is being done about the link's delay and its width.
 * @param {GamePage} page
 * @param {Rates} now
 */
function describeLayers({ framing, settings }, { composed, guessed }) {
  const layered = framing?.status();
  if (!layered) return "The picture is exact, and is shown as it comes.";
  const { quality, delay, stride, mbit } = layered;
  const share = composed ? Math.round((100 * guessed) / composed) : 0;
  return [
    mbit && `The link carries about ${mbit.toFixed(1)} Mbit/s.`,
    quality ? `The view is a JPEG of quality ${quality} while you move, under an exact weapon and status bar.` : "The view is exact.",
    settings.values.predict && delay && `Turns show about ${delay.toFixed(0)} ms before the edge's answer, with ${share}% of the view filled in.`,
    stride > 1 && `The state comes back once in ${stride} tics.`,
  ].filter(Boolean).join(" ");
}

/** @param {Meter["total"]} total */
function describeTotals({ replies, failures, frameDown, stateDown, otherDown, downloaded }) {
  const received = formatBytes(frameDown + stateDown + otherDown + downloaded);
  const share = downloaded ? `, of which ${formatBytes(downloaded)} was the engine's download` : "";
  return `So far: ${replies} steps, ${failures} lost or given up, ${received} received${share}.`;
}

/**
 * @param {Element | null} element
 * @param {string} text
 */
function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

/** @param {Chart} chart */
function makeChart({ title, localTitle = title, least, stacked, format, series }) {
  const heading = el("h3", {}, title);
  const canvas = el("canvas", { role: "img" });
  const scale = el("small");
  const values = series.map(() => el("b"));
  const keys = series.map(({ label, colour }, at) => {
    const key = el("span", {}, values[at], ` ${label}`);
    key.style.setProperty("--series", colour);
    return key;
  });
  const element = el("figure", { className: "chart" }, heading, scale, canvas, el("figcaption", {}, ...keys));

  /**
   * @param {Rates[]} past oldest first
   * @param {boolean} local
   */
  const draw = (past, local) => {
    setText(heading, local ? localTitle : title);
    canvas.ariaLabel = `${heading.textContent}, over the last 30 seconds`;
    series.forEach(({ of }, at) => (values[at].textContent = format(of(past[past.length - 1]))));
    const lines = series.map((_, at) =>
      past.map((rates) =>
        series.slice(stacked ? 0 : at, at + 1).reduce((sum, { of }) => sum + (of(rates) || 0), 0),
      ),
    );
    const top = Math.max(least, ...lines.flat());
    scale.textContent = `up to ${format(top)}`;
    plot(
      canvas,
      lines.map((line, at) => ({ heights: line.map((value) => value / top), colour: series[at].colour })),
      stacked,
    );
  };
  return { element, draw };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{heights: number[], colour: string}[]} lines heights from 0 to 1
 * @param {boolean} [stacked]
 */
function plot(canvas, lines, stacked) {
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext("2d");
  if (!context) return;
  context.lineWidth = 1.5 * devicePixelRatio;
  context.lineJoin = "round";
  for (const { heights, colour } of stacked ? lines.toReversed() : lines) {
    context.beginPath();
    heights.forEach((part, at) =>
      context.lineTo((at / (heights.length - 1)) * width, height * (1 - 0.9 * part)),
    );
    context.strokeStyle = colour;
    if (!stacked) context.stroke();
    context.lineTo(width, height);
    context.lineTo(0, height);
    context.fillStyle = stacked ? colour : `${colour}1f`;
    context.fill();
  }
}
