//! What game data asks of engines after vanilla, so that none of it is ignored in silence.

use std::collections::HashSet;

use crate::map::records::{Line, Sector, Thing};
use crate::map::{Available, Level};
use crate::merge::Merged;
use crate::warnings::Warnings;
use crate::{GameMode, lump_name, vanilla};

const UNKNOWN_LINES: &str = "unknown line specials (for Boom or a later engine) do nothing";
const UNKNOWN_SECTORS: &str = "unknown sector specials (for Boom or a later engine) do nothing";

/// Lumps that would change the game, and what goes missing without them.
const UNREAD: [(&str, &str); 5] = [
    (
        "MAPINFO ZMAPINFO EMAPINFO RMAPINFO DMAPINFO DDFLEVL DDFGAME GAMECONF GAMEINFO DEMOLOOP",
        "other engines' names, order and settings of levels are ignored",
    ),
    (
        "DECORATE ZSCRIPT DEHSUPP EDFROOT DDFTHING DDFWEAP DDFATK LOADACS A_START RSCRIPT KEYCONF LOCKDEFS TERRAIN \
        DD_DEFNS DDFLINE DDFSECT ETERRAIN FSGLOBAL",
        "other engines' things, weapons and scripts are ignored",
    ),
    (
        "ANIMDEFS TEXTURES TX_START HI_START C_START TRANMAP SKYDEFS SBARDEF SBARINFO MENUDEF LANGUAGE \
        HIRESTEX GLDEFS MODELDEF VOXELDEF VX_START BRGHTMPS FONTDEFS DDFANIM DDFIMAGE DDFLANG EMENUS ESTRINGS",
        "other engines' textures, colours and screens are ignored",
    ),
    (
        "SNDINFO SNDSEQ MUSINFO TRAKINFO ESOUNDS DDFSFX DDFPLAY",
        "other engines' lists of sounds and tunes are ignored",
    ),
    ("OPTIONS", "MBF's settings are ignored"),
];

pub(crate) fn warn_of_lumps(merged: &Merged, warnings: &mut Warnings) {
    let in_pwads = |name| merged.versions(&lump_name(name)).iter().filter(|lump| lump.layer > 0);
    for (names, fault) in UNREAD {
        for name in names.split(' ') {
            in_pwads(name).for_each(|lump| warnings.add(lump.file, fault, name));
        }
    }
    for lump in in_pwads("COMPLVL") {
        let rules = lump.data[..lump.data.len().min(16)].trim_ascii();
        if !rules.eq_ignore_ascii_case(b"vanilla") {
            warnings.add(
                lump.file,
                "it plays by vanilla's rules, but its COMPLVL asks for",
                rules.escape_ascii(),
            );
        }
    }
}

/// Reports what the map asks for and vanilla does not know: the marks of a map for Boom or later.
pub(crate) fn warn_of_map(level: &Level, available: &Available, place: &str, warnings: &mut Warnings) {
    let patched: HashSet<_> = available.patch.thing_numbers().collect();
    if let Some(rules) = needed_by(level, &patched) {
        warnings.add(place, "the map may be impossible to finish, as it needs the rules of", rules);
    }
    for line in level.all::<Line>().iter().filter(|line| !is_line_special(line.special.get())) {
        warnings.add(place, UNKNOWN_LINES, line.special.index());
    }
    for sector in level.all::<Sector>().iter().filter(|it| !vanilla::is_sector_special(it.special.get())) {
        warnings.add(place, UNKNOWN_SECTORS, sector.special.index());
    }
    for kind in level.all::<Thing>().iter().map(|thing| thing.kind.get()) {
        if available.mode != GameMode::Commercial && vanilla::is_sequel_monster(kind) {
            warnings.add(place, "as in vanilla, no thing after one of DOOM II's monsters is placed", kind);
        } else if !vanilla::is_thing(kind) && !patched.contains(&kind.into()) {
            warnings.add(place, "unknown things are left out", kind);
        }
    }
}

/// Whether the engine knows a special: vanilla's, and MBF's two sky transfers, which change no rule of play.
fn is_line_special(special: i16) -> bool {
    vanilla::is_line_special(special) || matches!(special, 271 | 272)
}

/// Each has the features of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rules {
    Boom,
    Mbf,
    Mbf21,
    Id24,
}

/// The name of the earliest rules that have all that a map uses, unless those are vanilla's. `patched` has
/// the numbers that a patch gives to things.
fn needed_by(level: &Level, patched: &HashSet<i32>) -> Option<&'static str> {
    let lines = level.all::<Line>().iter().flat_map(|line| {
        let special = match line.special.get() {
            known if is_line_special(known) => None,
            78..=269 | 0x2f80.. => Some(Rules::Boom),
            1024..=1026 => Some(Rules::Mbf21),
            2048..=2098 => Some(Rules::Id24),
            _ => None,
        };
        let flags = match line.flags.index() {
            // Old editors set all the unused bits, this one among them.
            flags if flags & 0x800 != 0 => None,
            flags if flags & 0x3000 != 0 => Some(Rules::Mbf21),
            flags => (flags & 0x200 != 0).then_some(Rules::Boom),
        };
        [special, flags]
    });
    let sectors = level.all::<Sector>().iter().map(|sector| match sector.special.get() {
        0x20..0x1000 => Some(Rules::Boom),
        0x1000..0x4000 => Some(Rules::Mbf21),
        _ => None,
    });
    let things = level.all::<Thing>().iter().map(|thing| match thing.kind.get() {
        own if patched.contains(&own.into()) => None,
        5001 | 5002 => Some(Rules::Boom),
        888 => Some(Rules::Mbf),
        _ => None,
    });
    Some(match lines.chain(sectors).chain(things).max()?? {
        Rules::Boom => "Boom",
        Rules::Mbf => "MBF",
        Rules::Mbf21 => "MBF21",
        Rules::Id24 => "ID24",
    })
}
