//! The code pointers that MBF and MBF21 add, and what their arguments are.

use model::Complevel;
use serde::{Deserialize, Serialize};

use super::names::Kind::{self, Frame, Number, Sound, Thing};
use super::slot;

/// Each row has a pointer's arguments in order, as far as the last that names a row or has a usual value.
macro_rules! pointers {
    ($($name:ident $arguments:expr;)*) => {
        /// Named as in a patch, without `A_`. The discriminants reach a state: add only at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Pointer { $($name,)* }

        impl Pointer {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            const fn kinds(self) -> &'static [(Kind, i32)] {
                match self { $(Self::$name => &$arguments,)* }
            }
        }
    };
}

const ANY: (Kind, i32) = (Number, 0);
const THING: (Kind, i32) = (Thing, 0);
const FRAME: (Kind, i32) = (Frame, 0);
const SOUND: (Kind, i32) = (Sound, 0);

pointers! {
    Detonate [];
    Mushroom [];
    Die [];
    Spawn [THING];
    Turn [];
    Face [];
    Scratch [ANY, SOUND];
    PlaySound [SOUND];
    RandomJump [FRAME];
    LineEffect [];
    FireOldBFG [];
    BetaSkullAttack [];
    Stop [];
    SpawnObject [THING];
    MonsterProjectile [THING];
    MonsterBulletAttack [ANY, ANY, (Number, 1), (Number, 3), (Number, 5)];
    MonsterMeleeAttack [(Number, 3), (Number, 8), SOUND];
    RadiusDamage [];
    NoiseAlert [];
    HealChase [FRAME, SOUND];
    SeekTracer [];
    FindTracer [ANY, (Number, 10)];
    ClearTracer [];
    JumpIfHealthBelow [FRAME];
    JumpIfTargetInSight [FRAME];
    JumpIfTargetCloser [FRAME];
    JumpIfTracerInSight [FRAME];
    JumpIfTracerCloser [FRAME];
    JumpIfFlagsSet [FRAME];
    AddFlags [];
    RemoveFlags [];
    WeaponProjectile [THING];
    WeaponBulletAttack [ANY, ANY, (Number, 1), (Number, 5), (Number, 3)];
    WeaponMeleeAttack [(Number, 2), (Number, 10), (Number, 1 << 16), SOUND];
    WeaponSound [SOUND];
    WeaponJump [FRAME];
    ConsumeAmmo [];
    CheckAmmo [FRAME];
    RefireTo [FRAME];
    GunFlashTo [FRAME];
    WeaponAlert [];
}

impl Pointer {
    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pointer| pointer.name().eq_ignore_ascii_case(name))
    }

    pub fn origin(self) -> Complevel {
        if self < Self::SpawnObject { Complevel::Mbf } else { Complevel::Mbf21 }
    }

    /// Each with its slot in a frame, and its usual value.
    pub(super) fn arguments(self) -> impl Iterator<Item = (u8, Kind, i32)> {
        let first = if self.origin() == Complevel::Mbf { slot::MISC } else { slot::ARGS };
        (first..).zip(self.kinds()).map(|(slot, &(kind, usual))| (slot, kind, usual))
    }
}
