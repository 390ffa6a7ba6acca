// Playing in a room: commands out, tics in, and steps of the frame function to show the result. A refereed room sends
// the result instead. No sockets and no clock: callers pass the time, in milliseconds, and carry out what `poll`
// returns.

import { SEATS, TIC_MS } from "../api/model.js";
import { StepError } from "../api/stepper.js";
import { decodeReply } from "../api/wire.js";
import { EventQueue } from "../input/queue.js";
import { Flow } from "../net/flow.js";
import { CommandBuilder } from "./commands.js";
import { Cues } from "./cues.js";
import { Link } from "./link.js";
import { Match } from "./match.js";
import { Outgoing } from "./outgoing.js";
import { BLANK, decode } from "./protocol.js";
import { Views } from "./views.js";
import { World } from "./world.js";

/** @import { GameEvent, GamePreferences, Reply, Sound } from "../api/model.js" */
/** @import { Aim } from "../input/queue.js" */
/** @import { Link as Pace } from "../net/flow.js" */
/** @import { Identity, LinkOutput } from "./link.js" */
/** @import { News, RoomMessage } from "./protocol.js" */
/** @import { Eyes } from "./views.js" */
/** @import { Plan } from "./world.js" */

/** Tics that a late timer makes up for. */
const CATCH_UP = 8;
/** A spectator's picture trails the room by up to this many tics, which evens out their arrival. */
const SPECTATOR_LAG = 14;
/** With more tics than this to run, the room's checkpoint is the quicker way. */
const FAR_BEHIND = 700;
const RESYNC_MS = 2000;
/** A page that is idle this long lets go of its frames. */
const REST_MS = 60_000;
/** A hidden page keeps its room going while its player fetches a friend. After this long it is taken for forgotten. */
const FORGOTTEN_MS = 3_600_000;
/** Watching takes no input. */
const SPECTATOR_REST_MS = 600_000;

/** @typedef {{type: "lapsed"}} Lapse the room no longer had this player's seat when they came back */
/** @typedef {Plan & {world: World, serial: number, confirmed: number, aim: Aim | null}} Ticket */

/**
 * @typedef {LinkOutput
 *   | {kind: "step" | "abort", ticket: Ticket}
 *   | {kind: "show", reply: Reply, sounds: Sound[], melt: boolean, aim: Aim | null}
 *   | {kind: "viewed", reply: Reply, bytes: number}
 *   | {kind: "preferences", changes: Partial<GamePreferences>}
 *   | {kind: "news", news: News | Lapse}} Output
 */

export class RoomClient {
  /** @type {World | null} */
  world = null;
  match = new Match();
  /** @type {Reply | null} */
  shown = null;
  /** The seat that a spectator looks through. */
  watching = 0;
  /** @type {string | null} Why the frame function refuses this game. */
  refusal = null;
  /** @type {number | null} Since when every step has failed. */
  failingSince = null;
  /** Tics that the room has run, which goes on while this page steps none. */
  roomTic = 0;
  outgoing = new Outgoing();
  /** @type {Views | null} In a refereed room, where there is no `world`. */
  #views = null;
  #eyes;
  /** @type {Output[]} */
  #outputs = [];
  #events = new EventQueue();
  #builder = new CommandBuilder();
  #cues = new Cues();
  #nextTic;
  /** The confirmed tic that a spectator is shown. */
  #cursor = 0;
  /** There is something to show that no step has been sent for. */
  #stale = false;
  #serial = 0;
  #shownSerial = 0;
  /** @type {Aim | null} From the newest view of a refereed room. */
  #aim = null;
  /** @type {GamePreferences | null} As last seen. */
  #preferences = null;
  #resyncAt = 0;
  #active;
  /** @type {number | null} */
  #hiddenSince = null;
  /** @type {Flow<Ticket>} */
  #flow;
  #mostTics;
  #random;

  /**
   * @param {{identity: Identity, pace: Pace, mostTics: number, eyes?: Eyes, random?: () => number}} options
   * @param {number} now
   */
  constructor({ identity, pace, mostTics, eyes = { held: () => [] }, random = Math.random }, now) {
    this.link = new Link(identity, this.#outputs, random);
    this.#flow = new Flow(pace, random);
    this.#mostTics = mostTics;
    this.#eyes = eyes;
    this.#random = random;
    this.#nextTic = this.#active = now;
  }

  /** The seat whose picture is shown. */
  get view() {
    return this.link.seat ?? this.watching;
  }

  /** The player has gone as far ahead of the room as they may. */
  get stalled() {
    return this.outgoing.full;
  }

  /** @param {number} now */
  isResting(now) {
    const seatless = this.link.seat === null && this.link.identity.spectate;
    return now >= this.#active + (seatless ? SPECTATOR_REST_MS : REST_MS);
  }

  /**
   * Steps go to another place from now on. As they are pure, the game does not notice.
   * @param {Pace} pace
   */
  setPace(pace) {
    for (const ticket of this.#flow.flying) this.#outputs.push({ kind: "abort", ticket });
    this.#flow = new Flow(pace, this.#random);
    this.#stale = true;
  }

  /**
   * @param {boolean} visible
   * @param {number} now
   */
  setVisible(visible, now) {
    this.#hiddenSince = visible ? null : (this.#hiddenSince ?? now);
    if (visible) this.wake(now);
  }

  /**
   * The player is here. One whose seat was freed meanwhile asks for another.
   * @param {number} now
   */
  wake(now) {
    const rested = this.isResting(now);
    this.#active = now;
    if (rested) this.#settleSeat(now);
  }

  /** A spectator looks through the next player. */
  watchNext() {
    if (this.world) this.#look(this.world, this.watching + 1);
    else if (this.#views) this.link.send({ type: "watch", seat: (this.watching + 1) % SEATS });
  }

  /** @param {boolean} spectate */
  setSpectating(spectate) {
    this.link.identity.spectate = spectate;
    this.link.send({ type: spectate ? "stand" : "sit" });
  }

  /**
   * @param {GameEvent} event
   * @param {number} now
   */
  handleInput(event, now) {
    this.wake(now);
    this.#events.push(event);
  }

  /**
   * @param {string | Uint8Array} data
   * @param {number} now
   */
  handleMessage(data, now) {
    try {
      const message = decode(data);
      const { seat, identity } = this.link;
      if (message.type === "welcome" && seat !== null && message.token !== identity.token) {
        this.#outputs.push({ kind: "news", news: { type: "lapsed" } });
      }
      this.link.heard(message, now);
      this.#follow(message, now);
    } catch {
      // Whatever was wrong with it, a new connection starts from a checkpoint.
      this.link.drop(now);
    }
  }

  /**
   * @param {Ticket} ticket
   * @param {Reply} reply
   * @param {number} now
   */
  handleReply(ticket, reply, now) {
    this.#flow.answered(ticket, now);
    this.failingSince = null;
    if (ticket.world !== this.world) return;
    this.refusal = null;
    const checksum = ticket.world.accept(ticket, reply);
    if (checksum) this.link.send({ type: "checksum", ...checksum });
    if (!ticket.draw || this.#isOvertaken(ticket)) return;
    if (reply.preferences && World.tellsPreferences(ticket) && ticket.request.view === this.link.seat) {
      this.#notePreferences(reply.preferences);
    }
    [this.shown, this.#shownSerial] = [reply, ticket.serial];
    this.#outputs.push({ kind: "show", reply, aim: ticket.aim, ...this.#cues.take(reply, ticket.from, ticket.confirmed) });
  }

  /**
   * @param {Ticket} ticket
   * @param {unknown} error
   * @param {number} now
   */
  handleFailure(ticket, error, now) {
    const refused = error instanceof StepError ? error : null;
    this.#flow.failed(
      ticket,
      now,
      refused && [429, 503].includes(refused.status) ? refused.retryAfter : undefined,
    );
    if (!refused && this.#isOvertaken(ticket)) return;
    this.#stale = true;
    this.failingSince ??= now;
    const tics = ticket.request.tics.length;
    if (refused && refused.status >= 500) this.#flow.faulted(tics);
    else if (refused?.status === 413 && tics > 1) this.#mostTics = Math.min(this.#mostTics, tics >> 1);
    else if (refused?.final && ticket.world === this.world) [this.refusal, this.world] = [refused.message, null];
  }

  /** @param {number} now */
  poll(now) {
    const hidden = this.#hiddenSince;
    const times = [this.link.poll(now, hidden === null || now < hidden + FORGOTTEN_MS)];
    if (hidden !== null && now < hidden + FORGOTTEN_MS) times.push(hidden + FORGOTTEN_MS);
    for (const ticket of this.#flow.expire(now)) {
      this.#outputs.push({ kind: "abort", ticket });
      this.#stale ||= !this.#isOvertaken(ticket);
    }
    if (this.world && this.world.confirmed - this.world.tic > FAR_BEHIND) this.world = null;
    const looking = hidden === null && !this.isResting(now) && !this.link.ended;
    this.#views?.want(looking);
    if (looking) {
      this.#nextTic = Math.max(this.#nextTic, now - CATCH_UP * TIC_MS);
      for (; this.#nextTic <= now; this.#nextTic += TIC_MS) this.#tic(now);
      const commands = this.outgoing.nextMessage(this.link.rules?.tics_per_message ?? 1);
      if (commands) this.link.send(commands);
      times.push(this.#nextTic, this.#views ? Infinity : this.#step(now));
    } else this.failingSince = null;
    return { outputs: this.#outputs.splice(0), wakeAt: Math.min(...times, this.#flow.expiryTime()) };
  }

  /**
   * A newer step's frame is on show, so nothing is lost with this one.
   * @param {Ticket} ticket
   */
  #isOvertaken(ticket) {
    return ticket.serial < this.#shownSerial;
  }

  /**
   * Reports only what has changed here, so as not to undo what the player chose in another tab.
   * @param {GamePreferences} preferences
   */
  #notePreferences(preferences) {
    const before = new Map(Object.entries(this.#preferences ?? {}));
    const changed = Object.entries(preferences).filter(([name, value]) => value !== before.get(name));
    if (changed.length) this.#outputs.push({ kind: "preferences", changes: Object.fromEntries(changed) });
    this.#preferences = preferences;
    this.#events.sensitivity = preferences.mouse_sensitivity;
  }

  /**
   * @param {RoomMessage} message
   * @param {number} now
   */
  #follow(message, now) {
    if (message.type === "welcome") {
      this.outgoing.startOver();
      this.#views = message.rules.refereed ? new Views(this.link, this.#eyes) : null;
      // A checkpoint follows unasked.
      this.#resyncAt = now + RESYNC_MS;
    } else if (message.type === "checkpoint") {
      // A room that restarts goes back a little, so what was played may be played again.
      if (message.tic < (this.world?.tic ?? 0)) this.#cues = new Cues();
      [this.world, this.#stale, this.roomTic] = [new World(message.tic, message.state), true, message.tic];
      this.match.checkpoint(message.tic, message.state);
    } else if (message.type === "tics") {
      const used = this.outgoing.acknowledge(message.ack, now);
      this.roomTic = message.first + message.beats.length;
      if (this.world && message.first !== this.world.confirmed) throw new Error("the room skipped tics");
      this.match.add(message.first, message.beats, this.world);
      this.world?.confirm(
        message.beats,
        used.flatMap(({ events }) => events),
      );
    } else if (message.type === "view") this.#see(message, now);
    else if (message.type === "roster") this.#settleSeat(now);
    else if (["chat", "desync", "idle", "storage", "refused"].includes(message.type)) {
      this.#outputs.push({ kind: "news", news: /** @type {News} */ (message) });
    }
  }

  /**
   * @param {RoomMessage & {type: "view"}} view
   * @param {number} now
   */
  #see({ serial, ack, seat, reply: bytes }, now) {
    const reply = decodeReply(bytes);
    this.#outputs.push({ kind: "viewed", reply, bytes: bytes.length });
    const isNewest = this.#views?.arrived(serial, reply.frame?.encoding === "layered") ?? false;
    if (isNewest) {
      this.outgoing.acknowledge(ack, now);
      this.#aim = seat === this.link.seat ? this.#events.aimFrom(this.#events.tics - this.outgoing.pending.length) : null;
      if (reply.preferences) this.#notePreferences(reply.preferences);
      [this.shown, this.watching, this.roomTic] = [reply, seat, reply.tic];
    }
    // No view repeats a sound or an effect, so those of an overtaken one are still news. Its picture is not.
    const { sounds, effects } = reply;
    const shown = isNewest ? reply : this.shown && { ...this.shown, frame: null, effects };
    const melt = isNewest && effects.some(({ kind }) => kind === "melt");
    if (shown) this.#outputs.push({ kind: "show", reply: shown, sounds, melt, aim: this.#aim });
  }

  /**
   * Asks for a free seat, or gives up one that a token has won back for somebody who came to watch.
   * @param {number} now
   */
  #settleSeat(now) {
    const { seat, identity, members, rules } = this.link;
    const free = (rules?.seats ?? 0) > members.filter((member) => member.seat !== null).length;
    const here = this.#hiddenSince === null && !this.isResting(now);
    if (free && here && seat === null && !identity.spectate) this.link.send({ type: "sit" });
    if (seat !== null && identity.spectate) this.link.send({ type: "stand" });
  }

  /** @param {number} now */
  #tic(now) {
    const { world, link, shown } = this;
    const { seat } = link;
    const playing = seat !== null && link.state === "up" && (this.#views || world?.has(seat));
    if (playing && this.stalled) {
      this.#stale ||= Boolean(world && world.confirmed > world.tic);
      return;
    }
    const events = this.#events.take(this.#nextTic);
    // Even when no command is wanted, so that the builder knows which keys are held.
    const player = shown?.players[this.view] ?? null;
    const built = this.#builder.build(events, player, this.#preferences?.mouse_sensitivity);
    if (playing) {
      const cmd = shown?.interface.menu ? BLANK : built;
      if (cmd.some(Boolean)) this.#active = now;
      const own = events.filter((event) => !("mouse" in event || "stick" in event));
      this.outgoing.add({ cmd, events: own.map((event) => ({ ...event, player: seat })) }, now);
      const keys = own.filter((event) => !("text" in event) || event.text.length === 1);
      if (this.#views && keys.length) link.send({ type: "keys", keys });
      this.#stale = true;
      return;
    }
    if (events.some((event) => "down" in event && ["fire", "use"].includes(event.down))) this.watchNext();
    if (world) this.#watch(world);
  }

  /** @param {World} world */
  #watch(world) {
    this.#look(world, this.watching);
    const earliest = Math.max(this.#cursor + 1, world.tic, world.confirmed - SPECTATOR_LAG);
    const cursor = Math.min(earliest, world.confirmed);
    this.#stale ||= cursor !== this.#cursor;
    this.#cursor = cursor;
  }

  /**
   * Watches the first seat that is taken, counting from `first`.
   * @param {World} world
   * @param {number} first
   */
  #look(world, first) {
    const seats = Array.from({ length: SEATS }, (_, step) => (first + step) % SEATS);
    const watching = seats.find((seat) => world.has(seat)) ?? this.watching;
    this.#stale ||= watching !== this.watching;
    this.watching = watching;
  }

  /**
   * Returns when it is worth trying again.
   * @param {number} now
   */
  #step(now) {
    const { world, view } = this;
    if (!world) {
      if (now >= this.#resyncAt && this.link.send({ type: "resync" })) this.#resyncAt = now + RESYNC_MS;
      return Infinity;
    }
    if (!this.#stale) return Infinity;
    if (this.#flow.sendTime() > now) return this.#flow.sendTime();
    // Steps that catch up follow one another: side by side they would all do the same.
    if (this.#flow.flying.some((ticket) => ticket.world === world && !ticket.draw)) return Infinity;
    const seated = world.has(this.link.seat);
    const upTo = seated ? world.confirmed : Math.max(this.#cursor, world.confirmed - SPECTATOR_LAG);
    const mostTics = Math.min(this.#mostTics, this.#flow.batch);
    const plan = world.plan({ view, pending: seated ? this.outgoing.pending : [], upTo, mostTics, stride: this.#flow.stride });
    const aim = seated ? this.#events.aimFrom(this.#events.tics) : null;
    const ticket = { ...plan, world, serial: ++this.#serial, confirmed: upTo, aim };
    this.#stale = !plan.draw;
    this.#flow.sent(ticket, now);
    this.#outputs.push({ kind: "step", ticket });
    return Infinity;
  }
}
