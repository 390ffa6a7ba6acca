//! The world in a layered frame: the view's own pixels, or pictures that look elsewhere or see more.

use model::{Area, DrawnPlate, Plate, Size, View};

use super::Canvas;
use crate::ffi::*;

unsafe extern "C" {
    safe fn ed_view_area(blocks: i32, area: &mut Area, focal: &mut [f32; 2]);
    fn ed_render_plate(player: &player_t, blocks: i32, detail: i32, rows: i32, scale: f32);
}

/// Draws the view's border on the canvas, lists the weapon, and draws each plate. The player must have a body.
pub fn draw(canvas: &mut Canvas, player: &player_t, blocks: i32, detail: i32, wanted: &[Plate]) {
    let body = player.mo.get().expect("the player has a body");
    let (angle, frozen) = (body.angle.get(), body.reactiontime.get().clamp(0, 255) as u8);
    let mut view = View { angle: angle as u32, frozen, ..View::default() };
    ed_view_area(blocks, &mut view.area, &mut view.focal);
    // A plate shows only what the player could see by turning.
    let only = [wanted[0].plain()];
    let wanted = if frozen > 0 || player.health.get() <= 0 { &only } else { wanted };

    let is_plain = |plate: &Plate| *plate == plate.plain();
    canvas.set_pass(if wanted.iter().any(is_plain) { WEAPON_APART } else { NO_WORLD });
    super::view(canvas, player, blocks, detail, None);
    let own = canvas.cut(view.area);
    canvas.set_pass(NO_WEAPON);
    for &plate in wanted {
        let size = plate.size(Size { width: view.area.width as u32, height: view.area.height as u32 });
        let mut draw = || {
            body.angle.set(angle.wrapping_add(i32::from(plate.look) << 16));
            // SAFETY: the player has a body, and the canvas has lent the renderer a frame of this size.
            canvas.aside(size, || unsafe {
                ed_render_plate(player, blocks, detail, view.area.height, f32::from(plate.scale) / 100.0)
            })
        };
        let pixels = if is_plain(&plate) { own.clone() } else { draw() };
        view.plates.push(DrawnPlate { plate, size, pixels });
    }
    body.angle.set(angle);
    canvas.set_pass(WHOLE_VIEW);
    canvas.view = Some(view);
}
