//! The later rules' lights, movers, scrollers, stairs and buttons.
//!
//! Any height, speed or count is harmless, as all their arithmetic wraps. Only indexes need checking.

use later::map::{Part, Sector};
use later::specials::{
    BUTTON_TICS, Button, Crusher, Door, Elevator, Finish, Job, Lift, LiftRun, Light, MOST_SPECIALS, Mover,
    Pause, Progress, Rhythm, Shift, Special, SpecialId,
};
use later::units::Fixed;
use later::{World, kind};
use model::specials::{self as described, Crush, Direction, DoorKind, Noise, Plane, Speed, UNIT_SPEED};

use crate::ffi::{Int, numflats, numtextures};
use crate::state::coder::{Coder, Result, require};

const DIRECTIONS: [Direction; 2] = [Direction::Down, Direction::Up];
const MOTIONS: [Option<Direction>; 3] = [None, Some(Direction::Down), Some(Direction::Up)];

/// `ids` are the specials in the order in which they think. A reader fills it.
pub fn specials<C: Coder>(c: &mut C, w: &World, ids: &mut Vec<SpecialId>) -> Result {
    c.part("lights and movers");
    let count = c.count(ids.len(), MOST_SPECIALS, "too many lights and movers")?;
    let mut map_lights = w.baked().lights(w);
    let mut has_forces = false;
    for at in 0..count {
        let old = ids.get(at).and_then(|&id| w.specials.get(id));
        let special = special(c, w, old, &mut map_lights)?;
        if C::READS {
            ids.push(w.specials.keep(special));
        }
        match special {
            Special::Mover(mover) => claims(c, mover, ids[at]),
            Special::Forces => {
                require(!std::mem::replace(&mut has_forces, true), "the scrollers think twice")?
            }
            Special::Light(_) => {}
        }
    }
    require(has_forces && map_lights.next().is_none(), "the map's lights or scrollers are missing")?;
    steps(c, w)?;
    c.part("scrollers");
    progress(c, w)?;
    sources(c, w)?;
    c.part("buttons");
    buttons(c, w)
}

fn special(
    c: &mut impl Coder,
    w: &World,
    old: Option<Special>,
    map_lights: &mut impl Iterator<Item = Light>,
) -> Result<Special> {
    let (kind, light, mover) = match old {
        Some(Special::Light(light)) => (0, Some(light), None),
        Some(Special::Mover(mover)) => (1, None, Some(mover)),
        _ => (2, None, None),
    };
    Ok(match c.unary(kind, 2) {
        // The map's lights never end, so they are the first.
        0 => Special::Light(match map_lights.next() {
            Some(baked) => map_light(c, light.unwrap_or(baked)),
            None => strobe(c, w, light)?,
        }),
        1 => {
            let sector = sector(c, w, mover.map(|it| it.sector))?;
            Special::Mover(Mover { sector, job: job(c, sector, mover.map(|it| it.job))? })
        }
        _ => Special::Forces,
    })
}

#[inline]
fn map_light(c: &mut impl Coder, light: Light) -> Light {
    let (phase, level) = (c.signed(light.phase, 4), light.sector.light.get());
    let level = if c.flag(level == light.bright) { light.bright } else { short(c, level, light.dim) };
    light.sector.light.set(level);
    Light { phase, ..light }
}

/// One that a line started.
fn strobe(c: &mut impl Coder, w: &World, old: Option<Light>) -> Result<Light> {
    let sector = sector(c, w, old.map(|it| it.sector))?;
    let old = old.unwrap_or(Light { sector, rhythm: Rhythm::SlowStrobe, dim: 0, bright: 0, phase: 0 });
    Ok(Light {
        dim: short(c, old.dim, 0),
        bright: short(c, old.bright, 0),
        phase: c.signed(old.phase, 4),
        ..old
    })
}

/// Several movers can work one plane, which names at most one of them as its own.
fn claims(c: &mut impl Coder, mover: Mover, id: SpecialId) {
    for slot in mover.job.planes().iter().map(|&plane| mover.sector.work.on(plane)) {
        if c.flag(slot.get() == Some(id)) {
            slot.set(Some(id));
        }
    }
}

fn job<C: Coder>(c: &mut C, sector: &Sector, old: Option<Job>) -> Result<Job> {
    let slow = described::Crusher { speed: UNIT_SPEED, slows: true, noise: Noise::Grinds };
    let blanks = [
        Job::Door(Door::default()),
        Job::Lift(Lift::default()),
        Job::Shift(Shift::plain(Plane::Floor, Direction::Down, Fixed::ZERO, 0)),
        Job::Crusher(Crusher::over(sector, slow)),
        Job::Elevator(Elevator::default()),
    ];
    let is_alike = |blank| old.as_ref().map(std::mem::discriminant) == Some(std::mem::discriminant(blank));
    let kind =
        c.index(blanks.iter().position(is_alike).unwrap_or(0), blanks.len(), "there is no such mover")?;
    let (floor, ceiling) = (sector.floor.get(), sector.ceiling.get());
    Ok(match old.unwrap_or(blanks[kind]) {
        Job::Door(old) => Job::Door(door(c, old, ceiling)?),
        Job::Lift(old) => Job::Lift(lift(c, old, sector)?),
        Job::Shift(old) => Job::Shift(shift(c, old, sector)?),
        Job::Crusher(old) => Job::Crusher(crusher(c, old, floor)?),
        Job::Elevator(old) => Job::Elevator(Elevator {
            direction: one_of(c, old.direction, DIRECTIONS)?,
            floor: height(c, old.floor, floor),
            ceiling: height(c, old.ceiling, ceiling),
        }),
    })
}

fn door(c: &mut impl Coder, old: Door, ceiling: Fixed) -> Result<Door> {
    use DoorKind::*;

    Ok(Door {
        kind: one_of(c, old.kind, [None, Some(OpenWaitClose), Some(Open), Some(CloseWaitOpen), Some(Close)])?,
        direction: one_of(c, old.direction, MOTIONS)?,
        top: height(c, old.top, ceiling),
        speed: speed(c, old.speed, 2),
        wait: c.near(old.wait.into(), 150, 8) as u16,
        countdown: c.near(old.countdown, 0, 7),
        light_tag: short(c, old.light_tag, 0),
    })
}

fn lift(c: &mut impl Coder, old: Lift, sector: &Sector) -> Result<Lift> {
    use LiftRun::*;

    Ok(Lift {
        run: one_of(c, old.run, [DownWaitUp, Raise, Perpetual, Toggle])?,
        direction: one_of(c, old.direction, MOTIONS)?,
        pause: one_of(c, old.pause, [None, Some(Pause::Stopped), Some(Pause::Resting)])?,
        low: height(c, old.low, sector.floor.get()),
        high: height(c, old.high, sector.floor.get()),
        speed: speed(c, old.speed, 4),
        wait: c.near(old.wait.into(), 105, 7) as u16,
        countdown: c.near(old.countdown, 0, 7),
        tag: short(c, old.tag, sector.tag),
    })
}

fn shift(c: &mut impl Coder, old: Shift, sector: &Sector) -> Result<Shift> {
    let plane = one_of(c, old.plane, [Plane::Floor, Plane::Ceiling])?;
    Ok(Shift {
        plane,
        direction: one_of(c, old.direction, DIRECTIONS)?,
        to: height(c, old.to, if plane == Plane::Floor { sector.floor } else { sector.ceiling }.get()),
        speed: speed(c, old.speed, 1),
        crush: one_of(c, old.crush, [Crush::Waits, Crush::WaitsAndSlows, Crush::Hurts])?,
        finish: c
            .flag(old.finish.is_some())
            .then(|| finish(c, old.finish.unwrap_or_default()))
            .transpose()?,
        is_stopped: c.flag(old.is_stopped),
    })
}

fn finish(c: &mut impl Coder, old: Finish) -> Result<Finish> {
    Ok(Finish {
        flat: c.index(old.flat as usize, numflats.get() as usize, "there is no such flat")? as i16,
        special: c.flag(old.special.is_some()).then(|| short(c, old.special.unwrap_or(0), 0)),
    })
}

fn crusher(c: &mut impl Coder, old: Crusher, floor: Fixed) -> Result<Crusher> {
    Ok(Crusher {
        kind: described::Crusher {
            speed: speed(c, old.kind.speed, 1),
            slows: c.flag(old.kind.slows),
            noise: one_of(c, old.kind.noise, [Noise::Grinds, Noise::AtEachEnd, Noise::Silent])?,
        },
        direction: one_of(c, old.direction, DIRECTIONS)?,
        bottom: height(c, old.bottom, floor + Fixed::units(8)),
        top: height(c, old.top, floor),
        is_slowed: c.flag(old.is_slowed),
        is_stopped: c.flag(old.is_stopped),
    })
}

fn steps(c: &mut impl Coder, w: &World) -> Result {
    let mut steps = w.specials.steps.borrow_mut();
    let places = Vec::from_iter(steps.keys().map(|&sector| sector as u32));
    let mut first = 0;
    c.sparse(&places, w.sectors().len() as u32, |c, sector| {
        let step = steps.entry(sector as usize).or_default();
        // It only tells one staircase from another.
        first = c.near(step.first as i32, first, 5);
        step.first = first as u32 as usize;
        step.has_arrived = c.flag(step.has_arrived);
        Ok(())
    })
}

/// The scrollers that have been driven. Those of one line are mostly alike, and follow each other.
fn progress<C: Coder>(c: &mut C, w: &World) -> Result {
    let mut all = w.specials.progress.borrow_mut();
    let with_starts = (0..).zip(all.iter().zip(w.baked().scrollers.at_start()));
    let driven = Vec::from_iter(with_starts.filter(|(_, (now, start))| *now != start).map(|(at, _)| at));
    let mut last = Progress::default();
    c.sparse(&driven, all.len() as u32, |c, at| {
        let old = all[at as usize];
        if !c.flag(old == last) {
            let heights = height(c, old.heights, last.heights);
            let [speed, travelled] =
                [old.speed, old.travelled].map(|it| it.map(|it| height(c, it, Fixed::ZERO)));
            last = Progress { heights, speed, travelled };
        }
        all[at as usize] = last;
        Ok(())
    })
}

/// Each point force's source, by its place among the pushers and pullers.
fn sources(c: &mut impl Coder, w: &World) -> Result {
    let mut sources = w.specials.sources.borrow_mut();
    if sources.is_empty() {
        return Ok(());
    }
    let all = Vec::from_iter(w.things().filter(|it| it.is(kind::PUSHER) || it.is(kind::PULLER)));
    for source in sources.iter_mut() {
        let place = source.and_then(|source| all.iter().position(|&it| it == source)).unwrap_or(all.len());
        *source = all.get(c.index(place, all.len() + 1, "a force comes from no thing")?).copied();
    }
    Ok(())
}

fn buttons<C: Coder>(c: &mut C, w: &World) -> Result {
    let (mut buttons, lines) = (w.specials.buttons.borrow_mut(), w.lines());
    for at in 0..c.count(buttons.len(), lines.len(), "more switches are in than the map has lines")? {
        let old = buttons.get(at).copied();
        let line =
            &lines[c.index(old.map_or(0, |it| it.line.number), lines.len(), "a switch is on no line")?];
        let old = old.unwrap_or(Button { line, part: Part::Top, texture: 0, tics: 1 });
        let button = Button {
            line,
            part: one_of(c, old.part, [Part::Top, Part::Middle, Part::Bottom])?,
            texture: c.index(old.texture as usize, numtextures.get() as usize, "there is no such texture")?
                as i16,
            tics: 1 + c.index(usize::from(old.tics) - 1, BUTTON_TICS.into(), "a switch stays in too long")?
                as u8,
        };
        if C::READS {
            buttons.push(button);
        }
    }
    Ok(())
}

fn sector(c: &mut impl Coder, w: &World, old: Option<&Sector>) -> Result<&'static Sector> {
    let number = old.map_or(0, |sector| sector.number);
    Ok(&w.sectors()[c.index(number, w.sectors().len(), "a mover's sector is not in the map")?])
}

fn one_of<T: Copy + PartialEq, const N: usize>(c: &mut impl Coder, old: T, all: [T; N]) -> Result<T> {
    let place = all.iter().position(|&it| it == old).unwrap_or(0);
    Ok(all[c.index(place, N, "a mover or a switch is of no known kind")?])
}

fn height(c: &mut impl Coder, old: Fixed, usual: Fixed) -> Fixed {
    let field = Int::new(old.0);
    c.fixed(&field, usual.0);
    Fixed(field.get())
}

fn speed(c: &mut impl Coder, old: Speed, usual_units: u8) -> Speed {
    c.near(old.into(), (usual_units * UNIT_SPEED).into(), 5) as Speed
}

#[inline]
fn short(c: &mut impl Coder, old: i16, usual: i16) -> i16 {
    c.near(old.into(), usual.into(), 5) as i16
}
