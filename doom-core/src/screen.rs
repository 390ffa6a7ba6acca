//! Puts a frame together. It is drawn whole, after the state has been saved, so nothing that drawing does
//! can reach a state or a later frame.

use std::ffi::CStr;

use model::{HEIGHT, Observation, Observe, WIDTH};

use crate::ffi::*;
use crate::game::Game;
use crate::level::Map;
use crate::platform::{palette, strings};
use crate::render::{self, Sight};

/// `screenblocks` at which the view takes the status bar's place.
const FULL_SCREEN: i32 = 11;

pub fn pixels() -> &'static std::cell::Cell<[u8; WIDTH * HEIGHT]> {
    I_VideoBuffer.get().expect("baking makes the screen")
}

/// For the seat that is entered.
pub fn draw(game: &mut Game, observe: Observe, observation: &mut Observation) {
    pixels().set([0; _]);
    palette::choose_plain();
    let mut sight = Sight::wanted_by(observe);
    match (game.map, gamestate.get()) {
        (Some(map), GS_LEVEL) if players[consoleplayer.get() as usize].mo.get().is_some() => {
            draw_level(game, map, sight.as_mut());
        }
        (Some(_), GS_INTERMISSION) => ed_intermission_draw(),
        (Some(_), GS_FINALE) => ed_finale_draw(),
        _ => draw_patch(0, 0, game.title.unwrap_or_default().page()),
    }
    if paused.get() != 0 {
        let top = if automapactive.get() != 0 { 0 } else { render::top(screenblocks.get()) };
        draw_patch((WIDTH as i32 - 68) / 2, top + 4, c"M_PAUSE");
    }
    if menuactive.get() != 0 {
        ed_menu_draw();
    }
    if let Some(sight) = sight {
        sight.report(observe, observation);
    }
}

fn draw_level(game: &mut Game, map: &Map, sight: Option<&mut Sight>) {
    let seat = game.seats.entered();
    let shows_map = automapactive.get() != 0;
    if shows_map {
        ed_automap_draw(seat.seen_lines());
        ed_draw_level_name(map.lump);
    } else {
        map.animate();
        let player = &players[consoleplayer.get() as usize];
        render::view(player, screenblocks.get(), detailLevel.get(), sight);
    }
    ed_status_bar_draw((shows_map || screenblocks.get() != FULL_SCREEN).into());
    if seat.message.tics > 0 {
        ed_draw_message(&seat.message.text);
    }
}

fn draw_patch(x: i32, y: i32, name: &'static CStr) {
    V_DrawPatch(x, y, strings::patched(name));
}
