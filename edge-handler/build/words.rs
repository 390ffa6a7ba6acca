//! The parts that operations are described with.

use serde_json::{Value, json};

pub const JSON: &str = wire::json::MEDIA_TYPE;
pub const BYTES: &str = "application/octet-stream";

/// The status, name and meaning of each refusal.
pub const PROBLEMS: [(u16, &str, &str); 10] = [
    (400, "Malformed", "The request is malformed, or its state damaged."),
    (403, "Forbidden", "Pages of this origin may not call the deployment."),
    (404, "NotFound", "There is no such thing."),
    (409, "Foreign", "The state is of other game data, or of a newer format."),
    (413, "TooLarge", "The request is past a limit."),
    (414, "TooLong", "The address is past its limit."),
    (415, "Compressed", "The body is compressed."),
    (422, "Stuck", "The engine cannot go on with this input."),
    (429, "TooMany", "The caller's address has its share already."),
    (503, "Busy", "The host is full. Try again after `Retry-After`."),
];

pub fn json_of(schema: Value) -> Value {
    json!({ JSON: { "schema": schema } })
}

pub fn bytes() -> Value {
    json!({ BYTES: { "schema": { "type": "string", "format": "binary" } } })
}

pub fn text(media_type: &str) -> Value {
    json!({ media_type: { "schema": string() } })
}

pub fn string() -> Value {
    json!({ "type": "string" })
}

pub fn in_path(name: &str, description: &str, schema: Value) -> Value {
    json!({ "name": name, "in": "path", "required": true, "description": description, "schema": schema })
}

pub fn in_query(name: &str, description: &str, schema: Value) -> Value {
    json!({ "name": name, "in": "query", "description": description, "schema": schema })
}

/// A route's success, and the other statuses that it may have.
pub fn responses(description: &str, content: Value, others: &[u16]) -> Value {
    with_others(json!({ "200": { "description": description, "content": content } }), others)
}

pub fn with_others(mut responses: Value, others: &[u16]) -> Value {
    for status in others {
        responses[status.to_string()] = match PROBLEMS.iter().find(|problem| problem.0 == *status) {
            Some((_, name, _)) => json!({ "$ref": format!("#/components/responses/{name}") }),
            None if *status == 304 => json!({ "description": "The client's copy is current." }),
            None => panic!("PROBLEMS lacks the status {status}"),
        };
    }
    responses
}
