//! Processor time.

#![allow(unsafe_code)]

use std::time::Duration;

/// The processor time that one thread has used since it started this. On Linux any thread may read it.
#[derive(Clone, Copy)]
pub struct ThreadClock {
    id: libc::clockid_t,
    started: Duration,
}

impl ThreadClock {
    pub fn start() -> Self {
        let mut id = libc::CLOCK_THREAD_CPUTIME_ID;
        #[cfg(target_os = "linux")]
        // SAFETY: it writes only to `id`.
        unsafe {
            libc::pthread_getcpuclockid(libc::pthread_self(), &mut id)
        };
        Self { id, started: read(id) }
    }

    /// Zero once the thread has ended.
    pub fn elapsed(&self) -> Duration {
        read(self.id).saturating_sub(self.started)
    }
}

fn read(id: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(id, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
