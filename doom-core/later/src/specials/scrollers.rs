//! Scrolling walls and flats, and floors that carry things.
//!
//! A picture's offsets affect nothing in play, so they are worked out only for a frame. A steady scroller then costs
//! neither time in a tic nor room in a state.

use std::cell::Cell;

use model::specials::{Drive, Plane, Property, Scrolled};

use crate::map::{Line, Sector, Side};
use crate::thing::flag;
use crate::units::{Angle, Fixed};
use crate::world::World;

/// The push of each tic that, against the usual friction, keeps a thing level with the floor's picture.
const CARRY_FACTOR: Fixed = Fixed(0x1800);
const STILL: [Fixed; 2] = [Fixed::ZERO; 2];

type Offsets = [&'static Cell<Fixed>; 2];

#[derive(Clone, Copy)]
enum Load {
    Picture(Offsets),
    Things(&'static Sector),
}

/// A picture that scrolls, with its offsets at the level's start and what it gains in each tic.
struct Picture {
    offsets: Offsets,
    start: [Fixed; 2],
    rate: [Fixed; 2],
}

/// The sector whose heights drive a scroller.
struct Control {
    sector: &'static Sector,
    start: Fixed,
    accelerates: bool,
}

/// One that has work to do in a tic.
struct Scroller {
    load: Load,
    rate: [Fixed; 2],
    control: Option<Control>,
}

/// How far a scroller with a control has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// The sum of the control's floor and ceiling when it last looked.
    pub heights: Fixed,
    /// Of one that accelerates.
    pub speed: [Fixed; 2],
    /// Of a picture.
    pub travelled: [Fixed; 2],
}

#[derive(Default)]
pub struct Scrollers {
    pictures: Vec<Picture>,
    working: Vec<Scroller>,
}

fn heights(sector: &Sector) -> Fixed {
    sector.floor.get() + sector.ceiling.get()
}

fn sum(a: [Fixed; 2], b: [Fixed; 2]) -> [Fixed; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

/// A motion on the map, as a wall shows it: along the wall, and up it for the part that goes into it.
fn on_wall([dx, dy]: [Fixed; 2], wall: &Line) -> [Fixed; 2] {
    let (long, short) = (wall.dx.abs().max(wall.dy.abs()), wall.dx.abs().min(wall.dy.abs()));
    let length = long / (Angle::arctangent((short / long).0 as u32 >> 5) + Angle::DEG_90).sin();
    let [dx, dy, wall_x, wall_y, length] = [dx, dy, wall.dx, wall.dy, length].map(|it| i64::from(it.0));
    [-dy * wall_y - dx * wall_x, dy * wall_x - dx * wall_y]
        .map(|it| Fixed(it.checked_div(length).unwrap_or(0) as i32))
}

impl Scrollers {
    /// `sectors` and `walls` are those with the line's tag.
    pub(super) fn add(
        &mut self,
        line: &Line,
        property: Property,
        sectors: &[&'static Sector],
        walls: &[&'static Line],
    ) {
        let Property::Scroll(scrolled, drive) = property else { return };
        let mut add = |load, rate| self.add_one(line, drive, load, rate);
        let side = |side: &Side| Load::Picture([side.x_offset, side.y_offset]);
        let along @ [dx, dy] = [line.dx >> 5, line.dy >> 5];
        let by_offsets = [-line.front_side.x_offset.get(), line.front_side.y_offset.get()];
        let walls = walls.iter().filter(|wall| wall.number != line.number);

        let (flat, carries) = match scrolled {
            Scrolled::Flat(plane) => (Some(plane), false),
            Scrolled::Things => (None, true),
            Scrolled::FloorAndThings => (Some(Plane::Floor), true),
            Scrolled::OwnWall(units) => {
                return add(side(line.front_side), [Fixed::units(units.into()), Fixed::ZERO]);
            }
            Scrolled::OwnWallByOffsets => return add(side(line.front_side), by_offsets),
            Scrolled::TaggedWalls => {
                return walls.for_each(|wall| add(side(wall.front_side), on_wall(along, wall)));
            }
            Scrolled::TaggedWallsByOffsets => {
                let walls = walls.filter(|_| line.tag != 0);
                return walls.for_each(|wall| add(side(wall.front_side), by_offsets.map(|it| it / 8)));
            }
        };
        for &sector in sectors {
            if let Some(plane) = flat {
                let first = 2 * plane as usize;
                add(Load::Picture([&sector.flat_offsets[first], &sector.flat_offsets[first + 1]]), [-dx, dy]);
            }
            if carries {
                add(Load::Things(sector), along.map(|it| it * CARRY_FACTOR));
            }
        }
    }

    fn add_one(&mut self, line: &Line, drive: Drive, load: Load, rate: [Fixed; 2]) {
        let control = (drive != Drive::Steady).then(|| Control {
            sector: line.front,
            start: heights(line.front),
            accelerates: drive == Drive::Acceleration,
        });
        if let Load::Picture(offsets) = load {
            let rate = if control.is_none() { rate } else { STILL };
            self.pictures.push(Picture { offsets, start: offsets.map(Cell::get), rate });
        }
        if control.is_some() || matches!(load, Load::Things(_)) {
            self.working.push(Scroller { load, rate, control });
        }
    }

    pub(super) fn count(&self) -> usize {
        self.pictures.len() + self.working.len()
    }

    fn controlled(&self) -> impl Iterator<Item = (&Scroller, &Control)> {
        self.working.iter().filter_map(|scroller| Some((scroller, scroller.control.as_ref()?)))
    }

    pub fn at_start(&self) -> impl Iterator<Item = Progress> {
        self.controlled().map(|(_, control)| Progress { heights: control.start, ..Progress::default() })
    }

    pub(super) fn think(&self, w: &World) {
        let mut all_progress = w.specials.progress.borrow_mut();
        let mut all_progress = all_progress.iter_mut();
        for scroller in self.working.iter().take_while(|_| w.spend(1)) {
            let mut motion = scroller.rate;
            if let Some(control) = &scroller.control
                && let Some(progress) = all_progress.next()
            {
                let now = heights(control.sector);
                motion = motion.map(|rate| rate * (now - progress.heights));
                progress.heights = now;
                if control.accelerates {
                    progress.speed = sum(progress.speed, motion);
                    motion = progress.speed;
                }
                if let Load::Picture(_) = scroller.load {
                    progress.travelled = sum(progress.travelled, motion);
                }
            }
            if let Load::Things(sector) = scroller.load
                && motion != STILL
            {
                carry(w, sector, motion);
            }
        }
    }

    /// Every offset that [`Self::show`] sets.
    pub fn offsets(&self) -> impl Iterator<Item = &'static Cell<Fixed>> {
        self.pictures.iter().flat_map(|picture| picture.offsets)
    }

    /// Puts the offsets back as the map has them.
    pub fn rewind(&self) {
        for picture in &self.pictures {
            picture.offsets.into_iter().zip(picture.start).for_each(|(offset, start)| offset.set(start));
        }
    }

    /// Moves the offsets to the level's time.
    pub fn show(&self, w: &World) {
        let shift = |offsets: Offsets, by: [Fixed; 2]| {
            offsets.into_iter().zip(by).for_each(|(offset, by)| offset.set(offset.get() + by));
        };
        self.rewind();
        for picture in &self.pictures {
            shift(picture.offsets, picture.rate.map(|rate| rate * w.game.level_time.get()));
        }
        for ((scroller, _), progress) in self.controlled().zip(w.specials.progress.borrow().iter()) {
            if let Load::Picture(offsets) = scroller.load {
                shift(offsets, progress.travelled);
            }
        }
    }
}

/// Moves what rests on the floor, and whatever is under water, even if it flies.
fn carry(w: &World, sector: &'static Sector, motion: [Fixed; 2]) {
    let floor = sector.floor.get();
    let surface =
        sector.height_sector.get().map(|it| it.floor.get()).filter(|&it| it > floor).unwrap_or(Fixed::MIN);
    for thing in w.touching(sector) {
        let z = thing.z.get();
        if !thing.has(flag::NO_CLIP) && (z <= floor && !thing.has(flag::NO_GRAVITY) || z < surface) {
            thing.push(motion);
            thing.is_scrolling.set(true);
        }
    }
}
