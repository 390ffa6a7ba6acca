// Where the parts of the page meet. Types only: no browser loads this file.

/** @import { Notice } from "./notice.js" */
/** @import { PreferenceStore } from "./preferences.js" */
/** @import { GameEvent, Info, Interface, Music, Reply, Sound, StepRequest } from "./model.js" */

/**
 * Something that runs the frame function: a host, or the engine in the page.
 * @typedef {object} Stepper
 * @property {(request: Uint8Array, signal?: AbortSignal) => Promise<Uint8Array>} step
 *   Binary request to binary reply. A refusal rejects with a `StepError`.
 * @property {number} lanes how many steps can be under way at once
 * @property {boolean} [cancels] giving a step up costs nothing, and saves the rest of its bytes
 * @property {string} [transport] how steps travel now, unless it is local
 * @property {boolean} local a step uses no network, so raw frames are best and no frame cap applies
 */

/**
 * One game behind the page's input, screen and sound. It keeps its own time.
 * @typedef {object} Driver
 * @property {(event: GameEvent) => void} input called as things happen; see `EventQueue`
 * @property {(visible: boolean) => void} setVisible
 * @property {() => void} stop another driver takes over
 * @property {() => Notice | null} condition what the player should know of the game and its connection now
 * @property {() => string | null} [leaving] what leaving would lose, if the player should be asked first
 * @property {(control: "chat" | "scores", down: boolean) => void} [command] a control that no engine knows
 * @property {() => {last: number, ahead: number} | null} [aim]
 *   How far the mouse has turned this player in the tic on show, and since, in the units of its events.
 * @property {Stepper} [stepper] the one that it needs, whichever the player has chosen
 * @property {() => {text: string, steps: boolean} | null} [route]
 *   For the Network panel: how its own messages travel, and whether it uses the page's steps too.
 * @property {() => object} [status] for `edgedoom.status().driver`
 */

/**
 * A reply with the traffic that it took.
 * @typedef {Reply & {traffic: Traffic}} MeasuredReply
 * @typedef {object} Traffic
 * @property {number} roundTrip milliseconds
 * @property {{state: number, input: number}} up bytes
 * @property {{state: number, frame: number, other: number}} down bytes
 */

/**
 * What the page lends to a driver.
 * @typedef {object} Page
 * @property {Info} info
 * @property {Stepper} stepper the one in use: it can change between any two steps
 * @property {(request: Omit<StepRequest, "frame" | "held">, draw: boolean, signal?: AbortSignal)
 *   => Promise<MeasuredReply>} step
 *   Encodes, calls the stepper, decodes and feeds the network graph.
 * @property {(reply: Reply, fresh: {sounds: Sound[], melt: boolean, silent?: boolean}) => void} present
 *   Shows a reply's frame and follows its music. `fresh` is what no earlier reply has brought.
 * @property {(tics: number) => void} advanced tells the network graph that the game moved on
 * @property {() => void} changed the driver's `condition` may be new
 * @property {PreferenceStore} preferences
 * @property {(text: string) => void} toast a passing message
 * @property {(driver: Driver) => void} run stops the driver in charge and hands over to this one
 * @property {() => void} playAlone stops the driver in charge and goes back to the solo game
 * @property {(panel: string | null) => void} openPanel by name, such as "rooms"; null closes a phone's
 * @property {HTMLElement} overlay lies over the picture, for chat and scores
 * @property {Interface} interface of the frame on show
 */

/**
 * Sound effects and music. `audio/index.js` exports `createAudio(info): AudioOutput`; the page loads
 * it after the first frame.
 * @typedef {object} AudioOutput
 * @property {() => void} unlock called inside every key press, click and touch
 * @property {(sounds: Sound[], tic: number) => void} play
 *   Each sound comes once. `tic` is that of the frame now shown.
 * @property {(music: Music | null, playing: boolean) => void} music
 *   Called with every frame shown, and when the game stops (paused, hidden, idle, cut off, rewinding).
 * @property {() => void} cut ends all sound effects: the game jumped to another moment
 * @property {(volume: number) => void} setVolume the page's own, 0 to 1
 * @property {(read: (url: string) => Promise<Uint8Array | null>) => void} useDownload
 *   Takes game data from what the engine in the page has downloaded, before asking the server.
 */

/**
 * `rooms/index.js` exports this as `mount`. The page calls it once: when the player first opens the
 * panel or invites a friend, or at once if the address has a `room` parameter. It may take the page with
 * `page.run`.
 * @typedef {(page: Page, panel: HTMLElement) => Promise<{invite: () => unknown}>} MountRooms
 */

export {};
