//! The messages between a room and its clients, as docs/room-protocol.md specifies them.
//!
//! What is sent on every tic is binary; the rest is JSON. No decoder keeps state between messages.

mod fields;
mod tics;
mod views;

use model::{Cmd, Preferences, SEATS};
use serde::{Deserialize, Serialize};
pub use tics::{Beat, is_possible};
pub use views::{Key, Seen, Wish};

use crate::{MAX_COMMANDS, MAX_MESSAGE_BYTES, Region, RoomId, Rules};
use bits::Writer;
use fields::Reader;

/// The version of the protocol.
pub const VERSION: u16 = 1;

/// One WebSocket message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    Text(String),
    Binary(Vec<u8>),
}

impl Frame {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }

    /// Whether it is a refereed room's view, which need not keep its place among the other messages.
    pub fn is_view(&self) -> bool {
        matches!(self, Self::Binary(bytes) if bytes.first() == Some(&(VIEW as u8)))
    }

    fn json(message: &impl Serialize) -> Self {
        Self::Text(serde_json::to_string(message).expect("messages have only strings as keys"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("a message of {0} bytes is longer than the limit of {MAX_MESSAGE_BYTES}")]
    TooLong(usize),
    #[error("the message is cut short")]
    CutShort,
    #[error("the message goes on after its end")]
    Trailing,
    #[error("a message holds from 1 to {MAX_COMMANDS} commands, not {0}")]
    Count(usize),
    #[error("a client holds at most {max} tags, not {0}", max = wire::MAX_HELD)]
    Held(usize),
    #[error("{0}")]
    Wish(String),
    #[error("no player can give the command {0:?}")]
    Impossible(Cmd),
    #[error("the message is not valid: {0}")]
    Json(String),
}

/// What a client sends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientMessage {
    /// Commands for the sender's own seat. A connection numbers them from 0, wrapping.
    Input {
        first: u16,
        cmds: Vec<Cmd>,
    },
    /// The world's hash after this many confirmed tics.
    Checksum {
        tic: u32,
        hash: u64,
    },
    Pong {
        nonce: u32,
    },
    Seen(Seen),
    /// In place of `Seen`.
    Wish(Seen, Wish),
    Request(Request),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Hello(Hello),
    Chat {
        text: String,
    },
    Rename {
        name: String,
    },
    /// Take a free seat.
    Sit,
    /// Give up the seat, and watch.
    Stand,
    /// Go for good.
    Leave,
    /// Send the checkpoint and the tics since, again.
    Resync,
    /// For the sender's own menu and automap in a refereed room.
    Keys {
        keys: Vec<Key>,
    },
    /// In a refereed room, look through this seat or the next that is taken.
    Watch {
        seat: u8,
    },
    /// A message of a later release. It is ignored.
    #[serde(other)]
    Unknown,
}

/// A connection's first message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hello {
    pub version: u16,
    /// The identity of the client's game data.
    pub game: String,
    pub name: String,
    /// From an earlier welcome, to be the same member again.
    pub token: Option<String>,
    /// Use the token even if another connection holds it.
    pub takeover: bool,
    /// Tried in order if `token` wins nothing. These never take over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spare_tokens: Vec<String>,
    pub spectate: bool,
    /// The client can show a refereed room's views, and wants them with these preferences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub views: Option<Preferences>,
}

/// What a room sends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RoomMessage {
    /// Tics `first..`. After them the room has used `ack` of this connection's commands, wrapping.
    Tics {
        first: u32,
        ack: u16,
        beats: Vec<Beat>,
    },
    /// Forget everything, and go on from this state.
    Checkpoint {
        tic: u32,
        state: Vec<u8>,
    },
    /// With each seat's round trip in milliseconds, 0 if unknown.
    Ping {
        nonce: u32,
        round_trips: [u16; SEATS],
    },
    /// What `seat` sees and hears in a refereed room: a binary reply of the frame function, without the state.
    View {
        serial: u16,
        ack: u16,
        seat: u8,
        reply: Vec<u8>,
    },
    News(News),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum News {
    Welcome {
        version: u16,
        room: RoomId,
        region: Region,
        rules: Rules,
        member: u32,
        token: String,
    },
    Roster {
        members: Vec<Presence>,
    },
    Chat {
        name: String,
        seat: Option<u8>,
        text: String,
    },
    /// This member's world differed from the room's, and was replaced.
    Desync {
        name: String,
        seat: Option<u8>,
        tic: u32,
    },
    /// This member's seat was freed.
    Idle {
        name: String,
    },
    /// The host has begun or ceased to fail at storing the room, which a restart would then take back in time.
    Storage {
        failing: bool,
    },
    /// A request was not carried out. The connection stays.
    Refused {
        detail: String,
    },
    /// The room's last word on this connection.
    Goodbye {
        reason: Reason,
        detail: String,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Presence {
    pub member: u32,
    pub name: String,
    pub seat: Option<u8>,
    pub connected: bool,
}

/// Why a room ends a connection. After `Timeout` and `Busy` a client should try again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Timeout,
    Busy,
    Version,
    Game,
    Full,
    Invalid,
    Flood,
    Replaced,
    Left,
    Over,
}

/// For a connection to a room that is not there. A browser would hide an HTTP refusal from the page.
pub fn no_such_room() -> Frame {
    Frame::json(&News::Goodbye { reason: Reason::Over, detail: "This room has ended, or never was.".into() })
}

const COMMANDS: u32 = 1;
const STATE: u32 = 2;
const LIVENESS: u32 = 3;
const VIEW: u32 = 4;
const WISH: u32 = 5;

impl ClientMessage {
    pub fn encode(&self) -> Frame {
        let mut out = Writer::default();
        match self {
            Self::Input { first, cmds } => {
                out.put(COMMANDS, 8).put((*first).into(), 16).put(cmds.len() as u32, 8);
                tics::write_commands(&mut out, cmds);
            }
            Self::Checksum { tic, hash } => {
                out.put(STATE, 8).put(*tic, 32).put(*hash as u32, 32).put((hash >> 32) as u32, 32);
            }
            Self::Pong { nonce } => _ = out.put(LIVENESS, 8).put(*nonce, 32),
            Self::Seen(seen) => seen.write(out.put(VIEW, 8)),
            Self::Wish(seen, wish) => {
                seen.write(out.put(WISH, 8));
                wish.write(&mut out);
            }
            Self::Request(request) => return Frame::json(request),
        }
        Frame::Binary(out.finish())
    }

    pub fn decode(frame: &Frame) -> Result<Self, DecodeError> {
        if frame.bytes().len() > MAX_MESSAGE_BYTES {
            return Err(DecodeError::TooLong(frame.bytes().len()));
        }
        let mut bits = match frame {
            Frame::Text(text) => return from_json(text).map(Self::Request),
            Frame::Binary(bytes) => Reader::new(bytes),
        };
        let message = match bits.take(8)? {
            COMMANDS => {
                let (first, count) = (bits.take(16)? as u16, bits.take(8)? as usize);
                if !(1..=MAX_COMMANDS).contains(&count) {
                    return Err(DecodeError::Count(count));
                }
                Self::Input { first, cmds: tics::read_commands(&mut bits, count)? }
            }
            STATE => Self::Checksum {
                tic: bits.take(32)?,
                hash: u64::from(bits.take(32)?) | u64::from(bits.take(32)?) << 32,
            },
            LIVENESS => Self::Pong { nonce: bits.take(32)? },
            VIEW => Self::Seen(Seen::read(&mut bits)?),
            WISH => Self::Wish(Seen::read(&mut bits)?, Wish::read(&mut bits)?),
            _ => return Ok(Self::Request(Request::Unknown)),
        };
        bits.finish().map(|()| message)
    }
}

impl RoomMessage {
    pub fn encode(&self) -> Frame {
        let mut out = Writer::default();
        match self {
            Self::Tics { first, ack, beats } => return Self::encode_tics(*first, *ack, beats),
            Self::Checkpoint { tic, state } => {
                out.put(STATE, 8).put(*tic, 32);
                return Frame::Binary([&out.finish()[..], state].concat());
            }
            Self::Ping { nonce, round_trips } => {
                out.put(LIVENESS, 8).put(*nonce, 32);
                round_trips.iter().for_each(|&time| _ = out.put(time.into(), 16));
            }
            Self::View { serial, ack, seat, reply } => {
                out.put(VIEW, 8).put((*serial).into(), 16).put((*ack).into(), 16).put((*seat).into(), 8);
                return Frame::Binary([&out.finish()[..], reply].concat());
            }
            Self::News(news) => return Frame::json(news),
        }
        Frame::Binary(out.finish())
    }

    pub(crate) fn encode_tics(first: u32, ack: u16, beats: &[Beat]) -> Frame {
        let mut out = Writer::default();
        out.put(COMMANDS, 8).put(first, 32).put(ack.into(), 16).put(beats.len() as u32, 16);
        tics::write_beats(&mut out, beats);
        Frame::Binary(out.finish())
    }

    pub fn decode(frame: &Frame) -> Result<Self, DecodeError> {
        let mut bits = match frame {
            Frame::Text(text) => return from_json(text).map(Self::News),
            Frame::Binary(bytes) => Reader::new(bytes),
        };
        let message = match bits.take(8)? {
            COMMANDS => {
                let (first, ack, count) = (bits.take(32)?, bits.take(16)? as u16, bits.take(16)?);
                Self::Tics { first, ack, beats: tics::read_beats(&mut bits, count as usize)? }
            }
            STATE => return Ok(Self::Checkpoint { tic: bits.take(32)?, state: bits.rest().to_vec() }),
            LIVENESS => {
                let (nonce, mut round_trips) = (bits.take(32)?, [0; SEATS]);
                for time in &mut round_trips {
                    *time = bits.take(16)? as u16;
                }
                Self::Ping { nonce, round_trips }
            }
            VIEW => {
                let (serial, ack, seat) = (bits.take(16)? as u16, bits.take(16)? as u16, bits.take(8)? as u8);
                return Ok(Self::View { serial, ack, seat, reply: bits.rest().to_vec() });
            }
            _ => return Ok(Self::News(News::Unknown)),
        };
        bits.finish().map(|()| message)
    }
}

fn from_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, DecodeError> {
    serde_json::from_str(text).map_err(|error| DecodeError::Json(error.to_string()))
}
