//! The routes that the function answers, on every host.

use serde_json::{Value, json};
use wire::binary;
use wire::json::Schemas;

use crate::words::{JSON, bytes, in_path, in_query, json_of, responses, string, text};

pub fn paths(schemas: &mut Schemas) -> Value {
    let hash = in_path("hash", "From /v1/info.", string());
    json!({
        "/v1/step": { "post": step(schemas) },
        "/v1/frame": { "get": frame(schemas) },
        "/v1/inspect": { "post": {
            "operationId": "inspect",
            "summary": "Where a state's bytes go",
            "requestBody": { "required": true, "description": "The state's own bytes.", "content": bytes() },
            "responses": responses(
                "Its parts.", json_of(schemas.response::<model::Anatomy>()), &[400, 409, 413, 415, 503],
            ),
        } },
        "/v1/info": { "get": {
            "operationId": "info",
            "summary": "The game, the limits and the assets",
            "responses": responses("This deployment.", json_of(schemas.response::<site::info::Info>()), &[304]),
        } },
        "/v1/lumps/{hash}/{name}": { "get": {
            "operationId": "lump",
            "summary": "A sound, a tune or another lump",
            "parameters": [hash, in_path("name", "Such as DSPISTOL.", string())],
            "responses": responses("Its bytes, immutable.", bytes(), &[304, 404]),
        } },
        "/v1/bundle/{hash}/{piece}": { "get": {
            "operationId": "piece",
            "summary": "The game data, for the engine in the page",
            "parameters": [hash, in_path("piece", "Counted from 0.", json!({ "type": "integer", "minimum": 0 }))],
            "responses": responses("One piece, immutable.", bytes(), &[304, 404]),
        } },
        "/v1/openapi.json": { "get": {
            "operationId": "openapi",
            "summary": "This document",
            "responses": responses("OpenAPI 3.1.", json_of(json!({ "type": "object" })), &[304]),
        } },
        "/healthz": { "get": {
            "operationId": "health",
            "summary": "Whether the deployment answers",
            "responses": {
                "200": { "description": "It does.", "content": text("text/plain") },
                "503": { "description": "A runner is about to shut down.", "content": text("text/plain") },
            },
        } },
        "/": { "get": {
            "operationId": "page",
            "summary": "The game in a browser",
            "parameters": [in_query("map", "Start this map at once.", string())],
            "responses": responses("The page.", text("text/html"), &[304]),
        } },
        "/app/{hash}/{path}": { "get": {
            "operationId": "file",
            "summary": "One of the page's files, such as its engine",
            "parameters": [hash, in_path("path", "Such as engine.wasm.", string())],
            "responses": responses("Its bytes, immutable, under its own media type.", bytes(), &[304, 404]),
        } },
    })
}

/// A generated client would type the reply as either format's, so the binary one is told in words.
fn step(schemas: &mut Schemas) -> Value {
    let example = json!({
        "new": { "map": "E1M1" },
        "tics": [{ "events": [{ "down": "forward" }], "repeat": 35 }],
        "frame": "png",
    });
    json!({
        "operationId": "step",
        "summary": "Run tics on a state or a new game",
        "description": format!(
            "A body of any other type than JSON is read and answered in the binary format, `{}`.",
            binary::MEDIA_TYPE,
        ),
        "parameters": [in_query("profile", "Split Server-Timing by stage.", string())],
        "requestBody": { "required": true, "content": { JSON: { "schema": schemas.request(), "example": example } } },
        "responses": responses(
            "The new state and its frame.", json_of(schemas.reply()), &[400, 409, 413, 415, 422, 503],
        ),
    })
}

fn frame(schemas: &mut Schemas) -> Value {
    let mut parameters = vec![
        in_query("state", "As a reply or a link has it. Give this or `map`.", string()),
        in_query(
            "seat",
            "Whose view.",
            json!({ "type": "integer", "minimum": 0, "maximum": model::SEATS - 1 }),
        ),
        in_query("needs", "Ignored. A link may have it.", string()),
        in_query("map", "The first moment of this map.", string()),
    ];
    for (name, field) in schemas.fields::<model::Screen>() {
        parameters.push(in_query(&name, "As in a step's `screen`.", field));
    }
    let mut picture = bytes();
    picture["image/png"] = json!({ "schema": { "type": "string", "format": "binary" } });
    json!({
        "operationId": "frame",
        "summary": "One moment as a picture that can be cached",
        "parameters": parameters,
        "responses": responses(
            "Always image/png. The other type is for generators that take bytes under no other.",
            picture,
            &[304, 400, 409, 413, 414, 422, 503],
        ),
    })
}
