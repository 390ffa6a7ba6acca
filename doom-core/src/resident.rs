//! A game that stays in the engine from step to step, so that nothing is restored or saved.

use model::{Error, Outcome, Start, Step};

use crate::platform::zone;
use crate::{Engine, check, check_view, free_slots, open, screen, state};

/// What is known of the game that the last step left.
#[derive(Clone, Copy)]
pub struct Resident {
    /// With more of the thinkers' slots in use, the spent ones are taken back. That bounds the game's memory.
    most_slots: usize,
}

impl Resident {
    /// For a game that has just been opened.
    fn new() -> Self {
        Self { most_slots: zone::used() * 3 / 2 + 512 }
    }
}

impl Engine {
    /// Like [`step_within`](Self::step_within), with two differences. An empty state stands for the game as the last resident
    /// step left it. And the outcome has a state and a world's hash only if the step gives `state_at`.
    ///
    /// A step that is refused before its tics leaves the game as it was. One that fails later leaves none.
    pub fn step_resident(&mut self, work: u64, step: &Step) -> Result<Outcome, Error> {
        check(step)?;
        let resident = match (&step.start, self.resident) {
            (Start::State(state), resident) if state.is_empty() => {
                let resident = resident.ok_or_else(|| {
                    Error::Malformed("no game is resident: start one, or give a state".into())
                })?;
                check_view(step.view)?;
                let game = self.prepare(step.view.into());
                match zone::used() > resident.most_slots {
                    true => free_slots(game).map(|()| Resident::new())?,
                    false => resident,
                }
            }
            _ => self.replace_resident(step)?,
        };
        let played = self.play(work, step, step.state_at.map(u64::from), None, &mut |_| {})?;
        self.game.enter_view();
        let undrawn = screen::may_alter_game(step).then(|| state::save(&mut self.game)).transpose()?;
        let outcome = self.report(step, played, &mut |_| {})?;
        if let Some(undrawn) = undrawn {
            state::restore(&mut self.game, &undrawn.bytes)?;
            // The frame's palette is at this seat's gamma.
            self.game.enter_view();
        }
        self.resident = Some(resident);
        Ok(outcome)
    }

    fn replace_resident(&mut self, step: &Step) -> Result<Resident, Error> {
        let before = self.resident.and_then(|_| state::save(&mut self.game).ok());
        let opened = open(self.prepare(step.view.into()), &step.start).and_then(|_| check_view(step.view));
        if let (Err(_), Some(before)) = (&opened, before) {
            self.resident = state::restore(self.prepare(0), &before.bytes).ok().map(|_| Resident::new());
        }
        opened.map(|()| Resident::new())
    }
}
