//! The guest for Fastly Compute, where an instance answers a few requests in turn.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "the entry point has a fixed name")]

use std::io::{self, Read};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use edge_handler::{Handler, Request};
use fastly::compute_runtime::elapsed_vcpu_ms;
use fastly::http::serve::{NextRequestOptions, RequestPromise};

/// Fastly's limit on CPU time is for an instance's whole life, so one that has used this much takes no more
/// requests. `edgedoom pack` leaves it out of what a request may use.
const USED_UP_MS: u64 = 10;
/// A few frames' time.
const PATIENCE: Duration = Duration::from_millis(200);

guest_shell::export!(clock: Some(now), log: |message| eprintln!("{message}"));

#[unsafe(no_mangle)]
extern "C" fn _start() {
    fastly::init();
    let mut next = Some(fastly::Request::from_client());
    while let Some(incoming) = next {
        guest_shell::with_handler(|handler| answer(handler, incoming)).send_to_client();
        next = next_request();
    }
}

fn next_request() -> Option<fastly::Request> {
    elapsed_vcpu_ms().ok().filter(|&used| used < USED_UP_MS)?;
    RequestPromise::new(&NextRequestOptions::from_timeout(PATIENCE)).ok()?.wait().ok()
}

fn answer(handler: &mut Handler, mut incoming: fastly::Request) -> fastly::Response {
    let mut body = Vec::new();
    let limit = handler.body_limit() as u64;
    if incoming.take_body().take(limit + 1).read_to_end(&mut body).is_err() {
        // The first part of a binary request may be a whole request, with other input.
        return fastly::Response::from_status(400);
    }
    let target = format!("{}?{}", incoming.get_path(), incoming.get_query_str().unwrap_or_default());
    let headers = Request::HEADERS.map(|name| Some((name, incoming.get_header(name)?.as_bytes())));
    let scheme = (Request::SCHEME, incoming.get_url().scheme().as_bytes());
    let headers = [scheme].into_iter().chain(headers.into_iter().flatten());
    let request = Request::new(incoming.get_method_str(), &target, headers, &body);
    let response = handler.handle(&request, Some(now));

    let mut outgoing = fastly::Response::from_status(response.status);
    response.headers().for_each(|(name, value)| outgoing.append_header(name, value));
    for part in [&*response.body, response.tail] {
        io::Write::write_all(outgoing.get_body_mut(), part).expect("the host buffers a body");
    }
    outgoing
}

fn now() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_nanos() as u64
}
