//! Many players at once, for `probe --players` and the load benchmarks.
//!
//! Each makes 35 steps a second by the clock, whatever the server does. As in the page, a request starts from the
//! newest state that was answered and carries every step since, and a step that finds no free lane goes with the next.
//!
//! Start reading at [`Crowd::play`]. A `player` sends what a `script` says over a `link`, and notes the outcome in a `tally`.

mod answer;
mod demos;
mod link;
mod player;
mod script;
mod socket;
mod tally;
mod target;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::future::join_all;
use model::TIC_RATE;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::task::JoinSet;
use tokio::time::Instant;

pub use self::answer::{Cause, Failure};
pub use self::demos::Demos;
use self::link::Link;
use self::player::{Player, TIC};
pub use self::script::{Script, Span};
pub use self::tally::{Second, Tally};
use self::target::Target;
pub use self::target::{Protocol, Transport};

/// For all players to be ready for their first step.
const LEAD: Duration = Duration::from_millis(50);

pub struct Crowd {
    /// The deployment, without a closing slash.
    pub url: String,
    pub transport: Transport,
    pub players: u32,
    pub seconds: u32,
    /// The requests that one player may have under way, if not as many as the page may.
    pub lanes: Option<usize>,
    /// Chooses where in the script each player starts, and when within a tic.
    pub seed: u64,
}

impl Crowd {
    /// Fails if the deployment cannot be reached, or gives a wrong reply. Refusals and lost requests are only counted.
    pub async fn play(&self, script: Arc<dyn Script>) -> Result<Tally> {
        let first = Link::open(Arc::new(Target::new(&self.url, self.transport)?)).await;
        let first = first.map_err(|failure| anyhow!("cannot reach {}: {failure}", self.url))?;
        let (protocol, lanes) = (first.protocol, self.lanes.unwrap_or(first.protocol.lanes()));
        allow_sockets(u64::from(self.players) * if protocol == Protocol::Http1 { lanes as u64 } else { 1 })?;
        let others = join_all((1..self.players).map(|_| first.another())).await;

        let tally = Arc::new(Mutex::new(Tally::new(protocol, self.seconds)));
        let (start, mut dice) = (Instant::now() + LEAD, fastrand::Rng::with_seed(self.seed));
        let players = others.into_iter().chain([first]).map(|link| Player {
            link,
            lanes,
            script: script.clone(),
            offset: dice.usize(..script.steps()),
            start: start + TIC.mul_f64(dice.f64()),
            steps: self.seconds * TIC_RATE,
            tally: tally.clone(),
        });
        players.map(Player::play).collect::<JoinSet<_>>().join_all().await;
        script.verify()?;
        Ok(Arc::into_inner(tally).and_then(|tally| tally.into_inner().ok()).expect("the players have ended"))
    }
}

/// Else this process's own limit would be counted as the server's errors.
fn allow_sockets(sockets: u64) -> Result<()> {
    let (files, limit) = (sockets + 64, getrlimit(Resource::Nofile));
    if limit.current.is_none_or(|current| current >= files) {
        return Ok(());
    }
    setrlimit(Resource::Nofile, Rlimit { current: Some(files), ..limit })
        .map_err(|_| anyhow!("these players need {files} open files, which is more than `ulimit -n` allows"))
}
