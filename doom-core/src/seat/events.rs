//! Offers a seat's events to the menu, the cheats and the automap; what they leave moves the player.

use model::{Action, Cmd, EffectKind, Event, SAVE_SLOTS};

use super::Seat;
use super::keys::{Taps, bit};
use crate::ffi::*;
use crate::platform::journal::{self, bits};

pub struct Response {
    pub cmd: Cmd,
    pub has_cheated: bool,
}

struct Responder<'a> {
    seat: &'a mut Seat,
    taps: Taps,
    has_cheated: bool,
    is_title: bool,
    clock: u32,
    level: Text,
}

impl Seat {
    /// For the seat that is entered. `level` is what a save is called if it is given no name.
    pub fn respond<'a>(
        &mut self,
        events: impl Iterator<Item = &'a Event>,
        is_title: bool,
        clock: u32,
        level: Text,
    ) -> Response {
        let mut responder =
            Responder { seat: self, taps: Taps::default(), has_cheated: false, is_title, clock, level };
        message_dontfuckwithme.set(0);
        let mut events = events.peekable();
        while let Some(event) = events.next() {
            let was_in_menu = menuactive.get() != 0;
            // One key can be both an action and a letter, as W is. A menu takes only one of the two.
            let has_letter = matches!(events.peek(), Some(Event::Text(text)) if text.chars().count() == 1);
            if responder.take(event, has_letter) && has_letter {
                events.next();
            }
            if menuactive.get() != 0 && !was_in_menu {
                journal::effect(EffectKind::ListSaves);
            }
        }
        let Responder { taps, has_cheated, .. } = responder;
        self.expects_urgent = message_dontfuckwithme.get() != 0;
        Response { cmd: self.keys.build(&taps, &players[consoleplayer.get() as usize]), has_cheated }
    }
}

impl Responder<'_> {
    /// Returns whether a letter that came with the event is spent.
    fn take(&mut self, event: &Event, has_letter: bool) -> bool {
        match *event {
            Event::Down(action) => return self.down(action, has_letter),
            Event::Up(action) => {
                self.seat.keys.held &= !bit(action);
                if let Some(key) = automap_key(action) {
                    self.offer_automap(false, key, 0);
                }
            }
            Event::Mouse(right, forward) => {
                for (total, motion) in self.taps.mouse.iter_mut().zip([right, forward]) {
                    *total = (*total + i32::from(motion)).clamp(-0xf_ffff, 0xf_ffff);
                }
            }
            Event::Stick(right, forward) => {
                self.seat.keys.stick = [right, forward].map(|tilt| tilt.clamp(-100, 100))
            }
            Event::Text(ref text) => {
                printable(text).for_each(|letter| self.letter(letter.to_ascii_lowercase().into()))
            }
            Event::Slot(slot, _) if usize::from(slot) >= SAVE_SLOTS => {}
            Event::Slot(slot, ref name) if name.is_empty() && menuactive.get() == 0 => {
                ed_menu_start_on_slot(slot.into())
            }
            Event::Slot(slot, ref name) => {
                // A name that the font cannot show still marks the slot as filled.
                let mut padded = *b"?\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
                padded[..23].iter_mut().zip(printable(name)).for_each(|(to, from)| *to = from);
                ed_menu_name_slot(slot.into(), &padded);
            }
            Event::Click(x, y) if menuactive.get() != 0 => {
                _ = self.offer_menu(ed_menu_point(x.into(), y.into()), 0)
            }
            Event::Click(..) if self.is_title => ed_menu_open(),
            Event::Click(..) => {}
        }
        false
    }

    fn offer_menu(&self, key: i32, letter: i32) -> bool {
        ed_menu_key(key, letter, self.clock, self.level) != 0
    }

    fn is_in_level(&self) -> bool {
        !self.is_title && gamestate.get() == GS_LEVEL
    }

    fn offer_automap(&self, is_down: bool, key: i32, letter: i32) -> bool {
        self.is_in_level() && ed_automap_key(is_down.into(), key, letter) != 0
    }

    fn down(&mut self, action: Action, has_letter: bool) -> bool {
        if matches!(action, Action::Run | Action::Strafe) {
            self.seat.keys.press(action, &mut self.taps);
            return false;
        }
        let is_typed_key = has_letter && !matches!(action, Action::Confirm | Action::Menu | Action::Erase);
        if menuactive.get() != 0 {
            let key = menu_key(action).filter(|_| !(is_typed_key && saveStringEnter.get() != 0));
            key.inspect(|&key| _ = self.offer_menu(key, 0));
            return key.is_some() && is_typed_key;
        }
        if shortcut(action).is_some_and(|key| self.offer_menu(key, 0)) {
            return is_typed_key;
        }
        if self.is_title {
            ed_menu_open();
            return is_typed_key;
        }
        if action == Action::Automap && self.is_in_level() && automapactive.get() == 0 {
            self.seat.discover();
        }
        if !automap_key(action).is_some_and(|key| self.offer_automap(true, key, 0)) {
            self.seat.keys.press(action, &mut self.taps);
        }
        false
    }

    fn letter(&mut self, letter: i32) {
        if menuactive.get() != 0 {
            self.offer_menu(letter, letter);
        } else if self.is_in_level() {
            let before = possessions();
            ed_cheat_letter(letter);
            self.has_cheated |= possessions() != before;
            // As keys these two would zoom until a release that text never has.
            let key = if [KEY_EQUALS, KEY_MINUS].contains(&letter) { 0 } else { letter };
            self.offer_automap(true, key, letter);
        }
    }
}

fn printable(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|letter| (b' '..=b'~').contains(letter))
}

/// All that a cheat can change.
fn possessions() -> impl PartialEq {
    let player = &players[consoleplayer.get() as usize];
    let numbers = [&player.cheats, &player.health, &player.armorpoints, &player.armortype].map(Int::get);
    let supplies = (player.ammo.each_ref().map(Int::get), player.powers.each_ref().map(Int::get));
    (numbers, supplies, bits(&player.weaponowned), bits(&player.cards))
}

fn arrow(action: Action) -> Option<i32> {
    match action {
        Action::Forward => Some(KEY_UPARROW),
        Action::Back => Some(KEY_DOWNARROW),
        Action::TurnLeft | Action::StrafeLeft => Some(KEY_LEFTARROW),
        Action::TurnRight | Action::StrafeRight => Some(KEY_RIGHTARROW),
        _ => None,
    }
}

/// What an action means in an open menu.
fn menu_key(action: Action) -> Option<i32> {
    match action {
        // Only yes means yes. The rest leave a letter that came with them to answer.
        Action::Confirm if ed_menu_asks() != 0 => Some(KEY_ENTER),
        Action::Menu | Action::Erase if ed_menu_asks() != 0 => Some(KEY_ESCAPE),
        _ if ed_menu_asks() != 0 => None,
        Action::Confirm | Action::Fire | Action::Use => Some(KEY_ENTER),
        Action::Menu => Some(KEY_ESCAPE),
        Action::Erase => Some(KEY_BACKSPACE),
        _ => arrow(action),
    }
}

/// What an action means to a closed menu.
fn shortcut(action: Action) -> Option<i32> {
    const FUNCTION_KEYS: std::ops::RangeInclusive<i32> = Action::Help as i32..=Action::Quit as i32;
    match action {
        Action::Menu => Some(KEY_ESCAPE),
        Action::Gamma => Some(KEY_F11),
        _ if FUNCTION_KEYS.contains(&(action as i32)) => Some(KEY_F1 + action as i32 - Action::Help as i32),
        _ => zoom_key(action),
    }
}

fn zoom_key(action: Action) -> Option<i32> {
    match action {
        Action::ZoomIn => Some(KEY_EQUALS),
        Action::ZoomOut => Some(KEY_MINUS),
        _ => None,
    }
}

fn automap_key(action: Action) -> Option<i32> {
    if action == Action::Automap { Some(KEY_TAB) } else { zoom_key(action).or(arrow(action)) }
}
