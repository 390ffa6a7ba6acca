// The words of the frame function, as the `model` crate has them.

export const TIC_RATE = 35;
export const TIC_MS = 1000 / TIC_RATE;
export const WIDTH = 320;
export const HEIGHT = 200;
export const SEATS = 4;
export const SAVE_SLOTS = 6;

/** Every action, indexed by its number on the wire. */
export const ACTIONS = /** @type {const} */ ([
  "forward", "back", "turn_left", "turn_right", "strafe_left", "strafe_right", "run", "fire", "use",
  "automap", "menu", "confirm", "strafe", "weapon1", "weapon2", "weapon3", "weapon4", "weapon5",
  "weapon6", "weapon7", "next_weapon", "previous_weapon", "pause", "erase", "zoom_in", "zoom_out",
  "help", "save_menu", "load_menu", "volume", "detail", "quick_save", "end_game", "messages",
  "quick_load", "quit", "gamma",
]);

/** @typedef {typeof ACTIONS[number]} Action */

/** Every option of the later rules, indexed by its number on the wire. */
export const OPTIONS = `rngseed monsters_remember variable_friction weapon_recoil allow_pushers player_bobbing
  demo_insurance monster_infighting player_helpers friend_distance monster_backing monster_avoid_hazards
  monster_friction help_friends dog_jumping monkeys comp_telefrag comp_dropoff comp_vile comp_pain comp_skull
  comp_blazing comp_doorlight comp_model comp_god comp_falloff comp_floors comp_skymap comp_pursuit comp_doorstuck
  comp_staylift comp_zombie comp_stairs comp_infcheat comp_zerotags comp_respawn comp_soul comp_ledgeblock
  comp_friendlyspawn comp_voodooscroller comp_reservedlineflag`.split(/\s+/);

/**
 * Something a player did, in the shape of the JSON format.
 * @typedef {({down: Action} | {up: Action} | {mouse: [number, number]} | {stick: [number, number]}
 *   | {text: string} | {slot: [number, string]} | {click: [number, number]}) & {player?: number}} GameEvent
 */

/** What a player sets in DOOM's menus, as it is for a new one, in the order of the binary format. */
export const DEFAULT_PREFERENCES = Object.freeze({
  mouse_sensitivity: /** @type {number} */ (5),
  messages: /** @type {boolean} */ (true),
  low_detail: /** @type {boolean} */ (false),
  view_size: /** @type {number} */ (10),
  sound_volume: /** @type {number} */ (8),
  music_volume: /** @type {number} */ (8),
  gamma: /** @type {number} */ (0),
  quick_save: /** @type {number | null} */ (null),
});

/** @typedef {typeof DEFAULT_PREFERENCES} GamePreferences */

/**
 * Those of `after` that differ from `before`.
 * @param {GamePreferences} before
 * @param {GamePreferences} after
 * @returns {Partial<GamePreferences>}
 */
export function changedPreferences(before, after) {
  const old = new Map(Object.entries(before));
  return Object.fromEntries(Object.entries(after).filter(([name, value]) => value !== old.get(name)));
}

/** @typedef {[forward: number, side: number, turn: number, buttons: number]} Cmd */

/**
 * @typedef {object} Tic
 * @property {number} [repeat]
 * @property {GameEvent[]} [events]
 * @property {(Cmd | null)[]} [cmds] by seat
 * @property {number} [join] a mask of seats
 * @property {number} [leave] a mask of seats
 */

/**
 * @typedef {object} NewGame
 * @property {string | null} [map]
 * @property {number} [skill]
 * @property {number} [players]
 * @property {"coop" | "deathmatch" | "altdeath"} [mode]
 * @property {boolean} [nomonsters]
 * @property {boolean} [fast]
 * @property {boolean} [respawn]
 * @property {number} [seed]
 * @property {boolean} [record]
 * @property {boolean | null} [netgame]
 * @property {number} [frag_limit]
 * @property {number} [time_limit]
 * @property {{x: number, y: number, angle: number}[]} [starts] by seat, in map units and degrees
 * @property {number | "vanilla"} [complevel] in place of the game data's
 * @property {Record<string, number>} [options] of Boom, MBF or MBF21, by their names in `OPTIONS`
 */

/**
 * @typedef {object} StepRequest
 * @property {Uint8Array | NewGame} start a state, or the rules of a new game
 * @property {Tic[]} tics
 * @property {number} [stateAt]
 * @property {boolean} [brief] the reply has an empty state, and no hash or commands
 * @property {number} [view]
 * @property {GamePreferences} [preferences] opens the state as this player: no menu, no names of saves
 * @property {("preferences" | "rules")[]} [observe]
 * @property {ScreenSize} [screen]
 * @property {number} [between] how far through the last tic the frame is drawn, from 0 to 1
 * @property {number} [look] turns the camera alone, by this much of a command's turn
 * @property {"none" | "indexed" | "coded" | "jpeg" | "layered"} frame
 * @property {number[]} [held] what the frame decoder already has
 * @property {number} [quality] of a JPEG frame
 * @property {Plate[]} [plates] of a layered frame
 * @property {number[]} [parts] that the decoder of those has
 */

/** @typedef {Pick<StepRequest, "frame" | "held" | "quality" | "plates" | "parts">} Drawing */
/** @typedef {{look: number, wider: number, taller: number, scale: number, quality: number}} Plate */
/** @typedef {{width: number, height: number, aspect?: [number, number], hud?: boolean}} ScreenSize */
/** @typedef {{width: number, height: number, pixels: Uint8Array, palette: Uint8Array}} Picture */
/** @typedef {{menu: boolean, typing: boolean, automap: boolean, paused: boolean}} Interface */
/** @typedef {{name: string, looping: boolean, position: number, volume: number}} Music */
/** @typedef {{tic: number, name: string, volume: number, pan: number, source: number}} Sound */
/** @typedef {{game: NewGame, tics: number, spoiled: string | null}} Recording */

/**
 * @typedef {{tic: number} & ({kind: "melt" | "quit" | "list_saves" | "new_game"}
 *   | {kind: "save", slot: number, name: string} | {kind: "load", slot: number})} Effect
 */

/**
 * @typedef {object} Player
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {number} angle
 * @property {number} health
 * @property {number} armor
 * @property {boolean} dead
 * @property {number[]} ammo bullets, shells, cells and rockets
 * @property {number} weapon
 * @property {number} weapons a mask
 * @property {number} keys a mask
 * @property {number} kills
 * @property {number} items
 * @property {number} secrets
 * @property {number[]} frags by seat
 * @property {string | null} message
 */

/**
 * `state` and `worldHash` are those at `stateAt`; the rest describes the game after all the tics.
 * @typedef {object} Reply
 * @property {Uint8Array} state
 * @property {bigint} worldHash
 * @property {number} tic
 * @property {"title" | "level" | "intermission" | "finale"} phase
 * @property {string | null} map
 * @property {{time: number, kills: number, items: number, secrets: number}} level
 * @property {(Player | null)[]} players by seat
 * @property {Interface} interface
 * @property {Music | null} music
 * @property {Sound[]} sounds
 * @property {Effect[]} effects
 * @property {(Cmd | null)[][]} cmds by tic, then by seat
 * @property {Recording | null} recording
 * @property {GamePreferences | null} preferences if they were observed
 * @property {NewGame | null} rules with the present map, if they were observed
 * @property {Omit<StepRequest, keyof Drawing>} [request] that it answers, where the page has noted it
 * @property {{width: number, height: number}} size of the frame
 * @property {{encoding: "indexed" | "coded" | "jpeg" | "layered", bytes: Uint8Array} | null} frame
 */

/**
 * The answer of `/v1/info`.
 * @typedef {object} Info
 * @property {string} version
 * @property {string} title of the page
 * @property {string | null} author
 * @property {{title: string, identity: string}} game
 * @property {boolean} [kept] it is the offline copy, as the server did not answer
 * @property {string[]} maps
 * @property {string} start_map
 * @property {boolean} opens_on_map a first visit does
 * @property {{tics: number, body_bytes: number, events?: number}} limits
 * @property {{max_fps: number | null, frame_pixels: number, engine: "edge" | "page", function: string | null,
 *   socket: "none" | "offered" | "preferred", rooms: string | null, source: string | null, embed: boolean,
 *   watch: boolean}} settings
 * @property {{lumps: string, synth: string | null, engine: string | null, files: string | null,
 *   iwad: string | null, bundle: {url: string, suffix?: string, bytes: number, piece_bytes: number, pieces: number,
 *   opening_pieces: number} | null}} assets
 *   null for what is not published
 * @property {{site: Info, warnings: string[]}} [own] not from a host: the game is made of the player's own files
 */
