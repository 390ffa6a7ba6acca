//! The far end of a connection, and what it is allowed over any transport.

use std::borrow::Cow;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch::Receiver;

use crate::addresses::Place;

/// How long a client gets to read the last word on a connection that is closing.
pub const FAREWELL: Duration = Duration::from_secs(2);
/// Steps of one connection that may be under way. Further ones wait unread.
pub const AT_ONCE: usize = 32;
/// A reader earns one more second for each this many bytes that it takes. Without a least rate, a byte
/// now and then would hold a reply in memory for ever.
const LEAST_BYTES_PER_SECOND: f64 = 8192.0;

#[derive(Clone)]
pub struct Client {
    /// Behind a trusted proxy its port is 0.
    pub address: SocketAddr,
    pub admission: Admission,
    /// Whether the runner is shutting down.
    pub closing: Receiver<bool>,
}

#[derive(Clone)]
pub enum Admission {
    /// It counts against its address's share for as long as any copy of this lives.
    Counted(#[expect(dead_code, reason = "it is only dropped")] Arc<Place>),
    /// A trusted proxy has no share. Each of its requests counts against the address that it was made for.
    Proxy,
    /// Past the limit on all connections.
    Full,
    PastShare,
}

impl Admission {
    pub fn to(place: Option<Place>) -> Self {
        place.map_or(Self::PastShare, |place| Self::Counted(Arc::new(place)))
    }
}

/// The longest that a reader may need for so many bytes.
pub fn time_to_take(bytes: usize, patience: Duration) -> Duration {
    patience + Duration::from_secs_f64(bytes as f64 / LEAST_BYTES_PER_SECOND)
}

/// The value of a name in a request's query.
pub fn parameter<'a>(query: Option<&'a str>, name: &str) -> Option<Cow<'a, str>> {
    form_urlencoded::parse(query?.as_bytes()).find_map(|(key, value)| (key == name).then_some(value))
}
