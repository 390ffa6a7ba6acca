//! Writes the document at `/v1/openapi.json`. The routes are described here; their bodies' schemas come from
//! the types that read and write them.
//!
//! It keeps to what client generators take, which `make test-clients` checks.

mod function;
mod hosts;
mod words;

use std::path::Path;
use std::{env, fs};

use serde_json::{Map, json};
use wire::Problem;
use wire::json::Schemas;

use crate::words::PROBLEMS;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build");
    let mut schemas = Schemas::default();
    let problem = json!({ Problem::MEDIA_TYPE: { "schema": schemas.response::<Problem>() } });
    let problems =
        PROBLEMS.map(|(_, name, text)| (name.into(), json!({ "description": text, "content": problem })));
    let paths = [function::paths(&mut schemas), hosts::paths(&mut schemas)];
    let paths = Map::from_iter(paths.iter().flat_map(|paths| paths.as_object()).flat_map(Map::clone));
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
        "paths": paths,
        "components": { "responses": Map::from_iter(problems), "schemas": schemas.into_components() },
    });
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("openapi.json"), document.to_string())?)
}
