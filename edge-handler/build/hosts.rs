//! The routes that some hosts add to the function's.
//!
//! Their code lies above this crate, so their bodies are described by the types here. openapi.test.js checks these
//! against the real answers, field by field.

#![expect(dead_code, reason = "only the schemas of these types are used")]

use model::{Complevel, Mode, SEATS};
use schemars::JsonSchema;
use serde_json::{Value, json};
use wire::json::Schemas;

use crate::words::{bytes, in_path, in_query, json_of, responses, string, with_others};

pub fn paths(schemas: &mut Schemas) -> Value {
    let region =
        in_query("region", "By default `world`, or the caller's continent.", schemas.body::<Region>());
    let room = json_of(schemas.response::<Room>());
    let made = json!({ "description": "A new room.", "content": room });
    let socket = |description: &str| json!({ "101": { "description": description } });
    let refusals = [400, 403, 404, 413, 422, 429, 503];
    json!({
        "/v1/steps": { "get": {
            "operationId": "steps",
            "summary": "Steps over a WebSocket, where `settings.socket` offers one",
            "responses": with_others(socket("Each message is an id and a binary step."), &[400, 403, 404, 503]),
        } },
        "/v1/webtransport": { "get": {
            "operationId": "webtransport",
            "summary": "On the runner: how to open a session of WebTransport",
            "responses": responses("It speaks it.", json_of(schemas.response::<WebTransport>()), &[404]),
        } },
        "/v1/watch": { "get": {
            "operationId": "watch",
            "summary": "With `serve --watch`: changes to the game's files",
            "parameters": [in_query(
                "seen", "Wait up to 20 seconds for another number than this.", json!({ "type": "integer", "minimum": 0 }),
            )],
            "responses": responses("The last change.", json_of(schemas.response::<Bulletin>()), &[404]),
        } },
        "/iwad.wad": { "get": {
            "operationId": "iwad",
            "summary": "The IWAD's own file, where `assets.iwad` names it",
            "responses": responses("Its bytes.", bytes(), &[304, 404]),
        } },
        "/v1/rooms": {
            "get": {
                "operationId": "listRooms",
                "summary": "The public rooms that have someone in them, where `settings.rooms` is `/`",
                "parameters": [region],
                "responses": responses("The rooms.", json_of(schemas.response::<RoomList>()), &[400, 403, 404]),
            },
            "post": {
                "operationId": "createRoom",
                "summary": "Make a room",
                "parameters": [region],
                "requestBody": { "content": json_of(schemas.body::<RoomRules>()) },
                "responses": with_others(json!({ "201": made }), &refusals),
            },
        },
        "/v1/rooms/match": { "post": {
            "operationId": "matchRoom",
            "summary": "Find a public room with a free seat, or make one",
            "parameters": [region],
            "requestBody": { "content": json_of(schemas.body::<RoomWish>()) },
            "responses": with_others(
                json!({ "200": { "description": "A room that was there.", "content": room }, "201": made }), &refusals,
            ),
        } },
        "/v1/rooms/{id}": { "get": {
            "operationId": "enterRoom",
            "summary": "A room's WebSocket",
            "parameters": [in_path("id", "The room's.", string())],
            "responses": with_others(socket("The room protocol follows."), &[400, 403, 404]),
        } },
    })
}

#[derive(JsonSchema)]
struct WebTransport {
    /// Of UDP. Null for the page's own.
    port: Option<u16>,
    /// In base64. Null if an authority has signed the certificate.
    certificate_sha256: Option<String>,
}

#[derive(JsonSchema)]
struct Bulletin {
    /// Counts the changes.
    number: u32,
    /// Why the game from before the last one is still served.
    error: Option<String>,
}

#[derive(JsonSchema)]
struct RoomList {
    /// Of the room protocol.
    version: u32,
    /// The game's identity.
    game: String,
    region: Region,
    rooms: Vec<Room>,
}

#[derive(JsonSchema)]
struct Room {
    id: String,
    region: Region,
    rules: RoomRules,
    /// The one being played.
    map: String,
    /// Seats taken or held.
    players: u8,
    /// Players and spectators who are there now.
    connected: u8,
}

/// A continent, or anywhere.
#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Region {
    World,
    Af,
    As,
    Eu,
    Na,
    Oc,
    Sa,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("required" = []))]
struct RoomWish {
    mode: Mode,
}

/// A room's options, and the rules of its game.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("required" = []))]
struct RoomRules {
    /// Cut to 32 characters. By default the map's.
    name: String,
    /// Left out of the list and of quick matches.
    private: bool,
    #[schemars(range(min = 2, max = SEATS))]
    seats: u8,
    mode: Mode,
    /// By default `start_map`.
    map: String,
    #[schemars(range(min = 1, max = 5))]
    skill: u8,
    nomonsters: bool,
    fast: bool,
    respawn: bool,
    #[schemars(range(max = 999))]
    frag_limit: u16,
    /// In minutes.
    #[schemars(range(max = 999))]
    time_limit: u16,
    /// By default random, and then secret in a refereed room.
    seed: Option<u8>,
    /// How long a tic waits for a late seat.
    #[schemars(range(max = 5000))]
    lockstep_ms: u16,
    #[schemars(range(min = 1, max = 7))]
    tics_per_message: u8,
    /// The room alone holds the game, and sends each member their own frames.
    refereed: bool,
    complevel: Option<Complevel>,
}
