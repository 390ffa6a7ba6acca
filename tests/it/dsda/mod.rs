//! Playing demos through the function and through dsda-doom, an independent engine, and comparing the two.

#[allow(dead_code, reason = "the later rules compare more kinds of field")]
#[path = "../../../doom-core/tests/tap/mod.rs"]
mod tap;
mod world;

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::process::Command;

use edgedoom::{Data, Game};
use model::{Cmd, NewGame, Observe, Outcome, Phase, SEATS, Start, Step, Tic};
use tempfile::TempDir;
use wad::demo::Demo;
use wad::{GameVersion, episode_and_map};
use wire::{Encoding, Request};

use self::world::World;
pub use self::world::can_tap;
use crate::support::{iwad, output, tool};

/// Plays a demo one request a tic, with nothing but the state between them.
pub fn play(game: &Game, demo: &Demo, observe: Observe, mut each: impl FnMut(&Outcome)) {
    let mut instance = game.instance().unwrap();
    let mut start = Start::New(demo.game.clone());
    for (&cmds, tic) in demo.tics.iter().zip(1..) {
        let step = Step { start, tics: vec![Tic { cmds, ..Tic::default() }], observe, ..Step::default() };
        let reply = instance.step(&Request::new(step, Encoding::None));
        let outcome = reply.unwrap_or_else(|error| panic!("tic {tic} of {:?}: {error}", demo.game)).outcome;
        each(&outcome);
        start = Start::State(outcome.state);
    }
}

/// A demo of seeded random play: bursts of running, turning, shooting, using and changing weapons.
pub fn random_play(game: NewGame, seed: u64, length: usize) -> Demo {
    const FIRE: u8 = 1;
    const USE: u8 = 2;
    const CHANGE_WEAPON: u8 = 4;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut held = [Cmd::default(); SEATS];
    let mut next = |seat: usize| {
        if random.u8(..12) == 0 {
            held[seat] = Cmd {
                forward: random.choice([50, 50, 50, 50, 25, 0, -50]).unwrap(),
                side: random.choice([0, 0, 0, 40, -40, 24]).unwrap(),
                turn: if random.bool() { 0 } else { random.i16(-6..=6) << 8 },
                buttons: if random.u8(..3) == 0 { FIRE } else { 0 },
            };
        }
        let pressed = match random.u8(..100) {
            0 => CHANGE_WEAPON | random.u8(..8) << 3,
            1..8 => USE,
            _ => 0,
        };
        Cmd { buttons: held[seat].buttons | pressed, ..held[seat] }
    };
    let players = usize::from(game.players);
    let tics = (0..length).map(|_| std::array::from_fn(|seat| (seat < players).then(|| next(seat))));
    Demo::new(game, tics.collect())
}

/// A player's x, y, z, angle, map and episode.
type Place = [i32; 6];

/// The game after each tic.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// Where they are, and whether they are dead. Between levels they are nowhere.
    players: Vec<Vec<(Place, bool)>>,
    worlds: Vec<Option<World>>,
}

impl Trace {
    /// What a step must observe for its outcome to be pushed.
    pub fn observe() -> Observe {
        Observe { world: true, ..Observe::default() }
    }

    pub fn of(game: &Game, demo: &Demo) -> Self {
        let mut trace = Self::default();
        play(game, demo, Self::observe(), |outcome| trace.push(outcome));
        trace
    }

    pub fn push(&mut self, outcome: &Outcome) {
        let map = outcome.map.as_deref().and_then(episode_and_map).filter(|_| outcome.phase == Phase::Level);
        let players = map.into_iter().flat_map(|(episode, map)| {
            outcome
                .players
                .iter()
                .flatten()
                .map(move |it| ([it.x, it.y, it.z, it.angle as i32, map.into(), episode.into()], it.dead))
        });
        self.players.push(players.collect());
        self.worlds.push(World::of(outcome));
    }

    /// The first difference from dsda-doom's playing of a demo file, if there is one.
    pub fn desync(&self, data: &Data, demo: &[u8]) -> Option<String> {
        let folder = run(data, demo, &["-export_ghost", "ghost"]);
        let of_world = can_tap().then(|| world::desync(&self.worlds, folder.path())).flatten();
        let found = self.desync_of_players(&ghost(folder.path())).into_iter().chain(of_world);
        found.min_by_key(|(tic, _)| *tic).map(|(tic, how)| format!("tic {tic}, {how}"))
    }

    fn desync_of_players(&self, ghost: &HashMap<i32, Vec<Place>>) -> Option<(i32, String)> {
        // dsda-doom notes a tic at the start of the next, so it misses the last, and by then it has already
        // left a finished level, entered the next, or brought a player back to life.
        for (pair, tic) in self.players.windows(2).zip(1..) {
            let [now, next] = pair else { unreachable!() };
            if now.len() != next.len() {
                continue;
            }
            let theirs = ghost.get(&tic).map_or(&[][..], Vec::as_slice);
            if theirs.len() != now.len() {
                return Some((tic, format!("{} players in a level, not {}", now.len(), theirs.len())));
            }
            for (player, (&(ours, dead), theirs)) in now.iter().zip(theirs).enumerate() {
                let reborn = dead && !next[player].1;
                if ours != *theirs && !reborn {
                    let how = format!("[x, y, z, angle, map, episode] is {ours:?}, not {theirs:?}");
                    return Some((tic, format!("player {player}: {how}")));
                }
            }
        }
        ghost.is_empty().then(|| (0, "dsda-doom played nothing".into()))
    }
}

/// Plays a demo in both engines, fails unless they agree, and gives what they agreed on.
#[track_caller]
pub fn assert_in_sync(game: &Game, data: &Data, demo: &Demo) -> Trace {
    let trace = Trace::of(game, demo);
    if let Some(desync) = trace.desync(data, &demo.to_bytes().unwrap()) {
        panic!("{desync}, in {:?} of {data:?}", demo.game);
    }
    trace
}

/// Has dsda-doom play a demo with these `flags`, and gives the folder of what it wrote.
fn run(data: &Data, demo: &[u8], flags: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("demo.lmp"), demo).unwrap();
    // By default dsda-doom mends two slips that vanilla plays with. Freedoom's E3M7 has one of them: a
    // two-sided line with no back.
    let settings = "overrun_missedbackside_emulate 1\noverrun_donut_emulate 1\n";
    std::fs::write(folder.path().join("vanilla.cfg"), settings).unwrap();
    let mut command = Command::new(tool("dsda-doom"));
    command.args(["-config", "vanilla.cfg"]);
    // A folder of its own keeps the user's settings out, and tests apart.
    command.current_dir(&folder).env("HOME", folder.path()).env("XDG_DATA_HOME", folder.path());
    command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
    let absolute = |path: &std::path::PathBuf| wad::files::find(path).unwrap().canonicalize().unwrap();
    command.arg("-iwad").arg(absolute(&data.iwad.clone().unwrap_or_else(|| iwad("freedoom1.wad"))));
    for (flag, paths) in [("-file", &data.files), ("-deh", &data.patches)] {
        if !paths.is_empty() {
            command.arg(flag).args(paths.iter().map(absolute));
        }
    }
    if let Some(version) = data.gameversion {
        let level = match version {
            GameVersion::V1_9 => "2",
            GameVersion::Ultimate => "3",
            GameVersion::Final | GameVersion::Final2 => "4",
        };
        command.args(["-complevel", level]);
    }
    if can_tap() {
        command.env("LD_PRELOAD", tap::build(folder.path(), &[]));
        command.stdout(File::create(folder.path().join("world.bin")).unwrap());
    }
    output(command.args(["-timedemo", "demo.lmp", "-nodraw", "-nosound"]).args(flags));
    folder
}

/// What dsda-doom's `-analysis` says of a demo, by name.
pub fn analysis(data: &Data, demo: &[u8]) -> HashMap<String, String> {
    let text = std::fs::read_to_string(run(data, demo, &["-analysis"]).path().join("analysis.txt")).unwrap();
    text.lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

pub fn ghost_of(data: &Data, demo: &[u8]) -> HashMap<i32, Vec<Place>> {
    ghost(run(data, demo, &["-export_ghost", "ghost"]).path())
}

/// dsda-doom's places of the players, by tic.
fn ghost(folder: &Path) -> HashMap<i32, Vec<Place>> {
    let bytes = std::fs::read(folder.join("ghost.gst")).unwrap();
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
    let mut ghost = HashMap::<_, Vec<_>>::new();
    for &[x, y, z, angle, _sprite, _frame, map, episode, tic] in numbers[2..].as_chunks().0 {
        ghost.entry(tic).or_default().push([x, y, z, angle, map, episode]);
    }
    ghost
}
