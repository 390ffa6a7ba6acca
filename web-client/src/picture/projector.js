// Draws at the display's rate, with the engine in the page.
//
// The game's own steps ask for no frame. For each display frame, the projector runs the step on show once more, and has
// it drawn part of the way through its last tic. The function is pure, so none of this can reach the game.

import { TIC_MS } from "../api/model.js";
import { decodeReply, encodeRequest } from "../api/wire.js";
import { DeviceGauge } from "./device-gauge.js";

/** @import { Reply } from "../api/model.js" */
/** @import { Aim } from "../input/queue.js" */
/** @import { Size } from "./sizes.js" */
/** @import { Stage } from "./stage.js" */

/** A step of more tics than this is a leap, which is drawn once. */
const MOST_TICS = 64;
/** How long after a tic the next may still be expected. */
const LINGER_MS = 4 * TIC_MS;
/** How much of a tic's lateness moves the clock. Timers are uneven, and motion should not be. */
const PULL = 0.1;

export class Projector {
  gauge = new DeviceGauge();
  #page;
  #size;
  /** @type {Reply | null} */
  #reply = null;
  /** @type {Aim | null} */
  #aim = null;
  /** When its last tic began on the screen. */
  #began = 0;
  #melt = false;
  /** @type {{reply: Reply | null, view: string}} What the last picture was of. */
  #drawn = { reply: null, view: "" };
  #running = false;

  /**
   * @param {Stage} page
   * @param {() => Size} size
   */
  constructor(page, size) {
    this.#page = page;
    this.#size = size;
  }

  /**
   * @param {Reply} reply with its request
   * @param {boolean} melt
   * @param {Aim | null} [aim] if the mouse turns it
   */
  show(reply, melt, aim = this.#aim) {
    const now = performance.now();
    const due = this.#began + (reply.tic - (this.#reply?.tic ?? NaN)) * TIC_MS;
    this.#began = Math.abs(now - due) < TIC_MS ? due + PULL * (now - due) : now;
    [this.#reply, this.#aim] = [reply, aim];
    this.#melt ||= melt;
    if (!this.#running) this.#run().finally(() => (this.#running = false));
  }

  stop() {
    [this.#reply, this.#melt] = [null, false];
  }

  async #run() {
    this.#running = true;
    for (;;) {
      const frameTime = await new Promise(requestAnimationFrame);
      const reply = this.#reply;
      if (!reply?.request) return;
      const now = performance.now();
      const view = { screen: this.#size(), ...this.#moment(reply, now) };
      const key = JSON.stringify(view);
      if (reply === this.#drawn.reply && key === this.#drawn.view) {
        if (now > this.#began + TIC_MS + LINGER_MS) return;
        continue;
      }
      const melt = this.#melt;
      [this.#drawn, this.#melt] = [{ reply, view: key }, false];
      const request = { ...reply.request, ...view, stateAt: undefined, brief: true };
      // The game's own next step meets the same fault, and reports it.
      const bytes = await this.#page.stepper.step(encodeRequest({ ...request, frame: "indexed" })).catch(() => null);
      if (!bytes || !this.#reply) continue;
      this.#page.paint({ ...decodeReply(bytes), request }, melt);
      if (view.between < 1) this.gauge.drawn(frameTime, performance.now() - now);
    }
  }

  /**
   * @param {Reply} reply
   * @param {number} now
   */
  #moment({ request, phase }, now) {
    // A replay keeps its own time.
    if (request?.between !== undefined) return { between: request.between, look: 0 };
    const tics = request?.tics.reduce((sum, { repeat = 1 }) => sum + repeat, 0) ?? 0;
    if (phase !== "level" || tics === 0 || tics > MOST_TICS) return { between: 1, look: 0 };
    const between = Math.max(0, Math.min(1, (now - this.#began) / TIC_MS));
    const heading = this.#aim?.(now);
    // What the mouse did is shown whole, at once: the part of the last tic that is still to come, and all since.
    return { between, look: heading ? Math.round((1 - between) * heading.last + heading.mouse) : 0 };
  }
}
