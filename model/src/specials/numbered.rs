//! The line types that are known by number: vanilla's, Boom's extended ones, MBF's and MBF21's.

use super::Activation::*;
use super::Direction::*;
use super::Plane::*;
use super::Target::*;
use super::*;
use crate::Colour::*;

const SLOW: Speed = UNIT_SPEED;
const FAST: Speed = 4 * UNIT_SPEED;
const DOOR: Speed = 2 * UNIT_SPEED;
const BLAZING: Speed = 8 * UNIT_SPEED;
const LIFT_WAIT: u16 = 105;

/// The columns of [`TABLE`]: W1, WR, S1, SR, G1, GR, D1 and DR.
const COLUMNS: [Activation; 4] = [Walk, Switch, Gun, Push];

/// Each effect, with the numbers that have it.
#[rustfmt::skip]
const TABLE: &[(&[i16], Effect)] = &[
    // W1   WR   S1   SR   G1  GR   D1   DR
    (&[  4,  90,  29,  63,   0,  0,   0,   1], door(DoorKind::OpenWaitClose, DOOR)),
    (&[  0,   0,   0,   0,   0,  0,   0,  26], door(DoorKind::OpenWaitClose, DOOR)),
    (&[  0,   0,   0,   0,   0,  0,   0,  27], door(DoorKind::OpenWaitClose, DOOR)),
    (&[  0,   0,   0,   0,   0,  0,   0,  28], door(DoorKind::OpenWaitClose, DOOR)),
    (&[108, 105, 111, 114,   0,  0,   0, 117], door(DoorKind::OpenWaitClose, BLAZING)),
    (&[  2,  86, 103,  61,   0, 46,  31], door(DoorKind::Open, DOOR)),
    (&[  0,   0,   0,   0,   0,  0,  32], door(DoorKind::Open, DOOR)),
    (&[  0,   0,   0,   0,   0,  0,  33], door(DoorKind::Open, DOOR)),
    (&[  0,   0,   0,   0,   0,  0,  34], door(DoorKind::Open, DOOR)),
    (&[109, 106, 112, 115,   0,  0, 118], door(DoorKind::Open, BLAZING)),
    (&[  0,   0, 133,  99], door(DoorKind::Open, BLAZING)),
    (&[  0,   0, 135, 134], door(DoorKind::Open, BLAZING)),
    (&[  0,   0, 137, 136], door(DoorKind::Open, BLAZING)),
    (&[  3,  75,  50,  42], door(DoorKind::Close, DOOR)),
    (&[110, 107, 113, 116], door(DoorKind::Close, BLAZING)),
    (&[ 16,  76, 175, 196], Effect::Door(Door { kind: DoorKind::CloseWaitOpen, speed: DOOR, wait: 1050 })),

    (&[ 38,  82,  23,  60], Effect::Move(Move::FLOOR_TO_LOWEST)),
    (&[ 37,  84, 159, 177], changing(Move::FLOOR_TO_LOWEST, Model::Numeric(Floor), false)),
    (&[219, 220, 221, 222], Effect::Move(plain(Floor, Down, Next, SLOW))),
    (&[ 19,  83, 102,  45], Effect::Move(plain(Floor, Down, Highest(Floor), SLOW))),
    (&[ 36,  98,  71,  70], Effect::Move(plain(Floor, Down, AboveHighestFloor, FAST))),
    (&[119, 128,  18,  69], Effect::Move(plain(Floor, Up, Next, SLOW))),
    (&[130, 129, 131, 132], Effect::Move(plain(Floor, Up, Next, FAST))),
    (&[  5,  91, 101,  64,  24], Effect::Move(plain(Floor, Up, UnderLowestCeiling(0), SLOW))),
    (&[ 56,  94,  55,  65], crushing(plain(Floor, Up, UnderLowestCeiling(8), SLOW), Crush::Hurts)),
    (&[ 58,  92, 161, 180], Effect::Move(plain(Floor, Up, By(24), SLOW))),
    (&[ 59,  93, 160, 179], changing(plain(Floor, Up, By(24), SLOW), Model::Trigger, true)),
    (&[142, 147, 140, 178], Effect::Move(plain(Floor, Up, By(512), SLOW))),
    (&[ 30,  96, 158, 176], Effect::Move(Move::FLOOR_BY_TEXTURE)),
    (&[153, 154, 189, 190], Effect::Change(Model::Trigger)),
    (&[239, 240, 241,  78], Effect::Change(Model::Numeric(Floor))),

    (&[145, 152,  41,  43], Effect::Move(plain(Ceiling, Down, Opposite(0), SLOW))),
    (&[ 44,  72, 167, 187], crushing(plain(Ceiling, Down, Opposite(8), SLOW), Crush::WaitsAndSlows)),
    (&[199, 201, 203, 205], Effect::Move(plain(Ceiling, Down, Lowest(Ceiling), SLOW))),
    (&[200, 202, 204, 206], Effect::Move(plain(Ceiling, Down, Highest(Floor), SLOW))),
    // Vanilla's 40 asks for the floor too, which its busy sector refuses. Boom's could obey, so it does not ask.
    (&[ 40], Effect::Widen { floors_too: FloorsToo::Never }),
    (&[  0, 151], Effect::Widen { floors_too: FloorsToo::Always }),
    (&[  0,   0, 166, 186], Effect::Widen { floors_too: FloorsToo::IfNoCeilingMoved }),

    (&[ 10,  88,  21,  62], lift(LiftKind::DownWaitUp(Lowest(Floor)), FAST, LIFT_WAIT)),
    (&[121, 120, 122, 123], lift(LiftKind::DownWaitUp(Lowest(Floor)), BLAZING, LIFT_WAIT)),
    (&[143, 148,  15,  66], lift(LiftKind::Raise(By(24), TypeChange::Kept), SLOW / 2, 0)),
    (&[144, 149,  14,  67], lift(LiftKind::Raise(By(32), TypeChange::Kept), SLOW / 2, 0)),
    (&[ 22,  95,  20,  68,  47], lift(LiftKind::Raise(Next, TypeChange::Zeroed), SLOW / 2, 0)),
    (&[ 53,  87, 162, 181], lift(LiftKind::Perpetual, SLOW, LIFT_WAIT)),
    (&[  0, 212,   0, 211], lift(LiftKind::Toggle, SLOW, LIFT_WAIT)),
    (&[ 54,  89, 163, 182], Effect::StopLifts),

    (&[ 25,  73,  49, 184], Effect::Crusher(Crusher { speed: SLOW, slows: true, noise: Noise::Grinds })),
    (&[  6,  77, 164, 183], Effect::Crusher(Crusher { speed: 2 * SLOW, slows: false, noise: Noise::Grinds })),
    (&[141, 150, 165, 185], Effect::Crusher(Crusher { speed: SLOW, slows: true, noise: Noise::AtEachEnd })),
    (&[ 57,  74, 168, 188], Effect::StopCeilings),

    (&[  8, 256,   7, 258], stairs(8, SLOW / 4, false)),
    (&[100, 257, 127, 259], stairs(16, FAST, true)),
    (&[146, 155,   9, 191], Effect::Donut),
    (&[227, 228, 229, 230], Effect::Elevator(Stop::Next(Up))),
    (&[231, 232, 233, 234], Effect::Elevator(Stop::Next(Down))),
    (&[235, 236, 237, 238], Effect::Elevator(Stop::Called)),

    (&[ 35,  79, 170, 139], Effect::Light(Light::Level(35))),
    (&[ 13,  81, 171, 138], Effect::Light(Light::Level(255))),
    (&[ 12,  80, 169, 192], Effect::Light(Light::Brightest)),
    (&[104, 157, 173, 194], Effect::Light(Light::Darkest)),
    (&[ 17, 156, 172, 193], Effect::Light(Light::Blink)),

    (&[ 39,  97, 174, 195], Effect::Teleport(Teleport::Loud)),
    (&[125, 126], Effect::Teleport(Teleport::Loud)),
    (&[207, 208, 209, 210], Effect::Teleport(Teleport::Silent)),
    (&[268, 269], Effect::Teleport(Teleport::Silent)),
    (&[243, 244], Effect::Teleport(Teleport::ToLine { is_reversed: false })),
    (&[266, 267], Effect::Teleport(Teleport::ToLine { is_reversed: false })),
    (&[262, 263], Effect::Teleport(Teleport::ToLine { is_reversed: true })),
    (&[264, 265], Effect::Teleport(Teleport::ToLine { is_reversed: true })),

    (&[ 52,   0,  11,   0, 197], Effect::Exit { is_secret: false }),
    (&[124,   0,  51,   0, 198], Effect::Exit { is_secret: true }),
];

/// [`TABLE`] by number.
static ACTIONS: [Option<Action>; 270] = {
    let mut actions = [None; 270];
    let mut cell = 0;
    while cell < 8 * TABLE.len() {
        let ((numbers, effect), column) = (TABLE[cell / 8], cell % 8);
        if column < numbers.len() && numbers[column] != 0 {
            let number = numbers[column];
            assert!(actions[number as usize].is_none(), "a number is in the table twice");
            actions[number as usize] = Some(Action {
                by: COLUMNS[column / 2],
                repeats: column % 2 == 1,
                who: who(number),
                lock: lock(number),
                effect,
                is_generalised: false,
            });
        }
        cell += 1;
    }
    actions
};

pub(super) fn action(number: i16) -> Option<Action> {
    *ACTIONS.get(number as usize)?
}

const fn who(number: i16) -> Who {
    match number {
        125 | 126 | 264..=269 => Who::Monsters,
        // Monsters try the locked doors 32 to 34, which is why they stand at them.
        1 | 4 | 10 | 32..=34 | 39 | 46 | 88 | 97 | 174 | 195 | 207..=210 | 243 | 244 | 262 | 263 => {
            Who::Anyone
        }
        _ => Who::Players,
    }
}

const fn lock(number: i16) -> Option<Lock> {
    match number {
        26 | 32 | 99 | 133 => Some(Lock::Colour(Blue)),
        27 | 34 | 136 | 137 => Some(Lock::Colour(Yellow)),
        28 | 33 | 134 | 135 => Some(Lock::Colour(Red)),
        _ => None,
    }
}

pub(super) fn property(number: i16) -> Option<Property> {
    use Scrolled::*;

    let in_order = |first: i16, drive| {
        let scrolled = [Flat(Ceiling), Flat(Floor), Things, FloorAndThings, TaggedWalls];
        Property::Scroll(scrolled[(number - first) as usize], drive)
    };
    Some(match number {
        48 => Property::Scroll(OwnWall(1), Drive::Steady),
        85 => Property::Scroll(OwnWall(-1), Drive::Steady),
        255 => Property::Scroll(OwnWallByOffsets, Drive::Steady),
        250..=254 => in_order(250, Drive::Steady),
        245..=249 => in_order(245, Drive::Displacement),
        214..=218 => in_order(214, Drive::Acceleration),
        1024 => Property::Scroll(TaggedWallsByOffsets, Drive::Steady),
        1025 => Property::Scroll(TaggedWallsByOffsets, Drive::Displacement),
        1026 => Property::Scroll(TaggedWallsByOffsets, Drive::Acceleration),
        223 => Property::Friction,
        224 => Property::Wind,
        225 => Property::Current,
        226 => Property::PointForce,
        242 => Property::FakeHeights,
        213 => Property::Light(Floor),
        261 => Property::Light(Ceiling),
        260 => Property::Translucency,
        271 | 272 => Property::Sky { is_flipped: number == 272 },
        _ => return None,
    })
}

impl Move {
    pub const FLOOR_TO_LOWEST: Self = plain(Floor, Down, Lowest(Floor), SLOW);
    pub const FLOOR_BY_TEXTURE: Self = plain(Floor, Up, ByTextureAsVanilla, SLOW);
    pub const CEILING_TO_HIGHEST: Self = plain(Ceiling, Up, Highest(Ceiling), SLOW);
}

const fn door(kind: DoorKind, speed: Speed) -> Effect {
    Effect::Door(Door { kind, speed, wait: DOOR_WAIT })
}

const fn plain(plane: Plane, direction: Direction, target: Target, speed: Speed) -> Move {
    Move { plane, direction, target, speed, crush: Crush::Waits, change: None }
}

const fn crushing(plain: Move, crush: Crush) -> Effect {
    Effect::Move(Move { crush, ..plain })
}

const fn changing(plain: Move, model: Model, at_once: bool) -> Effect {
    Effect::Move(Move { change: Some(Change { model, sector_type: TypeChange::Copied, at_once }), ..plain })
}

const fn lift(kind: LiftKind, speed: Speed, wait: u16) -> Effect {
    Effect::Lift(Lift { kind, speed, wait })
}

const fn stairs(step: u8, speed: Speed, crushes: bool) -> Effect {
    Effect::Stairs(Stairs { direction: Up, step, speed, crushes, ignores_flats: false })
}
