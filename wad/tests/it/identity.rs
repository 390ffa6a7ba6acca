use wad::GameVersion;
use wad::builder::Wad;

use crate::*;

fn identity(sources: &Sources) -> u128 {
    u128::from_be_bytes(bundle(&wad::load(sources).unwrap()).identity)
}

fn over_doom2(files: &[&Wad]) -> Sources {
    sources(&iwad(&["MAP01"]), files)
}

const PATCH: &str = "Thing 2\nSpeed = 9\nCheat 0\nAmmo = more\nText 1 1\nab\n[STRINGS]\nA = b\n";

/// Released states carry identities made this way. If this fails, mend the code and not the number.
#[test]
fn the_identity_is_frozen() {
    let wad =
        Wad::new().lump("DEHACKED", PATCH).lump("TROOB0", solid(1)).lump("NEW", flat(2)).marker("F_END");
    let wad = ["NUKAGE1", "MORE", "NUKAGE3"].into_iter().fold(wad, |wad, name| wad.lump(name, flat(3)));
    assert_eq!(identity(&over_doom2(&[&wad])), 0x1f76_cb74_f894_5264_e16f_e019_4477_1a90);
}

/// A patch's strings reach the identity, so each way of saving one must go on giving the same letters.
#[test]
fn the_identity_of_a_patch_is_frozen_in_every_encoding() {
    let of = |parts: &[&[u8]]| {
        identity(&Sources { patches: vec![source("a.deh", parts.concat())], ..over_doom2(&[]) })
    };
    // Windows-1252 has the euro sign at 0x80, and Latin-1 does not.
    let text = "[STRINGS]\r\nGOTARMOR = caf\u{e9} \u{80}\u{ff}";
    let latin1 = Vec::from_iter(text.chars().map(|letter| letter as u8));
    let [little, big] =
        [u16::to_le_bytes, u16::to_be_bytes].map(|unit| Vec::from_iter(text.encode_utf16().flat_map(unit)));
    let alike: [&[&[u8]]; 8] = [
        &[text.as_bytes()],
        &[b"\xef\xbb\xbf", text.as_bytes()],
        &[&latin1],
        &[b"\xef\xbb\xbf", &latin1],
        &[b"\xff\xfe", &little],
        &[b"\xfe\xff", &big],
        &[b"\xff\xfe", &little, b"\x1a"],
        &[b"\xfe\xff", &big, b"\0\0\0"],
    ];
    assert_eq!(alike.map(of), [0xdf94_938c_97b1_b3a1_e49d_a558_e881_f0e5; 8]);
    // A pair of surrogates, and then one without its partner.
    assert_eq!(
        of(&[b"\xfe\xff", &big, b"\xd8\x3d\xde\x00\xd8\x3d"]),
        of(&[text.as_bytes(), "\u{1f600}\u{fffd}".as_bytes()])
    );
}

#[test]
fn packaging_does_not_reach_the_identity() {
    let (map, sprite) =
        (Wad::new().map("MAP02", &room()), Wad::new().marker("SS_START").lump("TROOB0", solid(1)));
    let mut apart = over_doom2(&[&sprite, &map]);
    apart.patches.push(source("Ωμέγα.DEH", format!("# Again\n{PATCH}").replace('\n', "\r\n")));

    let mut together = map.lump("DEHACKED", PATCH).marker("S_START").lump("TROOB0", solid(1)).marker("S_END");
    together.lumps.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
    let together = over_doom2(&[&together]);
    assert_eq!(identity(&apart), identity(&together));
    assert!(untitled(&wad::load(&apart).unwrap().bundle) == untitled(&wad::load(&together).unwrap().bundle));
}

#[test]
fn every_kind_of_change_reaches_it() {
    let [names, list] = textures(&[("NEW", "STARTAN3", 8, 8)]);
    let changes = [
        Wad::new(),
        Wad::new().map("MAP01", &room().thing(9, (1, 1), 0)),
        Wad::new().lump("TROOB0", solid(1)),
        Wad::new().lump("CEIL3_5", flat(1)),
        Wad::new().lump("DSPISTOL", [3, 0]),
        Wad::new().lump("PNAMES", names).lump("TEXTURE2", list),
        Wad::new().lump("DEHACKED", "Thing 2\nSpeed = 9"),
        Wad::new().lump("DEHACKED", "Thing 3\nSpeed = 9"),
        Wad::new().lump("DEHACKED", "Text 1 1\nab"),
        Wad::new().lump("DEHACKED", "[STRINGS]\na = b"),
        Wad::new().lump("DEHACKED", "Cheat 0\nAmmo = more"),
    ];
    let mut all: std::collections::HashSet<_> =
        changes.iter().map(|wad| identity(&over_doom2(&[wad]))).collect();
    all.insert(identity(&Sources { version: Some(GameVersion::Final), ..over_doom2(&[]) }));
    assert_eq!(all.len(), changes.len() + 1);
}

#[test]
fn the_title_names_the_mods_without_their_folders() {
    let title = |sources: &Sources| bundle(&wad::load(sources).unwrap()).title;
    let mut game = over_doom2(&[&Wad::new()]);
    game.patches.push(source("/home/me/mod.zip/rules v2.deh", PATCH));
    assert_eq!(title(&game), "DOOM II: Hell on Earth with 1.wad, rules v2.deh");
    assert!(title(&over_doom2(&[&Wad::new(); 8])).ends_with("5.wad, 6.wad and 2 more"));
}

/// Stored states of such a game carry the identity that it has without the line.
#[test]
fn a_decimal_does_not_reach_the_identity() {
    let [without, with] = ["", "Speed = 3.0\nWidth = 65536.0\n"].map(|more| {
        identity(&over_doom2(&[&Wad::new().lump("DEHACKED", format!("Thing 2\nSpeed = 9\n{more}"))]))
    });
    assert_eq!(without, with);
}
