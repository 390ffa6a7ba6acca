//! Loads every map once, and notes what a request would otherwise have to work out.

#![allow(unsafe_code)]

use std::collections::BTreeMap;

use model::{Error, SEATS};
use wad::extensions::LevelInfo;

use super::{ANGLE_45, Habit, Map, Record, clear_thinkers, links};
use crate::ffi::*;
use crate::platform::{lumps, strings, zone};

const THINGS: usize = 0;
const LINEDEFS: usize = 1;
const SECTORS: usize = 7;
const BLOCKMAP: usize = 9;

pub const DEATHMATCH_START: i16 = 11;
const SCROLL_LEFT: i16 = 48;
const SKY_TRANSFERS: [i16; 2] = [271, 272];
/// Outside Doom II, vanilla stops reading THINGS at the first of these.
const DOOM_2_MONSTERS: [i16; 10] = [64, 65, 66, 67, 68, 69, 71, 84, 88, 89];

pub fn bake(bundle: &wad::Bundle, progress: &mut dyn FnMut(usize)) -> Result<Vec<Map>, Error> {
    let maps = &bundle.maps;
    let unpack = |map: &wad::Map| map.unpack().map_err(|error| Error::Malformed(error.to_string()));
    let (mut most_sectors, mut most_lines, mut most_blocks) = (0, 0, 0);
    for map in maps {
        let lumps = unpack(map)?;
        let header = |at: usize| i32::from_le_bytes(lumps[BLOCKMAP].as_chunks().0[at]);
        most_sectors = most_sectors.max(lumps[SECTORS].len() / 26);
        most_lines = most_lines.max(lumps[LINEDEFS].len() / 14);
        most_blocks = most_blocks.max(header(2) * header(3));
    }
    // SAFETY: each is a count of what some map holds.
    unsafe { ed_reserve_geometry(most_sectors as i32, most_lines as i32, most_blocks) };

    let habits = Habit::trace_all();
    let bake_one = |(done, map): (usize, &wad::Map)| {
        progress(done);
        let place = wad::episode_and_map(&map.name);
        let place = place.ok_or_else(|| Error::Malformed(format!("{} is not a map's name", map.name)))?;
        let info = bundle.extensions.levels.iter().find(|info| info.place == place);
        let lumps = unpack(map)?;
        Ok(load(&map.name, place, info, &lumps, &named_lumps(bundle, place, &lumps), habits))
    };
    maps.iter().enumerate().map(bake_one).collect()
}

/// For each line, the colour maps or the table of translucency that it names in place of textures.
fn named_lumps<'a>(
    bundle: &wad::Bundle<'a>,
    place: wad::Place,
    map: &[Vec<u8>; 10],
) -> Vec<[Option<&'a u8>; 3]> {
    let mut named = vec![[None; 3]; map[LINEDEFS].len() / 14];
    for tint in bundle.extensions.tints.iter().filter(|tint| tint.place == place) {
        named[usize::from(tint.line)] =
            tint.lumps.each_ref().map(|name| bundle.lump(name.as_ref()?)?.first());
    }
    named
}

fn load(
    name: &str,
    (episode, number): (u8, u8),
    info: Option<&LevelInfo>,
    lumps: &[Vec<u8>; 10],
    named_lumps: &[[Option<&u8>; 3]],
    habits: &'static [Habit],
) -> Map {
    // SAFETY: the lumps are lent from `first` on, the `wad` crate has checked them, and the shared arrays hold them.
    let load_geometry =
        |first| zone::keeping_level_blocks(|| unsafe { ed_load_geometry(first, named_lumps.as_ptr()) });
    let geometry = lumps::lending(lumps, load_geometry);
    let sectors = all_sectors();
    let number_of = |sector: &sector_t| position(sectors, sector).unwrap_or(0);

    let mut subsectors = vec![None; sectors.len()];
    for subsector in all_subsectors() {
        subsectors[number_of(subsector.sector)].get_or_insert(subsector);
    }

    transfer_skies();
    let specials: Vec<i16> = sectors.iter().map(|sector| sector.special.get()).collect();
    let (lights, lit_sectors) = start_lights();
    let mut is_lit = vec![false; sectors.len()];
    lit_sectors.into_iter().for_each(|sector| is_lit[number_of(sector)] = true);
    let numbered = (0..=u16::MAX).zip(specials);
    let spent_specials =
        numbered.filter(|&(at, special)| sectors[usize::from(at)].special.get() != special).collect();

    let records = records(&lumps[THINGS], habits);
    let (starts, deathmatch_starts) = starts(&records);
    let is_backless = |line: &line_t| line.flags.get() & ML_TWOSIDED != 0 && line.backsector.get().is_none();
    Map {
        name: name.to_owned(),
        lump: strings::leak(name.as_bytes()),
        episode: episode.into(),
        number: number.into(),
        sky: info
            .and_then(|info| info.sky.as_ref())
            .map(|name| R_TextureNumForName(strings::leak(name.as_bytes()))),
        tune: info.and_then(|info| info.tune.clone()),
        story_tune: info.and_then(|info| info.story_tune.clone()),
        geometry,
        sectors: sector_t::duplicate(sectors),
        spent_specials,
        subsectors,
        lights,
        is_lit,
        records,
        starts,
        deathmatch_starts,
        scrollers: scrollers(),
        blockmap: [&bmapwidth, &bmapheight, &bmaporgx, &bmaporgy].map(Int::get),
        has_backless_lines: all_lines().iter().any(is_backless),
    }
}

/// As in MBF, the last line with a sector's tag decides its sky.
fn transfer_skies() {
    let transfers =
        all_lines().iter().zip(1..=u16::MAX).filter(|(it, _)| SKY_TRANSFERS.contains(&it.special.get()));
    let skies: BTreeMap<_, _> = transfers.map(|(line, sky)| (line.tag.get(), sky)).collect();
    for sector in all_sectors() {
        sector.sky.set(skies.get(&sector.tag.get()).copied().unwrap_or(0));
    }
}

/// Lets the engine start the sectors' thinkers, and keeps a copy of the lights among them.
fn start_lights() -> (Box<[lightflash_t]>, Vec<&'static sector_t>) {
    clear_thinkers();
    P_SpawnSpecials();
    all_sectors().iter().for_each(|sector| sector.specialdata.set(None));
    let lights: Vec<_> =
        thinkers().filter_map(|thinker| Some((thinker.header(), thinker.light()?.0))).collect();
    let copies = lightflash_t::zeroed(lights.len());
    for (copy, (light, _)) in copies.iter().zip(&lights) {
        copy.assign(light.as_light());
    }
    (copies, lights.into_iter().map(|(_, sector)| sector).collect())
}

fn records(things: &[u8], habits: &'static [Habit]) -> Vec<Record> {
    let fields = things.as_chunks::<10>().0.iter();
    let fields =
        fields.map(|bytes| std::array::from_fn(|at| i16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]])));
    let is_read =
        |&[.., kind, _]: &[i16; 5]| gamemode.get() == commercial || !DOOM_2_MONSTERS.contains(&kind);
    fields
        .take_while(is_read)
        .zip(1..=u16::MAX)
        .map(|(fields, number)| record(fields, number, habits))
        .collect()
}

fn record([x, y, angle, editor_number, options]: [i16; 5], number: u16, habits: &'static [Habit]) -> Record {
    let is_thing = editor_number > SEATS as i16 && editor_number != DEATHMATCH_START;
    let kind = mobjinfo.iter().position(|info| is_thing && info.doomednum.get() == i32::from(editor_number));
    let flags = kind.map_or(0, |kind| mobjinfo[kind].flags.get());
    let conditions = kind.map_or(0, |kind| {
        let is_monster = flags & MF_COUNTKILL != 0 || kind == MT_SKULL as usize;
        options as u8 & (Record::SKILLS | Record::NETGAME_ONLY)
            | if flags & MF_NOTDMATCH != 0 { Record::NOT_IN_DEATHMATCH } else { 0 }
            | if is_monster { Record::MONSTER } else { 0 }
    });
    let (fixed_x, fixed_y) = (i32::from(x) << 16, i32::from(y) << 16);
    let subsector = R_PointInSubsector(fixed_x, fixed_y);
    Record {
        point: mapthing_t {
            x: x.into(),
            y: y.into(),
            angle: angle.into(),
            type_: editor_number.into(),
            options: options.into(),
            record: number.into(),
        },
        kind: kind.unwrap_or(0) as u8,
        conditions,
        habit: &habits[kind.unwrap_or(0)],
        angle: ANGLE_45.wrapping_mul((angle / 45).into()),
        flags: flags | if options & MTF_AMBUSH != 0 { MF_AMBUSH } else { 0 },
        sector: subsector.sector,
        block: links::block_for(fixed_x, fixed_y, flags),
        subsector,
    }
}

/// The players' starts and the deathmatch starts. A map with none of the second kind uses the first.
fn starts(records: &[Record]) -> (Box<[mapthing_t]>, Box<[mapthing_t]>) {
    let of_kind =
        |kind: i16| records.iter().map(|record| &record.point).filter(move |point| point.type_.get() == kind);
    let starts = mapthing_t::zeroed(SEATS);
    for (start, kind) in starts.iter().zip(1..) {
        of_kind(kind).for_each(|point| start.assign(point));
    }
    let mut spots: Vec<_> = of_kind(DEATHMATCH_START).take(MAX_DM_STARTS).collect();
    if spots.is_empty() {
        spots.extend(starts.iter().filter(|start| start.type_.get() != 0));
    }
    // With no start of any kind, players appear at the origin.
    let deathmatch_starts = mapthing_t::zeroed(spots.len().max(1));
    deathmatch_starts.iter().zip(spots).for_each(|(copy, spot)| copy.assign(spot));
    (starts, deathmatch_starts)
}

/// Lines may share a side, which then scrolls once for each.
fn scrollers() -> Vec<(&'static side_t, i32, i32)> {
    let mut speeds = BTreeMap::new();
    for line in all_lines().iter().filter(|line| line.special.get() == SCROLL_LEFT) {
        let speed: &mut i32 = speeds.entry(line.sidenum[0].get() as usize).or_default();
        *speed = speed.wrapping_add(FRACUNIT);
    }
    let scroller = |(number, speed)| {
        let side: &side_t = &all_sides()[number];
        (side, side.textureoffset.get(), speed)
    };
    speeds.into_iter().map(scroller).collect()
}
