//! A connection's messages over datagrams and one stream, as docs/room-protocol.md specifies it.
//!
//! It lies beneath a [`Room`](crate::Room), which sees the same messages as on a WebSocket. Both ends are alike.
//! Binary messages are numbered and come out in order. Short ones travel in every datagram until one that held them
//! is acknowledged, so a loss costs the time to the next datagram and not a round trip.

mod datagram;
mod stream;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::protocol::{Frame, News, Reason, RoomMessage};
use crate::{Allowance, MAX_UNCONFIRMED, Time};
pub use datagram::Datagram;
use stream::Records;

/// On a link that loses datagrams, one with something new is followed by another this soon.
const ECHO: Duration = Duration::from_millis(8);
/// How long a link counts as one that loses them.
const LOSSY: Duration = Duration::from_secs(10);
/// While a message is not acknowledged, datagrams are at most this far apart.
const REPEAT: Duration = Duration::from_millis(50);
/// How long an acknowledgement waits for a message to travel with.
const ACK_DELAY: Duration = Duration::from_millis(40);
/// Datagrams whose contents are remembered. An acknowledgement of an older one says nothing.
const REMEMBERED: usize = 256;

/// Why a channel cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("a datagram is damaged or too long")]
    Datagram,
    #[error("a message on the stream is damaged or out of turn")]
    Record,
    #[error("a message of {0} bytes is longer than the limit of {1}")]
    TooLong(usize, usize),
    #[error("Too many datagrams a second.")]
    Flood,
    #[error("The room heard no answer.")]
    Behind,
}

impl Fault {
    /// The host's last word to a client.
    pub fn goodbye(&self) -> Frame {
        let reason = match self {
            Self::Flood => Reason::Flood,
            Self::Behind => Reason::Timeout,
            _ => Reason::Invalid,
        };
        RoomMessage::News(News::Goodbye { reason, detail: self.to_string() }).encode()
    }
}

#[derive(Debug)]
struct Unconfirmed {
    number: u16,
    bytes: Vec<u8>,
    /// The count of datagrams after the last one that held it; 0 before any has.
    sent: u64,
}

#[derive(Debug)]
pub struct Channel {
    next_message: u16,
    unconfirmed: VecDeque<Unconfirmed>,
    datagrams_sent: u64,
    /// The numbers of the messages in each datagram, the newest datagram first.
    contents: VecDeque<Vec<u16>>,
    due: Option<Time>,
    lossy_until: Time,

    /// Bit `n` of `received` stands for datagram `newest - n`.
    newest: u16,
    received: u32,
    arrivals: Allowance,
    records: Records,
    expected: u16,
    early: BTreeMap<u16, Vec<u8>>,
    inbox: VecDeque<Frame>,
}

impl Channel {
    /// The other end may send messages of up to `longest` bytes.
    pub fn new(longest: usize) -> Self {
        Self {
            next_message: 0,
            unconfirmed: VecDeque::new(),
            datagrams_sent: 0,
            contents: VecDeque::new(),
            due: None,
            lossy_until: Time::ZERO,
            newest: 0,
            received: 0,
            arrivals: Allowance::DATAGRAMS,
            records: Records::new(longest),
            expected: 0,
            early: BTreeMap::new(),
            inbox: VecDeque::new(),
        }
    }

    /// Gives the bytes to write to the stream, unless the message goes in datagrams.
    pub fn send(&mut self, now: Time, frame: Frame) -> Result<Option<Vec<u8>>, Fault> {
        let Frame::Binary(bytes) = frame else { return Ok(Some(stream::record(0, &frame))) };
        let number = self.next_message;
        if self.unconfirmed.front().is_some_and(|old| number.wrapping_sub(old.number) >= MAX_UNCONFIRMED) {
            return Err(Fault::Behind);
        }
        self.next_message = number.wrapping_add(1);
        if bytes.len() > datagram::LONGEST_MESSAGE {
            return Ok(Some(stream::record(number, &Frame::Binary(bytes))));
        }
        self.unconfirmed.push_back(Unconfirmed { number, bytes, sent: 0 });
        self.due = Some(now);
        Ok(None)
    }

    /// When [`next_datagram`](Self::next_datagram) has one.
    pub fn deadline(&self) -> Option<Time> {
        self.due
    }

    pub fn next_datagram(&mut self, now: Time) -> Option<Vec<u8>> {
        self.due.filter(|&due| due <= now)?;
        let number = self.datagrams_sent as u16;
        self.datagrams_sent += 1;
        let mut datagram =
            Datagram { number, newest: self.newest, received: self.received, messages: vec![] };
        // Where not all fit, they take turns.
        let mut waiting = Vec::from_iter(&mut self.unconfirmed);
        waiting.sort_by_key(|message| message.sent);
        let has_news = waiting.first().is_some_and(|message| message.sent == 0);
        for Unconfirmed { number, bytes, sent } in waiting {
            if !datagram.add(*number, bytes) {
                break;
            }
            *sent = self.datagrams_sent;
        }
        self.contents.push_front(datagram.messages.iter().map(|&(number, _)| number).collect());
        self.contents.truncate(REMEMBERED);
        let bytes = datagram.encode();

        self.due = match self.unconfirmed.back() {
            None => None,
            Some(last) if last.sent == 0 => Some(now),
            Some(_) if has_news && now < self.lossy_until => Some(now + ECHO),
            Some(_) => Some(now + REPEAT),
        };
        Some(bytes)
    }

    pub fn receive_datagram(&mut self, now: Time, bytes: &[u8]) -> Result<(), Fault> {
        if !self.arrivals.take(now) {
            return Err(Fault::Flood);
        }
        let datagram = Datagram::decode(bytes).ok_or(Fault::Datagram)?;
        // The stream is far behind. Left unacknowledged, these come again.
        let too_early = |&(number, _): &(u16, _)| self.lead(number).is_some_and(|it| it >= MAX_UNCONFIRMED);
        if datagram.messages.iter().any(too_early) || !self.note_arrival(datagram.number) {
            return Ok(());
        }
        self.confirm(now, datagram.newest, datagram.received);
        for (number, bytes) in datagram.messages {
            if self.lead(number).is_some() {
                self.put_in_order(number, bytes.into());
            }
            self.due = Some(self.due.unwrap_or(Time::MAX).min(now + ACK_DELAY));
        }
        Ok(())
    }

    /// Takes the stream's next bytes, cut anywhere.
    pub fn receive_stream(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.records.push(bytes);
        while let Some((number, frame)) = self.records.pop()? {
            let is_in_turn = self.lead(number).is_some_and(|lead| lead < MAX_UNCONFIRMED);
            match frame {
                Frame::Text(_) => self.inbox.push_back(frame),
                Frame::Binary(bytes) if is_in_turn && !self.early.contains_key(&number) => {
                    self.put_in_order(number, bytes);
                }
                Frame::Binary(_) => return Err(Fault::Record),
            }
        }
        Ok(())
    }

    /// The next message that has arrived.
    pub fn poll(&mut self) -> Option<Frame> {
        self.inbox.pop_front()
    }

    /// How many messages must come before this one. `None` if it has come already.
    fn lead(&self, number: u16) -> Option<u16> {
        u16::try_from(number.wrapping_sub(self.expected) as i16).ok()
    }

    fn put_in_order(&mut self, number: u16, bytes: Vec<u8>) {
        self.early.insert(number, bytes);
        while let Some(bytes) = self.early.remove(&self.expected) {
            self.inbox.push_back(Frame::Binary(bytes));
            self.expected = self.expected.wrapping_add(1);
        }
    }

    /// False for a double, and for one too old for the bit field.
    fn note_arrival(&mut self, number: u16) -> bool {
        let lead = number.wrapping_sub(self.newest) as i16;
        if lead > 0 || self.received == 0 {
            self.received = self.received.unbounded_shl(lead.unsigned_abs().into()) | 1;
            self.newest = number;
            return true;
        }
        let bit = 1_u32.unbounded_shl(lead.unsigned_abs().into()) & !self.received;
        self.received |= bit;
        bit != 0
    }

    fn confirm(&mut self, now: Time, newest: u16, received: u32) {
        if received == 0 {
            return;
        }
        let age = (self.datagrams_sent as u16).wrapping_sub(1).wrapping_sub(newest);
        for (bit, numbers) in (0..u32::BITS).zip(self.contents.iter_mut().skip(age.into())) {
            if received >> bit & 1 == 0 {
                self.lossy_until = now + LOSSY;
            } else if !numbers.is_empty() {
                self.unconfirmed.retain(|message| !numbers.contains(&message.number));
                numbers.clear();
            }
        }
    }
}
