//! The guest for `wasi:http` hosts, which the runner also calls directly.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "the component model passes addresses")]

use edge_handler::{Request, Response};
use wasi::clocks::monotonic_clock::now;
use wasi::http::types::{
    Fields, IncomingRequest, Method, OutgoingBody, OutgoingResponse, ResponseOutparam, Scheme,
};
use wasi::io::streams::{OutputStream, StreamError};

/// A client that is still sending when the connection closes sees a reset instead of the refusal, so this
/// much of a body that is too large is read and dropped.
const DRAIN_BYTES: u64 = 16 << 20;

guest_shell::export!(clock: Some(now), log: log);
wasi::http::proxy::export!(Proxy);

struct Proxy;

impl wasi::exports::http::incoming_handler::Guest for Proxy {
    fn handle(incoming: IncomingRequest, out: ResponseOutparam) {
        guest_shell::with_handler(|handler| {
            let method = incoming.method();
            let target = incoming.path_with_query().unwrap_or_default();
            let mut headers = incoming.headers().entries();
            if matches!(method, Method::Get | Method::Head) {
                headers.splice(..0, address(&incoming));
            }
            let body = match method {
                Method::Post => read_body(&incoming, handler.body_limit()),
                _ => Some(Vec::new()),
            };
            // The first part of a binary request may be a whole request, with other input.
            let Some(body) = body else {
                return ResponseOutparam::set(out, Err(wasi::http::types::ErrorCode::ConnectionTerminated));
            };
            let headers = headers.iter().map(|(name, value)| (name.as_str(), value.as_slice()));
            send(&handler.handle(&Request::new(name(&method), &target, headers, &body), Some(now)), out);
        });
    }
}

/// The headers that say where the client sent its request, which `wasi:http` keeps apart from the others.
fn address(incoming: &IncomingRequest) -> [(String, Vec<u8>); 2] {
    let scheme = if matches!(incoming.scheme(), Some(Scheme::Https)) { "https" } else { "http" };
    [
        ("host".into(), incoming.authority().unwrap_or_default().into()),
        (Request::SCHEME.into(), scheme.into()),
    ]
}

fn log(message: &str) {
    // The trap that follows is reported whether or not this is.
    let line = format!("{}\n", &message[..message.floor_char_boundary(4000)]);
    let _ = wasi::cli::stderr::get_stderr().blocking_write_and_flush(line.as_bytes());
}

fn name(method: &Method) -> &str {
    match method {
        Method::Get => "GET",
        Method::Head => "HEAD",
        Method::Post => "POST",
        Method::Put => "PUT",
        Method::Delete => "DELETE",
        Method::Connect => "CONNECT",
        Method::Options => "OPTIONS",
        Method::Trace => "TRACE",
        Method::Patch => "PATCH",
        Method::Other(name) => name,
    }
}

/// Up to one byte past the limit. `None` if the client broke off.
fn read_body(incoming: &IncomingRequest, limit: usize) -> Option<Vec<u8>> {
    let source = incoming.consume().ok()?;
    let stream = source.stream().ok()?;
    let mut body = Vec::new();
    while body.len() <= limit {
        match stream.blocking_read((limit + 1 - body.len()) as u64) {
            Ok(chunk) if body.is_empty() => body = chunk,
            Ok(chunk) => body.extend(chunk),
            Err(StreamError::Closed) => return Some(body),
            Err(StreamError::LastOperationFailed(_)) => return None,
        }
    }
    let mut left = DRAIN_BYTES;
    while left > 0
        && let Ok(skipped) = stream.blocking_skip(left.min(64 << 10))
    {
        left -= skipped;
    }
    Some(body)
}

fn send(response: &Response, out: ResponseOutparam) {
    let mut fields: Vec<_> = response.headers().map(|(name, value)| (name.into(), value.into())).collect();
    fields.extend(response.content_length().map(|len| ("content-length".into(), len.to_string().into())));
    let outgoing =
        OutgoingResponse::new(Fields::from_list(&fields).expect("the handler's headers are valid"));
    outgoing.set_status_code(response.status).expect("the handler's statuses are valid");
    let body = outgoing.body().expect("a new response has its body");
    ResponseOutparam::set(out, Ok(outgoing));
    let stream = body.write().expect("a new body has its stream");
    let sent = write(&stream, &response.body).and_then(|()| write(&stream, response.tail));
    drop(stream);
    // Either fails only when the client has gone, and then there is nobody to tell.
    let _ = sent.map(|()| OutgoingBody::finish(body, None));
}

/// `blocking-write-and-flush` takes only 4,096 bytes at a time.
fn write(stream: &OutputStream, mut bytes: &[u8]) -> Result<(), StreamError> {
    while !bytes.is_empty() {
        match stream.check_write()?.min(bytes.len() as u64) as usize {
            0 => stream.subscribe().block(),
            room => {
                stream.write(&bytes[..room])?;
                bytes = &bytes[room..];
            }
        }
    }
    Ok(())
}
