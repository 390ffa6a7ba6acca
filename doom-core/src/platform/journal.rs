//! What the engine has to say during a step. None of it outlives the step.

use std::cell::{Cell, RefCell};

use model::{Effect, EffectKind, Happening, HappeningKind, SEATS, Sound};

use super::{fuel, strings};
use crate::ffi::*;
use crate::names::thing_name;

/// Of sounds and of happenings in one reply. Later ones are dropped.
pub const MAX_ENTRIES: usize = 16_384;

/// For [`heard_by`].
pub const EVERYONE: u8 = u8::MAX;
pub const NOBODY: u8 = 0;

/// A change of game that a seat asks for.
#[derive(Clone, Copy)]
pub enum Wish {
    NewGame { skill: i32, episode: i32, map: i32 },
    Title,
}

pub struct Journal {
    /// The number that the running tic will have.
    pub tic: Cell<u32>,
    /// The seat that the reply is for, and a bit for each that a reply is for. Only a shared step has several.
    pub view: Cell<usize>,
    pub views: Cell<u8>,
    /// Those of the `views` that hear what happens now. None does while the engine sets a level up.
    hearers: Cell<u8>,
    /// By view.
    pub sounds: [RefCell<Vec<Sound>>; SEATS],
    pub effects: [RefCell<Vec<Effect>>; SEATS],
    pub happenings: RefCell<Vec<Happening>>,
    pub wish: Cell<Option<Wish>>,
    /// For each player given a body in this tic, the weapons that came with it.
    pub spawned: [Cell<Option<u16>>; SEATS],
    pub fault: RefCell<Option<String>>,
    pub is_baking: Cell<bool>,
}

pub static JOURNAL: Single<Journal> = Single(Journal {
    tic: Cell::new(0),
    view: Cell::new(0),
    views: Cell::new(0),
    hearers: Cell::new(0),
    sounds: [const { RefCell::new(Vec::new()) }; SEATS],
    effects: [const { RefCell::new(Vec::new()) }; SEATS],
    happenings: RefCell::new(Vec::new()),
    wish: Cell::new(None),
    spawned: [const { Cell::new(None) }; SEATS],
    fault: RefCell::new(None),
    is_baking: Cell::new(true),
});

/// Forgets whatever a failed step left.
pub fn begin(view: usize) {
    JOURNAL.view.set(view);
    JOURNAL.views.set(1 << view);
    JOURNAL.hearers.set(0);
    JOURNAL.sounds.iter().for_each(|sounds| _ = sounds.take());
    JOURNAL.effects.iter().for_each(|effects| _ = effects.take());
    JOURNAL.happenings.take();
    JOURNAL.wish.take();
    JOURNAL.spawned.iter().for_each(|spawned| spawned.set(None));
    JOURNAL.fault.take();
}

/// Runs `work` with its sounds and effects reaching the replies for these views, a bit for each.
pub fn heard_by<T>(views: u8, work: impl FnOnce() -> T) -> T {
    let before = JOURNAL.hearers.replace(views & JOURNAL.views.get());
    let result = work();
    JOURNAL.hearers.set(before);
    result
}

pub fn views() -> impl Iterator<Item = usize> {
    seats_in(JOURNAL.views.get())
}

/// The views that hear what happens now.
pub fn hearers() -> impl Iterator<Item = usize> {
    seats_in(JOURNAL.hearers.get())
}

fn seats_in(bits: u8) -> impl Iterator<Item = usize> {
    (0..SEATS).filter(move |seat| bits >> seat & 1 != 0)
}

pub fn effect(kind: EffectKind) {
    for view in hearers() {
        JOURNAL.effects[view].borrow_mut().push(Effect { tic: JOURNAL.tic.get(), kind: kind.clone() });
    }
}

pub fn happened(kind: impl FnOnce() -> HappeningKind) {
    let mut happenings = JOURNAL.happenings.borrow_mut();
    if happenings.len() < MAX_ENTRIES {
        happenings.push(Happening { tic: JOURNAL.tic.get(), kind: kind() });
    }
}

/// Fails the step once the running tic has wound down.
pub fn fault(cause: &str) {
    assert!(!JOURNAL.is_baking.get(), "{cause}");
    JOURNAL.fault.borrow_mut().get_or_insert_with(|| cause.to_owned());
    fuel::drain();
}

pub fn seat_of(player: &player_t) -> usize {
    position(&players, player).unwrap_or(0)
}

/// Packs C's booleans, the first lowest.
pub fn bits(flags: &[Int]) -> u16 {
    flags.iter().rev().fold(0, |bits, flag| bits << 1 | u16::from(flag.get() != 0))
}

#[unsafe(no_mangle)]
extern "C" fn ed_fault(message: Text) {
    fault(&strings::to_string(message.as_c_str().to_bytes()));
}

#[unsafe(no_mangle)]
pub extern "C" fn ed_player_spawned(player: &player_t) {
    JOURNAL.spawned[seat_of(player)].set(Some(bits(&player.weaponowned)));
}

#[unsafe(no_mangle)]
pub extern "C" fn ed_damaged(target: &mobj_t, source: Option<&mobj_t>, amount: i32) {
    let seat = |thing: &mobj_t| thing.player.get().map(|player| seat_of(player) as u8);
    let (player, by) = (seat(target), source.and_then(seat));
    let thing = || thing_name(target.type_.get());
    if player.is_some() || by.is_some() {
        happened(|| HappeningKind::Damage { thing: thing(), player, by, amount });
    }
    if target.health.get() <= 0 {
        happened(|| HappeningKind::Death { thing: thing(), player, by });
    }
}

#[unsafe(no_mangle)]
extern "C" fn ed_touch(item: &mobj_t, toucher: &mobj_t) {
    let Some(player) = toucher.player.get() else { return };
    // In a netgame keys and weapons stay where they are.
    let signs = || (item.thinker.function.get(), bits(&player.cards), bits(&player.weaponowned));
    let before = signs();
    P_TouchSpecialThing(item, toucher);
    if signs() != before {
        happened(|| HappeningKind::Pickup {
            thing: thing_name(item.type_.get()),
            player: seat_of(player) as u8,
        });
    }
}

#[unsafe(no_mangle)]
extern "C" fn G_DeferedInitNew(skill: i32, episode: i32, map: i32) {
    JOURNAL.wish.set(Some(Wish::NewGame { skill, episode, map }));
}

#[unsafe(no_mangle)]
extern "C" fn D_StartTitle() {
    JOURNAL.wish.set(Some(Wish::Title));
}

#[unsafe(no_mangle)]
extern "C" fn G_SaveGame(slot: i32, name: Text) {
    effect(EffectKind::Save { slot: slot as u8, name: strings::to_string(name.as_c_str().to_bytes()) });
}

#[unsafe(no_mangle)]
extern "C" fn ed_load_chosen(slot: i32) {
    effect(EffectKind::Load { slot: slot as u8 });
}

#[unsafe(no_mangle)]
extern "C" fn I_Quit() {
    effect(EffectKind::Quit);
}
