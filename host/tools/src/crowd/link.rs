//! One player's connections. As in a browser, they are opened when they are needed and kept for the next request.

use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::sync::Mutex;

use super::answer::{Answer, Failure, MAX_REPLY_BYTES, patiently};
use super::socket::Socket;
use super::target::{Protocol, Target};
use crate::replies::function_time;

pub struct Link {
    target: Arc<Target>,
    pub protocol: Protocol,
    /// Those that can take a request.
    free: Mutex<Vec<Connection>>,
}

impl Link {
    pub async fn open(target: Arc<Target>) -> Result<Self, Failure> {
        let (connection, protocol) = patiently(Connection::open(&target)).await?;
        Ok(Self { target, protocol, free: Mutex::new(vec![connection]) })
    }

    /// Another player's. If it cannot be opened now, that player's first step tries again, and counts the failure.
    pub async fn another(&self) -> Self {
        let unopened =
            |_| Self { target: self.target.clone(), protocol: self.protocol, free: Mutex::default() };
        Self::open(self.target.clone()).await.unwrap_or_else(unopened)
    }

    pub async fn step(&self, request: Bytes) -> Result<Answer, Failure> {
        let uri = &self.target.uri;
        let post = Request::post(uri).header(header::CONTENT_TYPE, wire::binary::MEDIA_TYPE);
        let finish =
            |post: http::request::Builder| post.body(Full::new(request.clone())).map_err(Failure::broken);
        match self.connection().await? {
            Connection::Socket(socket) => socket.step(request).await,
            Connection::Http2(mut sender) => read(sender.send_request(finish(post)?).await).await,
            Connection::Http1(mut sender) => {
                let post =
                    post.uri(uri.path()).header(header::HOST, uri.authority().map_or("", |it| it.as_str()));
                sender.ready().await.map_err(Failure::broken)?;
                let answer = read(sender.send_request(finish(post)?).await).await?;
                // Not if the server has said that it closes this one.
                if sender.ready().await.is_ok() {
                    self.free.lock().await.push(Connection::Http1(sender));
                }
                Ok(answer)
            }
        }
    }

    async fn connection(&self) -> Result<Connection, Failure> {
        let mut free = self.free.lock().await;
        free.retain(|connection| !connection.is_closed());
        let connection = match free.pop() {
            Some(connection) => connection,
            None if self.protocol == Protocol::Http1 => {
                drop(free);
                return Ok(Connection::open(&self.target).await?.0);
            }
            // The other requests wait, to share it.
            None => Connection::open(&self.target).await?.0,
        };
        free.extend(connection.share());
        Ok(connection)
    }
}

async fn read(response: hyper::Result<Response<Incoming>>) -> Result<Answer, Failure> {
    let (head, body) = response.map_err(Failure::broken)?.into_parts();
    Ok(Answer {
        status: head.status.as_u16(),
        body: Limited::new(body, MAX_REPLY_BYTES).collect().await.map_err(Failure::broken)?.to_bytes(),
        function_time: function_time(&head.headers),
        is_put_off: head.status == 503 && head.headers.contains_key(header::RETRY_AFTER),
    })
}

enum Connection {
    Http1(http1::SendRequest<Full<Bytes>>),
    Http2(http2::SendRequest<Full<Bytes>>),
    Socket(Socket),
}

impl Connection {
    async fn open(target: &Target) -> Result<(Self, Protocol), Failure> {
        let (stream, protocol) = target.connect().await.map_err(Failure::connecting)?;
        let connection = match protocol {
            Protocol::WebSocket => Self::Socket(Socket::open(&target.uri, stream).await?),
            Protocol::Http1 => {
                let (sender, driver) =
                    http1::handshake(TokioIo::new(stream)).await.map_err(Failure::connecting)?;
                tokio::spawn(driver);
                Self::Http1(sender)
            }
            Protocol::Http2 => {
                let handshake = http2::handshake(TokioExecutor::new(), TokioIo::new(stream));
                let (sender, driver) = handshake.await.map_err(Failure::connecting)?;
                tokio::spawn(driver);
                Self::Http2(sender)
            }
        };
        Ok((connection, protocol))
    }

    fn is_closed(&self) -> bool {
        match self {
            Self::Http1(sender) => sender.is_closed(),
            Self::Http2(sender) => sender.is_closed(),
            Self::Socket(socket) => socket.is_closed(),
        }
    }

    /// A copy, if it carries many requests at once.
    fn share(&self) -> Option<Self> {
        match self {
            Self::Http1(_) => None,
            Self::Http2(sender) => Some(Self::Http2(sender.clone())),
            Self::Socket(socket) => Some(Self::Socket(socket.clone())),
        }
    }
}
