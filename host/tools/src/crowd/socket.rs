//! Steps over a WebSocket, as docs/wire.md has them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use http::Uri;
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::answer::{Answer, Failure, MAX_REPLY_BYTES};
use super::target::Stream;

const CLOSED: &str = "the socket closed";

type Asker = oneshot::Sender<Result<Answer, Failure>>;

/// It is closed when its last copy is dropped.
#[derive(Clone)]
pub struct Socket(mpsc::Sender<(Bytes, Asker)>);

impl Socket {
    pub async fn open(uri: &Uri, stream: Box<dyn Stream>) -> Result<Self, Failure> {
        let config =
            WebSocketConfig::default().max_message_size(Some(MAX_REPLY_BYTES)).read_buffer_size(32 << 10);
        match tokio_tungstenite::client_async_with_config(uri, stream, Some(config)).await {
            Ok((socket, _)) => {
                let (sender, requests) = mpsc::channel(1);
                tokio::spawn(carry(socket, requests));
                Ok(Self(sender))
            }
            Err(Error::Http(refusal)) => {
                let Failure { cause, detail } = Failure::refusal(
                    refusal.status().as_u16(),
                    refusal.body().as_deref().unwrap_or_default(),
                );
                Err(Failure::new(cause, format_args!("no WebSocket at {}: {detail}", uri.path())))
            }
            Err(error) => Err(Failure::connecting(error)),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    pub async fn step(&self, request: Bytes) -> Result<Answer, Failure> {
        let (asker, answer) = oneshot::channel();
        self.0.send((request, asker)).await.map_err(|_| Failure::broken(CLOSED))?;
        answer.await.map_err(|_| Failure::broken(CLOSED))?
    }
}

async fn carry(socket: WebSocketStream<Box<dyn Stream>>, mut requests: mpsc::Receiver<(Bytes, Asker)>) {
    let (mut outgoing, mut incoming) = socket.split();
    let askers = Mutex::new(HashMap::<u32, Asker>::new());
    let waiting = || askers.lock().unwrap_or_else(PoisonError::into_inner);
    let write = async {
        let mut id = 0_u32;
        while let Some((request, asker)) = requests.recv().await {
            id += 1;
            waiting().retain(|_, asker| !asker.is_closed());
            waiting().insert(id, asker);
            outgoing.send(Message::binary([&id.to_le_bytes()[..], &request].concat())).await?;
        }
        outgoing.close().await.map(|()| Failure::broken(CLOSED))
    };
    let read = async {
        while let Some(message) = incoming.next().await {
            match message? {
                Message::Binary(message) => {
                    let Some((id, answer)) = parse(&message) else {
                        return Ok(Failure::broken("a message is too short to be an answer"));
                    };
                    waiting().remove(&id).map(|asker| asker.send(Ok(answer)));
                }
                Message::Close(Some(frame)) => {
                    return Ok(Failure::broken(format_args!("{CLOSED} with {}", frame.code)));
                }
                _ => (),
            }
        }
        Ok::<_, Error>(Failure::broken(CLOSED))
    };
    let end = tokio::select! { end = write => end, end = read => end }.unwrap_or_else(Failure::broken);
    waiting().drain().for_each(|(_, asker)| drop(asker.send(Err(end.clone()))));
}

fn parse(message: &Bytes) -> Option<(u32, Answer)> {
    let (id, rest) = message.split_first_chunk()?;
    let (status, body) = rest.split_first_chunk()?;
    let status = u16::from_le_bytes(*status);
    let answer =
        Answer { status, body: message.slice_ref(body), function_time: None, is_put_off: status == 503 };
    Some((u32::from_le_bytes(*id), answer))
}
