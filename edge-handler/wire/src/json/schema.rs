//! What the `schemars` attributes of the API's fields refer to.

use model::{KEYS, SAVE_SLOTS, SEATS, WEAPONS};
use schemars::{JsonSchema, Schema};
use serde_json::json;

use super::CmdList;
pub(super) use super::plain::omit_null;

/// An object has exactly one of these fields, whose names are separated by spaces.
///
/// Client generators take a bare `oneOf` for a choice of types. Behind two `not`s only validators see it.
pub(super) fn one_of(names: &str) -> impl FnMut(&mut Schema) {
    |schema| {
        let choices = Vec::from_iter(names.split(' ').map(|name| json!({ "required": [name] })));
        schema.insert("not".into(), json!({ "not": { "oneOf": choices } }));
    }
}

pub(super) use values::*;

/// For `schemars(with = "...")`, on a field whose Rust type allows more than the API does.
#[expect(dead_code, reason = "only the schemas of these are used")]
mod values {
    use super::*;

    /// A whole game, in unpadded base64url.
    #[derive(JsonSchema)]
    #[schemars(extend("contentEncoding" = "base64url"))]
    pub struct State(String);

    #[derive(JsonSchema)]
    pub struct Buffers {
        /// A little-endian u16 for each pixel: map units ahead of the eye.
        #[schemars(skip_serializing_if = "Option::is_none")]
        depth: Option<Base64>,
        /// A little-endian u16 for each pixel: 0 outside the view, 1 wall, 2 floor, 3 ceiling, 4 sky, 5 weapon, or a
        /// thing's label.
        #[schemars(skip_serializing_if = "Option::is_none")]
        labels: Option<Base64>,
        /// As `labels`, but a thing has 16 and the number of its kind, on every step.
        #[schemars(skip_serializing_if = "Option::is_none")]
        kinds: Option<Base64>,
        /// For each pixel, an index into the frame's palette.
        #[schemars(skip_serializing_if = "Option::is_none")]
        automap: Option<Base64>,
        #[schemars(skip_serializing_if = "Option::is_none")]
        frame: Option<Frame>,
    }

    /// It has `pixels` and `palette`, or else the one field that the request chose.
    #[derive(JsonSchema)]
    #[schemars(extend("required" = ["width", "height"]))]
    struct Frame {
        width: u32,
        height: u32,
        /// Palette indexes, row by row.
        pixels: Base64,
        /// 256 times red, green and blue.
        palette: Base64,
        png: Base64,
        coded: Base64,
        jpeg: Base64,
        layered: Base64,
    }

    #[derive(JsonSchema)]
    #[schemars(inline, extend("contentEncoding" = "base64"))]
    struct Base64(String);

    /// By seat. In a request, null is built from that seat's events.
    #[derive(JsonSchema)]
    pub struct Cmds(#[schemars(length(max = SEATS))] Vec<Cmd>);

    /// forwardmove, sidemove, angleturn, buttons
    #[derive(JsonSchema)]
    #[schemars(inline)]
    struct Cmd(Option<CmdList>);

    #[derive(JsonSchema)]
    #[schemars(inline)]
    pub struct Seat(#[schemars(range(max = SEATS - 1))] u8);

    #[derive(JsonSchema)]
    #[schemars(inline)]
    pub struct SaveSlot(#[schemars(range(max = SAVE_SLOTS - 1))] u8);

    #[derive(JsonSchema)]
    #[schemars(extend("enum" = WEAPONS))]
    pub struct Weapon(String);

    #[derive(JsonSchema)]
    #[schemars(inline, extend("enum" = KEYS))]
    pub struct Key(String);
}
