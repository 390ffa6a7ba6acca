//! The runner's rooms over real sockets. The `room` crate tests the rules, and browser tests the play.

use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use model::{Cmd, Start, Step};
use room::protocol::{Beat, ClientMessage, Frame, Hello, News, Reason, Request, RoomMessage, Seen, VERSION};
use rustix::process::Signal;
use serde_json::Value;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};
use wad::builder::{Plan, Wad};
use wire::Encoding;

use crate::game_data::Files;
use crate::support::{Server, edgedoom, eventually, freedoom1, refusal};

fn json(response: http::Response<Vec<u8>>) -> (u16, Value) {
    (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap())
}

fn create(server: &Server, rules: &str) -> String {
    let (status, room) = json(server.post("/v1/rooms", "text/plain", rules));
    assert_eq!(status, 201, "{room}");
    room["id"].as_str().unwrap().into()
}

struct Client(WebSocket<TcpStream>);

impl Client {
    fn join(server: &Server, room: &str) -> Self {
        Self::greet(server, room, None)
    }

    fn greet(server: &Server, room: &str, token: Option<String>) -> Self {
        let stream = TcpStream::connect(server.address()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let game = json(server.get("/v1/info")).1["game"]["identity"].as_str().unwrap().into();
        let url = format!("ws://{}/v1/rooms/{room}", server.address());
        let mut client = Self(tungstenite::client(url, stream).unwrap().0);
        client.send(ClientMessage::Request(Request::Hello(Hello {
            version: VERSION,
            game,
            token,
            views: Some(Default::default()),
            ..Hello::default()
        })));
        client
    }

    fn send(&mut self, message: ClientMessage) {
        let message = match message.encode() {
            Frame::Text(text) => Message::text(text),
            Frame::Binary(bytes) => Message::binary(bytes),
        };
        self.0.send(message).unwrap();
    }

    /// Reads, and answers pings, until `wanted` gives something.
    fn until<T>(&mut self, mut wanted: impl FnMut(RoomMessage) -> Option<T>) -> T {
        loop {
            let frame = match self.0.read().unwrap() {
                Message::Text(text) => Frame::Text(text.as_str().into()),
                other => Frame::Binary(other.into_data().into()),
            };
            match RoomMessage::decode(&frame).unwrap() {
                RoomMessage::Ping { nonce, .. } => self.send(ClientMessage::Pong { nonce }),
                message => {
                    if let Some(found) = wanted(message) {
                        return found;
                    }
                }
            }
        }
    }

    fn read_tics(&mut self, all: &mut Vec<Beat>) {
        all.extend(self.until(|message| match message {
            RoomMessage::Tics { beats, .. } => Some(beats),
            _ => None,
        }));
    }

    fn goodbye(&mut self) -> (Reason, String) {
        self.until(|message| match message {
            RoomMessage::News(News::Goodbye { reason, detail }) => Some((reason, detail)),
            _ => None,
        })
    }
}

#[test]
fn a_checkpoint_is_the_frame_function_on_the_tics_before_it() {
    let server = Server::start(&[]);
    let room = create(&server, r#"{"map": "E1M2", "mode": "deathmatch"}"#);
    let mut player = Client::join(&server, &room);
    let walk = Cmd { forward: 50, side: 0, turn: 256, buttons: 1 };
    player.send(ClientMessage::Input { first: 0, cmds: vec![walk; 10] });
    let first = player.until(checkpoint).1;
    let (mut beats, mut tic, mut state) = (Vec::new(), 0, Vec::new());
    // The room makes its checkpoint while it beats on, so a first joiner may be too early for it.
    while tic == 0 {
        let goal = beats.len() + 75;
        while beats.len() < goal {
            player.read_tics(&mut beats);
        }
        (tic, state) = Client::join(&server, &room).until(checkpoint);
    }
    while beats.len() < tic as usize {
        player.read_tics(&mut beats);
    }
    assert!(beats.iter().any(|beat| beat.cmds[0] == Some(walk)));
    let tics = beats[..tic as usize].iter().map(Into::into).collect();
    let step = Step { start: Start::State(first), tics, ..Step::default() };
    let outcome =
        freedoom1().instance().unwrap().step(&wire::Request::new(step, Encoding::None)).unwrap().outcome;
    assert_eq!((outcome.state, outcome.map.as_deref()), (state, Some("E1M2")));
}

#[test]
fn what_is_past_a_limit_is_refused_and_the_room_plays_on() {
    let server = Server::confined(&["--max-rooms", "1"]);
    let room = create(&server, "");
    let mut player = Client::join(&server, &room);

    let full = server.post("/v1/rooms", "text/plain", "");
    assert_eq!((full.status().as_u16(), full.headers()["retry-after"].as_bytes()), (503, &b"30"[..]));
    assert_eq!(json(server.post("/v1/rooms", "text/plain", [b' '; 3000])).0, 413);
    assert_eq!(Client::join(&server, "0000000000000000").goodbye().0, Reason::Over);

    let mut pinger = Client::join(&server, &room);
    (0..1000).for_each(|_| pinger.0.write(Message::Ping(Default::default())).unwrap());
    pinger.0.flush().unwrap();
    let flood = |message: Message| message.to_text().is_ok_and(|text| text.contains(r#""reason":"flood""#));
    while !flood(pinger.0.read().unwrap()) {}

    let mut talker = Client::join(&server, &room);
    talker.0.send(Message::text("x".repeat(4000))).unwrap();
    while talker.0.read().is_ok() {}

    player.send(ClientMessage::Request(Request::Chat { text: "still here".into() }));
    player.until(|message| matches!(message, RoomMessage::News(News::Chat { .. })).then_some(()));
}

#[test]
fn an_empty_room_stops_beating_and_is_cleaned_up() {
    let server = Server::start(&["--room-linger", "3"]);
    let room = create(&server, "");
    let mut player = Client::join(&server, &room);
    player.read_tics(&mut Vec::new());
    assert_eq!(json(server.get("/v1/rooms")).1["rooms"][0]["id"], *room);
    drop(player);
    eventually("the list is empty", || json(server.get("/v1/rooms")).1["rooms"][0].is_null());
    let beats = server.metric("edgedoom_room_beats_total");
    eventually("the room is gone", || server.metric("edgedoom_rooms") == 0.0);
    assert!(beats > 0.0 && server.metric("edgedoom_room_beats_total") == beats);
}

#[test]
fn a_shutdown_tells_the_players_of_rooms_that_are_not_kept() {
    let mut server = Server::start(&["--forget-rooms"]);
    let mut player = Client::join(&server, &create(&server, ""));
    player.read_tics(&mut Vec::new());
    server.signal(Signal::TERM);
    assert_eq!(player.goodbye(), (Reason::Over, "The server is shutting down.".into()));
    assert!(server.wait().success());
}

/// A hall of monsters who never stop looking, across all of it, for a player who is behind a wall.
fn lookouts() -> Plan {
    const CELLS: i16 = 28;
    let rows = vec![".".repeat(CELLS as usize) + "#a"; CELLS as usize];
    let plan = Plan::new(&rows).cell_size(384).thing(1, (CELLS + 1, CELLS - 1), 0);
    (0..10_000).fold(plan, |plan, at| plan.thing_at(3001, (48 + at % 110 * 96, -48 - at / 110 * 96), 0))
}

#[test]
fn a_light_room_opens_while_heavy_ones_wait_for_their_checkpoints() {
    let crowd = tempfile::NamedTempFile::with_suffix(".wad").unwrap();
    std::fs::write(&crowd, Wad::new().map("E1M1", &lookouts()).to_bytes()).unwrap();
    let server = Server::start(&["--deadline", "60000", "--file", crowd.path().to_str().unwrap()]);
    let lag = || server.metric("edgedoom_room_checkpoint_lag_seconds");
    for _ in 0..12 {
        let mut player =
            Client::join(&server, &create(&server, r#"{"map": "E1M1", "mode": "coop", "skill": 5}"#));
        // It answers pings until the server ends.
        std::thread::spawn(move || {
            while let Ok(message) = player.0.read() {
                if let Ok(RoomMessage::Ping { nonce, .. }) =
                    RoomMessage::decode(&Frame::Binary(message.into_data().into()))
                    && let Frame::Binary(pong) = (ClientMessage::Pong { nonce }).encode()
                {
                    let _ = player.0.send(Message::binary(pong));
                }
            }
        });
    }
    eventually("the heavy rooms had fallen behind", || lag() > 1.0);
    let began = std::time::Instant::now();
    create(&server, r#"{"map": "E1M2"}"#);
    // In order of arrival, every checkpoint that was asked for before the light room would now be done.
    let waited = began.elapsed();
    assert!(lag() > waited.as_secs_f64(), "it waited {waited:?}, for all the others");
}

fn welcome(message: RoomMessage) -> Option<(u32, String)> {
    match message {
        RoomMessage::News(News::Welcome { member, token, .. }) => Some((member, token)),
        _ => None,
    }
}

fn checkpoint(message: RoomMessage) -> Option<(u32, Vec<u8>)> {
    match message {
        RoomMessage::Checkpoint { tic, state } => Some((tic, state)),
        _ => None,
    }
}

#[test]
fn a_room_in_a_folder_outlasts_a_crash_and_a_shutdown() {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--rooms-dir", folder.path().to_str().unwrap()];
    let mut server = Server::start(&args);
    let room = create(&server, "");
    let file = folder.path().join(format!("{room}.room"));
    let mut player = Client::join(&server, &room);
    let (member, token) = player.until(welcome);
    let mut tic = 0;
    for signal in [Signal::KILL, Signal::TERM] {
        let stored = || {
            let bytes = std::fs::read(&file).ok()?;
            let head: Value = serde_json::from_slice(bytes.split(|&byte| byte == 0).next()?).unwrap();
            head["history"]["checkpoint_tic"].as_u64()
        };
        while stored() < Some(u64::from(tic) + 70) {
            player.read_tics(&mut Vec::new());
        }
        server.signal(signal);
        while let Ok(message) = player.0.read() {
            assert!(!message.to_text().is_ok_and(|text| text.contains("goodbye")), "{message}");
        }
        assert_eq!(server.wait().success(), signal == Signal::TERM);

        server = Server::start(&args);
        player = Client::greet(&server, &room, Some(token.clone()));
        assert_eq!(player.until(welcome), (member, token.clone()));
        let (before, (now, state)) = (tic, player.until(checkpoint));
        let step = Step { start: Start::State(state), ..Step::default() };
        let game =
            freedoom1().instance().unwrap().step(&wire::Request::new(step, Encoding::None)).unwrap().outcome;
        assert!(now >= before + 70 && game.tic == now && game.players[0].is_some());
        tic = now;
    }
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_folder_serves_one_runner_keeps_what_it_cannot_open_and_loses_a_room_that_ends() {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--rooms-dir", folder.path().to_str().unwrap(), "--room-linger", "2"];
    let foreign = &include_bytes!("../../rooms/tests/stored-1.room")[..];
    let unusable = [("a.room", foreign, "other game data"), ("b.room", &foreign[..20], "cut short")];
    unusable.iter().for_each(|(name, bytes, _)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let server = Server::start(&args);
    let said = refusal(edgedoom().args(["serve", "--addr", "127.0.0.1:0"]).args(args));
    assert!(said.contains("another runner keeps its rooms there"), "{said}");

    let room = create(&server, "");
    let (player, file) = (Client::join(&server, &room), folder.path().join(format!("{room}.room")));
    eventually("the room is stored", || file.exists());
    drop(player);
    eventually("the room's file is gone", || !file.exists());
    for (name, bytes, cause) in unusable {
        assert!(
            server.log().lines().any(|line| line.contains(name) && line.contains(cause)),
            "{}",
            server.log()
        );
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap(), bytes);
    }
}

#[test]
fn rooms_outlast_a_restart_by_default_and_each_runner_finds_only_its_own() {
    let home = tempfile::tempdir().unwrap();
    let start = |address: &str| {
        let mut command = edgedoom();
        let cache = std::env::var_os("XDG_CACHE_HOME").map(Into::into);
        command.env("XDG_CACHE_HOME", cache.unwrap_or(std::env::home_dir().unwrap().join(".cache")));
        command.env("HOME", home.path()).env_remove("XDG_STATE_HOME");
        Server::start_at(
            command,
            address,
            &["--iwad", crate::support::iwad("freedoom1.wad").to_str().unwrap()],
        )
    };
    let before = [(); 2].map(|()| start("127.0.0.1:0")).map(|mut server| {
        let room = create(&server, "");
        let mut player = Client::join(&server, &room);
        let (_, token) = player.until(welcome);
        server.signal(Signal::TERM);
        while player.0.read().is_ok() {}
        assert!(server.wait().success());
        (server.address().to_owned(), room, token)
    });
    assert_eq!(home.path().join(".local/state/edgedoom/rooms").read_dir().unwrap().count(), 2);
    for (address, room, token) in before.into_iter().rev() {
        let server = start(&address);
        assert_eq!(Client::greet(&server, &room, Some(token.clone())).until(welcome).1, token);
        assert_eq!(server.metric("edgedoom_rooms"), 1.0);
    }
}

#[test]
fn nothing_of_the_user_s_in_the_folder_is_touched_and_a_damaged_room_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (args, place) =
        (["--rooms-dir", folder.path().to_str().unwrap()], |name: &str| folder.path().join(name));
    ["draft", "lock"].iter().for_each(|name| std::fs::write(place(name), "mine").unwrap());
    let mut server = Server::start(&args);
    let files = [(); 3].map(|()| {
        let room = create(&server, "");
        Client::join(&server, &room).until(welcome);
        place(&format!("{room}.room"))
    });
    server.signal(Signal::TERM);
    assert!(server.wait().success());
    assert!(["draft", "lock"].iter().all(|name| std::fs::read(place(name)).unwrap() == b"mine"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 5);
    assert!(files.iter().all(|file| file.metadata().unwrap().permissions().mode() & 0o777 == 0o600));

    let damaged = [(&files[0], false), (&files[1], true)].map(|(file, is_old)| {
        let mut bytes = std::fs::read(file).unwrap();
        if is_old {
            let (_, rest) = bytes.split_at(r#"{"sum":"0123456789abcdef","format":3"#.len());
            bytes = [br#"{"format":1"#, rest].concat();
        }
        let at = bytes.len() - 20;
        bytes[at] ^= 4;
        std::fs::write(file, &bytes).unwrap();
        (file, bytes)
    });
    let server = Server::start(&args);
    assert_eq!(server.metric("edgedoom_rooms"), 1.0);
    for (file, bytes) in damaged {
        assert!(server.log().contains(&format!("{} is not opened", file.display())), "{}", server.log());
        assert!(std::fs::read(file).unwrap() == bytes);
    }
}

/// The writes fail for want of the folder, as a full disk would take a privileged test.
#[test]
fn a_room_that_cannot_be_stored_tells_its_players_the_metrics_and_the_exit_status() {
    let scratch = tempfile::tempdir().unwrap();
    let [folder, aside] = ["rooms", "aside"].map(|name| scratch.path().join(name));
    let mut server = Server::start(&["--rooms-dir", folder.to_str().unwrap()]);
    let is_failing = |message| match message {
        RoomMessage::News(News::Storage { failing }) => Some(failing),
        _ => None,
    };
    let room = create(&server, "");
    let mut player = Client::join(&server, &room);
    for (from, to, fails) in [(&folder, &aside, true), (&aside, &folder, false), (&folder, &aside, true)] {
        std::fs::rename(from, to).unwrap();
        assert_eq!(player.until(is_failing), fails);
        eventually("the gauge followed", || server.metric("edgedoom_unstored_rooms") == f64::from(fails));
    }
    assert!(Client::join(&server, &room).until(is_failing));
    assert!(server.metric("edgedoom_room_store_failures_total") >= 2.0);
    server.signal(Signal::TERM);
    assert_eq!(server.wait().code(), Some(1));
    assert!(server.log().contains("1 of the rooms could not be stored"), "{}", server.log());
}

#[test]
fn the_log_never_has_a_room_s_id() {
    let server = Server::start(&["--log-level", "debug"]);
    let room = create(&server, r#"{"private": true}"#);
    Client::join(&server, &room).until(welcome);
    for path in [format!("/?room={room}"), format!("/v1/rooms/{room}/"), format!("/wrong/v1/rooms/{room}")] {
        server.get(&path);
    }
    assert!(server.log().contains("/v1/rooms/ID") && !server.log().contains(&room), "{}", server.log());
}

#[test]
fn a_refereed_room_keeps_to_max_fps_and_max_frame() {
    let server = Server::start(&["--max-fps", "5", "--max-frame", "160x100"]);
    let mut player = Client::join(&server, &create(&server, r#"{"refereed": true}"#));
    let mut decoder = frame_codec::Decoder::default();
    let tics = [(); 6].map(|()| {
        let (serial, reply) = player.until(|message| match message {
            RoomMessage::View { serial, reply, .. } => {
                Some((serial, wire::binary::decode_reply(&reply).unwrap()))
            }
            _ => None,
        });
        player.send(ClientMessage::Seen(Seen { serial, more: true, held: None }));
        let Some(wire::Frame::Coded(frame)) = reply.frame else { panic!("a view has a coded frame") };
        let size = decoder.decode(&frame).unwrap().size;
        assert!(size.width <= 160 && size.height <= 100, "{size:?}");
        reply.outcome.tic
    });
    assert!(tics.windows(2).all(|pair| pair[1] >= pair[0] + 7), "{tics:?}");
}

#[test]
fn a_room_that_watch_ends_is_told_that_the_files_changed() {
    let files = Files::new();
    let map = |cell| Wad::new().map("E1M1", &Plan::new(&["aaaa"]).thing(1, (cell, 0), 0)).to_bytes();
    let path = files.put("maps.wad", map(0));
    let server = Server::start(&["--watch", "--file", path.to_str().unwrap()]);
    let mut player = Client::join(&server, &create(&server, ""));
    player.until(welcome);
    std::fs::rename(files.put("maps.tmp", map(2)), &path).unwrap();
    let (reason, detail) = player.goodbye();
    assert!(reason == Reason::Over && detail.starts_with("The game's files have changed"), "{detail}");
}

/// 63 by 63 open sectors, and 2,000 imps.
fn crowded_field() -> Plan {
    let letter = |row: u32, column: u32| char::from_u32(0x4e00 + 63 * row + column).unwrap();
    let rows =
        Vec::from_iter((0..63).map(|row| String::from_iter((0..63).map(|column| letter(row, column)))));
    let imps = (0..2000).map(|at| (at % 63, 62 - at / 63));
    imps.fold(Plan::new(&rows).thing(1, (31, 0), 270), |plan, cell| plan.thing(3001, cell, 90))
}

#[test]
fn a_room_goes_on_when_its_checkpoints_are_past_the_limit_on_work() {
    let files = Files::new();
    let field = files.put("field.wad", Wad::new().map("E1M1", &crowded_field()).to_bytes());
    let folder = tempfile::tempdir().unwrap();
    let [field, rooms] = [&field, folder.path()].map(|path| path.to_str().unwrap());
    let server = Server::start(&["--file", field, "--rooms-dir", rooms]);
    let room = create(&server, r#"{"map": "E1M1", "mode": "coop", "skill": 4}"#);
    let mut player = Client::join(&server, &room);
    let first = player.until(checkpoint).1;
    player.send(ClientMessage::Input { first: 0, cmds: vec![Cmd { buttons: 1, ..Cmd::default() }; 16] });
    let stored_tic = || {
        let bytes = std::fs::read(folder.path().join(format!("{room}.room"))).ok()?;
        let head: Value = serde_json::from_slice(bytes.split(|&byte| byte == 0).next()?).unwrap();
        head["history"]["checkpoint_tic"].as_u64()
    };
    // Were the room to end, its socket would close under this.
    let mut beats = Vec::new();
    while stored_tic() < Some(140) {
        player.read_tics(&mut beats);
    }

    let post = |start, beats: &[Beat]| {
        let step = Step {
            start: Start::State(start),
            tics: beats.iter().map(Into::into).collect(),
            ..Step::default()
        };
        let request = wire::binary::encode_request(&wire::Request::new(step, Encoding::None));
        let response = server.post("/v1/step", wire::binary::MEDIA_TYPE, request);
        wire::binary::decode_response(response.status().as_u16(), response.body()).map(|it| it.outcome.state)
    };
    let whole = post(first, &beats[..70]).and_then(|state| post(state, &beats[70..140]));
    assert_eq!(
        whole.err().map(|problem| problem.status),
        Some(413),
        "the map is too light to prove anything"
    );
}
