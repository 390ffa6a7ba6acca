// Where the picture points on each display frame, and where the next frames should look. No page and no clock.
//
// It points where the newest frame's player does, turned by the input that the frame does not show. When a frame
// disagrees with what was expected of it, the difference fades instead of jumping.

import { TIC_MS } from "../api/model.js";
import { CIRCLE } from "./warp.js";

/** @import { Plate } from "../api/model.js" */
/** @import { Aim } from "../input/queue.js" */

/**
 * @typedef {object} Bearing of a frame
 * @property {number} angle of its camera
 * @property {number} frozen tics for which its player cannot turn
 * @property {Aim | null} aim null if nothing that the player does turns it
 */

const DEGREE = CIRCLE / 360;
/** In this time, about two thirds fade: of a key's step from tic to tic, and of a turn that the engine overruled. */
const [KEY_MS, FADE_MS] = [12, 70];
/** Less than this moves no pixel. */
const NOTHING = DEGREE / 40;
/** After so many frames whose player stood though a key should have turned them, the engine has not got that key. */
const DOUBTS = 3;
/** Frames keep a margin for this long after a turn. */
const LINGER_MS = 700;
/** What a margin allows for: the display frames between two of the edge's, and a turn that changes its speed. */
const [LEAST_MARGIN, MARGIN_OF_LEAD] = [3 * DEGREE, 0.28];
const MOST_LEAD = 45 * DEGREE;
/** Glances are small pictures of what lies around, for a sudden turn. */
const GLANCES = [80 * DEGREE, -80 * DEGREE, 180 * DEGREE].map(Math.round);
const GLANCE = { wider: 20, taller: 40, scale: 30, quality: 40 };
/** With less delay than this, a margin is enough. */
const GLANCE_DELAY_MS = 70;

/** The same angle, between half a circle to either side. */
export const wrapped = (/** @type {number} */ angle) => angle - CIRCLE * Math.round(angle / CIRCLE);

export class Turner {
  /** Milliseconds from a tic to its frame, of late. */
  delay = 0;
  /** @type {Bearing} */
  #bearing = { angle: 0, frozen: 0, aim: null };
  /** How far the picture is from where it should point. */
  #slack = 0;
  /** The keys' turn as last seen, and how far the picture trails it. */
  #steered = NaN;
  #trailing = 0;
  #time = 0;
  #doubts = 0;
  #turned = -Infinity;
  #asked = 0;

  /** It points just where the player does, and will until they turn. */
  get settled() {
    return this.#slack === 0 && this.#trailing === 0;
  }

  /**
   * A frame takes over.
   * @param {Bearing} bearing
   * @param {boolean} cut it shows another place, so nothing carries over
   * @param {number} now
   */
  follow(bearing, cut, now) {
    const [before, shown] = [this.#bearing, this.angle(now)];
    const [old, fresh] = [before, bearing].map(({ aim, frozen }) => aim?.(now, frozen));
    const isIgnored = old && fresh && old.keys !== fresh.keys && old.mouse === fresh.mouse && before.angle === bearing.angle;
    this.#doubts = isIgnored ? this.#doubts + 1 : 0;
    if (fresh) this.delay += (fresh.tics * TIC_MS + TIC_MS / 2 - this.delay) / (this.delay ? 8 : 1);
    [this.#bearing, this.#slack] = [bearing, 0];
    // What the engine does to a player who turns nothing is shown as it comes.
    const wasTurned = Math.abs(wrapped(shown - before.angle)) > NOTHING;
    if (!cut && (wasTurned || fresh?.keys || fresh?.mouse)) this.#slack = wrapped(shown - this.angle(now));
  }

  /** @param {number} now */
  angle(now) {
    const { angle, frozen, aim } = this.#bearing;
    const elapsed = Math.max(0, now - this.#time);
    this.#time = now;
    this.#slack *= Math.exp(-elapsed / FADE_MS);
    if (Math.abs(this.#slack) < NOTHING) this.#slack = 0;
    const heading = aim?.(now, frozen);
    if (!heading) {
      [this.#steered, this.#trailing] = [NaN, 0];
      return angle + this.#slack;
    }
    // It trails a steady turn by KEY_MS, however often this is called.
    const kept = Math.exp(-elapsed / KEY_MS);
    const moved = (heading.steered - this.#steered) * (elapsed ? (KEY_MS / elapsed) * (1 - kept) : 1);
    const trailing = this.#trailing * kept + moved;
    [this.#steered, this.#trailing] = [heading.steered, Math.abs(trailing) > NOTHING ? trailing : 0];
    const keys = this.#doubts < DOUBTS && heading.tics >= frozen ? heading.keys - this.#trailing : 0;
    if (heading.mouse || keys) this.#turned = now;
    return angle + heading.mouse + keys + this.#slack;
  }

  /**
   * The plates of a frame that is asked for now.
   * @param {{slope: number, spacing: number, glances: number}} how `slope` is the tangent of half the view's angle,
   *   `spacing` the milliseconds between frames, and one frame in `glances` has a glance
   * @param {number} now
   * @returns {Plate[]}
   */
  plates({ slope, spacing, glances }, now) {
    const heading = this.#bearing.aim?.(now);
    const plate = { look: 0, wider: 0, taller: 0, scale: 100, quality: 0 };
    if (!heading) return [plate];
    if (heading.speed || now < this.#turned + LINGER_MS) {
      const speed = this.#doubts < DOUBTS ? heading.speed : 0;
      const lead = Math.max(-MOST_LEAD, Math.min(MOST_LEAD, speed * (this.delay + spacing / 2 - TIC_MS / 2)));
      const margin = ((LEAST_MARGIN + MARGIN_OF_LEAD * Math.abs(lead)) * 2 * Math.PI) / CIRCLE;
      const wider = Math.tan(Math.min(1.4, Math.atan(slope) + margin)) / slope - 1;
      plate.look = Math.round(lead);
      plate.wider = Math.min(50, Math.round(100 * wider));
      plate.taller = Math.round(plate.wider / 4);
    }
    if (this.delay < GLANCE_DELAY_MS || ++this.#asked % glances) return [plate];
    return [plate, { ...GLANCE, look: GLANCES[(this.#asked / glances) % GLANCES.length | 0] }];
  }
}
