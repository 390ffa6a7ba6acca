//! Decides which of a game's maps can be played, and puts those in its bundle.

use std::collections::HashSet;

use crate::draft::Draft;
use crate::extend::tints::{self, Found};
use crate::extensions::Extensions;
use crate::map::{Available, Level, Uses};
use crate::merge::{Merged, RawMap};
use crate::textures::RESERVED;
use crate::trim::BLANK_FLAT;
use crate::warnings::Warnings;
use crate::{Error, Map, episode_and_map, later_engines, lump_name, refuse, vanilla};

/// How one map will play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MapReport {
    /// Such as `E1M1` or `MAP01`.
    pub name: String,
    /// The WAD that it is in.
    pub file: String,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It plays, but for these things, if there are any.
    Plays(Vec<String>),
    /// It is left out of the game, for this reason.
    CannotPlay(String),
}

impl MapReport {
    /// The warning for a map that is left out.
    pub(crate) fn absence(&self) -> Option<String> {
        let Verdict::CannotPlay(cause) = &self.verdict else { return None };
        Some(format!("{}: {} is left out: {cause}", self.file, self.name))
    }
}

/// Returns what the maps that play use, and a report on every map that the game can reach.
pub(crate) fn add<'a>(
    draft: &mut Draft<'a>,
    merged: &Merged<'a>,
    patched_things: HashSet<i32>,
    warnings: &mut Warnings,
) -> (Uses, Vec<MapReport>) {
    let incomplete =
        draft.textures.iter().filter(|texture| texture.parts.iter().any(|part| part.picture.is_none()));
    // The engine looks a flat up among all lumps, and must not find one of another kind.
    let hidden = |name: &[u8; 8]| name[0] == RESERVED || draft.lumps.contains_key(name);
    let flats = draft.flats.iter().map(|flat| flat.0).filter(|name| !hidden(name));
    let drawn = draft.flats.iter().filter(|flat| *flat.1 != BLANK_FLAT);
    let available = Available {
        mode: draft.rules.mode,
        complevel: draft.complevel,
        patched_things,
        textures: draft.textures.iter().map(|texture| texture.name).collect(),
        incomplete: incomplete.map(|texture| texture.name).collect(),
        spare_flat: drawn.map(|flat| flat.0).find(|name| !hidden(name)).unwrap_or(lump_name("F_SKY1")),
        flats: flats.collect(),
    };
    let (mut uses, mut reports, mut all_tints) = (Uses::default(), Vec::new(), Vec::new());
    for name in vanilla::map_names(draft.rules.mode) {
        let Some(map) = merged.maps.get(&name) else { continue };
        let file = map.marker.file;
        let place = format!("{file}: {name}");
        let verdict = match prepare(map, merged, &available, &place) {
            Ok((level, tints, flaws)) => {
                all_tints.extend(episode_and_map(&name).map(|place| (place, tints)));
                level.note_uses(&mut uses);
                draft.maps.push((name.clone(), Map::pack(&level.0).into()));
                warnings.extend(&flaws);
                Verdict::Plays(flaws.into_lines().iter().map(|line| line[place.len() + 2..].into()).collect())
            }
            Err(Error(cause)) => Verdict::CannotPlay(cause),
        };
        reports.push(MapReport { name, file: file.into(), verdict });
    }
    tints::add(draft, merged, all_tints, warnings);
    (uses, reports)
}

fn prepare(
    map: &RawMap,
    merged: &Merged,
    available: &Available,
    place: &str,
) -> Result<(Level, Vec<Found>, Warnings), Error> {
    if let Some(cause) = map.foreign {
        refuse!("{cause}");
    }
    let mut flaws = Warnings::default();
    let mut level = Level(map.lumps.map(Vec::from));
    match (level.check(available.complevel.is_later(), place, &mut flaws), &map.stray) {
        (Err(_), Some(stray)) => {
            refuse!("the lump {stray} lies among the map's own, and cuts off those after it")
        }
        (Ok(()), Some(stray)) => flaws.add(place, "a stray lump cuts off the map's last ones", stray),
        (checked, None) => checked?,
    }
    let tints = tints::take(&mut level, merged, |name| available.textures.contains(name));
    level.mend_names(available, place, &mut flaws);
    // Freedoom has a few stray specials of its own, which are no news to someone who starts it.
    if map.marker.layer > 0 {
        later_engines::warn_of_map(&level, available, place, &mut flaws);
    }
    Ok((level, tints, flaws))
}

/// The first map that cannot be played though an exit or the menu leads to it.
pub(crate) fn first_dead_end(draft: &Draft, reports: &[MapReport]) -> Option<String> {
    let Extensions { levels, episodes, .. } = &draft.extensions;
    let has_way_in = |place| {
        vanilla::is_built_in(draft.rules.mode, place)
            || levels.iter().any(|level| level.next.contains(&Some(place)))
            || episodes.iter().flatten().any(|episode| episode.start == place)
    };
    reports.iter().filter(|report| episode_and_map(&report.name).is_some_and(has_way_in)).find_map(|report| {
        let Verdict::CannotPlay(cause) = &report.verdict else { return None };
        Some(format!("{}: {}: {cause}", report.file, report.name))
    })
}

/// Whoever names a file none of whose maps can be played does not want the game without it.
pub(crate) fn check_each_file_plays(merged: &Merged, reports: &[MapReport]) -> Result<(), Error> {
    for (layer, names) in merged.map_names.iter().enumerate() {
        let failures = reports.iter().filter(|report| names.contains(&report.name)).map(|report| {
            let Verdict::CannotPlay(cause) = &report.verdict else { return None };
            let is_own = merged.maps[&report.name].marker.layer == layer;
            is_own.then(|| format!("{}: {}: {cause}", report.file, report.name))
        });
        match failures.collect::<Option<Vec<_>>>().as_deref() {
            None | Some([]) => {}
            Some([only]) => refuse!("{only}"),
            Some([first, ..]) => refuse!("{first}; nor can any other of the file's maps be played"),
        }
    }
    Ok(())
}
