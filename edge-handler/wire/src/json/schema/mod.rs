//! JSON Schemas of the API, derived from the types that read and write it.
//!
//! A field's type, the first paragraph of its doc comment and its `schemars` attribute are all that
//! `/v1/openapi.json` says about it.

mod plain;

use std::borrow::Cow;

use model::{KEYS, SAVE_SLOTS, SEATS, WEAPONS};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

pub(super) use plain::omit_null;

use super::CmdList;
use super::reply::ReplyFields;
use super::request::{Raw, RequestFields};

/// Gives references to schemas, and collects the schemas that they name.
pub struct Schemas {
    read: SchemaGenerator,
    written: SchemaGenerator,
}

impl Default for Schemas {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| settings.definitions_path = "/components/schemas".into())
            .with_transform(RecursiveTransform(plain::keep_first_paragraph))
            .with_transform(RecursiveTransform(plain::simplify));
        Self { read: settings.clone().for_deserialize().into(), written: settings.for_serialize().into() }
    }
}

impl Schemas {
    /// The body of a request to `/v1/step`.
    pub fn request(&mut self) -> Value {
        self.read.subschema_for::<RequestFields>().into()
    }

    /// The body of its reply.
    pub fn reply(&mut self) -> Value {
        self.response::<ReplyFields>()
    }

    /// The body of any response.
    pub fn response<T: JsonSchema>(&mut self) -> Value {
        self.written.subschema_for::<T>().into()
    }

    /// OpenAPI's `components.schemas`. A type that goes both ways is described as it is read, with its fields
    /// optional.
    pub fn into_components(mut self) -> Map<String, Value> {
        self.written.take_definitions(true).into_iter().chain(self.read.take_definitions(true)).collect()
    }
}

/// An object has exactly one of these fields, whose names are separated by spaces.
pub(super) fn one_of(names: &str) -> impl FnMut(&mut Schema) {
    |schema| {
        _ = schema
            .insert("oneOf".into(), names.split(' ').map(|name| json!({ "required": [name] })).collect())
    }
}

impl<T: JsonSchema> JsonSchema for Raw<'_, T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("Raw<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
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
