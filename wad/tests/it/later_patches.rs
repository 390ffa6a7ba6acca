//! Patches for Boom, MBF and MBF21.

use model::Complevel::{Boom, Doom2, Mbf, Mbf21};
use wad::dehacked::{Code, Counts, Field, Later, Patch, Pointer, Table, slot};

use crate::choosing::{chosen, insist};
use crate::*;

fn patched(text: &str) -> Wad {
    Wad::new().lump("DEHACKED", text)
}

fn read(text: &str) -> (Later, Patch) {
    let loaded = insist(Mbf21, &[&patched(text)]);
    assert_eq!(loaded.warnings, [""; 0]);
    let Bundle { later, patch, .. } = bundle(&loaded);
    (later, patch)
}

#[test]
fn every_later_section_and_field_is_read_and_vanillas_reading_has_none_of_them() {
    let (later, patch) = read(
        "Thing 5001 (Hell (big) hound)\nID # = 77\nDropped item = 6000\nProjectile group = -1\nRip sound = 800\n\
         MBF21 Bits = LOGRAV+rip|FULLVOLSOUNDS\nMelee range = 65536\n\
         Frame 9000\nSprite number = 300\nArgs2 = 4\nMBF21 Bits = SKILL5FAST\n\
         Pointer 0 (x 127)\nCodep Frame = 1075\nWeapon 1\nAmmo per shot = 2\nMBF21 Bits = SILENT\n\
         [CODEPTR]\nFrame 9000 = A_MonsterMeleeAttack\nFrame 9001 = Chase\n[HELPER]\nType = 12\n\
         [SPRITES]\n300 = new1\nDOGS = WOLF\n[SOUNDS]\n800 = TWISTR\n",
    );
    let numbers = [
        (Table::Thing, 5000, 0, 77),
        (Table::Thing, 5000, slot::DROPPED_ITEM, 6000),
        (Table::Thing, 5000, slot::PROJECTILE_GROUP, -1),
        (Table::Thing, 5000, slot::RIP_SOUND, 800),
        (Table::Thing, 5000, slot::THING_FLAGS, 0x6_0001),
        (Table::Thing, 5000, slot::MELEE_RANGE, 65536),
        (Table::Frame, 9000, 0, 300),
        (Table::Frame, 9000, slot::ARGS, 3),
        (Table::Frame, 9000, slot::ARGS + 1, 4),
        (Table::Frame, 9000, slot::ARGS + 2, 0),
        (Table::Frame, 9000, slot::FRAME_FLAGS, 1),
        (Table::Weapon, 1, slot::AMMO_PER_SHOT, 2),
        (Table::Weapon, 1, slot::WEAPON_FLAGS, 2),
    ];
    let expected = Later {
        counts: Counts { things: 6000, frames: 9002, sprites: 301, sounds: 801 },
        numbers: numbers.map(|(table, index, slot, value)| (Field { table, index, slot }, value)).into(),
        actions: [
            (127, Code::OfFrame(1075)),
            (9000, Code::Named(Pointer::MonsterMeleeAttack)),
            (9001, Code::OfFrame(176)),
        ]
        .into(),
        sprites: [(139, "WOLF".into()), (300, "NEW1".into())].into(),
        sounds: [(800, "twistr".into())].into(),
        thing_names: [(5000, "Hell (big) hound".into())].into(),
        helper: Some(11),
        outgrows_vanilla: true,
        digest: later.digest,
    };
    assert_eq!(later, expected);
    assert_eq!((patch.numbers.len(), patch.decimals.len()), (0, 0));
}

#[test]
fn flags_count_by_name_and_by_number() {
    let cases = [
        ("SOLID+TRANSLUCENT", 0x8000_0002u32, Boom),
        ("SOLID | FRIEND", 0x4000_0002, Mbf),
        ("UNUSED2", 1 << 28, Mbf),
    ];
    for (names, number, level) in cases {
        for bits in [names.into(), number.to_string(), number.cast_signed().to_string()] {
            let text = format!("Thing 12\nBits = {bits}");
            assert_eq!(Vec::from_iter(read(&text).0.numbers.into_values()), [number.cast_signed()], "{bits}");
            assert_eq!(chosen(&[&patched(&text)]), level, "{bits}");
        }
    }
}

#[test]
fn a_patch_gets_the_earliest_rules_that_have_its_rows_and_pointers() {
    let cases = [
        ("Thing 137\nDeath frame = 966\nBlood color = 1", Doom2),
        ("Frame 1\nSprite number = 138", Boom),
        ("Thing 140\nSpeed = 1", Mbf),
        ("Frame 3999\nDuration = 1", Mbf),
        ("[CODEPTR]\nFrame 1 = Mushroom", Mbf),
        ("Frame 4000\nDuration = 1", Mbf21),
        ("Thing 1\nFast speed = 1", Mbf21),
        ("[CODEPTR]\nFrame 1 = NoiseAlert", Mbf21),
        ("Doom version = 2021", Mbf21),
    ];
    for (text, level) in cases {
        assert_eq!(chosen(&[&patched(text)]), level, "{text}");
    }
    let vanilla = patched("Frame 1100\nDuration = 1").lump("COMPLVL", "vanilla");
    assert_refused(load(&[&vanilla]), &["vanilla's rules lack", "Frame 1100"]);
}

#[test]
fn the_tables_cover_every_row_that_an_argument_names() {
    let counts =
        |pointer, field| read(&format!("Frame 1\n{field} = 7000\n[CODEPTR]\nFrame 1 = {pointer}")).0.counts;
    assert_eq!(counts("Spawn", "Unknown 1").things, 7000);
    assert_eq!(counts("Scratch", "Unknown 2").sounds, 7001);
    assert_eq!(counts("RefireTo", "Args1").frames, 7001);
    assert_eq!(counts("RadiusDamage", "Args1"), Counts::default());
}

#[test]
fn rows_past_the_limit_are_refused() {
    assert_eq!(read("Thing 65535\nDeath frame = 65534").0.counts.frames, 65535);
    for text in ["Thing 65536\nSpeed = 1", "Frame 1\nNext frame = 65535"] {
        assert_refused(load(&[&patched(text)]), &["1.wad: DEHACKED", "65,535"]);
    }
    let wild = insist(Mbf, &[&patched("Frame 5\nUnknown 1 = -2\n[CODEPTR]\nFrame 5 = RandomJump")]);
    assert_warned(&wild.warnings, &["cannot exist: 5"]);
    assert_eq!(Vec::from_iter(bundle(&wild).later.numbers.into_values()), [0]);
}

#[test]
fn the_digest_tells_patches_apart_that_the_identity_does_not() {
    let of = |text| {
        let loaded = insist(Mbf21, &[&patched(text)]);
        (bundle(&loaded).identity, bundle(&loaded).later.digest)
    };
    let [one, respelt, other] =
        ["Thing 200\nSpeed = 1", "thing 200 (Name)\nspeed=0x1", "Thing 200\nSpeed = 2"].map(of);
    assert!(one == respelt && one.0 == other.0 && one.1 != other.1);
}

#[test]
fn later_sounds_are_in_the_bundle() {
    let wad = patched("[SOUNDS]\n900 = mine")
        .lump("DSMINE", [3, 0])
        .lump("DSFRE007", [3, 0])
        .lump("DSDGSIT", [3, 0]);
    let loaded = insist(Mbf21, &[&wad]);
    assert!(["DSMINE", "DSFRE007", "DSDGSIT"].iter().all(|name| bundle(&loaded).lump(name).is_some()));
}

#[test]
fn a_patch_that_cannot_be_had_whole_is_refused() {
    assert_refused(load(&[&patched("Thing 1\0binary")]), &["1.wad", "DEHACKED lump cannot be used"]);
    assert_eq!(load(&[&patched("# Nothing yet\n")]).unwrap().warnings, [""; 0]);
    let mut game = sources(&iwad(&["MAP01"]), &[]);
    game.patches.push(source("a.bex", "INCLUDE NOTEXT Other.deh\nThing 1\nSpeed = 1"));
    assert_refused(wad::load(&game), &["a.bex", "other.deh"]);
    game.patches.insert(0, source("mod.zip/OTHER.DEH", "Thing 1\nMass = 1"));
    assert!(wad::load(&game).is_ok());
}
