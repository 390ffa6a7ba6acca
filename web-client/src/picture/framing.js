// Decides each frame's size and shape, and who asks for it: the game's own step, or the projector.

import { HEIGHT } from "../api/model.js";
import { byId } from "../ui/dom.js";
import { LinkGauge } from "./link-gauge.js";
import { Projector } from "./projector.js";
import { CLASSIC, largest, rowsOf, sizesFor } from "./sizes.js";

/** @import { Reply } from "../api/model.js" */
/** @import { MeasuredReply } from "../net/meter.js" */
/** @import { Stage, Step } from "./stage.js" */

/** The limit of the engine in the page. */
const LOCAL_PIXELS = 1920 * 1200;

export class Framing {
  #page;
  #link;
  /** @type {Projector} */
  #projector;
  /** @type {Reply | null} */
  #onShow;

  /** @param {Stage} page */
  constructor(page) {
    this.#page = page;
    this.#onShow = page.reply;
    this.#link = new LinkGauge(page.info.settings.max_fps ?? 35);
    this.#projector = new Projector(page, () => this.size);
    const well = /** @type {HTMLElement} */ (byId("screen").closest(".well"));
    const measure = () => {
      const box = { width: well.clientWidth * devicePixelRatio, height: well.clientHeight * devicePixelRatio };
      this.#link.ladder.sizes = sizesFor(box, page.info.settings.frame_pixels);
      this.#projector.gauge.ladder.sizes = sizesFor(box, LOCAL_PIXELS).filter((size) => rowsOf(size) >= HEIGHT);
    };
    measure();
    new ResizeObserver(() => {
      measure();
      this.redraw();
    }).observe(well);
    page.settings.watch(() => this.redraw());
  }

  /** Those that the player may fix, with the stepper in use. */
  get sizes() {
    return this.#ladder.sizes;
  }

  /** Of the next frame. */
  get size() {
    const { classic, rows } = this.#page.settings.values;
    if (classic) return CLASSIC;
    const { sizes, size } = this.#ladder;
    const wanted = rows || rowsOf(size);
    // Menus and the other screens are text, which cannot be read with fewer rows than it was drawn for.
    const isText = this.#onShow?.phase !== "level" || this.#onShow.interface.menu;
    return largest(sizes, (each) => rowsOf(each) <= (isText ? Math.max(wanted, HEIGHT) : wanted));
  }

  /**
   * A step whose frame is to be shown.
   * @param {Parameters<Step>[0]} request
   * @param {AbortSignal} [signal]
   */
  step(request, signal) {
    const page = this.#page;
    if (this.#smooth) return page.call(request, false, signal);
    const sized = { ...request, screen: this.size };
    const reply = page.call(sized, true, signal);
    if (this.#isGauged(sized.screen) && this.#link.wantsProbe(performance.now())) {
      const sent = performance.now();
      Promise.all([reply, page.call(sized, true, signal)]).then(
        () => this.#link.probed(performance.now() - sent, performance.now()),
        () => {},
      );
    }
    return reply;
  }

  /**
   * @param {Reply | MeasuredReply} reply
   * @param {boolean} melt
   * @param {number} [lasts] milliseconds until the next tic
   */
  present(reply, melt, lasts) {
    this.#onShow = reply;
    // A refereed room's frame comes without a step that could be run again.
    if (this.#smooth && reply.request) return this.#projector.show(reply, melt, lasts);
    this.#projector.stop();
    if (!reply.frame) return void this.redraw();
    this.#page.paint(reply, melt);
    if ("traffic" in reply && this.#isGauged(reply.request?.screen)) {
      const { roundTrip, down } = reply.traffic;
      this.#link.shown({ tic: reply.tic, bytes: down.frame + down.state + down.other, roundTrip }, performance.now());
    }
  }

  /** Brings a game that stands still to the size that is now wanted. */
  async redraw() {
    const reply = this.#onShow;
    if (!reply?.request) return;
    if (this.#smooth) return this.#projector.show(reply, false);
    this.#projector.stop();
    const [screen, { width, height }] = [this.size, /** @type {HTMLCanvasElement} */ (byId("screen"))];
    const shape = screen.aspect[0] / screen.aspect[1];
    if (reply.frame && screen.width === width && screen.height === height && shape === this.#page.screen.shape) return;
    const again = await this.#page.call({ ...reply.request, screen }, true).catch(() => null);
    if (again && reply === this.#onShow && screen === this.size) this.#page.paint(again, false);
  }

  get #smooth() {
    return this.#page.stepper.local && !this.#page.settings.values.classic;
  }

  get #ladder() {
    return (this.#page.stepper.local ? this.#projector.gauge : this.#link).ladder;
  }

  /** @param {unknown} screen */
  #isGauged(screen) {
    const { classic, rows } = this.#page.settings.values;
    const playing = this.#onShow?.phase === "level" && !this.#onShow.interface.menu;
    return playing && !this.#page.stepper.local && !classic && !rows && screen === this.#link.ladder.size;
  }
}
