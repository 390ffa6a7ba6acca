//! How times are spread.

use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

/// In milliseconds.
#[derive(Clone, Copy, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

/// Any number of times in bounded memory, to the microsecond.
#[derive(Clone)]
pub struct Times(Histogram<u64>);

impl Times {
    /// Of each time this many leading digits are kept, which is at most five.
    pub(crate) fn to_digits(digits: u8) -> Self {
        Self(Histogram::new(digits).expect("there are at most five digits"))
    }

    pub fn add(&mut self, time: Duration) {
        let micros = time.as_micros().min(u32::MAX.into()) as u64;
        self.0.record(micros).expect("the histogram grows to fit");
    }

    pub fn count(&self) -> u64 {
        self.0.len()
    }

    pub fn percentiles(&self) -> Option<Percentiles> {
        let at = |share| self.0.value_at_quantile(share) as f64 / 1000.0;
        (self.count() > 0).then(|| Percentiles { p50: at(0.5), p90: at(0.9), p99: at(0.99), max: at(1.0) })
    }
}

impl Default for Times {
    fn default() -> Self {
        Self::to_digits(3)
    }
}

impl FromIterator<Duration> for Times {
    fn from_iter<I: IntoIterator<Item = Duration>>(all: I) -> Self {
        let mut times = Self::default();
        all.into_iter().for_each(|time| times.add(time));
        times
    }
}

#[test]
fn percentiles_are_by_nearest_rank() {
    let of =
        |micros: &[u64]| Times::from_iter(micros.iter().copied().map(Duration::from_micros)).percentiles();
    let of_200 = of(&Vec::from_iter((1..=200).rev())).unwrap();
    assert_eq!([of_200.p50, of_200.p90, of_200.p99, of_200.max], [0.1, 0.18, 0.198, 0.2]);
    assert_eq!(of(&[7]).unwrap().p50, 0.007);
    assert!((8000.0..8008.0).contains(&of(&[7, 8_000_000]).unwrap().max));
    assert!(of(&[]).is_none());
}
