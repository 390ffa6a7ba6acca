//! The way to the function and the rooms, which every transport takes.

use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Request, Response, StatusCode, header};
use runtime::Error;
use tokio::sync::watch::Receiver;

use crate::addresses::Addresses;
use crate::body::Bodies;
use crate::client::{Admission, Client};
use crate::edition::Edition;
use crate::metrics::{Format, Metrics};
use crate::net::{Carrier, Lost, Network};
use crate::refusal::{self, Refusal};
use crate::rooms::Rooms;

pub struct Gateway {
    pub addresses: Arc<Addresses>,
    pub bodies: Bodies,
    pub settings: site::Settings,
    pub metrics: Arc<Metrics>,
    pub network: Option<Network>,
    pub edition: Receiver<Arc<Edition>>,
}

impl Gateway {
    pub fn edition(&self) -> Arc<Edition> {
        self.edition.borrow().clone()
    }

    pub fn rooms(&self) -> Option<Rooms> {
        self.edition().rooms.clone()
    }

    pub fn render_metrics(&self, format: Format) -> String {
        self.rooms().inspect(Rooms::measure);
        self.metrics.render(format)
    }

    /// A browser lets any page open a socket, or post plain text, to anywhere. So the rule of `--cors` is kept here.
    pub fn check_origin(&self, headers: &HeaderMap, authority: Option<&str>) -> Result<(), Refusal> {
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        let text = |name: &str| headers.get(name)?.to_str().ok();
        let host = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
        // A proxy may have changed the host. Then the browser's own word counts, which no page can write.
        let is_own = host.is_some() && [authority, text("host")].contains(&host)
            || text("sec-fetch-site") == Some("same-origin");
        let is_admitted = is_own || refusal::reader(headers, &self.settings.cors).is_some();
        is_admitted.then_some(()).ok_or(Refusal::Origin)
    }

    /// Who a request is from, on this client's connection.
    pub fn sender(&self, client: &Client, headers: &HeaderMap) -> Client {
        let address = self.addresses.behind(client.address.ip(), headers);
        if !matches!(client.admission, Admission::Proxy) || address == client.address.ip() {
            return client.clone();
        }
        let admission = Admission::to(self.addresses.take_place(address));
        Client { address: SocketAddr::new(address, 0), admission, closing: client.closing.clone() }
    }

    /// Why the client is turned away, if it is.
    pub fn objection(&self, client: &Client) -> Option<Refusal> {
        match client.admission {
            Admission::Counted(_) | Admission::Proxy => None,
            Admission::Full => Some(Refusal::Connections),
            Admission::PastShare => Some(Refusal::Share(self.addresses.share)),
        }
    }

    /// Answers a step that came on a socket or a stream, as its POST would be.
    pub async fn step(&self, body: Result<Bytes, Refusal>, client: &Client) -> (StatusCode, Bytes) {
        let outcome = async {
            let request = Request::post("/v1/step").body(body?).expect("the route is an address");
            self.function(request, Carrier::Socket).await.expect("a socket loses nothing")
        };
        let response = outcome.await.unwrap_or_else(|refusal| self.refuse(&refusal, client));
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

    pub fn refuse(&self, refusal: &Refusal, client: &Client) -> Response<Bytes> {
        let backtrace = match refusal {
            Refusal::Guest(Error::Trapped { backtrace, .. }) => Some(backtrace.as_str()),
            _ => None,
        };
        self.metrics.note_refusal(client.address, refusal.kind().1, &refusal.to_string(), backtrace);
        refusal.response()
    }
}
