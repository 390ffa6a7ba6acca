//! Leaves out what no map uses. Textures and flats keep their numbers, by which states name them.

use std::collections::HashSet;

use crate::dehacked::Table;
use crate::demo::{Demo, episode_and_map};
use crate::draft::Draft;
use crate::map::{Level, Uses};
use crate::merge::FLAT_BYTES;
use crate::name::{Name, trimmed};
use crate::{Bundle, Error, lump_name, picture, refuse, vanilla};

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

impl Bundle<'_> {
    /// The bytes of a bundle of the same game, with only these maps and what they use.
    pub fn only_maps(&self, names: &[impl AsRef<str>]) -> Result<Vec<u8>, Error> {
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
            Level::new(map.unpack()?).note_uses(&mut uses);
            kept.insert(&map.name);
        }
        if kept.is_empty() {
            refuse!("name at least one map to keep, such as {}", first.name);
        }
        draft.maps.retain(|(name, _)| kept.contains(name));
        draft.trim_scenery(&uses);
        draft.trim_monsters(&uses);
        draft.trim_to_maps();
        draft.into_bytes()
    }
}

impl Draft<'_> {
    pub(crate) fn trim_scenery(&mut self, uses: &Uses) {
        // A patch can rename anything that the engine asks for: a sky, a switch, the flat behind the story.
        let mut always: HashSet<_> = self.patch.texts.iter().map(|(_, text)| lump_name(text)).collect();
        always.extend(vanilla::NAMED_FLATS.split(' ').chain(["SKY1", "SKY2", "SKY3", "SKY4"]).map(lump_name));

        let names: Vec<_> = self.textures.iter().map(|texture| texture.name).collect();
        let wanted = |name: &Name| {
            always.contains(name) || uses.textures.contains(name) || uses.textures.contains(&thrown(name))
        };
        let keep = self.with_animations(&names, &vanilla::ANIMATED_TEXTURES, wanted);
        self.textures.iter_mut().zip(keep).filter(|(_, keep)| !keep).for_each(|(texture, _)| texture.blank());

        let names: Vec<_> = self.flats.iter().map(|flat| flat.0).collect();
        let wanted = |name: &Name| always.contains(name) || uses.flats.contains(name);
        let keep = self.with_animations(&names, &vanilla::ANIMATED_FLATS, wanted);
        for (flat, _) in self.flats.iter_mut().zip(keep).filter(|(_, keep)| !keep) {
            flat.1 = BLANK_FLAT.as_slice().into();
        }
    }

    /// For each of `names`, whether it is `wanted` or shares an animation with one that is.
    fn with_animations(
        &self,
        names: &[Name],
        animations: &[[&str; 2]],
        wanted: impl Fn(&Name) -> bool,
    ) -> Vec<bool> {
        let mut keep: Vec<_> = names.iter().map(wanted).collect();
        for ends in animations {
            let ends = ends.map(|end| names.iter().position(|name| *name == lump_name(self.patch.text(end))));
            if let [Some(first), Some(last)] = ends
                && let Some(frames) = keep.get_mut(first..=last).filter(|frames| frames.contains(&true))
            {
                frames.fill(true);
            }
        }
        keep
    }

    fn trim_monsters(&mut self, uses: &Uses) {
        // Brightening a frame or changing its length, as Freedoom does, lends nothing to another monster.
        let remade = self.patch.numbers.keys().any(|field| match field.table {
            Table::Frame => !matches!(field.slot, 1 | 2),
            table => matches!(table, Table::Thing | Table::Weapon),
        });
        let cast_call = self.maps.iter().any(|(name, _)| name == "MAP30");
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
        let tunes: Vec<_> = tunes.map(|tune| lump_name(format!("D_{}", self.patch.text(&tune)))).collect();
        self.lumps.retain(|name, data| match trimmed(name) {
            [b'D', b'_', ..] => tunes.contains(name),
            [b'D', b'E', b'M', b'O', ..] => Demo::parse(data, self.rules.mode)
                .is_ok_and(|demo| demo.game.map.is_some_and(|map| kept.contains(&map.as_str()))),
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
