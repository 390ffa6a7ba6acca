//! Playing one demo in our engine, through the state on every tic, and in dsda-doom beside it.

use std::path::{Path, PathBuf};
use std::process::Command;

use doom_core::Engine;
use model::{Cmd, Complevel, NewGame, Observe, SEATS, Start, Step, Tic};
use tempfile::TempDir;
use wad::demo::Demo;
use wad::{Source, Sources};

use crate::oracle::{self, Oracle, Parting};

/// A patch that keeps a random player alive, and armed.
pub const STURDY: &str = "Patch File for DeHackEd v3.0\nDoom version = 21\nPatch format = 6\n\n\
    Misc 0\nInitial Health = 30000\nInitial Bullets = 5000\n\nAmmo 0\nMax ammo = 5000\n";

/// Runs `job` in a process of its own, as a process can hold only one game's data, and gives what it returns.
///
/// That process runs the calling test again, as far as its first call of this, so a test can have only one `job`.
pub fn apart(input: &str, job: impl FnOnce(&str) -> String) -> String {
    const FOLDER: &str = "EDGEDOOM_TEST_JOB";
    if let Some(folder) = std::env::var_os(FOLDER).map(PathBuf::from) {
        std::fs::write(folder.join("output"), job(&std::fs::read_to_string(folder.join("input")).unwrap()))
            .unwrap();
        std::process::exit(0);
    }
    let (folder, test) = (tempfile::tempdir().unwrap(), std::thread::current());
    std::fs::write(folder.path().join("input"), input).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args([test.name().unwrap(), "--exact", "--include-ignored", "--nocapture"])
        .env(FOLDER, folder.path());
    // Each tic's observation has a string for each thing. With room for them all, `malloc` takes half the time.
    command.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=4000");
    let said = command.output().unwrap();
    let output = std::fs::read_to_string(folder.path().join("output"));
    output
        .unwrap_or_else(|_| panic!("{input:.80}: {}\n{}", said.status, String::from_utf8_lossy(&said.stderr)))
}

/// The folder of the corpus's maps and demos for later rules. Without one, the test says that it was skipped.
pub fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("EDGEDOOM_CORPUS");
    if folder.is_none() {
        eprintln!("skipped: EDGEDOOM_CORPUS is not set");
    }
    Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder?).join("later-rules"))
}

/// Both engines, with the same data. There can be one in a process: see [`apart`].
pub struct Pair {
    pub engine: Engine,
    folder: TempDir,
    tap: PathBuf,
    arguments: Vec<PathBuf>,
}

/// A demo on which the engines agreed.
#[derive(Clone, Debug)]
pub struct Played {
    /// Those that were compared.
    pub tics: usize,
    /// Differs if anything happened differently.
    pub digest: u64,
    /// Of its states.
    pub median_bytes: usize,
    /// The fault of dsda-doom's, or the crowd, that ended it early.
    pub cut_short: Option<String>,
}

impl Pair {
    /// `iwad` is the name of an installed one.
    pub fn new(iwad: &str, wads: &[&[u8]], patches: &[&[u8]]) -> Self {
        let (folder, iwad_path) = (tempfile::tempdir().unwrap(), wad::files::find(iwad.as_ref()).unwrap());
        let mut arguments = vec!["-iwad".into(), iwad_path.clone()];
        let [files, patches] =
            [("-file", "wad", wads), ("-deh", "deh", patches)].map(|(flag, extension, all)| {
                arguments.extend(all.first().map(|_| flag.into()));
                Vec::from_iter(all.iter().enumerate().map(|(at, bytes)| {
                    let name = format!("{at}.{extension}");
                    std::fs::write(folder.path().join(&name), bytes).unwrap();
                    arguments.push(name.clone().into());
                    Source { name, bytes: bytes.to_vec() }
                }))
            });
        let iwad = Source { name: iwad.into(), bytes: std::fs::read(iwad_path).unwrap() };
        let sources = Sources { iwad, files, patches, version: None, complevel: Some(Complevel::Mbf21) };
        let engine = Engine::boot(wad::survey(&sources).unwrap().bundle.leak(), &mut |_, _, _| {}).unwrap();
        Self { engine, tap: oracle::build_tap(folder.path()), folder, arguments }
    }

    pub fn play(&mut self, demo: &Demo) -> Result<Played, String> {
        self.play_lump(&demo.to_bytes().unwrap())
    }

    /// An error names the first difference. `EDGEDOOM_TEST_KEEP` then names a folder to copy the files to.
    pub fn play_lump(&mut self, lump: &[u8]) -> Result<Played, String> {
        let played = self.compare(lump)?;
        played.cut_short.clone().map_or(Ok(played), Err)
    }

    /// The same, but that a fault of dsda-doom's own only ends the game early.
    pub fn play_as_far_as_it_can(&mut self, demo: &Demo) -> Result<Played, String> {
        self.compare(&demo.to_bytes().unwrap())
    }

    fn compare(&mut self, lump: &[u8]) -> Result<Played, String> {
        let demo = Demo::parse(lump, self.engine.game().rules.mode).map_err(|error| error.to_string())?;
        let mut oracle = Oracle::start(self.folder.path(), &self.tap, &self.arguments, lump);
        let (mut start, observe) =
            (Start::New(demo.game.clone()), Observe { world: true, ..Observe::default() });
        let (map, level) = (demo.game.map.unwrap_or_default(), demo.game.complevel.unwrap());
        let (mut sizes, mut cut_short) = (Vec::new(), None);
        for (&cmds, tic) in demo.tics.iter().zip(1..) {
            let step = Step { start, tics: vec![Tic { cmds, ..Tic::default() }], observe, ..Step::default() };
            let compared = match self.engine.step(&step, &mut |_| {}) {
                Ok(outcome) => oracle.compare(&self.engine, &outcome).map(|()| outcome.state),
                Err(error) => Err(oracle.compare_refusal(&error)),
            };
            let place = |fault| format!("{map}, complevel {level}, tic {tic}: {fault}");
            match compared {
                Ok(state) => {
                    sizes.push(state.len());
                    start = Start::State(state);
                }
                Err(Parting::Theirs(fault)) => {
                    cut_short = Some(place(fault));
                    break;
                }
                Err(Parting::Ours(fault)) => {
                    self.keep_files(&format!("{map}-{level}"));
                    return Err(place(fault));
                }
            }
        }
        sizes.sort_unstable();
        let median_bytes = sizes.get(sizes.len() / 2).copied().unwrap_or(0);
        Ok(Played { tics: sizes.len(), digest: oracle.digest(), median_bytes, cut_short })
    }

    fn keep_files(&self, map: &str) {
        if let Some(to) = std::env::var_os("EDGEDOOM_TEST_KEEP").map(PathBuf::from) {
            for file in self.folder.path().read_dir().unwrap().flatten().filter(|it| it.path().is_file()) {
                std::fs::copy(file.path(), to.join(format!("{map}-{}", file.file_name().display()))).unwrap();
            }
        }
    }
}

/// A demo of seeded random play: bursts of running, turning and shooting, with much pressing of walls.
pub fn random_play(game: NewGame, seed: u64, length: usize) -> Demo {
    const FIRE: u8 = 1;
    const USE: u8 = 2;
    const CHANGE_WEAPON: u8 = 4;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut held = [Cmd::default(); SEATS];
    let fine = if game.complevel == Some(Complevel::Mbf21) { 255 } else { 0 };
    let mut next = |seat: usize| {
        if random.u8(..12) == 0 {
            held[seat] = Cmd {
                forward: random.choice([50, 50, 50, 50, 25, 0, 0, -50]).unwrap(),
                side: random.choice([0, 0, 0, 40, -40, 24]).unwrap(),
                turn: if random.bool() { 0 } else { random.i16(-8..=8) << 8 | random.i16(..) & fine },
                buttons: if random.u8(..3) == 0 { FIRE } else { 0 },
            };
        }
        let pressed = match random.u8(..200) {
            0 => CHANGE_WEAPON | random.u8(..9) << 3,
            1..60 => USE,
            _ => 0,
        };
        Cmd { buttons: held[seat].buttons | pressed, ..held[seat] }
    };
    let players = usize::from(game.players);
    let tics = (0..length).map(|_| std::array::from_fn(|seat| (seat < players).then(|| next(seat))));
    Demo::new(game, tics.collect())
}
