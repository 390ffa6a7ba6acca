//! Bodies held in memory: each request's is limited in size and time, and all of them together in size.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::refusal::Refusal;

/// Large bodies may hold this much between them.
const BUDGET_BYTES: usize = 128 << 20;
/// A body up to this size is bounded by the count of connections alone, so that play goes on while
/// others have used up the budget.
const SMALL_BYTES: usize = 64 << 10;
/// How much of a refused body is read and thrown away.
const DISCARD_BYTES: usize = 64 << 20;

pub struct Bodies {
    limit: usize,
    pub patience: Duration,
    budget: Arc<Semaphore>,
}

/// Bytes that go back to the budget when they are dropped.
struct Charged {
    bytes: Vec<u8>,
    charge: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Bodies {
    pub fn new(limit: usize, patience: Duration) -> Self {
        Self { limit, patience, budget: Arc::new(Semaphore::new(BUDGET_BYTES)) }
    }

    /// Reads a request's body.
    pub async fn receive(&self, mut body: Incoming) -> Result<Bytes, Refusal> {
        let outcome = timeout(self.patience, self.collect(&mut body)).await.unwrap_or(Err(Refusal::SlowBody));
        if matches!(outcome, Err(Refusal::LargeBody(_) | Refusal::Buffers)) {
            // Most clients send everything before they read. Closing on them would reset the connection,
            // and they would never see the refusal.
            tokio::spawn(timeout(self.patience, discard(body)));
        }
        outcome
    }

    /// Reads a request that is a whole stream.
    pub async fn read(&self, mut stream: impl AsyncRead + Unpin) -> Result<Bytes, Refusal> {
        let mut held = Charged { bytes: Vec::with_capacity(4096), charge: None };
        let collect = async {
            while stream.read_buf(&mut held.bytes).await.map_err(|_| Refusal::BrokenBody)? > 0 {
                if held.bytes.len() > self.limit {
                    return Err(Refusal::LargeBody(self.limit));
                }
                self.charge(held.bytes.capacity(), &mut held.charge)?;
            }
            Ok(())
        };
        timeout(self.patience, collect).await.unwrap_or(Err(Refusal::SlowBody))?;
        Ok(Bytes::from_owner(held))
    }

    /// Takes charge of a reply's body until it has been sent.
    pub fn hold(&self, bytes: Vec<u8>) -> Result<Bytes, Refusal> {
        let mut held = Charged { bytes, charge: None };
        self.charge(held.bytes.capacity(), &mut held.charge)?;
        Ok(Bytes::from_owner(held))
    }

    async fn collect(&self, body: &mut Incoming) -> Result<Bytes, Refusal> {
        if body.size_hint().lower() > self.limit as u64 {
            return Err(Refusal::LargeBody(self.limit));
        }
        let mut held = Charged { bytes: Vec::new(), charge: None };
        while let Some(frame) = body.frame().await {
            let Ok(piece) = frame.map_err(|_| Refusal::BrokenBody)?.into_data() else { continue };
            if held.bytes.len() + piece.len() > self.limit {
                return Err(Refusal::LargeBody(self.limit));
            }
            // A step usually arrives in one piece, and goes to the guest from hyper's own buffer.
            if held.bytes.is_empty() && body.is_end_stream() {
                return Ok(piece);
            }
            held.bytes.extend_from_slice(&piece);
            self.charge(held.bytes.capacity(), &mut held.charge)?;
        }
        Ok(Bytes::from_owner(held))
    }

    /// Raises a `charge` until it covers a buffer of this size.
    pub fn charge(&self, bytes: usize, charge: &mut Option<OwnedSemaphorePermit>) -> Result<(), Refusal> {
        let paid = charge.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let due = bytes.saturating_sub(SMALL_BYTES + paid);
        if due > 0 {
            let due = u32::try_from(due).map_err(|_| Refusal::Buffers)?;
            let more = self.budget.clone().try_acquire_many_owned(due).map_err(|_| Refusal::Buffers)?;
            match charge {
                Some(charge) => charge.merge(more),
                none => *none = Some(more),
            }
        }
        Ok(())
    }
}

async fn discard(mut body: Incoming) {
    let mut left = DISCARD_BYTES;
    while let Some(Ok(frame)) = body.frame().await {
        match left.checked_sub(frame.data_ref().map_or(0, Bytes::len)) {
            Some(less) => left = less,
            None => break,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_bodies_share_a_budget_that_small_ones_do_not_need() {
        let bodies = Bodies::new(0, Duration::ZERO);
        let half = || bodies.hold(vec![0; SMALL_BYTES + BUDGET_BYTES / 2]);
        let (first, _second) = (half().unwrap(), half().unwrap());
        assert!(matches!(bodies.hold(vec![0; SMALL_BYTES + 1]), Err(Refusal::Buffers)));
        assert!(bodies.hold(vec![0; SMALL_BYTES]).is_ok());
        drop(first);
        assert!(half().is_ok());
    }
}
