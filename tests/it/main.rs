//! The integration tests, in one binary so that wasmtime is linked once. A module is a topic.

mod serve;
mod support;
