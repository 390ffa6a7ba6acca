//! The task that owns one room. It never waits for a client.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use room::protocol::Frame;
use room::{Checkpoint, ConnectionId, Listing, Output, Room, RoomId};
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep_until;

use super::{Shared, entropy};

/// Events that may wait for a room. Beyond them, sockets stop reading.
const INBOX: usize = 256;
/// Messages that may wait for a slow reader, once the kernel's buffer is full: seven seconds of tics.
const OUTBOX: usize = 256;
/// The threshold of the `room_late_beats` metric.
const LATE: Duration = Duration::from_millis(10);

pub enum Event {
    /// With where the connection's messages go. Dropping that closes it.
    Connect(mpsc::Sender<Frame>, oneshot::Sender<ConnectionId>),
    Message(ConnectionId, Frame),
    Disconnect(ConnectionId),
    Checkpointed(Result<Checkpoint, wire::Problem>),
    /// All at once, so that the next steps of these views are asked for together too.
    Drawn(Vec<(ConnectionId, Result<wire::Reply, wire::Problem>)>),
    /// The lobby wants its place for a new room.
    Retire,
    /// Whether its last write succeeded.
    Stored(bool),
    /// With what its players are told, unless it is kept.
    Shutdown(&'static str),
}

/// Views whose steps can be run as one. They are of different seats, so there are at most four.
type Party = (Vec<ConnectionId>, Vec<wire::Request>);

struct Relay {
    shared: Arc<Shared>,
    room: Room,
    inbox: mpsc::Sender<Event>,
    outboxes: HashMap<ConnectionId, mpsc::Sender<Frame>>,
}

/// A connection's place in a room, whatever carries it.
pub struct Place {
    room: mpsc::Sender<Event>,
    id: ConnectionId,
    /// It ends when the room closes the connection.
    pub outgoing: mpsc::Receiver<Frame>,
}

impl Place {
    /// `None` if there is no room to join.
    pub async fn take(room: Option<mpsc::Sender<Event>>) -> Option<Self> {
        let room = room?;
        let (outbox, outgoing) = mpsc::channel(OUTBOX);
        let (named, name) = oneshot::channel();
        room.send(Event::Connect(outbox, named)).await.ok()?;
        Some(Self { room, id: name.await.ok()?, outgoing })
    }

    pub async fn pass_on(&self, frame: Frame) {
        // If the room has ended, its goodbye is still to be read from `outgoing`.
        let _ = self.room.send(Event::Message(self.id, frame)).await;
    }

    pub async fn give_up(self) {
        // The room may be what ended the connection.
        let _ = self.room.send(Event::Disconnect(self.id)).await;
    }
}

/// `opened` hears whether the room's game could be started.
pub fn start(
    shared: Arc<Shared>,
    listing: Listing,
    opened: oneshot::Sender<Result<(), String>>,
) -> mpsc::Sender<Event> {
    spawn(shared.clone(), listing.id.clone(), async move {
        let first = shared.checkpoints.run(listing.rules.first_step(entropy())).await;
        // Whoever asked may have gone. The room then ends as any empty one does.
        let _ = opened.send(first.as_ref().map(|_| ()).map_err(|problem| problem.detail.clone()));
        let first = first.ok()?;
        // Not with its id, which is the key to a private room.
        tracing::debug!(map = listing.map, mode = ?listing.rules.mode, "room opened");
        Some(Room::new(shared.now(), listing, &shared.host, first))
    })
}

pub fn resume(shared: Arc<Shared>, room: Room) -> mpsc::Sender<Event> {
    spawn(shared, room.id().clone(), async { Some(room) })
}

fn spawn(
    shared: Arc<Shared>,
    id: RoomId,
    room: impl Future<Output = Option<Room>> + Send + 'static,
) -> mpsc::Sender<Event> {
    let (inbox, events) = mpsc::channel(INBOX);
    let address = inbox.clone();
    shared.runtime.clone().spawn(async move {
        if let Some(room) = room.await {
            Relay { shared: shared.clone(), room, inbox, outboxes: HashMap::new() }.run(events).await;
        }
        let mut directory = shared.directory();
        directory.lobby.remove(&id);
        directory.open.remove(&id);
    });
    address
}

impl Relay {
    async fn run(mut self, mut events: mpsc::Receiver<Event>) {
        let mut timer = std::pin::pin!(sleep_until(self.shared.started.0));
        while self.carry_out() && !self.room.is_at_rest() {
            let deadline = self.shared.instant(self.room.deadline());
            if timer.deadline() != deadline {
                timer.as_mut().reset(deadline);
            }
            let event = tokio::select! { biased; () = &mut timer => None, event = events.recv() => event };
            let (now, due, before) = (self.shared.now(), self.room.next_beat(), self.room.tic());
            match event {
                None => self.room.advance(now),
                Some(Event::Connect(outbox, named)) => {
                    let id = self.room.connect(now, entropy());
                    self.outboxes.insert(id, outbox);
                    // A socket that has gone already says no hello, and times out.
                    let _ = named.send(id);
                }
                Some(Event::Message(id, frame)) => self.room.receive(now, id, &frame),
                Some(Event::Disconnect(id)) => self.disconnect(id),
                Some(Event::Checkpointed(result)) => self.room.checkpointed(now, result),
                Some(Event::Drawn(all)) => {
                    all.into_iter().for_each(|(id, result)| self.room.drawn(now, id, result))
                }
                Some(Event::Stored(has_succeeded)) => self.room.stored(has_succeeded),
                Some(Event::Shutdown(_)) if self.shared.folder.is_some() => self.room.suspend(now),
                Some(Event::Retire) => self.room.retire(now),
                Some(Event::Shutdown(reason)) => self.room.end(now, reason),
            }
            let beats = self.room.tic() - before;
            let due_times =
                (0..beats).filter_map(|n| Some(due? + Duration::from_secs(n.into()) / model::TIC_RATE));
            self.shared.metrics.late_beats.inc_by(due_times.filter(|&due| now > due + LATE).count() as u64);
            self.shared.metrics.beats.inc_by(beats.into());
        }
        tracing::debug!(tics = self.room.tic(), "room ended");
    }

    /// Returns whether the room goes on.
    fn carry_out(&mut self) -> bool {
        let mut parties = Vec::<Party>::new();
        while let Some(output) = self.room.poll() {
            match output {
                Output::Send(id, frame) => {
                    if self.outboxes.get(&id).is_some_and(|outbox| outbox.try_send(frame).is_err()) {
                        self.disconnect(id);
                    }
                }
                Output::Close(id) => _ = self.outboxes.remove(&id),
                Output::Step(step) => {
                    let (shared, inbox) = (self.shared.clone(), self.inbox.clone());
                    tokio::spawn(async move {
                        inbox.send(Event::Checkpointed(shared.checkpoints.run(step).await)).await.ok()
                    });
                }
                Output::Draw(id, request) => {
                    let shares =
                        |party: &&mut Party| party.1.iter().all(|it| it.step.shares_tics_with(&request.step));
                    match parties.iter_mut().find(shares) {
                        Some(party) => party.extend([(id, request)]),
                        None => parties.push((vec![id], vec![request])),
                    }
                }
                Output::Store => self.keep(|room| Some(room.store())),
                Output::List(listing) => self.shared.directory().lobby.update(self.shared.now(), listing),
                Output::Over => {
                    self.keep(|_| None);
                    return false;
                }
            }
        }
        for (ids, requests) in parties {
            let (frames, inbox) = (self.shared.frames.clone(), self.inbox.clone());
            tokio::spawn(async move {
                let results = frames.step_shared(requests).await;
                inbox.send(Event::Drawn(ids.into_iter().zip(results).collect())).await.ok()
            });
        }
        true
    }

    fn keep(&self, bytes: impl FnOnce(&Room) -> Option<Vec<u8>>) {
        if let Some(folder) = &self.shared.folder {
            let inbox = self.inbox.clone();
            // A room whose inbox is full hears of its next write.
            let tell = move |has_succeeded| _ = inbox.try_send(Event::Stored(has_succeeded));
            folder.put(self.room.id().clone(), bytes(&self.room), tell);
        }
    }

    fn disconnect(&mut self, id: ConnectionId) {
        self.outboxes.remove(&id);
        self.room.disconnect(self.shared.now(), id);
    }
}
