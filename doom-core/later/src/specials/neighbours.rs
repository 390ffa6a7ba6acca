//! What a sector finds around it: heights to go to, and models to copy.
//!
//! `comp_model` brings back vanilla's ways here. It trusts a line's two-sided flag, takes a sector for its own
//! neighbour across a line inside it, and starts its searches from heights that a map can pass.

use std::cell::Cell;

use model::specials::{Direction, Plane, Target};

use crate::map::{Line, Part, Sector};
use crate::units::Fixed;
use crate::world::World;

/// Where Boom ends a search that finds nothing, so that what is added to it cannot overflow.
const FARTHEST: i32 = 32_000;

impl Sector {
    pub(super) fn height(&self, plane: Plane) -> &'static Cell<Fixed> {
        if plane == Plane::Floor { self.floor } else { self.ceiling }
    }

    pub(super) fn flat(&self, plane: Plane) -> &'static Cell<i16> {
        if plane == Plane::Floor { self.floor_flat } else { self.ceiling_flat }
    }

    pub(super) fn across(&'static self, line: &Line, comp_model: bool) -> Option<&'static Self> {
        let other = if line.front == self { line.back? } else { line.front };
        (if comp_model { line.is_two_sided() } else { other != self }).then_some(other)
    }

    pub(super) fn neighbours(&'static self, comp_model: bool) -> impl Iterator<Item = &'static Self> {
        self.lines().iter().filter_map(move |line| self.across(line, comp_model))
    }
}

/// A sector, as the rules in force look out from it.
#[derive(Clone, Copy)]
pub(super) struct Around<'a> {
    w: &'a World,
    sector: &'static Sector,
    comp_model: bool,
}

impl World {
    pub(super) fn around(&self, sector: &'static Sector) -> Around<'_> {
        Around { w: self, sector, comp_model: self.rules().comp_model }
    }
}

impl Around<'_> {
    /// The height that a plane of the sector has for a target.
    pub fn height(self, plane: Plane, direction: Direction, target: Target) -> Fixed {
        let (own, units) = (self.sector.height(plane).get(), |units: u16| Fixed::units(units.into()));
        let by_texture = |shortest: Fixed| {
            Fixed::units((own.whole() + direction.sign() * shortest.whole()).clamp(-FARTHEST, FARTHEST))
        };
        match target {
            Target::Highest(of) => self.highest(of),
            Target::Lowest(of) => self.lowest(of),
            Target::Next if direction == Direction::Up => {
                self.heights(plane).filter(|&it| it > own).min().unwrap_or(own)
            }
            Target::Next => self.heights(plane).filter(|&it| it < own).max().unwrap_or(own),
            Target::AboveHighestFloor => match self.highest(Plane::Floor) {
                highest if highest == own => own,
                highest => highest + units(8),
            },
            Target::UnderLowestCeiling(gap) => {
                self.lowest(Plane::Ceiling).min(self.sector.ceiling.get()) - units(gap.into())
            }
            Target::Opposite(gap) if plane == Plane::Floor => self.sector.ceiling.get() - units(gap.into()),
            Target::Opposite(gap) => self.sector.floor.get() + units(gap.into()),
            Target::By(distance) => own + units(distance) * direction.sign(),
            Target::ByTextureAsVanilla if self.comp_model => own + self.shortest_texture(plane, 0),
            Target::ByTexture | Target::ByTextureAsVanilla => by_texture(self.shortest_texture(plane, 1)),
        }
    }

    pub fn highest(self, plane: Plane) -> Fixed {
        let least = match plane {
            _ if !self.comp_model => -FARTHEST,
            Plane::Floor => -500,
            Plane::Ceiling => 0,
        };
        self.heights(plane).fold(Fixed::units(least), Fixed::max)
    }

    pub fn lowest(self, plane: Plane) -> Fixed {
        let most = if plane == Plane::Floor { self.sector.floor.get() } else { self.beyond_all() };
        self.heights(plane).fold(most, Fixed::min)
    }

    /// The sector across the first line that has this plane at this height. That may be the sector itself.
    pub fn model(self, plane: Plane, height: Fixed) -> Option<&'static Sector> {
        let other = |line: &Line| if line.front == self.sector { line.back } else { Some(line.front) };
        self.two_sided_lines().filter_map(other).find(|other| other.height(plane).get() == height)
    }

    fn beyond_all(self) -> Fixed {
        if self.comp_model { Fixed::MAX } else { Fixed::units(FARTHEST) }
    }

    fn heights(self, plane: Plane) -> impl Iterator<Item = Fixed> {
        self.sector.neighbours(self.comp_model).map(move |other| other.height(plane).get())
    }

    fn two_sided_lines(self) -> impl Iterator<Item = &'static Line> {
        let lines = self.sector.lines().iter().copied();
        lines.filter(move |line| if self.comp_model { line.is_two_sided() } else { line.back.is_some() })
    }

    /// Among the textures numbered from `first` on. Number 0 stands for none.
    fn shortest_texture(self, plane: Plane, first: i16) -> Fixed {
        let part = if plane == Plane::Floor { Part::Bottom } else { Part::Top };
        let sides = self.two_sided_lines().flat_map(|line| [Some(line.front_side), line.back_side]).flatten();
        let textures = sides.map(|side| side.texture(part)).filter(|&texture| texture >= first);
        textures.map(|texture| self.w.texture_height(texture)).fold(self.beyond_all(), Fixed::min)
    }
}
