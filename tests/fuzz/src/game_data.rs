//! What comes in users' files: WADs, ZIP archives, DeHackEd patches and demos.

use std::io::Write;
use std::sync::LazyLock;

use model::{Cmd, Complevel, NewGame};
use wad::builder::{NodeFormat, Plan, Wad, animated, picture, switches, textures};
use wad::dehacked::{self, Code, Later, Patch, Table, slot};
use wad::demo::Demo;
use wad::{Bundle, GameMode, Loaded, Source, Sources, Verdict};

static IWAD: LazyLock<Vec<u8>> = LazyLock::new(|| iwad("MAP01"));

const PATCHES: [&str; 3] = [
    "Patch File for DeHackEd v3.0\r\nDoom version = 21\r\nPatch format = 6\r\n\r\n# A remark\r\n\
    Thing 2 (Trooper)\nID # = 77\nHit points = 5\nWidth = 65536.0\nInitial frame = 10\nAlert sound = 3\nBits = SOLID+4.0\n\n\
    Frame 12\nSprite number = 3\nSprite subnumber = 32769\nDuration = -1\nNext frame = 1.0\n\n\
    Pointer 4 (Frame 5)\nCodep Frame = 30\n\nSound 1\nValue = 3\n\nSprite 1\nOffset = 5\n",
    "Weapon 1 (Pistol)\nAmmo type = 2\nShooting frame = 13\n\nAmmo 0\nMax ammo = 9\nPer ammo = 1\n\n\
    Misc 0\nInitial Health = 7\nMonsters Infight = 221\n\nCheat 0\nGod mode = abc\n\nText 4 4\nTROOPOSS\n",
    "[STRINGS]\nGOTARMOR = One \\\n  two\\n\nBGFLAT06 = CEIL3_5\n\n[PARS]\npar 1 2 30\npar 7 90\n\n\
    [CODEPTR]\nFrame 3 = Chase\n\n[SPRITES]\nTROO = POSS\n\n[SOUNDS]\npistol = oof\n\n[MUSIC]\nrunnin = a\n",
];

fn plan() -> Plan {
    Plan::new(&["aDb"]).special('a', 'D', 1, 0).thing(1, (0, 0), 0).thing(3001, (2, 0), 0)
}

fn dot() -> Vec<u8> {
    picture(2, 2, (1, 2), |_, _| 1)
}

/// The least that passes for a game.
fn iwad(map: &str) -> Vec<u8> {
    let [names, list] = textures(&[("AASHITTY", "P", 2, 2), ("STARTAN3", "P", 2, 2), ("SKY1", "P", 2, 2)]);
    let mut wad =
        Wad { iwad: true, ..Wad::new() }.lump("PLAYPAL", [0; 14 * 768]).lump("COLORMAP", [0; 34 * 256]);
    wad = wad.lump("PNAMES", names).lump("TEXTURE1", list).lump("P", dot()).lump("STBAR", dot());
    wad = wad.marker("S_START").lump("TROOA0", dot()).marker("S_END").marker("F_START");
    wad = ["F_SKY1", "FLOOR4_8", "CEIL3_5"].iter().fold(wad, |wad, flat| wad.lump(flat, [0; 4096]));
    wad.marker("F_END").map(map, &plan()).to_bytes()
}

/// An input that calls itself an IWAD is the game. Any other is laid over one.
pub fn wad(input: &[u8]) -> bool {
    let source = |bytes: &[u8]| Source { name: "fuzz.wad".into(), bytes: bytes.into() };
    let (iwad, files) = if input.starts_with(b"IWAD") {
        (source(input), vec![])
    } else {
        (source(&IWAD), vec![source(input)])
    };
    let complevel = Some(Complevel::Mbf21);
    match wad::load(&Sources { iwad, files, patches: Vec::new(), version: None, complevel }) {
        Ok(loaded) => {
            let bundle = Bundle::parse(&loaded.bundle).unwrap();
            bundle.maps.iter().for_each(|map| drop(map.unpack().unwrap()));
            check_patch(&bundle.patch);
            check_extensions(&bundle);
            Bundle::parse(&bundle.only_maps(&[&bundle.maps[0].name]).unwrap()).unwrap();
            true
        }
        Err(error) => {
            assert!(error.0.starts_with("fuzz.wad: "), "a refusal does not name the file: {error}");
            false
        }
    }
}

pub fn wad_seeds() -> Vec<Vec<u8>> {
    let [names, list] = textures(&[("SW1BRCOM", "Q", 2, 2), ("STARTAN3", "P", 4, 2), ("BLODGR1", "Q", 2, 2)]);
    let pictures =
        Wad::new().lump("PNAMES", names).lump("TEXTURE2", list).lump("Q", dot()).lump("TITLEPIC", dot());
    let sprites =
        Wad::new().marker("SS_START").lump("TROOA1", dot()).lump("TROOA2A8", dot()).marker("SS_END");
    let flats =
        Wad::new().marker("FF_START").lump("NUKAGE1", [1; 64]).lump("NUKAGE3", [1; 64]).marker("F_END");
    let others =
        Wad::new().lump("DEHACKED", PATCHES[1]).lump("DSPISTOL", [3, 0, 1]).lump("D_RUNNIN", *b"MThd");
    let tables = Wad::new()
        .lump("ANIMATED", animated(&[(true, "STARTAN3", "SKY1", 8), (false, "F_SKY1", "CEIL3_5", 2)]))
        .lump("SWITCHES", switches(&[["STARTAN3", "SKY1"]]));
    let unbuilt = Wad::new().map("MAP33", &plan()).without("NODES").without("BLOCKMAP");
    let tinted = plan().special('D', 'b', 242, 1).sector('D', |room| room.wall = "RED");
    let boom = Wad::new().map("MAP02", &tinted).lump("RED", [1; 8448]).lump("COMPLVL", "boom");
    let pwads = [Wad::new().map("MAP02", &plan()), boom, pictures, sprites, flats, others, tables, unbuilt];
    pwads.iter().map(Wad::to_bytes).chain([iwad("E1M1")]).collect()
}

/// Loads a PWAD, and returns whether it gave no warning.
fn is_clean(pwad: &Wad) -> bool {
    load(pwad).warnings.is_empty()
}

fn load(pwad: &Wad) -> Loaded {
    let source = |bytes: Vec<u8>| Source { name: "fuzz.wad".into(), bytes };
    let files = vec![source(pwad.to_bytes())];
    let loaded = wad::survey(&Sources {
        iwad: source(IWAD.clone()),
        files,
        patches: Vec::new(),
        version: None,
        complevel: None,
    })
    .unwrap();
    let bundle = Bundle::parse(&loaded.bundle).unwrap();
    bundle.maps.iter().for_each(|map| drop(map.unpack().unwrap()));
    check_extensions(&bundle);
    check_later(&bundle.later);
    bundle.rules_of(&NewGame::default()).unwrap();
    loaded
}

/// The engine follows these unchecked.
fn check_extensions(bundle: &Bundle) {
    let textures = u16::from_le_bytes(*bundle.lump("TEXTURE1").unwrap().first_chunk().unwrap());
    let extensions = &bundle.extensions;
    assert!(extensions.switches.iter().flatten().flatten().all(|&texture| texture < textures));
    for it in extensions.animations.iter().flatten() {
        assert!(
            it.tics > 0 && it.frames > 1 && (!it.is_texture || it.first + it.frames <= textures),
            "{it:?}"
        );
    }
    let menu = extensions.episodes.iter().flatten().map(|episode| &episode.picture);
    let pictures = extensions.levels.iter().flat_map(|it| {
        [
            &it.name_picture,
            &it.exit_picture,
            &it.enter_picture,
            &it.story_picture,
            &it.story_flat,
            &it.end_picture,
        ]
    });
    for name in
        extensions.tints.iter().flat_map(|tint| tint.lumps.iter().flatten()).chain(&extensions.tranmap)
    {
        assert!(matches!(bundle.lump(name).unwrap().len(), 8704 | 65536), "{name}");
    }
    assert!(extensions.tunes.iter().all(|(.., tune)| bundle.lump(&format!("D_{tune}")).is_some()));
    for name in pictures.flatten().chain(menu) {
        assert!(bundle.lump(name).is_some(), "{name}");
    }
}

/// Whatever a map's NODES holds, the map plays.
pub fn nodes(input: &[u8]) -> bool {
    let format = if input.starts_with(b"xNd4") { NodeFormat::Deep } else { NodeFormat::Extended };
    let mut pwad = Wad::new().map("MAP01", &plan()).nodes(format);
    *pwad.get_mut("NODES").unwrap() = input.into();
    is_clean(&pwad)
}

pub fn nodes_seeds() -> Vec<Vec<u8>> {
    let formats = [NodeFormat::Extended, NodeFormat::Compressed, NodeFormat::Deep];
    formats
        .map(|format| Wad::new().map("MAP01", &plan()).nodes(format).get_mut("NODES").unwrap().clone())
        .into()
}

/// Four numbers for each line of a map that has neither nodes nor a blockmap, so that both are built.
pub fn geometry(input: &[u8]) -> bool {
    let mut pwad = Wad::new().map("MAP01", &plan()).without("NODES").without("BLOCKMAP");
    let ends = input.as_chunks::<8>().0;
    // Every other line has a back.
    let line = |at: u16| [2 * at, 2 * at + 1, 0, 0, 0, 0, if at.is_multiple_of(2) { u16::MAX } else { 1 }];
    let lines = (0..ends.len().min(512) as u16).flat_map(line).flat_map(u16::to_le_bytes);
    *pwad.get_mut("LINEDEFS").unwrap() = lines.collect();
    *pwad.get_mut("VERTEXES").unwrap() = ends.concat();
    // Another map keeps the file from being refused with this one.
    matches!(load(&pwad.map("MAP02", &plan())).maps[0].verdict, Verdict::Plays(_))
}

pub fn geometry_seeds() -> Vec<Vec<u8>> {
    let lines: [[i16; 4]; 5] =
        [[0, 0, 0, 300], [0, 300, 500, 400], [500, 400, 200, 150], [200, 150, 0, 0], [9, 9, 90, 200]];
    vec![lines.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()]
}

/// An input that starts with a letter is a SWITCHES lump, and any other an ANIMATED.
pub fn tables(input: &[u8]) -> bool {
    let is_switches = input.first().is_some_and(u8::is_ascii_alphabetic);
    is_clean(&Wad::new().lump(if is_switches { "SWITCHES" } else { "ANIMATED" }, input))
}

pub fn tables_seeds() -> Vec<Vec<u8>> {
    let animations = [(true, "STARTAN3", "SKY1", 8), (false, "F_SKY1", "CEIL3_5", 2)];
    vec![animated(&animations), switches(&[["STARTAN3", "SKY1"], ["SW1NONE", "SW2NONE"]])]
}

/// As a letter of the font, a picture is also read back post by post, for a level's name.
pub fn png(input: &[u8]) -> bool {
    is_clean(&Wad::new().lump("STCFN065", input).lump("UMAPINFO", r#"map MAP01 { levelname = "a" }"#))
}

pub fn png_seeds() -> Vec<Vec<u8>> {
    let tall_patch = [1, 0, 44, 1, 0, 0, 0, 0, 12, 0, 0, 0, 254, 0, 0, 0, 45, 1, 7, 7, 7, 0xff];
    vec![
        wad::builder::png(3, 2, (1, 2), |x, y| [x as u8, y as u8, 9, 100 * x as u8]),
        wad::builder::png(1, 600, (0, 0), |_, y| [9, 9, 9, (y / 2) as u8]),
        tall_patch.into(),
    ]
}

pub fn umapinfo(input: &[u8]) -> bool {
    is_clean(&Wad::new().lump("D_A", *b"MThd").lump("UMAPINFO", input))
}

pub fn umapinfo_seeds() -> Vec<Vec<u8>> {
    let names = r#"MAP MAP01 { levelname = "a \"b\"" label = clear author = "c" levelpic = "P" next = "MAP01"
        nextsecret = "map1" skytexture = "SKY1" music = "D_A" partime = 30 episode = clear episode = "P", "d", "e" }"#;
    let endings = r#"/* a */ map MAP02 { exitpic = "P" enterpic = "P" endpic = "P" nointermission = true // b
        intertext = "c", "d" intertextsecret = clear interbackdrop = "CEIL3_5" intermusic = "D_A" }
        map MAP100 { next = "MAP127" endgame = false endbunny = true endcast = true bossaction = clear bossaction = Fatso, 23, 666 }"#;
    [names, endings].map(Vec::from).into()
}

/// Archives are read only from files.
pub fn zip(input: &[u8]) -> bool {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let read = wad::files::read(Some(file.path()), &[], &[], None);
    read.is_ok_and(|sources| sources.iwad.bytes != input)
}

pub fn zip_seeds() -> Vec<Vec<u8>> {
    let entries = [
        ("mod/Game.WAD", "IWAD\0\0\0\0\x0c\0\0\0"),
        ("b.wad", "PWAD"),
        ("mod\\a.deh", "Thing 1"),
        ("a.txt", ""),
    ];
    let entries = entries.map(|(name, data)| (name, data.as_bytes()));
    [false, true].map(|deflates| wad::builder::zip(&entries, deflates)).into()
}

pub fn dehacked(input: &[u8]) -> bool {
    let mut patch = Patch::default();
    let read = wad::builder::read_patch(&mut patch, input);
    check_patch(&patch);
    read.is_ok_and(|warnings| warnings.is_empty() || patch != Patch::default())
}

pub fn dehacked_seeds() -> Vec<Vec<u8>> {
    PATCHES.map(Vec::from).into()
}

/// The engine writes a patch's numbers into its tables, and follows those that are indexes, unchecked.
fn check_patch(patch: &Patch) {
    use dehacked::{ACTION, AMMO, FRAMES, SOUNDS, SPRITES, THINGS, WEAPONS};
    for (field, &value) in patch.numbers.iter().chain(&patch.decimals) {
        let (rows, slots) = match field.table {
            Table::Thing => (THINGS, 23),
            Table::Frame => (FRAMES, 7),
            Table::Weapon => (WEAPONS, 6),
            Table::Ammo => (AMMO, 2),
            Table::Misc => (1, 16),
            Table::Par => (34, 5),
        };
        assert!(field.index < rows && field.slot < slots, "{field:?}");
        let bound = match (field.table, field.slot) {
            (Table::Thing, 1 | 3 | 7 | 10..=13 | 22) | (Table::Frame, ACTION | 4) | (Table::Weapon, 1..) => {
                FRAMES
            }
            (Table::Thing, 4 | 6 | 9 | 14 | 20) => SOUNDS,
            (Table::Frame, 0) => SPRITES,
            // The four kinds, a gap, and "none".
            (Table::Weapon, 0) => AMMO + 2,
            _ => continue,
        };
        assert!((0..bound.into()).contains(&value), "{field:?} is {value}");
    }
}

pub fn later_patch(input: &[u8]) -> bool {
    is_clean(&Wad::new().lump("DEHACKED", input))
}

pub fn later_patch_seeds() -> Vec<Vec<u8>> {
    let things = "Doom version = 2021\nThing 300 (A)\nID # = 9\nBits = FRIEND|2\nMBF21 Bits = RIP\nDropped item = 400\n\
        Rip sound = 800\nWeapon 1\nAmmo per shot = 2\nSelect frame = 5000\n[HELPER]\nType = 12\n";
    let frames = "Frame 4000\nSprite number = 300\nUnknown 1 = 7\nArgs1 = 4001\nPointer 0 (x 9)\nCodep Frame = 1075\n\
        [CODEPTR]\nFrame 4000 = A_HealChase\nFrame 7 = RandomJump\n[SPRITES]\n300 = ABCD\n[SOUNDS]\nfre001 = a\n";
    [things, frames].map(Vec::from).into()
}

/// The engine makes its tables as long as the counts, and follows these numbers unchecked.
fn check_later(later: &Later) {
    let dehacked::Counts { things, frames, sprites, sounds } = later.counts;
    assert!([things, frames, sprites, sounds].iter().all(|&count| count <= dehacked::MAX_ROWS));
    for (field, &value) in &later.numbers {
        let action = later.actions.get(&field.index);
        let bound = match (field.table, field.slot) {
            (Table::Thing, _) if u32::from(field.index) >= things => 0,
            (Table::Frame, _) if u32::from(field.index) >= frames => 0,
            (Table::Thing, 1 | 3 | 7 | 10..=13 | 22) | (Table::Frame, 4) | (Table::Weapon, 1..=5) => frames,
            (Table::Thing, 4 | 6 | 9 | 14 | 20 | slot::RIP_SOUND) => sounds,
            (Table::Thing, slot::DROPPED_ITEM) => things + 1,
            (Table::Frame, 0) => sprites,
            (Table::Frame, slot::ARGS) if action == Some(&Code::Named(dehacked::Pointer::HealChase)) => {
                frames
            }
            (Table::Frame, slot::MISC) if action == Some(&Code::Named(dehacked::Pointer::RandomJump)) => {
                frames
            }
            _ => continue,
        };
        assert!(value.cast_unsigned() < bound, "{field:?} is {value}");
    }
    assert!(later.actions.keys().all(|&frame| u32::from(frame) < frames));
    assert!(later.sprites.keys().all(|&sprite| u32::from(sprite) < sprites));
    assert!(later.sounds.keys().all(|&sound| u32::from(sound) < sounds));
    assert!(later.helper.is_none_or(|thing| u32::from(thing) < things));
}

/// The small texts beside a game's maps. The input's first letter says which it is.
pub fn settings(input: &[u8]) -> bool {
    let name = match input.first() {
        Some(b'M') => "MUSINFO",
        Some(b'#') => "OPTIONS",
        Some(b'{') => "GAMECONF",
        _ => "COMPLVL",
    };
    is_clean(&Wad::new().lump("D_A", *b"MThd").lump(name, input))
}

pub fn settings_seeds() -> Vec<Vec<u8>> {
    ["MAP01 // a\n1 D_A\n64 \"d_a\"", "# a\nmonkeys 1\nfriend_distance 2000\n", "mbf21\n"]
        .map(Vec::from)
        .into()
}

pub fn demo(input: &[u8]) -> bool {
    let mode = if input.len().is_multiple_of(2) { GameMode::Commercial } else { GameMode::Retail };
    let Ok(demo) = Demo::parse(input, mode) else { return false };
    if let Ok(written) = demo.to_bytes() {
        assert_eq!(Demo::parse(&written, mode), Ok(demo));
    }
    true
}

pub fn demo_seeds() -> Vec<Vec<u8>> {
    let written = |level| {
        let game = NewGame { map: Some("MAP01".into()), complevel: Some(level), ..NewGame::default() };
        Demo::new(game, vec![[Some(Cmd::default()), None, None, None]]).to_bytes().unwrap()
    };
    let footer =
        Wad::new().lump("CMDLINE", r#"-iwad "a.wad" -file "b.wad" -solo-net -complevel 4"#).to_bytes();
    vec![
        written(Complevel::Boom),
        written(Complevel::Mbf),
        written(Complevel::Mbf21),
        [written(Complevel::Vanilla), footer].concat(),
        b"\x6d\x02\x01\x01\0\0\0\0\0\x01\0\0\0\x32\0\xfe\x01\x19\xe8\0\x02\x80footer".into(),
        b"\x6f\x04\x01\x07\x02\x01\x01\x01\x01\x01\x01\0\0\x32\0\x10\xfe\x01\x19\xe8\0\0\x02\x80".into(),
        b"\xffPR+UM\0\x01\x01\0\x08UMAPINFOMAP01\0\0\0\x6d\x02\x01\x01\0\0\0\0\0\x01\0\0\0\x32\0\0\0".into(),
    ]
}
