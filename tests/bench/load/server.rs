//! A server under test, in a process of its own.

use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::{NamedTempFile, TempDir};

pub struct Server {
    pub port: u16,
    process: Child,
    log: NamedTempFile,
    _state: TempDir,
}

impl Server {
    /// The runner, with its metrics. All its load comes from one address, and it stores rooms in a scratch folder.
    pub fn runner(edgedoom: &Path, args: &[&str]) -> Result<Self> {
        let shares = ["--max-connections-per-address", "1000000", "--max-rooms-per-address", "1000000"];
        Self::start(edgedoom, &[&["--metrics-addr", "127.0.0.1:0"], &shares[..], args].concat())
    }

    /// Runs `PROGRAM serve` with these arguments on a free port. Both kinds of server print their URL.
    pub fn start(program: &Path, args: &[&str]) -> Result<Self> {
        let (log, state) = (NamedTempFile::new()?, tempfile::tempdir()?);
        let mut command = Command::new(program);
        command.env("XDG_STATE_HOME", state.path());
        command.args(["serve", "--addr", "127.0.0.1:0"]).args(args);
        command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
        let process = command.spawn().with_context(|| format!("{command:?}"))?;
        let mut server = Self { port: 0, process, log, _state: state };
        for _ in 0..3000 {
            let text = std::fs::read_to_string(server.log.path())?;
            let port = || text.split_once("http://127.0.0.1:")?.1.split_once('/')?.0.parse().ok();
            if let Some(port) = port() {
                server.port = port;
                return Ok(server);
            }
            if server.process.try_wait()?.is_some() {
                bail!("{command:?} failed: {text}");
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        bail!("{command:?} did not start")
    }

    /// Processor time so far, the kernel's included.
    pub fn busy(&self) -> Result<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.id()))?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let hundredths = fields.skip(11).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
        Ok(Duration::from_millis(10 * hundredths))
    }

    /// A size in MiB from the kernel's status of the process, such as `RssAnon`.
    pub fn memory(&self, name: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        Ok(number_after(&status, &format!("{name}:"))? / 1024.0)
    }

    /// A line of the runner's `/metrics`.
    pub fn metric(&self, name: &str) -> Result<f64> {
        let client = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        let log = std::fs::read_to_string(self.log.path())?;
        let address = log.split_whitespace().find_map(|word| word.strip_prefix("metrics="));
        let mut response =
            client.get(format!("http://{}/metrics", address.context("it has no metrics")?)).call()?;
        number_after(&response.body_mut().read_to_string()?, name)
    }
}

fn number_after(text: &str, name: &str) -> Result<f64> {
    let number =
        text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok());
    number.with_context(|| format!("there is no {name}"))
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
