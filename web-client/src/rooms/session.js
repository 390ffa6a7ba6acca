// A room's client joined to a WebSocket, timers and the page.

import { RoomClient } from "./client.js";
import { conditionOf } from "./condition.js";

/** @import { GameEvent } from "../model.js" */
/** @import { Notice } from "../notice.js" */
/** @import { GamePage } from "../page.js" */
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

export class Session {
  #page;
  #url;
  #listener;
  #stepper;
  /** @type {WebSocket | null} */
  #socket = null;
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
   * @param {string} url
   * @param {Identity} identity
   * @param {Listener} listener
   */
  constructor(page, url, identity, listener) {
    this.#page = page;
    this.#url = url;
    this.#listener = listener;
    this.#stepper = page.stepper;
    this.client = new RoomClient(
      { identity, pace: page.pace(), mostTics: page.info.limits.tics },
      performance.now(),
    );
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
    const { rules, ended } = this.client.link;
    if (ended || !rules?.private) return null;
    return "This room is private, so only its link leads back to it. Your seat and score will be lost.";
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

  status() {
    const { link, world, view } = this.client;
    const { state, seat, members } = link;
    return { state, seat, view, members, desyncs: this.#desyncs, confirmed: world?.confirmed ?? null };
  }

  aim() {
    return this.client.aim();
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
    else if (output.kind === "send") this.#socket?.send(output.data);
    else if (output.kind === "step") this.#step(output.ticket);
    else if (output.kind === "abort") this.#flying.get(output.ticket)?.abort();
    else if (output.kind === "show") this.#show(output);
    else if (output.kind === "preferences") this.#page.preferences.change(output.changes);
    else if (output.kind === "news") {
      if (output.news.type === "desync") this.#desyncs += 1;
      this.#listener.news(output.news);
    } else {
      this.#socket?.close();
      this.#socket = null;
    }
  }

  /** @param {Output & {kind: "show"}} output */
  #show({ reply, sounds, melt }) {
    if (this.#stopped) return;
    // Another player's shot is heard of late. Played at its own tic, it would hold back the newer sounds.
    this.#page.present(reply, { sounds: sounds.map((sound) => ({ ...sound, tic: reply.tic })), melt });
    this.#page.advanced(Math.max(0, reply.tic - this.#tic));
    this.#tic = reply.tic;
    if (reply.effects.some(({ kind }) => kind === "quit")) this.stop();
  }

  #connect() {
    const { client } = this;
    let socket;
    try {
      socket = this.#socket = new WebSocket(this.#url);
    } catch (error) {
      client.link.ended = {
        reason: "forbidden",
        detail: `The browser will not connect to the room: ${error}`,
      };
      return;
    }
    socket.binaryType = "arraybuffer";
    /** @param {(event: any, now: number) => void} handle */
    const ifCurrent = (handle) => (/** @type {Event} */ event) => {
      if (event.target !== this.#socket) return;
      handle(event, performance.now());
      this.#pump();
    };
    socket.onopen = ifCurrent(() => client.link.opened());
    socket.onclose = ifCurrent((_, now) => client.link.drop(now));
    socket.onmessage = ifCurrent(({ data }, now) => {
      client.handleMessage(typeof data === "string" ? data : new Uint8Array(data), now);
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
