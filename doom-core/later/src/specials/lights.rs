//! Lights that flash, glow and flicker, and lines that set a light.

use model::specials::{self as described, Habit, SectorType};

use crate::map::Sector;
use crate::random::Draw;
use crate::units::Fixed;
use crate::world::World;

#[derive(Clone, Copy)]
pub struct Light {
    pub sector: &'static Sector,
    pub rhythm: Rhythm,
    pub dim: i16,
    pub bright: i16,
    /// The tics until it changes; for a glow, 1 as it brightens and -1 as it dims.
    pub phase: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rhythm {
    Flash,
    FastStrobe,
    SlowStrobe,
    Glow,
    Flicker,
}

impl Rhythm {
    pub(super) fn of(habit: Habit) -> Option<Self> {
        match habit {
            Habit::Flash => Some(Self::Flash),
            Habit::Strobe { is_fast, .. } => Some(if is_fast { Self::FastStrobe } else { Self::SlowStrobe }),
            Habit::Glow => Some(Self::Glow),
            Habit::Flicker => Some(Self::Flicker),
            Habit::CloseIn30Seconds | Habit::OpenIn5Minutes => None,
        }
    }
}

/// The sector's own light counts too.
fn darkest(sector: &'static Sector, comp_model: bool) -> i16 {
    sector.neighbours(comp_model).map(|it| it.light.get()).fold(sector.light.get(), i16::min)
}

fn brightest(sector: &'static Sector, comp_model: bool) -> i16 {
    sector.neighbours(comp_model).map(|it| it.light.get()).fold(0, i16::max)
}

impl Light {
    pub(super) fn new(sector: &'static Sector, rhythm: Rhythm, comp_model: bool) -> Self {
        let (darkest, bright) = (darkest(sector, comp_model), sector.light.get());
        let dim = match rhythm {
            Rhythm::Flicker => darkest.wrapping_add(16),
            Rhythm::FastStrobe | Rhythm::SlowStrobe if darkest == bright => 0,
            _ => darkest,
        };
        Self { sector, rhythm, dim, bright, phase: 0 }
    }

    pub(super) fn start(self, w: &World, is_in_step: bool) {
        let phase = match self.rhythm {
            _ if is_in_step => 1,
            Rhythm::Flash => (w.random(Draw::Lights) & 64) + 1,
            Rhythm::FastStrobe | Rhythm::SlowStrobe => (w.random(Draw::Lights) & 7) + 1,
            Rhythm::Glow => -1,
            Rhythm::Flicker => 4,
        };
        w.start_light(Self { phase, ..self });
    }

    #[inline]
    pub(super) fn think(&mut self, w: &World) {
        let (level, dim, bright) = (self.sector.light.get(), self.dim, self.bright);
        let (level, phase) = match self.rhythm {
            Rhythm::Glow => match level.wrapping_add(if self.phase < 0 { -8 } else { 8 }) {
                next if self.phase < 0 && next <= dim => (level, 1),
                next if self.phase >= 0 && next >= bright => (level, -1),
                next => (next, self.phase),
            },
            _ if self.phase != 1 => (level, self.phase.wrapping_sub(1)),
            Rhythm::Flash if level == bright => (dim, (w.random(Draw::Lights) & 7) + 1),
            Rhythm::Flash => (bright, (w.random(Draw::Lights) & 64) + 1),
            Rhythm::FastStrobe | Rhythm::SlowStrobe if level == dim => (bright, 5),
            Rhythm::FastStrobe => (dim, 15),
            Rhythm::SlowStrobe => (dim, 35),
            Rhythm::Flicker => {
                let dip = (w.random(Draw::Lights) & 3) * 16;
                (if i32::from(level) - dip < dim.into() { dim } else { bright.wrapping_sub(dip as i16) }, 4)
            }
        };
        self.sector.light.set(level);
        self.phase = phase;
    }
}

pub(super) fn set(w: &World, tag: i16, light: described::Light) {
    let comp_model = w.rules().comp_model;
    let mut found = 0;
    for sector in w.tagged(tag) {
        match light {
            described::Light::Level(level) => sector.light.set(level.into()),
            described::Light::Darkest => sector.light.set(darkest(sector, comp_model)),
            described::Light::Brightest => {
                // Vanilla gives every sector the first level that it finds.
                if found == 0 || !comp_model {
                    found = brightest(sector, comp_model);
                }
                sector.light.set(found);
            }
            // Nothing notes that a light is busy, so each use adds one more strobe.
            described::Light::Blink => {
                sector.special.set(SectorType(sector.special.get()).without_number().0);
                Light::new(sector, Rhythm::SlowStrobe, comp_model).start(w, false);
            }
        }
    }
}

/// Sets lights so far from the darkest around them to the brightest.
pub(super) fn fade(w: &World, tag: i16, fraction: Fixed) {
    let (fraction, comp_model) = (fraction.clamp(Fixed::ZERO, Fixed::ONE), w.rules().comp_model);
    for sector in w.tagged(tag) {
        let (dim, bright) =
            (i32::from(darkest(sector, comp_model)), i32::from(brightest(sector, comp_model)));
        sector.light.set((fraction * bright + (Fixed::ONE - fraction) * dim).whole() as i16);
    }
}
