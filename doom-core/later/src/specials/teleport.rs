//! Teleporters: vanilla's, and Boom's silent ones to a thing or to a line.

use std::cell::{Cell, RefCell};

use model::specials::Teleport;

use super::cause::Trigger;
use crate::map::Line;
use crate::thing::{Thing, flag};
use crate::units::{Angle, Fixed};
use crate::world::{Thinker, World};
use crate::{kind, sfx};

/// How long a player is held after a loud arrival.
const DAZED_TICS: i32 = 18;
/// How many times an arrival is nudged, by the least amount, towards its side of the line.
const MOST_NUDGES: usize = 10;

/// The teleport destinations, gathered at most once in a tic, as a crowd may try a blocked teleporter on every one.
#[derive(Default)]
pub(super) struct Destinations {
    found: RefCell<Vec<&'static Thing>>,
    /// How many of the thinkers have been looked at.
    searched: Cell<usize>,
}

impl Destinations {
    pub fn forget(&self) {
        self.found.borrow_mut().clear();
        self.searched.set(0);
    }

    /// The oldest in the first sector with the tag that has any.
    fn with_tag(&self, w: &World, tag: i16) -> Option<&'static Thing> {
        let (thinkers, mut found) = (w.thinkers.borrow(), self.found.borrow_mut());
        let newer = thinkers.get(self.searched.replace(thinkers.len())..).unwrap_or_default();
        found.extend(newer.iter().filter_map(|thinker| match *thinker {
            Thinker::Thing(thing) if thing.is(kind::TELEPORT_DESTINATION) => Some(thing),
            _ => None,
        }));
        let tagged = found.iter().filter(|it| !it.is_removed() && w.spend(1) && it.sector().tag == tag);
        tagged.min_by_key(|it| it.sector().number).copied()
    }
}

/// Only from the line's front, so that one can walk off a pad.
pub(super) fn send(w: &World, trigger: &Trigger, way: Teleport, side: usize, thing: &'static Thing) -> bool {
    if side != 0 || thing.has(flag::MISSILE) {
        return false;
    }
    let (from, destination) = (trigger.line, || w.specials.destinations.with_tag(w, trigger.tag));
    let has_gone = match way {
        Teleport::Loud => destination().is_some_and(|to| loudly(w, thing, to)),
        Teleport::Silent => destination().is_some_and(|to| {
            // Walking straight across the line comes out as walking the way that the destination faces.
            let turn = Angle::of(from.dx, from.dy) - to.angle.get() + Angle::DEG_90;
            silently(w, thing, to.position(), turn, || thing.floor_z.get())
        }),
        Teleport::ToLine { is_reversed } => {
            let to = w.tagged_lines(trigger.tag).find(|&to| to != from && to.back.is_some());
            to.is_some_and(|to| between_lines(w, thing, from, to, is_reversed))
        }
    };
    if has_gone {
        w.jumped(thing);
    }
    has_gone
}

fn loudly(w: &World, thing: &'static Thing, to: &Thing) -> bool {
    let ([x, y], z) = (thing.position(), thing.z.get());
    if !w.teleport_move(thing, to.x.get(), to.y.get(), false) {
        return false;
    }
    thing.z.set(thing.floor_z.get());
    if let Some(player) = thing.own_player() {
        player.view_z.set(thing.z.get() + player.view_height.get());
        w.bobbing(player).iter().for_each(|part| part.set(Fixed::ZERO));
    }
    let angle = to.angle.get();
    w.sound(w.spawn(x, y, z, kind::TELEPORT_FOG), sfx::TELEPT);
    let ahead = w.spawn(
        to.x.get() + angle.cos() * 20,
        to.y.get() + angle.sin() * 20,
        thing.z.get(),
        kind::TELEPORT_FOG,
    );
    w.sound(ahead, sfx::TELEPT);
    // A voodoo doll is dazed too, and never recovers, as nothing counts for it.
    if thing.player.get().is_some() {
        thing.reaction_time.set(DAZED_TICS);
    }
    thing.angle.set(angle);
    thing.stop();
    true
}

/// The thing ends as high above `ground` as it was above its floor.
fn silently(
    w: &World,
    thing: &'static Thing,
    [x, y]: [Fixed; 2],
    turn: Angle,
    ground: impl Fn() -> Fixed,
) -> bool {
    let height = thing.z.get() - thing.floor_z.get();
    let (mom_x, mom_y) = (thing.mom_x.get(), thing.mom_y.get());
    if !w.teleport_move(thing, x, y, false) {
        return false;
    }
    thing.z.set(ground() + height);
    thing.angle.set(thing.angle.get() + turn);
    thing.set_momentum([mom_x * turn.cos() - mom_y * turn.sin(), mom_y * turn.cos() + mom_x * turn.sin()]);
    if let Some(player) = thing.own_player() {
        // The view moves with the body, but its recovery from a step does not advance a second time.
        let recovery = player.delta_view_height.replace(Fixed::ZERO);
        w.calc_height(player);
        player.delta_view_height.set(recovery);
    }
    true
}

fn between_lines(w: &World, thing: &'static Thing, from: &Line, to: &Line, is_reversed: bool) -> bool {
    let along = if from.dx.abs() > from.dy.abs() {
        (thing.x.get() - from.v1[0]) / from.dx
    } else {
        (thing.y.get() - from.v1[1]) / from.dy
    };
    let (along, turn) = if is_reversed { (Fixed::ONE - along, Angle::ZERO) } else { (along, Angle::DEG_180) };
    let turn = turn + Angle::of(to.dx, to.dy) - Angle::of(from.dx, from.dy);
    let [mut x, mut y] = [to.v2[0] - along * to.dx, to.v2[1] - along * to.dy];

    // A thing arrives on the side that it is heading for, so that it does not cross back at once. A player who is
    // about to step down arrives on the upper side, so that the view does not jump.
    let (front, back) = (to.front.floor.get(), to.back.unwrap_or(to.front).floor.get());
    let is_behind = is_reversed || thing.own_player().is_some() && front < back;
    let nudge = |run: Fixed| Fixed(if (run < Fixed::ZERO) == is_behind { 1 } else { -1 });
    for _ in 0..MOST_NUDGES {
        if to.side_of(x, y) == usize::from(is_behind) {
            break;
        } else if to.dx.abs() > to.dy.abs() {
            y -= nudge(to.dx);
        } else {
            x += nudge(to.dy);
        }
    }
    silently(w, thing, [x, y], turn, || front.max(back))
}
