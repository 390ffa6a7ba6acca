//! HTTPS, and the limits of HTTP/2.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustix::process::Signal;
use rustls::pki_types::CertificateDer;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::webtransport::{session, step};
use super::{JSON, WALK, answer, assert_problem, parse};
use crate::game_data::Files;
use crate::support::{Server, edgedoom, eventually, freedoom1, refusal};

/// A certificate, and the paths of it and its key, as a Windows editor would save them.
fn certify(files: &Files, name: &str) -> (CertificateDer<'static>, [String; 2]) {
    certify_until(files, name, 4000)
}

fn certify_until(files: &Files, name: &str, year: i32) -> (CertificateDer<'static>, [String; 2]) {
    let mut wish = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    wish.not_after = rcgen::date_time_ymd(year, 1, 1);
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = wish.self_signed(&key).unwrap().der().clone();
    let parts = [("CERTIFICATE", certificate.to_vec()), ("PRIVATE KEY", key.serialize_der())];
    let paths = parts.map(|(label, der)| {
        let text = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, der);
        let pem = format!("\u{feff}-----BEGIN {label}-----\r\n{text}\r\n-----END {label}-----\r\n");
        files.put(&format!("{name} {label}.pem"), pem).to_str().unwrap().to_owned()
    });
    (certificate, paths)
}

struct Secure(Server, CertificateDer<'static>);

impl Secure {
    fn start(args: &[&str]) -> Self {
        let files = Files::new();
        let (certificate, [cert, key]) = certify(&files, "own");
        let server = Server::start(&[&["--tls-cert", &cert, "--tls-key", &key], args].concat());
        assert!(server.url.starts_with("https://"));
        Self(server, certificate)
    }

    async fn connect(&self, protocol: &str) -> TokioIo<TlsStream<TcpStream>> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(self.1.clone()).unwrap();
        let builder =
            rustls::ClientConfig::builder_with_provider(web_transport_quinn::crypto::default_provider());
        let mut config = builder
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        config.alpn_protocols = vec![protocol.into()];
        let stream = TcpStream::connect(self.0.address()).await.unwrap();
        let connecting =
            TlsConnector::from(Arc::new(config)).connect("127.0.0.1".try_into().unwrap(), stream);
        TokioIo::new(connecting.await.unwrap())
    }

    /// With the task that ends when the connection does. A reply stops after `window` bytes until it is read.
    async fn http2(&self, window: u32) -> (http2::SendRequest<Full<Bytes>>, JoinHandle<hyper::Result<()>>) {
        let mut builder = http2::Builder::new(TokioExecutor::new());
        let handshake = builder.initial_stream_window_size(window).handshake(self.connect("h2").await);
        let (sender, connection) = handshake.await.unwrap();
        (sender, tokio::spawn(connection))
    }

    fn get(&self, path: &str) -> Request<Full<Bytes>> {
        Request::get(format!("{}{path}", self.0.url)).body(Full::default()).unwrap()
    }

    fn post(&self, body: impl Into<Bytes>) -> Request<Full<Bytes>> {
        let head = Request::post(format!("{}/v1/step", self.0.url)).header("content-type", JSON);
        head.body(Full::new(body.into())).unwrap()
    }
}

async fn whole(response: hyper::Result<Response<hyper::body::Incoming>>) -> Response<Vec<u8>> {
    let (head, body) = response.unwrap().into_parts();
    Response::from_parts(head, body.collect().await.unwrap().to_bytes().into())
}

#[tokio::test]
async fn one_certificate_serves_http1_http2_and_webtransport() {
    let (server, expected) = (Secure::start(&[]), answer(freedoom1(), WALK));
    let (mut old, connection) = http1::handshake(server.connect("http/1.1").await).await.unwrap();
    tokio::spawn(connection);
    assert!(*whole(old.send_request(server.post(WALK)).await).await.body() == expected);

    let (mut new, _connection) = server.http2(1 << 20).await;
    assert!(*whole(new.send_request(server.post(WALK)).await).await.body() == expected);
    assert_problem(
        &whole(new.send_request(server.post(vec![b' '; 3 << 20])).await).await,
        413,
        "larger than",
    );
    let mut wordy = server.get("/healthz");
    wordy.headers_mut().insert("x-long", "x".repeat(40_000).parse().unwrap());
    assert_eq!(new.send_request(wordy).await.unwrap().status(), 431);

    let offer = parse(whole(new.send_request(server.get("/v1/webtransport")).await).await.body());
    assert_eq!(offer, serde_json::json!({ "port": null, "certificate_sha256": null }));
    let hash = ring::digest::digest(&ring::digest::SHA256, &server.1).as_ref().to_vec();
    let session = session(&server.0, hash, "/v1/steps", None).await.unwrap();
    assert_eq!(step(&session, b"nonsense").await.0, 400);
}

#[tokio::test]
async fn an_http2_connection_is_closed_if_it_is_idle_or_leaves_a_reply_untaken() {
    let server = Secure::start(&["--client-timeout", "1000"]);
    let (_sender, idle) = server.http2(1 << 20).await;
    let _ = idle.await.unwrap();

    let (mut sender, _connection) = server.http2(16).await;
    let untaken = sender.send_request(server.get("/v1/info")).await.unwrap();
    for asked in 0.. {
        assert!(asked < 600, "a client that went on asking kept its reply waiting");
        let Ok(response) = sender.send_request(server.get("/healthz")).await else { break };
        drop(response);
        sleep(Duration::from_millis(100)).await;
    }
    assert!(untaken.into_body().collect().await.is_err());
}

#[test]
fn a_certificate_that_cannot_be_used_is_named() {
    let files = Files::new();
    let [[cert, key], [_, other_key]] = ["one", "other"].map(|name| certify(&files, name).1);
    for (cert, key, cause) in [
        (&*key, &*key, "holds no certificate"),
        (&cert, &cert, "holds no unencrypted private key"),
        (&cert, &other_key, "cannot be used with --tls-key"),
        ("missing.pem", &key, "missing.pem"),
    ] {
        let said = refusal(edgedoom().args([
            "serve",
            "--addr",
            "127.0.0.1:0",
            "--tls-cert",
            cert,
            "--tls-key",
            key,
        ]));
        assert!(said.contains(cause), "{said}");
    }
}

#[tokio::test]
async fn an_expired_certificate_is_reported_and_sighup_reads_its_successor() {
    let files = Files::new();
    let (expired, [cert, key]) = certify_until(&files, "own", 2020);
    let mut server = Secure(Server::start(&["--tls-cert", &cert, "--tls-key", &key]), expired);
    let hang_up = |server: &Server, answer: &str| {
        server.signal(Signal::HUP);
        eventually(answer, || server.log().contains(answer));
    };
    assert!(server.0.log().contains("--tls-cert expired"), "{}", server.0.log());

    server.1 = certify(&files, "own").0;
    hang_up(&server.0, "read the certificate again");
    std::fs::write(&key, "half written").unwrap();
    hang_up(&server.0, "keeping the certificate from before");
    let (mut sender, _connection) = server.http2(1 << 20).await;
    assert_eq!(sender.send_request(server.get("/healthz")).await.unwrap().status(), 200);
    let hash = ring::digest::digest(&ring::digest::SHA256, &server.1).as_ref().to_vec();
    assert!(session(&server.0, hash, "/v1/steps", None).await.is_ok());
    assert_eq!(server.0.log().matches("expired").count(), 1);

    let plain = Server::start(&[]);
    hang_up(&plain, "no certificate to read");
    assert_eq!(plain.get("/healthz").status(), 200);
}
