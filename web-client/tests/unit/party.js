// The page's room client, the room of a Durable Object and the frame function, all the real ones, joined by
// a seeded network and a clock that jumps from one happening to the next.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Logic } from "../../../rooms/guest/room-logic.js";
import { StepError } from "../../src/api/stepper.js";
import { decodeReply, encodeRequest } from "../../src/api/wire.js";
import { Guest } from "../../src/engine/guest.js";
import { Channel } from "../../src/rooms/channel.js";
import { RoomClient } from "../../src/rooms/client.js";
import { decode } from "../../src/rooms/protocol.js";
import { edgedoom } from "../browser/hosts.js";
import { seeded } from "./simulation.js";

const OTHER_WAY = { up: "down", down: "up" };
const text = (bytes) => new TextDecoder().decode(bytes);

/** The two modules of a Cloudflare deployment. */
export async function loadModules() {
  const folder = mkdtempSync(join(tmpdir(), "edgedoom-party-"));
  try {
    await edgedoom(["pack", "--host", "cloudflare", "--out", folder]);
    const [engine, room] = ["edgedoom", "room"].map(
      (name) => new WebAssembly.Module(readFileSync(join(folder, `${name}.wasm`))),
    );
    const guest = new Guest(engine);
    const call = (request) => {
      const { status, body } = guest.call("POST /v1/step", [request]);
      if (status !== 200) throw new StepError(status, JSON.parse(text(body)).detail);
      return body;
    };
    // Drawing changes no state, and the browser tests look at frames.
    const step = (request) => decodeReply(call(encodeRequest({ ...request, frame: "none" })));
    return { room, call, step, info: JSON.parse(text(guest.call("GET /v1/info").body)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export class Party {
  now = 0;
  /** Every tic of the room, as a watcher at no distance hears it. */
  beats = [];
  /** Whom the room named, and when. */
  desyncs = [];
  /** Once set, the room's clock stops and it hears nothing more. */
  frozen = false;
  #agenda = [];
  #ears = new Map();
  #logic;
  #deadline = 0;
  #first;

  constructor(modules, rules, seed) {
    this.modules = modules;
    this.random = seeded(seed);
    this.#logic = new Logic(modules.room);
    this.#logic.configure(modules.info);
    const call = {
      method: "POST",
      path: "/v1/rooms",
      region: "world",
      address: "",
      entropy: this.#entropy(),
    };
    const listing = this.tell("answer", call, new TextEncoder().encode(JSON.stringify(rules))).open;
    this.tell("open", { listing }, modules.call(this.tell("first_step", { listing, entropy: this.#entropy() }).request));

    const watcher = this.connect((data) => {
      const message = decode(data ?? "{}");
      if (message.type === "checkpoint") this.#first = message.state;
      else if (message.type === "tics") this.beats.push(...message.beats);
      else if (message.type === "desync") this.desyncs.push({ name: message.name, time: this.now });
      else if (message.type === "ping")
        this.at(this.now, () => this.receive(watcher, Uint8Array.of(3, ...data.subarray(1, 5))));
    });
    this.receive(
      watcher,
      JSON.stringify({ type: "hello", version: 1, game: modules.info.game.identity, spectate: true }),
    );
  }

  at(time, action) {
    const before = this.#agenda.findIndex((entry) => entry.time > time);
    this.#agenda.splice(before < 0 ? this.#agenda.length : before, 0, { time, action });
  }

  run(duration) {
    const end = this.now + duration;
    while (this.#agenda[0]?.time <= end) {
      const { time, action } = this.#agenda.shift();
      this.now = Math.max(this.now, time);
      action();
    }
    this.now = end;
  }

  between(least, most) {
    return least + this.random() * (most - least);
  }

  /** The game that the room's tics give when they are simply played in order, with no client involved. */
  truth() {
    let reply = { state: this.#first };
    const maps = new Set();
    for (let tic = 0; tic < this.beats.length; tic += 10) {
      reply = this.modules.step({ start: reply.state, tics: this.beats.slice(tic, tic + 10) });
      maps.add(reply.map);
    }
    return { ...reply, maps: [...maps] };
  }

  #checkpoint(request) {
    try {
      this.tell("checkpointed", {}, this.modules.call(request));
    } catch (error) {
      if (error.status !== 413) throw error;
      this.tell("checkpointed", { failure: error.message, too_large: true });
    }
  }

  /** `hear` gets each message, and null for the close. */
  connect(hear) {
    const id = this.tell("connect", { entropy: this.#entropy() });
    this.#ears.set(id, hear);
    return id;
  }

  receive(id, data) {
    const isText = typeof data === "string";
    this.tell("receive", { id, text: isText }, isText ? new TextEncoder().encode(data) : data);
  }

  tell(operation, fields, bytes) {
    if (this.frozen) return null;
    const { value, outputs, deadline } = this.#logic.call(
      operation,
      { now: Math.floor(this.now), ...fields },
      bytes,
    );
    for (const { kind, id, message, request } of outputs) {
      if (kind === "send" || kind === "close") this.#ears.get(id)?.(message ?? null);
      if (kind === "step") this.at(this.now + 5, () => this.#checkpoint(request));
    }
    if (deadline && deadline !== this.#deadline) {
      this.#deadline = deadline;
      this.at(deadline, () => deadline === this.#deadline && this.tell("advance"));
    }
    return value;
  }

  #entropy() {
    return Array.from({ length: 24 }, () => Math.floor(this.random() * 256));
  }
}

export class Player {
  /** Nothing crosses this player's network before then. */
  stalledUntil = 0;
  /** Called with each request before it is stepped. */
  tamper = (request) => request;
  counts = { connections: 0, checksums: 0, shown: 0, lost: 0, doubled: 0, overtaken: 0 };
  onShow = () => {};
  #party;
  #wire = null;
  #wakeAt = null;

  /**
   * `roundTrip` is a range, from which each message draws. With `local`, steps take 2 ms and no network. With
   * `datagrams`, the shares of them that are `lost` and `doubled`, the room is reached through a channel.
   * @param {Party} party
   */
  constructor(party, name, { roundTrip, local, loss = 0, datagrams = null, spectate = false }) {
    this.#party = party;
    Object.assign(this, { name, roundTrip, local, loss, datagrams });
    this.identity = { game: party.modules.info.game.identity, name, token: null, takeover: false, spectate };
    this.reload();
  }

  /** A new page, which knows only the token. */
  reload() {
    const { modules, random, now } = this.#party;
    this.cut("quietly");
    const pace = { lanes: this.local ? 1 : 6 };
    this.client = new RoomClient(
      { identity: this.identity, pace, mostTics: modules.info.limits.tics, random },
      now,
    );
    this.#pump();
  }

  /** Ends the connection. Done quietly, neither end is told. */
  cut(how) {
    const wire = this.#wire;
    if (!wire) return;
    this.#wire = null;
    if (how === "quietly") return;
    if (wire.id !== null) this.#party.tell("disconnect", { id: wire.id });
    this.client.link.drop(this.#party.now);
    this.#pump();
  }

  setVisible(visible) {
    this.client.setVisible(visible, this.#party.now);
    this.#pump();
  }

  input(...events) {
    for (const event of events) this.client.handleInput(event, this.#party.now);
  }

  #arrival(sent) {
    const [least, most] = this.roundTrip;
    return (
      Math.max(sent, this.stalledUntil) + (least === most ? least : this.#party.between(least, most)) / 2
    );
  }

  /** In order, as over TCP. */
  #carry(wire, way, action) {
    wire[way] = Math.max(wire[way], this.#arrival(this.#party.now));
    this.#party.at(wire[way], () => {
      if (wire !== this.#wire) return;
      action();
      this.#pump();
    });
  }

  /** Takes a message, or the close as null, to the other end. */
  #post(wire, way, data) {
    const channel = data && wire.channels?.[way];
    if (!channel) return this.#carry(wire, way, () => wire.ears[way](data));
    if (wire !== this.#wire) return;
    let record;
    try {
      record = channel.send(data, this.#party.now);
    } catch (error) {
      if (!/acknowledges nothing/.test(error.message)) throw error;
      // Stalls have run together for longer than a channel may go unacknowledged.
      return this.#party.at(this.#party.now, () => wire === this.#wire && this.cut());
    }
    const far = wire.channels[OTHER_WAY[way]];
    if (record) this.#carry(wire, way, () => this.#hear(wire, way, far.receiveStream(record)));
    this.#flush(wire, way);
  }

  #hear(wire, way, messages) {
    for (const data of messages) if (wire === this.#wire) wire.ears[way](data);
    this.#flush(wire, OTHER_WAY[way]);
  }

  /** Each datagram has luck and a delay of its own. A stall loses them all. */
  #flush(wire, way) {
    const [party, channel, far] = [this.#party, wire.channels[way], wire.channels[OTHER_WAY[way]]];
    if (wire !== this.#wire) return;
    for (let datagram; (datagram = channel.nextDatagram(party.now)); ) {
      const lost = party.random() < this.datagrams.lost || party.now < this.stalledUntil;
      const copies = lost ? 0 : party.random() < this.datagrams.doubled ? 2 : 1;
      if (copies !== 1) this.counts[lost ? "lost" : "doubled"] += 1;
      for (const [bytes, sent] of Array(copies).fill([datagram, party.now])) {
        party.at(this.#arrival(sent), () => {
          if (wire !== this.#wire || (way === "down" && this.client.link.state !== "up")) return;
          if (sent < wire.newest[way]) this.counts.overtaken += 1;
          wire.newest[way] = Math.max(wire.newest[way], sent);
          this.#hear(wire, way, far.receiveDatagram(bytes, party.now));
          this.#pump();
        });
      }
    }
    const { deadline } = channel;
    if (deadline === Infinity || deadline === wire.timers[way]) return;
    wire.timers[way] = deadline;
    party.at(deadline, () => deadline === wire.timers[way] && this.#flush(wire, way));
  }

  #pump() {
    const party = this.#party;
    const { outputs, wakeAt } = this.client.poll(party.now);
    if (wakeAt !== this.#wakeAt && wakeAt < Infinity)
      party.at(wakeAt, () => wakeAt === this.#wakeAt && this.#pump());
    this.#wakeAt = wakeAt;
    for (const output of outputs) {
      if (output.kind === "connect") this.#connect();
      else if (output.kind === "disconnect") this.cut("quietly");
      else if (output.kind === "send") this.#send(output.data);
      else if (output.kind === "step") this.#step(output.ticket);
      else if (output.kind === "show") {
        this.counts.shown += 1;
        this.onShow(output);
      }
    }
  }

  #connect() {
    const party = this.#party;
    const ears = {
      up: (data) => {
        if (data[0] === 2) this.counts.checksums += 1;
        party.receive(wire.id, data);
      },
      down: (data) => (data ? this.client.handleMessage(data, party.now) : this.client.link.drop(party.now)),
    };
    // The room's end is the page's code too. The runner's own is held to the same bytes by a frozen conversation.
    const channels = this.datagrams && { up: new Channel(), down: new Channel() };
    const wire = { up: 0, down: 0, id: null, ears, channels, timers: {}, newest: { up: 0, down: 0 } };
    this.#wire = wire;
    this.counts.connections += 1;
    this.#carry(wire, "up", () => {
      wire.id = party.connect((data) => this.#post(wire, "down", data));
      this.#carry(wire, "down", () => this.client.link.opened());
    });
  }

  #send(data) {
    if (this.#wire) this.#post(this.#wire, "up", data);
  }

  #step(ticket) {
    const { client } = this;
    const party = this.#party;
    if (!this.local && party.random() < this.loss) return;
    let answer;
    try {
      const reply = party.modules.step(this.tamper(ticket.request));
      answer = () => client.handleReply(ticket, reply, party.now);
    } catch (error) {
      // The free plan takes little work at a time.
      if (error.status !== 413) throw error;
      answer = () => client.handleFailure(ticket, error, party.now);
    }
    party.at(this.local ? party.now + 2 : this.#arrival(this.#arrival(party.now)), () => {
      answer();
      this.#pump();
    });
  }
}
