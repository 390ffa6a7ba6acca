//! One step for several players, each with a copy of the same world: its tics run once, and each view is drawn.

use model::{Error, Outcome, Start, Step};

use crate::platform::journal::JOURNAL;
use crate::{Engine, Played, check, check_view, count_tics, screen, state};

impl Engine {
    /// Runs steps that [share their tics](Step::shares_tics_with) as one, with all their events. `each` gets their
    /// outcomes in turn, while the engine has that step's frame.
    ///
    /// Where commands alone move the world, each is what its step would give alone, except that it has all their
    /// interfaces, in its state and its messages. `None` if their worlds differ or anything fails: then each must be run alone, which tells why.
    pub fn step_shared(
        &mut self,
        work: u64,
        steps: &[&Step],
        each: &mut dyn FnMut(&Self, Outcome),
    ) -> Option<()> {
        let mut copies = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            let Start::State(state) = &step.start else { return None };
            (check(step).is_ok() && steps[..at].iter().all(|other| step.shares_tics_with(other)))
                .then_some(())?;
            copies.push((usize::from(step.view), &state[..]));
        }
        let state = state::with_seats_from(&copies)?;
        self.play_shared(work, &state, steps, each).ok()
    }

    fn play_shared(
        &mut self,
        work: u64,
        state: &[u8],
        steps: &[&Step],
        each: &mut dyn FnMut(&Self, Outcome),
    ) -> Result<(), Error> {
        let mut all = Step { tics: steps[0].tics.clone(), ..Step::default() };
        for step in &steps[1..] {
            all.tics
                .iter_mut()
                .zip(&step.tics)
                .for_each(|(tic, own)| tic.events.extend_from_slice(&own.events));
        }
        let game = self.prepare(steps[0].view.into());
        JOURNAL.views.set(steps.iter().fold(0, |views, step| views | 1 << step.view));
        state::restore(game, state)?;
        for step in steps {
            check_view(step.view)?;
            game.give_preferences(step);
        }
        let Played { saved, cmds, meter } =
            self.play(work, &all, Some(count_tics(&all)), None, &mut |_| {})?;
        let happenings = JOURNAL.happenings.take();
        for step in steps {
            JOURNAL.view.set(step.view.into());
            JOURNAL.happenings.replace(happenings.clone());
            self.game.enter_view();
            let may_alter_game = screen::may_alter_game(step);
            let mut meter = meter.for_frame_of(step, screen::is_needed(step));
            meter.admit_rest(cmds.len(), self.game.map.is_some())?;
            let outcome =
                self.report(step, Played { saved: saved.clone(), cmds: cmds.clone(), meter }, &mut |_| {})?;
            each(self, outcome);
            if may_alter_game {
                state::restore(&mut self.game, &saved.bytes)?;
            }
        }
        Ok(())
    }
}
