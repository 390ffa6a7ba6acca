//! The bytes of a datagram.

use crate::MAX_DATAGRAM_BYTES;

/// A longer message goes on the stream.
pub const LONGEST_MESSAGE: usize = u8::MAX as usize;
const HEAD: usize = 8;
const MESSAGE_HEAD: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram<'a> {
    pub number: u16,
    /// The newest of the other end's datagrams that has arrived.
    pub newest: u16,
    /// Bit `n` is set if datagram `newest - n` has arrived.
    pub received: u32,
    /// Each with its number.
    pub messages: Vec<(u16, &'a [u8])>,
}

impl<'a> Datagram<'a> {
    /// False if there is no room for it.
    pub(super) fn add(&mut self, number: u16, message: &'a [u8]) -> bool {
        let used: usize = self.messages.iter().map(|(_, bytes)| MESSAGE_HEAD + bytes.len()).sum();
        let fits = HEAD + used + MESSAGE_HEAD + message.len() <= MAX_DATAGRAM_BYTES;
        self.messages.extend(fits.then_some((number, message)));
        fits
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = [self.number, self.newest].map(u16::to_le_bytes).concat();
        out.extend(self.received.to_le_bytes());
        for &(number, bytes) in &self.messages {
            out.extend(number.to_le_bytes());
            out.push(bytes.len() as u8);
            out.extend(bytes);
        }
        out
    }

    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (&[a, b, c, d, ref received @ ..], mut rest) =
            bytes.split_first_chunk::<HEAD>().filter(|_| bytes.len() <= MAX_DATAGRAM_BYTES)?;
        let mut messages = Vec::new();
        while !rest.is_empty() {
            let (&[low, high, length], body) = rest.split_first_chunk::<MESSAGE_HEAD>()?;
            let message;
            (message, rest) = body.split_at_checked(length.into())?;
            messages.push((u16::from_le_bytes([low, high]), message));
        }
        let [number, newest] = [[a, b], [c, d]].map(u16::from_le_bytes);
        Some(Self { number, newest, received: u32::from_le_bytes(*received), messages })
    }
}
