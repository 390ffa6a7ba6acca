//! A seat is one player's interface: held keys, face, message, automap and menu.
//!
//! The engine has one set of variables for all that. A seat is *entered* to give it that set; the others'
//! values wait in a copy. A game of one never copies anything.

mod events;
mod keys;
pub mod preferences;

use model::{HappeningKind, SEATS, TIC_RATE};

pub use keys::Keys;

use crate::ffi::*;
use crate::platform::journal::{self, JOURNAL};
use crate::platform::{fuel, strings};
use crate::render;

/// The lines that a player sees are noted on every eighth tic, whether or not a frame is drawn.
const DISCOVERY_PERIOD: i32 = 8;
const MESSAGE_TICS: u32 = 4 * TIC_RATE;
pub const MESSAGE_LENGTH: usize = 80;

/// The engine's variables that belong to a seat, in the order of the state.
pub fn tables() -> [&'static Table; 6] {
    [
        &ed_face_variables,
        &ed_cheat_variables,
        &ed_automap_variables,
        &ed_option_variables,
        &ed_menu_variables,
        &ed_slot_variables,
    ]
}

/// What the world did in a tic, as far as seats care.
#[derive(Default)]
pub struct Moment {
    pub is_new_level: bool,
    pub lacks_next_map: bool,
    pub has_died: [bool; SEATS],
    /// `Some` if a level's tic ran. Every face gets the same number, so the world need not know the seats.
    pub face_random: Option<i32>,
}

pub struct Message {
    /// Padded with zeros.
    pub text: [u8; MESSAGE_LENGTH + 1],
    /// How much longer it shows. With 0 there is none.
    pub tics: u32,
    /// Only another of its kind may replace it.
    pub is_urgent: bool,
}

impl Default for Message {
    fn default() -> Self {
        Self { text: [0; _], tics: 0, is_urgent: false }
    }
}

#[derive(Default)]
pub struct Seat {
    pub keys: Keys,
    pub message: Message,
    /// A bit for each line that the automap shows. Lines past its end are unseen.
    pub seen: Vec<u8>,
    /// Within a tic: the menu has just switched messages on or off, which is told either way.
    expects_urgent: bool,
    /// The values of `tables` while another seat is entered. Empty if they are as at first.
    set_aside: Values,
}

pub struct Seats {
    all: [Seat; SEATS],
    entered: usize,
    /// Those of `tables`, and their first values.
    cells: Cells,
    initial: Values,
}

impl Seats {
    pub fn new() -> Self {
        let (cells, mut initial) = (Cells::of(&tables()), Values::default());
        tables().into_iter().for_each(Table::reset);
        cells.copy_to(&mut initial);
        Self { all: Default::default(), entered: 0, cells, initial }
    }

    pub fn enter(&mut self, seat: usize) {
        let Ok([leaving, arriving]) = self.all.get_disjoint_mut([self.entered, seat]) else { return };
        self.cells.copy_to(&mut leaving.set_aside);
        self.cells.set(if arriving.set_aside.is_empty() { &self.initial } else { &arriving.set_aside });
        self.entered = seat;
    }

    /// Makes every seat as new, whether or not the coming game has it: one that is taken later must show
    /// nothing of a stranger's.
    pub fn vacate(&mut self) {
        for seat in &mut self.all {
            seat.forget();
            seat.set_aside.clear();
        }
        self.entered = 0;
        self.cells.set(&self.initial);
    }

    /// Makes the seat that is entered as new.
    pub fn reset_entered(&mut self) {
        self.cells.set(&self.initial);
        self.entered().forget();
    }

    pub fn entered(&mut self) -> &mut Seat {
        &mut self.all[self.entered]
    }

    pub fn message(&self, seat: usize) -> Option<String> {
        let message = &self.all[seat].message;
        (message.tics > 0).then(|| strings::to_string(&message.text))
    }
}

/// All of these are for the seat that is entered.
impl Seat {
    /// The part of becoming new that any seat can take, entered or not.
    fn forget(&mut self) {
        self.expects_urgent = false;
        self.keys = Keys::default();
        self.message = Message::default();
        self.seen.clear();
    }

    /// With room for every line of the map in use.
    pub fn seen_lines(&mut self) -> &mut [u8] {
        self.seen.resize(all_lines().len().next_multiple_of(64) / 8, 0);
        &mut self.seen
    }

    fn discover(&mut self) {
        fuel::spend(fuel::LOOK);
        render::discover(&players[consoleplayer.get() as usize], self.seen_lines());
    }

    /// Catches up with the world. `is_playing` is false behind the title's demos.
    pub fn follow(&mut self, moment: &Moment, is_playing: bool) {
        let number = consoleplayer.get() as usize;
        if moment.is_new_level || moment.lacks_next_map {
            self.seen.clear();
        }
        if moment.lacks_next_map {
            ed_menu_tell_map_is_missing();
        }
        if let Some(weapons) = JOURNAL.spawned[number].get() {
            ed_face_start(weapons.into());
            self.message = Message::default();
        }
        if moment.is_new_level || moment.has_died[number] || gamestate.get() != GS_LEVEL {
            automapactive.set(0);
        }
        if let Some(random) = moment.face_random {
            ed_face_tic(random);
            if automapactive.get() != 0 {
                ed_automap_tic();
            } else if is_playing && gametic.get() % DISCOVERY_PERIOD == consoleplayer.get() {
                self.discover();
            }
        }
        self.show_message(&players[number]);
        if menuactive.get() != 0 {
            M_Ticker();
        }
    }

    fn show_message(&mut self, player: &player_t) {
        if self.message.tics > 0 {
            self.message.tics -= 1;
            if self.message.tics == 0 {
                self.message = Message::default();
            }
        }
        let is_urgent = std::mem::take(&mut self.expects_urgent);
        let Some(text) = player.message.get() else { return };
        let text = text.as_c_str().to_bytes();
        journal::happened(|| HappeningKind::Message {
            player: consoleplayer.get() as u8,
            text: strings::to_string(text),
        });
        if is_urgent || (showMessages.get() != 0 && !self.message.is_urgent) {
            self.message = Message { tics: MESSAGE_TICS, is_urgent, ..Message::default() };
            self.message.text[..MESSAGE_LENGTH].iter_mut().zip(text).for_each(|(to, from)| *to = *from);
        }
    }
}
