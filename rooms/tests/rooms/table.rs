//! A room, its host and its clients' inboxes.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use model::{Cmd, Outcome, Phase, Start, Step};
use room::protocol::{
    Beat, ClientMessage, Frame, Hello, News, Presence, Reason, Request, RoomMessage, Seen, VERSION,
};
use room::{Checkpoint, ConnectionId, Host, Listing, Output, Region, Room, RoomId, Rules, Time};
use xxhash_rust::xxh3::xxh3_64;

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub const fn forward(speed: i8) -> Cmd {
    Cmd { forward: speed, side: 0, turn: 0, buttons: 0 }
}

pub fn host() -> Host {
    Host { game: "game".into(), maps: vec!["E1M1".into(), "E1M2".into()], ..Host::default() }
}

pub fn hello(name: &str) -> Hello {
    Hello { version: VERSION, game: host().game, name: name.into(), ..Hello::default() }
}

/// The stand-in's world is a hash of every tic so far.
fn fold(state: &[u8], tics: impl IntoIterator<Item = model::Tic>) -> Checkpoint {
    let start = u64::from_le_bytes(state.try_into().unwrap());
    let hash = tics.into_iter().fold(start, |hash, tic| xxh3_64(format!("{hash} {tic:?}").as_bytes()));
    Checkpoint { state: hash.to_le_bytes().into(), world_hash: hash, map: None }
}

/// The stand-in's frame is the hash of its world, and as long as a real one. Its tic counts the step's alone.
fn draw(request: &wire::Request) -> wire::Reply {
    let Step { start: Start::State(state), tics, screen, draw, .. } = &request.step else {
        panic!("a new game")
    };
    let world = |tic: &model::Tic| model::Tic { events: Vec::new(), ..tic.clone() };
    let state = fold(state, tics.iter().map(world)).state;
    let mut frame = state.clone();
    let lossy =
        request.step.plates.first().map(|plate| 80 * usize::from(plate.quality)).filter(|&bytes| bytes > 0);
    frame.resize(lossy.unwrap_or((13_000.0 * (f64::from(screen.height) / 200.0).powf(1.5)) as usize), 0);
    let outcome = Outcome { state, phase: Phase::Level, size: screen.size(), ..Outcome::default() };
    wire::Reply { outcome, frame: draw.then_some(wire::Frame::Coded(frame)) }
}

pub struct View {
    pub seat: u8,
    pub rows: u32,
    pub hash: u64,
    /// The room's tic when it was sent, and how long it took to be seen.
    pub sent_at: u32,
    pub trip: Duration,
}

/// A client's link, for its views.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub round_trip: Duration,
    /// 0 for no limit.
    pub kbit: u32,
}

#[derive(Default)]
pub struct Client {
    pub views: Vec<View>,
    pub link: Link,
    link_free: Time,
    /// The views on their way, and when each will have been seen.
    unseen: VecDeque<(Time, u16)>,
    pub token: String,
    pub roster: Vec<Presence>,
    pub news: Vec<News>,
    pub checkpoints: Vec<(u32, Vec<u8>)>,
    /// Since the last checkpoint.
    pub beats: Vec<Beat>,
    pub tic_messages: usize,
    pub ack: u16,
    pub closed: bool,
    /// Answers no ping.
    pub deaf: bool,
    sent: u16,
}

impl Client {
    pub fn tic(&self) -> u32 {
        self.checkpoints.last().unwrap().0 + self.beats.len() as u32
    }

    pub fn hash_at(&self, tic: u32) -> u64 {
        let (start, state) = self.checkpoints.last().unwrap();
        fold(state, self.beats[..(tic - start) as usize].iter().map(Into::into)).world_hash
    }

    pub fn commands(&self, seat: usize) -> Vec<Cmd> {
        self.beats.iter().filter_map(|beat| beat.cmds[seat]).collect()
    }

    pub fn seats(&self) -> Vec<(&str, Option<u8>)> {
        self.roster.iter().map(|member| (member.name.as_str(), member.seat)).collect()
    }

    pub fn goodbye(&self) -> Option<Reason> {
        match self.news.last() {
            Some(News::Goodbye { reason, .. }) if self.closed => Some(*reason),
            _ => None,
        }
    }
}

pub struct Table {
    pub room: Room,
    pub now: Time,
    pub clients: BTreeMap<ConnectionId, Client>,
    pub stored: Vec<u8>,
    pub over: bool,
    /// While set, the host does not get round to the room's steps.
    pub busy: bool,
    pub longest_step: usize,
    /// The function refuses a step of more tics.
    pub most_tics: usize,
    /// Why the host will not draw this, if it will not.
    pub refuses: fn(&Step) -> Option<u16>,
    pub drawn: Vec<Step>,
    waiting: Option<Step>,
    random: fastrand::Rng,
}

impl std::ops::Index<ConnectionId> for Table {
    type Output = Client;

    fn index(&self, id: ConnectionId) -> &Client {
        &self.clients[&id]
    }
}

impl Table {
    pub fn new(rules: Rules) -> Self {
        Self::hosted(rules, &host())
    }

    pub fn hosted(rules: Rules, host: &Host) -> Self {
        let id = RoomId::parse("0123456789abcdef").unwrap();
        let listing =
            Listing { id, region: Region::World, rules, map: "E1M1".into(), players: 0, connected: 0 };
        Self::around(Room::new(seconds(1000), listing, host, fold(&[0; 8], [])), seconds(1000))
    }

    pub fn restored(stored: &[u8], now: Time) -> Self {
        Self::around(Room::restore(now, stored, &host()).unwrap(), now)
    }

    fn around(room: Room, now: Time) -> Self {
        let (clients, random) = (BTreeMap::new(), fastrand::Rng::with_seed(now.as_secs()));
        let (stored, over, busy) = (Vec::new(), false, false);
        let mut table = Self {
            room,
            now,
            clients,
            stored,
            over,
            busy,
            longest_step: 0,
            most_tics: usize::MAX,
            refuses: |_| None,
            drawn: vec![],
            waiting: None,
            random,
        };
        table.deliver();
        table
    }

    pub fn connect(&mut self) -> ConnectionId {
        let id = self.room.connect(self.now, std::array::from_fn(|_| self.random.u8(..)));
        self.clients.insert(id, Client::default());
        self.deliver();
        id
    }

    pub fn greet(&mut self, hello: Hello) -> ConnectionId {
        let id = self.connect();
        self.ask(id, Request::Hello(hello));
        id
    }

    pub fn join(&mut self, name: &str) -> ConnectionId {
        self.greet(hello(name))
    }

    pub fn disconnect(&mut self, id: ConnectionId) {
        self.room.disconnect(self.now, id);
        self.clients.get_mut(&id).unwrap().closed = true;
        self.deliver();
    }

    pub fn send(&mut self, from: ConnectionId, frame: &Frame) {
        self.room.receive(self.now, from, frame);
        self.deliver();
    }

    pub fn ask(&mut self, from: ConnectionId, request: Request) {
        self.send(from, &ClientMessage::Request(request).encode());
    }

    pub fn input(&mut self, from: ConnectionId, cmds: &[Cmd]) {
        let sent = &mut self.clients.get_mut(&from).unwrap().sent;
        let first = std::mem::replace(sent, sent.wrapping_add(cmds.len() as u16));
        self.send(from, &ClientMessage::Input { first, cmds: cmds.into() }.encode());
    }

    pub fn wait(&mut self, span: Duration) {
        let until = self.now + span;
        while !self.over && self.deadline() <= until {
            self.advance();
        }
        self.now = until;
    }

    pub fn beats(&mut self, count: u32) {
        let until = self.room.tic() + count;
        while self.room.tic() < until {
            assert!(!self.over, "the room ended at tic {}", self.room.tic());
            self.advance();
        }
    }

    fn deadline(&self) -> Time {
        let seen = self.clients.values().filter_map(|client| Some(client.unseen.front()?.0));
        seen.fold(self.room.deadline(), Time::min)
    }

    fn advance(&mut self) {
        self.now = self.now.max(self.deadline());
        for (&id, client) in &mut self.clients {
            while let Some((_, serial)) = client.unseen.pop_front_if(|(time, _)| *time <= self.now) {
                self.room.receive(
                    self.now,
                    id,
                    &ClientMessage::Seen(Seen { serial, more: true, held: None }).encode(),
                );
            }
        }
        self.room.advance(self.now);
        self.deliver();
        assert!(self.over || self.room.deadline() > self.now, "the host would spin");
    }

    pub fn deliver(&mut self) {
        loop {
            if let Some(Step { start: Start::State(state), tics, .. }) = self.waiting.take_if(|_| !self.busy)
            {
                if tics.len() > self.most_tics {
                    self.room.checkpointed(self.now, Err(wire::Problem::new(413, "too much work")));
                } else {
                    self.longest_step = self.longest_step.max(tics.len());
                    self.room.checkpointed(self.now, Ok(fold(&state, tics)));
                }
            }
            match self.room.poll() {
                None => return,
                Some(Output::Send(to, frame)) => self.hear(to, RoomMessage::decode(&frame).unwrap()),
                Some(Output::Close(id)) => self.clients.get_mut(&id).unwrap().closed = true,
                Some(Output::Step(step)) => assert!(self.waiting.replace(step).is_none()),
                Some(Output::Draw(id, request)) => {
                    let refusal =
                        (self.refuses)(&request.step).map(|status| wire::Problem::new(status, "no"));
                    self.room.drawn(self.now, id, refusal.map_or_else(|| Ok(draw(&request)), Err));
                    self.drawn.push(request.step);
                }
                Some(Output::Store) => self.stored = self.room.store(),
                Some(Output::List(_)) => {}
                Some(Output::Over) => self.over = true,
            }
        }
    }

    fn hear(&mut self, to: ConnectionId, message: RoomMessage) {
        let client = self.clients.get_mut(&to).unwrap();
        assert!(!client.closed, "{message:?} came after the connection was closed");
        match message {
            RoomMessage::Tics { first, ack, beats } => {
                assert_eq!(first, client.tic());
                client.beats.extend(beats);
                (client.ack, client.tic_messages) = (ack, client.tic_messages + 1);
            }
            RoomMessage::Checkpoint { tic, state } => {
                client.checkpoints.push((tic, state));
                client.beats.clear();
            }
            RoomMessage::View { serial, ack, seat, reply: bytes } => {
                let Link { round_trip, kbit } = client.link;
                let sending =
                    Duration::from_millis(8 * bytes.len() as u64).checked_div(kbit).unwrap_or_default();
                client.link_free = client.link_free.max(self.now) + sending;
                client.unseen.push_back((client.link_free + round_trip, serial));
                let reply = wire::binary::decode_reply(&bytes).unwrap();
                let Some(wire::Frame::Coded(frame)) = reply.frame else { panic!("a view without a frame") };
                assert_eq!(reply.outcome.state, [0_u8; 0]);
                let (hash, rows) =
                    (u64::from_le_bytes(*frame.first_chunk().unwrap()), reply.outcome.size.height);
                let trip = client.link_free + round_trip - self.now;
                client.views.push(View { seat, rows, hash, sent_at: self.room.tic(), trip });
                client.ack = ack;
            }
            RoomMessage::Ping { .. } if client.deaf => {}
            RoomMessage::Ping { nonce, .. } => {
                self.room.receive(self.now, to, &ClientMessage::Pong { nonce }.encode())
            }
            RoomMessage::News(News::Welcome { token, .. }) => client.token = token,
            RoomMessage::News(News::Roster { members }) => client.roster = members,
            RoomMessage::News(news) => client.news.push(news),
        }
    }
}
