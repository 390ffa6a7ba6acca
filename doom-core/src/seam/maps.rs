//! Lays the later rules' sectors, lines and sides over a baked map.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::ptr;

use later::geometry::{Bounds, Ray};
use later::map::{Node, Subsector, USUAL_FRICTION, USUAL_MOVE_FACTOR, line_flag};
use later::specials::{self, Scrollers};
use later::{Fixed, Line, Record, Sector, Side, World};

use super::blocks;
use super::handles::{self, as_fixed};
use crate::ffi::*;
use crate::level::Map;

const FAKE_PLANES: i16 = 242;

pub struct Prepared {
    pub map: &'static later::Map,
    pub flat_offsets: &'static [[Int; 4]],
    /// The sectors' specials as a level's first tic finds them.
    pub specials: Vec<i16>,
    /// For each record.
    pub homes: Vec<Home>,
}

/// Where a record's thing is listed until it moves.
pub struct Home {
    pub subsector: &'static Subsector,
    /// In the order in which it comes to touch them.
    pub sectors: Box<[&'static Sector]>,
}

impl Prepared {
    pub fn scrollers(&self) -> &'static Scrollers {
        &self.map.specials.get().expect("they are baked with the map").scrollers
    }
}

fn leak<T>(items: impl Iterator<Item = T>) -> &'static [T] {
    Box::leak(items.collect())
}

/// A lump's records, of `N` numbers each, in the wide form that the `wad` crate gives them.
fn wide<const N: usize>(lump: &[u8]) -> impl Iterator<Item = [i32; N]> {
    lump.as_chunks::<4>().0.as_chunks::<N>().0.iter().map(|record| record.map(i32::from_le_bytes))
}

/// For the map in use, which is as its file has it. That is left so.
pub fn prepare(w: &World, baked: &Map, packed: &wad::Map) -> &'static Prepared {
    let lumps = packed.unpack().expect("baking has unpacked it once");
    let [things, linedefs, _, vertexes, segs, subsectors, nodes, _, reject, blockmap] = lumps;
    baked.scroll_to(0);
    let flat_offsets = leak(all_sectors().iter().map(|_| Default::default()));
    let sectors = leak(all_sectors().iter().zip(flat_offsets).enumerate().map(sector));
    let own = |sector: &sector_t| &sectors[position(all_sectors(), sector).unwrap_or(0)];
    let sides = leak(all_sides().iter().enumerate().map(|(number, side)| Side {
        number,
        sector: own(side.sector),
        x_offset: as_fixed(&side.textureoffset),
        y_offset: as_fixed(&side.rowoffset),
        textures: [&side.toptexture, &side.midtexture, &side.bottomtexture],
    }));
    let mut lines = Vec::from_iter(all_lines().iter().map(|it| line(it, sides)));
    let blockmap = blocks::read(&blockmap, baked.blockmap, &lines);
    if w.is_mbf() {
        mend_slime_trails(&mut lines, &linedefs, &vertexes, &segs);
    }
    let lines: &'static [Line] = lines.leak();
    group(lines, sectors);

    let seg_lines = leak(wide(&segs).map(|[_, _, line, _, _, _]| &lines[line as usize]));
    let subsectors =
        all_subsectors().iter().zip(wide(&subsectors)).map(|(subsector, [count, first])| Subsector {
            sector: own(subsector.sector),
            c_address: ptr::from_ref(subsector).expose_provenance(),
            lines: &seg_lines[first as usize..][..count as usize],
        });
    let node = |[x, y, dx, dy, .., right, left]: [i32; 14]| {
        let [x, y, dx, dy] = [x, y, dx, dy].map(Fixed);
        Node { ray: Ray { x, y, dx, dy }, children: [right, left] }
    };
    let map = Box::leak(Box::new(later::Map {
        sectors,
        lines,
        sides,
        subsectors: leak(subsectors),
        nodes: wide(&nodes).map(node).collect(),
        blockmap,
        reject: leak(
            reject[..reject.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)].iter().copied(),
        ),
        records: records(w, &things),
        specials: OnceCell::new(),
    }));
    let map: &'static later::Map = map;
    map.specials.get_or_init(|| specials::bake(map));

    // Whether a map is prepared in this request or was before must not show in the request's work.
    let fuel = ed_fuel.replace(i32::MAX);
    w.enter(map);
    let specials = sectors.iter().map(|sector| sector.special.get()).collect();
    let homes = map.records.iter().map(|record| home(w, record)).collect();
    ed_fuel.set(fuel);
    Box::leak(Box::new(Prepared { map, flat_offsets, specials, homes }))
}

fn sector((number, (sector, flat_offsets)): (usize, (&'static sector_t, &'static [Int; 4]))) -> Sector {
    let [top, bottom, left, right] = sector.blockbox.each_ref().map(Int::get);
    Sector {
        number,
        tag: sector.tag.get(),
        floor: as_fixed(&sector.floorheight),
        ceiling: as_fixed(&sector.ceilingheight),
        floor_flat: &sector.floorpic,
        ceiling_flat: &sector.ceilingpic,
        light: &sector.lightlevel,
        special: &sector.special,
        flat_offsets: handles::as_offsets(flat_offsets),
        middle: [&sector.soundorg.x, &sector.soundorg.y].map(|it| Fixed(it.get())),
        blocks: [left..=right, bottom..=top],
        own_lines: OnceCell::new(),
        height_sector: None.into(),
        friction: USUAL_FRICTION.into(),
        move_factor: USUAL_MOVE_FACTOR.into(),
        sound_target: None.into(),
        contacts: None.into(),
        mark: 0.into(),
        work: Default::default(),
    }
}

fn line(line: &'static line_t, sides: &'static [Side]) -> Line {
    let [v1, v2] = [line.v1, line.v2].map(|end| [Fixed(end.x.get()), Fixed(end.y.get())]);
    let [front_side, back_side] = line.sidenum.each_ref().map(|number| sides.get(usize::from(number.get())));
    let front_side = front_side.expect("the `wad` crate gives every line a front");
    Line {
        bounds: Bounds::between(v1, v2),
        mark: Cell::new(0),
        v1,
        v2,
        dx: v2[0] - v1[0],
        dy: v2[1] - v1[1],
        flags: line.flags.get() as u16 & !if back_side.is_none() { line_flag::TWO_SIDED } else { 0 },
        tag: line.tag.get(),
        special: &line.special,
        front: front_side.sector,
        back: back_side.map(|side| side.sector),
        front_side,
        back_side,
        number: line.number.get() as usize,
    }
}

/// MBF moves each point at which a node builder has split a slanting line exactly onto that line. Another line may end
/// at such a point. That end then moves too, while the line keeps its vector and its bounds.
fn mend_slime_trails(lines: &mut [Line], linedefs: &[u8], vertexes: &[u8], segs: &[u8]) {
    let ends = linedefs.as_chunks::<2>().0.as_chunks::<7>().0.iter();
    let ends =
        Vec::from_iter(ends.map(|fields| [0, 1].map(|end| usize::from(u16::from_le_bytes(fields[end])))));
    let mut points = Vec::from_iter(wide::<2>(vertexes));
    let mut is_settled = vec![false; points.len()];
    for [from, to, number, ..] in wide::<6>(segs).map(|seg| seg.map(|it| it as usize)) {
        let [dx, dy] = [lines[number].dx, lines[number].dy].map(|it| i64::from(it.whole()));
        for point in [from, to].into_iter().filter(|_| dx != 0 && dy != 0) {
            if !std::mem::replace(&mut is_settled[point], true) && !ends[number].contains(&point) {
                let [[x, y], [x1, y1]] = [point, ends[number][0]].map(|it| points[it].map(i64::from));
                let sums = [
                    [dx * dx * x, dy * dy * x1, dx * dy * (y - y1)],
                    [dy * dy * y, dx * dx * y1, dx * dy * (x - x1)],
                ];
                points[point] = sums
                    .map(|terms| (terms.into_iter().fold(0, i64::wrapping_add) / (dx * dx + dy * dy)) as i32);
            }
        }
    }
    for (line, ends) in lines.iter_mut().zip(ends) {
        [line.v1, line.v2] = ends.map(|end| points[end].map(Fixed));
    }
}

/// Gives each sector its lines, and the sector that fakes its planes.
fn group(lines: &'static [Line], sectors: &'static [Sector]) {
    let (mut own, mut fakes) = (vec![Vec::new(); sectors.len()], BTreeMap::new());
    for line in lines {
        own[line.front.number].push(line);
        if let Some(back) = line.back.filter(|&back| back != line.front) {
            own[back.number].push(line);
        }
        if line.special.get() == FAKE_PLANES {
            fakes.insert(line.tag, line.front);
        }
    }
    for (sector, lines) in sectors.iter().zip(own) {
        sector.own_lines.get_or_init(|| lines.into());
        sector.height_sector.set(fakes.get(&sector.tag).copied());
    }
}

fn records(w: &World, things: &[u8]) -> Vec<Record> {
    // Of two kinds with one editor number, the later counts.
    let kinds =
        BTreeMap::from_iter(w.tables.kinds.iter().enumerate().map(|(kind, it)| (it.editor_number, kind)));
    let record = |(bytes, number): (&[[u8; 2]; 5], u16)| {
        let [x, y, degrees, editor_number, options] = bytes.map(i16::from_le_bytes);
        let kind = match editor_number {
            // Starts, Boom's four more among them.
            0..=4 | 11 | 4001..=4004 => None,
            // Doom II's monsters.
            64..=69 | 71 | 84 | 88 | 89 if !w.game.is_commercial => None,
            14100..14164 => kinds.get(&14164),
            _ => kinds.get(&editor_number.into()),
        };
        Record { x, y, degrees, editor_number, options, number, kind: kind.copied() }
    };
    things.as_chunks::<2>().0.as_chunks::<5>().0.iter().zip(1..=u16::MAX).map(record).collect()
}

fn home(w: &World, record: &Record) -> Home {
    let ([x, y], mut sectors) = (record.position(), Vec::new());
    let subsector = w.subsector_at(x, y);
    if let Some(kind) = record.kind {
        w.find_sectors(Bounds::around(x, y, w.tables.kinds[kind].radius), subsector.sector, &mut sectors);
    }
    Home { subsector, sectors: sectors.into() }
}
