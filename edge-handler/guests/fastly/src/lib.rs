//! The guest for Fastly Compute, which starts an instance for each request.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "the entry point has a fixed name")]

use std::io::{self, Read};
use std::sync::OnceLock;
use std::time::Instant;

use edge_handler::Request;

guest_shell::export!(clock: Some(now), log: |message| eprintln!("{message}"));

#[unsafe(no_mangle)]
extern "C" fn _start() {
    fastly::init();
    guest_shell::with_handler(|handler| {
        let mut incoming = fastly::Request::from_client();
        let mut body = Vec::new();
        let limit = handler.body_limit() as u64;
        if incoming.take_body().take(limit + 1).read_to_end(&mut body).is_err() {
            // The first part of a binary request may be a whole request, with other input.
            return fastly::Response::from_status(400).send_to_client();
        }
        let target = format!("{}?{}", incoming.get_path(), incoming.get_query_str().unwrap_or_default());
        let headers = Request::HEADERS.map(|name| Some((name, incoming.get_header(name)?.as_bytes())));
        let request = Request::new(incoming.get_method_str(), &target, headers.into_iter().flatten(), &body);
        let response = handler.handle(&request, Some(now));

        let mut outgoing = fastly::Response::from_status(response.status);
        response.headers().for_each(|(name, value)| outgoing.append_header(name, value));
        for part in [&*response.body, response.tail] {
            io::Write::write_all(outgoing.get_body_mut(), part).expect("the host buffers a body");
        }
        outgoing.send_to_client();
    });
}

fn now() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_nanos() as u64
}
