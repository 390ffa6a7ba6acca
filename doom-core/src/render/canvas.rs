//! The frame's pixels. Flat pictures are drawn on a layer of 320 by 200, which in a classic frame is the frame itself.

use model::{Area, Screen, Size, Stamp, View};

use super::stamps;
use crate::ffi::*;

const _: () = assert!(LONGEST_SIDE == Size::LONGEST_SIDE as usize);

unsafe extern "C" {
    safe static ed_canvas: canvas_t;
    safe fn ed_scratch_bytes(width: i32, height: i32) -> usize;
    safe fn ed_bar_top() -> i32;
    safe fn ed_corner_at(anchor: i32, corner: &mut [i32; 2]);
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
    /// Then flat pictures are listed in `stamps`, and the world is in `view`.
    is_layered: bool,
    pub stamps: Vec<Stamp>,
    pub view: Option<View>,
}

impl Canvas {
    /// Points the C code at a frame for this screen, which must have passed its check.
    pub fn begin(&mut self, screen: &Screen, is_layered: bool) {
        let (size, layer) = (screen.size(), screen.layer());
        let [width, height] = [size.width, size.height].map(|side| side as i32);
        (self.size, self.is_layered, self.view) = (size, is_layered, None);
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
        ed_canvas.pass.set(WHOLE_VIEW);
        ed_canvas.lists.set(LISTS_NONE);
    }

    /// What drawing a view does from now on.
    pub fn set_pass(&self, pass: i32) {
        ed_canvas.pass.set(pass);
    }

    pub fn finish(&mut self) {
        if self.is_layered {
            self.stamps = stamps::take();
        }
    }

    pub fn layer(&self) -> Size {
        Size { width: ed_canvas.layer_width.get() as u32, height: ed_canvas.layer_height.get() as u32 }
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
        let ([left, top], Size { width, height }) = (corner_at(AT_CENTRE), self.layer());
        let page = Area { left, top, width: width as i32, height: height as i32 };
        if !self.is_classic() {
            ed_clear_page();
        }
        self.listing(LISTS_AFTER_BACKDROP, AT_CENTRE, page, draw);
        if !self.is_classic() {
            // SAFETY: `begin` gave it these buffers.
            unsafe { ed_show_page() }
        }
    }

    /// Shows the status bar that `draw` puts on the layer.
    pub fn show_bar(&mut self, draw: impl FnOnce()) {
        if self.is_classic() {
            return self.listing(LISTS_ALL, AT_BOTTOM, self.area(), draw);
        }
        let ([left, _], top) = (corner_at(AT_BOTTOM), self.bar_top());
        let bar = Area { left, top, width: self.layer().width as i32, height: self.area().height - top };
        self.listing(LISTS_ALL, AT_BOTTOM, bar, draw);
        // SAFETY: `begin` gave it these buffers.
        unsafe { ed_show_bar() }
    }

    /// Draws patches over the frame, as if the layer lay in the part of it that `anchor` names.
    pub fn overlay(&mut self, anchor: i32, draw: impl FnOnce()) {
        ed_canvas.anchor.set(if self.is_classic() { ON_LAYER } else { anchor });
        self.listing(LISTS_ALL, anchor, self.area(), draw);
        ed_canvas.anchor.set(ON_LAYER);
    }

    /// Takes out the pixels of a part of the frame, and leaves zeros.
    pub fn cut(&mut self, Area { left, top, width, height }: Area) -> Vec<u8> {
        let pitch = self.size.width as usize;
        let pixels: &mut [u8] = match self.is_classic() {
            // SAFETY: as in `pixels`.
            true => unsafe { &mut *layer_pixels().as_ptr() },
            false => &mut self.pixels,
        };
        let mut part = Vec::with_capacity((width * height) as usize);
        for row in pixels.chunks_mut(pitch).skip(top as usize).take(height as usize) {
            let row = &mut row[left as usize..][..width as usize];
            part.extend_from_slice(row);
            row.fill(0);
        }
        part
    }

    /// Has `draw` fill a frame of another size, on the same layer.
    pub fn aside(&mut self, size: Size, draw: impl FnOnce()) -> Vec<u8> {
        let [width, height] = [size.width, size.height].map(|side| side as i32);
        let mut pixels = vec![0; size.pixels() as usize];
        self.scratch.reserve_exact(ed_scratch_bytes(width, height));
        ed_canvas.scratch.set(self.scratch.as_mut_ptr());
        let own = (
            ed_canvas.pixels.replace(pixels.as_mut_ptr()),
            ed_canvas.width.replace(width),
            ed_canvas.height.replace(height),
        );
        draw();
        ed_canvas.pixels.set(own.0);
        ed_canvas.width.set(own.1);
        ed_canvas.height.set(own.2);
        pixels
    }

    fn area(&self) -> Area {
        Area { left: 0, top: 0, width: self.size.width as i32, height: self.size.height as i32 }
    }

    /// In a layered frame, the patches that `draw` would draw are listed instead.
    fn listing(&self, which: i32, anchor: i32, clip: Area, draw: impl FnOnce()) {
        if self.is_layered {
            stamps::begin_layer(corner_at(anchor), clip);
            ed_canvas.lists.set(which);
        }
        draw();
        ed_canvas.lists.set(LISTS_NONE);
    }
}

fn corner_at(anchor: i32) -> [i32; 2] {
    let mut corner = [0; 2];
    ed_corner_at(anchor, &mut corner);
    corner
}

fn layer_pixels() -> &'static std::cell::Cell<[u8; model::WIDTH * model::HEIGHT]> {
    I_VideoBuffer.get().expect("baking makes the layer")
}
