// Rooms on Durable Objects: one object for each room, and one for each region's lobby. What they decide is
// decided in room.wasm; this file has the sockets, the timers and the storage.

/* global WebSocketPair */

import { DurableObject } from "cloudflare:workers";
import { handle } from "./engine.js";
import { entropy, Logic } from "./room-logic.js";
import module from "./room.wasm";

/** Where each region's objects are best placed. */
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
const logicOf = (ctx) => new Logic(module, (error) => ctx.abort(`the logic trapped: ${error}`));

const roomOf = (env, id, region) =>
  env.ROOM.get(env.ROOM.idFromName(id), { locationHint: LOCATIONS.get(region) });

function lobbyOf(env, region) {
  const locationHint = LOCATIONS.get(region);
  return env.LOBBY.get(env.LOBBY.idFromName(locationHint ? region : "world"), { locationHint });
}

/** Answers a request whose path starts with /v1/rooms. */
export async function routeRooms(request, env) {
  const url = new URL(request.url);
  if (request.headers.get("Upgrade")?.toLowerCase() === "websocket") {
    const id = url.pathname.split("/").at(-1).toLowerCase();
    return roomOf(env, /^\w{16}$/.test(id) ? id : "none").fetch(request);
  }
  const continent = request.cf?.continent?.toLowerCase();
  const region =
    url.searchParams.get("region")?.toLowerCase() || (LOCATIONS.has(continent) ? continent : "world");
  const address = request.headers.get("CF-Connecting-IP") ?? "";
  const call = { method: request.method, path: url.pathname, region, address };
  const { status, headers, body } = await lobbyOf(env, region).answer(call, await firstBytes(request));
  return new Response(body, { status, headers });
}

async function firstBytes({ body }) {
  const bytes = [];
  for await (const chunk of body ?? []) {
    if (bytes.push(...chunk.subarray(0, ENOUGH_BYTES)) >= ENOUGH_BYTES) break;
  }
  return Uint8Array.from(bytes);
}

async function configure(logic, env) {
  const info = await (await handle(new Request("http://function/v1/info"))).json();
  const setting = (text) => (Number(text) >= 1 ? Math.floor(text) : undefined);
  logic.configure(info, { max_rooms: setting(env.MAX_ROOMS), linger_seconds: setting(env.ROOM_LINGER) });
}

async function step(body) {
  const response = await handle(new Request("http://function/v1/step", { method: "POST", body }));
  if (!response.ok) throw new Error((await response.json()).detail);
  return new Uint8Array(await response.arrayBuffer());
}

export class Lobby extends DurableObject {
  #logic = logicOf(this.ctx);

  constructor(ctx, env) {
    super(ctx, env);
    ctx.blockConcurrencyWhile(async () => {
      await configure(this.#logic, env);
      this.#logic.call("restore_lobby", {}, encoder.encode((await ctx.storage.get("lobby")) ?? ""));
    });
  }

  async answer(call, body) {
    const answer = this.#logic.call("answer", { ...call, entropy: entropy() }, body).value;
    if (call.method === "POST" && answer.status < 300) this.#store();
    if (!answer.open) return answer;
    const { id, region } = answer.open;
    // A room that does not hear this ends a little later by itself.
    if (answer.retire) roomOf(this.env, answer.retire, region).retire().catch(console.warn);
    // A quick match must not point anyone at the room before it is there.
    return this.ctx.blockConcurrencyWhile(async () => {
      try {
        await roomOf(this.env, id, region).open(answer.open);
        return answer;
      } catch (error) {
        this.remove(id);
        return this.#logic.call("cannot_open", { cause: error.message }).value;
      }
    });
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
  #logic = logicOf(this.ctx);
  /** Known once the room is open, and until it is over. */
  #listing = null;
  #sockets = new Map();
  #timer = null;
  #timerAt = 0;
  #alarmAt = 0;

  constructor(ctx, env) {
    super(ctx, env);
    ctx.blockConcurrencyWhile(async () => {
      await configure(this.#logic, env);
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

  async open(listing) {
    this.#run("open", { listing }, await step(this.#logic.call("first_step", { listing }).value.request));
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

  #checkpoint(request) {
    step(request).then(
      (reply) => this.#run("checkpointed", {}, reply),
      (error) => this.#run("checkpointed", { failure: error.message }),
    );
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
