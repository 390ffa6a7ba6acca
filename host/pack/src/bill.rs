//! What visitors would cost, in each of the page's two modes. docs/deploy/costs.md has the prices' sources, and
//! the measurements.

use std::fmt::Write;

use site::{EnginePlace, Published, Settings};

use crate::cloudflare;
use crate::host::Host;

const VISITORS: f64 = 1000.0;
const SECONDS: f64 = 300.0;
/// A coded frame of 320 by 200 and its state. Larger frames are taken to grow with their pixels, which is high.
const STEP_BYTES: f64 = 15_000.0;
/// The page itself, and the sounds and music of a visit.
const PAGE: Use = Use { requests: 100.0, steps: 0.0, seconds: 0.0, bytes: 600_000.0 };
/// Of the download of the engine, during which the page asks for frames.
const BYTES_A_SECOND: f64 = 10e6 / 8.0;
/// A Durable Object is billed as this much memory, and for one request in this many messages.
const OBJECT_GB: f64 = 0.128;
const MESSAGES_A_REQUEST: f64 = 20.0;
/// Dollars a month for the paid plan.
const CLOUDFLARE_FEE: f64 = 5.0;
/// What Cloudflare's free plan allows in a day.
const FREE_REQUESTS: f64 = 100_000.0;
const FREE_GB_SECONDS: f64 = 13_000.0;

/// The engine and the game, as they travel to a page.
pub struct Download {
    pub files: usize,
    pub bytes: usize,
}

/// What one visitor asks of the host.
#[derive(Clone, Copy)]
struct Use {
    /// For files.
    requests: f64,
    steps: f64,
    /// For how long the steps go on.
    seconds: f64,
    bytes: f64,
}

/// A line of the bill, for all visitors.
struct Item {
    amount: f64,
    unit: &'static str,
    dollars: f64,
    /// The amount that `dollars` is the price of.
    per: (f64, &'static str),
    /// The amount that costs nothing in each month.
    included: f64,
}

impl Item {
    fn by_the_million(amount: f64, unit: &'static str, dollars: f64) -> Self {
        Self { amount: amount * VISITORS, unit, dollars, per: (1e6, "a million"), included: 0.0 }
    }

    fn traffic(bytes: f64, dollars: f64) -> Self {
        Self { amount: bytes * VISITORS / 1e9, unit: "GB sent", dollars, per: (1.0, "each"), included: 0.0 }
    }

    fn after(self, included: f64) -> Self {
        Self { included, ..self }
    }

    fn cost(&self) -> f64 {
        self.amount / self.per.0 * self.dollars
    }

    fn discount(&self) -> f64 {
        self.amount.min(self.included) / self.per.0 * self.dollars
    }
}

pub struct Bill<'a> {
    pub host: Host,
    pub cpu_ms: u32,
    pub settings: &'a Settings,
    pub download: Download,
}

impl Bill<'_> {
    pub fn text(&self) -> String {
        let chosen = self.settings.engine;
        let mut text = format!("1,000 visitors in a month, each alone for five minutes {}:\n", words(chosen));
        let mut line = |what: &str, money: String| _ = writeln!(text, "  {what:66}{money:>9}");
        let items = self.items(chosen);
        for item @ Item { amount, unit, dollars, per: (_, per), .. } in &items {
            line(&format!("{:>11} {unit}, at ${dollars:.2} {per}", grouped(*amount)), money(item.cost()));
        }
        // In whole cents, so that the last lines add up as they are printed.
        let [used, discount] = [self.total(chosen), items.iter().map(Item::discount).sum()]
            .map(|it| (it * 100.0).round() / 100.0);
        let fee = if self.host == Host::Cloudflare { CLOUDFLARE_FEE } else { 0.0 };
        if discount > 0.0 {
            line("their use at those prices", money(used));
            line("less what is included each month", money(discount));
        }
        if fee > 0.0 {
            line("plus the paid plan's monthly fee", money(fee));
        }
        line("in all", money(used - discount + fee));
        self.terms(chosen).lines().for_each(|terms| _ = writeln!(text, "  {terms}"));
        let other = if chosen == EnginePlace::Edge { EnginePlace::Page } else { EnginePlace::Edge };
        let flag = if other == EnginePlace::Page { "--engine page" } else { "--engine edge" };
        let (mine, its) = (self.total(chosen), money(self.total(other)));
        text + &match (self.host, &self.settings.function) {
            _ if self.settings.published < Published::Bundle => {
                "Without --publish-iwad this is the only mode.\n".into()
            }
            (Host::Static, None) => {
                "With no --function this is the only mode, and so the cheaper one.\n".into()
            }
            (Host::Static, Some(_)) => {
                "Frames are on the function's own bill, so --engine page is the cheaper mode.\n".into()
            }
            _ if self.total(other) < mine => {
                format!("The cheaper mode is {flag}, {}, whose use comes to {its}.\n", words(other))
            }
            _ => format!("This is the cheaper mode: the use of {flag} would come to {its}.\n"),
        }
    }

    /// At list prices, without fees or what they include.
    fn total(&self, mode: EnginePlace) -> f64 {
        self.items(mode).iter().map(Item::cost).sum()
    }

    /// How much larger than 320 by 200 the page's frames may be.
    fn scale(&self) -> f64 {
        let pixels = self.settings.frame_pixels.min(self.settings.limits.pixels);
        f64::from(pixels) / model::Size::default().pixels() as f64
    }

    fn visit(&self, mode: EnginePlace) -> Use {
        let (files, bytes) = match mode {
            EnginePlace::Edge => (0.0, 0.0),
            EnginePlace::Page => (self.download.files as f64, self.download.bytes as f64),
        };
        let seconds = match mode {
            _ if self.host == Host::Static => 0.0,
            EnginePlace::Edge => SECONDS,
            EnginePlace::Page => (bytes / BYTES_A_SECOND).min(SECONDS),
        };
        let steps = seconds * f64::from(self.settings.max_fps);
        let bytes = PAGE.bytes + bytes + steps * STEP_BYTES * self.scale();
        Use { requests: PAGE.requests + files, steps, seconds, bytes }
    }

    fn items(&self, mode: EnginePlace) -> Vec<Item> {
        let Use { requests, steps, seconds, bytes } = self.visit(mode);
        let cpu = |step_ms: f64, dollars| {
            Item::by_the_million(steps * step_ms * self.scale().max(1.0), "ms of CPU", dollars)
        };
        let socket = Item::by_the_million(1.0, "requests to the Worker", 0.30).after(10e6);
        match self.host {
            Host::Cloudflare if cloudflare::is_short_of_time(self.cpu_ms) => vec![
                socket,
                Item::by_the_million(1.0 + steps / MESSAGES_A_REQUEST, "requests to Durable Objects", 0.15)
                    .after(1e6),
                Item::by_the_million(seconds * OBJECT_GB, "GB-seconds of their memory", 12.50)
                    .after(400_000.0),
            ],
            Host::Cloudflare => vec![socket, cpu(1.0, 0.02).after(30e6)],
            Host::Fastly => vec![
                Item::by_the_million(requests + steps, "requests computed", 0.50).after(10e6),
                Item::by_the_million(requests + steps, "requests delivered", 1.00).after(1e6),
                cpu(1.0, 0.05).after(100e6),
                Item::traffic(bytes, 0.12).after(100.0),
            ],
            Host::WasiHttp => vec![cpu(2.0, 0.01), Item::traffic(bytes, 0.09)],
            Host::Static => vec![Item::traffic(bytes, 0.09)],
        }
    }

    fn terms(&self, mode: EnginePlace) -> String {
        match self.host {
            Host::Cloudflare if cloudflare::is_short_of_time(self.cpu_ms) => {
                let Use { steps, seconds, .. } = self.visit(mode);
                let visits = |messages_a_request: f64| {
                    let by_requests = FREE_REQUESTS / (1.0 + steps / messages_a_request);
                    grouped(by_requests.min(FREE_GB_SECONDS / (seconds * OBJECT_GB)).floor())
                };
                format!(
                    "The free plan has no fee, and covers at least {} such visits a day.\n\
                     It covers about {} if its daily cap, like the bill, counts 20 messages as one request.",
                    visits(1.0),
                    visits(MESSAGES_A_REQUEST),
                )
            }
            Host::Cloudflare => "Those are list prices, before tax.".into(),
            Host::Fastly => "Those are list prices in North America and Europe, before tax.".into(),
            Host::WasiHttp => "Those prices are an example of a rented machine's; yours will differ.".into(),
            Host::Static => "That price is an example. Many file hosts charge nothing.".into(),
        }
    }
}

fn words(mode: EnginePlace) -> &'static str {
    match mode {
        EnginePlace::Edge => "with frames from the edge",
        EnginePlace::Page => "with the engine in the page",
    }
}

fn money(dollars: f64) -> String {
    if dollars > 0.0 && dollars < 0.005 { "<$0.01".into() } else { format!("${dollars:.2}") }
}

fn grouped(amount: f64) -> String {
    let digits = format!("{amount:.0}");
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(host: Host, cpu_ms: u32, settings: Settings, bytes: usize) -> String {
        let text =
            Bill { host, cpu_ms, settings: &settings, download: Download { files: 100, bytes } }.text();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_bill_adds_up_from_its_stated_prices() {
        let fastly = text(Host::Fastly, 50, Settings::default(), 10_000_000);
        for line in [
            "10,600,000 requests computed, at $0.50 a million $5.30",
            "10,600,000 requests delivered, at $1.00 a million $10.60",
            "158 GB sent, at $0.12 each $18.97",
            // 10 million computed, one million delivered, all the CPU and 100 GB.
            "their use at those prices $35.40 less what is included each month $18.52 in all $16.88",
            "The cheaper mode is --engine page",
        ] {
            assert!(fastly.contains(line), "{fastly}");
        }
        let free = text(Host::Cloudflare, 10, Settings::default(), 10_000_000);
        for line in [
            "prices $0.56 less what is included each month $0.56 plus the paid plan's monthly fee $5.00 in all $5.00",
            "covers at least 9 such visits a day. It covers about 190 if",
        ] {
            assert!(free.contains(line), "{free}");
        }
    }

    #[test]
    fn few_frames_are_cheaper_than_a_large_download() {
        let slow = Settings { max_fps: 1, ..Settings::default() };
        let edge = text(Host::WasiHttp, 30_000, slow.clone(), 50_000_000);
        assert!(edge.contains("This is the cheaper mode: the use of --engine page would come to"), "{edge}");
        let page = text(Host::WasiHttp, 30_000, Settings { engine: EnginePlace::Page, ..slow }, 50_000_000);
        assert!(page.contains("The cheaper mode is --engine edge"), "{page}");
    }
}
