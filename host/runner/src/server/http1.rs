//! An HTTP/1.1 connection.

use std::pin::pin;
use std::time::Duration;

use futures_util::TryFutureExt;
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};

use super::HEAD_BYTES;
use crate::client::Client;
use crate::routes::Routes;

pub async fn converse(
    socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    routes: &Routes,
    client: &Client,
    patience: Duration,
) -> hyper::Result<()> {
    let mut closing = client.closing.clone();
    let mut http = http1::Builder::new();
    // The time for a request's head starts when the last reply ends, so it closes idle connections too.
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    http.max_buf_size(HEAD_BYTES).max_header_size(HEAD_BYTES);
    // A client may close its sending side and still read. On a simulated network, though, that is how a
    // browser abandons a request, which must then stop using the link.
    http.half_close(routes.gateway.network.is_none());
    let service = service_fn(|request| routes.respond(request, client).map_ok(|it| it.map(Full::new)));
    let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service).with_upgrades());
    tokio::select! {
        biased;
        ended = connection.as_mut() => return ended,
        _ = closing.wait_for(|&closing| closing) => connection.as_mut().graceful_shutdown(),
    }
    connection.await
}
