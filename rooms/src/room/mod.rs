//! A room: its life, and what its host sees of it.

mod beat;
mod checks;
mod members;
mod stored;
mod views;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use model::Step;
use serde::{Deserialize, Serialize};

use crate::history::History;
use crate::protocol::{ClientMessage, Frame, News, Reason, Request, RoomMessage};
use crate::referee::Caps;
use crate::{Allowance, Checkpoint, Entropy, Host, Listing, Region, RoomId, Rules, Time};
use crate::{CHECKPOINT_TICS, MAX_STRANGERS, SPECTATOR_DELAY_TICS};
use beat::Metronome;
use members::{Connection, Member};

/// How often timeouts are looked at while anyone is connected.
const SWEEP: Duration = Duration::from_secs(1);
/// How often the lobby hears that an unchanged room is still there.
const RELIST: Duration = Duration::from_secs(30);

pub type ConnectionId = u32;

/// Something that the host must do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// Never wait for this to be written.
    Send(ConnectionId, Frame),
    /// Close it, after what was sent before. The room has already forgotten it.
    Close(ConnectionId),
    /// Run the frame function, and pass the result to [`Room::checkpointed`]. The room beats on meanwhile.
    Step(Step),
    /// Run the frame function for this connection's view, and pass the result to [`Room::drawn`].
    Draw(ConnectionId, wire::Request),
    /// What [`Room::store`] gives has changed.
    Store,
    /// Pass this to [`Lobby::update`](crate::Lobby::update).
    List(Listing),
    /// Drop the room, what was stored of it and its place in the lobby.
    Over,
}

/// What outlasts a restart of the host.
#[derive(Debug, Serialize, Deserialize)]
struct Lasting {
    format: u8,
    id: RoomId,
    region: Region,
    rules: Rules,
    game: String,
    members: Vec<Member>,
    next_member: u32,
    history: History,
    /// Since when no member has been connected, seated or not.
    vacant_since: Option<Time>,
}

#[derive(Debug)]
pub struct Room {
    kept: Lasting,
    step_tics: u32,
    frame_caps: Caps,
    linger: Duration,
    connections: BTreeMap<ConnectionId, Connection>,
    next_connection: ConnectionId,
    /// Running while a player is connected.
    metronome: Option<Metronome>,
    /// The mask of the seats given out since the last beat.
    newly_seated: u8,
    arrivals: Allowance,
    next_sweep: Time,
    listed: Option<(Listing, Time)>,
    roster_changed: bool,
    is_unstored: bool,
    is_suspended: bool,
    over: bool,
    outputs: VecDeque<Output>,
}

impl Room {
    /// `first` is the result of [`Rules::first_step`].
    pub fn new(now: Time, listing: Listing, host: &Host, first: Checkpoint) -> Self {
        let kept = Lasting {
            format: stored::FORMAT,
            id: listing.id,
            region: listing.region,
            rules: listing.rules,
            game: host.game.clone(),
            members: Vec::new(),
            next_member: 1,
            history: History::new(first),
            vacant_since: None,
        };
        Self::resume(now, kept, host)
    }

    /// The room as it was at its last checkpoint, with its seats held for their players.
    pub fn restore(now: Time, stored: &[u8], host: &Host) -> Result<Self, String> {
        let mut kept = stored::read(stored)?;
        if kept.game != host.game {
            return Err("the room was made for other game data".into());
        }
        kept.members.retain(|member| member.seat.is_some());
        kept.members.iter_mut().for_each(|member| member.seen = now);
        Ok(Self::resume(now, kept, host))
    }

    fn resume(now: Time, kept: Lasting, host: &Host) -> Self {
        let mut room = Self {
            kept,
            step_tics: host.step_tics,
            frame_caps: Caps::of(host),
            linger: host.linger(),
            connections: BTreeMap::new(),
            next_connection: 0,
            metronome: None,
            newly_seated: 0,
            arrivals: Allowance::ARRIVALS,
            next_sweep: now,
            listed: None,
            roster_changed: false,
            is_unstored: false,
            is_suspended: false,
            over: false,
            outputs: VecDeque::new(),
        };
        room.advance(now);
        room
    }

    /// It holds the members' tokens.
    pub fn store(&self) -> Vec<u8> {
        stored::write(&self.kept)
    }

    /// Takes how the last [`Output::Store`] went, and tells everyone if that is news.
    pub fn stored(&mut self, has_succeeded: bool) {
        let failing = !has_succeeded;
        if std::mem::replace(&mut self.is_unstored, failing) != failing {
            self.announce(News::Storage { failing });
        }
    }

    /// The state at the newest checkpoint.
    pub fn state(&self) -> &[u8] {
        &self.kept.history.checkpoint.state
    }

    pub fn id(&self) -> &RoomId {
        &self.kept.id
    }

    /// Tics so far.
    pub fn tic(&self) -> u32 {
        self.kept.history.tic()
    }

    pub fn poll(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// When to call [`advance`](Self::advance) next. Any other call may change it.
    pub fn deadline(&self) -> Time {
        match self.kept.vacant_since {
            Some(since) if self.connections.is_empty() => since + self.linger,
            _ => self.next_beat().map_or(self.next_sweep, |beat| beat.min(self.next_sweep)),
        }
    }

    pub fn advance(&mut self, now: Time) {
        self.sweep(now);
        self.settle(now);
    }

    pub fn connect(&mut self, now: Time, entropy: Entropy) -> ConnectionId {
        self.sweep(now);
        let strangers: Vec<_> = self.connections_where(|connection| connection.member.is_none());
        if strangers.len() >= MAX_STRANGERS {
            self.dismiss(now, strangers[0], Reason::Busy, "Too many people are connecting at once.");
        }
        let id = self.next_connection;
        self.next_connection = id.wrapping_add(1);
        self.connections.insert(id, Connection::new(now, entropy));
        if self.over {
            self.dismiss(now, id, Reason::Over, "This room has ended.");
        }
        self.settle(now);
        id
    }

    pub fn receive(&mut self, now: Time, from: ConnectionId, frame: &Frame) {
        let Some(connection) = self.connections.get_mut(&from) else { return };
        if !connection.messages.take(now) {
            self.dismiss(now, from, Reason::Flood, "Too many messages a second.");
        } else if let Err(detail) = self.handle(now, from, frame) {
            self.dismiss(now, from, Reason::Invalid, detail);
        }
        self.settle(now);
    }

    /// The connection ended, or the host gave up on it.
    pub fn disconnect(&mut self, now: Time, id: ConnectionId) {
        self.forget(now, id);
        self.settle(now);
    }

    /// Takes the result of an [`Output::Step`]. One that was past a limit is asked for again in smaller parts. The
    /// function is pure, so any other failure ends the room.
    pub fn checkpointed(&mut self, now: Time, result: Result<Checkpoint, wire::Problem>) {
        match result {
            _ if self.over => {}
            Ok(checkpoint) => {
                let recall =
                    if self.kept.rules.refereed { SPECTATOR_DELAY_TICS + CHECKPOINT_TICS } else { 0 };
                self.kept.history.finish_step(checkpoint, recall);
                self.outputs.push_back(Output::Store);
                self.compare_checksums();
            }
            Err(problem) if problem.status == 413 && self.kept.history.halve_step() => {}
            Err(problem) => self.end(now, &format!("The game cannot go on: {}", problem.detail)),
        }
        self.settle(now);
    }

    /// Ends the room to make way for another, unless somebody has come since the lobby last heard of it.
    pub fn retire(&mut self, now: Time) {
        self.free_unused_seats(now);
        if self.kept.members.is_empty() {
            self.end(now, "This room has ended.");
        }
        self.settle(now);
    }

    /// For a host that is about to stop. The room beats no more, and brings its checkpoint up to its last tic.
    pub fn suspend(&mut self, now: Time) {
        self.is_suspended = true;
        self.settle(now);
    }

    /// Whether it is suspended, and what it stores has every tic.
    pub fn is_at_rest(&self) -> bool {
        self.is_suspended && self.kept.history.checkpoint_tic == self.tic()
    }

    /// Says goodbye to everyone, for good.
    pub fn end(&mut self, now: Time, detail: &str) {
        if !std::mem::replace(&mut self.over, true) {
            for id in self.connections_where(|_| true) {
                self.dismiss(now, id, Reason::Over, detail);
            }
            self.metronome = None;
            self.outputs.push_back(Output::Over);
        }
    }

    fn handle(&mut self, now: Time, from: ConnectionId, frame: &Frame) -> Result<(), String> {
        let message = ClientMessage::decode(frame).map_err(|error| error.to_string())?;
        match (self.member_of(from), message) {
            (None, ClientMessage::Request(Request::Hello(hello))) => self.greet(now, from, hello),
            (None, ClientMessage::Request(Request::Unknown)) => {}
            (None, _) => return Err("the first message must be a hello".into()),
            (Some(member), ClientMessage::Input { first, cmds }) => {
                self.accept_input(now, from, member, first, &cmds)?;
            }
            (Some(_), ClientMessage::Checksum { tic, hash }) => self.accept_checksum(from, tic, hash),
            (Some(_), ClientMessage::Pong { nonce }) => self.accept_pong(now, from, nonce),
            (Some(_), ClientMessage::Seen(seen)) => {
                _ = self.viewer(from).map(|viewer| viewer.seen(now, seen))
            }
            (Some(_), ClientMessage::Wish(seen, wish)) => {
                if let Some(viewer) = self.viewer(from) {
                    viewer.seen(now, seen);
                    viewer.wish(wish);
                }
            }
            (Some(member), ClientMessage::Request(request)) => self.grant(now, from, member, request),
        }
        Ok(())
    }

    fn sweep(&mut self, now: Time) {
        if self.kept.vacant_since.is_some_and(|since| now >= since + self.linger) {
            self.end(now, "Nobody has been here for a while.");
        } else if now >= self.next_sweep {
            self.next_sweep = now + SWEEP;
            self.check_liveness(now);
            self.free_unused_seats(now);
        }
    }

    /// Draws the consequences of whatever just happened.
    fn settle(&mut self, now: Time) {
        if self.over {
            return;
        }
        let playing = !self.is_suspended && self.kept.members.iter().any(Member::is_playing);
        let vacant = self.kept.members.iter().all(|member| member.connection.is_none());
        let vacant_since = vacant.then(|| self.kept.vacant_since.unwrap_or(now));
        let vacancy_changed = std::mem::replace(&mut self.kept.vacant_since, vacant_since) != vacant_since;
        let roster_changed = std::mem::take(&mut self.roster_changed);
        if roster_changed {
            let members = self.kept.members.iter().map(Member::presence).collect();
            self.announce(News::Roster { members });
        }
        if roster_changed || vacancy_changed {
            self.outputs.push_back(Output::Store);
        }
        self.keep_time(now, playing);
        self.draw_views(now);
        if let Some(step) = self.kept.history.start_step(self.step_tics, self.is_suspended) {
            self.outputs.push_back(Output::Step(step));
        }
        self.relist(now, roster_changed);
    }

    fn relist(&mut self, now: Time, roster_changed: bool) {
        let Lasting { id, region, rules, members, history, .. } = &self.kept;
        let map = history.checkpoint.map.as_ref().unwrap_or(&rules.map);
        let fresh = |(listing, at): &(Listing, Time)| listing.map == *map && now < *at + RELIST;
        if self.over || !roster_changed && self.listed.as_ref().is_some_and(fresh) {
            return;
        }
        let count = |test: fn(&Member) -> bool| members.iter().filter(|&member| test(member)).count() as u8;
        let listing = Listing {
            id: id.clone(),
            region: *region,
            rules: rules.clone(),
            map: map.clone(),
            players: count(|member| member.seat.is_some()),
            connected: count(|member| member.connection.is_some()),
        };
        self.outputs.push_back(Output::List(listing.clone()));
        self.listed = Some((listing, now));
    }

    fn connections_where(&self, test: impl Fn(&Connection) -> bool) -> Vec<ConnectionId> {
        self.connections.iter().filter(|(_, connection)| test(connection)).map(|(&id, _)| id).collect()
    }

    fn send(&mut self, to: ConnectionId, message: RoomMessage) {
        self.outputs.push_back(Output::Send(to, message.encode()));
    }

    fn announce(&mut self, news: News) {
        let frame = RoomMessage::News(news).encode();
        let everyone = self.kept.members.iter().filter_map(|member| member.connection);
        self.outputs.extend(everyone.map(|to| Output::Send(to, frame.clone())));
    }

    fn dismiss(&mut self, now: Time, id: ConnectionId, reason: Reason, detail: impl Into<String>) {
        self.send(id, RoomMessage::News(News::Goodbye { reason, detail: detail.into() }));
        self.outputs.push_back(Output::Close(id));
        self.forget(now, id);
    }
}
