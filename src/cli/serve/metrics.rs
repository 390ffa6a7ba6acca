//! What `/metrics` reports.

use prometheus_client::encoding::text::encode_registry;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Counters told apart by one label. Values come from fixed sets, never from a client.
pub type Counters<V> = Family<[(&'static str, V); 1], Counter>;

pub struct Metrics {
    registry: Registry,
    pub responses: Counters<u16>,
    pub refusals: Counters<&'static str>,
    pub call_seconds: Histogram,
    pub wait_seconds: Histogram,
    pub received_bytes: Counter,
    pub sent_bytes: Counter,
    pub instances: Counter,
    pub connections: Gauge,
    pub queued: Gauge,
    pub instance_bytes: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let seconds = || Histogram::new(exponential_buckets(0.000_125, 2.0, 15));
        let mut registry = Registry::with_prefix("edgedoom");
        let r = &mut registry;
        Self {
            responses: add(r, "requests", "Requests answered, by status", Family::default()),
            refusals: add(r, "refusals", "Requests that the runner refused, by cause", Family::default()),
            call_seconds: add(r, "call_seconds", "Time in the function", seconds()),
            wait_seconds: add(r, "wait_seconds", "Time spent waiting for a worker", seconds()),
            received_bytes: add(r, "received_bytes", "Bodies passed to the function", Counter::default()),
            sent_bytes: add(r, "sent_bytes", "Bodies that the function returned", Counter::default()),
            instances: add(r, "instances", "Instances created", Counter::default()),
            connections: add(r, "connections", "Open connections", Gauge::default()),
            queued: add(r, "queued_requests", "Requests that wait for a worker", Gauge::default()),
            instance_bytes: add(
                r,
                "instance_memory_bytes",
                "Largest memory of an instance",
                Gauge::default(),
            ),
            registry,
        }
    }

    /// The text format, without its closing line.
    pub fn render(&self) -> String {
        let mut text = String::new();
        encode_registry(&mut text, &self.registry).expect("writing to a string cannot fail");
        // Linux only. The resident size counts a page of the game again for each instance that has read it.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        for (field, name, help) in [
            ("VmRSS:", "process_resident_memory_bytes", "Resident memory"),
            ("RssAnon:", "edgedoom_private_memory_bytes", "Resident memory that is not a mapped file"),
        ] {
            let size = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
            if let Some(kibibytes) = size.and_then(|size| size.trim().parse::<u64>().ok()) {
                text += &format!("# HELP {name} {help}.\n# TYPE {name} gauge\n{name} {}\n", kibibytes << 10);
            }
        }
        text
    }
}

/// Adds one to a gauge for as long as it lives.
pub struct Counted(Gauge);

impl Counted {
    pub fn new(gauge: &Gauge) -> Self {
        gauge.inc();
        Self(gauge.clone())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}
