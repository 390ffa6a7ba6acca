//! Accepts connections, serves them on threads of their own, and sees them out at shutdown.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{sleep, timeout};

use super::metrics::Counted;
use super::routes::{Client, Routes};
use super::socket::Socket;

/// Connections past the limit that are kept just long enough to be told so. Any more are closed at once.
pub const TURNED_AWAY: usize = 256;
const TURN_AWAY_TIME: Duration = Duration::from_secs(2);
/// A connection's read buffer, and the most that a request's line and headers may hold.
const BUFFER_BYTES: usize = 32 << 10;

pub struct Connections {
    routes: Arc<Routes>,
    /// Where requests are read and replies written. No guest runs there, so it always has time for a health check.
    runtime: Handle,
    patience: Duration,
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
    pub fn new(routes: Routes, runtime: Handle, limit: usize, patience: Duration) -> Self {
        Self {
            routes: Arc::new(routes),
            runtime,
            patience,
            admitted: Arc::new(Semaphore::new(limit)),
            turned_away: Arc::new(Semaphore::new(TURNED_AWAY)),
            closing: watch::Sender::new(false),
        }
    }

    /// Runs until it is dropped, which closes the port.
    pub async fn accept(&self, listener: TcpListener) {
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

    fn hand_over(&self, stream: std::net::TcpStream, address: SocketAddr) {
        let place = self.admitted.clone().try_acquire_owned();
        let admitted = place.is_ok();
        let Ok(place) = place.or_else(|_| self.turned_away.clone().try_acquire_owned()) else {
            self.routes.metrics.refusals.get_or_create(&[("cause", "connections")]).inc();
            return;
        };
        let claim = Claim {
            _place: place,
            _counted: Counted::new(&self.routes.metrics.connections),
            _open: self.closing.subscribe(),
        };
        let client = Client { address, admitted, closing: self.closing.subscribe() };
        let (routes, patience) = (self.routes.clone(), self.patience);
        self.runtime.spawn(async move {
            stream.set_nodelay(true)?;
            let socket = Socket::new(TcpStream::from_std(stream)?, patience, claim);
            let lifetime = if admitted { Duration::MAX } else { TURN_AWAY_TIME };
            if let Err(error) = timeout(lifetime, converse(socket, &routes, &client, patience)).await? {
                tracing::debug!(peer = %address, %error, "connection ended");
            }
            std::io::Result::Ok(())
        });
    }
}

async fn converse(
    socket: Socket<Claim>,
    routes: &Arc<Routes>,
    client: &Client,
    patience: Duration,
) -> hyper::Result<()> {
    let mut closing = client.closing.clone();
    let mut http = http1::Builder::new();
    // The time for a request's head starts when the last reply ends, so it closes idle connections too.
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    http.max_buf_size(BUFFER_BYTES).max_header_size(BUFFER_BYTES);
    // A client may close its sending side and still read. On a simulated network, though, that is how a
    // browser abandons a request, which must then stop using the link.
    http.half_close(routes.network.is_none());
    let service = service_fn(|request| routes.respond(request, client));
    let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service).with_upgrades());
    tokio::select! {
        biased;
        ended = connection.as_mut() => return ended,
        _ = closing.wait_for(|&closing| closing) => connection.as_mut().graceful_shutdown(),
    }
    connection.await
}
