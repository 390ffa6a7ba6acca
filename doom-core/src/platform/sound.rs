//! Sounds become entries in the reply; music is a tune's number and how long it has played.

use std::cell::Cell;
use std::ptr;

use model::{Music, SEATS, Sound};

use super::journal::{self, JOURNAL, MAX_ENTRIES, seat_of};
use super::strings;
use crate::ffi::*;

const LOUDEST: i32 = 127;
const MIDDLE: i32 = 128;
/// In map units: full volume within the first, silence beyond the second.
const NEAR: i32 = 200;
const FAR: i32 = 1200;

pub struct Tune {
    /// 0 for silence.
    pub number: Int,
    pub looping: Int,
    pub position: Int,
}

pub static TUNE: Single<Tune> =
    Single(Tune { number: Cell::new(0), looping: Cell::new(0), position: Cell::new(0) });

/// For each view, the player whose ears its reply has.
pub static LISTENERS: Single<[Cell<usize>; SEATS]> = Single([const { Cell::new(0) }; _]);

/// A level from 0 to 127, after a slider of the sound menu.
pub fn turned_down(volume: u8, slider: &Int) -> u8 {
    (i32::from(volume) * slider.get() * 8 / LOUDEST) as u8
}

/// The tune, at the entered seat's volume. It is called `own_name` if that is given.
pub fn music(own_name: Option<&str>) -> Option<Music> {
    let name = strings::DEH_String(S_music[TUNE.number.get() as usize].name.get()?);
    Some(Music {
        name: own_name.map_or_else(|| strings::to_string(name.as_c_str().to_bytes()), String::from),
        looping: TUNE.looping.get() != 0,
        position: TUNE.position.get() as u32,
        volume: turned_down(LOUDEST as u8, &musicVolume),
    })
}

/// Volume and pan of a sound made at `origin`.
fn placed(origin: &degenmobj_t, listener: &mobj_t) -> (i32, i32) {
    let (from, to) = ((listener.x.get(), listener.y.get()), (origin.x.get(), origin.y.get()));
    if from == to {
        return (LOUDEST, MIDDLE);
    }
    let (dx, dy) = (from.0.abs_diff(to.0) >> 16, from.1.abs_diff(to.1) >> 16);
    let distance = (dx.max(dy) + dx.min(dy) / 2) as i32;
    // An episode's last map can be heard from end to end.
    let faintest = if gamemap.get() == 8 { 30 } else { 0 };
    let volume = faintest + (LOUDEST - faintest) * (FAR - distance.clamp(NEAR, FAR)) / (FAR - NEAR);
    let bearing = R_PointToAngle2(from.0, from.1, to.0, to.1).wrapping_sub(listener.angle.get() as u32);
    (volume, MIDDLE - ((96 * finesine[bearing as usize >> 19]) >> 16))
}

/// A number for the origin that is the same in every request, or 0 if it has none.
fn source(origin: &degenmobj_t) -> u32 {
    if let Some(sector) = position(all_sectors(), origin) {
        return 0x2_0000 + sector as u32;
    }
    // SAFETY: an origin that lies in no sector is a thing.
    let thing = unsafe { &*ptr::from_ref(origin).cast::<mobj_t>() };
    match (thing.player.get(), thing.spawnpoint.record.get()) {
        (Some(player), _) => 1 + seat_of(player) as u32,
        (None, 0) => 0,
        (None, record) => 0x100 + u32::from(record),
    }
}

/// The origin is a thing, or the part of a sector that is laid out like one.
#[unsafe(no_mangle)]
pub extern "C" fn S_StartSound(origin: Option<&degenmobj_t>, number: i32) {
    if let Some(sound) = S_sfx.get(number as usize).filter(|_| number != 0) {
        start_named(origin, strings::until_zero(&sound.link.get().unwrap_or(sound).name.get()));
    }
}

pub fn start_named(origin: Option<&degenmobj_t>, name: &[u8]) {
    for view in journal::hearers() {
        let mut sounds = JOURNAL.sounds[view].borrow_mut();
        let (volume, pan) = match (origin, players[LISTENERS[view].get()].mo.get()) {
            (None, _) => (LOUDEST, MIDDLE),
            (Some(origin), Some(listener)) => placed(origin, listener),
            (Some(_), None) => continue,
        };
        if volume > 0 && sounds.len() < MAX_ENTRIES {
            let name = strings::replacement(name).map_or(name, |text| text.as_c_str().to_bytes());
            sounds.push(Sound {
                tic: JOURNAL.tic.get(),
                name: strings::to_string(name),
                volume: volume as u8,
                pan: pan as u8,
                source: origin.map_or(0, source),
            });
        }
    }
}

/// Runs `start` for the views that have this player's ears.
pub fn in_ears_of(player: &player_t, start: impl FnOnce()) {
    let views = journal::hearers().filter(|&view| LISTENERS[view].get() == seat_of(player));
    journal::heard_by(views.fold(0, |views, view| views | 1 << view), start);
}

pub fn origin_of(thing: &mobj_t) -> &degenmobj_t {
    // SAFETY: a thing begins with the fields of a `degenmobj_t`.
    unsafe { &*ptr::from_ref(thing).cast() }
}

#[unsafe(no_mangle)]
extern "C" fn ed_sound_for(player: &player_t, number: i32) {
    in_ears_of(player, || S_StartSound(None, number));
}

#[unsafe(no_mangle)]
pub extern "C" fn S_ChangeMusic(number: i32, looping: i32) {
    if (1..NUMMUSIC as i32).contains(&number) && number != TUNE.number.get() {
        TUNE.number.set(number);
        TUNE.looping.set(looping);
        TUNE.position.set(0);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn S_StartMusic(number: i32) {
    S_ChangeMusic(number, 0);
}
