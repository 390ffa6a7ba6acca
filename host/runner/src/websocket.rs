//! `/v1/steps`: whole steps over one WebSocket, each answered as its POST would be. docs/wire.md has the messages.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::FuturesOrdered;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use http::{Request, Response};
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

use crate::client::{AT_ONCE, Client, FAREWELL, time_to_take};
use crate::fragments;
use crate::gateway::Gateway;
use crate::refusal::Refusal;

pub const ROUTE: &str = "/v1/steps";
const ID_BYTES: usize = 4;

/// A step's id and status, and its reply.
type Answer = (Vec<u8>, Bytes);

/// Answers a handshake, and serves the socket once that answer has gone out.
pub fn accept(
    gateway: &Arc<Gateway>,
    mut request: Request<Incoming>,
    client: &Client,
) -> Result<Response<Bytes>, Refusal> {
    let response = create_response_with_body(&request, Bytes::new)
        .map_err(|error| Refusal::Handshake(error.to_string()))?;
    gateway.check_origin(request.headers(), None)?;
    let (upgrade, gateway, client) = (hyper::upgrade::on(&mut request), gateway.clone(), client.clone());
    tokio::spawn(async move {
        if let Ok(Ok(connection)) = timeout(gateway.bodies.patience, upgrade).await {
            serve(connection, gateway, client).await;
        }
    });
    Ok(response)
}

async fn serve(connection: Upgraded, gateway: Arc<Gateway>, client: Client) -> Option<()> {
    let (reader, writer) = tokio::io::split(TokioIo::new(connection));
    let unfinished = Arc::new(AtomicUsize::new(0));
    let reader = Metered { reader, gateway: gateway.clone(), unfinished: unfinished.clone(), charge: None };
    let limit = Some(gateway.settings.limits.body_bytes as usize + ID_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let config = config.read_buffer_size(8 << 10).write_buffer_size(0);
    let mut socket =
        WebSocketStream::from_raw_socket(tokio::io::join(reader, writer), Role::Server, Some(config)).await;

    // Each step is a task of its own, so that a client that does not read holds up no worker. They are answered in
    // order, as TCP would deliver them anyway.
    let mut answers = FuturesOrdered::<JoinHandle<Answer>>::new();
    let (mut closing, patience) = (client.closing.clone(), gateway.bodies.patience);
    let code = loop {
        tokio::select! {
            Some(answer) = answers.next() => send(&mut socket, answer.ok()?, patience).await?,
            message = receive(&mut socket), if answers.len() < AT_ONCE => match message {
                Ok(message) => {
                    unfinished.store(0, Relaxed);
                    answers.push_back(tokio::spawn(answer(gateway.clone(), client.clone(), message)));
                }
                Err(code) => break code,
            },
            () = sleep(patience), if answers.is_empty() => break CloseCode::Normal,
            _ = closing.changed() => break CloseCode::Away,
        }
    };
    while let Some(answer) = answers.next().await {
        send(&mut socket, answer.ok()?, patience).await?;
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

async fn answer(gateway: Arc<Gateway>, client: Client, message: Bytes) -> Answer {
    let (id, body) = (message[..ID_BYTES].to_vec(), gateway.bodies.hold(message[ID_BYTES..].to_vec()));
    // Only the copy is charged to the budget.
    drop(message);
    let (status, reply) = gateway.step(body, &client).await;
    ([&id[..], &status.as_u16().to_le_bytes()].concat(), reply)
}

async fn send(
    socket: &mut (impl Sink<Message> + Unpin),
    (head, reply): Answer,
    patience: Duration,
) -> Option<()> {
    let time = time_to_take(reply.len(), patience);
    let delivery = async {
        fragments::feed(socket, &head, reply).await?;
        socket.flush().await.ok()
    };
    timeout(time, delivery).await.ok()?
}

/// Charges a socket's read buffer to the budget for bodies. The buffer never shrinks, and so nor does the charge.
struct Metered<R> {
    reader: R,
    gateway: Arc<Gateway>,
    /// The bytes that were read since the last whole message.
    unfinished: Arc<AtomicUsize>,
    charge: Option<OwnedSemaphorePermit>,
}

impl<R: AsyncRead + Unpin> AsyncRead for Metered<R> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let Self { reader, gateway, unfinished, charge } = &mut *self;
        let before = buffer.filled().len();
        ready!(Pin::new(reader).poll_read(cx, buffer))?;
        let read = buffer.filled().len() - before;
        let charged = gateway.bodies.charge(unfinished.fetch_add(read, Relaxed) + read, charge);
        Poll::Ready(charged.map_err(|_| io::ErrorKind::OutOfMemory.into()))
    }
}
