//! Plays a demo against a deployment, and checks every reply against the local engine.

mod alone;
mod chart;
mod many;
mod remote;
mod subject;

pub use self::alone::{Hour, Report, alone};
pub use self::chart::Chart;
pub use self::many::{CrowdReport, many};
pub use self::subject::Subject;
