//! Boom's random generator: a linear congruential one for each purpose.

use std::cell::Cell;

/// What a number is drawn for. With `demo_insurance` each purpose has its own generator, whose number this is.
#[derive(Clone, Copy, Debug)]
pub enum Draw {
    SkullFly,
    Damage,
    Crush,
    GenLift,
    KillTics,
    DamageThing,
    PainChance,
    Lights,
    Explode,
    Respawn,
    LastLook,
    SpawnThing,
    SpawnPuff,
    SpawnBlood,
    Missile,
    Shadow,
    Plats,
    Punch,
    PunchAngle,
    Saw,
    Plasma,
    Gunshot,
    Misfire,
    Shotgun,
    Bfg,
    SlimeHurt,
    DeathmatchSpawn,
    MissileRange,
    TryWalk,
    NewChase,
    NewChaseDir,
    See,
    FaceTarget,
    PosAttack,
    SPosAttack,
    CPosAttack,
    SpidRefire,
    TroopAttack,
    SargAttack,
    HeadAttack,
    BruisAttack,
    Tracer,
    SkelFist,
    Scream,
    BrainScream,
    CPosRefire,
    BrainExplode,
    SpawnFly,
    /// Without `demo_insurance`, every purpose draws from this one. MBF21 has no insurance.
    Any = 49,
    Opposite,
    Friends = 52,
    SkipTarget = 54,
    EnemyStrafe,
    AvoidCrush,
    StayOnLift,
    HelpFriend,
    Dropoff,
    RandomJump,
    Defect,
}

pub struct Generator {
    pub seeds: [Cell<u32>; Draw::Defect as usize + 1],
}

impl Default for Generator {
    fn default() -> Self {
        Self { seeds: [const { Cell::new(0) }; _] }
    }
}

impl Generator {
    pub fn start(&self, seed: u32) {
        let mut seed = seed.wrapping_mul(2).wrapping_add(1);
        for slot in &self.seeds {
            seed = seed.wrapping_mul(69069);
            slot.set(seed);
        }
    }

    /// Twelve bits.
    #[inline]
    pub(crate) fn next(&self, purpose: Draw) -> i32 {
        let slot = &self.seeds[purpose as usize];
        let seed = slot.get();
        slot.set(seed.wrapping_mul(1_664_525).wrapping_add(221_297 + 2 * purpose as u32));
        (seed >> 20) as i32
    }
}
