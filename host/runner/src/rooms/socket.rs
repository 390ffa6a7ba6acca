//! The task that carries one WebSocket's messages to and from its room.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use http::{Request, Response};
use hyper::body::Incoming;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use room::protocol::{ClientMessage, Frame, Request as RoomRequest};
use room::{MAX_MESSAGE_BYTES, PONG_TIMEOUT};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};

use super::Shared;
use super::relay::{Event, Place};
use crate::client::{Client, FAREWELL};
use crate::fragments;
use crate::metrics::Counted;

type Socket = WebSocketStream<TokioIo<Upgraded>>;

/// Answers a handshake, and serves the socket once that answer has gone out.
pub fn accept(
    request: &mut Request<Incoming>,
    room: Option<mpsc::Sender<Event>>,
    shared: &Arc<Shared>,
    client: Client,
) -> Result<Response<Bytes>, Box<tungstenite::Error>> {
    let response = create_response_with_body(request, Bytes::new)?;
    let (upgrade, shared) = (hyper::upgrade::on(request), shared.clone());
    shared.runtime.clone().spawn(async move {
        // It holds a place of its address.
        let _client = client;
        let Ok(Ok(stream)) = timeout(PONG_TIMEOUT, upgrade).await else { return };
        // One byte more than a room takes, so that a message just too long is told why.
        let limit = Some(MAX_MESSAGE_BYTES + 1);
        let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
        let config = config.read_buffer_size(512).write_buffer_size(4096);
        let mut socket = Socket::from_raw_socket(TokioIo::new(stream), Role::Server, Some(config)).await;
        let _counted = Counted::new(&shared.metrics.room_sockets);
        let last_word = match Place::take(room).await {
            None => shared.no_such_room(),
            Some(mut place) => {
                exchange(&mut socket, &mut place).await;
                place.give_up().await;
                None
            }
        };
        // Whatever goes wrong from here, the socket is dropped all the same.
        let _ = timeout(FAREWELL, part(socket, last_word)).await;
    });
    Ok(response)
}

async fn exchange(socket: &mut Socket, place: &mut Place) -> Option<()> {
    loop {
        tokio::select! {
            biased;
            frame = place.outgoing.recv() => {
                timeout(PONG_TIMEOUT, write(socket, frame?, &mut place.outgoing)).await.ok()??;
            }
            message = socket.next() => {
                let frame = match message?.ok()? {
                    Message::Text(text) => Frame::Text(text.as_str().into()),
                    Message::Binary(bytes) => Frame::Binary(bytes.into()),
                    Message::Close(_) => return None,
                    // The room ignores this, but counts it: pings must not escape the limit on messages.
                    _ => ClientMessage::Request(RoomRequest::Unknown).encode(),
                };
                place.pass_on(frame).await;
            }
        }
    }
}

/// All that waits goes out in one write, so that a runner that has fallen behind catches up cheaply.
async fn write(socket: &mut Socket, first: Frame, waiting: &mut mpsc::Receiver<Frame>) -> Option<()> {
    let mut next = Some(first);
    while let Some(frame) = next {
        feed(socket, frame).await?;
        next = waiting.try_recv().ok();
    }
    socket.flush().await.ok()
}

/// Reads on until the client closes too. Unread bytes would reset the connection, and lose the goodbye.
async fn part(mut socket: Socket, last_word: Option<Frame>) -> Option<()> {
    if let Some(frame) = last_word {
        feed(&mut socket, frame).await?;
    }
    SinkExt::close(&mut socket).await.ok()?;
    loop {
        socket.next().await?.ok()?;
    }
}

async fn feed(socket: &mut Socket, frame: Frame) -> Option<()> {
    match frame {
        Frame::Text(text) => socket.feed(Message::text(text)).await.ok(),
        Frame::Binary(bytes) => fragments::feed(socket, &[], bytes.into()).await,
    }
}
