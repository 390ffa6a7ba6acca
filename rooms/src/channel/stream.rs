//! Messages as records on a stream of bytes.

use super::Fault;
use crate::protocol::Frame;

const HEAD: usize = 7;
const TEXT: u8 = 0;
const BINARY: u8 = 1;

pub fn record(number: u16, frame: &Frame) -> Vec<u8> {
    let kind = if matches!(frame, Frame::Text(_)) { TEXT } else { BINARY };
    let length = frame.bytes().len() as u32;
    [&[kind][..], &number.to_le_bytes(), &length.to_le_bytes(), frame.bytes()].concat()
}

#[derive(Debug)]
pub struct Records {
    longest: usize,
    bytes: Vec<u8>,
}

impl Records {
    pub fn new(longest: usize) -> Self {
        Self { longest, bytes: Vec::new() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
    }

    /// A message that is too long is refused by its head, before it has arrived.
    pub fn pop(&mut self) -> Result<Option<(u16, Frame)>, Fault> {
        let Some((&[kind, low, high, ref length @ ..], rest)) = self.bytes.split_first_chunk::<HEAD>() else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(*length) as usize;
        if length > self.longest {
            return Err(Fault::TooLong(length, self.longest));
        }
        let Some(body) = rest.get(..length).map(<[u8]>::to_vec) else { return Ok(None) };
        self.bytes.drain(..HEAD + length);
        let frame = match kind {
            TEXT => Frame::Text(String::from_utf8(body).map_err(|_| Fault::Record)?),
            BINARY => Frame::Binary(body),
            _ => return Err(Fault::Record),
        };
        Ok(Some((u16::from_le_bytes([low, high]), frame)))
    }
}
