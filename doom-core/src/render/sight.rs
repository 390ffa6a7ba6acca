//! What the view shows besides colours: the depth and label of each pixel, and the things in view.

use std::collections::BTreeMap;

use model::{Observation, Observe, SeenThing, Size};

use crate::ffi::{LABEL_THINGS, MOST_SPRITES, mobj_t};
use crate::names::thing_name;

/// Made only for a step that asks for some of it.
pub struct Sight {
    size: Size,
    depth: Vec<u16>,
    labels: Vec<u16>,
    /// By label, from [`LABEL_THINGS`].
    things: Vec<Option<&'static mobj_t>>,
}

/// `sight_t` of c/render/render.h.
#[repr(C)]
pub struct Buffers {
    depth: *mut u16,
    labels: *mut u16,
    things: *mut Option<&'static mobj_t>,
}

impl Sight {
    pub fn is_wanted_by(observe: Observe) -> bool {
        observe.things || observe.depth || observe.labels || observe.kinds
    }

    pub fn wanted_by(observe: Observe, size: Size) -> Option<Self> {
        let plane = || vec![0; size.pixels() as usize];
        let sight = || Self { size, depth: plane(), labels: plane(), things: vec![None; MOST_SPRITES] };
        Self::is_wanted_by(observe).then(sight)
    }

    /// For a frame of this size.
    pub(super) fn buffers(&mut self, size: Size) -> Buffers {
        assert_eq!(self.size, size);
        Buffers {
            depth: self.depth.as_mut_ptr(),
            labels: self.labels.as_mut_ptr(),
            things: self.things.as_mut_ptr(),
        }
    }

    /// If things `have_ids`, those are in their `number`.
    pub fn report(self, observe: Observe, have_ids: bool, observation: &mut Observation) {
        observation.things = (observe.things || observe.labels).then(|| self.things_in_view(have_ids));
        observation.kinds = observe.kinds.then(|| self.labels.iter().map(|&it| self.kind_of(it)).collect());
        observation.depth = observe.depth.then_some(self.depth);
        observation.labels = observe.labels.then_some(self.labels);
    }

    fn kind_of(&self, label: u16) -> u16 {
        let thing = label.checked_sub(LABEL_THINGS).and_then(|at| self.things[usize::from(at)]);
        thing.map_or(label, |thing| LABEL_THINGS.saturating_add(thing.type_.get() as u16))
    }

    fn things_in_view(&self, have_ids: bool) -> Vec<SeenThing> {
        // Left, top, right and bottom.
        let mut boxes = BTreeMap::<u16, [u16; 4]>::new();
        for (y, row) in (0..).zip(self.labels.chunks(self.size.width as usize)) {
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
                id: have_ids.then(|| thing.number.get() as u32),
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
