//! The runner's certificates: the operator's, or one of its own that browsers accept by its hash.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use runtime::user_file;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, crypto};

use crate::config::TlsFiles;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A certificate and its key.
pub struct Identity(ServerConfig);

impl Identity {
    /// How long one from [`Identity::make`] may be offered. It is valid for as long again.
    pub const FRESH: Duration = DAY.saturating_mul(6);

    pub fn load(TlsFiles { chain: cert, key }: &TlsFiles) -> Result<Self> {
        let [certs_pem, key_pem] =
            [cert, key].map(|path| user_file::read(path).map(|pem| user_file::text(&pem)));
        let (cert, key) = (format!("--tls-cert {}", cert.display()), format!("--tls-key {}", key.display()));
        let chain = CertificateDer::pem_slice_iter(certs_pem?.as_bytes()).collect::<Result<Vec<_>, _>>();
        let chain = chain.with_context(|| format!("{cert} is damaged"))?;
        ensure!(!chain.is_empty(), "{cert} holds no certificate in PEM");
        let secret = PrivateKeyDer::from_pem_slice(key_pem?.as_bytes())
            .with_context(|| format!("{key} holds no unencrypted private key in PEM"))?;
        Self::new(chain, secret).with_context(|| format!("{cert} cannot be used with {key}"))
    }

    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds far sooner than aws-lc")]
    fn new(chain: Vec<CertificateDer<'static>>, key: PrivateKeyDer<'static>) -> Result<Self> {
        let versions = ServerConfig::builder_with_provider(Arc::new(crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()?;
        Ok(Self(versions.with_no_client_auth().with_single_cert(chain, key)?))
    }

    /// With its SHA-256. A browser takes such a certificate if it is ECDSA, and valid for at most two weeks.
    pub fn make(now: SystemTime) -> Result<(Self, Vec<u8>)> {
        let now = rcgen::date_time_ymd(1970, 1, 1) + now.duration_since(SystemTime::UNIX_EPOCH)?;
        let mut wish = rcgen::CertificateParams::new(["localhost".to_owned()])?;
        (wish.not_before, wish.not_after) = (now - DAY, now + 2 * Self::FRESH);
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let certificate = wish.self_signed(&key)?.der().clone();
        let hash = ring::digest::digest(&ring::digest::SHA256, &certificate).as_ref().to_vec();
        Ok((Self::new(vec![certificate], PrivateKeyDer::Pkcs8(key.serialize_der().into()))?, hash))
    }

    /// The `protocols` are named as in ALPN, the preferred one first.
    pub fn speaking(&self, protocols: &[&str]) -> Arc<ServerConfig> {
        let mut config = self.0.clone();
        config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().into()).collect();
        Arc::new(config)
    }
}
