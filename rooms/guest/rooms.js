// Rooms on Durable Objects: one object for each room, and one for each region's lobby. What they decide is
// decided in room.wasm; this file has the sockets, the timers and the storage.

/* global WebSocketPair */

import { DurableObject } from "cloudflare:workers";
import deployment from "./deployment.js";
import { call } from "./engine.js";
import { refuseOrigin, sharing } from "./origins.js";
import { entropy, Logic } from "./room-logic.js";
import module from "./room.wasm";

/** Where a region's lobby is placed, and the rooms that are made for it from another continent. */
const LOCATIONS = new Map([
  ["af", "afr"],
  ["as", "apac"],
  ["eu", "weur"],
  ["na", "enam"],
  ["oc", "oc"],
  ["sa", "sam"],
]);
/** Enough of a message or a body for the logic to see that it is too long. */
const ENOUGH_BYTES = 4096;
/** An object that dies in mid-game is woken this much later at most, so that it can end and clean up. */
const WATCHDOG_MS = 300_000;

const encoder = new TextEncoder();

/** An object whose logic has trapped starts again from its storage, as after a deploy. */
function logicOf({ ctx, env }) {
  const logic = new Logic(module, (error) => ctx.abort(`the logic trapped: ${error}`));
  const setting = (text) => (Number(text) >= 1 ? Math.floor(text) : undefined);
  logic.configure(deployment, {
    max_rooms: setting(env.MAX_ROOMS),
    rooms_per_address: setting(env.MAX_ROOMS_PER_ADDRESS),
    linger_seconds: setting(env.ROOM_LINGER),
  });
  return logic;
}

/** Without a hint, a room is placed near the Worker that first calls it, and so near its maker. */
const roomOf = (env, id, locationHint) => env.ROOM.get(env.ROOM.idFromName(id), { locationHint });

function lobbyOf(env, region) {
  const locationHint = LOCATIONS.get(region);
  return env.LOBBY.get(env.LOBBY.idFromName(locationHint ? region : "world"), { locationHint });
}

/**
 * @param {Request} request
 * @param {string} path starts with /v1/rooms
 * @param {object} env
 */
export async function routeRooms(request, path, env) {
  const refusal = refuseOrigin(request);
  if (refusal) return refusal;
  if (request.headers.get("Upgrade")?.toLowerCase() === "websocket") {
    const id = path.split("/").at(-1).toLowerCase();
    return roomOf(env, /^\w{16}$/.test(id) ? id : "none").fetch(request);
  }
  const continent = request.cf?.continent?.toLowerCase();
  const asked = new URL(request.url).searchParams.get("region")?.toLowerCase();
  const region = asked || (LOCATIONS.has(continent) ? continent : "world");
  const address = request.headers.get("CF-Connecting-IP") ?? "";
  const lobby = lobbyOf(env, region);
  let answer = await lobby.answer({ method: request.method, path, region, address }, await firstBytes(request));
  const listing = request.method === "POST" && answer.status < 300 && JSON.parse(answer.body);
  // The lobby waits for no room. So whoever is sent to an empty one sees to it that it is there, maker or not.
  if (listing && listing.connected === 0) {
    try {
      await roomOf(env, listing.id, region === continent ? undefined : LOCATIONS.get(region)).open(listing);
    } catch (error) {
      answer = await lobby.cannotOpen(listing.id, error.message);
    }
  }
  return new Response(answer.body, { status: answer.status, headers: [...answer.headers, ...sharing(request)] });
}

async function firstBytes({ body }) {
  const bytes = [];
  for await (const chunk of body ?? []) {
    if (bytes.push(...chunk.subarray(0, ENOUGH_BYTES)) >= ENOUGH_BYTES) break;
  }
  return Uint8Array.from(bytes);
}

/** @param {Uint8Array} request */
function step(request) {
  const { status, body } = call("POST /v1/step", [request]);
  return { status, body, failure: status === 200 ? undefined : JSON.parse(new TextDecoder().decode(body)).detail };
}

export class Lobby extends DurableObject {
  #logic = logicOf(this);

  constructor(ctx, env) {
    super(ctx, env);
    ctx.blockConcurrencyWhile(async () => {
      this.#logic.call("restore_lobby", {}, encoder.encode((await ctx.storage.get("lobby")) ?? ""));
    });
  }

  answer(question, body) {
    const answer = this.#logic.call("answer", { ...question, entropy: entropy() }, body).value;
    if (question.method === "POST" && answer.status < 300) this.#store();
    // A room that does not hear this ends a little later by itself.
    if (answer.retire) roomOf(this.env, answer.retire).retire().catch(console.warn);
    return answer;
  }

  cannotOpen(id, cause) {
    this.remove(id);
    return this.#logic.call("cannot_open", { cause }).value;
  }

  update(listing) {
    this.#logic.call("update", { listing });
    this.#store();
  }

  remove(id) {
    this.#logic.call("remove", { id });
    this.#store();
  }

  #store() {
    this.ctx.storage.put("lobby", this.#logic.call("store_lobby").value);
  }
}

export class Room extends DurableObject {
  #logic = logicOf(this);
  /** Known once the room is open, and until it is over. */
  #listing = null;
  #sockets = new Map();
  #timer = null;
  #timerAt = 0;
  #alarmAt = 0;

  constructor(ctx, env) {
    super(ctx, env);
    ctx.blockConcurrencyWhile(async () => {
      const stored = await ctx.storage.get("room");
      if (!stored) return;
      try {
        this.#run("restore", {}, stored);
      } catch (error) {
        // As after a deploy with other game data. Its players are told that the room has ended.
        console.warn(`dropped a stored room: ${error.message}`);
        await this.#erase();
      }
    });
  }

  /** Does nothing if the room is open already. */
  open(listing) {
    if (this.#listing) return;
    const { body, failure } = step(this.#logic.call("first_step", { listing, entropy: entropy() }).value.request);
    if (failure) throw new Error(failure);
    this.#run("open", { listing }, body);
  }

  fetch() {
    const [client, socket] = Object.values(new WebSocketPair());
    socket.binaryType = "arraybuffer";
    socket.accept();
    if (this.#listing) this.#connect(socket);
    else {
      socket.send(this.#logic.call("no_such_room").value);
      socket.close(1000);
    }
    return new Response(null, { status: 101, webSocket: client });
  }

  retire() {
    if (this.#listing) this.#run("retire");
  }

  alarm() {
    this.#alarmAt = 0;
    if (this.#listing) this.#run("advance");
  }

  #connect(socket) {
    const result = this.#logic.call("connect", { entropy: entropy() });
    const id = result.value;
    this.#sockets.set(id, socket);
    socket.addEventListener("message", ({ data }) => {
      const text = typeof data === "string";
      const bytes = text
        ? encoder.encode(data.slice(0, ENOUGH_BYTES))
        : new Uint8Array(data.slice(0, ENOUGH_BYTES));
      if (this.#sockets.has(id)) this.#run("receive", { id, text }, bytes);
    });
    const gone = () => this.#close(id) && this.#run("disconnect", { id });
    socket.addEventListener("close", gone);
    socket.addEventListener("error", gone);
    this.#carryOut(result);
  }

  #close(id) {
    this.#use(id, (socket) => socket.close(1000));
    return this.#sockets.delete(id);
  }

  #use(id, action) {
    try {
      if (this.#sockets.has(id)) action(this.#sockets.get(id));
    } catch {
      // The socket has broken, and its own event will say so.
    }
  }

  #run(operation, fields, bytes) {
    this.#carryOut(this.#logic.call(operation, fields, bytes));
  }

  #carryOut({ outputs, deadline }) {
    for (const output of outputs) {
      if (output.kind === "send") this.#use(output.id, (socket) => socket.send(output.message));
      else if (output.kind === "close") this.#close(output.id);
      else if (output.kind === "step") this.#checkpoint(output.request);
      else if (output.kind === "draw") this.#draw(output);
      else if (output.kind === "list") {
        this.#listing = output.listing;
        this.#tellLobby((lobby) => lobby.update(output.listing));
      } else if (output.kind === "over") return void this.#end();
    }
    if (!this.#listing) return;
    if (outputs.some(({ kind }) => kind === "store")) {
      // Unconfirmed, or every tic would wait for the disk. A write that is lost costs one checkpoint.
      this.ctx.storage.put("room", this.#logic.call("store").value, { allowUnconfirmed: true });
    }
    this.#schedule(deadline);
  }

  /** After the outputs that came with it, so that no tic waits for it. */
  #checkpoint(request) {
    queueMicrotask(() => {
      const { status, body, failure } = step(request);
      this.#run("checkpointed", { failure, too_large: status === 413 }, body);
    });
  }

  #draw({ id, request }) {
    queueMicrotask(() => {
      const { status, body } = step(request);
      this.#run("drawn", { id, status }, body);
    });
  }

  /** A timer beats, as alarms can be late and each is billed. An empty room has only an alarm, and sleeps. */
  #schedule(deadline) {
    const empty = this.#sockets.size === 0;
    const timerAt = empty ? 0 : deadline;
    if (timerAt !== this.#timerAt) this.#setTimer(timerAt);
    if (empty ? this.#alarmAt !== deadline : this.#alarmAt === 0) {
      this.#alarmAt = empty ? deadline : Date.now() + WATCHDOG_MS;
      this.ctx.storage.setAlarm(this.#alarmAt, { allowUnconfirmed: true });
    }
  }

  /** @param {number} at 0 for none */
  #setTimer(at) {
    clearTimeout(this.#timer);
    this.#timerAt = at;
    if (!at) return;
    this.#timer = setTimeout(() => {
      this.#timerAt = 0;
      this.#run("advance");
    }, at - Date.now());
  }

  /** The lobby can do without any one message: the next listing replaces it, and silent rooms expire. */
  #tellLobby(message) {
    message(lobbyOf(this.env, this.#listing.region)).catch((error) =>
      console.warn(`lobby: ${error.message}`),
    );
  }

  async #end() {
    if (this.#listing) this.#tellLobby((lobby) => lobby.remove(this.#listing.id));
    this.#listing = null;
    this.#setTimer(0);
    await this.#erase();
  }

  async #erase() {
    await this.ctx.storage.deleteAlarm();
    await this.ctx.storage.deleteAll();
  }
}
