//! What tests of every topic need: game data, baked games, the command, and a running server.

#![allow(dead_code, reason = "a build with only some guests leaves some of this unused")]

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use edgedoom::{Data, Game};
use http::{Request, Response};
use tempfile::{NamedTempFile, TempDir};

/// Where an installed IWAD is, by its bare name.
pub fn iwad(name: &str) -> PathBuf {
    wad::files::find(Path::new(name)).unwrap()
}

pub fn freedoom1() -> &'static Game {
    static GAME: LazyLock<Game> = LazyLock::new(|| Game::load(&Data::default()).unwrap());
    &GAME
}

pub fn freedoom2() -> &'static Game {
    static GAME: LazyLock<Game> = LazyLock::new(|| Game::load(&Data::iwad("freedoom2.wad")).unwrap());
    &GAME
}

/// The same engine with Phase 2, compiled for this machine. It can also forge states.
pub fn native() -> MutexGuard<'static, doom_core::Engine> {
    static ENGINE: LazyLock<Mutex<doom_core::Engine>> = LazyLock::new(|| {
        let bundle = Data::iwad("freedoom2.wad").load().unwrap().bundle.leak();
        Mutex::new(doom_core::Engine::boot(bundle, &mut |_, _, _| {}).unwrap())
    });
    ENGINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The folder of other people's demos and WADs. A test that needs it is marked `#[ignore]`.
pub fn corpus() -> PathBuf {
    let folder = PathBuf::from(std::env::var_os("EDGEDOOM_CORPUS").expect("this test needs EDGEDOOM_CORPUS"));
    assert!(folder.is_dir(), "EDGEDOOM_CORPUS names {}, which is no folder", folder.display());
    folder
}

/// A program that scripts/install.sh provides: in the cache, on the `PATH`, or among the system's games.
pub fn tool(name: &str) -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let cache = variable("EDGEDOOM_CACHE_DIR").or_else(|| Some(caches?.join("edgedoom")));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = cache.map(|cache| cache.join("tools/bin")).into_iter().chain(std::env::split_paths(&path));
    let found =
        folders.chain(["/usr/games".into()]).map(|folder| folder.join(name)).find(|file| file.exists());
    found.unwrap_or_else(|| panic!("{name} is not installed; the make target of this test installs it"))
}

pub fn edgedoom() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_edgedoom"));
    command.env("XDG_STATE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/state"));
    command
}

/// Runs a command that must succeed, and gives its standard output.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a command that must refuse without a panic, and gives its standard error.
#[track_caller]
pub fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {}: {message}", output.status);
    assert!(!message.contains("panicked"), "{command:?}: {message}");
    message
}

/// Waits for something that must come true.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A client for which every status is an answer.
pub fn http_client() -> ureq::Agent {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    // A connection is let go long before the server would close it.
    let config = config.max_idle_age(Duration::from_millis(300));
    config.timeout_global(Some(Duration::from_secs(60))).build().into()
}

/// `edgedoom serve` on a free port. It is killed when this is dropped.
pub struct Server {
    /// Without a closing slash: `http://127.0.0.1:PORT`.
    pub url: String,
    process: Child,
    log: NamedTempFile,
    /// Its own, so that it finds no rooms of an earlier server on its port.
    _state: TempDir,
    client: ureq::Agent,
}

impl Server {
    pub fn start(args: &[&str]) -> Self {
        Self::start_with(edgedoom(), args)
    }

    /// For a `command` from [`edgedoom`] with an environment or a folder of its own.
    pub fn start_with(command: Command, args: &[impl AsRef<OsStr>]) -> Self {
        Self::start_at(command, "127.0.0.1:0", args)
    }

    pub fn start_at(mut command: Command, address: &str, args: &[impl AsRef<OsStr>]) -> Self {
        let (log, state) = (NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
        // Unless the test has given it a home.
        if command.get_envs().all(|(name, _)| name != "HOME") {
            command.env("XDG_STATE_HOME", state.path());
        }
        command.args(["serve", "--addr", address, "--metrics-addr", "127.0.0.1:0"]).args(args);
        let mut process = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.split_whitespace().last().unwrap_or_default().trim_end_matches('/').to_owned();
        let server = Self { url, process, log, _state: state, client: http_client() };
        assert!(server.url.starts_with("http"), "the server did not start: {}", server.log());
        server
    }

    /// A server with one worker, which the kernel ends if it takes 256 MiB more than it started with, or a
    /// minute of processor time in all.
    pub fn confined(args: &[&str]) -> Self {
        let server = Self::start(&[&["--workers", "1"], args].concat());
        #[cfg(target_os = "linux")]
        {
            use rustix::process::{Pid, Resource, Rlimit, prlimit};
            let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
            let mut words = status.split_whitespace().skip_while(|word| *word != "VmData:");
            let kib: u64 = words.nth(1).unwrap().parse().unwrap();
            for (resource, most) in [(Resource::Data, (kib << 10) + (256 << 20)), (Resource::Cpu, 60)] {
                let limit = Rlimit { current: Some(most), maximum: Some(most) };
                prlimit(Some(Pid::from_child(&server.process)), resource, limit).unwrap();
            }
        }
        server
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    /// Standard error so far.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn get(&self, path: &str) -> Response<Vec<u8>> {
        self.send(Request::get(format!("{}{path}", self.url)).body(()).unwrap())
    }

    pub fn post(&self, path: &str, media_type: &str, body: impl AsRef<[u8]>) -> Response<Vec<u8>> {
        let request = Request::post(format!("{}{path}", self.url)).header("content-type", media_type);
        self.send(request.body(body.as_ref()).unwrap())
    }

    pub fn send(&self, request: Request<impl ureq::AsSendBody>) -> Response<Vec<u8>> {
        let response = self.client.run(request).unwrap_or_else(|error| panic!("{error}: {}", self.log()));
        response.map(|body| body.into_with_config().read_to_vec().unwrap())
    }

    /// `/metrics`, in the format of this media type.
    pub fn metrics(&self, accept: &str) -> String {
        let log = self.log();
        let (_, rest) = log.split_once("listening").and_then(|(_, line)| line.split_once("metrics")).unwrap();
        let address = rest.split(['=', '"', ' ']).find(|word| word.starts_with("127.")).unwrap();
        let request = Request::get(format!("http://{address}/metrics")).header("accept", accept);
        String::from_utf8(self.send(request.body(()).unwrap()).into_body()).unwrap()
    }

    /// A line of `/metrics`, such as `edgedoom_requests_total{status="200"}`; 0 if it is not there.
    pub fn metric(&self, name: &str) -> f64 {
        let text = self.metrics("*/*");
        text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok()).unwrap_or(0.0)
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.process), signal).unwrap();
    }

    /// Returns once every thread has stopped, which on a busy machine is well after the signal.
    pub fn suspend(&self) {
        use rustix::process::{Pid, Signal, WaitOptions, waitpid};
        self.signal(Signal::STOP);
        waitpid(Some(Pid::from_child(&self.process)), WaitOptions::UNTRACED).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
