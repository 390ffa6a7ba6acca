// What the picture needs of the page above it. Types only: no browser loads this file.

/** @import { Info, Reply, StepRequest } from "../api/model.js" */
/** @import { MeasuredReply } from "../net/meter.js" */

/**
 * How far the mouse has turned the player in the tic on show, and since, in the units of its events.
 * @typedef {() => {last: number, ahead: number} | null} Aim
 */

/**
 * @typedef {(request: Omit<StepRequest, "frame" | "held">, draw: boolean, signal?: AbortSignal)
 *   => Promise<MeasuredReply>} Step
 */

/**
 * @typedef {object} Stage
 * @property {Info} info
 * @property {import("../api/stepper.js").Stepper} stepper
 * @property {import("../settings/settings.js").Settings} settings
 * @property {import("../settings/preferences.js").PreferenceStore} preferences
 * @property {import("./screen.js").Screen} screen
 * @property {Reply | null} reply
 * @property {{aim?: Aim} | null} driver
 * @property {Step} call
 * @property {(reply: Reply, melt: boolean) => void} paint
 */

export {};
