//! `edgedoom check`: which of a game's maps play.

use std::io::{self, Write};

use anyhow::{Result, anyhow, ensure};
use runtime::Data;
use wad::{Bundle, Heading, MapReport, Verdict};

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
    let game = Bundle::parse(&loaded.bundle)?;
    let complevel = game.complevel;
    writeln!(out, "{}", plain(&game.title))?;
    for source in [&sources.iwad].into_iter().chain(&sources.files).chain(&sources.patches) {
        writeln!(out, "loaded {}", plain(&source.name))?;
    }
    let cause = loaded.choice.as_ref().map(|cause| format!(", as {}", plain(cause))).unwrap_or_default();
    writeln!(out, "rules: {} (complevel {complevel}){cause}", complevel.engine())?;
    if let Heading { title, author, map, is_featured: true } = game.heading() {
        let credit = author.map(|author| format!(", by {}", plain(author))).unwrap_or_default();
        writeln!(out, "starts on {map}: {}{credit}", plain(title))?;
    }
    let place = |map: &MapReport| format!("{}: {}", map.file, map.name);
    let is_general = |warning: &&String| !loaded.maps.iter().any(|map| warning.starts_with(&place(map)));
    for warning in loaded.warnings.iter().filter(is_general) {
        writeln!(out, "warning: {}", plain(warning))?;
    }

    writeln!(out)?;
    // An IWAD by itself is what is being checked.
    let has_mods = !(sources.files.is_empty() && sources.patches.is_empty());
    let is_summed = |map: &&MapReport| {
        has_mods && map.file == sources.iwad.name && matches!(map.verdict, Verdict::Plays(_))
    };
    let (summed, listed): (Vec<_>, Vec<_>) = loaded.maps.iter().partition(is_summed);
    for MapReport { name, file, verdict } in listed {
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
    if !summed.is_empty() {
        let flawed = summed.iter().filter(|map| map.verdict != Verdict::Plays(Vec::new())).count();
        let flaws = if flawed == 0 { String::new() } else { format!(", {flawed} with flaws") };
        let (count, verb) = (summed.len(), if summed.len() == 1 { "plays" } else { "play" });
        writeln!(out, "{count} of the IWAD's maps {verb}{flaws}  ({})", plain(&sources.iwad.name))?;
    }
    let lost = loaded.maps.iter().filter(|map| matches!(map.verdict, Verdict::CannotPlay(_))).count();
    ensure!(lost == 0, "{lost} of the {} maps cannot be played", loaded.maps.len());
    loaded.refusal.map_or(Ok(()), |refusal| Err(anyhow!(refusal)))
}
