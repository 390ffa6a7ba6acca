//! Who answers a request: the runner itself, or the function.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use bytes::Bytes;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use tokio::sync::watch::Receiver;

use super::body::Bodies;
use super::edition::Edition;
use super::iwad::Iwad;
use super::metrics::{self, Metrics};
use super::net::{Carrier, Lost, Network};
use super::refusal::{self, Refusal, own_response};
use super::steps;
use super::watch::{Bulletin, next_bulletin};
use super::webtransport::{self, Port};
use crate::Error;
use crate::cli::rooms::Rooms;

/// What all connections share.
pub struct Routes {
    pub bodies: Bodies,
    pub settings: site::Settings,
    pub iwad: Iwad,
    pub metrics: Arc<Metrics>,
    pub network: Option<Network>,
    pub webtransport: Option<Port>,
    pub edition: Receiver<Arc<Edition>>,
    pub bulletins: Receiver<Bulletin>,
}

/// The far end of a connection.
#[derive(Clone)]
pub struct Client {
    pub address: SocketAddr,
    /// False past the limit on connections.
    pub admitted: bool,
    /// Whether the runner is shutting down.
    pub closing: Receiver<bool>,
}

impl Routes {
    pub async fn respond(
        self: &Arc<Self>,
        mut request: Request<Incoming>,
        client: &Client,
    ) -> Result<Response<Bytes>, Lost> {
        if !self.settings.base.is_empty()
            && let Some(Ok(uri)) =
                request.uri().path_and_query().map(|it| self.settings.route(it.as_str()).parse())
        {
            *request.uri_mut() = uri;
        }
        let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
        let reader = refusal::reader(request.headers(), &self.settings.cors);
        let reads = matches!(method, Method::GET | Method::HEAD);
        let outcome = match uri.path() {
            // An operator needs these most when the runner is full.
            "/healthz" if reads => Ok(own_response("text/plain", "ok\n")),
            "/metrics" if reads => Ok(self.metrics()),
            _ if !client.admitted => Err(Refusal::Connections),
            "/v1/watch" if reads && self.settings.watch => Ok(self.bulletin(uri.query()).await),
            path if reads && path.strip_prefix('/') == Some(site::IWAD) => {
                Ok(self.iwad.respond(request.headers()).await)
            }
            webtransport::ROUTE if reads && let Some(port) = &self.webtransport => offer(port),
            steps::ROUTE => steps::accept(self, request, client),
            path if Rooms::claims(path)
                && let Some(rooms) = self.rooms() =>
            {
                Ok(rooms.respond(request, client.address).await)
            }
            path => {
                let carrier = if path == "/v1/step" { Carrier::Post } else { Carrier::Fetch };
                let (head, body) = request.into_parts();
                match self.bodies.receive(body).await {
                    Ok(body) => self.function(Request::from_parts(head, body), carrier).await?,
                    Err(refusal) => Err(refusal),
                }
            }
        };
        let response = outcome.unwrap_or_else(|refusal| self.refuse(&refusal, client, reader));
        let status = response.status().as_u16();
        self.metrics.responses.get_or_create(&[("status", status)]).inc();
        let (peer, micros) = (client.address, started.elapsed().as_micros() as u64);
        tracing::debug!(%peer, %method, path = uri.path(), status, micros, "request");
        Ok(response)
    }

    fn edition(&self) -> Arc<Edition> {
        self.edition.borrow().clone()
    }

    pub fn rooms(&self) -> Option<Rooms> {
        self.edition().rooms.clone()
    }

    fn metrics(&self) -> Response<Bytes> {
        let text =
            self.metrics.render() + &self.edition().rooms.as_ref().map(Rooms::metrics).unwrap_or_default();
        own_response(metrics::CONTENT_TYPE, text + "# EOF\n")
    }

    async fn bulletin(&self, query: Option<&str>) -> Response<Bytes> {
        let seen = query.and_then(|query| query.strip_prefix("seen=")?.parse().ok());
        let bulletin = next_bulletin(self.bulletins.clone(), seen).await;
        own_response(wire::json::MEDIA_TYPE, serde_json::json!(bulletin).to_string())
    }

    /// Answers a step that came on a socket or a stream, as its POST would be.
    pub async fn step(&self, body: Result<Bytes, Refusal>, client: &Client) -> (StatusCode, Bytes) {
        let outcome = async {
            let request = Request::post("/v1/step").body(body?).expect("the route is an address");
            self.function(request, Carrier::Socket).await.expect("a socket loses nothing")
        };
        let response = outcome.await.unwrap_or_else(|refusal| self.refuse(&refusal, client, None));
        self.metrics.responses.get_or_create(&[("status", response.status().as_u16())]).inc();
        (response.status(), response.into_body())
    }

    /// The function's answer, over the simulated network if there is one.
    async fn function(
        &self,
        request: Request<Bytes>,
        carrier: Carrier,
    ) -> Result<Result<Response<Bytes>, Refusal>, Lost> {
        let request = Arc::new(request);
        let Some(network) = &self.network else { return Ok(self.call(&request).await) };

        let fate = network.roll(carrier);
        network.carry_request(fate, request.body().len()).await?;
        let mut outcome = self.call(&request).await;
        for _ in 1..fate.copies {
            outcome = self.call(&request).await;
        }
        network.carry_reply(fate, outcome.as_ref().map_or(0, |response| response.body().len())).await;
        Ok(outcome)
    }

    async fn call(&self, request: &Arc<Request<Bytes>>) -> Result<Response<Bytes>, Refusal> {
        let (head, body) = self.edition().queue.call(request).await?.into_parts();
        self.metrics.received_bytes.inc_by(request.body().len() as u64);
        self.metrics.sent_bytes.inc_by(body.len() as u64);
        Ok(Response::from_parts(head, self.bodies.hold(body)?))
    }

    pub fn refuse(&self, refusal: &Refusal, client: &Client, reader: Option<HeaderValue>) -> Response<Bytes> {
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

/// Any page may read it, as any may enter a room.
fn offer(port: &Port) -> Result<Response<Bytes>, Refusal> {
    let offer = port.offer(SystemTime::now()).map_err(Error::Host)?;
    let mut response = own_response(wire::json::MEDIA_TYPE, offer.to_string());
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    Ok(response)
}
