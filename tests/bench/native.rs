//! The two baselines: the stock engine running a demo without a break, and started anew for one tic.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::samples::Samples;
use crate::stock;

pub struct Native {
    iwad: PathBuf,
    /// Where its savegame goes.
    folder: TempDir,
    process: Child,
    orders: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Native {
    pub fn start(iwad: &Path, demo: &str) -> Result<Self> {
        let folder = TempDir::new()?;
        let mut command = stock::command("timed", iwad, folder.path())?;
        let mut process = command.args(["-playdemo", demo]).stdin(Stdio::piped()).spawn()?;
        let (orders, answers) = process.stdin.take().zip(process.stdout.take()).context("no pipes")?;
        Ok(Self { iwad: iwad.into(), folder, process, orders, answers: BufReader::new(answers).lines() })
    }

    fn answer(&mut self) -> Result<f64> {
        Ok(self.answers.next().context("the stock engine stopped")??.parse()?)
    }

    pub fn run(&mut self, tics: usize, samples: &mut Samples) -> Result<()> {
        self.orders.write_all(format!("run {tics}\n").as_bytes())?;
        for _ in 0..tics {
            samples.add("native_us", self.answer()? / 1000.0);
        }
        Ok(())
    }

    /// Saves the game where it stands, and has a new process load it, run a tic and save.
    pub fn run_naively(&mut self, samples: &mut Samples) -> Result<()> {
        self.orders.write_all(b"save\n")?;
        samples.add("naive_state_bytes", self.answer()?);
        let output =
            stock::command("timed", &self.iwad, self.folder.path())?.args(["-loadgame", "0"]).output()?;
        ensure!(output.status.success(), "the stock engine could not go on from its savegame");
        samples.add("naive_us", String::from_utf8(output.stdout)?.trim().parse::<f64>()? / 1000.0);
        Ok(())
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
