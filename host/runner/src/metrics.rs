//! What `/metrics` reports.

use std::net::SocketAddr;
use std::sync::atomic::AtomicU64;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    OpenMetrics,
    /// The older one, which every tool reads.
    Prometheus,
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::OpenMetrics => "application/openmetrics-text; version=1.0.0; charset=utf-8",
            Self::Prometheus => "text/plain; version=0.0.4; charset=utf-8",
        }
    }
}

/// Counters told apart by one label. Values come from fixed sets, never from a client.
pub type Counters<V> = Family<[(&'static str, V); 1], Counter>;

pub struct Metrics {
    registry: Registry,
    pub responses: Counters<u16>,
    refusals: Counters<&'static str>,
    pub call_seconds: Histogram,
    pub wait_seconds: Histogram,
    pub received_bytes: Counter,
    pub sent_bytes: Counter,
    pub instances: Counter,
    pub connections: Gauge,
    pub queued: Gauge,
    pub instance_bytes: Gauge,
    pub rooms: Gauge,
    pub room_sockets: Gauge,
    pub store_failures: Counter,
    pub unstored_rooms: Gauge,
    pub beats: Counter,
    pub late_beats: Counter,
    pub checkpoint_lag: Gauge<f64, AtomicU64>,
    /// With their fields in `/proc/self/status`.
    memory: [(&'static str, Gauge); 2],
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::default();
        let resident = add(&mut registry, "process_resident_memory_bytes", "Resident memory");
        let r = registry.sub_registry_with_prefix("edgedoom");
        let mut seconds = |name, help| {
            let histogram = Histogram::new(exponential_buckets(0.000_125, 2.0, 15));
            r.register(name, help, histogram.clone());
            histogram
        };
        Self {
            call_seconds: seconds("call_seconds", "Time in the function"),
            wait_seconds: seconds("wait_seconds", "Time spent waiting for a worker"),
            responses: add(r, "requests", "Requests answered, by status"),
            refusals: add(r, "refusals", "Requests that the runner refused, by cause"),
            received_bytes: add(r, "received_bytes", "Bodies passed to the function"),
            sent_bytes: add(r, "sent_bytes", "Bodies that the function returned"),
            instances: add(r, "instances", "Instances created"),
            connections: add(r, "connections", "Open connections"),
            queued: add(r, "queued_requests", "Requests that wait for a worker"),
            instance_bytes: add(r, "instance_memory_bytes", "Largest memory of an instance"),
            rooms: add(r, "rooms", "Open rooms"),
            room_sockets: add(r, "room_sockets", "Connections to rooms"),
            store_failures: add(r, "room_store_failures", "Writes of a room that failed"),
            unstored_rooms: add(r, "unstored_rooms", "Rooms whose last write failed"),
            beats: add(r, "room_beats", "Tics that rooms have run"),
            late_beats: add(r, "room_late_beats", "Tics that ran over 10 ms after they were due"),
            checkpoint_lag: add(r, "room_checkpoint_lag_seconds", "Age of the oldest unfinished checkpoint"),
            // The resident size counts a page of the game again for each instance that has read it.
            memory: [
                ("VmRSS:", resident),
                ("RssAnon:", add(r, "private_memory_bytes", "Resident memory that is not a mapped file")),
            ],
            registry,
        }
    }

    /// Counts it, and logs the first few of its cause and then ever fewer.
    pub fn note_refusal(&self, peer: SocketAddr, cause: &'static str, detail: &str, backtrace: Option<&str>) {
        let count = self.refusals.get_or_create(&[("cause", cause)]).inc() + 1;
        // Strangers decide how often this happens, and must not be able to fill the disk.
        if count <= 10 || count.is_power_of_two() {
            tracing::warn!(%peer, cause, count, detail, backtrace, "refused");
        }
    }

    pub fn render(&self, format: Format) -> String {
        // Only Linux has it. Elsewhere these stay at zero.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        for (field, gauge) in &self.memory {
            let size = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
            gauge.set(size.and_then(|size| size.trim().parse::<i64>().ok()).unwrap_or(0) << 10);
        }
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        if format == Format::Prometheus { with_full_names(&text) } else { text }
    }
}

/// The older format differs in that a counter's description has the `_total` that its samples have.
fn with_full_names(open_metrics: &str) -> String {
    let counters = open_metrics.lines().filter_map(|it| it.strip_prefix("# TYPE ")?.strip_suffix(" counter"));
    counters.fold(open_metrics.into(), |text, name| {
        text.replace(&format!(" {name} "), &format!(" {name}_total "))
    })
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
