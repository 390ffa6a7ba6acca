//! The later rules against dsda-doom, an independent engine, field by field and tic by tic.
//!
//! The tests that are ignored are the long runs.

mod arena;
mod demos;
mod harness;
mod oracle;
mod random;
