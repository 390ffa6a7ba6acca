// The newest state that the function has confirmed, and all input since. Knows nothing of time.
//
// What the game becomes depends on the input alone, never on how requests happened to divide it. So
// an effect that needs an answer gets it on the very next tic, however late the reply that told of it:
// the input after that tic is simply sent again.

import { ACTIONS, changedPreferences, DEFAULT_PREFERENCES } from "../api/model.js";
import { extendTrail, Tape } from "./tape.js";

/** @import { Action, Drawing, Effect, GameEvent, GamePreferences, NewGame, Reply } from "../api/model.js" */
/** @import { Sound, StepRequest, Tic } from "../api/model.js" */

/**
 * A place from which a game can go on.
 * @typedef {object} Moment
 * @property {Uint8Array | NewGame} start
 * @property {Tape | null} tape the commands that led here, if they are known
 * @property {import("./tape.js").Trail} [trail] the way here, for a replay
 * @property {number} [seat] the player's, who may have taken over any in a replay
 * @property {string} [origin] what to call it if the function refuses it, such as "This link"
 * @property {boolean} [bare] its state is known to hold no menu, names of saves or preferences
 * @property {Place} [place] if a reply has told
 * @property {Moment} [first] see `firstOf`
 * @property {string} [kept] the text in the archive that it was read from
 * @property {boolean} [loaded] it comes from a slot
 * @property {boolean} [borrowed] it comes from an address or a replay, which can give it again
 */

/** @typedef {Pick<Reply, "phase" | "map">} Place */

/**
 * The moment with which a game was opened or begun, which stands for that game. Only playing on hands it down, so a
 * moment that is made in any other way is another game.
 * @param {Moment} moment
 */
export const firstOf = (moment) => moment.first ?? moment;

/**
 * The player's own things, which outlast any state.
 * @typedef {object} Belongings
 * @property {() => GamePreferences} preferences
 * @property {(changes: Partial<GamePreferences>) => void} prefer
 * @property {() => [number, string][]} names of the filled slots
 * @property {() => number | null} lastSlot the one that was last saved in
 * @property {(slot: number) => Moment | null} load
 * @property {(slot: number, name: string, moment: Moment, map: string | null) => void} save
 */

/**
 * A request, and where it lies on the timeline. Tics are numbered from 1 and never renumbered.
 * @typedef {object} Ticket
 * @property {Omit<StepRequest, keyof Drawing>} request
 * @property {number} serial
 * @property {number} epoch
 * @property {number} from its state is the one after this tic
 * @property {number} at its reply's state is the one after this tic
 * @property {number} to its last tic
 */

/**
 * The way from one confirmed moment to the next.
 * @typedef {object} Leg
 * @property {Moment} from
 * @property {GameEvent[][]} tics
 * @property {boolean} repeatable playing them again asks nothing of the page
 */

/** @typedef {{reply: Reply, sounds: Sound[], melt: boolean, begun: boolean, quit: boolean, tic: number}} Showing */

/** Pressed again in a state from elsewhere. Others are left up: there they would act as new presses. */
const SUSTAINED = /** @type {Action[]} */ ([
  "forward",
  "back",
  "turn_left",
  "turn_right",
  "strafe_left",
  "strafe_right",
  "run",
  "strafe",
]);

/** These open a menu that shows the names of saves at once. */
const LISTING = ["save_menu", "load_menu", "quick_save"];

/**
 * The event that has the Save and Load menus open on a slot.
 * @param {number | null} slot
 * @returns {GameEvent[]}
 */
export const pointAt = (slot) => (slot === null ? [] : [{ slot: [slot, ""] }]);

/** What a player's hands are doing. */
export class Hands {
  /** @type {Set<Action>} */
  down = new Set();
  /** @type {[number, number]} */
  stick = [0, 0];

  /** @param {GameEvent} event */
  follow(event) {
    if ("down" in event) this.down.add(event.down);
    else if ("up" in event) this.down.delete(event.up);
    else if ("stick" in event) this.stick = event.stick;
  }

  /**
   * Events that make any state agree: it remembers the keys of when it was made.
   * @returns {GameEvent[]}
   */
  restate() {
    const kept = SUSTAINED.filter((action) => this.down.has(action));
    return [
      ...ACTIONS.filter((action) => !kept.includes(action)).map((up) => ({ up })),
      ...kept.map((down) => ({ down })),
      { stick: this.stick },
    ];
  }
}

export class Timeline {
  /** The last confirmed tic. */
  confirmed = 0;
  /** The last tic whose frame was shown. */
  shown = 0;
  /** No frame of the game as it now stands has been shown yet. */
  unseen = true;
  /** @type {Leg | null} The one that ended at `moment`. */
  leg = null;
  /** @type {GameEvent[][]} The tics after `confirmed`. */
  #log = [];
  /** @type {Map<number, GameEvent[]>} Our own events, which go before the player's in a tic. */
  #answers = new Map();
  /** As of `confirmed`. */
  #hands = new Hands();
  /** The tics up to this one are played again for a rewind, and not by the player's hands. */
  #replayed = 0;
  /** The last tic whose state was asked for. */
  #asked = 0;
  /** Replies of another epoch ran a past that has since changed. */
  #epoch = 0;
  /** Their frames are still good enough to show, from this epoch on. */
  #visibleEpoch = 0;
  #serial = 0;
  #shownSerial = 0;
  /** A tic whose state must be saved before the timeline passes it. */
  #saveAt = Infinity;
  #melt = false;
  /** `moment` comes from elsewhere, so requests open it with `#given`. */
  #foreign = true;
  #given;
  /** The preferences as the newest reply had them, and that reply's serial. */
  #observed;
  #observedSerial = 0;
  #belongings;

  /**
   * @param {Moment} moment
   * @param {Belongings} belongings
   */
  constructor(moment, belongings) {
    this.moment = moment;
    this.#belongings = belongings;
    this.#given = this.#observed = belongings.preferences();
    this.#answers.set(1, pointAt(belongings.lastSlot()));
    /** @type {Moment[]} Where to return if the function refuses `moment`, which it has yet to see. */
    this.fallbacks = [];
  }

  /** The last tic. */
  get end() {
    return this.confirmed + this.#log.length;
  }

  /** All input is confirmed and its frame was shown. */
  get settled() {
    return this.#log.length === 0 && !this.unseen;
  }

  /** @param {GameEvent[]} events */
  addTic(events) {
    // The answer to `list_saves` is a round trip away, and until then the menu would call every slot empty.
    const lists = events.some((event) => "down" in event && LISTING.includes(event.down));
    this.#log.push(lists ? [...events, ...this.#names()] : events);
  }

  /**
   * Goes to another moment, dropping unconfirmed input.
   * @param {Moment} moment
   * @param {"open" | "scrub" | "retreat"} how `scrub` is one step of a rewind; `retreat` follows a refusal
   * @param {GameEvent[][]} [lead] tics that are played again from there
   */
  jump(moment, how, lead = []) {
    if (how === "open") this.fallbacks.push(this.moment);
    this.#pass(this.end);
    this.#restart(moment, how === "scrub", lead.length);
    this.#log = [...lead];
    this.#melt = how === "open";
  }

  /** Opens the game afresh where it stands, so that its menu shuts and forgets the names of saves. */
  reopen() {
    this.#restart(this.moment, false);
  }

  /**
   * The request that would bring the timeline up to date, unless one under way already does.
   * @param {{tics: number, events: number}} limits
   * @param {Ticket[]} flying
   * @param {number} [stride] tics for which replies may leave out the state, as more tics are coming
   * @returns {Ticket | null}
   */
  next(limits, flying, stride = 1) {
    if (this.settled) return null;
    const from = this.confirmed;
    const { seat } = this.moment;
    /** @type {Tic[]} */
    const tics = [];
    let to = from;
    let room = limits.events;
    for (const logged of this.#log.slice(0, limits.tics)) {
      const own = this.#answered(to + 1, logged);
      const events = seat ? own.map((event) => ({ ...event, player: seat })) : own;
      room -= events.length;
      if (room < 0 && to > from) break;
      to += 1;
      const last = tics.at(-1);
      if (last && events.length === 0) last.repeat = (last.repeat ?? 1) + 1;
      else tics.push({ events });
    }
    const epoch = this.#epoch;
    const isPlain = !this.#foreign && this.#saveAt === Infinity && to === this.end && to - from < limits.tics / 2;
    const brief = stride > 1 && isPlain && to < Math.max(from, this.#asked) + stride;
    const at = brief ? from : Math.min(to, this.#saveAt);
    if (brief && to <= this.shown && !this.unseen) return null;
    if (flying.some((other) => other.epoch === epoch && (brief || other.at === at) && other.to === to)) return null;
    if (!brief) this.#asked = at;
    /** @type {Ticket["request"]} */
    const request = {
      start: this.moment.start,
      tics,
      view: seat,
      stateAt: at < to && !brief ? at - from : undefined,
      brief: brief || undefined,
      preferences: this.#foreign ? this.#given : undefined,
      observe: ["preferences", "rules"],
    };
    return { request, serial: ++this.#serial, epoch, from, at, to };
  }

  /**
   * Whether a refusal of this request says anything about the game as it now stands.
   * @param {Ticket} ticket
   */
  current(ticket) {
    return ticket.epoch === this.#epoch;
  }

  /**
   * Takes a reply, in any order and any number of times. Returns what to show, if anything.
   * @param {Ticket} ticket
   * @param {Reply} reply
   * @returns {Showing | null}
   */
  accept(ticket, reply) {
    const shift = ticket.to - reply.tic;
    const effects = reply.effects.map((effect) => ({ ...effect, tic: effect.tic + shift }));
    const current = this.current(ticket);
    if (current) {
      this.fallbacks = [];
      this.#observe(ticket, reply);
      this.#confirm(ticket, reply, effects);
    }

    // Past a load that has yet to be made, the function has run on in the game that was left.
    const astray = effects.some(({ kind, tic }) => kind === "load" && tic > this.confirmed);
    if (astray || ticket.epoch < this.#visibleEpoch || ticket.serial <= this.#shownSerial) return null;
    if (ticket.to < this.shown && !this.unseen) return null;
    const since = this.shown;
    const happened = (/** @type {Effect["kind"]} */ kind) =>
      effects.some((effect) => effect.kind === kind && effect.tic > since);
    const melt = this.#melt || happened("melt");
    this.#melt = false;
    this.#shownSerial = ticket.serial;
    this.shown = Math.max(since, ticket.to);
    if (current) this.unseen = false;
    const sounds = reply.sounds.filter((sound) => sound.tic + shift > since);
    return { reply, sounds, melt, begun: happened("new_game"), quit: happened("quit"), tic: ticket.to };
  }

  /**
   * @param {number} tic
   * @param {GameEvent[]} logged
   */
  #answered(tic, logged) {
    return [...(this.#answers.get(tic) ?? []), ...logged];
  }

  /** @returns {GameEvent[]} */
  #names() {
    return this.#belongings.names().map((slot) => ({ slot }));
  }

  /**
   * @param {Ticket} ticket
   * @param {Reply} reply
   */
  #observe({ serial }, { preferences }) {
    if (!preferences || serial <= this.#observedSerial) return;
    this.#belongings.prefer(changedPreferences(this.#observed, preferences));
    this.#observed = preferences;
    this.#observedSerial = serial;
  }

  /**
   * Moves on to the reply's state, or as near as its effects allow.
   * @param {Ticket} ticket
   * @param {Reply} reply
   * @param {Effect[]} effects numbered like the timeline
   */
  #confirm(ticket, reply, effects) {
    for (const effect of effects.filter(({ tic }) => tic > this.confirmed)) {
      if (effect.kind === "save") {
        if (ticket.at !== effect.tic) {
          this.#saveAt = effect.tic;
          if (ticket.at > effect.tic) return;
          break;
        }
        this.#adopt(ticket, reply, effects);
        this.#saveAt = Infinity;
        this.#belongings.save(effect.slot, effect.name, this.moment, reply.map);
      } else if (effect.kind === "load") {
        const saved = this.#belongings.load(effect.slot);
        // The slot may have been emptied since the menu listed it. Then the game just goes on.
        if (!saved) continue;
        this.fallbacks = [this.moment];
        this.#pass(effect.tic);
        this.#restart(saved, false);
        this.#melt = true;
        return;
      } else if (effect.kind === "list_saves" && !this.#answers.has(effect.tic + 1)) {
        const names = this.#names();
        this.#answers.set(effect.tic + 1, names);
        if (names.length === 0) continue;
        this.#epoch += 1;
        return;
      }
    }
    this.#adopt(ticket, reply, effects);
  }

  /**
   * @param {Ticket} ticket
   * @param {Reply} reply
   * @param {Effect[]} effects
   */
  #adopt({ from, at, to }, reply, effects) {
    if (at <= this.confirmed) return;
    const begun = effects.findLast(
      ({ kind, tic }) => kind === "new_game" && tic > this.confirmed && tic <= at,
    );
    const tape = begun ? new Tape() : this.moment.tape;
    const first = begun ? begun.tic - 1 : this.confirmed;
    const cmds = reply.cmds.slice(first - from, at - from);
    const chosen = Object.keys(changedPreferences(DEFAULT_PREFERENCES, this.#observed)).length > 0;
    const bare = at === to && !reply.interface.menu && !chosen;
    // A copy, so that a kept state does not keep its whole reply alive.
    const start = reply.state.slice();
    const { seat } = this.moment;
    const before = begun ? { start, begun: true } : (this.moment.trail ?? { start: this.moment.start });
    const own = cmds.map((seats) => seats[seat ?? 0]);
    const trail =
      reply.phase === "title" ? undefined : extendTrail(before, own, this.#log.slice(first - this.confirmed));
    const tics = this.#log.slice(0, at - this.confirmed).map((logged, after) => this.#answered(this.confirmed + 1 + after, logged));
    this.leg = { from: this.moment, tics, repeatable: effects.length === 0 };
    this.moment = {
      start,
      tape: reply.recording && tape && tape.append(cmds.flat(), reply.recording.game),
      bare,
      seat,
      trail,
      place: { phase: reply.phase, map: reply.map },
      first: begun || reply.phase === "title" ? undefined : firstOf(this.moment),
    };
    this.#foreign = false;
    this.#pass(at);
  }

  /** @param {number} tic becomes the last confirmed one */
  #pass(tic) {
    const passed = this.#log.splice(0, tic - this.confirmed).slice(Math.max(0, this.#replayed - this.confirmed));
    for (const event of passed.flat()) this.#hands.follow(event);
    for (const answered of this.#answers.keys()) if (answered <= tic) this.#answers.delete(answered);
    this.confirmed = tic;
  }

  /**
   * @param {Moment} moment
   * @param {boolean} keepFrames of the requests under way
   * @param {number} [lead] tics that are played again before the player takes over
   */
  #restart(moment, keepFrames, lead = Math.max(0, this.#replayed - this.confirmed)) {
    this.#replayed = this.confirmed + lead;
    this.moment = moment;
    this.#foreign = true;
    this.#given = this.#observed = this.#belongings.preferences();
    const own = [...this.#hands.restate(), ...pointAt(this.#belongings.lastSlot())];
    this.#answers = new Map([[this.#replayed + 1, own]]);
    this.#saveAt = Infinity;
    this.#epoch += 1;
    if (!keepFrames) this.#visibleEpoch = this.#epoch;
    this.shown = this.#replayed;
    this.unseen = true;
  }
}
