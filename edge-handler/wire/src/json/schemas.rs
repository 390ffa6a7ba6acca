//! JSON Schemas of the API, derived from the types that read and write it.
//!
//! A field's type, the first paragraph of its doc comment and its `schemars` attribute are all that
//! `/v1/openapi.json` says about it.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::plain;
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
        self.body::<RequestFields>()
    }

    /// The body of any request.
    pub fn body<T: JsonSchema>(&mut self) -> Value {
        self.read.subschema_for::<T>().into()
    }

    /// Each field of a type that is read, by its name.
    pub fn fields<T: JsonSchema>(&mut self) -> Map<String, Value> {
        let schema = self.read.settings().clone().into_generator().into_root_schema_for::<T>();
        schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default()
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
