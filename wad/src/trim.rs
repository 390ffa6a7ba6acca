//! Leaves out what no map uses. Textures and flats keep their numbers, by which states name them.

use std::collections::HashSet;

use crate::dehacked::Table;
use crate::demo::Demo;
use crate::draft::Draft;
use crate::extensions::{Ending, LevelInfo};
use crate::map::{Level, Uses};
use crate::merge::FLAT_BYTES;
use crate::name::{Name, trimmed};
use crate::{Bundle, Error, episode_and_map, lump_name, picture, refuse, vanilla};

pub(crate) static BLANK_FLAT: [u8; FLAT_BYTES] = [0; FLAT_BYTES];

/// Kinds of thing, and the sprites and sounds that nothing else has.
const MONSTERS: [(&[i16], &str, &str); 17] = [
    (&[3004, 18], "POSS", ""),
    (&[9, 19], "SPOS", ""),
    (&[65], "CPOS", ""),
    (&[84], "SSWV", "sssit ssdth"),
    (&[3001, 20], "TROO", "bgsit1 bgsit2 bgact bgdth1 bgdth2"),
    (&[3002, 58, 21], "SARG", "sgtsit sgtatk sgtdth"),
    (&[3005, 22], "HEAD", "cacsit cacdth"),
    (&[3006, 71, 23], "SKUL", "sklatk"),
    (&[71], "PAIN", "pesit pepain pedth"),
    (&[3003], "BOSS", "brssit brsdth"),
    (&[69], "BOS2", "kntsit kntdth"),
    (&[66], "SKEL FATB FBXP", "skesit skeact skeatk skeswg skepch skedth"),
    (&[67], "FATT MANF", "mansit manatk mnpain mandth"),
    (&[68], "BSPI APLS APBX", "bspsit bspwlk bspdth"),
    (&[64], "VILE", "vilsit vilatk vipain vildth flame flamst"),
    (&[7], "SPID", "spisit spidth"),
    (&[16], "CYBR", "cybsit cybdth hoof"),
];
/// The last boss's spawner, which makes nearly every monster.
const SPAWNER: i16 = 89;

impl<'a> Bundle<'a> {
    /// The bytes of a bundle of the same game, with only these maps and what they use.
    pub fn only_maps(&self, names: &[impl AsRef<str>]) -> Result<Vec<u8>, Error> {
        let mut draft = self.draft_of(names)?;
        let is_kept = |name: &String| draft.maps.iter().any(|(kept, _)| kept == name);
        draft.entrance.own.retain(|map| is_kept(&map.name));
        draft.entrance.chosen.take_if(|map| !is_kept(map));
        draft.into_bytes()
    }

    /// The bytes of the same game, which begin with all that it takes to show the map where a new game begins.
    /// The engine needs no sound or tune, so those come later.
    pub fn with_opening(&self) -> Result<Vec<u8>, Error> {
        let mut draft = self.draft_of(&[self.heading().map])?;
        // A patch or UMAPINFO may give a picture such a name too.
        draft.lumps.retain(|name, data| !matches!(name, [b'D', b'S' | b'_', ..]) || picture::is_sound(data));
        Ok(self.to_bytes_after(&Bundle::parse(&draft.into_bytes()?)?))
    }

    fn draft_of(&self, names: &[impl AsRef<str>]) -> Result<Draft<'a>, Error> {
        let (Some(first), Some(last), Some(mut draft)) =
            (self.maps.first(), self.maps.last(), Draft::from_bundle(self))
        else {
            refuse!("the bundle of game data is damaged")
        };
        let mut uses = Uses::default();
        let mut kept = HashSet::new();
        for name in names {
            let Some(map) = self.map(name.as_ref().trim()) else {
                refuse!(
                    "the game has no map {:?}: its maps are {} to {}",
                    name.as_ref(),
                    first.name,
                    last.name
                )
            };
            Level(map.inflate()?).note_uses(&mut uses);
            kept.insert(&map.name);
        }
        if kept.is_empty() {
            refuse!("name at least one map to keep, such as {}", first.name);
        }
        draft.maps.retain(|(name, _)| kept.contains(name));
        draft.trim_scenery(&uses);
        draft.trim_monsters(&uses);
        draft.trim_to_maps();
        Ok(draft)
    }
}

impl Draft<'_> {
    pub(crate) fn trim_scenery(&mut self, uses: &Uses) {
        // A patch can rename anything that the engine asks for: a sky, a switch, the flat behind the story.
        let mut always: HashSet<_> = self.patch.texts.iter().map(|(_, text)| lump_name(text)).collect();
        always.extend(vanilla::NAMED_FLATS.split(' ').chain(["SKY1", "SKY2", "SKY3", "SKY4"]).map(lump_name));

        always.extend(self.levels().filter_map(|level| level.sky.as_ref()).map(lump_name));

        let names: Vec<_> = self.textures.iter().map(|texture| texture.name).collect();
        let switches =
            self.extensions.switches.iter().flatten().map(|pair| pair.map(|at| names[usize::from(at)]));
        always.extend(switches.filter(|pair| pair.iter().any(|name| uses.textures.contains(name))).flatten());
        let wanted = |name: &Name| {
            always.contains(name) || uses.textures.contains(name) || uses.textures.contains(&thrown(name))
        };
        let keep = self.with_animations(&names, true, wanted);
        self.textures.iter_mut().zip(keep).filter(|(_, keep)| !keep).for_each(|(texture, _)| texture.blank());

        let names: Vec<_> = self.flats.iter().map(|flat| flat.0).collect();
        let wanted = |name: &Name| always.contains(name) || uses.flats.contains(name);
        let keep = self.with_animations(&names, false, wanted);
        for (flat, _) in self.flats.iter_mut().zip(keep).filter(|(_, keep)| !keep) {
            flat.1 = BLANK_FLAT.as_slice().into();
        }
    }

    /// For each of `names`, whether it is `wanted` or shares an animation with one that is.
    fn with_animations(
        &self,
        names: &[Name],
        are_textures: bool,
        wanted: impl Fn(&Name) -> bool,
    ) -> Vec<bool> {
        let usual = if are_textures { &vanilla::ANIMATED_TEXTURES[..] } else { &vanilla::ANIMATED_FLATS };
        let usual = usual.iter().filter_map(|ends| {
            let [first, last] =
                ends.map(|end| names.iter().position(|name| *name == lump_name(self.patch.text(end))));
            Some(first?..last? + 1)
        });
        let own = self.extensions.animations.iter().flatten().filter(|it| it.is_texture == are_textures);
        let own = own.map(|it| usize::from(it.first)..usize::from(it.first) + usize::from(it.frames));
        let mut keep: Vec<_> = names.iter().map(wanted).collect();
        for frames in usual.chain(own) {
            if let Some(frames) = keep.get_mut(frames).filter(|frames| frames.contains(&true)) {
                frames.fill(true);
            }
        }
        keep
    }

    /// What is said of the maps that are kept.
    fn levels(&self) -> impl Iterator<Item = &LevelInfo> {
        let is_kept = |place| self.maps.iter().any(|(name, _)| episode_and_map(name) == Some(place));
        self.extensions.levels.iter().filter(move |level| is_kept(level.place))
    }

    fn trim_monsters(&mut self, uses: &Uses) {
        // Brightening a frame or changing its length, as Freedoom does, lends nothing to another monster.
        let remade = !(self.later.actions.is_empty() && self.later.helper.is_none())
            || self.later.numbers.keys().any(|field| match field.table {
                Table::Frame => !matches!(field.slot, 1 | 2),
                table => matches!(table, Table::Thing | Table::Weapon),
            });
        let cast_call = self.maps.iter().any(|(name, _)| name == "MAP30")
            || self.levels().any(|level| matches!(level.ending, Some(Ending::Usual | Ending::Cast)));
        if remade || cast_call || self.patch.renames() || uses.things.contains(&SPAWNER) {
            return;
        }
        for (kinds, sprites, sounds) in MONSTERS {
            if kinds.iter().any(|kind| uses.things.contains(kind)) {
                continue;
            }
            for (name, data) in &mut self.sprites {
                if sprites.split(' ').any(|sprite| name.starts_with(sprite.as_bytes())) {
                    *data = picture::BLANK.into();
                }
            }
            for sound in sounds.split_whitespace() {
                self.lumps.remove(&lump_name(format!("DS{sound}")));
            }
        }
    }

    /// Drops the tunes and demos of maps that are gone, and the pages of episodes that are.
    fn trim_to_maps(&mut self) {
        let kept: Vec<_> = self.maps.iter().map(|(name, _)| name.as_str()).collect();
        let tunes = kept.iter().filter_map(|map| vanilla::tune(map));
        let tunes = tunes.chain(vanilla::INTERLUDES.split(' ').map(String::from));
        let mut tunes: Vec<_> =
            tunes.map(|tune| lump_name(format!("D_{}", self.patch.text(&tune)))).collect();
        let own = self.levels().flat_map(|level| [&level.tune, &level.story_tune]).flatten();
        let is_kept = |place| kept.iter().any(|map| episode_and_map(map) == Some(place));
        let changes = self.extensions.tunes.iter().filter(|(place, ..)| is_kept(*place));
        tunes.extend(own.chain(changes.map(|(.., tune)| tune)).map(|tune| lump_name(format!("D_{tune}"))));
        self.lumps.retain(|name, data| match trimmed(name) {
            [b'D', b'_', ..] => tunes.contains(name),
            [b'D', b'E', b'M', b'O', ..] => Demo::of_title(data, self.rules.mode)
                .is_some_and(|demo| demo.game.map.is_some_and(|map| kept.contains(&map.as_str()))),
            _ => true,
        });
        for (episode, pages) in (1..).zip(["WIMAP0", "WIMAP1 VICTORY2", "WIMAP2", "ENDPIC"]) {
            if kept.iter().all(|map| episode_and_map(map).is_some_and(|(own, _)| own != episode)) {
                for page in pages.split(' ') {
                    self.lumps.entry(lump_name(page)).and_modify(|data| *data = picture::BLANK.into());
                }
            }
        }
    }
}

/// The other state of a switch: `SW2COMP` for `SW1COMP`, and back.
fn thrown(name: &Name) -> Name {
    match *name {
        [b'S', b'W', state @ (b'1' | b'2'), a, b, c, d, e] => [b'S', b'W', state ^ 3, a, b, c, d, e],
        other => other,
    }
}
