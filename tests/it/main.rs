//! The integration tests, in one binary so that wasmtime is linked once. A module is a topic.

mod api;
mod assets;
mod coded_frames;
mod dsda;
mod engine;
mod exact;
mod fixtures;
mod frame_address;
mod frames;
mod frozen_names;
mod frozen_requests;
mod game_data;
#[path = "../../edge-handler/wire/tests/json_client/mod.rs"]
mod json_client;
mod limits;
mod mcp;
mod pack;
mod probe;
mod publishing;
mod referee;
mod replay;
mod rooms;
mod screens;
mod serve;
mod sight;
mod support;
