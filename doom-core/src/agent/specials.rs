//! What vanilla's numbered lines mean to a player.

use model::{Colour, FeatureKind, Trigger};

use super::passage::Passage;
use crate::ffi::*;

#[derive(Clone, Copy)]
pub struct Special {
    pub kind: FeatureKind,
    pub name: &'static str,
    pub by: Trigger,
    pub key: Option<Colour>,
}

/// `None` for a plain line, one that is meant to look plain, and a hidden trigger such as a trap's.
pub fn of(line: &line_t) -> Option<Special> {
    use FeatureKind::*;
    use Trigger::*;

    let number = line.special.get();
    let (kind, name, by) = match number {
        11 => (Exit, "exit", Use),
        51 => (Exit, "secret exit", Use),
        52 => (Exit, "exit", Walk),
        124 => (Exit, "secret exit", Walk),
        _ if line.flags.get() & ML_SECRET != 0 => return None,
        1 | 26..=28 | 31..=34 | 117 | 118 => (Door, "door", Use),
        46 => (Door, "door", Shoot),
        39 | 97 => (Teleporter, "teleporter", Walk),
        10 | 88 | 120 | 121 if borders_its_target(line) => (Lift, "lift", Walk),
        21 | 62 | 122 | 123 if borders_its_target(line) => (Lift, "lift", Use),
        21 | 62 | 122 | 123 => (Switch, "switch that calls a lift", Use),
        29 | 61 | 63 | 99 | 103 | 111 | 112 | 114 | 115 | 133..=137 if borders_its_target(line) => {
            (Door, "door", Use)
        }
        29 | 61 | 63 | 99 | 103 | 111 | 112 | 114 | 115 | 133..=137 => {
            (Switch, "switch that opens a door", Use)
        }
        42 | 50 | 113 | 116 => (Switch, "switch that closes a door", Use),
        9 | 23 | 45 | 60 | 70 | 71 | 102 => (Switch, "switch that lowers a floor", Use),
        14 | 15 | 18 | 20 | 55 | 64..=69 | 101 | 131 | 132 | 140 => {
            (Switch, "switch that raises a floor", Use)
        }
        24 | 47 => (Switch, "switch that raises a floor", Shoot),
        7 | 127 => (Switch, "switch that builds stairs", Use),
        41 | 43 | 49 => (Switch, "switch that lowers a ceiling", Use),
        138 | 139 => (Switch, "light switch", Use),
        _ => return None,
    };
    let key = match number {
        26 | 32 | 99 | 133 => Some(Colour::Blue),
        27 | 34 | 136 | 137 => Some(Colour::Yellow),
        28 | 33 | 134 | 135 => Some(Colour::Red),
        _ => None,
    };
    Some(Special { kind, name, by, key })
}

/// A door's name says whether one can walk through.
pub fn name(line: &line_t, special: Special) -> &'static str {
    match (special.kind, Passage::through(line)) {
        (FeatureKind::Door, Some(passage)) if !passage.is_too_low() => "open door",
        (FeatureKind::Door, _) => "closed door",
        _ => special.name,
    }
}

fn borders_its_target(line: &line_t) -> bool {
    let tag = line.tag.get();
    tag != 0
        && line.backsector.get().is_some()
        && [&line.frontsector, &line.backsector]
            .iter()
            .filter_map(|it| it.get())
            .any(|it| it.tag.get() == tag)
}
