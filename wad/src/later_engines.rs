//! What maps and lumps ask of engines after vanilla, so that none of it is ignored in silence.

use std::collections::HashSet;

use model::Complevel;
use model::specials::{Origin, line_flag};

use crate::map::records::{Line, Record, Sector, Short, Thing};
use crate::map::{Available, Level};
use crate::merge::{Merged, RawMap};
use crate::needs::Needs;
use crate::warnings::Warnings;
use crate::{GameMode, lump_name, vanilla};

/// Lumps that dsda-doom does not read either. Mods carry them beside what every port reads.
const UNREAD: [(&str, &str); 4] = [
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
        "ANIMDEFS TEXTURES TX_START HI_START SKYDEFS SBARDEF SBARINFO MENUDEF LANGUAGE \
        HIRESTEX GLDEFS MODELDEF VOXELDEF VX_START BRGHTMPS FONTDEFS DDFANIM DDFIMAGE DDFLANG EMENUS ESTRINGS",
        "other engines' textures, colours and screens are ignored",
    ),
    (
        "SNDINFO SNDSEQ TRAKINFO ESOUNDS DDFSFX DDFPLAY",
        "other engines' lists of sounds and tunes are ignored",
    ),
];

pub(crate) const DOG: i16 = 888;
const NOT_IN_DEATHMATCH_OR_COOP: i16 = 0x60;
const FRIEND: i16 = 0x80;

pub(crate) fn warn_of_lumps(merged: &Merged, warnings: &mut Warnings) {
    let in_pwads = |name| merged.versions(&lump_name(name)).iter().filter(|lump| lump.layer > 0);
    for (names, fault) in UNREAD {
        for name in names.split(' ') {
            in_pwads(name).for_each(|lump| warnings.add(lump.file, fault, name));
        }
    }
}

/// Reports what the map asks for and the rules in force do not know.
pub(crate) fn warn_of_map(level: &Level, available: &Available, place: &str, warnings: &mut Warnings) {
    let rules = available.complevel;
    let is_known = |needed: Option<Complevel>| needed.is_some_and(|needed| needed <= rules);
    for line in level.all::<Line>().iter().filter(|line| !is_known(of_line(line.special.get()))) {
        warnings.add(place, "line specials that these rules lack do nothing", line.special.index());
    }
    for sector in level.all::<Sector>().iter().filter(|sector| !is_known(of_sector(sector.special.get()))) {
        warnings.add(place, "sector specials that these rules lack do nothing", sector.special.index());
    }
    for kind in level.all::<Thing>().iter().map(|thing| thing.kind.get()) {
        if !rules.is_later() && available.mode != GameMode::Commercial && vanilla::is_sequel_monster(kind) {
            warnings.add(place, "as in vanilla, no thing after one of DOOM II's monsters is placed", kind);
        } else if !is_known(of_thing(kind)) && !available.patched_things.contains(&kind.into()) {
            warnings.add(place, "unknown things are left out", kind);
        }
    }
}

/// What a game's maps need. `patched` has the numbers that a patch gives to things.
pub(crate) fn needs_of_maps(merged: &Merged, mode: GameMode, patched: &HashSet<i32>) -> Needs {
    let names = vanilla::map_names(mode);
    let maps = names.iter().filter_map(|name| Some((name, merged.maps.get(name)?)));
    let (mut needs, mut of_iwad) = (Needs::default(), Vec::new());
    for (name, map) in maps.filter(|(_, map)| map.foreign.is_none()) {
        let own = needs_of_map(map, patched, &format!("{}: {name}", map.marker.file));
        if map.marker.layer == 0 { of_iwad.push(own) } else { needs.add(&own) }
    }
    // Freedoom was once for Boom, and up to a quarter of its maps keep a trace of that.
    if 2 * of_iwad.iter().filter(|it| it.level().is_later()).count() > merged.map_names[0].len() {
        of_iwad.iter().for_each(|own| needs.add(own));
    }
    needs
}

fn needs_of_map(map: &RawMap, patched: &HashSet<i32>, place: &str) -> Needs {
    let (things, lines, sectors) = (all::<Thing>(map), all::<Line>(map), all::<Sector>(map));
    let mut needs = Needs::default();
    let mut note = |level: Option<Complevel>, what: &str, number: i16| {
        needs.note(level.unwrap_or(Complevel::Vanilla), format_args!("{place} has {what} {number}"));
    };
    lines.iter().map(|line| line.special.get()).for_each(|it| note(of_line(it), "line type", it));
    sectors.iter().map(|sector| sector.special.get()).for_each(|it| note(of_sector(it), "sector type", it));
    let kinds = things.iter().map(|thing| thing.kind.get());
    for kind in kinds.filter(|&kind| !patched.contains(&kind.into()) && !is_tune_changer(kind)) {
        note(of_thing(kind), "a thing of type", kind);
    }

    // Old editors left rubbish in the bits that vanilla does not use. A map that has any bit which no rules
    // use is taken to be one of theirs, and a flag counts only where it would do something.
    let blocking = line_flag::BLOCKS_LAND_MONSTERS | line_flag::BLOCKS_PLAYERS;
    if lines.iter().all(|line| line.flags.get() & !(0x3ff | blocking) == 0) {
        for line in lines {
            let passing = if line.special.get() == 0 { 0 } else { line_flag::PASSES_USE };
            let flags =
                line.flags.get() & (passing | if line.sides[1] == Short::NONE { 0 } else { blocking });
            note(Some(complevel(Origin::of_line_flags(flags))), "a line with the flag", flags);
        }
    }
    if things.iter().all(|thing| thing.options.index() <= 0xff) {
        for thing in things.iter().filter(|thing| !matches!(thing.kind.get(), i16::MIN..=4 | 11)) {
            let (kind, flags) = (thing.kind.get(), thing.options.get());
            let can_be_friend = vanilla::is_monster(kind) || patched.contains(&kind.into());
            if flags & FRIEND != 0 && can_be_friend {
                note(Some(Complevel::Mbf), "a friendly thing of type", kind);
            } else if flags & NOT_IN_DEATHMATCH_OR_COOP != 0 {
                note(Some(Complevel::Boom), "a thing with the flag", flags & NOT_IN_DEATHMATCH_OR_COOP);
            }
        }
    }
    if let Some(line) = lines.iter().find(|line| matches!(line.special.get(), 2048..=2098)) {
        needs.note_id24(format_args!("{place} has line type {}", line.special.get()));
    }
    needs
}

fn all<'a, R: Record>(map: &RawMap<'a>) -> &'a [R] {
    let bytes = map.lumps[R::LUMP];
    bytemuck::cast_slice(&bytes[..bytes.len() - bytes.len() % size_of::<R>()])
}

fn complevel(origin: Origin) -> Complevel {
    match origin {
        Origin::Vanilla => Complevel::Vanilla,
        Origin::Boom => Complevel::Boom,
        Origin::Mbf => Complevel::Mbf,
        Origin::Mbf21 => Complevel::Mbf21,
    }
}

/// The earliest rules that have a line's special. MBF's sky transfers change no play, and are drawn under all.
pub(crate) fn of_line(special: i16) -> Option<Complevel> {
    if matches!(special, 271 | 272) {
        Some(Complevel::Vanilla)
    } else {
        Origin::of_line(special).map(complevel)
    }
}

fn of_sector(special: i16) -> Option<Complevel> {
    Origin::of_sector(special).map(complevel)
}

fn of_thing(kind: i16) -> Option<Complevel> {
    match kind {
        _ if vanilla::is_thing(kind) => Some(Complevel::Vanilla),
        5001 | 5002 => Some(Complevel::Boom),
        _ if is_tune_changer(kind) => Some(Complevel::Boom),
        // The dog, and two treasures from DOOM's beta.
        DOG | 2016 | 2017 => Some(Complevel::Mbf),
        _ => None,
    }
}

/// MUSINFO's. A tune is no reason to change the rules of play.
fn is_tune_changer(kind: i16) -> bool {
    matches!(kind, 14100..=14165)
}
