//! The UDP port, and what a page must know to reach it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use web_transport_quinn::quinn::congestion::BbrConfig;
use web_transport_quinn::quinn::crypto::rustls::QuicServerConfig;
use web_transport_quinn::quinn::{Endpoint, ServerConfig, TokioRuntime, TransportConfig};

use crate::tls::Identity;

/// Streams that a client may have open. A browser fails one that is past this, so it lies well above the steps
/// that are worked on at once.
const STREAMS: u32 = 128;
/// HTTP/3 has three one-way streams of its own, and a browser may add one that means nothing.
const ONE_WAY_STREAMS: u32 = 8;
/// What a client may have sent that is not yet read, and what it may be sent and not have acknowledged.
const WINDOW_BYTES: u32 = 512 << 10;
const DATAGRAM_BUFFER_BYTES: usize = 32 << 10;

/// Bound, but not yet answering.
pub struct Sockets(Vec<UdpSocket>);

impl Sockets {
    pub fn bind(address: SocketAddr) -> std::io::Result<Self> {
        let mut sockets = vec![UdpSocket::bind(address)?];
        // For `localhost`, a browser may try this address alone. A machine without IPv6 does not have it.
        if address.ip() == IpAddr::from(Ipv4Addr::LOCALHOST) {
            sockets.extend(UdpSocket::bind((Ipv6Addr::LOCALHOST, address.port())));
        }
        Ok(Self(sockets))
    }
}

pub struct Port {
    pub endpoints: Vec<Endpoint>,
    /// When the runner made its own certificate, and its hash. `None` with the operator's.
    own: Option<Mutex<(SystemTime, Vec<u8>)>>,
}

impl Port {
    /// Its packets are handled in the runtime that this is called in.
    pub fn open(Sockets(sockets): Sockets, identity: Option<&Identity>) -> Result<Self> {
        let now = SystemTime::now();
        let (config, own) = match identity {
            Some(identity) => (config(identity)?, None),
            None => {
                let (identity, hash) = Identity::make(now)?;
                (config(&identity)?, Some(Mutex::new((now, hash))))
            }
        };
        let open = |udp| Endpoint::new(Default::default(), Some(config.clone()), udp, Arc::new(TokioRuntime));
        Ok(Self { endpoints: sockets.into_iter().map(open).collect::<Result<_, _>>()?, own })
    }

    /// New sessions get this certificate.
    pub fn present(&self, identity: &Identity) -> Result<()> {
        let config = config(identity)?;
        self.endpoints.iter().for_each(|endpoint| endpoint.set_server_config(Some(config.clone())));
        Ok(())
    }

    /// The answer of `/v1/webtransport`. A page asks before each session, so an old certificate is replaced here.
    pub fn offer(&self, now: SystemTime) -> Result<Value> {
        let Some(own) = &self.own else { return Ok(json!({ "port": null, "certificate_sha256": null })) };
        let mut own = own.lock().unwrap_or_else(PoisonError::into_inner);
        if !now.duration_since(own.0).is_ok_and(|age| age < Identity::FRESH) {
            let (identity, hash) = Identity::make(now)?;
            self.present(&identity)?;
            *own = (now, hash);
        }
        let port = self.endpoints[0].local_addr()?.port();
        Ok(json!({ "port": port, "certificate_sha256": STANDARD.encode(&own.1) }))
    }
}

fn config(identity: &Identity) -> Result<ServerConfig> {
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_bidi_streams(STREAMS.into())
        .max_concurrent_uni_streams(ONE_WAY_STREAMS.into())
        .receive_window(WINDOW_BYTES.into())
        .send_window(WINDOW_BYTES.into())
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER_BYTES))
        .datagram_send_buffer_size(DATAGRAM_BUFFER_BYTES)
        // One whole frame is worth more than parts of several.
        .send_fairness(false)
        // Cubic takes every loss for a full link. The page and the referee already keep the queue short.
        .congestion_controller_factory(Arc::new(BbrConfig::default()));
    let crypto = QuicServerConfig::try_from(identity.speaking(&[web_transport_quinn::ALPN]))?;
    let mut config = ServerConfig::with_crypto(Arc::new(crypto));
    config.transport_config(Arc::new(transport)).max_incoming(1024).incoming_buffer_size_total(4 << 20);
    Ok(config)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_runners_own_certificate_is_replaced_before_it_expires() {
        let port = Port::open(Sockets::bind(([127, 0, 0, 1], 0).into()).unwrap(), None).unwrap();
        let hash = |age| port.offer(SystemTime::now() + age).unwrap()["certificate_sha256"].clone();
        let first = hash(Identity::FRESH / 100);
        assert_eq!(hash(Identity::FRESH / 2), first);
        assert_ne!(hash(Identity::FRESH), first);
    }
}
