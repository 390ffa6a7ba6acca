//! The lumps that the engine and the page ask for by name. All others are left out of a bundle.

use std::collections::BTreeMap;

use crate::dehacked::Patch;
use crate::draft::Lumps;
use crate::merge::Merged;
use crate::picture::{self, BLANK};
use crate::warnings::Warnings;
use crate::{Error, GameMode, lump_name, refuse, vanilla};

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

const PALETTE_BYTES: usize = 14 * 768;
/// 32 light levels, invulnerability and black.
const COLORMAP_BYTES: usize = 34 * 256;
const GENMIDI_BYTES: usize = 8 + 175 * 36;

pub(crate) fn collect<'a>(
    merged: &Merged<'a>,
    mode: GameMode,
    patch: &Patch,
    warnings: &mut Warnings,
) -> Result<Lumps<'a>, Error> {
    let mut lumps = BTreeMap::new();
    let mut keep = |name: &str, usable: &dyn Fn(&[u8]) -> bool, fault| {
        let found = merged.newest(&lump_name(name), usable, fault, warnings);
        found.map(|data| lumps.insert(lump_name(name), data.into())).is_some()
    };
    let short = "lumps that are cut short are ignored";
    for (name, bytes) in [("PLAYPAL", PALETTE_BYTES), ("COLORMAP", COLORMAP_BYTES)] {
        if !keep(name, &|data| data.len() >= bytes, short) {
            refuse!("the {name} lump is cut short: it needs {bytes} bytes");
        }
    }
    keep("GENMIDI", &|data| data.len() >= GENMIDI_BYTES, short);
    for demo in 1..=4 {
        keep(patch.text(&format!("demo{demo}")), &|_| true, short);
    }
    for sound in vanilla::SOUNDS.split(' ') {
        let fault = "sounds that are not in DOOM's format (such as WAV or Ogg) are ignored";
        keep(
            &format!("DS{}", patch.text(sound)),
            &|data| data.len() <= 8 || data.starts_with(&[3, 0]),
            fault,
        );
    }
    let tunes = vanilla::map_names(mode).into_iter().filter_map(|map| vanilla::tune(&map));
    for tune in tunes.chain(vanilla::INTERLUDES.split(' ').map(String::from)) {
        let playable =
            |data: &[u8]| data.is_empty() || data.starts_with(b"MUS\x1a") || data.starts_with(b"MThd");
        keep(&format!("D_{}", patch.text(&tune)), &playable, "music that is neither MUS nor MIDI is ignored");
    }

    for original in picture_names(mode) {
        let mut find =
            |name: &str| merged.newest(&lump_name(name), picture::is_sound, picture::FAULT, warnings);
        let stand_in = STAND_INS.iter().find(|[page, _]| *page == original).map(|[_, other]| *other);
        let picture = find(&original).or_else(|| find(stand_in?)).unwrap_or(BLANK);
        let renamed = patch.text(&original);
        for (name, picture) in [(renamed, find(renamed).unwrap_or(picture)), (&original, picture)] {
            lumps.entry(lump_name(name)).or_insert_with(|| picture::cropped_to_screen(picture));
        }
    }
    Ok(lumps)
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
