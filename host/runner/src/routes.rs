//! Who answers a request: the runner itself, or the function.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Instant, SystemTime};

use bytes::Bytes;
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode};
use hyper::body::Incoming;
use runtime::Error;
use tokio::sync::watch::Receiver;

use crate::client::{Client, parameter};
use crate::gateway::Gateway;
use crate::net::{Carrier, Lost};
use crate::refusal::{self, Refusal, own_response};
use crate::rooms::Rooms;
use crate::watch::{Bulletin, next_bulletin};
use crate::websocket;
use crate::webtransport::{self, Port};

pub struct Routes {
    pub gateway: Arc<Gateway>,
    pub webtransport: Option<Port>,
    pub bulletins: Receiver<Bulletin>,
    /// The runner still serves, but will soon close its port.
    pub is_leaving: AtomicBool,
    pub has_tls: bool,
}

impl Routes {
    pub async fn respond(
        &self,
        mut request: Request<Incoming>,
        client: &Client,
    ) -> Result<Response<Bytes>, Lost> {
        let (gateway, settings) = (&self.gateway, &self.gateway.settings);
        let authority = request.uri().authority().cloned();
        if !settings.base.is_empty()
            && let Some(Ok(uri)) =
                request.uri().path_and_query().map(|it| settings.route(it.as_str()).parse())
        {
            *request.uri_mut() = uri;
        }
        let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
        let reader = refusal::reader(request.headers(), &settings.cors);
        let reads = matches!(method, Method::GET | Method::HEAD);
        let client = &gateway.sender(client, request.headers());
        let outcome = match uri.path() {
            // An operator needs this most when the runner is full.
            "/healthz" if reads => Ok(self.health()),
            _ if let Some(refusal) = gateway.objection(client) => Err(refusal),
            "/v1/watch" if reads && settings.watch => Ok(self.bulletin(uri.query()).await),
            path if reads
                && path.strip_prefix('/') == Some(site::IWAD)
                && let Some(iwad) = gateway.edition().iwad.clone() =>
            {
                Ok(iwad.respond(request.headers()).await)
            }
            webtransport::ROUTE if reads && let Some(port) = &self.webtransport => offer(port),
            websocket::ROUTE => websocket::accept(gateway, request, client),
            path if Rooms::claims(path)
                && let Some(rooms) = gateway.rooms() =>
            {
                match gateway.check_origin(request.headers(), uri.authority().map(Authority::as_str)) {
                    Ok(()) => Ok(rooms.respond(request, client).await),
                    Err(refusal) => Err(refusal),
                }
            }
            path => {
                let carrier = if path == "/v1/step" { Carrier::Post } else { Carrier::Fetch };
                let (mut head, body) = request.into_parts();
                if reads {
                    self.note_address(&mut head.headers, authority);
                }
                match gateway.bodies.receive(body).await {
                    Ok(body) => gateway.function(Request::from_parts(head, body), carrier).await?,
                    Err(refusal) => Err(refusal),
                }
            }
        };
        let mut response = outcome.unwrap_or_else(|refusal| gateway.refuse(&refusal, client));
        if let Some(origin) = reader {
            refusal::share_with(origin, response.headers_mut());
        }
        let status = response.status().as_u16();
        gateway.metrics.responses.get_or_create(&[("status", status)]).inc();
        let (peer, micros) = (client.address, started.elapsed().as_micros() as u64);
        tracing::debug!(%peer, %method, path = &*Rooms::without_id(uri.path()), status, micros, "request");
        Ok(response)
    }

    fn health(&self) -> Response<Bytes> {
        if !self.is_leaving.load(Relaxed) {
            return own_response("text/plain", "ok\n");
        }
        let mut response = own_response("text/plain", "shutting down\n");
        *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
        response
    }

    /// Tells the function where the client sent its request, in the headers that a proxy would.
    fn note_address(&self, headers: &mut HeaderMap, authority: Option<Authority>) {
        if let Some(Ok(host)) = authority.map(|it| HeaderValue::from_str(it.as_str())) {
            headers.entry("host").or_insert(host);
        }
        if self.has_tls {
            headers.entry("x-forwarded-proto").or_insert(HeaderValue::from_static("https"));
        }
    }

    async fn bulletin(&self, query: Option<&str>) -> Response<Bytes> {
        let seen = parameter(query, "seen").and_then(|seen| seen.parse().ok());
        let bulletin = next_bulletin(self.bulletins.clone(), seen).await;
        own_response(wire::json::MEDIA_TYPE, serde_json::json!(bulletin).to_string())
    }
}

fn offer(port: &Port) -> Result<Response<Bytes>, Refusal> {
    let offer = port.offer(SystemTime::now()).map_err(Error::Host)?;
    Ok(own_response(wire::json::MEDIA_TYPE, offer.to_string()))
}
