//! A deployment's address, and a stream of bytes to it.

use std::sync::Arc;

use anyhow::{Context, Result};
use http::Uri;
use rustls::pki_types::ServerName;
use serde::Serialize;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Http,
    Socket,
}

/// What a transport turns out to be. As in a browser, posts use HTTP/2 where TLS offers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http1,
    Http2,
    WebSocket,
}

impl Protocol {
    /// How many requests the page keeps under way at most.
    pub fn lanes(self) -> usize {
        match self {
            Self::Http1 => 6,
            Self::Http2 => 18,
            Self::WebSocket => 32,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Http1 => "HTTP/1.1",
            Self::Http2 => "HTTP/2",
            Self::WebSocket => "WebSocket",
        }
    }
}

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub struct Target {
    /// Of the transport's route.
    pub uri: Uri,
    transport: Transport,
    host: String,
    port: u16,
    tls: Option<(TlsConnector, ServerName<'static>)>,
}

impl Target {
    pub fn new(url: &str, transport: Transport) -> Result<Self> {
        let (uri, protocols): (Uri, &[&str]) = match transport {
            Transport::Http => (format!("{url}/v1/step").parse()?, &["h2", "http/1.1"]),
            Transport::Socket => {
                (format!("{}/v1/steps", url.replacen("http", "ws", 1)).parse()?, &["http/1.1"])
            }
        };
        let host = uri.host().context("the address has no host")?.trim_matches(['[', ']']).to_owned();
        let tls = match url.starts_with("https:") {
            true => Some((connector(protocols)?, ServerName::try_from(host.clone())?)),
            false => None,
        };
        let port = uri.port_u16().unwrap_or(if tls.is_some() { 443 } else { 80 });
        Ok(Self { uri, transport, host, port, tls })
    }

    pub async fn connect(&self) -> std::io::Result<(Box<dyn Stream>, Protocol)> {
        let stream = TcpStream::connect((&*self.host, self.port)).await?;
        stream.set_nodelay(true)?;
        let usual = if self.transport == Transport::Socket { Protocol::WebSocket } else { Protocol::Http1 };
        let Some((connector, name)) = &self.tls else { return Ok((Box::new(stream), usual)) };
        let stream = connector.connect(name.clone(), stream).await?;
        let protocol =
            if stream.get_ref().1.alpn_protocol() == Some(b"h2") { Protocol::Http2 } else { usual };
        Ok((Box::new(stream), protocol))
    }
}

/// It trusts the system's authorities, or those in SSL_CERT_FILE.
fn connector(protocols: &[&str]) -> Result<TlsConnector> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[expect(deprecated, reason = "the other provider takes minutes to build, and a probe sends no secret")]
    let config =
        rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let mut config =
        config.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth();
    config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().into()).collect();
    Ok(Arc::new(config).into())
}
