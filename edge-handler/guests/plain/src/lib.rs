//! The guest for JavaScript hosts: a Cloudflare Worker, and the page itself.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "the host passes addresses")]

// A Worker's clock stands still while code runs.
guest_shell::export!(clock: None, log: guest_shell::fail);
