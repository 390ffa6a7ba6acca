//! The way to the function and the rooms, which every transport takes.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use runtime::Error;
use tokio::sync::watch::Receiver;

use crate::body::Bodies;
use crate::client::Client;
use crate::edition::Edition;
use crate::metrics::Metrics;
use crate::net::{Carrier, Lost, Network};
use crate::refusal::{self, Refusal};
use crate::rooms::Rooms;

pub struct Gateway {
    pub bodies: Bodies,
    pub settings: site::Settings,
    pub metrics: Arc<Metrics>,
    pub network: Option<Network>,
    pub edition: Receiver<Arc<Edition>>,
}

impl Gateway {
    fn edition(&self) -> Arc<Edition> {
        self.edition.borrow().clone()
    }

    pub fn rooms(&self) -> Option<Rooms> {
        self.edition().rooms.clone()
    }

    pub fn render_metrics(&self) -> String {
        self.rooms().inspect(Rooms::measure);
        self.metrics.render()
    }

    /// A browser lets any page open a socket to anywhere, so the rule that it keeps for a POST is kept here.
    pub fn admits(&self, headers: &HeaderMap, own_host: Option<&str>) -> bool {
        let Some(origin) = headers.get(header::ORIGIN) else { return true };
        let host = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
        host.is_some() && host == own_host || refusal::reader(headers, &self.settings.cors).is_some()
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
    pub async fn function(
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
