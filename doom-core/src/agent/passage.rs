//! The gap in a line that has a sector on each side.

use later::map::line_flag::BLOCK_PLAYERS;

use super::viewpoint::units;
use crate::ffi::*;
use crate::seam;

pub const HIGHEST_STEP: f64 = 24.0;

#[derive(Clone, Copy)]
pub struct Passage {
    /// Front and back.
    pub floors: [f64; 2],
    pub top: f64,
}

impl Passage {
    pub fn through(line: &line_t) -> Option<Self> {
        Self::ignoring_bars(line).filter(|_| !bars_players(line))
    }

    pub fn ignoring_bars(line: &line_t) -> Option<Self> {
        let sides = [line.frontsector.get()?, line.backsector.get()?];
        let [front, back] = sides.map(|sector| units(&sector.ceilingheight));
        Some(Self { floors: sides.map(|sector| units(&sector.floorheight)), top: front.min(back) })
    }

    pub fn bottom(self) -> f64 {
        self.floors[0].max(self.floors[1])
    }

    pub fn is_too_low(self) -> bool {
        self.top - self.bottom() < player_height()
    }

    pub fn is_a_ledge(self) -> bool {
        (self.floors[0] - self.floors[1]).abs() > HIGHEST_STEP
    }
}

fn bars_players(line: &line_t) -> bool {
    let later_flags = seam::world().map_or(0, |w| w.line_flags(&w.lines()[line.number.get() as usize]));
    line.flags.get() & ML_BLOCKING != 0 || later_flags & BLOCK_PLAYERS != 0
}

pub fn player_height() -> f64 {
    units(&mobjinfo[MT_PLAYER as usize].height)
}
