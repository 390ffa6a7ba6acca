//! A WebSocket copies each frame that it writes into a buffer that never shrinks. So a long message goes in several.

use bytes::Bytes;
use futures_util::{Sink, SinkExt};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

const FRAGMENT_BYTES: usize = 32 << 10;

/// Feeds the socket one binary message, which is `head` and then `body`. Its end may wait for a flush.
pub async fn feed(socket: &mut (impl Sink<Message> + Unpin), head: &[u8], mut body: Bytes) -> Option<()> {
    let mut take = || (body.split_to(body.len().min(FRAGMENT_BYTES)), body.is_empty());
    let (first, mut is_last) = take();
    let mut frame = Frame::message([head, &first].concat(), OpCode::Data(Data::Binary), is_last);
    while !is_last {
        socket.send(Message::Frame(frame)).await.ok()?;
        let next;
        (next, is_last) = take();
        frame = Frame::message(next, OpCode::Data(Data::Continue), is_last);
    }
    socket.feed(Message::Frame(frame)).await.ok()
}
