//! Rewrites what schemars derives into the plain forms that validators and client generators all take.

use schemars::Schema;
use serde_json::{Map, Value, json};

/// For every schema, at any depth.
pub(super) fn simplify(schema: &mut Schema) {
    format_to_range(schema);
    merge_variants(schema);
    split_mixed_enum(schema);
    tell_default(schema);
}

/// openapi-typescript makes a field with a `default` a required one. So it is told in words, and as `x-default`.
fn tell_default(schema: &mut Schema) {
    // Null means that a field has no default value.
    let Some(value) = schema.remove("default").filter(|value| !value.is_null()) else { return };
    let text = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    schema.insert("description".into(), format!("{text} By default `{value}`.").trim_start().into());
    schema.insert("x-default".into(), value);
}

/// In most languages the members of an enumeration are of one type.
fn split_mixed_enum(schema: &mut Schema) {
    let of_type = |is_it: fn(&Value) -> bool| {
        Vec::from_iter(list(schema.get("enum")).iter().filter(|value| is_it(value)).cloned())
    };
    let (numbers, names) = (of_type(Value::is_number), of_type(Value::is_string));
    if !numbers.is_empty() && !names.is_empty() {
        schema.remove("enum");
        let choices = json!([{ "type": "integer", "enum": numbers }, { "type": "string", "enum": names }]);
        schema.insert("anyOf".into(), choices);
    }
}

/// For an object whose optional fields are left out instead of being null.
pub(crate) fn omit_null(schema: &mut Schema) {
    let required = list(schema.get("required")).to_vec();
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for (_, field) in fields.filter(|(name, _)| !required.contains(&json!(name))) {
        let Some(field) = field.as_object_mut() else { continue };
        if let [Value::Object(some), none] = list(field.get("anyOf"))
            && none["type"] == "null"
        {
            *field = some.clone().into_iter().chain(field.clone()).collect();
            field.remove("anyOf");
        }
        if let [some, none] = list(field.get("type"))
            && none == "null"
        {
            field["type"] = some.clone();
        }
        if let Some(Value::Array(names)) = field.get_mut("enum") {
            names.retain(|name| !name.is_null());
        }
    }
}

fn list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The rest of a doc comment is for those who read the Rust.
pub(super) fn keep_first_paragraph(schema: &mut Schema) {
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    }
}

/// Formats such as `uint8` are not JSON Schema's. Narrower integers have their ranges already.
fn format_to_range(schema: &mut Schema) {
    let (minimum, maximum): (i64, i64) = match schema.remove("format").as_ref().and_then(Value::as_str) {
        Some("int32") => (i32::MIN.into(), i32::MAX.into()),
        Some("uint32") => (0, u32::MAX.into()),
        _ => return,
    };
    schema.ensure_object().entry("minimum").or_insert(minimum.into());
    schema.ensure_object().entry("maximum").or_insert(maximum.into());
}

/// A Rust enum comes as a choice of schemas. It becomes one string, or one object with the fields of all
/// variants and their names in `kind`.
fn merge_variants(schema: &mut Schema) {
    let variants = list(schema.get("oneOf")).to_vec();
    let Some(first) = variants.first() else { return };
    let schema = schema.ensure_object();
    if first["type"] == "string" {
        name_variants(schema, &variants, |variant| variant);
    } else if first["properties"]["kind"].is_object() {
        let mut fields = schema["properties"].as_object().cloned().unwrap_or_default();
        for (name, field) in variants.iter().filter_map(|variant| variant["properties"].as_object()).flatten()
        {
            // A field is nullable if it is so in any variant.
            if !fields.contains_key(name) || field["type"].is_array() {
                fields.insert(name.clone(), field.clone());
            }
        }
        let mut kind = Map::new();
        name_variants(&mut kind, &variants, |variant| &variant["properties"]["kind"]);
        fields["kind"] = kind.into();
        schema["properties"] = fields.into();
        schema["required"] = [list(schema.get("required")), &["kind".into()]].concat().into();
    } else {
        return;
    }
    schema.remove("oneOf");
}

/// Makes `schema` a string that names a variant, and lists the variants' doc comments in its description.
/// schemars puts documented variants last, so a type whose order matters gives its own `enum`.
fn name_variants(schema: &mut Map<String, Value>, variants: &[Value], tag: fn(&Value) -> &Value) {
    let mut names = Vec::new();
    let mut text = schema.get("description").and_then(Value::as_str).unwrap_or_default().to_owned() + "\n";
    for variant in variants {
        let name = tag(variant).get("const");
        names.extend(name.into_iter().chain(list(tag(variant).get("enum"))).cloned());
        if let (Some(Value::String(name)), Some(note)) = (name, variant["description"].as_str()) {
            text += &format!("\n- `{name}`: {note}");
        }
    }
    schema.insert("type".into(), "string".into());
    schema.insert("description".into(), text.trim().into());
    schema.entry("enum").or_insert(names.into());
}
