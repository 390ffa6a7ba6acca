//! The `room` crate for a JavaScript host. An instance holds one room or one lobby, and `rooms.js` beside
//! this crate is its only caller.
//!
//! A call and its result are each JSON followed by bytes. In a result, `{"start", "end"}` is a range of
//! those bytes.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "exports need unmangled names")]

use std::cell::RefCell;

use room::protocol::{Frame, no_such_room};
use room::{
    Answer, Call, Checkpoint, ConnectionId, Entropy, Host, Listing, Lobby, Output, Room, RoomId, Time,
};
use serde::Deserialize;
use serde_json::{Value, json};
use wire::{Encoding, Problem, Request, binary};

#[derive(Deserialize)]
struct Timed {
    /// Milliseconds since 1970.
    now: u64,
    #[serde(flatten)]
    operation: Operation,
}

/// Each comment says what the call's bytes are.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Operation {
    Configure {
        host: Host,
    },
    /// A stored lobby.
    RestoreLobby,
    StoreLobby,
    /// The request's body.
    Answer {
        method: String,
        path: String,
        region: String,
        address: String,
        entropy: Entropy,
    },
    CannotOpen {
        cause: String,
    },
    Update {
        listing: Listing,
    },
    Remove {
        id: RoomId,
    },
    NoSuchRoom,
    FirstStep {
        listing: Listing,
        entropy: Entropy,
    },
    /// The reply to the first step.
    Open {
        listing: Listing,
    },
    /// A stored room.
    Restore,
    Store,
    Connect {
        entropy: Entropy,
    },
    /// The message.
    Receive {
        id: ConnectionId,
        text: bool,
    },
    Disconnect {
        id: ConnectionId,
    },
    Advance,
    Retire,
    /// The reply to a step, unless it failed.
    Checkpointed {
        failure: Option<String>,
        /// It failed for being past a limit.
        #[serde(default)]
        too_large: bool,
    },
    /// The body that the function answered a view's request with.
    Drawn {
        id: ConnectionId,
        status: u16,
    },
}

#[derive(Default)]
struct Guest {
    host: Host,
    lobby: Lobby,
    room: Option<Room>,
    input: Vec<u8>,
    output: Vec<u8>,
}

thread_local!(static GUEST: RefCell<Guest> = RefCell::default());

/// Room for the next call.
#[unsafe(no_mangle)]
extern "C" fn input(length: usize) -> *mut u8 {
    GUEST.with_borrow_mut(|guest| {
        guest.input.resize(length, 0);
        guest.input.as_mut_ptr()
    })
}

/// Gives the address of the result: where its JSON starts and ends, as two `u32`s, then its bytes and JSON.
#[unsafe(no_mangle)]
extern "C" fn call(json_length: usize) -> *const u8 {
    GUEST.with_borrow_mut(|guest| {
        let input = std::mem::take(&mut guest.input);
        guest.output.resize(8, 0);
        let result =
            guest.call(input.split_at(json_length)).unwrap_or_else(|error| json!({ "error": error }));
        let (start, end) = (guest.output.len(), guest.attach(result.to_string().as_bytes()).end);
        guest.output[..8].copy_from_slice([start, end].map(usize::to_le_bytes).as_flattened());
        guest.output.as_ptr()
    })
}

impl Guest {
    fn call(&mut self, (json, bytes): (&[u8], &[u8])) -> Result<Value, String> {
        let Timed { now, operation } = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        let value = self.perform(Time::from_millis(now), operation, bytes)?;
        let mut outputs = Vec::new();
        while let Some(output) = self.room.as_mut().and_then(Room::poll) {
            outputs.push(self.describe(output));
        }
        let deadline = self.room.as_ref().map(|room| room.deadline().as_nanos().div_ceil(1_000_000) as u64);
        Ok(json!({ "value": value, "outputs": outputs, "deadline": deadline }))
    }

    fn perform(&mut self, now: Time, operation: Operation, bytes: &[u8]) -> Result<Value, String> {
        let room = self.room.as_mut().ok_or("no room is open");
        match operation {
            Operation::Configure { host } => self.host = host,
            // Rooms report every half minute, so a list that cannot be read soon fills again.
            Operation::RestoreLobby => self.lobby = serde_json::from_slice(bytes).unwrap_or_default(),
            Operation::StoreLobby => return Ok(json!(self.lobby).to_string().into()),
            Operation::Answer { method, path, region, address, entropy } => {
                let call =
                    Call { method: &method, path: &path, region: &region, body: bytes, address: &address };
                return Ok(json!(self.lobby.answer(now, &call, &self.host, entropy)));
            }
            Operation::CannotOpen { cause } => return Ok(json!(Answer::cannot_open(&cause))),
            Operation::Update { listing } => self.lobby.update(now, listing),
            Operation::Remove { id } => self.lobby.remove(&id),
            Operation::NoSuchRoom => return Ok(self.message(no_such_room())),
            Operation::FirstStep { listing, entropy } => {
                return Ok(self.describe(Output::Step(listing.rules.first_step(entropy))));
            }
            Operation::Open { listing } => {
                self.room = Some(Room::new(now, listing, &self.host, checkpoint(bytes)?))
            }
            Operation::Restore => self.room = Some(Room::restore(now, bytes, &self.host)?),
            Operation::Store => {
                let stored = room?.store();
                return Ok(json!(self.attach(&stored)));
            }
            Operation::Connect { entropy } => return Ok(room?.connect(now, entropy).into()),
            Operation::Receive { id, text: true } => {
                room?.receive(now, id, &Frame::Text(String::from_utf8_lossy(bytes).into()));
            }
            Operation::Receive { id, text: false } => room?.receive(now, id, &Frame::Binary(bytes.into())),
            Operation::Disconnect { id } => room?.disconnect(now, id),
            Operation::Advance => room?.advance(now),
            Operation::Retire => room?.retire(now),
            Operation::Drawn { id, status } => {
                room?.drawn(now, id, binary::decode_response(status, bytes));
            }
            Operation::Checkpointed { failure, too_large } => {
                let result = failure.map_or_else(|| checkpoint(bytes), Err);
                room?.checkpointed(
                    now,
                    result.map_err(|why| Problem::new(if too_large { 413 } else { 422 }, why)),
                );
            }
        }
        Ok(Value::Null)
    }

    fn describe(&mut self, output: Output) -> Value {
        match output {
            Output::Send(id, frame) => json!({ "kind": "send", "id": id, "message": self.message(frame) }),
            Output::Close(id) => json!({ "kind": "close", "id": id }),
            Output::Step(step) => {
                let request = binary::encode_request(&Request::new(step, Encoding::None));
                json!({ "kind": "step", "request": self.attach(&request) })
            }
            Output::Draw(id, request) => {
                json!({ "kind": "draw", "id": id, "request": self.attach(&binary::encode_request(&request)) })
            }
            Output::Store => json!({ "kind": "store" }),
            Output::List(listing) => json!({ "kind": "list", "listing": listing }),
            Output::Over => json!({ "kind": "over" }),
        }
    }

    fn message(&mut self, frame: Frame) -> Value {
        match frame {
            Frame::Text(text) => text.into(),
            Frame::Binary(bytes) => json!(self.attach(&bytes)),
        }
    }

    fn attach(&mut self, bytes: &[u8]) -> std::ops::Range<usize> {
        self.output.extend(bytes);
        self.output.len() - bytes.len()..self.output.len()
    }
}

fn checkpoint(reply: &[u8]) -> Result<Checkpoint, String> {
    binary::decode_reply(reply).map(|reply| reply.outcome.into()).map_err(|error| error.to_string())
}
