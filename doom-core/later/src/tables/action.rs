//! What a frame can do as it begins: the code pointers, under their names in a patch.

/// Each action, with the first of vanilla's frames that has it.
macro_rules! actions {
    ($(#[$doc:meta])* $name:ident: $($vanilla:ident $frame:literal)* ; $($later:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($vanilla,)* $($later,)* }

        impl $name {
            const VANILLA: &[(Self, usize)] = &[$((Self::$vanilla, $frame),)*];
        }
    };
}

actions! {
    /// On a weapon's frame it does nothing.
    ThingAction:
    BfgSpray 119 Explode 127 Pain 157 PlayerScream 159 Fall 160 XScream 166 Look 174 Chase 176 FaceTarget 184
    PosAttack 185 Scream 190 SPosAttack 218 VileChase 243 VileStart 255 VileTarget 257 VileAttack 264 StartFire 281
    Fire 282 FireCrackle 285 Tracer 316 SkelWhoosh 336 SkelFist 338 SkelMissile 341 FatRaise 376 FatAttack1 377
    FatAttack2 380 FatAttack3 383 BossDeath 397 CPosAttack 417 CPosRefire 419 TroopAttack 454 SargAttack 487
    HeadAttack 506 BruisAttack 539 SkullAttack 590 Metal 603 SpidRefire 618 BabyMetal 635 BspiAttack 648 Hoof 676
    CyberAttack 685 PainAttack 711 PainDie 718 KeenDie 774 BrainPain 779 BrainScream 780 BrainDie 783 BrainAwake 785
    BrainSpit 786 SpawnSound 787 SpawnFly 788 BrainExplode 801;
    Detonate Mushroom Die Spawn Turn Face Scratch PlaySound RandomJump LineEffect BetaSkullAttack Stop
    SpawnObject MonsterProjectile MonsterBulletAttack MonsterMeleeAttack RadiusDamage NoiseAlert HealChase SeekTracer
    FindTracer ClearTracer JumpIfHealthBelow JumpIfTargetInSight JumpIfTargetCloser JumpIfTracerInSight
    JumpIfTracerCloser JumpIfFlagsSet AddFlags RemoveFlags
}

actions! {
    /// On a thing's frame it does nothing.
    WeaponAction:
    Light0 1 WeaponReady 2 Lower 3 Raise 4 Punch 6 ReFire 9 FirePistol 14 Light1 17 FireShotgun 22 Light2 31
    FireShotgun2 36 CheckReload 38 OpenShotgun2 39 LoadShotgun2 41 CloseShotgun2 43 FireCGun 52 GunFlash 60
    FireMissile 61 Saw 71 FirePlasma 77 BfgSound 84 FireBfg 86;
    FireOldBfg
    WeaponProjectile WeaponBulletAttack WeaponMeleeAttack WeaponSound WeaponJump ConsumeAmmo CheckAmmo RefireTo
    GunFlashTo WeaponAlert
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    None,
    Thing(ThingAction),
    Weapon(WeaponAction),
}

impl Action {
    /// Vanilla's actions, each with a frame that has it.
    pub fn of_vanilla() -> impl Iterator<Item = (Self, usize)> {
        let of_things = ThingAction::VANILLA.iter().map(|&(action, frame)| (Self::Thing(action), frame));
        of_things.chain(WeaponAction::VANILLA.iter().map(|&(action, frame)| (Self::Weapon(action), frame)))
    }
}
