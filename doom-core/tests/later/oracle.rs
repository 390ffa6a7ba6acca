//! dsda-doom's world after each tic, as the tap finds it in its memory, and how ours differs from it.
//!
//! To compare one more field, add its row to a table.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use doom_core::{Engine, Flats, Wall};
use model::specials::SectorType;
use model::{Error, Outcome, Phase, Player, Sector};
use xxhash_rust::xxh3::Xxh3Default;

use crate::tap::{self, ALL, Field, SECTOR, THING, Test, define};

/// Flats, lines and sides outnumber all else and keep their differences, so they are compared on one tic in so many.
const SCENERY_PERIOD: i32 = 15;
/// dsda-doom raises this, which is no weapon, when an empty one is put away and no other is asked for.
const NO_WEAPON: u8 = 10;
/// In a state, as docs/state.md says.
const MOST_THINGS: i32 = 32_768;

const PLAYER: [Field<Player>; 10] = [
    Field("health", 40, 4, ALL, |it| it.health),
    Field("armor", 44, 4, ALL, |it| it.armor),
    Field("weapon", 192, 4, ALL, |it| it.weapon.into()),
    Field("bullets", 236, 4, ALL, |it| it.ammo[0]),
    Field("shells", 240, 4, ALL, |it| it.ammo[1]),
    Field("cells", 244, 4, ALL, |it| it.ammo[2]),
    Field("rockets", 248, 4, ALL, |it| it.ammo[3]),
    Field("kills", 300, 4, ALL, |it| it.kills),
    Field("items", 304, 4, ALL, |it| it.items),
    Field("secrets", 308, 4, ALL, |it| it.secrets),
];

const SPECIAL: [Field<Sector>; 1] =
    [Field("special", 274, 2, Test::Type(!SectorType::LASTING as i32), |it| it.special.into())];

const FLATS: [Field<Flats>; 6] = [
    Field("floor's flat", 268, 2, Test::Picture, |it| it.pictures[0].into()),
    Field("ceiling's flat", 270, 2, Test::Picture, |it| it.pictures[1].into()),
    Field("floor's x offset", 244, 4, ALL, |it| it.offsets[0]),
    Field("floor's y offset", 248, 4, ALL, |it| it.offsets[1]),
    Field("ceiling's x offset", 252, 4, ALL, |it| it.offsets[2]),
    Field("ceiling's y offset", 256, 4, ALL, |it| it.offsets[3]),
];

const LINE: [Field<i16>; 1] = [Field("special", 40, 2, Test::Type(-1), |&it| it.into())];

const SIDE: [Field<Wall>; 5] = [
    Field("x offset", 0, 4, ALL, |it| it.offsets[0]),
    Field("y offset", 4, 4, ALL, |it| it.offsets[1]),
    Field("top", 8, 2, Test::Picture, |it| it.pictures[0].into()),
    Field("middle", 12, 2, Test::Picture, |it| it.pictures[1].into()),
    Field("bottom", 10, 2, Test::Picture, |it| it.pictures[2].into()),
];

/// The tap works these out itself.
const BLOCK: [Field<[i32; 2]>; 2] =
    [Field("count of lines", 0, 0, ALL, |it| it[0]), Field("sum of lines", 0, 0, ALL, |it| it[1])];

/// Compiles the tap in `folder`.
pub fn build_tap(folder: &Path) -> PathBuf {
    let more = [define("PLAYER", &PLAYER), define("SPECIAL", &SPECIAL), define("FLATS", &FLATS)];
    let scenery = [define("LINE", &LINE), define("SIDE", &SIDE)];
    let period = format!("-DSCENERY_PERIOD={SCENERY_PERIOD}");
    tap::build(folder, &[&more[..], &scenery, &[period]].concat())
}

/// Why two games cannot be compared any further.
pub enum Parting {
    /// Any difference is, until it is shown otherwise.
    Ours(String),
    /// dsda-doom 0.25 has crashed or hung, as some generated patches make it, or has raised no weapon, or has more
    /// things than a state holds.
    Theirs(String),
}

/// dsda-doom, playing a demo no faster than it is read.
pub struct Oracle {
    child: Child,
    stream: BufReader<ChildStdout>,
    log: PathBuf,
    tic: i32,
    /// By table: each picture as ours and theirs last were in this level.
    pictures: HashMap<&'static str, Vec<[i32; 2]>>,
    /// By table and our number: their number for a picture.
    numbers: HashMap<(&'static str, i32), i32>,
    digest: Xxh3Default,
}

impl Oracle {
    /// `folder` keeps the user's settings out.
    pub fn start(folder: &Path, tap: &Path, arguments: &[PathBuf], demo: &[u8]) -> Self {
        std::fs::write(folder.join("demo.lmp"), demo).unwrap();
        let log = folder.join("log");
        let mut command = Command::new("dsda-doom");
        command.env("PATH", format!("{}:/usr/games", std::env::var("PATH").unwrap_or_default()));
        command.current_dir(folder).env("HOME", folder).env("XDG_DATA_HOME", folder).env("LD_PRELOAD", tap);
        command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
        command.args(arguments).args(["-timedemo", "demo.lmp", "-nodraw", "-nosound", "-no_message_box"]);
        command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap());
        let mut child = command.spawn().expect("dsda-doom is installed");
        let stream = BufReader::with_capacity(1 << 16, child.stdout.take().unwrap());
        let (pictures, numbers, digest) = Default::default();
        Self { child, stream, log, tic: 0, pictures, numbers, digest }
    }

    /// Of all that has been compared, but for the types of lines and sectors.
    pub fn digest(&self) -> u64 {
        self.digest.digest()
    }

    /// Whether it ends in a level.
    fn next_tic(&mut self) -> Result<bool, Parting> {
        let [tic, is_in_level] = self.row()?;
        self.tic += 1;
        assert_eq!(tic, self.tic, "the tap missed a tic");
        Ok(is_in_level != 0)
    }

    /// Compares the next tic with a step that was refused. On a slow machine, the tap ends a game that spawns things
    /// without end before it comes to that.
    pub fn compare_refusal(&mut self, error: &Error) -> Parting {
        match self.next_tic().and_then(|is_in_level| if is_in_level { self.row() } else { Ok([0]) }) {
            Ok([things]) if things > MOST_THINGS && matches!(error, Error::TooLarge(_)) => {
                Parting::Theirs(format!("it has {things} things"))
            }
            Ok([things]) => Parting::Ours(format!("{error}; dsda-doom has {things} things")),
            Err(parting) => parting,
        }
    }

    /// Compares the next tic with the outcome of a step that observed the world.
    pub fn compare(&mut self, engine: &Engine, outcome: &Outcome) -> Result<(), Parting> {
        let is_in_level = self.next_tic()?;
        if is_in_level != (outcome.phase == Phase::Level) {
            let (phase, map) = (outcome.phase, outcome.map.as_deref().unwrap_or_default());
            return Err(Parting::Ours(format!(
                "we are in the phase {phase:?} of {map}, and dsda-doom is not"
            )));
        } else if !is_in_level {
            self.pictures.clear();
            return Ok(());
        }
        let world = outcome.observation.world.as_ref().expect("the step observes the world");
        // All are read before any is reported, since a thing's fault is often a sector's.
        let things = self.table("thing", &THING, world.things.iter(), |it| {
            format!(
                " ({} at {}, {} with health {} and flags {:x})",
                it.kind,
                it.x >> 16,
                it.y >> 16,
                it.health,
                it.flags
            )
        })?;
        let sectors =
            self.table("sector", &SECTOR, world.sectors.iter(), |it| format!(" (tag {})", it.tag))?;
        let players = self.table("player", &PLAYER, outcome.players.iter().flatten(), |_| String::new())?;
        if let Some(fault) = players.as_ref().filter(|it| {
            (0..NO_WEAPON).any(|ours| it.contains(&format!("weapon is {ours}, not {NO_WEAPON}")))
        }) {
            return Err(Parting::Theirs(fault.clone()));
        }
        let specials = self.table("sector", &SPECIAL, world.sectors.iter(), |_| String::new())?;
        let mut all = vec![sectors, specials, things, players];
        if self.tic % SCENERY_PERIOD == 1 {
            let scenery = engine.scenery();
            all.push(self.table("sector", &FLATS, scenery.flats.iter(), |_| String::new())?);
            all.push(self.table("line", &LINE, scenery.specials.iter(), |_| String::new())?);
            all.push(self.table("side", &SIDE, scenery.walls.iter(), |_| String::new())?);
        }
        if self.tic == 1 {
            all.push(self.table("block", &BLOCK, engine.blocks().iter(), |_| String::new())?);
        }
        let faults = Vec::from_iter(all.into_iter().flatten());
        if faults.is_empty() { Ok(()) } else { Err(Parting::Ours(faults.join("; "))) }
    }

    /// Reads the next table, and gives its first difference from ours.
    #[inline(always)]
    fn table<'a, T: 'a, const N: usize>(
        &mut self,
        kind: &'static str,
        fields: &[Field<T>; N],
        ours: impl Iterator<Item = &'a T> + Clone,
        describe: fn(&T) -> String,
    ) -> Result<Option<String>, Parting> {
        let [count] = self.row()?;
        let mut theirs = vec![[[0; 4]; N]; count as usize];
        self.read(theirs.as_flattened_mut().as_flattened_mut())?;
        let (pictures, mut place) = (self.pictures.entry(kind).or_default(), 0);
        for (number, (record, theirs)) in ours.clone().zip(&theirs).enumerate() {
            let (mut row, mut faults) = ([0; N], Vec::new());
            for (at, (Field(name, _, _, test, ours), &theirs)) in fields.iter().zip(theirs).enumerate() {
                let (ours, theirs) = (ours(record), i32::from_ne_bytes(theirs));
                let agrees = match *test {
                    Test::Bits(bits) | Test::Type(bits) => (ours ^ theirs) & bits == 0,
                    Test::Picture => {
                        pictures.resize(pictures.len().max(place + 1), [ours, theirs]);
                        let before = std::mem::replace(&mut pictures[place], [ours, theirs]);
                        place += 1;
                        (before[0] == ours) == (before[1] == theirs)
                            && (before[0] == ours
                                || *self.numbers.entry((kind, ours)).or_insert(theirs) == theirs)
                    }
                };
                if !agrees {
                    faults.push(format!("{name} is {ours}, not {theirs}"));
                }
                row[at] = if matches!(test, Test::Type(_)) { 0 } else { ours };
            }
            if !faults.is_empty() {
                return Ok(Some(format!("{kind} {number}'s {}{}", faults.join(", "), describe(record))));
            }
            self.digest.update(row.map(i32::to_le_bytes).as_flattened());
        }
        let count = ours.count();
        Ok((count != theirs.len()).then(|| format!("{count} {kind}s, not {}", theirs.len())))
    }

    fn row<const N: usize>(&mut self) -> Result<[i32; N], Parting> {
        let mut words = [[0; 4]; N];
        self.read(words.as_flattened_mut())?;
        Ok(words.map(i32::from_ne_bytes))
    }

    fn read(&mut self, bytes: &mut [u8]) -> Result<(), Parting> {
        self.stream.read_exact(bytes).map_err(|_| {
            let log = String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned();
            let fault = format!("dsda-doom has stopped: {:?}", Vec::from_iter(log.lines().rev().take(3)));
            let is_killed = self.child.wait().unwrap().code().is_none();
            if is_killed || log.contains("The game has crashed") {
                Parting::Theirs(fault)
            } else {
                Parting::Ours(fault)
            }
        })
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // It has mostly ended by itself.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
