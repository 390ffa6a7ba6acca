//! The signals that end the runner.

use std::io;
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::timeout;

pub struct Stop {
    interrupt: Signal,
    terminate: Signal,
    had_second: bool,
}

impl Stop {
    pub fn listen() -> io::Result<Self> {
        let (interrupt, terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(Self { interrupt, terminate, had_second: false })
    }

    /// Returns when it is time to close the port. SIGINT comes from a person, who should not wait. SIGTERM comes from
    /// a service manager, whose balancer needs this much `notice`, from when `announce` is called, to look elsewhere.
    pub async fn after_notice(&mut self, notice: Duration, announce: impl FnOnce()) {
        tokio::select! {
            _ = self.interrupt.recv() => return,
            _ = self.terminate.recv() => announce(),
        }
        tracing::info!(notice_ms = notice.as_millis() as u64, "failing the health check");
        self.had_second = timeout(notice, self.second_signal()).await.is_ok();
    }

    /// Returns at once if it has come already.
    pub async fn second_signal(&mut self) {
        if !self.had_second {
            tokio::select! { _ = self.interrupt.recv() => (), _ = self.terminate.recv() => () }
        }
    }
}
