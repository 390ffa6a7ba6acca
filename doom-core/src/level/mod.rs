//! Maps as they are baked, and the level that is laid over one.

mod bake;
pub mod changes;
mod idle;
pub mod links;
pub mod motion;
mod setup;

pub use bake::bake;
pub use setup::{give_body, populate, set_up};

use self::idle::Habit;
use crate::ffi::*;
use crate::platform::zone;

pub const ANGLE_45: i32 = 1 << 29;

/// The fourth episode borrows its tunes: these episodes' and maps'.
const BORROWED_TUNES: [(i32, i32); 9] =
    [(3, 4), (3, 2), (3, 3), (1, 5), (2, 7), (2, 4), (2, 6), (2, 5), (1, 9)];

/// What is the same in every game on a map.
pub struct Map {
    pub name: String,
    /// The name, for C.
    pub lump: Text,
    pub episode: i32,
    pub number: i32,
    /// Its own texture and tunes, where UMAPINFO names any.
    pub sky: Option<i32>,
    tune: Option<String>,
    story_tune: Option<String>,
    geometry: &'static Geometry,
    /// As the level's first tic finds them.
    pub sectors: Box<[sector_t]>,
    /// The sectors whose special starts a thinker and is then cleared, with that special.
    spent_specials: Vec<(u16, i16)>,
    /// For each sector, a subsector in it.
    pub subsectors: Vec<Option<&'static subsector_t>>,
    /// The flickering and glowing lights, in the order in which they think. Not all are flashes.
    pub lights: Box<[lightflash_t]>,
    /// For each sector, whether one of `lights` works it.
    pub is_lit: Vec<bool>,
    pub records: Vec<Record>,
    /// The last record for each player. All zeros where there is none.
    pub starts: Box<[mapthing_t]>,
    deathmatch_starts: Box<[mapthing_t]>,
    /// Sides that scroll: each with its offset at the start, and what it gains in a tic.
    scrollers: Vec<(&'static side_t, i32, i32)>,
    /// The blockmap's width, height and origin, which an emulated overrun can change.
    pub blockmap: [i32; 4],
    /// A line is flagged as two-sided but has no back. The engine then reads the last opening it found.
    pub has_backless_lines: bool,
}

/// An entry of THINGS, with the place where it spawns.
pub struct Record {
    pub point: mapthing_t,
    /// A `mobjtype_t`, if `conditions` has any skill.
    pub kind: u8,
    conditions: u8,
    pub habit: &'static Habit,
    /// As the thing gets them.
    pub angle: i32,
    pub flags: i32,
    pub sector: &'static sector_t,
    /// As in `mobj_t`.
    pub block: i32,
    pub subsector: &'static subsector_t,
}

impl Record {
    const SKILLS: u8 = 7;
    const NETGAME_ONLY: u8 = 16;
    const NOT_IN_DEATHMATCH: u8 = 32;
    const MONSTER: u8 = 64;

    /// In fixed point.
    #[inline(always)]
    pub fn position(&self) -> [i32; 2] {
        [&self.point.x, &self.point.y].map(|units| i32::from(units.get()) << 16)
    }
}

/// Which records spawn under the rules of the game in play.
#[derive(Clone, Copy)]
pub struct Spawning {
    skill: u8,
    barred: u8,
}

impl Spawning {
    pub fn now() -> Self {
        let when = |condition: bool, bit: u8| if condition { bit } else { 0 };
        Self {
            skill: 1 << (gameskill.get() - 1).clamp(0, 2),
            barred: when(netgame.get() == 0, Record::NETGAME_ONLY)
                | when(deathmatch.get() != 0, Record::NOT_IN_DEATHMATCH)
                | when(nomonsters.get() != 0, Record::MONSTER),
        }
    }

    pub fn includes(self, record: &Record) -> bool {
        record.conditions & (self.skill | self.barred) == self.skill
    }

    /// Those that it includes. Which they are cannot be guessed, so that is no branch.
    pub fn among(self, records: &[Record]) -> Vec<&Record> {
        let (mut included, mut count) = (Vec::from_iter(records), 0);
        for record in records {
            included[count] = record;
            count += usize::from(self.includes(record));
        }
        included.truncate(count);
        included
    }
}

impl Map {
    /// Makes this the engine's map, with nothing in it and nothing changed.
    pub fn enter(&self) {
        changes::undo();
        motion::forget();
        ed_use_geometry(self.geometry);
        sector_t::copy(&self.sectors, all_sectors());
        Ref::zero(all_blocks());
        clear_thinkers();
        for player in &players {
            player.mo.set(None);
            player.attacker.set(None);
        }
        let deathmatch_starts = &deathmatchstarts[..self.deathmatch_starts.len()];
        mapthing_t::copy(&self.deathmatch_starts, deathmatch_starts);
        deathmatch_p.set(deathmatch_starts.as_ptr_range().end);
        for counter in [&bodyqueslot, &iquehead, &iquetail, &numbraintargets, &braintargeton] {
            counter.set(0);
        }
    }

    /// The number of its tune in vanilla's table. Later maps go round the table again.
    pub fn tune_number(&self) -> i32 {
        if gamemode.get() == commercial {
            return mus_runnin + (self.number - 1) % 32;
        }
        let turn = (self.number + 8) % 9;
        let (episode, number) =
            if self.episode < 4 { (self.episode, turn + 1) } else { BORROWED_TUNES[turn as usize] };
        mus_e1m1 + (episode - 1) * 9 + number - 1
    }

    /// The map's own tune in place of one of vanilla's. A state holds only vanilla's number.
    pub fn own_tune(&self, number: i32) -> Option<&str> {
        match gamestate.get() {
            GS_LEVEL => self.tune.as_deref().filter(|_| number == self.tune_number()),
            _ => self.story_tune.as_deref().filter(|_| [mus_victor, mus_read_m].contains(&number)),
        }
    }

    /// Moves the animated textures and scrolling walls to the level's time.
    pub fn animate(&self) {
        ed_animate(leveltime.get());
        self.scroll_to(leveltime.get());
    }

    pub fn scroll_to(&self, time: i32) {
        for &(side, start, speed) in &self.scrollers {
            side.textureoffset.set(start.wrapping_add(speed.wrapping_mul(time)));
        }
    }

    /// Gives the sectors in use the specials that a level's start spends.
    pub fn restore_specials(&self) {
        for &(sector, special) in &self.spent_specials {
            all_sectors()[usize::from(sector)].special.set(special);
        }
    }
}

fn clear_thinkers() {
    zone::reset();
    links::forget_order();
    P_InitThinkers();
    Ref::<plat_t>::zero(&activeplats);
    Ref::<ceiling_t>::zero(&activeceilings);
    button_t::zero(&buttonlist);
}

/// `validcount` goes on counting from request to request, so that the lines' marks need no clearing.
/// This starts it again long before it could wrap round to an old mark.
pub fn rewind_marks(maps: &[Map]) {
    if validcount.get() > i32::MAX / 2 {
        for map in maps {
            ed_use_geometry(map.geometry);
            Int::zero(line_marks());
        }
        validcount.set(1);
    }
}
