//! What a PWAD's maps are called, and who made them.

use std::collections::BTreeMap;

use crate::bundle::OwnMap;
use crate::dehacked::Text;
use crate::merge::Merged;
use crate::{Place, episode_and_map};

/// The most letters in a title or an author.
pub const MAX_CAPTION_LETTERS: usize = 100;

/// What UMAPINFO says of a map.
#[derive(Default)]
pub(crate) struct Caption {
    pub(crate) name: Option<String>,
    pub(crate) author: Option<String>,
}

pub(crate) type Captions = BTreeMap<Place, Caption>;

/// A map's title is UMAPINFO's, else that among the patches' `texts`, else its file's name.
pub(crate) fn own_maps<'a>(
    merged: &Merged,
    playable: impl Iterator<Item = &'a String>,
    mut captions: Captions,
    texts: &[(Text, String)],
) -> Vec<OwnMap> {
    let describe = |name: &String| {
        let file = merged.maps[name].marker.file;
        let place = episode_and_map(name).unwrap_or_default();
        let caption = captions.remove(&place).unwrap_or_default();
        let patched = texts.iter().rfind(|(key, _)| is_title_of(key, name, place));
        let titles = [caption.name.as_deref(), patched.map(|(_, text)| unlabelled(text)), Some(stem(file))];
        OwnMap {
            name: name.clone(),
            title: titles.into_iter().flatten().find_map(tidy).unwrap_or(name.clone()),
            author: caption.author.as_deref().and_then(tidy),
        }
    };
    playable.filter(|name| merged.maps[*name].marker.layer > 0).map(describe).collect()
}

/// Whether this string is the one that the automap shows for the map.
fn is_title_of(key: &Text, map: &str, (_, number): Place) -> bool {
    let (suffix, label) = match map.starts_with("MAP") {
        true => (number.to_string(), format!("level {number}:")),
        false => (map.into(), format!("{map}:")),
    };
    match key {
        Text::Named(name) => {
            ["HUSTR_", "PHUSTR_", "THUSTR_"].iter().any(|it| name.strip_prefix(it) == Some(&suffix))
        }
        Text::Original(words) => words.starts_with(&label),
    }
}

/// Without `MAP05:` or `level 5:`.
fn unlabelled(title: &str) -> &str {
    let is_label = |label: &str| {
        let label = label.trim().to_ascii_uppercase();
        let number = ["LEVEL", "MAP"].iter().find_map(|word| label.strip_prefix(word)).unwrap_or(&label);
        episode_and_map(&label).is_some() || number.trim().parse::<u8>().is_ok()
    };
    title.split_once(':').filter(|(label, _)| is_label(label)).map_or(title, |(_, name)| name)
}

/// Anyone may read it, so it shows no folder.
fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    name.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("wad")).map_or(name, |(stem, _)| stem)
}

/// On one line and within the limit, if anything is left of it.
fn tidy(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line: String = Vec::from_iter(words).join(" ").chars().take(MAX_CAPTION_LETTERS).collect();
    (!line.is_empty()).then(|| line.trim_end().into())
}
