// A room's client joined to its connection, timers and the page.

import { RoomClient } from "./client.js";
import { conditionOf } from "./condition.js";
import { SPECTATOR_DELAY_SECONDS } from "./protocol.js";
import { scoreOf } from "./result.js";
import { describeRoute } from "./words.js";

/** @import { GameEvent } from "../api/model.js" */
/** @import { GamePage } from "../page/page.js" */
/** @import { Notice } from "../ui/notice.js" */
/** @import { Connection, Ears } from "./carriers.js" */
/** @import { Lapse, Output, Ticket } from "./client.js" */
/** @import { Identity } from "./link.js" */
/** @import { News } from "./protocol.js" */

/**
 * @typedef {object} Listener
 * @property {() => void} changed called often; anything about the client may be new
 * @property {(news: News | Lapse) => void} news
 * @property {(control: "chat" | "scores", down: boolean) => void} command
 * @property {() => Notice | null} ended gives what stays over the picture; the client's link says why
 */

/** A refereed room whose frames have stopped for this long has a stalled connection. */
const VIEW_PATIENCE_MS = 3000;

export class Session {
  #page;
  #dial;
  #listener;
  #stepper;
  /** @type {Connection | null} */
  #connection = null;
  /** @type {Map<Ticket, AbortController>} */
  #flying = new Map();
  #timer = 0;
  #tic = Infinity;
  #stopped = false;
  #desyncs = 0;
  /** @type {Notice | null} */
  #parting = null;

  /**
   * @param {GamePage} page
   * @param {(ears: Ears) => Connection} dial
   * @param {Identity} identity
   * @param {Listener} listener
   */
  constructor(page, dial, identity, listener) {
    this.#page = page;
    this.#dial = dial;
    this.#listener = listener;
    this.#stepper = page.stepper;
    const eyes = { held: () => page.held(), wish: () => page.framing?.wish() };
    this.client = new RoomClient({ identity, pace: page.pace(), mostTics: page.info.limits.tics, eyes }, performance.now());
  }

  /** @param {GameEvent} event */
  input(event) {
    const rested = this.client.isResting(performance.now());
    this.client.handleInput(event, performance.now());
    if (rested) this.#pump();
  }

  /** @type {Listener["command"]} */
  command(control, down) {
    if (!this.#stopped) this.act(() => this.#listener.command(control, down));
  }

  condition() {
    return this.#stopped ? this.#parting : conditionOf(this.client, performance.now(), () => this.stop());
  }

  /** What the player would lose by going to another game. */
  leaving() {
    const { link, shown } = this.client;
    const { rules, ended, seat } = link;
    if (ended || !rules) return null;
    const losses = [
      rules.private && "This room is private, so only its link leads back to it.",
      seat !== null && (rules.private || scoreOf(shown, seat, rules.mode === "coop") !== 0) && "Your seat and score will be lost.",
    ];
    return losses.filter(Boolean).join(" ") || null;
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    this.client.setVisible(visible, performance.now());
    this.#pump();
  }

  /**
   * Does something in the player's name.
   * @template T
   * @param {(client: RoomClient) => T} action
   */
  act(action) {
    const result = action(this.client);
    this.client.wake(performance.now());
    this.#pump();
    return result;
  }

  /** Leaves the room for good. */
  stop() {
    if (this.#stopped) return;
    this.#stopped = true;
    this.client.link.leave(performance.now());
    for (const output of this.client.poll(performance.now()).outputs) this.#perform(output);
    for (const request of this.#flying.values()) request.abort();
    clearTimeout(this.#timer);
    this.#parting = this.#listener.ended();
    this.#page.release();
    this.#page.hush();
    this.#page.changed();
  }

  route() {
    const { link, outgoing } = this.client;
    const transport = link.state === "up" && this.#connection?.transport;
    const refereed = link.rules?.refereed ?? false;
    const lags = link.seat === null ? [] : outgoing.lags;
    return this.#stopped ? null : { text: describeRoute(transport, refereed, lags), steps: !refereed };
  }

  status() {
    const { link, world, view, outgoing } = this.client;
    const { state, seat, members } = link;
    const commands = { transport: this.#connection?.transport, commands: outgoing.confirmed, lags: outgoing.lags };
    return { state, seat, view, members, desyncs: this.#desyncs, confirmed: world?.confirmed ?? null, ...commands };
  }

  #pump() {
    if (this.#stopped) return;
    if (this.#stepper !== this.#page.stepper) {
      this.#stepper = this.#page.stepper;
      this.client.setPace(this.#page.pace());
    }
    const now = performance.now();
    const { outputs, wakeAt } = this.client.poll(now);
    clearTimeout(this.#timer);
    if (wakeAt < Infinity) this.#timer = setTimeout(() => this.#pump(), Math.ceil(wakeAt - now));
    for (const output of outputs) this.#perform(output);
    if (this.client.link.ended) return this.stop();
    if (this.#stopped) return;
    this.#page.changed();
    if (document.hidden || this.client.isResting(now)) this.#page.hush();
    this.#listener.changed();
  }

  /** @param {Output} output */
  #perform(output) {
    if (output.kind === "connect") this.#connect();
    else if (output.kind === "send") this.#connection?.send(output.data);
    else if (output.kind === "step") this.#step(output.ticket);
    else if (output.kind === "abort") this.#flying.get(output.ticket)?.abort();
    else if (output.kind === "show") this.#show(output);
    else if (output.kind === "viewed") this.#count(output);
    else if (output.kind === "preferences") this.#page.preferences.change(output.changes);
    else if (output.kind === "news") {
      if (output.news.type === "desync") this.#desyncs += 1;
      this.#listener.news(output.news);
    } else {
      this.#connection?.close();
      this.#connection = null;
    }
  }

  /** @param {Output & {kind: "show"}} output */
  #show({ reply, sounds, melt, aim }) {
    if (this.#stopped) return;
    // Another player's shot is heard of late. Played at its own tic, it would hold back the newer sounds.
    const heard = sounds.map((sound) => ({ ...sound, tic: reply.tic }));
    this.#page.present(reply, { sounds: heard, melt, aim, seat: this.client.view });
    this.#page.advanced(Math.max(0, reply.tic - this.#tic));
    this.#tic = reply.tic;
    if (reply.effects.some(({ kind }) => kind === "quit")) this.stop();
  }

  /** @param {Output & {kind: "viewed"}} output */
  #count({ reply, bytes }) {
    const { roundTrips, seat } = this.client.link;
    const frameDown = reply.frame?.bytes.length ?? 0;
    const roundTrip = seat === null ? 0 : roundTrips[seat];
    this.#page.meter.add({ frameDown, otherDown: bytes - frameDown });
    if (roundTrip) this.#page.meter.add({ replies: 1, roundTrips: roundTrip });
  }

  /** How long after one frame of a refereed room the next is overdue. */
  #viewDue() {
    const { rules, members, seat, state } = this.client.link;
    const played = members.some((member) => member.seat !== null && member.connected);
    const looking = !document.hidden && !this.client.isResting(performance.now());
    if (state !== "up" || !rules?.refereed || !played || !looking) return Infinity;
    return VIEW_PATIENCE_MS + rules.lockstep_ms + (seat === null ? 1000 * SPECTATOR_DELAY_SECONDS : 0);
  }

  #connect() {
    const { client } = this;
    /** @type {<T>(handle: (value: T, now: number) => void) => (value?: any) => void} */
    const thenPump = (handle) => (value) => {
      handle(value, performance.now());
      this.#pump();
    };
    this.#connection = this.#dial({
      opened: thenPump(() => client.link.opened(this.#page.preferences.get())),
      heard: thenPump((/** @type {string | Uint8Array} */ data, now) => client.handleMessage(data, now)),
      viewDue: () => this.#viewDue(),
      closed: thenPump((refusal, now) => {
        const detail = `The browser will not connect to the room: ${refusal}`;
        if (refusal) client.link.ended = { reason: "forbidden", detail };
        client.link.drop(now);
      }),
    });
  }

  /** @param {Ticket} ticket */
  async #step(ticket) {
    const request = new AbortController();
    this.#flying.set(ticket, request);
    const preferences = ticket.foreign ? this.#page.preferences.get() : undefined;
    /** @type {Parameters<GamePage["step"]>[0]} */
    const step = { ...ticket.request, preferences, observe: ["preferences"] };
    await this.#page.step(step, ticket.draw, request.signal).then(
      (reply) => this.client.handleReply(ticket, reply, performance.now()),
      (error) => this.client.handleFailure(ticket, error, performance.now()),
    );
    this.#flying.delete(ticket);
    this.#pump();
  }
}
