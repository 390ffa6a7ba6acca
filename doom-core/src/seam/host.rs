//! What the later rules ask of the engine.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::BTreeMap;
use std::mem::MaybeUninit;

use later::world::{BossAction, Origin};
use later::{Fixed, Host, Line, Player, Side, Thing};
use model::HappeningKind;
use wad::Bundle;
use wad::dehacked::Text as Key;

use super::handles::{as_c_player, as_mobj};
use crate::ffi::*;
use crate::level::{changes, motion};
use crate::names::thing_name;
use crate::platform::{journal, sound, strings, zone};

unsafe extern "C" {
    safe static textureheight: Cell<*const i32>;
    safe static switchlist: [Int; 2 * ED_TABLE_ENTRIES];
    safe static numswitches: Int;
    safe fn G_SecretExitLevel();
}

/// The most things that a state under the later rules may hold.
pub const MOST_THINGS: usize = 32_768;
const CHUNK: usize = 256;
/// The messages that Boom adds, by their BEX names.
const MESSAGES: [(&str, &str); 9] = [
    ("PD_BLUEC", "You need a blue card to open this door"),
    ("PD_REDC", "You need a red card to open this door"),
    ("PD_YELLOWC", "You need a yellow card to open this door"),
    ("PD_BLUES", "You need a blue skull to open this door"),
    ("PD_REDS", "You need a red skull to open this door"),
    ("PD_YELLOWS", "You need a yellow skull to open this door"),
    ("PD_ANY", "Any key will open this door"),
    ("PD_ALL3", "You need all three keys to open this door"),
    ("PD_ALL6", "You need all six keys to open this door"),
];

type Slot = UnsafeCell<MaybeUninit<Thing>>;

pub struct Engine {
    bundle: &'static Bundle<'static>,
    /// Handed out in order, and taken back all at once, as the zone's are.
    chunks: RefCell<Vec<&'static [Slot]>>,
    used: Cell<usize>,
    /// Those that have been shown, as patches have them.
    messages: RefCell<BTreeMap<&'static str, Option<Text>>>,
}

impl Engine {
    pub fn new(bundle: &'static Bundle<'static>) -> Self {
        Self { bundle, chunks: RefCell::default(), used: 0.into(), messages: RefCell::default() }
    }

    pub fn forget_things(&self) {
        self.used.set(0);
    }

    fn message(&self, name: &str) -> Option<Text> {
        let Some((_, usual)) = MESSAGES.iter().find(|(own, _)| *own == name) else {
            return ed_named_string(strings::leak(name.as_bytes())).map(|text| strings::DEH_String(text));
        };
        let patched =
            self.bundle.patch.texts.iter().rfind(|(key, _)| matches!(key, Key::Named(own) if own == name));
        Some(strings::leak(&strings::latin1(patched.map_or(usual, |(_, text)| text))))
    }

    /// `None` for one of vanilla's that still has its own name.
    fn sound_name(&self, number: i32) -> Option<String> {
        const DOG: [&str; 5] = ["dgsit", "dgatk", "dgact", "dgdth", "dgpain"];
        let renamed = self.bundle.later.sounds.get(&u16::try_from(number).ok()?).cloned();
        renamed.or_else(|| match number {
            109..114 => Some(DOG[number as usize - 109].to_owned()),
            500..700 => Some(format!("fre{:03}", number - 500)),
            _ => None,
        })
    }
}

fn is_at((episode, map): (u8, u8), place: (i32, i32)) -> bool {
    (episode.into(), map.into()) == place
}

/// What MUSINFO gives a music changer of this number on a map.
pub fn tune(bundle: &'static Bundle, place: (i32, i32), number: u8) -> Option<&'static str> {
    let found = bundle.extensions.tunes.iter().find(|(map, own, _)| is_at(*map, place) && *own == number);
    found.map(|(.., name)| name.as_str())
}

impl Host for Engine {
    #[inline]
    fn keep(&self, thing: Thing) -> &'static Thing {
        let (at, chunks) = (self.used.replace(self.used.get() + 1), &mut *self.chunks.borrow_mut());
        zone::count_one_elsewhere();
        if at == 5 * MOST_THINGS / 2 {
            journal::fault("things are spawning without end");
        }
        if at / CHUNK == chunks.len() {
            chunks.push(Vec::from_iter((0..CHUNK).map(|_| UnsafeCell::new(MaybeUninit::uninit()))).leak());
        }
        thing.c_function.set(mobj_t::function());
        let slot = chunks[at / CHUNK][at % CHUNK].get().cast::<Thing>();
        slot.expose_provenance();
        // SAFETY: a handle to the slot's last thing is of a level that is over, and would only read this one's cells.
        unsafe {
            slot.write(thing);
            &*slot
        }
    }

    fn subsector_at(&self, x: Fixed, y: Fixed) -> usize {
        position(all_subsectors(), R_PointInSubsector(x.0, y.0)).unwrap_or(0)
    }

    fn sound(&self, origin: Origin, number: i32) {
        let origin = match origin {
            _ if number == 0 => return,
            Origin::Player(player) => {
                return sound::in_ears_of(as_c_player(player), || self.sound(Origin::Everywhere, number));
            }
            Origin::Everywhere => None,
            Origin::Thing(thing) => Some(sound::origin_of(as_mobj(thing))),
            Origin::Sector(sector) => Some(&all_sectors()[sector.number].soundorg),
        };
        match self.sound_name(number) {
            Some(name) => sound::start_named(origin, name.as_bytes()),
            None => sound::S_StartSound(origin, number),
        }
    }

    fn tell(&self, player: &Player, name: &'static str) {
        let text = *self.messages.borrow_mut().entry(name).or_insert_with(|| self.message(name));
        as_c_player(player).message.set(text.or(as_c_player(player).message.get()));
    }

    fn line_changes(&self, line: &Line) {
        changes::note(line.number as u32);
    }

    fn side_changes(&self, side: &Side) {
        changes::ed_side_changes(side.number as i32);
    }

    fn texture_height(&self, texture: i16) -> Fixed {
        let is_known = (0..numtextures.get()).contains(&texture.into());
        // SAFETY: there is a height for each texture.
        Fixed(if is_known { unsafe { textureheight.get().add(texture as usize).read() } } else { 0 })
    }

    fn switch_partner(&self, texture: i16) -> Option<(usize, i16)> {
        let textures = &switchlist[..2 * numswitches.get() as usize];
        let place = textures.iter().position(|it| it.get() == i32::from(texture))?;
        Some((place, textures[place ^ 1].get() as i16))
    }

    fn boss_actions(&self) -> Option<Vec<BossAction>> {
        let place = (gameepisode.get(), gamemap.get());
        let actions = self
            .bundle
            .extensions
            .levels
            .iter()
            .find(|it| is_at(it.place, place))?
            .later_boss_actions
            .as_ref()?;
        let actions = actions.iter().map(|it| BossAction {
            kind: it.thing.into(),
            special: it.special as _,
            tag: it.tag as _,
        });
        Some(actions.collect())
    }

    fn exit_level(&self, is_secret: bool) {
        if is_secret { G_SecretExitLevel() } else { G_ExitLevel() }
    }

    fn change_music(&self, number: u8) -> bool {
        let is_known = number == 0 || tune(self.bundle, (gameepisode.get(), gamemap.get()), number).is_some();
        if is_known {
            sound::TUNE.position.set(0);
        }
        is_known
    }

    fn player_spawned(&self, player: &Player) {
        journal::ed_player_spawned(as_c_player(player));
    }

    fn damaged(&self, target: &Thing, source: Option<&Thing>, amount: i32) {
        journal::ed_damaged(as_mobj(target), source.map(as_mobj), amount);
    }

    fn picked_up(&self, item: &Thing, player: &Player) {
        let player = journal::seat_of(as_c_player(player)) as u8;
        journal::happened(|| HappeningKind::Pickup { thing: thing_name(item.kind.get()), player });
    }

    fn jumped(&self, thing: &'static Thing) {
        motion::ed_jumped(as_mobj(thing));
    }

    fn fault(&self, cause: &str) {
        journal::fault(cause);
    }
}
