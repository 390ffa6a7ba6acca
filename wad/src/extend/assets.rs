//! Puts in a bundle the pictures and tunes that its levels name.
//!
//! Pictures get new names there, so that the engine can never be sent to a lump of the wrong kind.

use std::borrow::Cow;
use std::collections::HashMap;

use super::lettering;
use crate::draft::Draft;
use crate::merge::Merged;
use crate::warnings::Warnings;
use crate::{audio, lump_name, picture};

const MISSING: &str =
    "pictures, skies and tunes that UMAPINFO or MUSINFO names are missing, so the usual ones are used";

pub(super) struct Assets<'a, 'b> {
    draft: &'b mut Draft<'a>,
    merged: &'b Merged<'a>,
    warnings: &'b mut Warnings,
    file: &'a str,
    /// The bundle's names for the pictures that it has been given.
    pictures: HashMap<String, Option<String>>,
}

impl<'a, 'b> Assets<'a, 'b> {
    pub(super) fn new(draft: &'b mut Draft<'a>, merged: &'b Merged<'a>, warnings: &'b mut Warnings) -> Self {
        Self { draft, merged, warnings, file: "", pictures: HashMap::new() }
    }

    /// Says which file to blame for what is missing.
    pub(super) fn named_by(&mut self, file: &'a str) -> &mut Self {
        self.file = file;
        self
    }

    fn or_warn(&mut self, found: Option<String>, name: &str) -> Option<String> {
        if found.is_none() {
            self.warnings.add(self.file, MISSING, name.escape_debug());
        }
        found
    }

    /// Stores a lump under a name that no other has.
    pub(super) fn store(&mut self, prefix: &str, data: Cow<'a, [u8]>) -> String {
        let is_free = |name: &String| {
            let name = lump_name(name);
            !self.draft.lumps.contains_key(&name) && self.draft.flats.iter().all(|flat| flat.0 != name)
        };
        let mut names = (self.draft.lumps.len()..).map(|number| format!("{prefix}{number}"));
        let name = names.find(is_free).expect("there are more numbers than lumps");
        self.draft.lumps.insert(lump_name(&name), data);
        name
    }

    fn find_picture(&mut self, name: &str) -> Option<Cow<'a, [u8]>> {
        let found = self.merged.newest(&lump_name(name), picture::is_sound, picture::FAULT, self.warnings);
        found.map(picture::cropped_to_screen)
    }

    fn stored_picture(&mut self, name: &str) -> Option<String> {
        if !self.pictures.contains_key(name) {
            let stored = self.find_picture(name).map(|data| self.store("~", data));
            self.pictures.insert(name.into(), stored);
        }
        self.pictures[name].clone()
    }

    pub(super) fn picture(&mut self, name: &str) -> Option<String> {
        let found = self.stored_picture(name);
        self.or_warn(found, name)
    }

    /// A picture, or if there is none of that name, one of some words in the game's font.
    pub(super) fn picture_or_words(&mut self, name: &str, words: &str) -> String {
        let found = if name.is_empty() { None } else { self.stored_picture(name) };
        found.unwrap_or_else(|| self.store("~", lettering::picture_of(words, &self.draft.lumps).into()))
    }

    /// For pictures that the engine asks for by name, and that only the other game usually has.
    pub(super) fn keep_pictures(&mut self, names: &str) {
        for name in names.split(' ') {
            if let Some(data) = self.find_picture(name) {
                self.draft.lumps.entry(lump_name(name)).or_insert(data);
            }
        }
    }

    pub(super) fn flat(&mut self, name: &str) -> Option<String> {
        let data = self.draft.flats.iter().rfind(|flat| flat.0 == lump_name(name))?.1.clone();
        Some(self.store("~", data))
    }

    pub(super) fn texture(&mut self, name: String) -> Option<String> {
        let exists = self.draft.textures.iter().any(|texture| texture.name == lump_name(&name));
        self.or_warn(exists.then(|| name.clone()), &name)
    }

    /// A tune keeps its name if that is one which a reply can give.
    pub(super) fn tune(&mut self, name: &str) -> Option<String> {
        let found = self.merged.newest(&lump_name(name), audio::is_music, audio::MUSIC_FAULT, self.warnings);
        let is_plain = name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
        let stored = found.map(|data| {
            if name.len() > 2 && name.starts_with("D_") && is_plain {
                self.draft.lumps.insert(lump_name(name), data.into());
                return name.into();
            }
            self.store("D_U", data.into())
        });
        self.or_warn(stored.map(|name| name[2..].to_ascii_lowercase()), name)
    }
}
