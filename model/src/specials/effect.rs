//! What a line sets going. Speeds are in eighths of a map unit in a tic, and waits in tics.

pub type Speed = u8;

/// One map unit in a tic.
pub const UNIT_SPEED: Speed = 8;
/// How long a door stays open unless its line says otherwise.
pub const DOOR_WAIT: u16 = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Door(Door),
    Move(Move),
    /// Raises ceilings to the highest beside them. When that is done it may lower floors to the lowest.
    Widen {
        floors_too: FloorsToo,
    },
    /// Changes floors' flats and types without moving them.
    Change(Model),
    Lift(Lift),
    StopLifts,
    Crusher(Crusher),
    StopCeilings,
    Stairs(Stairs),
    Donut,
    Elevator(Stop),
    Light(Light),
    Teleport(Teleport),
    Exit {
        is_secret: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    Floor,
    Ceiling,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Down,
    Up,
}

impl Direction {
    pub fn sign(self) -> i32 {
        if self == Self::Up { 1 } else { -1 }
    }

    #[must_use]
    pub fn reversed(self) -> Self {
        if self == Self::Up { Self::Down } else { Self::Up }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Door {
    pub kind: DoorKind,
    pub speed: Speed,
    pub wait: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoorKind {
    OpenWaitClose,
    Open,
    CloseWaitOpen,
    Close,
}

/// A floor or ceiling goes to a height and stays. If that lies against its direction, it is there at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub plane: Plane,
    pub direction: Direction,
    pub target: Target,
    pub speed: Speed,
    pub crush: Crush,
    pub change: Option<Change>,
}

/// What a plane does to something in its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crush {
    Waits,
    /// It waits, and goes on at an eighth of a unit in a tic.
    WaitsAndSlows,
    Hurts,
}

/// A height. The highest, the lowest and the next are among the neighbouring sectors'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Highest(Plane),
    /// For floors, the sector's own counts too.
    Lowest(Plane),
    /// Of the same plane, in the direction of the move.
    Next,
    /// 8 above the highest floor, unless that is level with the sector's own.
    AboveHighestFloor,
    /// So far under the lowest ceiling, among which the sector's own counts.
    UnderLowestCeiling(u8),
    /// So far short of the sector's other plane.
    Opposite(u8),
    By(u16),
    /// By the shortest lower texture around a floor, or upper texture around a ceiling.
    ByTexture,
    /// The same for a floor, but under `comp_model` a side with no texture counts as having the game's first.
    ByTextureAsVanilla,
}

/// The plane takes a model sector's flat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub model: Model,
    pub sector_type: TypeChange,
    /// Otherwise on arriving.
    pub at_once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// The line's front sector.
    Trigger,
    /// The first neighbour that has this plane at the target's height.
    Numeric(Plane),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeChange {
    Kept,
    Zeroed,
    Copied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloorsToo {
    Never,
    Always,
    IfNoCeilingMoved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lift {
    pub kind: LiftKind,
    pub speed: Speed,
    pub wait: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiftKind {
    DownWaitUp(Target),
    /// Takes the flat of the line's front sector and rises, but goes back if something is in its way.
    Raise(Target, TypeChange),
    /// Between the lowest floor and the highest.
    Perpetual,
    /// Jumps between its own height and its ceiling.
    Toggle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crusher {
    pub speed: Speed,
    /// Whether it slows down on what it crushes.
    pub slows: bool,
    pub noise: Noise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    Grinds,
    AtEachEnd,
    Silent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stairs {
    pub direction: Direction,
    pub step: u8,
    pub speed: Speed,
    pub crushes: bool,
    pub ignores_flats: bool,
}

/// The floor that an elevator goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Next(Direction),
    /// That of the line's front sector.
    Called,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Light {
    Level(u8),
    Brightest,
    Darkest,
    Blink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Teleport {
    /// With fog and noise, to a standstill.
    Loud,
    /// Keeping height, speed and bearing.
    Silent,
    /// Likewise, to the same point of a line with the same tag.
    ToLine { is_reversed: bool },
}
