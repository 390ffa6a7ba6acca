//! `edgedoom check`: which of a game's maps play.

use std::io::{self, Write};

use anyhow::{Result, anyhow, ensure};
use runtime::Data;
use wad::{Bundle, MapReport, Verdict};

use super::report::plain;

const EXAMPLES: &str = "\
Examples:
  edgedoom check --file maps.zip
  edgedoom check --iwad doom2.wad --file maps.wad --deh rules.deh";

/// Say which rules a game plays by, and for each map whether it plays, and if not, why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: Data,
}

pub fn run(Args { data }: Args) -> Result<()> {
    let sources = data.read()?;
    let loaded = wad::survey(&sources)?;
    let mut out = io::stdout().lock();
    let Bundle { title, complevel, .. } = Bundle::parse(&loaded.bundle)?;
    writeln!(out, "{}", plain(title))?;
    for source in [&sources.iwad].into_iter().chain(&sources.files).chain(&sources.patches) {
        writeln!(out, "loaded {}", plain(&source.name))?;
    }
    let cause = loaded.choice.as_ref().map(|cause| format!(", as {}", plain(cause))).unwrap_or_default();
    writeln!(out, "rules: {} (complevel {complevel}){cause}", complevel.engine())?;
    let place = |map: &MapReport| format!("{}: {}", map.file, map.name);
    let is_general = |warning: &&String| !loaded.maps.iter().any(|map| warning.starts_with(&place(map)));
    for warning in loaded.warnings.iter().filter(is_general) {
        writeln!(out, "warning: {}", plain(warning))?;
    }

    writeln!(out)?;
    for MapReport { name, file, verdict } in &loaded.maps {
        let file = plain(file);
        match verdict {
            Verdict::Plays(flaws) if flaws.is_empty() => writeln!(out, "{name:5}  plays  ({file})")?,
            Verdict::Plays(flaws) => {
                writeln!(out, "{name:5}  plays, but for these things  ({file})")?;
                flaws.iter().try_for_each(|flaw| writeln!(out, "         {}", plain(flaw)))?;
            }
            Verdict::CannotPlay(cause) => writeln!(out, "{name:5}  cannot play: {}  ({file})", plain(cause))?,
        }
    }
    let lost = loaded.maps.iter().filter(|map| matches!(map.verdict, Verdict::CannotPlay(_))).count();
    ensure!(lost == 0, "{lost} of the {} maps cannot be played", loaded.maps.len());
    loaded.refusal.map_or(Ok(()), |refusal| Err(anyhow!(refusal)))
}
