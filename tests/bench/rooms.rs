//! `make bench-rooms`: how late the runner's beats are when it is full of rooms. docs/rooms.md has the method.

mod room_traffic;
#[allow(dead_code, reason = "shared with the load generator, which uses the rest")]
#[path = "load/server.rs"]
mod server;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Parser, value_parser};
use futures_util::{SinkExt, StreamExt};
use model::{Cmd, SEATS, TIC_RATE};
use room::protocol::{ClientMessage, Frame, Hello, News, Request, RoomMessage, Seen, VERSION};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval_at, sleep, sleep_until};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::server::Server;

const TIC: Duration = Duration::from_nanos(1_000_000_000 / TIC_RATE as u64);
/// Rooms open one after another, so that their beats and checkpoints fall as they would by chance.
const OPENING: Duration = Duration::from_secs(6);
const LATE_MS: f64 = 10.0;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=1000))]
    rooms: u32,
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u64).range(1..=600))]
    seconds: u64,
    /// Make the rooms refereed, and count their frames
    #[arg(long)]
    refereed: bool,
    #[arg(long, default_value = "target/release/edgedoom")]
    edgedoom: PathBuf,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Args { rooms, seconds, refereed, edgedoom } = Args::parse();
    println!("room_bytes_per_s: {:.0}", room_traffic::bytes_per_second()?);
    let server = Server::runner(&edgedoom, &["--instances", "reuse", "--max-rooms", &rooms.to_string()])?;
    let address = format!("127.0.0.1:{}", server.port);
    let info = call(format!("http://{address}/v1/info"), None).await?;
    let maps = info["maps"].as_array().context("there are no maps")?;
    let game = info["game"]["identity"].as_str().context("there is no game")?;

    let opening = Instant::now();
    let mut random = fastrand::Rng::with_seed(1);
    let (begin, mut players) = (tokio::sync::watch::Sender::new(None), JoinSet::new());
    for number in 0..rooms {
        sleep_until(opening + OPENING * number / rooms + TIC.mul_f64(random.f64())).await;
        let rules = json!({ "map": maps[number as usize % maps.len()], "skill": 4, "refereed": refereed });
        let room = call(format!("http://{address}/v1/rooms"), Some(rules)).await?;
        let url = format!("ws://{address}/v1/rooms/{}", room["id"].as_str().context("the room has no id")?);
        for _ in 0..SEATS {
            let stream = TcpStream::connect(&address).await?;
            stream.set_nodelay(true)?;
            let config = WebSocketConfig::default().read_buffer_size(1024);
            let mut socket = client_async_with_config(&url, stream, Some(config)).await?.0;
            let hello = Hello {
                version: VERSION,
                game: game.into(),
                views: Some(Default::default()),
                ..Hello::default()
            };
            send(&mut socket, ClientMessage::Request(Request::Hello(hello))).await?;
            // The lobby refuses an address that has many rooms with nobody in them yet.
            socket.next().await.context("the room sent no welcome")??;
            players.spawn(play(socket, random.fork(), begin.subscribe()));
        }
    }
    sleep(Duration::from_secs(1)).await;

    let span = Duration::from_secs(seconds);
    let counts =
        || ["edgedoom_room_beats_total", "edgedoom_room_late_beats_total"].map(|name| server.metric(name));
    let ([beats_before, late_before], busy_before) = (counts(), server.busy()?);
    begin.send_replace(Some(Instant::now()..Instant::now() + span));
    let mut delays = players.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
    let ([beats, late], busy) = (counts(), server.busy()? - busy_before);

    delays.sort_by(f64::total_cmp);
    let at = |share: f64| delays[((delays.len() - 1) as f64 * share) as usize];
    let on_time = delays.partition_point(|&delay| delay < LATE_MS) as f64 / delays.len() as f64;
    let sent_on_time = 1.0 - (late? - late_before?) / (beats? - beats_before?);
    let rate = delays.len() as f64 / f64::from(rooms) / SEATS as f64 / seconds as f64;
    let unit = if refereed { "frames of 320 by 200" } else { "tics" };
    println!("{rooms} rooms of {SEATS} players for {seconds} s: {rate:.1} {unit} a second for each");
    println!("late by, in ms: median {:.2}, 99th percentile {:.2}, most {:.2}", at(0.5), at(0.99), at(1.0));
    println!(
        "under {LATE_MS} ms late: {:.2}% as received, {:.2}% as sent",
        100.0 * on_time,
        100.0 * sent_on_time
    );
    println!("the runner: {:.2} cores, {:.0} MiB", busy.div_duration_f64(span), server.memory("RssAnon")?);
    Ok(())
}

async fn call(url: String, body: Option<Value>) -> Result<Value> {
    let call = move || {
        let client = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        let mut response = match body {
            Some(body) => client.post(url).send(body.to_string())?,
            None => client.get(url).call()?,
        };
        Ok(serde_json::from_slice(&response.body_mut().read_to_vec()?)?)
    };
    tokio::task::spawn_blocking(call).await?
}

async fn send(socket: &mut WebSocketStream<TcpStream>, message: ClientMessage) -> Result<()> {
    let message = match message.encode() {
        Frame::Text(text) => Message::text(text),
        Frame::Binary(bytes) => Message::binary(bytes),
    };
    Ok(socket.send(message).await?)
}

/// Runs about and shoots. Gives how late each tic within `window` came, in milliseconds, against the
/// earliest 35 Hz schedule that any of its tics kept.
async fn play(
    mut socket: WebSocketStream<TcpStream>,
    mut random: fastrand::Rng,
    window: tokio::sync::watch::Receiver<Option<std::ops::Range<Instant>>>,
) -> Result<Vec<f64>> {
    let began = Instant::now();
    let mut clock = interval_at(began + TIC.mul_f64(random.f64()), TIC);
    let (mut cmd, mut sent) = (Cmd::default(), 0_u16);
    let (mut offsets, mut earliest) = (Vec::new(), f64::INFINITY);
    while window.borrow().as_ref().is_none_or(|window| Instant::now() < window.end) {
        let message = tokio::select! {
            biased;
            message = socket.next() => message.context("the room closed a connection")??,
            _ = clock.tick() => {
                if random.u8(..12) == 0 {
                    (cmd.forward, cmd.side, cmd.buttons) = (random.i8(-1..=2) * 25, random.i8(-1..=1) * 40, random.u8(..4));
                }
                cmd.turn = random.i16(-60..=80) * 8;
                send(&mut socket, ClientMessage::Input { first: sent, cmds: vec![cmd] }).await?;
                sent = sent.wrapping_add(1);
                continue;
            }
        };
        let frame = match message {
            Message::Text(text) => Frame::Text(text.as_str().into()),
            Message::Close(_) => {
                bail!("the runner dropped a player who fell behind: the machine is overloaded")
            }
            other => Frame::Binary(other.into_data().into()),
        };
        let mut note = |tic: u32| {
            let offset = (began.elapsed().as_secs_f64() - f64::from(tic) / f64::from(TIC_RATE)) * 1e3;
            earliest = earliest.min(offset);
            offsets.extend(window.borrow().is_some().then_some(offset));
        };
        match RoomMessage::decode(&frame)? {
            RoomMessage::Tics { first, beats, .. } => (first..first + beats.len() as u32).for_each(note),
            RoomMessage::View { serial, reply, .. } => {
                let outcome = wire::binary::decode_reply(&reply)?.outcome;
                if outcome.size == Default::default() {
                    note(outcome.tic);
                }
                send(&mut socket, ClientMessage::Seen(Seen { serial, more: true, held: None })).await?;
            }
            RoomMessage::Ping { nonce, .. } => send(&mut socket, ClientMessage::Pong { nonce }).await?,
            RoomMessage::News(News::Goodbye { detail, .. }) => bail!("the room said goodbye: {detail}"),
            _ => {}
        }
    }
    Ok(offsets.iter().map(|offset| offset - earliest).collect())
}
