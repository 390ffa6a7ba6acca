//! The game's levels and episodes: those that UMAPINFO describes, and those past vanilla's last.

use std::collections::BTreeMap;

use super::assets::Assets;
use super::keys::{Entry, MenuItem, NO_SUCH_MAP, TOO_MANY, place_of};
use super::syntax;
use crate::captions::{Caption, Captions};
use crate::draft::Draft;
use crate::extensions::{Ending, Episode, LevelInfo, MAX_EPISODES};
use crate::merge::Merged;
use crate::needs::Needs;
use crate::warnings::Warnings;
use crate::{Error, GameMode, Place, dehacked, lump_name, refuse, vanilla};

/// For all of a game's UMAPINFO lumps together.
const MAX_BYTES: usize = 1 << 20;

/// The keys that decide where a game goes.
const STEERING: &str = "next nextsecret endgame endbunny endcast endpic";

/// Each entry, and the file that it is from.
type Entries<'a> = BTreeMap<Place, (&'a str, Entry)>;

pub(super) fn add<'a>(draft: &mut Draft<'a>, merged: &Merged<'a>, warnings: &mut Warnings) -> Captions {
    let mode = draft.rules.mode;
    let usual = usual_menu(mode);
    let mut menu = usual_menu(mode);
    let mut entries = read(merged, mode, &mut menu, warnings);
    for (&(episode, number), (_, Entry { info, .. })) in &mut entries {
        let is_last = if mode == GameMode::Commercial { number == 30 } else { episode <= 4 && number == 8 };
        let goes_on = info.next[0].is_none() && info.ending.is_none() && !is_last;
        let exists = |&next: &u8| merged.maps.contains_key(&vanilla::map_name(mode, (episode, next)));
        info.following_map = number.checked_add(1).filter(|next| goes_on && exists(next));
    }
    let is_usual = |menu: &[MenuItem]| {
        menu.iter().map(|it| (it.start, &it.picture)).eq(usual.iter().map(|it| (it.start, &it.picture)))
    };
    let has_own_menu = !is_usual(&menu);

    let places = merged.maps.iter().filter_map(|(name, map)| Some((place_of(name, mode)?, name, map)));
    for (place @ (episode, number), name, map) in
        places.filter(|(place, ..)| !vanilla::is_built_in(mode, *place))
    {
        let info = &mut entries.entry(place).or_insert_with(|| (map.marker.file, entry_at(place))).1.info;
        // These are the names that other ports look for.
        let lump = |name: String| merged.loose.contains_key(&lump_name(&name)).then_some(name);
        info.tune = info.tune.take().or_else(|| lump(format!("D_{name}")));
        let sky = format!("SKY{episode}");
        if episode > 4 && draft.textures.iter().any(|texture| texture.name == lump_name(&sky)) {
            info.sky.get_or_insert(sky);
        }
        if number == 1 && !has_own_menu && menu.len() < MAX_EPISODES {
            let picture = lump(format!("M_EPI{episode}")).unwrap_or_default();
            menu.push(MenuItem { start: place, picture, name: format!("Episode {episode}"), key: 0 });
        }
    }

    warn_of_dead_ends(&entries, merged, mode, warnings);

    // What an IWAD says of a map is not true of the one that replaces it.
    let own = entries.iter().filter(|(_, (file, _))| Some(*file) != merged.files.first().copied());
    let caption = |entry: &Entry| Caption { name: entry.name.clone(), author: entry.author.clone() };
    let captions = own.map(|(&place, (_, entry))| (place, caption(entry))).collect();

    let mut assets = Assets::new(draft, merged, warnings);
    let levels =
        entries.into_values().map(|(file, entry)| resolve(entry, mode, assets.named_by(file))).collect();
    let episodes = (!menu.is_empty() && !is_usual(&menu)).then(|| {
        let episode = |MenuItem { start, picture, name, key }| {
            let name = if name.is_empty() { vanilla::map_name(mode, start) } else { name };
            Episode { start, picture: assets.picture_or_words(&picture, &name), key }
        };
        menu.into_iter().map(episode).collect()
    });
    (draft.extensions.levels, draft.extensions.episodes) = (levels, episodes);
    captions
}

pub(super) fn needs(merged: &Merged, mode: GameMode) -> Needs {
    let mut needs = Needs::default();
    for (place, (file, entry)) in read(merged, mode, &mut Vec::new(), &mut Warnings::default()) {
        let map = vanilla::map_name(mode, place);
        entry
            .needs
            .inspect(|&level| needs.note(level, format_args!("{file}: {map} has a later boss action")));
    }
    needs
}

/// An entry for a map that the game lacks does no harm, but an exit to one is most likely a slip.
fn warn_of_dead_ends(entries: &Entries, merged: &Merged, mode: GameMode, warnings: &mut Warnings) {
    let name = |place: Place| vanilla::map_name(mode, place);
    let exists = |place: Place| merged.maps.contains_key(&name(place));
    for (&from, (file, entry)) in entries.iter().filter(|(place, _)| exists(**place)) {
        for to in entry.info.next.into_iter().flatten().filter(|&to| !exists(to)) {
            let fault = "UMAPINFO's exits to maps that the game lacks return to the title";
            warnings.add(file, fault, format_args!("{} to {}", name(from), name(to)));
        }
    }
}

fn entry_at(place: Place) -> Entry {
    Entry { info: LevelInfo { place, ..LevelInfo::default() }, ..Entry::default() }
}

fn usual_menu(mode: GameMode) -> Vec<MenuItem> {
    let count = match mode {
        GameMode::Commercial => 0,
        GameMode::Shareware => 1,
        GameMode::Registered => 3,
        GameMode::Retail => 4,
    };
    let item = |(number, &key)| MenuItem {
        start: (number, 1),
        picture: format!("M_EPI{number}"),
        name: format!("Episode {number}"),
        key,
    };
    (1..=count).zip(b"ktit").map(item).collect()
}

/// A later entry for a map replaces an earlier one.
fn read<'a>(
    merged: &Merged<'a>,
    mode: GameMode,
    menu: &mut Vec<MenuItem>,
    warnings: &mut Warnings,
) -> Entries<'a> {
    let mut entries = Entries::new();
    let mut room = MAX_BYTES;
    for lump in merged.versions(&lump_name("UMAPINFO")) {
        let blocks = parse(lump.data, &mut room).unwrap_or_else(|error| {
            warnings.lose(lump.file, "the UMAPINFO lump cannot be used", error);
            Vec::new()
        });
        for block in blocks {
            let Some(place) = place_of(&block.map, mode) else {
                warnings.add(
                    lump.file,
                    NO_SUCH_MAP,
                    format_args!("{:.16}", block.map.escape_debug().to_string()),
                );
                continue;
            };
            let mut entry = entry_at(place);
            for setting in &block.settings {
                let Err(fault) = entry.set(setting, mode, menu) else { continue };
                let case = format!("line {} {:.32}", setting.line, setting.key);
                // An entry for a map that the game lacks is never used.
                let is_used = merged.maps.contains_key(&vanilla::map_name(mode, place));
                if is_used && (fault == TOO_MANY || STEERING.split(' ').any(|key| key == setting.key)) {
                    warnings.lose(lump.file, fault, case);
                } else {
                    warnings.add(lump.file, fault, case);
                }
            }
            entries.insert(place, (lump.file, entry));
        }
    }
    entries
}

fn parse(bytes: &[u8], room: &mut usize) -> Result<Vec<syntax::Block>, Error> {
    let Some(left) = room.checked_sub(bytes.len()) else {
        refuse!("the game's UMAPINFO lumps take more than {} MiB", MAX_BYTES >> 20)
    };
    *room = left;
    let Ok(text) = dehacked::decode(bytes) else { refuse!("it is not text") };
    syntax::parse(&text)
}

/// Fills in the specification's defaults, and swaps each lump's name for the one that it has in the bundle.
fn resolve(Entry { mut info, name, label, .. }: Entry, mode: GameMode, assets: &mut Assets) -> LevelInfo {
    let map = vanilla::map_name(mode, info.place);
    info.title = name.as_ref().map(|name| match label.as_deref().unwrap_or(&map) {
        "" => name.clone(),
        label => format!("{label}: {name}"),
    });
    info.name_picture = match (info.name_picture, name) {
        (None, None) if vanilla::is_built_in(mode, info.place) => None,
        (None, None) => Some(assets.picture_or_words(&vanilla::name_picture(mode, info.place), &map)),
        (picture, name) => Some(assets.picture_or_words(&picture.unwrap_or_default(), &name.unwrap_or(map))),
    };
    info.next[1] = info.next[1].or(info.next[0]);
    info.sky = info.sky.and_then(|name| assets.texture(name));
    info.story_flat = info.story_picture.as_ref().and_then(|name| assets.flat(name));
    info.story_picture.take_if(|_| info.story_flat.is_some());
    for picture in
        [&mut info.exit_picture, &mut info.enter_picture, &mut info.story_picture, &mut info.end_picture]
    {
        *picture = picture.as_ref().and_then(|name| assets.picture(name));
    }
    for tune in [&mut info.tune, &mut info.story_tune] {
        *tune = tune.as_ref().and_then(|name| assets.tune(name));
    }
    match info.ending {
        Some(Ending::Picture) if info.end_picture.is_none() => info.ending = Some(Ending::Usual),
        Some(Ending::Bunny) => assets.keep_pictures("PFUB1 PFUB2 END0 END1 END2 END3 END4 END5 END6"),
        Some(Ending::Cast) => assets.keep_pictures("BOSSBACK"),
        _ => {}
    }
    info
}
