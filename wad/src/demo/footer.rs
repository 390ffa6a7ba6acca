//! What PrBoom+ and its heirs note after a demo's end: a WAD whose CMDLINE lump has the files and switches.

use crate::{Error, GameMode, GameVersion, directory, lump_name, refuse};

const MOST_NAMES: usize = 8;
const MOST_LETTERS: usize = 64;

/// Switches that the header or the commands already tell of, or that change no play.
const HARMLESS: &str = "-fast -respawn -nomonsters -nomo -deathmatch -altdeath -skill -warp -episode -longtics \
    -shorttics -turbo -stroller -record -nomusic -nosound -nosfx -noautoload -noload";
/// The address that vanilla's overrun of its list of crossed lines is emulated with.
const SPECHIT: [&str; 2] = ["29400216", "0x01c09c98"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footer {
    iwad: Option<String>,
    mods: Vec<String>,
    /// Each with the words that follow it.
    switches: Vec<(String, Vec<String>)>,
}

/// What a footer's switches make of a game.
#[derive(Default)]
pub(super) struct Switches {
    pub(super) version: Option<GameVersion>,
    pub(super) is_solo_net: bool,
}

impl Footer {
    /// `bytes` follow the end marker.
    pub(super) fn read(bytes: &[u8]) -> Self {
        let lumps = directory::read(bytes).unwrap_or_default();
        let line = lumps.iter().find(|lump| lump.name == lump_name("CMDLINE"));
        let line = String::from_utf8_lossy(line.map_or(&[], |lump| lump.data));
        let mut footer = Self::default();
        let mut flag = String::new();
        for (part, is_quoted) in line.split('"').zip([false, true].into_iter().cycle()) {
            let words =
                if is_quoted { vec![part] } else { part.split([' ', '\t', '\r', '\n', '\0']).collect() };
            for word in words.into_iter().filter(|word| !word.is_empty()) {
                let word: String = word.chars().filter(|it| !it.is_control()).take(MOST_LETTERS).collect();
                let is_flag = !is_quoted
                    && word.strip_prefix('-').is_some_and(|it| it.starts_with(char::is_alphabetic));
                if is_flag {
                    flag = word.to_ascii_lowercase();
                }
                match flag.as_str() {
                    "-iwad" | "-file" | "-merge" | "-deh" | "-bex" if is_flag => {}
                    "-iwad" => footer.iwad = Some(word),
                    "-file" | "-merge" | "-deh" | "-bex" if footer.mods.len() < MOST_NAMES => {
                        footer.mods.push(word)
                    }
                    "-file" | "-merge" | "-deh" | "-bex" => {}
                    _ if is_flag => footer.switches.push((flag.clone(), Vec::new())),
                    _ => {
                        footer.switches.last_mut().into_iter().for_each(|(_, words)| words.push(word.clone()))
                    }
                }
            }
        }
        footer
    }

    /// A footer with only this command line.
    pub(super) fn write(line: &str) -> Vec<u8> {
        let words = |numbers: [usize; 2]| numbers.into_iter().flat_map(|it| (it as u32).to_le_bytes());
        let mut bytes = Vec::from(*b"PWAD");
        bytes.extend(words([1, 12 + line.len()]).chain(line.bytes()));
        bytes.extend(words([12, line.len()]).chain(lump_name("CMDLINE")));
        bytes
    }

    /// Refuses a switch that changes play and cannot be followed. A later demo's header has the last word on its rules.
    pub(super) fn switches(&self, is_vanilla: bool) -> Result<Switches, Error> {
        let mut followed = Switches::default();
        if is_vanilla && matches!(self.iwad().and_then(family), Some("tnt" | "plutonia")) {
            followed.version = Some(GameVersion::Final);
        }
        let mut named = None;
        for (flag, words) in &self.switches {
            let value = words.join(" ").to_ascii_lowercase();
            match (flag.as_str(), value.as_str()) {
                ("-solo-net", _) => followed.is_solo_net = true,
                ("-complevel" | "-cl" | "-gameversion" | "-spechit" | "-set", _) if !is_vanilla => {}
                ("-complevel" | "-cl", "2") => followed.version = Some(GameVersion::V1_9),
                ("-complevel" | "-cl", "3") => followed.version = Some(GameVersion::Ultimate),
                ("-complevel" | "-cl", "4") => followed.version = Some(GameVersion::Final),
                ("-complevel" | "-cl", "vanilla") => {}
                ("-gameversion", name) if name.parse::<GameVersion>().is_ok() => named = name.parse().ok(),
                ("-spechit", address) if SPECHIT.contains(&address) => {}
                ("-set", setting) if is_emulated_overrun(setting) => {}
                (flag, _) if HARMLESS.split_whitespace().any(|it| it == flag) => {}
                _ => {
                    let switch = format!("{flag} {value}");
                    refuse!("it was recorded with {:.80}, which edgedoom cannot follow", switch.trim_end())
                }
            }
        }
        Ok(Switches { version: named.or(followed.version), ..followed })
    }

    /// The IWAD's file name, without any folder.
    pub fn iwad(&self) -> Option<&str> {
        self.iwad.as_deref()?.rsplit(['/', '\\']).next()
    }

    /// Such as `it was recorded with doom2.wad, maps.wad`.
    pub fn describe(&self) -> Option<String> {
        let names = Vec::from_iter(self.iwad.iter().chain(&self.mods).map(String::as_str));
        (!names.is_empty()).then(|| format!("it was recorded with {}", names.join(", ")))
    }

    /// Whether it names an IWAD whose maps are not those of the game of this title. People rename files, so of a
    /// name that is not well known it only counts whether it is Freedoom's.
    pub fn names_other_iwad(&self, title: &str) -> bool {
        let is_free = |name: &str| name.to_lowercase().starts_with("freed");
        let own = IWADS.iter().find(|(_, start)| title.starts_with(start)).map(|(names, _)| first(names));
        self.iwad().is_some_and(|iwad| match family(iwad) {
            Some(named) => Some(named) != own,
            None => is_free(iwad) != is_free(title),
        })
    }

    /// Whether it names a well-known IWAD whose maps are not even named as those of this `mode` are.
    pub(super) fn names_other_kind(&self, mode: GameMode) -> bool {
        let is_sequel = self.iwad().and_then(family).map(|named| !matches!(named, "doom" | "freedoom1"));
        is_sequel == Some(mode != GameMode::Commercial)
    }

    /// Whether it names other files than a game that has only its IWAD.
    pub(super) fn is_other_than(&self, title: &str) -> bool {
        !title.contains(" with ") && (self.names_other_iwad(title) || !self.mods.is_empty())
    }
}

/// Such as `overrun_spechit_emulate = 1`.
fn is_emulated_overrun(setting: &str) -> bool {
    let overrun = setting.strip_prefix("overrun_").and_then(|it| it.strip_suffix("_emulate = 1"));
    matches!(overrun, Some("spechit" | "reject" | "intercept" | "playeringame" | "donut" | "missedbackside"))
}

/// The file names of IWADs that have the same maps, and how the title of such a game starts.
const IWADS: [(&str, &str); 8] = [
    ("freedoom1", "Freedoom: Phase 1"),
    ("freedoom2", "Freedoom: Phase 2"),
    ("freedm", "FreeDM"),
    ("tnt", "Final DOOM: TNT"),
    ("plutonia", "Final DOOM: The Plutonia"),
    ("doom2 doom2f", "DOOM II"),
    ("doom doom1 doomu", "The Ultimate DOOM"),
    ("doom doom1 doomu", "DOOM"),
];

fn first(names: &'static str) -> &'static str {
    names.split(' ').next().unwrap_or(names)
}

fn family(file: &str) -> Option<&'static str> {
    let file = file.to_ascii_lowercase();
    let stem = file.strip_suffix(".wad").unwrap_or(&file);
    IWADS.iter().find(|(names, _)| names.split(' ').any(|name| name == stem)).map(|(names, _)| first(names))
}
