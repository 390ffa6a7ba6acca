//! `--metrics-addr`: a port of its own, so that the metrics can be had when the runner is full, and only there.

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{HEAD_BYTES, next_connection};
use crate::gateway::Gateway;
use crate::metrics::Format;
use crate::refusal::own_response;

/// Further ones wait to be accepted.
const CONNECTIONS: usize = 16;

/// Runs until it is dropped.
pub async fn serve(listener: TcpListener, gateway: Arc<Gateway>) {
    let mut connections = JoinSet::new();
    loop {
        while connections.len() >= CONNECTIONS {
            connections.join_next().await;
        }
        let ((stream, _), gateway) = (next_connection(&listener).await, gateway.clone());
        connections.spawn(timeout(gateway.bodies.patience, async move {
            let service = service_fn(|request| {
                std::future::ready(Ok::<_, Infallible>(respond(&request, &gateway).map(Full::new)))
            });
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).keep_alive(false).max_buf_size(HEAD_BYTES);
            http.serve_connection(TokioIo::new(stream), service).await
        }));
    }
}

fn respond(request: &Request<Incoming>, gateway: &Gateway) -> Response<Bytes> {
    if request.uri().path() != "/metrics" || !matches!(*request.method(), Method::GET | Method::HEAD) {
        let mut response = own_response("text/plain", "there is only GET /metrics here\n");
        *response.status_mut() = StatusCode::NOT_FOUND;
        return response;
    }
    let accepted = request.headers().get(header::ACCEPT).and_then(|types| types.to_str().ok());
    let format = match accepted.is_some_and(|types| types.contains("application/openmetrics-text")) {
        true => Format::OpenMetrics,
        false => Format::Prometheus,
    };
    own_response(format.media_type(), gateway.render_metrics(format))
}
