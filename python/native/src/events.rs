//! What a reward is made of.

use model::{HappeningKind, Outcome};
use pyo3::FromPyObject;

/// A number for each kind of event: how much of it there was, or what it is worth. `edgedoom.Reward` explains them.
#[derive(Clone, Copy, Default, FromPyObject)]
pub struct Events {
    pub exit: f64,
    pub death: f64,
    kill: f64,
    frag: f64,
    hit: f64,
    secret: f64,
    pickup: f64,
    damage: f64,
    ammo: f64,
    tic: f64,
}

impl Events {
    /// What befell a seat in the step from `before` to `after`.
    pub fn of(seat: u8, before: &Outcome, after: &Outcome) -> Self {
        let mut events = Self { tic: after.cmds.len() as f64, ..Self::default() };
        let own = Some(seat);
        for happening in &after.happenings {
            match happening.kind {
                HappeningKind::LevelEnd { .. } => events.exit += 1.0,
                HappeningKind::Death { player, .. } if player == own => events.death += 1.0,
                HappeningKind::Death { player: Some(_), by, .. } if by == own => events.frag += 1.0,
                HappeningKind::Death { ref thing, by, .. } if by == own && thing != "barrel" => {
                    events.kill += 1.0
                }
                // Being telefragged or crushed deals thousands.
                HappeningKind::Damage { player, amount, .. } if player == own => {
                    events.damage += f64::from(amount.min(100));
                }
                HappeningKind::Damage { by, .. } if by == own => events.hit += 1.0,
                HappeningKind::Secret { player } if player == seat => events.secret += 1.0,
                HappeningKind::Pickup { player, .. } if player == seat => events.pickup += 1.0,
                _ => {}
            }
        }
        // What a new life takes away was not fired.
        if let [Some(before), Some(after)] = [before, after].map(|it| it.players[usize::from(seat)].as_ref())
            && !before.dead
            && events.death == 0.0
        {
            let spent = before.ammo.iter().zip(after.ammo).map(|(had, has)| had.saturating_sub(has).max(0));
            events.ammo = spent.map(f64::from).sum();
        }
        events
    }

    pub fn worth(&self, prices: &Self) -> f64 {
        self.all().into_iter().zip(prices.all()).map(|(amount, price)| amount * price).sum()
    }

    fn all(&self) -> [f64; 10] {
        let Self { exit, death, kill, frag, hit, secret, pickup, damage, ammo, tic } = *self;
        [exit, death, kill, frag, hit, secret, pickup, damage, ammo, tic]
    }
}
