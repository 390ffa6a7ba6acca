// A room's client joined to a WebSocket, timers and the page.

import { RoomClient } from "./client.js";

/** @import { GameEvent } from "../model.js" */
/** @import { GamePage } from "../page.js" */
/** @import { Output, Ticket } from "./client.js" */
/** @import { Identity } from "./link.js" */
/** @import { News } from "./protocol.js" */

/**
 * @typedef {object} Listener
 * @property {() => void} changed called often; anything about the client may be new
 * @property {(news: News) => void} news
 * @property {(detail: string | null) => void} ended with the cause, unless the player left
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
      { identity, pace: this.#pace(), mostTics: page.info.limits.tics },
      performance.now(),
    );
  }

  /** @param {GameEvent} event */
  input(event) {
    const rested = this.client.isResting(performance.now());
    this.client.handleInput(event, performance.now());
    if (rested) this.#pump();
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    this.client.setVisible(visible, performance.now());
    this.#pump();
  }

  /**
   * Does something in the player's name.
   * @param {(client: RoomClient) => unknown} action
   */
  act(action) {
    action(this.client);
    this.client.wake(performance.now());
    this.#pump();
  }

  /** Leaves the room for good. */
  stop() {
    if (this.#stopped) return;
    this.#stopped = true;
    const { link } = this.client;
    link.leave(performance.now());
    for (const output of this.client.poll(performance.now()).outputs) this.#perform(output);
    for (const request of this.#flying.values()) request.abort();
    clearTimeout(this.#timer);
    this.#listener.ended(link.ended?.reason === "left" ? null : (link.ended?.detail ?? null));
  }

  status() {
    const { link, world, view } = this.client;
    const { state, seat, members } = link;
    return { state, seat, view, members, desyncs: this.#desyncs, confirmed: world?.confirmed ?? null };
  }

  #pace() {
    const { lanes, local } = this.#stepper;
    return { lanes, maxFps: local ? null : this.#page.info.settings.max_fps };
  }

  #pump() {
    if (this.#stopped) return;
    if (this.#stepper !== this.#page.stepper) {
      this.#stepper = this.#page.stepper;
      this.client.setPace(this.#pace());
    }
    const now = performance.now();
    const { outputs, wakeAt } = this.client.poll(now);
    clearTimeout(this.#timer);
    if (wakeAt < Infinity) this.#timer = setTimeout(() => this.#pump(), Math.ceil(wakeAt - now));
    for (const output of outputs) this.#perform(output);
    if (this.client.link.ended) return this.stop();
    if (this.#stopped) return;
    this.#page.notice(this.#notice(now));
    if (document.hidden || this.client.isResting(now)) this.#page.hush();
    this.#listener.changed();
  }

  /** @param {number} now */
  #notice(now) {
    const { link, shown, stalled, refusal } = this.client;
    if (!shown && !refusal) return { title: "Joining the room…" };
    if (link.state !== "up")
      return { title: "Connection lost", text: "Reconnecting. Your seat is held for a minute." };
    if (refusal)
      return { title: "The game cannot go on", text: `${refusal}. Asking the room for its own copy.` };
    if (this.client.isResting(now))
      return { title: "Resting", text: "The game goes on. Press a key or tap to see it." };
    if (stalled)
      return { title: link.rules?.lockstep_ms ? "Waiting for a player" : "Waiting for the room", slim: true };
    return null;
  }

  /** @param {Output} output */
  #perform(output) {
    if (output.kind === "connect") this.#connect();
    else if (output.kind === "send") this.#socket?.send(output.data);
    else if (output.kind === "step") this.#step(output.ticket);
    else if (output.kind === "abort") this.#flying.get(output.ticket)?.abort();
    else if (output.kind === "show") this.#show(output);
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
    await this.#page.step(ticket.request, ticket.draw, request.signal).then(
      (reply) => this.client.handleReply(ticket, reply, performance.now()),
      (error) => this.client.handleFailure(ticket, error, performance.now()),
    );
    this.#flying.delete(ticket);
    this.#pump();
  }
}
