//! The task that owns one room. It never waits for a client.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use room::protocol::Frame;
use room::{Checkpoint, ConnectionId, Listing, Output, Room};
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep_until;

use super::{Shared, entropy};

/// Events that may wait for a room. Beyond them, sockets stop reading.
const INBOX: usize = 256;
/// The threshold of the `room_late_beats` metric.
const LATE: Duration = Duration::from_millis(10);

pub enum Event {
    /// With where the connection's messages go. Dropping that closes it.
    Connect(mpsc::Sender<Frame>, oneshot::Sender<ConnectionId>),
    Message(ConnectionId, Frame),
    Disconnect(ConnectionId),
    Checkpointed(Result<Checkpoint, String>),
    /// The lobby wants its place for a new room.
    Retire,
    Shutdown,
}

struct Relay {
    shared: Arc<Shared>,
    room: Room,
    inbox: mpsc::Sender<Event>,
    outboxes: HashMap<ConnectionId, mpsc::Sender<Frame>>,
}

/// `opened` hears whether the room's game could be started.
pub fn start(
    shared: Arc<Shared>,
    listing: Listing,
    opened: oneshot::Sender<Result<(), String>>,
) -> mpsc::Sender<Event> {
    let (inbox, events) = mpsc::channel(INBOX);
    let address = inbox.clone();
    shared.runtime.clone().spawn(async move {
        let id = listing.id.clone();
        let first = shared.checkpoints.run(listing.rules.first_step()).await;
        // Whoever asked may have gone. The room then ends as any empty one does.
        let _ = opened.send(first.as_ref().map(|_| ()).map_err(String::clone));
        if let Ok(first) = first {
            // Not with its id, which is the key to a private room.
            tracing::debug!(map = listing.map, mode = ?listing.rules.mode, "room opened");
            let room = Room::new(shared.now(), listing, &shared.host, first);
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
        let mut timer = std::pin::pin!(sleep_until(self.shared.started));
        while self.carry_out() {
            let deadline = self.shared.started + self.room.deadline();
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
                Some(Event::Retire) => self.room.retire(now),
                Some(Event::Shutdown) => self.room.end(now, "The server is shutting down."),
            }
            let beats = self.room.tic() - before;
            let due_times =
                (0..beats).filter_map(|n| Some(due? + Duration::from_secs(n.into()) / model::TIC_RATE));
            self.shared
                .late_beats
                .fetch_add(due_times.filter(|&due| now > due + LATE).count() as u64, Relaxed);
            self.shared.beats.fetch_add(beats.into(), Relaxed);
        }
        tracing::debug!(tics = self.room.tic(), "room ended");
    }

    /// Returns whether the room goes on.
    fn carry_out(&mut self) -> bool {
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
                // The runner's rooms end with its process.
                Output::Store => {}
                Output::List(listing) => self.shared.directory().lobby.update(self.shared.now(), listing),
                Output::Over => return false,
            }
        }
        true
    }

    fn disconnect(&mut self, id: ConnectionId) {
        self.outboxes.remove(&id);
        self.room.disconnect(self.shared.now(), id);
    }
}
