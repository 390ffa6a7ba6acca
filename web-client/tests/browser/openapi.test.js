// /v1/openapi.json against the real handler: what it sends is what the document says, no more and no less.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import WebSocket from "ws";
import { ROOT, serve } from "./harness.js";

let server, api, ajv;
/** The described fields of replies that no response has had yet. */
const unseen = new Set();
/** The operations that have answered as described. */
const called = new Set();

/** The document lets replies grow. Here an undescribed field is a fault, and described ones are counted. */
function tighten(schema, path) {
  if (schema?.properties && schema.additionalProperties !== false) {
    Object.assign(schema, { additionalProperties: false, tally: path });
    for (const name of Object.keys(schema.properties)) unseen.add(`${path}.${name}`);
  }
  if (schema && typeof schema === "object") {
    for (const [name, inner] of Object.entries(schema)) tighten(inner, `${path}/${name}`);
  }
}

before(async () => {
  server = await serve(["--watch"]);
  api = await (await fetch(`${server.url}/v1/openapi.json`)).json();
  tighten(api.components.schemas, "");
  assert.ok(unseen.size > 50, `only ${unseen.size} fields of replies are described`);
  const count = (path, data) => Object.keys(data).every((name) => unseen.delete(`${path}.${name}`) || true);
  ajv = new Ajv({ strictRequired: false, allowUnionTypes: true })
    .addVocabulary([...Object.keys(api), "x-default"])
    .addKeyword({ keyword: "tally", type: "object", validate: count })
    .addSchema(api, "api");
});

after(() => server?.stop());

const conforms = (schema, value) => ajv.validate(`api${schema.$ref}`, value);

/** Makes a request, and checks the response against its operation. */
async function call(route, status, { path = route, ...init } = {}) {
  const response = await fetch(server.url + path, init);
  const bytes = Buffer.from(await response.arrayBuffer());
  assert.equal(response.status, status, `${path} ${init.body}: ${bytes.subarray(0, 200)}`);
  let described = api.paths[route][(init.method ?? "GET").toLowerCase()].responses[status];
  if (described.$ref) described = api.components.responses[described.$ref.split("/").pop()];
  called.add(`${init.method ?? "GET"} ${route}`);
  const { schema } = described.content[response.headers.get("content-type").split(";")[0]];
  if (!schema.$ref) return bytes;
  const value = JSON.parse(bytes);
  assert.ok(conforms(schema, value), `${path}: ${JSON.stringify(ajv.errors)}`);
  return value;
}

/** Opens a WebSocket, and checks that its operation says so. */
async function connect(route, path = route) {
  const socket = new WebSocket(server.url.replace("http", "ws") + path);
  await once(socket, "open");
  socket.terminate();
  assert.ok(api.paths[route].get.responses[101]);
  called.add(`GET ${route}`);
}

const described = () => api.paths["/v1/step"].post.requestBody.content["application/json"];

function step(request, status = 200, valid = true) {
  assert.equal(conforms(described().schema, request), valid, JSON.stringify([request, ajv.errors]));
  const headers = { "content-type": "application/json" };
  return call("/v1/step", status, { method: "POST", headers, body: JSON.stringify(request) });
}

test("every route answers as described, and every described field occurs", async () => {
  const { assets, maps } = await call("/v1/info", 200);
  for (const route of ["/", "/healthz", "/v1/openapi.json"]) await call(route, 200);
  await call("/v1/lumps/{hash}/{name}", 200, { path: `${assets.lumps}DSPISTOL` });
  await call("/v1/lumps/{hash}/{name}", 404, { path: `${assets.lumps}NONE` });
  await call("/v1/bundle/{hash}/{piece}", 200, { path: `${assets.bundle.url}0` });

  await call("/iwad.wad", 200);
  await call("/app/{hash}/{path}", 404, { path: `${assets.engine}.none` });
  for (const route of ["/v1/webtransport", "/v1/watch", "/v1/rooms"]) await call(route, 200);
  await connect("/v1/steps");

  const post = (body) => ({ method: "POST", body: JSON.stringify(body) });
  const room = await call("/v1/rooms", 201, post({ refereed: true, complevel: "boom" }));
  await connect("/v1/rooms/{id}", `/v1/rooms/${room.id}`);
  for (const status of [201, 200]) await call("/v1/rooms/match", status, post({ mode: "deathmatch" }));

  const { state } = await step(described().example);
  await call("/v1/frame", 200, { path: `/v1/frame?state=${state}` });
  await call("/v1/frame", 400);
  await call("/v1/inspect", 200, { method: "POST", body: Buffer.from(state, "base64url") });
  await call("/v1/inspect", 400, { method: "POST", body: "nothing" });
  await step({ state: state.slice(0, 40) }, 400);
  await step({ state, tics: [{ repeat: 1e6 }] }, 413);

  const { frame, observe } = api.components.schemas.Request.properties;
  for (const encoding of frame.enum) await step({ state, frame: encoding, observe: encoding === "layered" ? [] : observe.items.enum });
  await step({ state, frame: "layered", plates: [{ look: 100, wider: 20, quality: 50 }], parts: [2, 34], brief: true });
  await step({ new: { map: "E1M1", script: {} }, tics: [{}], frame: "jpeg", quality: 40, observe: observe.items.enum });
  await step({ state, screen: { width: 84, height: 84, aspect: [16, 9] }, between: 0.5, preferences: {} });
  await step({ new: { map: "E1M1", record: true }, tics: [{ events: [{ text: "idkfa" }] }, { repeat: 5 }] });
  let match = await step({ new: { map: "E1M1", players: 2, mode: "deathmatch", time_limit: 1 } });
  while (match.tic < 61 * 35) match = await step({ state: match.state, tics: [{ repeat: 750 }] });
  // Some map has a false wall.
  for (const map of maps) if (unseen.has("/Line.opaque")) await step({ new: { map }, frame: "none", observe: ["lines"] });
  const ambush = { map: "E1M1", spawn: [{ type: "imp", x: -96, y: 304, angle: 180 }] };
  await step({ new: ambush, tics: [{ repeat: 200 }], observe: ["agent"] });
  // The title's demos fight and pick things up.
  let title = { new: {} };
  for (let turn = 0; turn < 12; turn++) {
    title = { state: (await step({ ...title, tics: [{ repeat: 150 }], observe: ["things"] })).state };
  }
  const tap = (action) => ({ events: [{ down: action }, { up: action }], repeat: 2 });
  await step({ state, tics: [tap("save_menu"), tap("confirm"), { events: [{ text: "a" }] }, tap("confirm")] });
  assert.deepEqual([...unseen], []);
  const operations = Object.entries(api.paths).flatMap(([path, item]) => Object.keys(item).map((it) => `${it.toUpperCase()} ${path}`));
  assert.deepEqual(operations.sort(), [...called].sort());
});

/** The folders of every server that a deployment has. */
const SERVERS = ["edge-handler/src", "edge-handler/guests", "host/runner/src", "rooms/src", "rooms/guest"];
/** Strings in them that are no public route: `/metrics` has an address of its own. */
const NOT_SERVED = ["/metrics", "/openapi.json", "/proc/self/status", "/rooms/", "/s"];

/** The addresses in this source code that no described route has, or begins with. */
function undescribed(source) {
  const paths = Object.keys(api.paths);
  const isDescribed = (address) => paths.some((path) => path === address || path.startsWith(`${address}{`));
  const addresses = Array.from(source.matchAll(/["'`](\/[a-z][\w./-]*)["'`]/g), ([, address]) => address);
  return addresses.filter((address) => !isDescribed(address) && !NOT_SERVED.includes(address));
}

test("no server has a route that the document lacks", () => {
  const files = SERVERS.flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name)));
  const source = files.filter((file) => /\.(rs|js)$/.test(file)).map((file) => readFileSync(file, "utf8")).join("\n");
  assert.ok(["/v1/step", "/v1/watch", "/v1/rooms/match"].every((route) => source.includes(`"${route}"`)));
  assert.deepEqual(undescribed(source), []);
  assert.deepEqual(undescribed('"/v1/scores" => Self::Scores, "/readyz" if reads'), ["/v1/scores", "/readyz"]);
});

test("the lobby takes the fields and the ranges that the document gives, and no others", async () => {
  const { RoomRules, RoomWish, Region } = api.components.schemas;
  const refusal = async (path, body) => (await call(path.split("?")[0], 400, { path, method: "POST", body: JSON.stringify(body) })).detail;
  const named = (detail) => detail.match(/(?<=`)\w+(?=`)/g).slice(1).sort();
  assert.deepEqual(named(await refusal("/v1/rooms", { more: 1 })), Object.keys(RoomRules.properties).sort());
  assert.deepEqual(named(await refusal("/v1/rooms/match", { more: 1 })), Object.keys(RoomWish.properties));
  assert.deepEqual(named(await refusal("/v1/rooms?region=moon", {})), Region.enum.toSorted());
  for (const [name, { minimum, maximum }] of Object.entries(RoomRules.properties)) {
    if (maximum === undefined || name === "seed") continue;
    assert.match(await refusal("/v1/rooms", { [name]: maximum + 1 }), new RegExp(`from ${minimum} to ${maximum}$`));
  }
});

test("the handler takes the requests that the document allows, and no others", async () => {
  const { Action, NewGame } = api.components.schemas;
  const events = [{ mouse: [-32768, 32767] }, { stick: [-100, 100] }, { slot: [5, "a"] }, { text: "" }];
  await step({ new: {}, tics: [{ events: [...events, ...Action.enum.map((up) => ({ up }))] }], held: [1] });
  const withEvent = (event) => ({ new: {}, tics: [{ events: [event] }] });
  const refusal = await step(withEvent({ down: "jump" }), 400, false);
  assert.deepEqual(refusal.detail.match(/(?<=`)\w+(?=`)/g).slice(1), Action.enum);
  for (const event of [{}, { down: "use", up: "use" }, { stick: [101, 0] }, { slot: [6, ""] }, { mouse: [1] }]) {
    await step(withEvent(event), 400, false);
  }
  for (const request of [{}, { new: {}, state: "" }, { new: {}, more: 1 }, { new: {}, view: 4 }]) {
    await step(request, 400, false);
  }

  const game = (fields) => ({ new: { map: "E1M1", ...fields }, frame: "none" });
  const usual = await step(game({}));
  assert.ok(["minimum", "maximum", "x-default"].every((word) => word in NewGame.properties.skill));
  for (const [name, { minimum, maximum, "x-default": usually }] of Object.entries(NewGame.properties)) {
    if (usually !== undefined) assert.deepEqual(await step(game({ [name]: usually })), usual, name);
    if (maximum === undefined) continue;
    for (const value of [minimum, maximum]) await step(game({ [name]: value }));
    for (const value of [minimum - 1, maximum + 1]) await step(game({ [name]: value }), 400, false);
  }
});
