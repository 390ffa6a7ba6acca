//! The runner as a host of rooms: the lobby's routes, and a task for each room and each connection.

mod checkpoints;
mod folder;
mod relay;
mod session;
mod socket;

use std::borrow::Cow;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use futures_util::future::join_all;
use http::{Request, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use model::{Start, Step};
use room::protocol::{Frame, no_such_room};
use room::{Answer, Call, Entropy, Host, Lobby, MAX_MESSAGE_BYTES, Room, RoomId, Time};
use runtime::{Game, report};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout};

use self::checkpoints::Checkpoints;
use self::folder::Folder;
use self::relay::Event;
use crate::client::{Client, parameter};
use crate::config::Config;
use crate::metrics::{Counted, Metrics};
use crate::work::Queue;

const ROUTE: &str = "/v1/rooms";
/// How long rooms get at shutdown to bring their checkpoints up to their last tics.
const CATCHING_UP: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Rooms(Arc<Shared>);

struct Shared {
    host: Host,
    /// How long a client may take to send a body.
    patience: Duration,
    directory: Mutex<Directory>,
    checkpoints: Checkpoints,
    /// A refereed room's frames wait here, with the steps of pages.
    frames: Arc<Queue>,
    folder: Option<Arc<Folder>>,
    /// The runner is shutting down, and its rooms will be there again when it is back.
    suspended: AtomicBool,
    /// Where rooms and their sockets run. It must run no frames, which would make beats late.
    runtime: Handle,
    /// One moment, and the time since 1970 at it. Rooms tell that time, which has the same origin after a restart.
    started: (Instant, Time),
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct Directory {
    lobby: Lobby,
    open: HashMap<RoomId, mpsc::Sender<Event>>,
}

impl Rooms {
    /// Rooms run in the runtime that this is called in.
    pub fn new(
        game: &Game,
        config: &Config,
        address: SocketAddr,
        frames: Arc<Queue>,
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        let info = game.instance()?.call(&Request::get("/v1/info").body([])?)?;
        let info: serde_json::Value = serde_json::from_slice(info.body())?;
        let host = Host {
            game: info["game"]["identity"].as_str().context("/v1/info names no game")?.into(),
            maps: serde_json::from_value(info["maps"].clone())?,
            start_map: serde_json::from_value(info["start_map"].clone())?,
            step_tics: serde_json::from_value(info["limits"]["tics"].clone())?,
            max_rooms: config.rooms.most,
            rooms_per_address: config.rooms.per_address,
            linger_seconds: config.rooms.linger_seconds,
            max_fps: config.settings.max_fps,
            frame_pixels: config.settings.frame_pixels,
        };
        let folder = Folder::of(&config.rooms.keeping, address, &host.game, &metrics)?;
        let rooms = Self(Arc::new(Shared {
            host,
            patience: config.patience,
            directory: Mutex::default(),
            checkpoints: Checkpoints::new(game.clone()),
            frames,
            folder,
            suspended: AtomicBool::new(false),
            runtime: Handle::current(),
            started: (Instant::now(), SystemTime::UNIX_EPOCH.elapsed()?),
            metrics,
        }));
        rooms.restore(game)?;
        Ok(rooms)
    }

    /// A file that cannot be used is left where it is.
    fn restore(&self, game: &Game) -> Result<()> {
        let shared = &self.0;
        let Some(folder) = &shared.folder else { return Ok(()) };
        for (path, bytes) in folder.rooms()? {
            let room = bytes.and_then(|bytes| {
                let room = Room::restore(shared.now(), &bytes, &shared.host).map_err(anyhow::Error::msg)?;
                ensure!(folder.file_of(room.id()) == path, "its name is not that of the room in it");
                // The older formats have no checksum, but the state in them has.
                let step = Step { start: Start::State(room.state().into()), ..Step::default() };
                game.instance()?.step(&wire::Request::new(step, wire::Encoding::None))?;
                Ok(room)
            });
            match room {
                Ok(room) => {
                    _ = shared.directory().open.insert(room.id().clone(), relay::resume(shared.clone(), room))
                }
                Err(error) => report::warning(format_args!("{} is not opened: {error:#}", path.display())),
            }
        }
        Ok(())
    }

    pub fn claims(path: &str) -> bool {
        path.strip_prefix(ROUTE).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// A path for the log. A room's id is the key to it.
    pub fn without_id(path: &str) -> Cow<'_, str> {
        match path.split_once("/rooms/") {
            Some((start, rest)) if !["", "match"].contains(&rest) => format!("{start}/rooms/ID").into(),
            _ => path.into(),
        }
    }

    pub async fn respond(&self, mut request: Request<Incoming>, client: &Client) -> Response<Bytes> {
        let answer = if request.headers().contains_key(http::header::SEC_WEBSOCKET_KEY) {
            let room = self.room_at(request.uri().path());
            match socket::accept(&mut request, room, &self.0, client.clone()) {
                Ok(response) => return response,
                Err(error) => Answer::problem(400, &format!("this is no WebSocket handshake: {error}")),
            }
        } else {
            self.ask_lobby(request, client.address).await
        };
        if let 429 | 503 = answer.status {
            let cause = if answer.status == 429 { "address_rooms" } else { "rooms" };
            let problem: serde_json::Value = serde_json::from_str(&answer.body).unwrap_or_default();
            self.0.metrics.note_refusal(
                client.address,
                cause,
                problem["detail"].as_str().unwrap_or(""),
                None,
            );
        }
        let head = Response::builder().status(answer.status);
        let head = answer.headers.iter().fold(head, |head, &(name, value)| head.header(name, value));
        head.body(answer.body.into()).expect("the lobby's statuses and headers are constants")
    }

    /// Serves a WebTransport session that was opened at `path`.
    pub async fn meet(&self, session: web_transport_quinn::Session, path: &str) -> Result<()> {
        let _counted = Counted::new(&self.0.metrics.room_sockets);
        session::serve(session, self.room_at(path), &self.0).await
    }

    fn room_at(&self, path: &str) -> Option<mpsc::Sender<Event>> {
        let id = RoomId::parse(path.rsplit('/').next()?)?;
        self.0.directory().open.get(&id).cloned()
    }

    async fn ask_lobby(&self, request: Request<Incoming>, peer: SocketAddr) -> Answer {
        let (head, body) = request.into_parts();
        let body = match timeout(self.0.patience, Limited::new(body, MAX_MESSAGE_BYTES).collect()).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return Answer::too_long(),
            Ok(Err(_)) => return Answer::problem(400, "the body was cut short or badly framed"),
            Err(_) => return Answer::problem(408, "the body did not arrive in time"),
        };
        let region = parameter(head.uri.query(), "region");
        let call = Call {
            method: head.method.as_str(),
            path: head.uri.path(),
            region: region.as_deref().filter(|name| !name.is_empty()).unwrap_or("world"),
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

    /// Tells everyone why their room is over. Rooms that are kept store their last tic, and drop their connections.
    pub async fn close(&self, reason: &'static str) -> Result<()> {
        self.0.suspended.store(self.0.folder.is_some(), Relaxed);
        let rooms: Vec<_> = self.0.directory().open.values().cloned().collect();
        let closing = join_all(rooms.iter().map(async |room| {
            // One that has just ended by itself needs no telling.
            let _ = room.send(Event::Shutdown(reason)).await;
            room.closed().await;
        }));
        if timeout(CATCHING_UP, closing).await.is_err() {
            tracing::warn!("a room could not catch up in time, and will go on from its last checkpoint");
        }
        match &self.0.folder {
            Some(folder) => folder.close().await,
            None => Ok(()),
        }
    }

    /// Brings their gauges up to date.
    pub fn measure(&self) {
        let shared = &self.0;
        shared.metrics.rooms.set(shared.directory().open.len() as i64);
        shared.metrics.checkpoint_lag.set(shared.checkpoints.lag().as_secs_f64());
    }
}

impl Shared {
    fn now(&self) -> Time {
        self.started.1 + self.started.0.elapsed()
    }

    fn instant(&self, time: Time) -> Instant {
        self.started.0 + time.saturating_sub(self.started.1)
    }

    /// The last word to whoever asks for a room that is not open. One that is only suspended has not ended.
    fn no_such_room(&self) -> Option<Frame> {
        (!self.suspended.load(Relaxed)).then(no_such_room)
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
