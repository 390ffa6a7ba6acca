//! Tells an agent what its player knows. It only reads the game. docs/agents.md describes the result.

mod features;
mod passage;
mod specials;
mod text;
mod things;
mod viewpoint;
mod ways;

use model::{Agent, ExploredLine, HappeningKind, Hurt, Observe, Outcome, Phase};

use self::features::Seen;
use self::passage::Passage;
use self::things::Census;
use self::viewpoint::{Viewpoint, whole};
use crate::ffi::*;
use crate::game::Game;
use crate::render;

/// Adds `agent` and `explored` to an outcome, if they were asked for. The viewing seat is entered.
pub fn observe(game: &mut Game, observe: Observe, outcome: &mut Outcome) {
    if !(observe.agent || observe.explored) {
        return;
    }
    let seat = consoleplayer.get() as usize;
    let is_playing = outcome.phase == Phase::Level && outcome.players[seat].is_some();
    let known = players[seat].mo.get().filter(|_| is_playing).map(|body| {
        // The seat's own record is a few tics behind, and is part of the state.
        let mut seen = game.seats.entered().seen_lines().to_vec();
        render::discover(&players[seat], &mut seen);
        (Viewpoint::of(body), Seen(seen))
    });
    outcome.observation.explored =
        observe.explored.then(|| known.as_ref().map(|(_, seen)| explored(seen)).unwrap_or_default());
    outcome.observation.agent = observe.agent.then(|| {
        let agent = known.map(|(eye, seen)| survey(&eye, &seen, seat, outcome)).unwrap_or_default();
        Agent { text: text::tell(&agent, outcome, seat), ..agent }
    });
}

fn survey(eye: &Viewpoint, seen: &Seen, seat: usize, outcome: &Outcome) -> Agent {
    let (census, around) = (Census::take(), ways::around(eye));
    let blows = outcome.happenings.iter().filter_map(|happening| match happening.kind {
        HappeningKind::Damage { player, amount, .. } if player == Some(seat as u8) => Some(amount),
        _ => None,
    });
    let attacker = players[seat].attacker.get().filter(|it| !same(Some(*it), Some(eye.body)));
    let hurt = |amount| Hurt { amount, by: attacker.and_then(|it| census.describe(eye, it)) };
    let (features, within_reach) = features::known(eye, seen, ways::line_within_reach(eye));
    Agent {
        text: String::new(),
        place: Some(eye.pose()),
        things: census.in_sight(eye),
        features,
        ahead: around.first().cloned(),
        around,
        within_reach,
        hurt: blows.reduce(i32::saturating_add).map(hurt),
    }
}

fn explored(seen: &Seen) -> Vec<ExploredLine> {
    let shown = all_lines().iter().filter(|line| seen.has(line) && line.flags.get() & ML_DONTDRAW == 0);
    let describe =
        |line: &line_t| {
            let (feature, passage) = (specials::of(line).map(|special| special.kind), Passage::through(line));
            let [from, to] = [line.v1, line.v2].map(|end| [whole(&end.x), whole(&end.y)]);
            let blocks = passage.is_none_or(|it| it.is_too_low());
            (feature.is_some() || blocks || passage.is_some_and(|it| it.is_a_ledge()))
                .then_some(ExploredLine { from, to, feature, blocks })
        };
    shown.filter_map(describe).collect()
}
