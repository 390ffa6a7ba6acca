//! A deployment, asked one thing at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use http::Response;
use serde::Deserialize;
use serde_json::Value;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use wire::{Reply, Request, binary};

use crate::replies::{function_time, stated_cause};

/// Of `/v1/info`, what every release has.
#[derive(Deserialize)]
pub struct Info {
    pub version: String,
    pub game: Value,
    pub maps: Vec<String>,
    pub settings: Value,
}

pub struct Sample {
    pub latency: Duration,
    pub function: Option<Duration>,
    pub up: usize,
    pub down: usize,
}

pub struct Remote<'a> {
    pub url: &'a str,
    agent: ureq::Agent,
}

impl<'a> Remote<'a> {
    pub fn new(url: &'a str) -> Self {
        // The system's authorities, or those in SSL_CERT_FILE.
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        #[expect(
            deprecated,
            reason = "the other provider takes minutes to build, and a probe sends no secret"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let mut config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(30)));
        if ["//localhost", "//127.", "//[::1]"].iter().any(|host| url.contains(host)) {
            config = config.proxy(None);
        }
        Self { url, agent: config.build().into() }
    }

    pub fn info(&self) -> Result<(Info, Duration)> {
        let (response, time) = self.send("GET", "/v1/info", ())?;
        let info = serde_json::from_slice(response.body());
        Ok((info.with_context(|| format!("{} is not an edgedoom deployment: /v1/info", self.url))?, time))
    }

    pub fn step(&self, request: &Request) -> Result<(Reply, Sample)> {
        let body = binary::encode_request(request);
        let (response, latency) = self.send("POST", "/v1/step", body.as_slice())?;
        let function = function_time(response.headers());
        let sample = Sample { latency, function, up: body.len(), down: response.body().len() };
        Ok((binary::decode_reply(response.body())?, sample))
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        body: impl ureq::AsSendBody,
    ) -> Result<(Response<Vec<u8>>, Duration)> {
        let url = format!("{}{path}", self.url);
        let request =
            http::Request::builder().method(method).uri(&url).header("content-type", binary::MEDIA_TYPE);
        let started = Instant::now();
        let response = self.agent.run(request.body(body)?).and_then(|response| {
            let (head, mut body) = response.into_parts();
            Ok(Response::from_parts(head, body.read_to_vec()?))
        });
        let time = started.elapsed();
        let response = response.map_err(|error| anyhow!("cannot reach {url}: {error}"))?;
        if response.status().is_success() {
            return Ok((response, time));
        }
        let why = match (stated_cause(response.body()), response.headers().get("location")) {
            (Some(cause), _) => format!(": {cause}"),
            (_, Some(location)) => format!(", pointing to {location:?}"),
            _ => String::new(),
        };
        bail!("{url} answered {}{why}", response.status())
    }
}
