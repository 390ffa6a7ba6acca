//! A game's identity, which every state carries. FROZEN: any change makes all saves and links foreign.
//!
//! It covers the rules, the lumps that win the merge and what the patches change. It is taken before
//! anything is checked, mended or trimmed, so those may improve. File names, archives, the split into
//! files and the spelling of a patch do not reach it.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::Xxh3;

use crate::Rules;
use crate::dehacked::{Patch, Text};
use crate::merge::Merged;
use crate::name::trimmed;
use crate::textures::Texture;

/// Each record is a tag and its fields, each field after its length, so no two games give the same stream.
struct Stream(Xxh3);

impl Stream {
    fn record(&mut self, tag: u8, fields: &[&[u8]]) {
        self.0.update(&[tag]);
        for field in fields {
            self.0.update(&(field.len() as u32).to_le_bytes());
            self.0.update(field);
        }
    }
}

pub(crate) fn of(rules: Rules, merged: &Merged, textures: &[Texture], patch: &Patch) -> [u8; 16] {
    let mut stream = Stream(Xxh3::new());
    stream.record(b'R', &[&[rules.mode as u8, rules.mission as u8, rules.version as u8]]);

    for (name, versions) in &merged.loose {
        // These count by their meaning, below.
        let parsed = matches!(trimmed(name), b"DEHACKED" | b"PNAMES" | b"TEXTURE1" | b"TEXTURE2");
        if let Some(newest) = versions.last().filter(|_| !parsed) {
            stream.record(b'L', &[name, newest.data]);
        }
    }
    let sprites: BTreeMap<_, _> = merged.sprites.iter().map(|sprite| (sprite.name, sprite.data)).collect();
    for (name, data) in sprites {
        stream.record(b'S', &[&name, data]);
    }
    for flat in &merged.flats {
        stream.record(b'F', &[&flat.name, flat.data]);
    }
    for texture in textures {
        stream.record(b'T', &[&texture.name, &texture.width.to_le_bytes(), &texture.height.to_le_bytes()]);
        for part in &texture.parts {
            stream.record(b'P', &[&part.patch, &part.x.to_le_bytes(), &part.y.to_le_bytes()]);
        }
    }
    for (name, map) in &merged.maps {
        stream.record(b'M', &[&[name.as_bytes()][..], &map.lumps].concat());
    }

    for (field, value) in &patch.numbers {
        stream.record(
            b'N',
            &[&[field.table as u8, field.slot], &field.index.to_le_bytes(), &value.to_le_bytes()],
        );
    }
    let texts: BTreeMap<_, _> = patch.texts.iter().map(|(key, text)| (key, text)).collect();
    for (key, text) in texts {
        let (tag, key) = match key {
            Text::Original(original) => (b'O', original),
            Text::Named(name) => (b'B', name),
        };
        stream.record(tag, &[key.as_bytes(), text.as_bytes()]);
    }
    for (cheat, letters) in &patch.cheats {
        stream.record(b'C', &[&[*cheat], letters.as_bytes()]);
    }
    stream.0.digest128().to_be_bytes()
}
