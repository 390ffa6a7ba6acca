//! Rooms and the lobby on a clock that jumps, with a stand-in for the frame function.

mod beats;
mod channel;
mod lobby;
mod members;
mod protocol;
mod referee;
mod table;
