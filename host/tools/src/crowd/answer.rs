//! What comes of a request.

use std::fmt::{self, Display};
use std::time::Duration;

use bytes::Bytes;

use crate::replies::stated_cause;

/// The longest that the page waits for an answer.
pub const PATIENCE: Duration = Duration::from_secs(8);
/// A thousand times a usual reply.
pub const MAX_REPLY_BYTES: usize = 16 << 20;
const DETAIL_CHARS: usize = 200;

pub struct Answer {
    pub status: u16,
    pub body: Bytes,
    /// A socket's answers do not say.
    pub function_time: Option<Duration>,
    /// The server is busy, and asks to be tried again.
    pub is_put_off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Status(u16),
    /// No connection could be opened.
    Connect,
    /// It ended before the answer.
    Broken,
    Timeout,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    pub cause: Cause,
    pub detail: String,
}

impl Failure {
    pub(super) fn new(cause: Cause, detail: impl Display) -> Self {
        Self { cause, detail: detail.to_string().chars().take(DETAIL_CHARS).collect() }
    }

    pub(super) fn refusal(status: u16, body: &[u8]) -> Self {
        let reason = || Some(http::StatusCode::from_u16(status).ok()?.canonical_reason()?.into());
        Self::new(Cause::Status(status), stated_cause(body).or_else(reason).unwrap_or_default())
    }

    pub(super) fn connecting(error: impl Display) -> Self {
        Self::new(Cause::Connect, error)
    }

    pub(super) fn broken(error: impl Display) -> Self {
        Self::new(Cause::Broken, error)
    }
}

pub async fn patiently<T>(attempt: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let too_late = |_| Err(Failure::new(Cause::Timeout, format_args!("no answer in {PATIENCE:?}")));
    tokio::time::timeout(PATIENCE, attempt).await.unwrap_or_else(too_late)
}

impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "{status}"),
            Self::Connect => f.write_str("connect"),
            Self::Broken => f.write_str("broken"),
            Self::Timeout => f.write_str("timeout"),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.cause {
            Cause::Status(status) => write!(f, "it answered {status}: {}", self.detail),
            _ => f.write_str(&self.detail),
        }
    }
}
