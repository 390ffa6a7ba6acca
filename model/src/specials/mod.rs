//! What the numbers on a map's lines and sectors mean, from vanilla's to MBF21's.
//!
//! This is the only table of them. It chooses the rules that a map needs, runs the later rules' movers and gives an
//! agent its words. The names are those of the Boom reference, by Team TNT.

mod effect;
mod generalised;
mod meaning;
mod numbered;
mod sector;

pub use effect::*;
pub use meaning::*;
pub use sector::*;

/// The rules that first had something. Each has all that those before it have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Vanilla,
    Boom,
    Mbf,
    Mbf21,
}

impl Origin {
    /// `None` for a number that none of these rules knows.
    pub fn of_line(number: i16) -> Option<Self> {
        match number {
            0..=77 | 79..=84 | 86..=141 => Some(Self::Vanilla),
            271 | 272 => Some(Self::Mbf),
            1024..=1026 => Some(Self::Mbf21),
            _ => LineType::of(number).map(|_| Self::Boom),
        }
    }

    pub fn of_line_flags(flags: i16) -> Self {
        match flags {
            // Old editors set all the unused bits, this one among them.
            _ if flags & line_flag::RESERVED != 0 => Self::Vanilla,
            _ if flags & (line_flag::BLOCKS_LAND_MONSTERS | line_flag::BLOCKS_PLAYERS) != 0 => Self::Mbf21,
            _ if flags & line_flag::PASSES_USE != 0 => Self::Boom,
            _ => Self::Vanilla,
        }
    }

    /// `None` for a number that none of these rules knows.
    pub fn of_sector(number: i16) -> Option<Self> {
        match number {
            0..=5 | 7..=14 | 16 | 17 => Some(Self::Vanilla),
            0x20..0x1000 => Some(Self::Boom),
            0x1000..0x4000 => Some(Self::Mbf21),
            _ => None,
        }
    }
}

/// The bits of a line's flags that came after vanilla.
pub mod line_flag {
    pub const PASSES_USE: i16 = 0x200;
    pub const RESERVED: i16 = 0x800;
    pub const BLOCKS_LAND_MONSTERS: i16 = 0x1000;
    pub const BLOCKS_PLAYERS: i16 = 0x2000;
}

/// What a line's number means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineType {
    Action(Action),
    /// Never set off: it holds for the whole level.
    Property(Property),
}

impl LineType {
    /// `None` for a plain line, and for a number that means nothing.
    pub fn of(number: i16) -> Option<Self> {
        let action = generalised::action(number).or_else(|| numbered::action(number));
        action.map(Self::Action).or_else(|| numbered::property(number).map(Self::Property))
    }
}

/// Something that a line does when it is set off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Action {
    pub by: Activation,
    pub repeats: bool,
    pub who: Who,
    pub lock: Option<Lock>,
    pub effect: Effect,
    /// Whether its number is made of Boom's bit fields.
    pub is_generalised: bool,
}

impl Action {
    pub fn of(number: i16) -> Option<Self> {
        generalised::action(number).or_else(|| numbered::action(number))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Walk,
    Switch,
    Gun,
    /// Used like a switch, but works the sector behind the line, whatever its tag.
    Push,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Players,
    Anyone,
    Monsters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lock {
    /// The card or the skull.
    Colour(crate::Colour),
    Card(crate::Colour),
    Skull(crate::Colour),
    AnyKey,
    AllColours,
    AllSixKeys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Scroll(Scrolled, Drive),
    Friction,
    Wind,
    Current,
    /// A push from, or a pull towards, a thing in the tagged sector.
    PointForce,
    FakeHeights,
    Light(Plane),
    Translucency,
    Sky {
        is_flipped: bool,
    },
}

/// What a scroller moves. Unless said otherwise, it goes along the line, by a 32nd of its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrolled {
    Flat(Plane),
    Things,
    FloorAndThings,
    TaggedWalls,
    /// By an eighth of the offsets of the line's own side.
    TaggedWallsByOffsets,
    OwnWallByOffsets,
    /// By so many units to the left.
    OwnWall(i8),
}

/// What makes a scroller go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drive {
    Steady,
    /// It moves as the heights of the line's front sector do.
    Displacement,
    /// It gains speed as those heights move.
    Acceleration,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_specified_numbers_have_a_meaning() {
        for number in i16::MIN..=i16::MAX {
            let is_specified = matches!(number, 1..=269 | 271 | 272 | 1024..=1026 | 0x2f80..);
            assert_eq!(LineType::of(number).is_some(), is_specified, "{number}");
            assert_eq!(Origin::of_line(number).is_some(), is_specified || number == 0, "{number}");
        }
    }
}
