//! What the view shows besides colours: the depth and label of each pixel, and the things in view.

use std::cell::Cell;
use std::collections::BTreeMap;

use model::{HEIGHT, Observation, Observe, SeenThing, WIDTH};

use crate::ffi::{LABEL_THINGS, MOST_SPRITES, Ref, mobj_t};
use crate::names::thing_name;

/// Made only for a step that asks for some of it.
pub struct Sight {
    depth: Vec<u16>,
    labels: Vec<u16>,
    /// By label, from [`LABEL_THINGS`].
    things: Vec<Option<&'static mobj_t>>,
}

/// `sight_t` of c/render/render.h.
#[repr(C)]
pub struct Buffers<'a> {
    depth: &'a [Cell<u16>; WIDTH * HEIGHT],
    labels: &'a [Cell<u16>; WIDTH * HEIGHT],
    things: &'a [Ref<mobj_t>; MOST_SPRITES],
}

impl Sight {
    pub fn wanted_by(observe: Observe) -> Option<Self> {
        (observe.things || observe.depth || observe.labels).then(|| Self {
            depth: vec![0; WIDTH * HEIGHT],
            labels: vec![0; WIDTH * HEIGHT],
            things: vec![None; MOST_SPRITES],
        })
    }

    pub(super) fn buffers(&mut self) -> Buffers<'_> {
        Buffers {
            depth: cells(&mut self.depth),
            labels: cells(&mut self.labels),
            things: cells(&mut self.things),
        }
    }

    pub fn report(self, observe: Observe, observation: &mut Observation) {
        observation.things = (observe.things || observe.labels).then(|| self.things_in_view());
        observation.depth = observe.depth.then_some(self.depth);
        observation.labels = observe.labels.then_some(self.labels);
    }

    fn things_in_view(&self) -> Vec<SeenThing> {
        // Left, top, right and bottom.
        let mut boxes = BTreeMap::<u16, [u16; 4]>::new();
        for (y, row) in (0..).zip(self.labels.chunks(WIDTH)) {
            let mut end = 0;
            for run in row.chunk_by(|a, b| a == b) {
                let x = end;
                end += run.len() as u16;
                if run[0] >= LABEL_THINGS {
                    let [left, _, right, bottom] = boxes.entry(run[0]).or_insert([x, y, end, y]);
                    (*left, *right, *bottom) = (x.min(*left), end.max(*right), y + 1);
                }
            }
        }
        let describe = |(label, [left, top, right, bottom]): (u16, [u16; 4])| {
            let thing = self.things[usize::from(label - LABEL_THINGS)]?;
            Some(SeenThing {
                label,
                kind: thing_name(thing.type_.get()),
                x: thing.x.get(),
                y: thing.y.get(),
                z: thing.z.get(),
                angle: thing.angle.get() as u32,
                health: thing.health.get(),
                screen_box: [left, top, right - left, bottom - top],
            })
        };
        boxes.into_iter().filter_map(describe).collect()
    }
}

fn cells<T, const N: usize>(values: &mut [T]) -> &[Cell<T>; N] {
    Cell::from_mut(values).as_slice_of_cells().try_into().expect("it was made this long")
}
