//! The words of a patch, in the order of their slots.

use super::{AMMO, FRAMES, SOUNDS, SPRITES, Table};

/// What a field may hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    Frame,
    Sprite,
    Sound,
    Ammo,
    Flags,
    /// DeHackEd writes the instruction's byte: 202 for off and 221 for on.
    Infighting,
}

impl Kind {
    /// The value as the engine holds it, if it is in range.
    pub(super) fn accept(self, value: i32) -> Option<i32> {
        let below = |count: u16| (0..count.into()).contains(&value);
        match (self, value) {
            (Self::Number | Self::Flags, _) => Some(value),
            (Self::Frame, _) => below(FRAMES).then_some(value),
            (Self::Sprite, _) => below(SPRITES).then_some(value),
            (Self::Sound, _) => below(SOUNDS).then_some(value),
            // The fist and the chainsaw have type 5.
            (Self::Ammo, _) => (below(AMMO) || value == 5).then_some(value),
            (Self::Infighting, 0 | 202) => Some(0),
            (Self::Infighting, 1 | 221) => Some(1),
            (Self::Infighting, _) => None,
        }
    }
}

pub(super) fn fields(table: Table) -> &'static [(&'static str, Kind)] {
    use Kind::*;
    match table {
        Table::Thing => &[
            ("ID #", Number),
            ("Initial frame", Frame),
            ("Hit points", Number),
            ("First moving frame", Frame),
            ("Alert sound", Sound),
            ("Reaction time", Number),
            ("Attack sound", Sound),
            ("Injury frame", Frame),
            ("Pain chance", Number),
            ("Pain sound", Sound),
            ("Close attack frame", Frame),
            ("Far attack frame", Frame),
            ("Death frame", Frame),
            ("Exploding frame", Frame),
            ("Death sound", Sound),
            ("Speed", Number),
            ("Width", Number),
            ("Height", Number),
            ("Mass", Number),
            ("Missile damage", Number),
            ("Action sound", Sound),
            ("Bits", Flags),
            ("Respawn frame", Frame),
        ],
        Table::Frame => &[
            ("Sprite number", Sprite),
            ("Sprite subnumber", Number),
            ("Duration", Number),
            ("Codep frame", Frame),
            ("Next frame", Frame),
            ("Unknown 1", Number),
            ("Unknown 2", Number),
        ],
        // DeHackEd has the names of raising and lowering the wrong way round.
        Table::Weapon => &[
            ("Ammo type", Ammo),
            ("Deselect frame", Frame),
            ("Select frame", Frame),
            ("Bobbing frame", Frame),
            ("Shooting frame", Frame),
            ("Firing frame", Frame),
        ],
        Table::Ammo => &[("Max ammo", Number), ("Per ammo", Number)],
        Table::Misc => &[
            ("Initial Health", Number),
            ("Initial Bullets", Number),
            ("Max Health", Number),
            ("Max Armor", Number),
            ("Green Armor Class", Number),
            ("Blue Armor Class", Number),
            ("Max Soulsphere", Number),
            ("Soulsphere Health", Number),
            ("Megasphere Health", Number),
            ("God Mode Health", Number),
            ("IDFA Armor", Number),
            ("IDFA Armor Class", Number),
            ("IDKFA Armor", Number),
            ("IDKFA Armor Class", Number),
            ("BFG Cells/Shot", Number),
            ("Monsters Infight", Infighting),
        ],
        Table::Par => &[],
    }
}

const CHEATS: &str = "Change music,Chainsaw,God mode,Ammo & Keys,Ammo,No Clipping 1,No Clipping 2,Invincibility,\
    Berserk,Invisibility,Radiation Suit,Auto-map,Lite-Amp Goggles,BEHOLD menu,Level Warp,Player Position,Map cheat";

pub(super) fn cheat(name: &str) -> Option<u8> {
    CHEATS.split(',').position(|cheat| cheat.eq_ignore_ascii_case(name)).map(|place| place as u8)
}

/// From the lowest bit.
const FLAGS: &str = "SPECIAL SOLID SHOOTABLE NOSECTOR NOBLOCKMAP AMBUSH JUSTHIT JUSTATTACKED SPAWNCEILING \
    NOGRAVITY DROPOFF PICKUP NOCLIP SLIDE FLOAT TELEPORT MISSILE DROPPED SHADOW NOBLOOD CORPSE INFLOAT COUNTKILL \
    COUNTITEM SKULLFLY NOTDMATCH TRANSLATION1 TRANSLATION2";

pub(super) fn flag(name: &str) -> Option<i32> {
    let name = if name.eq_ignore_ascii_case("TRANSLATION") { "TRANSLATION1" } else { name };
    FLAGS.split(' ').position(|flag| flag.eq_ignore_ascii_case(name)).map(|bit| 1 << bit)
}

/// Each code pointer, and the first frame that has it.
const ACTIONS: &str = "NULL=0 Light0=1 WeaponReady=2 Lower=3 Raise=4 Punch=6 ReFire=9 FirePistol=14 Light1=17 \
    FireShotgun=22 Light2=31 FireShotgun2=36 CheckReload=38 OpenShotgun2=39 LoadShotgun2=41 \
    CloseShotgun2=43 FireCGun=52 GunFlash=60 FireMissile=61 Saw=71 FirePlasma=77 BFGsound=84 FireBFG=86 \
    BFGSpray=119 Explode=127 Pain=157 PlayerScream=159 Fall=160 XScream=166 Look=174 Chase=176 \
    FaceTarget=184 PosAttack=185 Scream=190 SPosAttack=218 VileChase=243 VileStart=255 VileTarget=257 \
    VileAttack=264 StartFire=281 Fire=282 FireCrackle=285 Tracer=316 SkelWhoosh=336 SkelFist=338 \
    SkelMissile=341 FatRaise=376 FatAttack1=377 FatAttack2=380 FatAttack3=383 BossDeath=397 \
    CPosAttack=417 CPosRefire=419 TroopAttack=454 SargAttack=487 HeadAttack=506 BruisAttack=539 \
    SkullAttack=590 Metal=603 SpidRefire=618 BabyMetal=635 BspiAttack=648 Hoof=676 CyberAttack=685 \
    PainAttack=711 PainDie=718 KeenDie=774 BrainPain=779 BrainScream=780 BrainDie=783 BrainAwake=785 \
    BrainSpit=786 SpawnSound=787 SpawnFly=788 BrainExplode=801";

pub(super) fn frame_with_action(name: &str) -> Option<i32> {
    let name = name.strip_prefix("A_").or(name.strip_prefix("a_")).unwrap_or(name);
    let mut actions = ACTIONS.split(' ').filter_map(|action| action.split_once('='));
    actions.find(|(action, _)| action.eq_ignore_ascii_case(name))?.1.parse().ok()
}
