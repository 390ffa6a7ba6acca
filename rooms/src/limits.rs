//! Every bound on what a stranger can make a room do. All lie well above real play.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Time;

/// A checkpoint is made, and clients report their checksums, at each multiple of this many tics.
pub const CHECKPOINT_TICS: u32 = 70;
/// The longest message that a client may send, and the longest body of a lobby's request.
pub const MAX_MESSAGE_BYTES: usize = 2048;
/// Commands in one message.
pub const MAX_COMMANDS: usize = 64;
/// Players and spectators of one room.
pub const MAX_MEMBERS: usize = 16;
/// Connections of one room that have not said hello. One more pushes out the oldest.
pub const MAX_STRANGERS: usize = 16;
/// Characters in the name of a player or a room.
pub const MAX_NAME_CHARS: usize = 32;
/// Characters in a line of chat.
pub const MAX_CHAT_CHARS: usize = 200;
/// Rooms with nobody in them that one address may have made.
pub const MAX_VACANT_PER_ADDRESS: usize = 32;
/// Rooms that the people behind one address may need at once.
const CLASSROOM_ROOMS: u32 = 64;
/// Rooms of one lobby, unless its host says otherwise.
pub const DEFAULT_MAX_ROOMS: u32 = 256;
/// A datagram's length. It fits the smallest packet that QUIC allows.
pub const MAX_DATAGRAM_BYTES: usize = 1000;
/// Binary messages that may follow one whose datagrams are not acknowledged: seven seconds of tics.
pub const MAX_UNCONFIRMED: u16 = 256;
/// Keys of one player that may wait for a refereed room's next frame. Further ones are dropped.
pub const MAX_KEYS: usize = 64;
/// Frames that may be on their way to one member of a refereed room.
pub const MAX_UNSEEN_FRAMES: usize = 32;
/// How late a refereed room's spectators see the game.
pub const SPECTATOR_DELAY_TICS: u32 = 10 * model::TIC_RATE;

/// A connection must say hello this soon.
pub const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// A client must echo a ping this soon. As it cannot without reading all that came before, this also bounds
/// what waits in a slow reader's queue.
pub const PONG_TIMEOUT: Duration = Duration::from_secs(15);
/// A seat is kept this long for a player who lost their connection.
pub const SEAT_GRACE: Duration = Duration::from_secs(60);
/// A player who neither moves nor chats for this long becomes a spectator.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(180);
/// A room ends after this many seconds with nobody in it, unless its host says otherwise.
pub const DEFAULT_LINGER_SECONDS: u32 = 300;

/// What a host can play, and the limits that it chooses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    /// The identity of the game data, as `/v1/info` spells it.
    pub game: String,
    pub maps: Vec<String>,
    /// That of a room whose rules name none. Empty for the first.
    pub start_map: String,
    /// The most tics that one step of its frame function may hold.
    pub step_tics: u32,
    pub max_rooms: u32,
    /// The most that one address may have made, if not its usual [`share`].
    pub rooms_per_address: Option<u32>,
    pub linger_seconds: u32,
    /// The most frames a second, and pixels in each, that a member of a refereed room is sent.
    pub max_fps: u32,
    pub frame_pixels: u32,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            game: String::new(),
            maps: Vec::new(),
            start_map: String::new(),
            step_tics: CHECKPOINT_TICS,
            max_rooms: DEFAULT_MAX_ROOMS,
            rooms_per_address: None,
            linger_seconds: DEFAULT_LINGER_SECONDS,
            max_fps: model::TIC_RATE,
            frame_pixels: model::Size::default().pixels() as u32,
        }
    }
}

/// One address's part of `all` places: a quarter, or what a `classroom` needs if that leaves half for the others.
pub fn share(all: u32, classroom: u32) -> u32 {
    classroom.min(all.div_ceil(2)).max(all / 4)
}

/// Who an address belongs to. One subscriber has a whole /64 of IPv6.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Host {
    pub(crate) fn share_of_rooms(&self) -> usize {
        self.rooms_per_address.unwrap_or(share(self.max_rooms, CLASSROOM_ROOMS)) as usize
    }

    pub(crate) fn linger(&self) -> Duration {
        Duration::from_secs(self.linger_seconds.into())
    }
}

/// A token bucket.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    interval: Duration,
    burst: u32,
    /// When the bucket will be full again.
    full_at: Time,
}

impl Allowance {
    /// Messages of any kind from one connection.
    pub const MESSAGES: Self = Self::new(100, 300);
    /// Datagrams from one connection, whatever they hold.
    pub const DATAGRAMS: Self = Self::new(400, 800);
    /// Chat, and whatever else of one connection makes the room write to everyone.
    pub const REQUESTS: Self = Self::new(1, 8);
    /// New members of one room, each of whom is sent a checkpoint.
    pub const ARRIVALS: Self = Self::new(4, 32);
    /// Reconnections of one member.
    pub const RETURNS: Self = Self::new(1, 10);

    const fn new(per_second: u64, burst: u32) -> Self {
        Self { interval: Duration::from_micros(1_000_000 / per_second), burst, full_at: Time::ZERO }
    }

    pub fn take(&mut self, now: Time) -> bool {
        let full_at = self.full_at.max(now) + self.interval;
        let allowed = full_at <= now + self.interval * self.burst;
        if allowed {
            self.full_at = full_at;
        }
        allowed
    }
}
