//! The largest replies, over sockets that stay open after them.

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, StreamExt};
use model::{NewGame, Observe, Screen, Start, Step};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use wire::{Encoding, Request, binary};
use xxhash_rust::xxh3::xxh3_64;

use crate::workload::{self, Exchange};

pub const SOCKETS: usize = 60;

/// 1920 by 1200, with depth and labels.
pub fn exchange() -> Result<Exchange> {
    let step = Step {
        start: Start::New(NewGame::default()),
        screen: Screen { width: 1920, height: 1200, ..Screen::default() },
        observe: Observe { depth: true, labels: true, ..Observe::NOTHING },
        ..Step::default()
    };
    let mut instance = edgedoom::Game::load(&Default::default())?.instance()?;
    let request = binary::encode_request(&Request::new(step, Encoding::Indexed));
    let (exchange, _) = workload::answer(&mut instance, request)?;
    ensure!(exchange.status == 200, "the large frame is refused");
    Ok(exchange)
}

/// Each socket reads one reply, and all are closed at the end. Gives how many were served and not told to retry.
pub async fn read(port: u16, exchange: &Exchange, at_once: usize) -> Result<usize> {
    let one = async || {
        let stream = TcpStream::connect(("127.0.0.1", port)).await?;
        let (mut socket, _) = tokio_tungstenite::client_async("ws://127.0.0.1/v1/steps", stream).await?;
        socket.send(Message::binary([&[0; 4], &exchange.request[..]].concat())).await?;
        let answer = socket.next().await.context("a socket closed")??.into_data();
        let (head, reply) = answer.split_at_checked(6).context("an answer is cut short")?;
        let is_served = head[4..] != 503_u16.to_le_bytes();
        ensure!(
            !is_served || xxh3_64(reply) == exchange.reply_hash,
            "a large reply differs from the library's"
        );
        Ok((socket, is_served))
    };
    let mut sockets = Vec::new();
    while sockets.len() < SOCKETS {
        sockets.extend(futures_util::future::try_join_all((0..at_once).map(|_| one())).await?);
    }
    Ok(sockets.iter().filter(|(_, is_served)| *is_served).count())
}
