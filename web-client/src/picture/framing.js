// Decides each frame's size, shape and coding, and who shows it: the page itself, the projector or the compositor.

import { HEIGHT, TIC_MS } from "../api/model.js";
import { byId } from "../ui/dom.js";
import { Compositor } from "./compositor.js";
import { LayeredDecoder } from "./layered.js";
import { LinkGauge } from "./link-gauge.js";
import { Projector } from "./projector.js";
import { CLASSIC, largest, pixelsOf, rowsOf, sizesFor } from "./sizes.js";

/** @import { Plate, Reply } from "../api/model.js" */
/** @import { Aim } from "../input/queue.js" */
/** @import { MeasuredReply } from "../net/meter.js" */
/** @import { Layers } from "./layered.js" */
/** @import { Stage, Step } from "./stage.js" */

/** The limit of the engine in the page. */
const LOCAL_PIXELS = 1920 * 1200;
/** A player who has done nothing, and to whom nothing has happened, for this long gets exact frames. */
const STILL_MS = 800;
/** A game whose last frame is this old has stopped. */
const STOPPED_MS = 300;
/** One reply in so many tics has the state, and one frame in so many a glance: with bytes to spare, and without. */
const [STRIDE, GLANCES] = [[4, 12], [4, 8]];
/** @type {Plate} */
const PLAIN = { look: 0, wider: 0, taller: 0, scale: 100, quality: 0 };

export class Framing {
  #page;
  #link;
  /** @type {Projector} */
  #projector;
  #compositor;
  #decoder = new LayeredDecoder();
  /** @type {WeakMap<object, Layers | null>} */
  #decoded = new WeakMap();
  /** @type {Reply | null} */
  #onShow;
  /** @type {Aim | null} */
  #aim = null;
  /** @type {{aim: Aim | null, place: number[]}} Where the player on show is, with their aim if it turns them. */
  #viewer = { aim: null, place: [0, 0, 0] };
  /** How the player on show is, and since when. */
  #condition = { text: "", since: 0 };
  #flying = 0;
  #timer = 0;

  /** @param {Stage} page */
  constructor(page) {
    this.#page = page;
    this.#onShow = page.reply;
    this.#link = new LinkGauge({
      maxFps: page.info.settings.max_fps ?? 35,
      get lanes() {
        return page.stepper.lanes;
      },
    });
    this.#projector = new Projector(page, () => this.size);
    this.#compositor = new Compositor(page);
    const well = /** @type {HTMLElement} */ (byId("screen").closest(".well"));
    const measure = () => {
      const box = { width: well.clientWidth * devicePixelRatio, height: well.clientHeight * devicePixelRatio };
      this.#link.sizes = sizesFor(box, page.info.settings.frame_pixels);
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

  /** How a stream of steps should flow: see `Flow`. `stride` is the tics between two replies that have the state. */
  get pace() {
    const link = this.#link;
    const stride = this.#layered ? STRIDE[+this.#lossy] : 1;
    return this.#lossy ? { spacing: link.spacing(this.#still), slack: link.slack, stride } : { spacing: 0, slack: 0, stride };
  }

  /**
   * A step whose frame is to be shown.
   * @param {Parameters<Step>[0]} request
   * @param {AbortSignal} [signal]
   */
  async step(request, signal) {
    if (this.#smooth) return this.#page.call(request, false, signal);
    const [sent, sized] = [performance.now(), { ...request, screen: this.size }];
    this.#flying += 1;
    try {
      const reply = await this.#page.call(sized, this.#layered ? this.#drawing(this.#plates()) : true, signal);
      if (this.#isGauged) this.#measure(reply, sent);
      return reply;
    } finally {
      this.#flying -= 1;
    }
  }

  /** What to ask of a refereed room, which chooses the quality itself. */
  wish() {
    const still = this.#still;
    const plates = this.#page.settings.values.classic ? [] : this.#plates();
    return { plates, still, held: this.#decoder.held(still), parts: this.#decoder.parts() };
  }

  /**
   * @param {Reply} reply
   * @param {{melt: boolean, aim?: Aim | null, seat?: number}} how
   */
  present(reply, { melt, aim = null, seat = reply.request?.view ?? 0 }) {
    const { menu, paused } = reply.interface;
    const { x = 0, y = 0, z = 0, angle, health, dead } = reply.players[seat] ?? {};
    const text = [x, y, z, angle, health].join();
    if (text !== this.#condition.text) this.#condition = { text, since: performance.now() };
    this.#onShow = reply;
    this.#aim = reply.phase === "level" ? aim : null;
    const turns = menu || paused || dead ? null : this.#aim;
    this.#viewer = { aim: turns, place: [x, y, z].map((fixed) => fixed / 65536) };
    // A refereed room's frame comes without a step that could be run again.
    if (this.#smooth && reply.request) {
      this.#compositor.stop();
      return this.#projector.show(reply, melt, turns);
    }
    this.#projector.stop();
    if (!reply.frame) return void this.redraw();
    this.#show(reply, melt);
  }

  /** Brings a game that stands still to the picture that is now wanted: of that size, and exact. */
  async redraw() {
    const reply = this.#onShow;
    if (!reply?.request) return;
    if (this.#smooth) {
      this.#compositor.stop();
      return this.#projector.show(reply, false);
    }
    this.#projector.stop();
    const [screen, { width, height }] = [this.size, /** @type {HTMLCanvasElement} */ (byId("screen"))];
    const shape = screen.aspect[0] / screen.aspect[1];
    const fits = screen.width === width && screen.height === height && shape === this.#page.screen.shape;
    if (reply.frame && fits && this.#compositor.exact) return;
    const drawing = this.#layered ? this.#drawing([PLAIN]) : true;
    const again = await this.#page.call({ ...reply.request, screen }, drawing).catch(() => null);
    if (again && reply === this.#onShow && screen === this.size) this.#show(again, false);
  }

  /** For the Network panel and `edgedoom.status()`. Null unless frames come in layers. */
  status() {
    const shown = this.#onShow?.frame?.encoding === "layered" ? this.#compositor.status() : null;
    const mbit = this.#lossy ? this.#link.rate / 125 : null;
    return shown && { ...shown, delay: this.#compositor.turner.delay, stride: this.pace.stride, mbit };
  }

  get #smooth() {
    return this.#page.stepper.local && !this.#page.settings.values.classic;
  }

  get #layered() {
    return this.#isGauged && this.#link.far;
  }

  get #lossy() {
    return this.#isGauged && this.#link.lossy && !this.#page.settings.values.rows;
  }

  get #isGauged() {
    return !this.#page.stepper.local && !this.#page.settings.values.classic;
  }

  get #still() {
    const now = performance.now();
    return Math.min(now - this.#condition.since, this.#aim?.(now).idle ?? 0) >= STILL_MS;
  }

  get #ladder() {
    return this.#page.stepper.local ? this.#projector.gauge.ladder : this.#link;
  }

  /** @param {Plate[]} plates */
  #drawing(plates) {
    const held = this.#decoder.held(this.#lossy && this.#still);
    return /** @type {const} */ ({ frame: "layered", plates, held, parts: this.#decoder.parts() });
  }

  #plates() {
    if (this.#still) return [PLAIN];
    const { size } = this;
    const how = { slope: this.#compositor.slope, spacing: Math.max(TIC_MS, this.pace.spacing), glances: GLANCES[+this.#lossy] };
    const [plate, ...glance] = this.#compositor.turner.plates(how, performance.now());
    const pixels = (pixelsOf(size) / pixelsOf(CLASSIC)) * (1 + plate.wider / 100) * (1 + plate.taller / 100);
    return [{ ...plate, quality: this.#lossy ? this.#link.quality(pixels) : 0 }, ...glance];
  }

  /**
   * @param {MeasuredReply} reply
   * @param {number} sent
   */
  #measure(reply, sent) {
    const { up, down } = reply.traffic;
    const layers = this.#layersOf(reply);
    const share = pixelsOf(reply.size) / pixelsOf(CLASSIC);
    const isView = reply.phase === "level" && !reply.interface.automap && !reply.interface.menu;
    let view = !layers && isView ? { bytes: down.frame, quality: 0, pixels: share } : null;
    if (layers?.view) {
      const [plate] = layers.view.plates;
      view = { bytes: plate.cost, quality: plate.quality, pixels: (share * pixelsOf(plate)) / pixelsOf(layers.view.area) };
    }
    this.#link.answered({ sent, up: up.state + up.input, down: down.frame + down.state + down.other, once: layers?.once, view }, performance.now());
  }

  /**
   * Null unless its frame is a sound layered one.
   * @param {Reply} reply
   */
  #layersOf({ frame }) {
    if (frame?.encoding !== "layered") return null;
    if (this.#decoded.has(frame)) return this.#decoded.get(frame);
    try {
      this.#decoded.set(frame, this.#decoder.decode(frame.bytes));
    } catch (error) {
      // Frames are expendable. A new decoder claims to hold nothing, so later ones come whole.
      console.warn("skipped a frame:", error);
      this.#decoder = new LayeredDecoder();
      this.#decoded.set(frame, null);
    }
    return this.#decoded.get(frame);
  }

  /**
   * @param {Reply} reply
   * @param {boolean} melt
   */
  #show(reply, melt) {
    if (reply.frame?.encoding !== "layered") {
      this.#compositor.stop();
      return this.#page.paint(reply, melt);
    }
    const layers = this.#layersOf(reply);
    const how = { melt, place: this.#viewer.place, aim: this.#page.settings.values.predict ? this.#viewer.aim : null };
    if (layers) this.#compositor.show(reply, layers, how).catch((error) => console.warn("skipped a frame:", error));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#flying || document.hidden || this.redraw(), STOPPED_MS);
  }
}
