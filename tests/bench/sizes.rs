//! Cost against the frame's size, on some of the demos' tics.

use anyhow::Result;
use model::{Screen, Step};
use wire::Encoding;

use crate::demos::{Host, post, timed};
use crate::samples::Samples;

const fn screen(width: u32, height: u32, aspect: [u32; 2]) -> Screen {
    Screen { width, height, aspect, hud: true }
}

/// That of `wide_us`.
pub const WIDE: Screen = screen(1280, 600, [16, 9]);
const SCREENS: [Screen; 7] = [
    screen(84, 84, [4, 3]),
    screen(160, 100, [4, 3]),
    screen(320, 200, [4, 3]),
    screen(640, 400, [4, 3]),
    screen(854, 400, [16, 9]),
    WIDE,
    screen(1920, 1080, [16, 9]),
];
/// A prime, so that the tics that are taken come from all the games in turn.
pub const ONE_IN: usize = 23;
const COLUMNS: [&str; 3] = ["warm_us", "coded_us", "reply_bytes"];

fn key(screen: &Screen, column: &str) -> String {
    format!("{}x{}_{column}", screen.width, screen.height)
}

pub fn measure(hosts: &mut [Host], steps: &[(usize, &Step)], samples: &mut Samples) -> Result<()> {
    for screen in SCREENS {
        for (encoding, column) in [Encoding::Indexed, Encoding::Coded].into_iter().zip(COLUMNS) {
            for &(host, step) in steps {
                let request =
                    post("/v1/step", &wire::Request::new(Step { screen, ..step.clone() }, encoding))?;
                let (response, time) = timed(|| hosts[host].instance.call(&request))?;
                samples.add(&key(&screen, column), time);
                if encoding == Encoding::Coded {
                    samples.add(&key(&screen, "reply_bytes"), response.body().len() as f64);
                }
            }
        }
    }
    Ok(())
}

pub fn print(samples: &Samples) {
    println!("{:<12}{}", "size", COLUMNS.map(|column| format!("{column:>13}")).concat());
    for screen in SCREENS {
        let medians = COLUMNS.map(|column| format!("{:>13.1}", samples.median(&key(&screen, column))));
        println!("{:<12}{}", format!("{}x{}", screen.width, screen.height), medians.concat());
    }
    println!();
}
