//! Where every thing is on each tic, as text that can be compared with another port's.
//!
//! A line is for the moment at which dsda-doom reads the next tic's commands. By then a level that was finished has
//! been left, the next one has been entered, and a player who asked for it has a new body. A demo's last tic has no line.

use std::io::Write;

use anyhow::Result;
use model::{Cmd, Observe, Outcome, Phase, Start, Step, Tic};

const PAUSE: Cmd = Cmd { forward: 0, side: 0, turn: 0, buttons: 0x81 };

/// The line for `tic`, given the outcomes of that tic and of the next, which have observed the world.
pub fn write_line(
    out: &mut impl Write,
    tic: usize,
    [now, next]: [&Outcome; 2],
    mut function: impl FnMut(Step) -> Result<Outcome>,
) -> Result<()> {
    if next.phase != Phase::Level {
        return Ok(());
    }
    let mut seats = now.players.iter().flatten().zip(next.players.iter().flatten());
    let is_renewed = now.phase != Phase::Level || seats.any(|(now, next)| now.dead && !next.dead);
    let renewed = is_renewed.then(|| function(up_to_the_next_tic(now, next))).transpose()?;
    write!(out, "{tic}")?;
    for thing in renewed.as_ref().unwrap_or(now).observation.world.iter().flat_map(|world| &world.things) {
        write!(out, " {},{},{}", thing.x, thing.y, thing.z)?;
    }
    Ok(writeln!(out)?)
}

/// A paused tic does all that comes before the world moves. To load a level ends any pause.
fn up_to_the_next_tic(now: &Outcome, next: &Outcome) -> Step {
    let loads_level = now.phase != Phase::Level || next.level.time < now.level.time;
    let mut cmds = now.players.each_ref().map(|player| player.as_ref().map(|_| Cmd::default()));
    if let Some(cmd) = cmds.iter_mut().flatten().next().filter(|_| loads_level || !now.interface.paused) {
        *cmd = PAUSE;
    }
    Step {
        start: Start::State(now.state.clone()),
        tics: vec![Tic { cmds, ..Tic::default() }],
        observe: Observe { world: true, ..Observe::default() },
        ..Step::default()
    }
}
