//! The textures of switches, and the buttons that pop back out.

use crate::map::{Line, Part};
use crate::sfx;
use crate::world::World;

pub const BUTTON_TICS: u8 = 35;

#[derive(Clone, Copy)]
pub struct Button {
    pub line: &'static Line,
    pub part: Part,
    /// What it goes back to.
    pub texture: i16,
    pub tics: u8,
}

/// Of the front side's switches, the one that comes first in the game's list is thrown.
pub(super) fn throw(w: &World, line: &'static Line, pops_back: bool) {
    let side = line.front_side;
    let switches = [Part::Top, Part::Middle, Part::Bottom]
        .map(|part| Some((w.switch_partner(side.texture(part))?, part)));
    let Some(((_, partner), part)) = switches.into_iter().flatten().min_by_key(|&((place, _), _)| place)
    else {
        return;
    };
    let mut buttons = w.specials.buttons.borrow_mut();
    if pops_back && w.spend(buttons.len() as i32) && buttons.iter().all(|button| button.line != line) {
        buttons.push(Button { line, part, texture: side.texture(part), tics: BUTTON_TICS });
    }
    w.set_texture(side, part, partner);
    w.sector_sound(line.front, sfx::SWTCHN);
}

pub(super) fn pop_back(w: &World) {
    w.specials.buttons.borrow_mut().retain_mut(|button| {
        button.tics -= 1;
        if button.tics == 0 {
            w.set_texture(button.line.front_side, button.part, button.texture);
            w.sector_sound(button.line.front, sfx::SWTCHN);
        }
        button.tics != 0
    });
}
