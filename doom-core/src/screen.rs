//! Puts a frame together. It is drawn whole, after the state has been saved, so nothing that drawing does
//! can reach a state or a later frame.

use std::ffi::CStr;

use model::{Observation, Step, WIDTH};

use crate::ffi::*;
use crate::game::Game;
use crate::level::{Map, motion};
use crate::platform::{palette, strings};
use crate::render::{self, Canvas, Sight};

/// Whether a step needs a frame drawn, to return it or to observe it.
pub fn is_needed(step: &Step) -> bool {
    step.draw || step.observe.automap || Sight::is_wanted_by(step.observe)
}

/// The view and the status bar only read the game. The engine's code for its other screens also sets variables that
/// a state holds. For the seat that is entered.
pub fn may_alter_game(step: &Step) -> bool {
    is_needed(step) && (gamestate.get() != GS_LEVEL || menuactive.get() != 0 || automapactive.get() != 0)
}

/// For the seat that is entered.
pub fn draw(game: &mut Game, canvas: &mut Canvas, step: &Step, observation: &mut Observation) {
    canvas.begin(&step.screen, !step.plates.is_empty());
    palette::choose_plain();
    let mut sight = Sight::wanted_by(step.observe, canvas.size());
    match (game.map, gamestate.get()) {
        (Some(map), GS_LEVEL) if let Some(body) = players[consoleplayer.get() as usize].mo.get() => {
            crate::seam::animate(map);
            motion::rewound(step.between, |is_early| {
                let angle = body.angle.replace(body.angle.get().wrapping_add(i32::from(step.look) << 16));
                draw_level(game, map, canvas, step, is_early, sight.as_mut());
                body.angle.set(angle);
            });
        }
        (Some(_), GS_INTERMISSION) => canvas.show_page(|| ed_intermission_draw()),
        (Some(_), GS_FINALE) => canvas.show_page(|| ed_finale_draw()),
        _ => canvas.show_page(|| draw_patch(0, 0, game.title.unwrap_or_default().page())),
    }
    if paused.get() != 0 {
        let top = if automapactive.get() != 0 { 0 } else { render::top(view_size(step.screen.hud)) };
        canvas.overlay(AT_TOP, || draw_patch((WIDTH as i32 - 68) / 2, top + 4, c"M_PAUSE"));
    }
    if menuactive.get() != 0 {
        canvas.overlay(AT_CENTRE, || ed_menu_draw());
    }
    canvas.finish();
    if let Some(sight) = sight {
        sight.report(step.observe, game.script.is_some(), observation);
    }
}

/// The observation of that name, which is black outside a level. For the seat that is entered, before its frame.
pub fn automap(game: &mut Game, canvas: &mut Canvas, step: &Step) -> Vec<u8> {
    let player = &players[consoleplayer.get() as usize];
    if game.map.is_none() || gamestate.get() != GS_LEVEL || player.mo.get().is_none() {
        return vec![0; step.screen.size().pixels() as usize];
    }
    // A seat notes what it sees only now and then.
    let mut seen = game.seats.entered().seen.clone();
    seen.resize(all_lines().len().next_multiple_of(64) / 8, 0);
    render::discover(player, &mut seen);
    canvas.begin(&step.screen, false);
    render::surroundings(canvas, player, &seen);
    canvas.pixels().to_vec()
}

fn draw_level(
    game: &mut Game,
    map: &Map,
    canvas: &mut Canvas,
    step: &Step,
    is_early: bool,
    sight: Option<&mut Sight>,
) {
    let hud = step.screen.hud;
    let (seat, blocks) = (game.seats.entered(), view_size(hud));
    let (player, shows_map) = (&players[consoleplayer.get() as usize], automapactive.get() != 0);
    if shows_map {
        let is_vanillas = canvas.is_classic() && hud && !is_early;
        let rows = if hud { canvas.bar_top() } else { canvas.size().height as i32 };
        render::automap(canvas, seat.seen_lines(), if is_vanillas { 0 } else { rows });
        if hud {
            canvas.overlay(AT_BOTTOM_LEFT, || ed_draw_level_name(map.lump));
        }
    } else if step.plates.is_empty() {
        render::view(canvas, player, blocks, detailLevel.get(), sight);
    } else {
        render::plates::draw(canvas, player, blocks, detailLevel.get(), &step.plates);
    }
    if hud && (shows_map || blocks != FULL_SCREEN) {
        canvas.show_bar(|| ed_status_bar_draw(true.into()));
    } else {
        ed_status_bar_draw(false.into());
    }
    if hud && seat.message.tics > 0 {
        canvas.overlay(AT_TOP_LEFT, || ed_draw_message(&seat.message.text));
    }
}

fn view_size(hud: bool) -> i32 {
    if hud { screenblocks.get() } else { FULL_SCREEN }
}

fn draw_patch(x: i32, y: i32, name: &'static CStr) {
    V_DrawPatch(x, y, strings::patched(name));
}
