//! What the players send, and what they expect.

use bytes::Bytes;

/// The steps that one request carries.
#[derive(Clone, Copy)]
pub struct Span {
    /// The newest, by its place in the script.
    pub last: usize,
    /// How many the player has had no answer to, with that one.
    pub unanswered: usize,
}

pub trait Script: Send + Sync {
    /// At least one. A player who comes to the end goes on from the first.
    fn steps(&self) -> usize;

    fn request(&self, span: Span) -> Bytes;

    /// Whether an answer has the expected status. Its body is for [`Self::verify`], so this must be quick.
    fn accept(&self, span: Span, status: u16, body: &[u8]) -> bool;

    /// Fails if a body that was accepted is wrong. Nothing is being timed any more.
    fn verify(&self) -> anyhow::Result<()>;
}
