//! Boom's generalised line types, whose numbers are bit fields.

use super::Plane::*;
use super::Target::*;
use super::*;
use crate::Colour::*;

impl Stairs {
    /// The bit of a generalised number that makes stairs go up. Each use of the line turns it over.
    pub const UP_BIT: i16 = 0x100;
}

#[derive(Clone, Copy)]
struct Fields(i16);

impl Fields {
    fn bit(self, at: u8) -> bool {
        self.0 >> at & 1 != 0
    }

    /// The choice that the field from bit `at` on makes. The choices are a power of two.
    fn pick<T: Copy, const N: usize>(self, at: u8, choices: [T; N]) -> T {
        choices[(self.0 >> at) as usize % N]
    }

    /// One of four speeds, each twice the one before.
    fn speed(self, slowest: Speed) -> Speed {
        slowest * self.pick(3, [1, 2, 4, 8])
    }

    fn direction(self, at: u8) -> Direction {
        self.pick(at, [Direction::Down, Direction::Up])
    }
}

pub(super) fn action(number: i16) -> Option<Action> {
    let it = Fields(number);
    let (effect, monsters, lock) = match number {
        0x4000.. => {
            let moved = plane(it, if number >= 0x6000 { Floor } else { Ceiling });
            // With a change, the monsters' bit chooses the model instead.
            (Effect::Move(moved), it.bit(5) && moved.change.is_none(), None)
        }
        0x3c00.. => (door(it), it.bit(7), None),
        0x3800.. => (locked_door(it), false, Some(lock(it))),
        0x3400.. => (lift(it), it.bit(5), None),
        0x3000.. => (stairs(it), it.bit(5), None),
        0x2f80.. => (crusher(it), it.bit(5), None),
        _ => return None,
    };
    Some(Action {
        by: it.pick(1, [Activation::Walk, Activation::Switch, Activation::Gun, Activation::Push]),
        repeats: it.bit(0),
        who: if monsters { Who::Anyone } else { Who::Players },
        lock,
        effect,
        is_generalised: true,
    })
}

fn plane(it: Fields, plane: Plane) -> Move {
    let (other, towards_other) = match plane {
        Floor => (Ceiling, Lowest(Ceiling)),
        Ceiling => (Floor, Highest(Floor)),
    };
    let target = it.pick(
        7,
        [Highest(plane), Lowest(plane), Next, towards_other, Opposite(0), ByTexture, By(24), By(32)],
    );
    let compared = if target == towards_other || target == Opposite(0) { other } else { plane };
    let model = it.pick(5, [Model::Trigger, Model::Numeric(compared)]);
    let sector_type =
        it.pick(10, [None, Some(TypeChange::Zeroed), Some(TypeChange::Kept), Some(TypeChange::Copied)]);
    Move {
        plane,
        direction: it.direction(6),
        target,
        speed: it.speed(UNIT_SPEED),
        crush: it.pick(12, [Crush::Waits, Crush::Hurts]),
        change: sector_type.map(|sector_type| Change { model, sector_type, at_once: false }),
    }
}

fn door(it: Fields) -> Effect {
    use DoorKind::*;

    let kind = it.pick(5, [OpenWaitClose, Open, CloseWaitOpen, Close]);
    Effect::Door(Door { kind, speed: it.speed(2 * UNIT_SPEED), wait: it.pick(8, [35, DOOR_WAIT, 300, 1050]) })
}

fn locked_door(it: Fields) -> Effect {
    let kind = it.pick(5, [DoorKind::OpenWaitClose, DoorKind::Open]);
    Effect::Door(Door { kind, speed: it.speed(2 * UNIT_SPEED), wait: DOOR_WAIT })
}

fn lock(it: Fields) -> Lock {
    use Lock::*;

    let keys =
        [AnyKey, Card(Red), Card(Blue), Card(Yellow), Skull(Red), Skull(Blue), Skull(Yellow), AllSixKeys];
    let skulls_are_cards = it.bit(9);
    match it.pick(6, keys) {
        Card(colour) | Skull(colour) if skulls_are_cards => Colour(colour),
        AllSixKeys if skulls_are_cards => AllColours,
        lock => lock,
    }
}

/// Boom's lifts go twice as fast as its reference says, and the third wait is 175 tics and not 165.
fn lift(it: Fields) -> Effect {
    use LiftKind::*;

    let kind =
        it.pick(8, [DownWaitUp(Lowest(Floor)), DownWaitUp(Next), DownWaitUp(Lowest(Ceiling)), Perpetual]);
    Effect::Lift(Lift { kind, speed: it.speed(2 * UNIT_SPEED), wait: it.pick(6, [35, 105, 175, 350]) })
}

fn stairs(it: Fields) -> Effect {
    Effect::Stairs(Stairs {
        direction: it.direction(8),
        step: it.pick(6, [4, 8, 16, 24]),
        speed: it.pick(3, [UNIT_SPEED / 4, UNIT_SPEED / 2, 2 * UNIT_SPEED, 4 * UNIT_SPEED]),
        crushes: false,
        ignores_flats: it.bit(9),
    })
}

fn crusher(it: Fields) -> Effect {
    let noise = it.pick(6, [Noise::Grinds, Noise::Silent]);
    Effect::Crusher(Crusher { speed: it.speed(UNIT_SPEED), slows: !it.bit(4), noise })
}
