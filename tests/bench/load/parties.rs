//! Rooms of four players, who run about and shoot.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use model::{Cmd, SEATS, TIC_RATE};
use room::protocol::{ClientMessage, Frame, Hello, News, Request, RoomMessage, Seen, VERSION};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval_at, sleep, sleep_until};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

const TIC: Duration = Duration::from_nanos(1_000_000_000 / TIC_RATE as u64);

pub struct Parties {
    players: JoinSet<Result<Vec<f64>>>,
    window: watch::Sender<Option<std::ops::Range<Instant>>>,
}

/// What the players got.
pub struct Heard {
    /// Of each tic, or in a refereed room each frame of the full size, in milliseconds and in order.
    pub delays: Vec<f64>,
    /// How many of those each player got in a second.
    pub rate: f64,
}

impl Heard {
    pub fn delay_at(&self, share: f64) -> f64 {
        self.delays
            .get((self.delays.len().saturating_sub(1) as f64 * share) as usize)
            .copied()
            .unwrap_or(f64::INFINITY)
    }
}

impl Parties {
    /// Rooms open one after another, over this time, so that their beats and checkpoints fall as they would by chance.
    pub async fn seat(port: u16, rooms: u32, refereed: bool, over: Duration) -> Result<Self> {
        let address = format!("127.0.0.1:{port}");
        let info = call(format!("http://{address}/v1/info"), None).await?;
        let maps = info["maps"].as_array().context("there are no maps")?;
        let game = info["game"]["identity"].as_str().context("there is no game")?;

        let opening = Instant::now();
        let mut random = fastrand::Rng::with_seed(1);
        let (window, mut players) = (watch::Sender::new(None), JoinSet::new());
        for number in 0..rooms {
            sleep_until(opening + over * number / rooms + TIC.mul_f64(random.f64())).await;
            let rules =
                json!({ "map": maps[number as usize % maps.len()], "skill": 4, "refereed": refereed });
            let room = call(format!("http://{address}/v1/rooms"), Some(rules)).await?;
            let url =
                format!("ws://{address}/v1/rooms/{}", room["id"].as_str().context("the room has no id")?);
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
                players.spawn(play(socket, random.fork(), window.subscribe()));
            }
        }
        sleep(Duration::from_secs(1)).await;

        Ok(Self { players, window })
    }

    /// Listens for this long, and leaves.
    pub async fn listen(self, span: Duration) -> Result<Heard> {
        let count = self.players.len();
        self.window.send_replace(Some(Instant::now()..Instant::now() + span));
        let mut delays = self.players.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
        delays.sort_by(f64::total_cmp);
        Ok(Heard { rate: delays.len() as f64 / count as f64 / span.as_secs_f64(), delays })
    }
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
    window: watch::Receiver<Option<std::ops::Range<Instant>>>,
) -> Result<Vec<f64>> {
    let began = Instant::now();
    let mut clock = interval_at(began + TIC.mul_f64(random.f64()), TIC);
    let (mut cmd, mut sent) = (Cmd::default(), 0_u16);
    let (mut offsets, mut earliest) = (Vec::new(), f64::INFINITY);
    // What a page holds before its first frame.
    let mut held = Some(frame_codec::Decoder::default().held());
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
                send(&mut socket, ClientMessage::Seen(Seen { serial, more: true, held: held.take() }))
                    .await?;
            }
            RoomMessage::Ping { nonce, .. } => send(&mut socket, ClientMessage::Pong { nonce }).await?,
            RoomMessage::News(News::Goodbye { detail, .. }) => bail!("the room said goodbye: {detail}"),
            _ => {}
        }
    }
    Ok(offsets.iter().map(|offset| offset - earliest).collect())
}
