//! The lumps that the engine and the page ask for by name. All others are left out of a bundle.

use std::collections::{BTreeMap, BTreeSet};

use crate::dehacked::{Later, Patch, Text};
use crate::draft::Lumps;
use crate::merge::Merged;
use crate::picture::{self, BLANK};
use crate::textures::RESERVED;
use crate::warnings::Warnings;
use crate::{Error, GameMode, audio, lump_name, refuse, vanilla};

/// `#` stands for each digit.
const PICTURES: &str = "TITLEPIC CREDIT HELP HELP1 HELP2 INTERPIC AMMNUM# BRDR_B BRDR_BL BRDR_BR BRDR_L BRDR_R \
    BRDR_T BRDR_TL BRDR_TR STBAR STARMS STTMINUS STTPRCNT STTNUM# STYSNUM# STGNUM# STKEYS# STFB# STPB# STFDEAD0 \
    STFGOD0 STFEVL# STFKILL# STFOUCH# STFST#0 STFST#1 STFST#2 STFTL#0 STFTR#0 STCFN03# STCFN04# STCFN05# \
    STCFN06# STCFN07# STCFN08# STCFN09# M_DETAIL M_DOOM M_ENDGAM M_EPI# M_EPISOD M_GDHIGH M_GDLOW M_HURT \
    M_JKILL M_LOADG M_LSCNTR M_LSLEFT M_LSRGHT M_MESSG M_MSENS M_MSGOFF M_MSGON M_MUSVOL M_NEWG M_NGAME \
    M_NMARE M_OPTION M_OPTTTL M_PAUSE M_QUITG M_RDTHIS M_ROUGH M_SAVEG M_SCRNSZ M_SFXVOL M_SKILL M_SKULL1 \
    M_SKULL2 M_SVOL M_THERML M_THERMM M_THERMO M_THERMR M_ULTRA WIBP# WICOLON WIENTER WIF WIFRGS WIKILRS \
    WIMINUS WIMSTT WINUM# WIOSTI WIOSTK WIOSTS WIPAR WIPCNT WISCRT2 WISUCKS WITIME WIVCTMS";
const COMMERCIAL_PICTURES: &str = "BOSSBACK CWILV0# CWILV1# CWILV2# CWILV30 CWILV31";
const EPISODE_PICTURES: &str = "VICTORY2 ENDPIC PFUB1 PFUB2 END# WIMAP# WILV0# WILV1# WILV2# WILV3# WISPLAT \
    WIURH0 WIURH1";

/// Pages that some IWADs lack, and what shows instead.
const STAND_INS: [[&str; 2]; 5] = [
    ["TITLEPIC", "INTERPIC"],
    ["HELP2", "CREDIT"],
    ["CREDIT", "HELP2"],
    ["HELP1", "HELP"],
    ["HELP", "HELP1"],
];

/// Lumps that are neither pictures nor sounds: the least size of each, and whether a game needs it.
const PLAIN: [(&str, usize, bool); 7] = [
    ("PLAYPAL", 14 * 768, true),
    ("COLORMAP", 34 * 256, true),
    ("GENMIDI", 8 + 175 * 36, false),
    ("demo1", 0, false),
    ("demo2", 0, false),
    ("demo3", 0, false),
    ("demo4", 0, false),
];

/// What a bundle writes anew, whatever the WADs called it.
const STRUCTURE: [&str; 7] = ["PNAMES", "TEXTURE1", "TEXTURE2", "S_START", "S_END", "F_START", "F_END"];

/// A lump that a patch renames is stored under its old name and the renaming leaves the `patch`, so that the
/// engine can never be sent to a lump of the wrong kind.
pub(crate) fn collect<'a>(
    merged: &Merged<'a>,
    mode: GameMode,
    patch: &mut Patch,
    later: &Later,
    warnings: &mut Warnings,
) -> Result<Lumps<'a>, Error> {
    let mut lumps = BTreeMap::new();
    let mut find = |name: &str, usable: &dyn Fn(&[u8]) -> bool, fault| {
        merged.newest(&lump_name(name), usable, fault, warnings)
    };

    let sounds = vanilla::SOUNDS.split(' ').map(|sound| patch.text(sound).into());
    for sound in sounds.chain(later.sound_names()) {
        let name = format!("DS{sound}");
        let found = find(&name, &audio::is_sound, audio::SOUND_FAULT);
        lumps.extend(found.map(|data| (lump_name(name), data.into())));
    }
    let tunes: BTreeSet<_> = vanilla::map_names(mode).iter().filter_map(|map| vanilla::tune(map)).collect();
    for tune in tunes.into_iter().chain(vanilla::INTERLUDES.split(' ').map(String::from)) {
        let name = format!("D_{}", patch.text(&tune));
        let found = find(&name, &audio::is_music, audio::MUSIC_FAULT);
        lumps.extend(found.map(|data| (lump_name(name), data.into())));
    }

    let mut resolve = |name: &str, usable: &dyn Fn(&[u8]) -> bool, fault| {
        let renamed = patch.take_text(name).and_then(|renamed| find(&renamed, usable, fault));
        renamed.or_else(|| find(name, usable, fault))
    };
    for (name, bytes, needed) in PLAIN {
        match resolve(name, &|data| data.len() >= bytes, "lumps that are cut short are ignored") {
            Some(data) => drop(lumps.insert(lump_name(name), data.into())),
            None if needed => refuse!("the {name} lump is cut short: it needs {bytes} bytes"),
            None => {}
        }
    }
    for name in picture_names(mode) {
        // The view's border is the one picture that the engine names in lower case.
        let name = if name.starts_with("BRDR") { name.to_ascii_lowercase() } else { name };
        let stand_in = STAND_INS.iter().find(|[page, _]| *page == name).map(|[_, other]| lump_name(other));
        let stand_in =
            || Some(merged.versions(&stand_in?).last()?.data).filter(|data| picture::is_sound(data));
        let picture = resolve(&name, &picture::is_sound, picture::FAULT).or_else(stand_in).unwrap_or(BLANK);
        lumps.insert(lump_name(name), picture::cropped_to_screen(picture));
    }

    patch.texts.retain(|(key, text)| {
        let name = lump_name(text);
        let taken =
            lumps.contains_key(&name) || STRUCTURE.map(lump_name).contains(&name) || name[0] == RESERVED;
        let safe = !misleads(key, taken);
        if !safe {
            warnings.add("DeHackEd", "these new names of lumps are ignored", format_args!("{text:?}"));
        }
        safe
    });
    Ok(lumps)
}

/// Whether replacing this string could send the engine to a lump of the wrong kind. `taken` says that its
/// replacement names a lump that is no flat.
fn misleads(key: &Text, taken: bool) -> bool {
    match key {
        Text::Named(name) => taken && name.starts_with("BGFLAT"),
        Text::Original(original) => {
            let numbered_lumps = original.contains('%') && !original.contains([' ', '\n']);
            let flat = vanilla::NAMED_FLATS.split(' ').any(|flat| flat == original);
            numbered_lumps || STRUCTURE.contains(&original.as_str()) || (flat && taken)
        }
    }
}

fn picture_names(mode: GameMode) -> Vec<String> {
    let own = if mode == GameMode::Commercial { COMMERCIAL_PICTURES } else { EPISODE_PICTURES };
    let mut names = Vec::new();
    for pattern in PICTURES.split(' ').chain(own.split(' ')) {
        let digits = if pattern.contains('#') { 0..10 } else { 0..1 };
        names.extend(digits.map(|digit| pattern.replace('#', &digit.to_string())));
    }
    if mode != GameMode::Commercial {
        // The animations on each episode's map have up to three frames.
        for (episode, animations) in [10, 9, 6].into_iter().enumerate() {
            names.extend((0..animations * 3).map(|at| format!("WIA{episode}{:02}{:02}", at / 3, at % 3)));
        }
    }
    names
}
