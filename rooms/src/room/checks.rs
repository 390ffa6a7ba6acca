//! Whether a client is still there, and still in the room's world.

use std::collections::BTreeMap;
use std::time::Duration;

use model::SEATS;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ConnectionId, Room};
use crate::protocol::{News, Reason, RoomMessage};
use crate::{CHECKPOINT_TICS, HELLO_TIMEOUT, PONG_TIMEOUT, Time};

const PING_INTERVAL: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(super) struct Checks {
    pub secret: u64,
    /// When it connected, or was last pinged.
    asked: Time,
    awaited_nonce: Option<u32>,
    round_trip: Option<Duration>,
    /// Checksums up to this tic may stem from a world that has since been replaced.
    stale_until: u32,
    /// Checksums that came before the room's own.
    early: BTreeMap<u32, u64>,
}

impl Checks {
    pub fn new(now: Time, secret: u64) -> Self {
        let early = BTreeMap::new();
        Self { secret, asked: now, awaited_nonce: None, round_trip: None, stale_until: 0, early }
    }

    pub fn start_over(&mut self, tic: u32) {
        self.stale_until = tic;
        self.early.clear();
    }
}

impl Room {
    pub(super) fn check_liveness(&mut self, now: Time) {
        let mut round_trips = [0; SEATS];
        for member in &self.kept.members {
            let time = member.connection.and_then(|id| self.connections[&id].checks.round_trip);
            if let (Some(seat), Some(time)) = (member.seat, time) {
                round_trips[usize::from(seat)] = time.as_millis().clamp(1, u16::MAX.into()) as u16;
            }
        }
        for id in self.connections_where(|_| true) {
            let connection = self.connection(id);
            let (greeted, checks) = (connection.member.is_some(), &mut connection.checks);
            let waited = now.saturating_sub(checks.asked);
            if !greeted || checks.awaited_nonce.is_some() {
                if waited >= if greeted { PONG_TIMEOUT } else { HELLO_TIMEOUT } {
                    self.dismiss(now, id, Reason::Timeout, "The room heard no answer.");
                }
            } else if waited >= PING_INTERVAL || checks.round_trip.is_none() {
                let nonce = xxh3_64_with_seed(&now.as_nanos().to_le_bytes(), checks.secret) as u32;
                (checks.asked, checks.awaited_nonce) = (now, Some(nonce));
                self.send(id, RoomMessage::Ping { nonce, round_trips });
            }
        }
    }

    pub(super) fn accept_pong(&mut self, now: Time, from: ConnectionId, nonce: u32) {
        let checks = &mut self.connection(from).checks;
        if checks.awaited_nonce.take_if(|awaited| *awaited == nonce).is_some() {
            checks.round_trip = Some(now.saturating_sub(checks.asked));
        }
    }

    pub(super) fn accept_checksum(&mut self, from: ConnectionId, tic: u32, hash: u64) {
        let connection = self.connection(from);
        if tic.is_multiple_of(CHECKPOINT_TICS)
            && tic > connection.checks.stale_until
            && tic <= connection.sent
        {
            connection.checks.early.insert(tic, hash);
            self.compare_checksums();
        }
    }

    /// Judges every checksum for which the room has its own.
    pub(super) fn compare_checksums(&mut self) {
        let checked = self.kept.history.checkpoint_tic;
        for id in self.connections_where(|connection| !connection.checks.early.is_empty()) {
            let early = &mut self.connection(id).checks.early;
            let due: Vec<_> = early.extract_if(..=checked, |_, _| true).collect();
            let differs =
                |&(tic, hash): &(u32, u64)| self.kept.history.hash_at(tic).is_some_and(|own| own != hash);
            if let (Some((tic, _)), Some(index)) = (due.into_iter().find(differs), self.member_of(id)) {
                let member = &self.kept.members[index];
                self.announce(News::Desync { name: member.name.clone(), seat: member.seat, tic });
                self.send_checkpoint(id);
            }
        }
    }
}
