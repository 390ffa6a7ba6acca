//! Accepts connections, serves them on threads of their own, and sees them out at shutdown.

mod http1;
mod http2;
mod socket;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::{join, join_all};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use web_transport_quinn::quinn;

use self::socket::Socket;
use crate::client::Client;
use crate::metrics::Counted;
use crate::routes::Routes;
use crate::tls::Identity;
use crate::webtransport;

/// Connections past the limit that are kept just long enough to be told so. Any more are closed at once.
pub const TURNED_AWAY: usize = 256;
const TURN_AWAY_TIME: Duration = Duration::from_secs(2);
/// A connection's read buffer, and the most that a request's line and headers may hold.
const HEAD_BYTES: usize = 32 << 10;

pub struct Connections {
    routes: Arc<Routes>,
    /// Where requests are read and replies written. No guest runs there, so it always has time for a health check.
    runtime: Handle,
    tls: Option<TlsAcceptor>,
    admitted: Arc<Semaphore>,
    turned_away: Arc<Semaphore>,
    /// Each open socket holds a receiver.
    closing: watch::Sender<bool>,
}

/// All that a connection counts against.
struct Claim {
    _place: OwnedSemaphorePermit,
    _counted: Counted,
    _open: watch::Receiver<bool>,
}

impl Connections {
    pub fn new(routes: Routes, runtime: Handle, identity: Option<&Identity>, limit: usize) -> Self {
        Self {
            routes: Arc::new(routes),
            runtime,
            tls: identity.map(|identity| identity.speaking(&["h2", "http/1.1"]).into()),
            admitted: Arc::new(Semaphore::new(limit)),
            turned_away: Arc::new(Semaphore::new(TURNED_AWAY)),
            closing: watch::Sender::new(false),
        }
    }

    /// Runs until it is dropped, which closes the port.
    pub async fn accept(&self, listener: TcpListener) {
        let endpoints = self.routes.webtransport.iter().flat_map(|port| &port.endpoints);
        let quic = endpoints.map(async |endpoint| {
            while let Some(incoming) = endpoint.accept().await {
                self.hand_over_quic(incoming);
            }
        });
        join(self.accept_tcp(listener), join_all(quic)).await;
    }

    async fn accept_tcp(&self, listener: TcpListener) {
        loop {
            match listener.accept().await.and_then(|(stream, address)| Ok((stream.into_std()?, address))) {
                Ok((stream, address)) => self.hand_over(stream, address),
                // Out of file descriptors, as a rule: give others time to close.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    /// Closes idle connections, and waits until the others have had their replies.
    pub async fn close(&self) {
        self.closing.send_replace(true);
        self.closing.closed().await;
    }

    /// `None` if there is not even room to turn it away.
    fn admit(&self, address: SocketAddr) -> Option<(Client, Claim)> {
        let place = self.admitted.clone().try_acquire_owned();
        let admitted = place.is_ok();
        let claim = Claim {
            _place: place.or_else(|_| self.turned_away.clone().try_acquire_owned()).ok()?,
            _counted: Counted::new(&self.routes.gateway.metrics.connections),
            _open: self.closing.subscribe(),
        };
        Some((Client { address, admitted, closing: self.closing.subscribe() }, claim))
    }

    fn count_refusal(&self) {
        self.routes.gateway.metrics.refusals.get_or_create(&[("cause", "connections")]).inc();
    }

    fn hand_over(&self, stream: std::net::TcpStream, address: SocketAddr) {
        let Some((client, claim)) = self.admit(address) else { return self.count_refusal() };
        let (routes, tls, patience) =
            (self.routes.clone(), self.tls.clone(), self.routes.gateway.bodies.patience);
        let lifetime = if client.admitted { Duration::MAX } else { TURN_AWAY_TIME };
        self.spawn(address, async move {
            stream.set_nodelay(true)?;
            let socket = Socket::new(TcpStream::from_std(stream)?, patience, claim);
            let conversation = async {
                let Some(tls) = tls else {
                    return Ok(http1::converse(socket, &routes, &client, patience).await?);
                };
                let socket = timeout(patience, tls.accept(socket)).await??;
                match socket.get_ref().1.alpn_protocol() {
                    Some(b"h2") => Ok(http2::converse(socket, &routes, &client, patience).await?),
                    _ => Ok(http1::converse(socket, &routes, &client, patience).await?),
                }
            };
            timeout(lifetime, conversation).await?
        });
    }

    fn hand_over_quic(&self, incoming: quinn::Incoming) {
        // Anyone can forge a first packet's address, so it gets no place until its sender has answered there.
        if !incoming.remote_address_validated() {
            return drop(incoming.retry());
        }
        let address = incoming.remote_address();
        let Some((client, claim)) = self.admit(address).filter(|(client, _)| client.admitted) else {
            incoming.refuse();
            return self.count_refusal();
        };
        let gateway = self.routes.gateway.clone();
        self.spawn(address, async move {
            let _claim = claim;
            webtransport::converse(incoming, &gateway, &client).await
        });
    }

    fn spawn(&self, peer: SocketAddr, conversation: impl Future<Output = Result<()>> + Send + 'static) {
        self.runtime.spawn(async move {
            if let Err(error) = conversation.await {
                tracing::debug!(%peer, %error, "connection ended");
            }
        });
    }
}
