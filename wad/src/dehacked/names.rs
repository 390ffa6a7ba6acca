//! The words of a patch, in the order of their slots.

use model::Complevel;

use super::{AMMO, FRAMES, SOUNDS, SPRITES, THINGS, Table, slot};

/// The most things, frames, sprites or sounds that a game can have.
pub const MAX_ROWS: u32 = u16::MAX as u32;

/// What a field may hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    /// Counted from 1, with 0 for none.
    Thing,
    Frame,
    Sprite,
    Sound,
    Ammo,
    /// Their names, from the lowest bit.
    Flags(&'static str),
    /// DeHackEd writes the instruction's byte: 202 for off and 221 for on.
    Infighting,
}

impl Kind {
    /// The value as the engine holds it, if any rules can.
    pub(super) fn accept(self, value: i32) -> Option<i32> {
        let below = |count: u32| u32::try_from(value).is_ok_and(|value| value < count);
        match (self, value) {
            (Self::Number | Self::Flags(_), _) => Some(value),
            (Self::Thing, _) => below(MAX_ROWS + 1).then_some(value),
            (Self::Frame | Self::Sprite | Self::Sound, _) => below(MAX_ROWS).then_some(value),
            // The fist and the chainsaw have type 5.
            (Self::Ammo, _) => (below(AMMO.into()) || value == 5).then_some(value),
            (Self::Infighting, 0 | 202) => Some(0),
            (Self::Infighting, 1 | 221) => Some(1),
            (Self::Infighting, _) => None,
        }
    }

    /// The earliest rules that have the row of this number. DEHEXTRA's rows go with MBF, and DSDHacked's with MBF21.
    pub(super) fn origin(self, value: i32) -> Complevel {
        let [vanilla, boom, mbf] = match self {
            Self::Thing => [THINGS + 1, 140, 251],
            Self::Frame => [FRAMES, 968, 4000],
            Self::Sprite => [SPRITES, 139, 245],
            Self::Sound => [SOUNDS, SOUNDS, 700],
            _ => return Complevel::Vanilla,
        };
        match value {
            _ if value < vanilla.into() => Complevel::Vanilla,
            _ if value < boom.into() => Complevel::Boom,
            _ if value < mbf.into() => Complevel::Mbf,
            _ => Complevel::Mbf21,
        }
    }
}

/// The earliest rules that have a field. `None` for one that changes nothing in play.
pub(super) fn origin(table: Table, slot: u8) -> Option<Complevel> {
    Some(match (table, slot) {
        (Table::Thing, slot::BLOOD_COLOR) => return None,
        (Table::Thing, slot::DROPPED_ITEM) => Complevel::Mbf,
        (Table::Thing, slot::INFIGHTING_GROUP..)
        | (Table::Frame, slot::ARGS..)
        | (Table::Weapon, slot::AMMO_PER_SHOT..) => Complevel::Mbf21,
        _ => Complevel::Vanilla,
    })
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
            ("Bits", Flags(FLAGS)),
            ("Respawn frame", Frame),
            ("Dropped item", Thing),
            ("Infighting group", Number),
            ("Projectile group", Number),
            ("Splash group", Number),
            ("MBF21 Bits", Flags(MBF21_FLAGS)),
            ("Rip sound", Sound),
            ("Fast speed", Number),
            ("Melee range", Number),
            ("Blood color", Number),
        ],
        Table::Frame => &[
            ("Sprite number", Sprite),
            ("Sprite subnumber", Number),
            ("Duration", Number),
            ("Codep frame", Frame),
            ("Next frame", Frame),
            ("Unknown 1", Number),
            ("Unknown 2", Number),
            ("Args1", Number),
            ("Args2", Number),
            ("Args3", Number),
            ("Args4", Number),
            ("Args5", Number),
            ("Args6", Number),
            ("Args7", Number),
            ("Args8", Number),
            ("MBF21 Bits", Flags("SKILL5FAST")),
        ],
        // DeHackEd has the names of raising and lowering the wrong way round.
        Table::Weapon => &[
            ("Ammo type", Ammo),
            ("Deselect frame", Frame),
            ("Select frame", Frame),
            ("Bobbing frame", Frame),
            ("Shooting frame", Frame),
            ("Firing frame", Frame),
            ("Ammo per shot", Number),
            ("MBF21 Bits", Flags(WEAPON_FLAGS)),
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

/// A slash parts a flag's names.
pub(super) const FLAGS: &str = "SPECIAL SOLID SHOOTABLE NOSECTOR NOBLOCKMAP AMBUSH JUSTHIT JUSTATTACKED SPAWNCEILING \
    NOGRAVITY DROPOFF PICKUP NOCLIP SLIDE FLOAT TELEPORT MISSILE DROPPED SHADOW NOBLOOD CORPSE INFLOAT COUNTKILL \
    COUNTITEM SKULLFLY NOTDMATCH TRANSLATION1/TRANSLATION TRANSLATION2/UNUSED1 TOUCHY/UNUSED2 BOUNCES/UNUSED3 \
    FRIEND/UNUSED4 TRANSLUCENT";
const MBF21_FLAGS: &str = "LOGRAV SHORTMRANGE DMGIGNORED NORADIUSDMG FORCERADIUSDMG HIGHERMPROB RANGEHALF \
    NOTHRESHOLD LONGMELEE BOSS MAP07BOSS1 MAP07BOSS2 E1M8BOSS E2M8BOSS E3M8BOSS E4M6BOSS E4M8BOSS RIP FULLVOLSOUNDS";
const WEAPON_FLAGS: &str = "NOTHRUST SILENT NOAUTOFIRE FLEEMELEE AUTOSWITCHFROM NOAUTOSWITCHTO";

pub(super) fn flag(flags: &str, name: &str) -> Option<i32> {
    let is_it = |flag: &str| flag.split('/').any(|own| own.eq_ignore_ascii_case(name));
    flags.split(' ').position(is_it).map(|bit| 1 << bit)
}

/// One of [`FLAGS`], by a name that counts under vanilla's rules. These reach a game's identity.
pub(super) fn vanilla_flag(name: &str) -> Option<i32> {
    flag(FLAGS, name)
        .filter(|&bit| origin_of_flags(bit) == Complevel::Vanilla && !name.eq_ignore_ascii_case("UNUSED1"))
}

/// The earliest rules that have all of these [`FLAGS`].
pub(super) fn origin_of_flags(flags: i32) -> Complevel {
    match flags.cast_unsigned() >> 28 {
        0 => Complevel::Vanilla,
        8 => Complevel::Boom,
        _ => Complevel::Mbf,
    }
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
    let mut actions = ACTIONS.split(' ').filter_map(|action| action.split_once('='));
    actions.find(|(action, _)| action.eq_ignore_ascii_case(name))?.1.parse().ok()
}
