//! Joins the later rules, which are the crate `later`, to the engine. Vanilla games never enter them.
//!
//! While they are in force every thing is one of theirs, which begins as a `mobj_t` does, and the C only draws it.

mod blocks;
mod handles;
mod host;
mod maps;
mod tables;

use std::cell::{Cell, OnceCell};

use later::World;
use model::{Complevel, Rules};
use wad::Bundle;

use self::handles::IN_FORCE;
pub use self::handles::{as_c_frame, as_c_kind, as_int, as_mobj, as_thing};
use self::host::Engine;
pub use self::host::MOST_THINGS;
pub use self::maps::{Home, Prepared};
pub use self::tables::build as build_tables;
use crate::ffi::*;
use crate::level::{self, Map};

struct Seam {
    world: World,
    host: &'static Engine,
    bundle: &'static Bundle<'static>,
    /// As the bundle has them, for Boom and for MBF, each made when it is first entered.
    maps: Vec<[OnceCell<&'static Prepared>; 2]>,
    entered: Cell<Option<&'static Prepared>>,
}

static SEAM: Single<OnceCell<Seam>> = Single(OnceCell::new());

fn seam() -> &'static Seam {
    SEAM.get().expect("baking installs the seam")
}

/// Follows the engine's own start-up. Game data that is meant for the later rules has its maps prepared at once.
pub fn install(bundle: &'static Bundle<'static>, tables: later::Tables, maps: &[Map]) {
    let host = Box::leak(Box::new(Engine::new(bundle)));
    let world = World::new(handles::game(), Box::leak(Box::new(tables)), host);
    let unprepared = vec![Default::default(); maps.len()];
    SEAM.get_or_init(|| Seam { world, host, bundle, maps: unprepared, entered: None.into() });
    if bundle.complevel.is_later() {
        choose(Rules::of(bundle.complevel));
        maps.iter().for_each(|map| _ = enter(map));
        choose(Rules::of(Complevel::Doom2));
    }
}

/// `None` in a vanilla game.
#[inline]
pub fn world() -> Option<&'static World> {
    SEAM.get().filter(|_| IN_FORCE.get()).map(|seam| &seam.world)
}

/// Puts these rules in force, for a game that has not begun.
pub fn choose(rules: Rules) {
    let (seam, is_later) = (seam(), rules.complevel.is_later());
    leave();
    IN_FORCE.set(is_later);
    ed_complevel.set(if is_later { rules.complevel.number().into() } else { 0 });
    ed_tints_sky.set((is_later && !rules.comp_skymap).into());
    ed_has_endless_cheats.set((!rules.comp_infcheat).into());
    if is_later {
        seam.world.start_game(rules);
    }
}

/// Takes back what frames have done to the map that was last entered.
fn leave() {
    if let Some(prepared) = seam().entered.take() {
        prepared.scrollers().rewind();
    }
}

/// Makes this the map of the engine and of the later rules, with nothing in it and nothing changed.
pub fn enter(map: &Map) -> &'static Prepared {
    let seam = seam();
    leave();
    map.enter();
    map.restore_specials();
    seam.host.forget_things();
    let number =
        seam.bundle.maps.iter().position(|it| it.name == map.name).expect("maps come from the bundle");
    let prepared = seam.maps[number][usize::from(seam.world.is_mbf())]
        .get_or_init(|| maps::prepare(&seam.world, map, &seam.bundle.maps[number]));
    seam.entered.set(Some(prepared));
    ed_flat_offsets.set(prepared.flat_offsets.as_ptr().cast());
    seam.world.enter(prepared.map);
    prepared
}

pub fn entered() -> Option<&'static Prepared> {
    SEAM.get()?.entered.get()
}

/// Starts a level.
pub fn set_up(map: &Map) {
    enter(map);
    level::populate(map, || seam().world.spawn_level());
}

/// Lists the things where the C and the observations look for them. Play itself needs neither list.
pub fn publish() {
    let Some(w) = world() else { return };
    P_InitThinkers();
    all_sectors().iter().for_each(|sector| sector.thinglist.set(None));
    for thing in w.things().map(as_mobj) {
        thing.thinker.append();
        if thing.in_sector.get() != 0 {
            thing.snext.set(thing.sector().thinglist.replace(Some(thing)));
        }
    }
}

/// Moves the animated textures and all that scrolls to the level's time.
pub fn animate(map: &Map) {
    match world().zip(entered()) {
        Some((w, prepared)) => {
            ed_animate(leveltime.get());
            prepared.scrollers().show(w);
        }
        None => map.animate(),
    }
}

/// The offsets that scroll under the later rules.
pub fn scrolled() -> impl Iterator<Item = &'static Int> {
    entered().into_iter().flat_map(|prepared| prepared.scrollers().offsets()).map(handles::as_int)
}

/// The tune that a music changer has put in place of the map's.
pub fn changed_tune(map: &Map) -> Option<&'static str> {
    let number = world().filter(|_| gamestate.get() == GS_LEVEL)?.lasting.music.get();
    host::tune(seam().bundle, (map.episode, map.number), number)
}
