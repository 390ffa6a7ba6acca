//! `edgedoom pack`: a folder that a host's own deploy command takes as it is.

pub mod link;
mod settings;

pub use settings::SiteArgs;
