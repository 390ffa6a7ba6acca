//! Simulated players. Each sends a request every tic whether or not the last was answered, as the page does.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use model::TIC_RATE;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use xxhash_rust::xxh3::Xxh3;

use crate::workload::{Exchange, Workload};

/// For each player. A browser stops at six, but then a slow server would slow its own load.
pub const CONNECTIONS: usize = 24;
/// A reply that takes longer has failed.
const PATIENCE: Duration = Duration::from_secs(5);

type Connection = SendRequest<Full<Bytes>>;

/// What became of the requests. Times run from when a request was due, so a late sender hides no delay.
#[derive(Default)]
pub struct Tally {
    /// The times of right answers, sorted.
    pub served: Vec<Duration>,
    /// The times of 503s with `Retry-After`, sorted.
    pub refused: Vec<Duration>,
    /// All of the player's connections were busy.
    pub unsent: usize,
    /// A broken connection, or no reply in time.
    pub failed: usize,
    /// Any other answer than the library's.
    pub wrong: usize,
    pub reply_bytes: usize,
}

impl Tally {
    pub fn due(&self) -> usize {
        self.served.len() + self.refused.len() + self.unsent + self.failed + self.wrong
    }

    /// A percentile of all requests that were due, in milliseconds. One not served is infinitely late.
    pub fn latency(&self, percent: usize) -> f64 {
        let time = self.served.get(self.due() * percent / 100);
        time.map_or(f64::INFINITY, |time| time.as_secs_f64() * 1e3)
    }
}

/// A percentile of sorted times, in milliseconds.
pub fn percentile(times: &[Duration], percent: usize) -> f64 {
    times.get(times.len() * percent / 100).map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
}

struct Player {
    port: u16,
    idle: Mutex<Vec<Connection>>,
    workload: Workload,
    tally: Arc<Mutex<Tally>>,
}

/// Has `count` players play for `seconds`, each from a place in the workload that `seed` chooses.
pub async fn play(port: u16, workload: &Workload, count: u32, seconds: u64, seed: u64) -> Result<Tally> {
    let tally = Arc::new(Mutex::new(Tally::default()));
    let mut players = Vec::new();
    for _ in 0..count {
        let idle = Mutex::new(vec![connect(port).await?]);
        players.push(Arc::new(Player { port, idle, workload: workload.clone(), tally: tally.clone() }));
    }
    let mut dice = fastrand::Rng::with_seed(seed);
    let (start, tic) = (Instant::now() + Duration::from_millis(50), Duration::from_secs(1) / TIC_RATE);
    let playing = players.into_iter().map(|player| {
        let (start, first) = (start + tic.mul_f64(dice.f64()), dice.usize(..workload.len()));
        async move {
            let mut in_flight = JoinSet::new();
            for number in 0..seconds as u32 * TIC_RATE {
                let due = start + tic * number;
                sleep_until(due).await;
                while in_flight.try_join_next().is_some() {}
                if in_flight.len() < CONNECTIONS {
                    in_flight.spawn(player.clone().send(first + number as usize, due));
                } else {
                    player.tally.lock().unwrap().unsent += 1;
                }
            }
            in_flight.join_all().await;
        }
    });
    playing.collect::<JoinSet<_>>().join_all().await;

    let mut tally = std::mem::take(&mut *tally.lock().unwrap());
    ensure!(tally.wrong == 0, "{} replies differ from the library's", tally.wrong);
    tally.served.sort();
    tally.refused.sort();
    Ok(tally)
}

async fn connect(port: u16) -> Result<Connection> {
    let stream = TcpStream::connect(("127.0.0.1", port)).await?;
    stream.set_nodelay(true)?;
    let (connection, driver) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(driver);
    Ok(connection)
}

impl Player {
    async fn send(self: Arc<Self>, number: usize, due: Instant) {
        let exchange = &self.workload[number % self.workload.len()];
        let outcome = timeout(PATIENCE, self.exchange(exchange)).await;
        let mut tally = self.tally.lock().unwrap();
        match outcome {
            Ok(Ok((head, hash, bytes)))
                if (head.status.as_u16(), hash) == (exchange.status, exchange.reply_hash) =>
            {
                tally.served.push(due.elapsed());
                tally.reply_bytes += bytes;
            }
            Ok(Ok((head, ..))) if head.status == 503 && head.headers.contains_key("retry-after") => {
                tally.refused.push(due.elapsed());
            }
            Ok(Ok(_)) => tally.wrong += 1,
            _ => tally.failed += 1,
        }
    }

    /// The reply's head, and its body's hash and length.
    async fn exchange(&self, exchange: &Exchange) -> Result<(http::response::Parts, u64, usize)> {
        let idle = std::iter::from_fn(|| self.idle.lock().unwrap().pop()).find(|it| !it.is_closed());
        let mut connection = match idle {
            Some(connection) => connection,
            None => connect(self.port).await?,
        };
        let request = http::Request::post("/v1/step").header("host", "127.0.0.1");
        let request = request.header("content-type", wire::binary::MEDIA_TYPE);
        connection.ready().await?;
        let response = connection.send_request(request.body(Full::new(exchange.request.clone()))?).await?;
        let (head, mut body) = response.into_parts();
        let (mut hash, mut bytes) = (Xxh3::new(), 0);
        while let Some(frame) = body.frame().await {
            let piece = frame?.into_data().unwrap_or_default();
            hash.update(&piece);
            bytes += piece.len();
        }
        if !head.headers.contains_key("connection") {
            self.idle.lock().unwrap().push(connection);
        }
        Ok((head, hash.digest(), bytes))
    }
}
