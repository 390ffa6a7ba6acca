//! An HTTP/2 connection, held to the times that HTTP/1.1's are.
//!
//! Its client can stop taking one reply and go on reading the connection, so the socket cannot tell who is slow.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::timeout;

use super::HEAD_BYTES;
use crate::client::{AT_ONCE, Client, FAREWELL, time_to_take};
use crate::net::Lost;
use crate::routes::Routes;

/// What a connection's requests may have sent before any of it is read.
const WINDOW_BYTES: u32 = 256 << 10;

/// A reply's body. Its sender is dropped with it, once the last byte is written.
struct Outgoing(Bytes, #[expect(dead_code, reason = "it is only dropped")] oneshot::Sender<()>);

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Counts a request from its head until its reply is taken.
struct UnderWay(watch::Sender<usize>);

impl UnderWay {
    fn new(count: &watch::Sender<usize>) -> Self {
        count.send_modify(|count| *count += 1);
        Self(count.clone())
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

pub async fn converse(
    socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    routes: &Arc<Routes>,
    client: &Client,
    patience: Duration,
) -> hyper::Result<()> {
    let (count, too_slow) = (watch::Sender::new(0), Arc::new(Notify::new()));
    let service = service_fn(|request| {
        let (routes, client) = (routes.clone(), client.clone());
        let (under_way, too_slow) = (UnderWay::new(&count), too_slow.clone());
        async move {
            let (head, body) = routes.respond(request, &client).await?.into_parts();
            let (sender, taken) = oneshot::channel();
            let time = time_to_take(body.len(), patience);
            tokio::spawn(async move {
                if timeout(time, taken).await.is_err() {
                    too_slow.notify_one();
                }
                drop(under_way);
            });
            Ok::<_, Lost>(http::Response::from_parts(
                head,
                Full::new(Bytes::from_owner(Outgoing(body, sender))),
            ))
        }
    });
    let mut http = http2::Builder::new(TokioExecutor::new());
    http.max_concurrent_streams(AT_ONCE as u32).max_header_list_size(HEAD_BYTES as u32);
    http.initial_connection_window_size(WINDOW_BYTES).initial_stream_window_size(WINDOW_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service));
    let mut closing = client.closing.clone();
    tokio::select! {
        ended = connection.as_mut() => return ended,
        () = too_slow.notified() => return Ok(()),
        () = idle(&count, patience) => {}
        _ = closing.wait_for(|&closing| closing) => {}
    }
    connection.as_mut().graceful_shutdown();
    tokio::select! {
        ended = connection => ended,
        () = too_slow.notified() => Ok(()),
        () = idle(&count, FAREWELL) => Ok(()),
    }
}

/// Returns once no request has been under way for so long.
async fn idle(count: &watch::Sender<usize>, time: Duration) {
    let mut count = count.subscribe();
    while count.wait_for(|&count| count == 0).await.is_ok() && timeout(time, count.changed()).await.is_ok() {}
}
