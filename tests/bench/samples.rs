//! Measurements, and their percentiles.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use http::Response;

/// The parts of a request, as `/v1/step?profile` names them.
pub const STAGES: [&str; 6] = ["decode", "restore", "tic", "save", "draw", "encode"];

/// Every value measured, by its key in bench.json.
#[derive(Default)]
pub struct Samples(BTreeMap<String, Vec<f64>>);

impl Samples {
    pub fn add(&mut self, key: &str, value: f64) {
        self.0.entry(key.into()).or_default().push(value);
    }

    /// Adds the time of each stage that a profiled request reports.
    pub fn add_stages(&mut self, response: &Response<Vec<u8>>) -> Result<()> {
        let timing = response.headers().get("server-timing").context("no Server-Timing")?.to_str()?;
        for (stage, milliseconds) in timing.split(", ").filter_map(|entry| entry.split_once(";dur=")) {
            if STAGES.contains(&stage) {
                self.add(&format!("{stage}_us"), milliseconds.parse::<f64>()? * 1000.0);
            }
        }
        Ok(())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn count(&self, key: &str) -> usize {
        self.0[key].len()
    }

    pub fn median(&self, key: &str) -> f64 {
        self.percentile(key, 50)
    }

    /// By nearest rank, to one decimal place.
    pub fn percentile(&self, key: &str, percent: usize) -> f64 {
        let mut values = self.0[key].clone();
        let rank = (values.len() * percent).div_ceil(100) - 1;
        (*values.select_nth_unstable_by(rank, f64::total_cmp).1 * 10.0).round() / 10.0
    }
}
