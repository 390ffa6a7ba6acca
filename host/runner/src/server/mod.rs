//! Accepts connections, serves them on threads of their own, and sees them out at shutdown.

mod http1;
mod http2;
pub mod monitor;
mod socket;

use std::net::SocketAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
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
use crate::client::{Admission, Client};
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
    tls: Option<Mutex<TlsAcceptor>>,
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
            tls: identity.map(|identity| Mutex::new(acceptor(identity))),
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
            let (stream, address) = next_connection(&listener).await;
            match stream.into_std() {
                Ok(stream) => self.hand_over(stream, address),
                Err(error) => tracing::warn!(%error, "cannot accept a connection"),
            }
        }
    }

    /// New connections get this certificate in place of the operator's last.
    pub fn renew(&self, identity: &Identity) -> Result<()> {
        self.routes.webtransport.iter().try_for_each(|port| port.present(identity))?;
        if let Some(tls) = &self.tls {
            *tls.lock().unwrap_or_else(PoisonError::into_inner) = acceptor(identity);
        }
        Ok(())
    }

    /// From now on. All else is served as before.
    pub fn fail_health_check(&self) {
        self.routes.is_leaving.store(true, Relaxed);
    }

    /// Closes idle connections, and waits until the others have had their replies.
    pub async fn close(&self) {
        self.closing.send_replace(true);
        self.closing.closed().await;
    }

    /// Without a claim there is not even room to turn it away.
    fn admit(&self, address: SocketAddr) -> (Client, Option<Claim>) {
        let gateway = &self.routes.gateway;
        let (admission, place) = match self.admitted.clone().try_acquire_owned() {
            Err(_) => (Admission::Full, None),
            Ok(place) if gateway.addresses.is_proxy(address.ip()) => (Admission::Proxy, Some(place)),
            Ok(place) => match Admission::to(gateway.addresses.take_place(address.ip())) {
                Admission::PastShare => (Admission::PastShare, None),
                admission => (admission, Some(place)),
            },
        };
        let claim = place.or_else(|| self.turned_away.clone().try_acquire_owned().ok()).map(|place| Claim {
            _place: place,
            _counted: Counted::new(&gateway.metrics.connections),
            _open: self.closing.subscribe(),
        });
        (Client { address, admission, closing: self.closing.subscribe() }, claim)
    }

    /// For a client that is not told why.
    fn note_refusal(&self, client: &Client) {
        let gateway = &self.routes.gateway;
        gateway.objection(client).inspect(|refusal| _ = gateway.refuse(refusal, client));
    }

    fn hand_over(&self, stream: std::net::TcpStream, address: SocketAddr) {
        let (client, claim) = self.admit(address);
        let Some(claim) = claim else { return self.note_refusal(&client) };
        let tls = self.tls.as_ref().map(|tls| tls.lock().unwrap_or_else(PoisonError::into_inner).clone());
        let (routes, patience) = (self.routes.clone(), self.routes.gateway.bodies.patience);
        let lifetime = routes.gateway.objection(&client).map_or(Duration::MAX, |_| TURN_AWAY_TIME);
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
        let (gateway, (client, claim)) = (self.routes.gateway.clone(), self.admit(address));
        if gateway.objection(&client).is_some() {
            incoming.refuse();
            return self.note_refusal(&client);
        }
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

fn acceptor(identity: &Identity) -> TlsAcceptor {
    identity.speaking(&["h2", "http/1.1"]).into()
}

async fn next_connection(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(connection) => return connection,
            // Out of file descriptors, as a rule: give others time to close.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
