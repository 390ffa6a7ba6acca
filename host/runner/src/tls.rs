//! The runner's certificates: the operator's, or one of its own that browsers accept by its hash.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use runtime::{report, user_file};
use rustls::Error::InvalidCertificate;
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, RootCertStore, ServerConfig, crypto};

use crate::config::TlsFiles;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A certificate and its key.
pub struct Identity {
    config: ServerConfig,
    certificate: CertificateDer<'static>,
}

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
        let certificate = chain.first().context("there is no certificate")?.clone();
        Ok(Self { config: versions.with_no_client_auth().with_single_cert(chain, key)?, certificate })
    }

    /// Says so if browsers would refuse it for its dates.
    pub fn check_dates(&self) {
        let Ok(certificate) = ParsedCertificate::try_from(&self.certificate) else { return };
        // The dates are checked before the search for an issuer, which fails here.
        let (nobody, now) = (RootCertStore::empty(), UnixTime::now());
        let days = |from: UnixTime, to: UnixTime| to.as_secs().saturating_sub(from.as_secs()) / DAY.as_secs();
        let fault = match verify_server_cert_signed_by_trust_anchor(&certificate, &nobody, &[], now, &[]) {
            Err(InvalidCertificate(CertificateError::ExpiredContext { not_after, .. })) => {
                format!("expired {} days ago", days(not_after, now))
            }
            Err(InvalidCertificate(CertificateError::NotValidYetContext { not_before, .. })) => {
                format!("is not valid for another {} days", days(now, not_before))
            }
            _ => return,
        };
        report::error(format_args!(
            "the certificate of --tls-cert {fault}, so browsers refuse it; replace it and send SIGHUP"
        ));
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
        let mut config = self.config.clone();
        config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().into()).collect();
        Arc::new(config)
    }
}
