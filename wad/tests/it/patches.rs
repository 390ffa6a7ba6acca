use wad::dehacked::{ACTION, Field, Patch, Table, Text};

use crate::*;

const EVERY_SECTION: &str = "Patch File for DeHackEd v3.0
# A comment
Doom version = 19
Patch format = 6

Thing 12 (Imp = fast)
ID # = 77
Hit points = 1
Bits = SOLID+SHOOTABLE | 0x400000

Frame 185
Sprite subnumber = 32773
Duration = -1

Pointer 3 (Frame 6)
Codep Frame = 61

Weapon 1 (Pistol)
Ammo type = 5

Ammo 2 (Cells)
Per ammo = 7

Misc 0
Monsters Infight = 221

Cheat 0
God mode = Heroÿ

Text 9 12
two
linescafé
au
lait

[CODEPTR]
FRAME 7 = A_Saw

[PARS]
par 2 3 45 # 0:45
par 32 600

[STRINGS]
gotarmor = A déjà \\
    vu\\nagain = #1
";

fn parse(bytes: impl AsRef<[u8]>) -> (Patch, Vec<String>) {
    let mut patch = Patch::default();
    let warnings = wad::builder::read_patch(&mut patch, bytes.as_ref()).unwrap();
    (patch, warnings)
}

#[test]
fn every_section_is_read() {
    let (patch, warnings) = parse(EVERY_SECTION);
    let numbers = [
        (Table::Thing, 11, 0, 77),
        (Table::Thing, 11, 2, 1),
        (Table::Thing, 11, 21, 0x40_0006),
        (Table::Frame, 185, 1, 32773),
        (Table::Frame, 185, 2, -1),
        (Table::Frame, 6, ACTION, 61),
        (Table::Frame, 7, ACTION, 71),
        (Table::Weapon, 1, 0, 5),
        (Table::Ammo, 2, 1, 7),
        (Table::Misc, 0, 15, 1),
        (Table::Par, 3, 2, 45),
        (Table::Par, 32, 0, 600),
    ];
    let expected = Patch {
        decimals: Default::default(),
        numbers: numbers.map(|(table, index, slot, value)| (Field { table, index, slot }, value)).into(),
        texts: vec![
            (Text::Original("two\nlines".into()), "café\nau\nlait".into()),
            (Text::Named("GOTARMOR".into()), "A déjà vu\nagain = #1".into()),
        ],
        cheats: [(2, "hero".into())].into(),
    };
    assert_eq!((patch, warnings), (expected, vec![]));
}

#[test]
fn line_ends_and_encodings_make_no_difference() {
    let crlf = EVERY_SECTION.replace('\n', "\r\n");
    let latin1 = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{crlf}").encode_utf16().flat_map(unit).collect();
    let variants = [
        crlf.clone().into_bytes(),
        EVERY_SECTION.replace('\n', "\r").into_bytes(),
        latin1(EVERY_SECTION),
        latin1(&format!("{crlf}\x1a\0\0")),
        format!("\u{feff}{}", EVERY_SECTION.trim_end()).into_bytes(),
        EVERY_SECTION.replace("Hit points = 1", "\n\thit  POINTS=1\u{a0}# weak").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in variants {
        assert_eq!(parse(&variant), parse(EVERY_SECTION), "{}", variant.escape_ascii());
    }
}

#[test]
fn what_is_out_of_range_is_skipped_with_its_line() {
    let cases = [
        ("Thing 0\nSpeed = 1", "line 2 \"Thing 0\""),
        ("Thing 1\nSpeed = fast", "cannot be read"),
        ("Thing 1\nGib health = 4", "MBF21 lacks"),
        ("Frame 1\nNext frame = -1", "line 3"),
        ("Weapon 9\nAmmo type = 1", "no place"),
        ("Weapon 1\nAmmo type = 4", "no place"),
        ("Ammo 4\nMax ammo = 1", "no place"),
        ("[CODEPTR]\nFrame 1 = Nailbomb", "MBF21 lacks"),
        ("[PARS]\npar 33 1", "no place"),
        ("Text 4 99\nTROOSARG", "cannot be read"),
    ];
    for (text, warning) in cases {
        let (patch, warnings) = parse(format!("Doom version = 19\n{text}"));
        assert_eq!(patch, Patch::default(), "{text}");
        assert_warned(&warnings, &[warning]);
    }
}

#[test]
fn vanillas_reading_leaves_out_what_only_later_rules_have() {
    let cases = [
        "Thing 138\nSpeed = 1",
        "Thing 1\nDeath frame = 967",
        "Thing 1\nAlert sound = 109",
        "Thing 1\nMBF21 Bits = 4",
        "Thing 1\nBits = UNUSED1+FRIEND",
        "Frame 967\nDuration = 1",
        "Frame 1\nSprite number = 138",
        "Pointer 1 (Frame 2)\nCodep Frame = 967",
        "[CODEPTR]\nFrame 1 = Mushroom\nFrame 967 = Chase",
    ];
    for text in cases {
        assert_eq!(parse(text), (Patch::default(), vec![]), "{text}");
    }
}

#[test]
fn an_unknown_flag_costs_only_itself() {
    let (patch, warnings) = parse("Thing 1\nBits = SOLID+STEALTH");
    assert_eq!(Vec::from_iter(patch.numbers.into_values()), [2]);
    assert_warned(&warnings, &["STEALTH"]);
}

#[test]
fn files_win_over_lumps_and_later_over_earlier() {
    let health = |value: i32| format!("Misc 0\nInitial Health = {value}\n[STRINGS]\nNIGHTMARE = {value}");
    let wad = Wad::new().lump("DEHACKED", health(2));
    let mut sources = sources(&iwad(&["MAP01"]).lump("DEHACKED", health(1)), &[&wad]);
    for expected in [2, 3] {
        let loaded = wad::load(&sources).unwrap();
        assert_eq!(bundle(&loaded).patch, parse(health(expected)).0);
        sources.patches.push(source("3.deh", health(3)));
    }
}

#[test]
fn what_is_no_patch_is_refused() {
    let cases: [(&[u8], _); 4] = [
        (b"", "not a DeHackEd"),
        (b"Read me\n", "not a DeHackEd"),
        (b"PWAD", "--file"),
        (b"\x0c\x02\0\x01", "binary"),
    ];
    for (bytes, cause) in cases {
        let sources = Sources { patches: vec![source("x.deh", bytes)], ..sources(&iwad(&["MAP01"]), &[]) };
        assert_refused(wad::load(&sources), &["x.deh: ", cause]);
    }
}

#[test]
fn lumps_that_a_patch_renames_are_kept() {
    let wad = Wad::new()
        .lump("DEHACKED", "Text 6 4\nrunninmine\nText 8 5\nTITLEPICFRONT\n[STRINGS]\nBGFLAT06 = NOFLAT");
    let loaded = load(&[&wad.lump("D_MINE", "MThd").lump("FRONT", solid(77))]).unwrap();
    let game = bundle(&loaded);
    assert_eq!([game.lump("D_MINE").unwrap(), game.lump("TITLEPIC").unwrap()], [b"MThd", &solid(77)[..]]);
    assert_eq!(game.lump("NOFLAT").unwrap(), flat(0));
}

#[test]
fn no_patch_can_send_the_engine_to_a_lump_of_another_kind() {
    let renames = [
        ["TITLEPIC", "PLAYPAL"],
        ["PLAYPAL", "STBAR"],
        ["CWILV%2.2d", "COLORMAP"],
        ["TEXTURE1", "STBAR"],
        ["F_END", "S_END"],
        ["GRNROCK", "STBAR"],
    ];
    let plain = load(&[]).unwrap();
    let texts = renames.map(|[old, new]| format!("Text {} {}\n{old}{new}", old.len(), new.len()));
    for text in texts.iter().map(String::as_str).chain(["[STRINGS]\nBGFLAT06 = PNAMES"]) {
        let loaded = load(&[&Wad::new().lump("DEHACKED", text)]).unwrap();
        assert_eq!(bundle(&loaded).patch, Patch::default(), "{text}");
        assert!(bundle(&loaded).lumps == bundle(&plain).lumps, "{text}");
        assert_eq!(loaded.warnings.len(), 1, "{text}");
    }
}

#[test]
fn a_number_may_have_a_decimal_point() {
    let mut patch = wad::dehacked::Patch::default();
    let text = "Thing 1\nWidth = 2097152.0\nSpeed = -8.75\nMass = 1.0\nMass = 2\nID # = 5.0\nHeight = 1.x\n\
        Bits = 4.0+SOLID\nDeath frame = 7.\nPain sound = -9.0\n[PARS]\npar 2 3 45.0\n";
    let warnings = wad::builder::read_patch(&mut patch, text.as_bytes()).unwrap();
    let slots = |numbers: &std::collections::BTreeMap<wad::dehacked::Field, i32>| {
        Vec::from_iter(numbers.iter().map(|(field, &value)| (field.slot, value)))
    };
    assert_eq!(
        (slots(&patch.decimals), slots(&patch.numbers)),
        (vec![(0, 5), (12, 7), (15, -8), (16, 2097152), (21, 6), (2, 45)], vec![(18, 2), (21, 2)])
    );
    assert_warned(&warnings, &["after a decimal point", "line 3"]);
    assert_warned(&warnings, &["no place", "line 10"]);
    assert_warned(&warnings, &["cannot be read", "line 7"]);
}
