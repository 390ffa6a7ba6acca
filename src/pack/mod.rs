//! `edgedoom pack`.

pub mod link;

#[derive(clap::Args)]
pub struct SiteArgs {}

impl SiteArgs {
    pub fn settings(&self) -> site::Settings {
        site::Settings::default()
    }
}
