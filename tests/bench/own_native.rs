//! Our own engine and handler, built natively. A process holds one game, so each IWAD has a copy of this program.
//!
//! There is a process for each IWAD, so the caches are shared among four games, not eight.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use edge_handler::{Handler, Request};
use edgedoom::Data;

use crate::demos::digest;

/// The first argument of such a copy. The second is its IWAD.
pub const ROLE: &str = "--own-native";

pub struct OwnNative {
    process: Child,
    orders: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl OwnNative {
    /// Returns once the game is baked, so that baking disturbs no timing.
    pub fn start(iwad: &str) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut process = command.args([ROLE, iwad]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (orders, answers) = process.stdin.take().zip(process.stdout.take()).context("no pipes")?;
        let mut started = Self { process, orders, answers: BufReader::new(answers).lines() };
        started.run([].into_iter())?;
        Ok(started)
    }

    /// The microseconds that each request took, and a digest of its reply.
    pub fn run<'a>(&mut self, bodies: impl Iterator<Item = &'a [u8]>) -> Result<Vec<(f64, u64)>> {
        let bodies: Vec<_> = bodies.map(|body| BASE64_STANDARD.encode(body)).collect();
        writeln!(self.orders, "{}", bodies.join(" "))?;
        Ok(serde_json::from_str(&self.answers.next().context("the native build stopped")??)?)
    }
}

impl Drop for OwnNative {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The copy's side.
pub fn serve(iwad: &str) -> Result<()> {
    let bundle = Data::iwad(iwad).load()?.bundle.leak();
    let mut handler = Handler::boot(bundle, &[], &mut |_, _, _| {}).map_err(|error| anyhow!(error))?;
    for line in std::io::stdin().lines() {
        let bodies: Result<Vec<_>, _> =
            line?.split_whitespace().map(|body| BASE64_STANDARD.decode(body)).collect();
        let answer = |body: &Vec<u8>| {
            let began = Instant::now();
            let response = handler.handle(&Request::from_head("POST /v1/step", body), None);
            let reply = [&response.body, response.tail].concat();
            (began.elapsed().as_secs_f64() * 1e6, digest(&reply))
        };
        println!("{}", serde_json::json!(bodies?.iter().map(answer).collect::<Vec<_>>()));
    }
    Ok(())
}
