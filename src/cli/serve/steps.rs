//! `/v1/steps`: whole steps over one WebSocket, each answered as its POST would be. docs/wire.md has the messages.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::stream::FuturesOrdered;
use futures_util::{SinkExt, Stream, StreamExt};
use http::{HeaderMap, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};

use super::FAREWELL;
use super::refusal::{self, Refusal};
use super::routes::{Client, Routes};

pub const ROUTE: &str = "/v1/steps";
const ID_BYTES: usize = 4;
/// Steps of one connection that may be under way. Further ones wait unread.
pub const AT_ONCE: usize = 32;

/// Answers a handshake, and serves the socket once that answer has gone out.
pub fn accept(
    routes: &Arc<Routes>,
    mut request: Request<Incoming>,
    client: &Client,
) -> Result<Response<Bytes>, Refusal> {
    let response = create_response_with_body(&request, Bytes::new)
        .map_err(|error| Refusal::Handshake(error.to_string()))?;
    let own = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    if !may_call(request.headers(), own, &routes.settings.cors) {
        return Err(Refusal::Origin);
    }
    let (upgrade, routes, client) = (hyper::upgrade::on(&mut request), routes.clone(), client.clone());
    tokio::spawn(async move {
        if let Ok(Ok(connection)) = timeout(routes.bodies.patience, upgrade).await {
            serve(connection, routes, client).await;
        }
    });
    Ok(response)
}

/// A browser lets any page open a socket to anywhere, so the rule that it keeps for a POST is kept here.
pub fn may_call(headers: &HeaderMap, own_host: Option<&str>, allowed: &[String]) -> bool {
    let Some(origin) = headers.get(header::ORIGIN) else { return true };
    let host = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
    host.is_some() && host == own_host || refusal::reader(headers, allowed).is_some()
}

async fn serve(connection: Upgraded, routes: Arc<Routes>, client: Client) -> Option<()> {
    let (reader, writer) = tokio::io::split(TokioIo::new(connection));
    let unfinished = Arc::new(AtomicUsize::new(0));
    let reader = Metered { reader, routes: routes.clone(), unfinished: unfinished.clone(), charge: None };
    let limit = Some(routes.settings.limits.body_bytes as usize + ID_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let config = config.read_buffer_size(8 << 10).write_buffer_size(0);
    let mut socket =
        WebSocketStream::from_raw_socket(tokio::io::join(reader, writer), Role::Server, Some(config)).await;

    // Each step is a task of its own, so that a client that does not read holds up no worker. They are answered in
    // order, as TCP would deliver them anyway.
    let mut answers = FuturesOrdered::<JoinHandle<Bytes>>::new();
    let mut closing = client.closing.clone();
    let code = loop {
        tokio::select! {
            Some(answer) = answers.next() => socket.send(Message::Binary(answer.ok()?)).await.ok()?,
            message = receive(&mut socket), if answers.len() < AT_ONCE => match message {
                Ok(message) => {
                    unfinished.store(0, Relaxed);
                    answers.push_back(tokio::spawn(answer(routes.clone(), client.clone(), message)));
                }
                Err(code) => break code,
            },
            () = sleep(routes.bodies.patience), if answers.is_empty() => break CloseCode::Normal,
            _ = closing.changed() => break CloseCode::Away,
        }
    };
    while let Some(answer) = answers.next().await {
        socket.send(Message::Binary(answer.ok()?)).await.ok()?;
    }
    let parting = async {
        socket.close(Some(CloseFrame { code, reason: "".into() })).await.ok()?;
        // Unread bytes would reset the connection, and lose the code.
        while socket.next().await?.is_ok() {}
        Some(())
    };
    timeout(FAREWELL, parting).await.ok()?
}

/// The next step, or the code to close with.
async fn receive(
    incoming: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
) -> Result<Bytes, CloseCode> {
    loop {
        return match incoming.next().await {
            Some(Ok(Message::Binary(message))) if message.len() >= ID_BYTES => Ok(message),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
            Some(Ok(Message::Binary(_) | Message::Text(_))) => Err(CloseCode::Unsupported),
            Some(Err(tungstenite::Error::Capacity(_))) => Err(CloseCode::Size),
            Some(Err(tungstenite::Error::Io(error))) if error.kind() == io::ErrorKind::OutOfMemory => {
                Err(CloseCode::Again)
            }
            _ => Err(CloseCode::Normal),
        };
    }
}

async fn answer(routes: Arc<Routes>, client: Client, message: Bytes) -> Bytes {
    let (id, body) = message.split_at(ID_BYTES);
    let (status, reply) = routes.step(routes.bodies.hold(body.to_vec()), &client).await;
    let framed = |status: StatusCode, body: &[u8]| [id, &status.as_u16().to_le_bytes(), body].concat();
    routes.bodies.hold(framed(status, &reply)).unwrap_or_else(|refusal| {
        let response = routes.refuse(&refusal, &client, None);
        framed(response.status(), response.body()).into()
    })
}

/// Charges a socket's read buffer to the budget for bodies. The buffer never shrinks, and so nor does the charge.
struct Metered<R> {
    reader: R,
    routes: Arc<Routes>,
    /// The bytes that were read since the last whole message.
    unfinished: Arc<AtomicUsize>,
    charge: Option<OwnedSemaphorePermit>,
}

impl<R: AsyncRead + Unpin> AsyncRead for Metered<R> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let Self { reader, routes, unfinished, charge } = &mut *self;
        let before = buffer.filled().len();
        ready!(Pin::new(reader).poll_read(cx, buffer))?;
        let read = buffer.filled().len() - before;
        let charged = routes.bodies.charge(unfinished.fetch_add(read, Relaxed) + read, charge);
        Poll::Ready(charged.map_err(|_| io::ErrorKind::OutOfMemory.into()))
    }
}
