//! The integration tests, in one binary so that wasmtime is linked once. A module is a topic.

mod api;
mod assets;
mod engine;
mod frames;
mod pack;
mod serve;
mod sight;
mod support;
