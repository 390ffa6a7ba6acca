//! Who answers a request: the runner itself, or the function.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::{HeaderValue, Method, Request, Response};
use http_body_util::Full;
use hyper::body::Incoming;

use super::body::Bodies;
use super::metrics::{self, Metrics};
use super::net::{Lost, Network};
use super::queue::Queue;
use super::refusal::{self, Refusal, own_response};
use crate::Error;
use crate::cli::rooms::Rooms;

/// What all connections share.
pub struct Routes {
    pub bodies: Bodies,
    pub cors: Vec<String>,
    pub metrics: Arc<Metrics>,
    pub network: Option<Network>,
    pub queue: Queue,
    pub rooms: Option<Rooms>,
}

/// The far end of a connection.
pub struct Client {
    pub address: SocketAddr,
    /// False past the limit on connections.
    pub admitted: bool,
}

impl Routes {
    pub async fn respond(
        &self,
        request: Request<Incoming>,
        client: &Client,
    ) -> Result<Response<Full<Bytes>>, Lost> {
        let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
        let reader = refusal::reader(request.headers(), &self.cors);
        let reads = matches!(method, Method::GET | Method::HEAD);
        let response = match uri.path() {
            // An operator needs these most when the runner is full.
            "/healthz" if reads => own_response("text/plain", "ok\n").map(Full::new),
            "/metrics" if reads => self.metrics().map(Full::new),
            _ if !client.admitted => self.refuse(&Refusal::Connections, client, reader).map(Full::new),
            path if let Some(rooms) = self.rooms.as_ref().filter(|_| Rooms::claims(path)) => {
                rooms.respond(request, client.address).await.map(Full::new)
            }
            _ => match self.function(request).await? {
                Ok(response) => response.map(Full::new),
                Err(refusal) => self.refuse(&refusal, client, reader).map(Full::new),
            },
        };
        let status = response.status().as_u16();
        self.metrics.responses.get_or_create(&[("status", status)]).inc();
        let (peer, micros) = (client.address, started.elapsed().as_micros() as u64);
        tracing::debug!(%peer, %method, path = uri.path(), status, micros, "request");
        Ok(response)
    }

    fn metrics(&self) -> Response<Bytes> {
        let text = self.metrics.render() + &self.rooms.as_ref().map(Rooms::metrics).unwrap_or_default();
        own_response(metrics::CONTENT_TYPE, text + "# EOF\n")
    }

    async fn function(&self, request: Request<Incoming>) -> Result<Result<Response<Bytes>, Refusal>, Lost> {
        let (head, body) = request.into_parts();
        let request = match self.bodies.receive(body).await {
            Ok(body) => Arc::new(Request::from_parts(head, body)),
            Err(refusal) => return Ok(Err(refusal)),
        };
        let Some(network) = &self.network else { return Ok(self.call(&request).await) };

        let fate = network.roll(request.uri().path() == "/v1/step");
        network.carry_request(fate, request.body().len()).await?;
        let mut outcome = self.call(&request).await;
        for _ in 1..fate.copies {
            outcome = self.call(&request).await;
        }
        network.carry_reply(fate, outcome.as_ref().map_or(0, |response| response.body().len())).await;
        Ok(outcome)
    }

    async fn call(&self, request: &Arc<Request<Bytes>>) -> Result<Response<Bytes>, Refusal> {
        let (head, body) = self.queue.call(request).await?.into_parts();
        self.metrics.received_bytes.inc_by(request.body().len() as u64);
        self.metrics.sent_bytes.inc_by(body.len() as u64);
        Ok(Response::from_parts(head, self.bodies.hold(body)?))
    }

    fn refuse(&self, refusal: &Refusal, client: &Client, reader: Option<HeaderValue>) -> Response<Bytes> {
        let (peer, (_, cause)) = (client.address, refusal.kind());
        let count = self.metrics.refusals.get_or_create(&[("cause", cause)]).inc() + 1;
        // Strangers decide how often this happens, and must not be able to fill the disk.
        if count <= 10 || count.is_power_of_two() {
            let backtrace = match refusal {
                Refusal::Guest(Error::Trapped { backtrace, .. }) => Some(backtrace),
                _ => None,
            };
            tracing::warn!(%peer, cause, count, detail = refusal.to_string(), backtrace, "refused");
        }
        refusal.response(reader)
    }
}
