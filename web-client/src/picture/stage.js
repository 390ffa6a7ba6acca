// What the picture needs of the page above it. Types only: no browser loads this file.

/** @import { Drawing, Info, Reply, StepRequest } from "../api/model.js" */
/** @import { MeasuredReply } from "../net/meter.js" */

/**
 * @typedef {(request: Omit<StepRequest, keyof Drawing>, draw: boolean | Drawing, signal?: AbortSignal)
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
 * @property {import("../net/meter.js").Meter} meter
 * @property {Step} call
 * @property {(reply: Reply, melt: boolean, picture?: import("./screen.js").Shown, isNew?: boolean) => void} paint
 */

export {};
