//! What a step is worth to a player. `edgedoom.reward` does the same for a host's replies, in the same order.

use model::{HappeningKind, Outcome};
use pyo3::prelude::*;

/// The fields of `edgedoom.Reward`, in their order.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    Exit,
    Death,
    Kill,
    Frag,
    Hit,
    Secret,
    Pickup,
    Damage,
    Ammo,
    Tic,
    East,
}

const EVENTS: usize = Event::East as usize + 1;

pub struct Prices {
    prices: [f64; EVENTS],
    /// Whether each ends the episode.
    ends: [bool; EVENTS],
}

impl Prices {
    pub fn of(options: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self { prices: options.getattr("prices")?.extract()?, ends: options.getattr("ends")?.extract()? })
    }

    pub fn death_ends(&self) -> bool {
        self.ends[Event::Death as usize]
    }

    /// A seat's reward for the tics between two outcomes, and whether an event of theirs ends the episode.
    pub fn judge(&self, before: &Outcome, after: &Outcome, tics: u32, seat: usize) -> (f64, bool) {
        let (mut reward, mut is_over, mut has_died) = (0.0, false, false);
        let mut count = |event: Event, amount: f64| {
            reward += self.prices[event as usize] * amount;
            is_over |= self.ends[event as usize] && amount != 0.0;
        };
        count(Event::Tic, tics.into());
        for (event, amount) in after.happenings.iter().filter_map(|it| befell(&it.kind, seat as u8)) {
            count(event, amount.into());
            has_died |= event == Event::Death;
        }
        // What a new life takes away was not fired, and the way to its start was not walked.
        if let (Some(had), Some(has)) = (&before.players[seat], &after.players[seat])
            && !had.dead
            && (!has_died || has.dead)
        {
            let falls = had.ammo.iter().zip(has.ammo).map(|(&had, has)| i64::from(had) - i64::from(has));
            count(
                Event::Ammo,
                if has_died { 0.0 } else { falls.map(|fall| fall.max(0)).sum::<i64>() as f64 },
            );
            count(Event::East, (f64::from(has.x) - f64::from(had.x)) / 65536.0);
        }
        (reward, is_over)
    }
}

fn befell(happening: &HappeningKind, seat: u8) -> Option<(Event, i32)> {
    let own = Some(seat);
    Some(match happening {
        HappeningKind::LevelEnd { .. } => (Event::Exit, 1),
        // Being telefragged or crushed deals thousands.
        HappeningKind::Damage { player, amount, .. } if *player == own => (Event::Damage, 100.min(*amount)),
        HappeningKind::Damage { by, .. } if *by == own => (Event::Hit, 1),
        HappeningKind::Death { player, .. } if *player == own => (Event::Death, 1),
        HappeningKind::Death { thing, player, by } if *by == own && thing != "barrel" => {
            (if player.is_some() { Event::Frag } else { Event::Kill }, 1)
        }
        HappeningKind::Secret { player } if *player == seat => (Event::Secret, 1),
        HappeningKind::Pickup { player, .. } if *player == seat => (Event::Pickup, 1),
        _ => return None,
    })
}
