//! Writes the document at `/v1/openapi.json`. The routes are described here; their bodies' schemas come from
//! the types that read and write them.

use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value, json};
use wire::json::Schemas;
use wire::{Problem, binary};

const JSON: &str = wire::json::MEDIA_TYPE;
const BYTES: &str = "application/octet-stream";

/// The status, name and meaning of each refusal.
const PROBLEMS: [(u16, &str, &str); 6] = [
    (400, "Malformed", "The request is malformed, or its state damaged."),
    (404, "NotFound", "There is no such thing."),
    (409, "Foreign", "The state is of other game data, or of a newer format."),
    (413, "TooLarge", "The request is past a limit."),
    (415, "Compressed", "The body is compressed."),
    (422, "Stuck", "The engine cannot go on with this input."),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut schemas = Schemas::default();
    let problem = json!({ Problem::MEDIA_TYPE: { "schema": schemas.response::<Problem>() } });
    let problems =
        PROBLEMS.map(|(_, name, text)| (name.into(), json!({ "description": text, "content": problem })));
    let license = env!("CARGO_PKG_LICENSE");
    let document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "edgedoom",
            "version": "1",
            "description":
                "DOOM as a pure function. The client holds the state, so any request may go to any instance.",
            "license": { "name": license, "identifier": license },
        },
        "paths": paths(&mut schemas),
        "components": { "responses": Map::from_iter(problems), "schemas": schemas.into_components() },
    });
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("openapi.json"), document.to_string())?)
}

fn paths(schemas: &mut Schemas) -> Value {
    let example = json!({
        "new": { "map": "E1M1" },
        "tics": [{ "events": [{ "down": "forward" }], "repeat": 35 }],
        "frame": "png",
    });
    let request =
        json!({ JSON: { "schema": schemas.request(), "example": example }, binary::MEDIA_TYPE: {} });
    let reply = json!({ JSON: { "schema": schemas.reply() }, binary::MEDIA_TYPE: {} });
    let anatomy = json!({ JSON: { "schema": schemas.response::<model::Anatomy>() } });
    let info = json!({ JSON: { "schema": schemas.response::<site::info::Info>() } });
    let hash = in_path("hash", json!({ "type": "string", "description": "From /v1/info." }));
    json!({
        "/v1/step": { "post": {
            "operationId": "step",
            "summary": "Run tics on a state or a new game",
            "parameters": [in_query("profile", "Split Server-Timing by stage.")],
            "requestBody": { "required": true, "content": request },
            "responses": responses(
                "The new state and its frame, in the request's format.", reply, &[400, 409, 413, 415, 422],
            ),
        } },
        "/v1/inspect": { "post": {
            "operationId": "inspect",
            "summary": "Where a state's bytes go",
            "requestBody": {
                "required": true, "description": "The state's own bytes.", "content": { BYTES: {} },
            },
            "responses": responses("Its parts.", anatomy, &[400, 409, 413, 415]),
        } },
        "/v1/info": { "get": {
            "operationId": "info",
            "summary": "The game, the limits and the assets",
            "responses": responses("This deployment.", info, &[304]),
        } },
        "/v1/lumps/{hash}/{name}": { "get": {
            "operationId": "lump",
            "summary": "A sound, a tune or another lump",
            "parameters": [hash, in_path("name", json!({ "type": "string" }))],
            "responses": responses("Its bytes, immutable.", json!({ BYTES: {} }), &[304, 404]),
        } },
        "/v1/bundle/{hash}/{piece}": { "get": {
            "operationId": "piece",
            "summary": "The game data, for the engine in the page",
            "parameters": [hash, in_path("piece", json!({ "type": "integer", "minimum": 0 }))],
            "responses": responses("One piece, immutable.", json!({ BYTES: {} }), &[304, 404]),
        } },
        "/v1/openapi.json": { "get": {
            "operationId": "openapi",
            "summary": "This document",
            "responses": responses("OpenAPI 3.1.", json!({ JSON: {} }), &[304]),
        } },
        "/healthz": { "get": {
            "operationId": "health",
            "summary": "Whether the deployment answers",
            "responses": responses("It does.", json!({ "text/plain": {} }), &[]),
        } },
        "/": { "get": {
            "operationId": "page",
            "summary": "The game in a browser",
            "parameters": [in_query("map", "Start this map at once.")],
            "responses": responses("The page.", json!({ "text/html": {} }), &[304]),
        } },
    })
}

fn in_path(name: &str, schema: Value) -> Value {
    json!({ "name": name, "in": "path", "required": true, "schema": schema })
}

fn in_query(name: &str, description: &str) -> Value {
    json!({ "name": name, "in": "query", "description": description, "schema": { "type": "string" } })
}

/// A route's success, and the other statuses that it may have.
fn responses(description: &str, content: Value, others: &[u16]) -> Value {
    let mut all = json!({ "200": { "description": description, "content": content } });
    for status in others {
        all[status.to_string()] = match PROBLEMS.iter().find(|problem| problem.0 == *status) {
            Some((_, name, _)) => json!({ "$ref": format!("#/components/responses/{name}") }),
            None if *status == 304 => json!({ "description": "The client's copy is current." }),
            None => panic!("PROBLEMS lacks the status {status}"),
        };
    }
    all
}
