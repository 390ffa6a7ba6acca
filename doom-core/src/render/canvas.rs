//! The frame's pixels. Flat pictures are drawn on a layer of 320 by 200, which in a classic frame is the frame itself.

use model::{Screen, Size};

use crate::ffi::*;

const _: () = assert!(LONGEST_SIDE == Size::LONGEST_SIDE as usize);

unsafe extern "C" {
    safe static ed_canvas: canvas_t;
    safe fn ed_scratch_bytes(width: i32, height: i32) -> usize;
    safe fn ed_bar_top() -> i32;
    safe fn ed_clear_page();
    fn ed_show_page();
    fn ed_show_bar();
}

/// Its buffers stay from step to step, and what they held never shows: every pixel of a frame is written.
#[derive(Default)]
pub struct Canvas {
    size: Size,
    /// Empty in a classic frame.
    pixels: Vec<u8>,
    /// Only its spare capacity is used.
    scratch: Vec<u8>,
}

impl Canvas {
    /// Points the C code at a frame for this screen, which must have passed its check.
    pub fn begin(&mut self, screen: &Screen) {
        let (size, layer) = (screen.size(), screen.layer());
        let [width, height] = [size.width, size.height].map(|side| side as i32);
        self.size = size;
        if size == Size::default() && layer == size {
            self.pixels.clear();
            ed_canvas.pixels.set(layer_pixels().as_ptr().cast());
            layer_pixels().set([0; _]);
        } else {
            self.pixels.resize(size.pixels() as usize, 0);
            self.scratch.reserve_exact(ed_scratch_bytes(width, height));
            ed_canvas.pixels.set(self.pixels.as_mut_ptr());
            ed_canvas.scratch.set(self.scratch.as_mut_ptr());
        }
        ed_canvas.width.set(width);
        ed_canvas.height.set(height);
        ed_canvas.layer_width.set(layer.width as i32);
        ed_canvas.layer_height.set(layer.height as i32);
        ed_canvas.anchor.set(ON_LAYER);
    }

    pub fn is_classic(&self) -> bool {
        self.pixels.is_empty()
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn pixels(&self) -> &[u8] {
        // SAFETY: only a step writes to the layer, and none can start while its engine's canvas is borrowed.
        if self.is_classic() { unsafe { &*layer_pixels().as_ptr() } } else { &self.pixels }
    }

    /// The rows above the status bar.
    pub fn bar_top(&self) -> i32 {
        ed_bar_top()
    }

    /// Makes the frame of what `draw` puts on the layer.
    pub fn show_page(&mut self, draw: impl FnOnce()) {
        if self.is_classic() {
            draw();
        } else {
            ed_clear_page();
            draw();
            // SAFETY: `begin` gave it these buffers.
            unsafe { ed_show_page() }
        }
    }

    /// Takes the status bar from the layer.
    pub fn show_bar(&mut self) {
        if !self.is_classic() {
            // SAFETY: `begin` gave it these buffers.
            unsafe { ed_show_bar() }
        }
    }

    /// Draws patches over the frame, as if the layer lay in the part of it that `anchor` names.
    pub fn overlay(&mut self, anchor: i32, draw: impl FnOnce()) {
        ed_canvas.anchor.set(if self.is_classic() { ON_LAYER } else { anchor });
        draw();
        ed_canvas.anchor.set(ON_LAYER);
    }
}

fn layer_pixels() -> &'static std::cell::Cell<[u8; model::WIDTH * model::HEIGHT]> {
    I_VideoBuffer.get().expect("baking makes the layer")
}
