//! Where every thing is on each tic, as text that can be compared with another port's.

use std::io::{self, Write};

use model::{Outcome, Phase};

/// The tic, then `x,y,z` of each thing in fixed point. A tic outside a level has no line.
pub fn write_line(out: &mut impl Write, tic: usize, outcome: &Outcome) -> io::Result<()> {
    let Some(world) = outcome.observation.world.as_ref().filter(|_| outcome.phase == Phase::Level) else {
        return Ok(());
    };
    write!(out, "{tic}")?;
    world.things.iter().try_for_each(|thing| write!(out, " {},{},{}", thing.x, thing.y, thing.z))?;
    writeln!(out)
}
