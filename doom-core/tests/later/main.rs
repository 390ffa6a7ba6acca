//! The later rules against dsda-doom, an independent engine, field by field and tic by tic.
//!
//! The tests that are ignored are the long runs.

mod arena;
mod demos;
mod effects;
mod harness;
mod interface;
mod laws;
mod oracle;
mod patches;
mod random;
mod specials;
mod story;
#[path = "../tap/mod.rs"]
mod tap;
mod tours;
