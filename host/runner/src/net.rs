//! `--net`: a bad network between the runner and its clients, simulated request by request.

use std::str::FromStr;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

const PRESETS: [(&str, &str); 4] = [
    ("wifi", "rtt=20,jitter=10,loss=0.2,bandwidth=30mbit"),
    ("4g", "rtt=70,jitter=20,loss=1,reorder=1,bandwidth=12mbit"),
    ("3g", "rtt=200,jitter=60,loss=2,reorder=2,duplicate=0.5,bandwidth=1.5mbit"),
    ("awful", "rtt=400,jitter=200,loss=10,reorder=10,duplicate=5,bandwidth=750kbit"),
];
/// How long a lost request keeps its connection silent before it is closed.
const SILENCE: Duration = Duration::from_secs(3);
/// Messages share a link in turns of this many bytes, so that a download does not shut out frames.
const TURN_BYTES: usize = 4096;

/// What `--net` asks for. Chances run from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions {
    rtt: Duration,
    jitter: Duration,
    loss: f64,
    reorder: f64,
    duplicate: f64,
    bits_per_second: Option<f64>,
    seed: u64,
}

impl FromStr for Conditions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut conditions = Self::default();
        conditions.apply(&text.to_lowercase())?;
        Ok(conditions)
    }
}

impl Conditions {
    fn apply(&mut self, text: &str) -> Result<(), String> {
        for item in text.split(',').map(str::trim) {
            let Some((name, value)) = item.split_once('=') else {
                let (_, values) = PRESETS.iter().find(|(name, _)| *name == item).ok_or_else(|| {
                    let names = PRESETS.map(|(name, _)| name).join(", ");
                    format!("\"{item}\" is neither a preset ({names}) nor a value such as rtt=100")
                })?;
                self.apply(values)?;
                continue;
            };
            let (name, value) = (name.trim(), value.trim());
            let time = || {
                quantity(value, &[("ms", 1e-3), ("s", 1.0), ("", 1e-3)], 0.0, 60.0)
                    .map(Duration::from_secs_f64)
                    .ok_or_else(|| format!("{name} takes milliseconds from 0 to 60000, not \"{value}\""))
            };
            let chance = || {
                quantity(value, &[("%", 0.01), ("", 0.01)], 0.0, 1.0)
                    .ok_or_else(|| format!("{name} takes a percentage from 0 to 100, not \"{value}\""))
            };
            match name {
                "rtt" => self.rtt = time()?,
                "delay" => self.rtt = 2 * time()?,
                "jitter" => self.jitter = time()?,
                "loss" => self.loss = chance()?,
                "reorder" => self.reorder = chance()?,
                "duplicate" => self.duplicate = chance()?,
                "bandwidth" => {
                    let units = [("mbit", 1e6), ("mbps", 1e6), ("kbit", 1e3), ("kbps", 1e3)];
                    let rate = quantity(value.trim_end_matches("/s"), &units, 1e3, 1e12);
                    self.bits_per_second = Some(rate.ok_or_else(|| {
                        format!("bandwidth takes a rate such as 1.5mbit or 750kbit, not \"{value}\"")
                    })?);
                }
                "seed" => {
                    self.seed =
                        value.parse().map_err(|_| format!("seed takes a whole number, not \"{value}\""))?;
                }
                _ => {
                    return Err(format!(
                        "\"{name}\" is none of rtt, delay, jitter, loss, reorder, duplicate, bandwidth and seed"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// A number with one of the `units`, scaled by it, if it lies in `least..=most`.
fn quantity(text: &str, units: &[(&str, f64)], least: f64, most: f64) -> Option<f64> {
    let (number, scale) = units.iter().find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))?;
    Some(number.trim().parse::<f64>().ok()? * scale).filter(|value| (least..=most).contains(value))
}

/// How a request travels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    /// A step in a POST, which the page can do without.
    Post,
    /// Any other request. A browser gives up on a script that it cannot fetch, where real TCP would resend the packet.
    Fetch,
    /// A step on a WebSocket, where TCP resends what is lost and holds up all behind it.
    Socket,
}

/// What the network does to one request and its reply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fate {
    there: Duration,
    back: Duration,
    lost: bool,
    /// How often the request arrives.
    pub copies: usize,
    /// What headers add to each message.
    overhead: usize,
}

/// The client never hears of its request again.
#[derive(Debug, thiserror::Error)]
#[error("lost on the simulated network")]
pub struct Lost;

/// One link in each direction, shared by all clients.
pub struct Network {
    conditions: Conditions,
    dice: Mutex<fastrand::Rng>,
    up: Link,
    down: Link,
}

impl Network {
    pub fn new(conditions: Conditions) -> Self {
        let link = || Link { bits_per_second: conditions.bits_per_second, free_at: Instant::now().into() };
        let dice = fastrand::Rng::with_seed(conditions.seed).into();
        Self { up: link(), down: link(), dice, conditions }
    }

    /// Only a POST is ever lost. Others come late instead.
    pub fn roll(&self, carrier: Carrier) -> Fate {
        let (expendable, overhead) =
            (carrier == Carrier::Post, if carrier == Carrier::Socket { 60 } else { 400 });
        let Conditions { rtt, jitter, loss, reorder, duplicate, .. } = self.conditions;
        let mut dice = self.dice.lock().expect("rolling dice does not panic");
        let there = (rtt + jitter.mul_f64(dice.f64())) / 2;
        let mut back = (rtt + jitter.mul_f64(dice.f64())) / 2;
        let lost = dice.f64() < loss;
        if dice.f64() < reorder || (lost && !expendable) {
            // At least two tics, so that later replies overtake this one.
            back += rtt.max(Duration::from_millis(60));
        }
        let copies = 1 + usize::from(dice.f64() < duplicate);
        Fate { there, back, lost: lost && expendable, copies, overhead }
    }

    /// Returns when a request of this size has reached the runner.
    pub async fn carry_request(&self, fate: Fate, bytes: usize) -> Result<(), Lost> {
        self.up.carry((bytes + fate.overhead) * fate.copies).await;
        if fate.lost {
            sleep(SILENCE).await;
            return Err(Lost);
        }
        sleep(fate.there).await;
        Ok(())
    }

    /// Returns when a reply of this size has reached the client.
    pub async fn carry_reply(&self, fate: Fate, bytes: usize) {
        self.down.carry((bytes + fate.overhead) * fate.copies).await;
        sleep(fate.back).await;
    }
}

struct Link {
    bits_per_second: Option<f64>,
    free_at: Mutex<Instant>,
}

impl Link {
    async fn carry(&self, bytes: usize) {
        let Some(rate) = self.bits_per_second else { return };
        // Turns follow on from the time booked, not from the time of waking, which a timer rounds up.
        let mut sent_at = Instant::now();
        for offset in (0..bytes).step_by(TURN_BYTES) {
            let turn = Duration::from_secs_f64((bytes - offset).min(TURN_BYTES) as f64 * 8.0 / rate);
            {
                let mut free_at = self.free_at.lock().expect("booking a turn does not panic");
                sent_at = sent_at.max(*free_at) + turn;
                *free_at = sent_at;
            }
            sleep_until(sent_at).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Conditions {
        text.parse().unwrap()
    }

    #[test]
    fn values_override_a_preset_in_any_spelling() {
        let expected = Conditions { rtt: Duration::from_millis(250), loss: 0.5, ..parse("3g") };
        for text in ["3g,rtt=250,loss=50", "3G, RTT = 250 ms, loss=50%", "3g,delay=0.125s,loss=50"] {
            assert_eq!(parse(text), expected, "{text}");
        }
        for text in ["bandwidth=1.5mbit", "bandwidth=1500kbit", "bandwidth=1.5 Mbit/s"] {
            assert_eq!(parse(text).bits_per_second, Some(1.5e6), "{text}");
        }
    }

    #[test]
    fn a_bad_value_is_named() {
        for (text, named) in [
            ("5g", "wifi, 4g, 3g, awful"),
            ("rtt=-1", "\"-1\""),
            ("rtt=nan", "\"nan\""),
            ("loss=101", "\"101\""),
            ("bandwidth=1500", "750kbit"),
            ("bandwidth=0kbit", "\"0kbit\""),
            ("lag=3", "\"lag\""),
        ] {
            let error = text.parse::<Conditions>().unwrap_err();
            assert!(error.contains(named), "{text}: {error}");
        }
    }

    #[test]
    fn fates_follow_the_conditions_and_the_seed() {
        let roll = |text, carrier| {
            let network = Network::new(parse(text));
            (0..10_000).map(|_| network.roll(carrier)).collect::<Vec<_>>()
        };
        let text = "rtt=100,jitter=40,loss=5,reorder=10,duplicate=20";
        let fates = roll(text, Carrier::Post);
        let count = |test: fn(&Fate) -> bool| fates.iter().filter(|fate| test(fate)).count();
        assert!((400..600).contains(&count(|fate| fate.lost)));
        assert!((900..1100).contains(&count(|fate| fate.back.as_millis() >= 150)));
        assert!((1850..2150).contains(&count(|fate| fate.copies == 2)));
        assert!((4800..5200).contains(&count(|fate| fate.there.as_millis() < 60)));
        assert_eq!(count(|fate| (50..70).contains(&fate.there.as_millis())), fates.len());
        assert_eq!(fates, roll(text, Carrier::Post));
        assert_ne!(roll("jitter=40", Carrier::Post), roll("jitter=40,seed=1", Carrier::Post));
        assert!(roll("loss=100", Carrier::Socket).iter().all(|fate| !fate.lost));
    }
}
