//! The runner as a host of rooms: the lobby's routes, and a task for each room and each WebSocket.

mod checkpoints;
mod relay;
mod socket;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use clap::value_parser;
use http::{Request, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use room::{Answer, Call, Entropy, Host, Lobby, MAX_MESSAGE_BYTES, RoomId, Time};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout};

use self::checkpoints::Checkpoints;
use self::relay::Event;
use crate::Game;

const ROUTE: &str = "/v1/rooms";

#[derive(clap::Args)]
#[group(id = "room-limits")]
#[command(next_help_heading = "Limits")]
pub struct Options {
    /// Multiplayer rooms at once; 0 turns them off
    #[arg(long, value_name = "N", default_value_t = room::DEFAULT_MAX_ROOMS)]
    pub max_rooms: u32,
    /// How long a room waits for a player before it ends
    #[arg(long, value_name = "SECONDS", default_value_t = room::DEFAULT_LINGER_SECONDS, value_parser = value_parser!(u32).range(1..))]
    room_linger: u32,
}

#[derive(Clone)]
pub struct Rooms(Arc<Shared>);

struct Shared {
    host: Host,
    /// How long a client may take to send a body.
    patience: Duration,
    directory: Mutex<Directory>,
    checkpoints: Checkpoints,
    /// Where rooms and their sockets run. It must run no frames, which would make beats late.
    runtime: Handle,
    started: Instant,
    sockets: AtomicU64,
    beats: AtomicU64,
    late_beats: AtomicU64,
}

#[derive(Default)]
struct Directory {
    lobby: Lobby,
    open: HashMap<RoomId, mpsc::Sender<Event>>,
}

impl Rooms {
    /// Rooms run in the runtime that this is called in.
    pub fn new(game: &Game, options: &Options, patience: Duration) -> Result<Self> {
        let info = game.instance()?.call(&Request::get("/v1/info").body([])?)?;
        let info: serde_json::Value = serde_json::from_slice(info.body())?;
        let host = Host {
            game: info["game"]["identity"].as_str().context("/v1/info names no game")?.into(),
            maps: serde_json::from_value(info["maps"].clone())?,
            step_tics: serde_json::from_value(info["limits"]["tics"].clone())?,
            max_rooms: options.max_rooms,
            linger_seconds: options.room_linger,
        };
        Ok(Self(Arc::new(Shared {
            host,
            patience,
            directory: Mutex::default(),
            checkpoints: Checkpoints::new(game.clone()),
            runtime: Handle::current(),
            started: Instant::now(),
            sockets: AtomicU64::new(0),
            beats: AtomicU64::new(0),
            late_beats: AtomicU64::new(0),
        })))
    }

    pub fn claims(path: &str) -> bool {
        path.strip_prefix(ROUTE).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub async fn respond(&self, mut request: Request<Incoming>, peer: SocketAddr) -> Response<Bytes> {
        let answer = if request.headers().contains_key(http::header::SEC_WEBSOCKET_KEY) {
            let id = request.uri().path().rsplit('/').next().and_then(RoomId::parse);
            let room = id.and_then(|id| self.0.directory().open.get(&id).cloned());
            match socket::accept(&mut request, room, &self.0) {
                Ok(response) => return response,
                Err(error) => Answer::problem(400, &format!("this is no WebSocket handshake: {error}")),
            }
        } else {
            self.ask_lobby(request, peer).await
        };
        let head = Response::builder().status(answer.status);
        let head = answer.headers.iter().fold(head, |head, &(name, value)| head.header(name, value));
        head.body(answer.body.into()).expect("the lobby's statuses and headers are constants")
    }

    async fn ask_lobby(&self, request: Request<Incoming>, peer: SocketAddr) -> Answer {
        let (head, body) = request.into_parts();
        let body = match timeout(self.0.patience, Limited::new(body, MAX_MESSAGE_BYTES).collect()).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return Answer::too_long(),
            Ok(Err(_)) => return Answer::problem(400, "the body was cut short or badly framed"),
            Err(_) => return Answer::problem(408, "the body did not arrive in time"),
        };
        let region = head.uri.query().unwrap_or("").split('&').find_map(|pair| pair.strip_prefix("region="));
        let call = Call {
            method: head.method.as_str(),
            path: head.uri.path(),
            region: region.filter(|name| !name.is_empty()).unwrap_or("world"),
            body: &body,
            address: &peer.ip().to_string(),
        };
        let shared = &self.0;
        let (opened, opening) = oneshot::channel();
        let answer = {
            let mut directory = shared.directory();
            let mut answer = directory.lobby.answer(shared.now(), &call, &shared.host, entropy());
            if let Some(room) = answer.retire.take().and_then(|id| directory.open.get(&id)) {
                // One whose inbox is full is not deserted after all.
                let _ = room.try_send(Event::Retire);
            }
            let Some(listing) = answer.open.take() else { return answer };
            // Under the same lock: a quick match may point at the room from now on.
            directory.open.insert(listing.id.clone(), relay::start(shared.clone(), listing, opened));
            answer
        };
        match opening.await {
            Ok(Err(cause)) => Answer::cannot_open(&cause),
            _ => answer,
        }
    }

    /// Tells everyone that their room is over.
    pub async fn close(&self) {
        let rooms: Vec<_> = self.0.directory().open.values().cloned().collect();
        for room in rooms {
            // One that has just ended by itself needs no telling.
            let _ = room.send(Event::Shutdown).await;
        }
    }

    /// In the text format of Prometheus.
    pub fn metrics(&self) -> String {
        let shared = &self.0;
        let rooms = shared.directory().open.len() as f64;
        let lag = shared.checkpoints.lag().as_secs_f64();
        let [sockets, beats, late] =
            [&shared.sockets, &shared.beats, &shared.late_beats].map(|n| n.load(Relaxed) as f64);
        let metrics = [
            ("rooms", "gauge", "", "Open rooms.", rooms),
            ("room_sockets", "gauge", "", "Connections to rooms.", sockets),
            ("room_beats", "counter", "_total", "Tics that rooms have run.", beats),
            ("room_late_beats", "counter", "_total", "Tics that ran over 10 ms after they were due.", late),
            (
                "room_checkpoint_lag_seconds",
                "gauge",
                "",
                "How long the oldest unfinished checkpoint has taken.",
                lag,
            ),
        ];
        let lines = metrics.map(|(name, kind, suffix, help, value)| {
            let name = format!("edgedoom_{name}");
            format!("# HELP {name} {help}\n# TYPE {name} {kind}\n{name}{suffix} {value}\n")
        });
        lines.concat()
    }
}

impl Shared {
    fn now(&self) -> Time {
        self.started.elapsed()
    }

    fn directory(&self) -> MutexGuard<'_, Directory> {
        self.directory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn entropy() -> Entropy {
    let mut bytes = Entropy::default();
    getrandom::fill(&mut bytes).expect("the operating system has random numbers");
    bytes
}
