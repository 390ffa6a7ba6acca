//! dsda-doom's world after each tic, as `tap.c` finds it in its memory, and how ours differs from it.
//!
//! To compare one more field, add its row to a table.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use doom_core::{Engine, Flats, Wall};
use model::specials::SectorType;
use model::{Outcome, Phase, Player, Sector, Thing};

/// A name; the offset and the bytes in dsda-doom's record; how it is compared; and our value.
struct Field<T>(&'static str, usize, usize, Test, fn(&T) -> i32);

#[derive(Clone, Copy)]
enum Test {
    Bits(i32),
    /// A type, which is left out of the digest: that is to show what the type does.
    Type(i32),
    /// The engines number flats and textures differently. They must change together, and like for like.
    Picture,
}

const ALL: Test = Test::Bits(-1);
/// dsda-doom keeps only so much of some counters.
const SHORT: Test = Test::Bits(0xffff);
/// It keeps MBF's flags elsewhere.
const FLAGS: Test = Test::Bits((1 << 28) - 1);
/// Lines and sides outnumber all else, so in a larger map they are compared less often.
const SECTORS_PER_SKIPPED_TIC: usize = 100;

const THING: [Field<Thing>; 20] = [
    Field("x", 48, 4, ALL, |it| it.x),
    Field("y", 52, 4, ALL, |it| it.y),
    Field("z", 56, 4, ALL, |it| it.z),
    Field("angle", 80, 4, ALL, |it| it.angle as i32),
    Field("sprite", 84, 4, ALL, |it| it.sprite),
    Field("frame", 88, 4, ALL, |it| it.frame),
    Field("floorz", 120, 4, ALL, |it| it.floorz),
    Field("ceilingz", 124, 4, ALL, |it| it.ceilingz),
    Field("radius", 132, 4, ALL, |it| it.radius),
    Field("height", 136, 4, ALL, |it| it.height),
    Field("momx", 140, 4, ALL, |it| it.momx),
    Field("momy", 144, 4, ALL, |it| it.momy),
    Field("momz", 148, 4, ALL, |it| it.momz),
    Field("tics", 168, 4, ALL, |it| it.tics),
    Field("flags", 184, 4, FLAGS, |it| it.flags),
    Field("health", 196, 4, ALL, |it| it.health),
    Field("movedir", 200, 2, SHORT, |it| it.movedir),
    Field("movecount", 202, 2, SHORT, |it| it.movecount),
    Field("reactiontime", 216, 2, SHORT, |it| it.reactiontime),
    Field("threshold", 218, 2, SHORT, |it| it.threshold),
];

const PLAYER: [Field<Player>; 8] = [
    Field("weapon", 192, 4, ALL, |it| it.weapon.into()),
    Field("bullets", 236, 4, ALL, |it| it.ammo[0]),
    Field("shells", 240, 4, ALL, |it| it.ammo[1]),
    Field("cells", 244, 4, ALL, |it| it.ammo[2]),
    Field("rockets", 248, 4, ALL, |it| it.ammo[3]),
    Field("kills", 300, 4, ALL, |it| it.kills),
    Field("items", 304, 4, ALL, |it| it.items),
    Field("secrets", 308, 4, ALL, |it| it.secrets),
];

const SECTOR: [Field<Sector>; 4] = [
    Field("floor", 8, 4, ALL, |it| it.floor),
    Field("ceiling", 12, 4, ALL, |it| it.ceiling),
    Field("light", 272, 2, ALL, |it| it.light.into()),
    Field("special", 274, 2, Test::Type(!SectorType::LASTING as i32), |it| it.special.into()),
];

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

/// Compiles the tap in `folder`.
pub fn build_tap(folder: &Path) -> PathBuf {
    fn list<T>(name: &str, fields: &[Field<T>]) -> String {
        let fields = fields.iter().map(|Field(_, offset, bytes, ..)| format!("{{{offset},{bytes}}},"));
        format!("-D{name}={}", String::from_iter(fields))
    }
    let mut compiler = Command::new("cc");
    compiler.args([list("THING", &THING), list("PLAYER", &PLAYER), list("SECTOR", &SECTOR)]);
    compiler.args([list("FLATS", &FLATS), list("LINE", &LINE), list("SIDE", &SIDE)]);
    compiler.arg(format!("-DSECTORS_PER_SKIPPED_TIC={SECTORS_PER_SKIPPED_TIC}"));
    compiler.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/later/tap.c"));
    compiler.args(["-O1", "-shared", "-fPIC", "-o", "tap.so"]).current_dir(folder);
    assert!(compiler.status().expect("a C compiler is installed").success());
    folder.join("tap.so")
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
    digest: DefaultHasher,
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
        self.digest.finish()
    }

    /// Compares the next tic with the outcome of a step that observed the world.
    pub fn compare(&mut self, engine: &Engine, outcome: &Outcome) -> Result<(), String> {
        let [tic, is_in_level] = self.row()?;
        self.tic += 1;
        assert_eq!(tic, self.tic, "the tap missed a tic");
        if (is_in_level != 0) != (outcome.phase == Phase::Level) {
            return Err(format!("we are in the phase {:?}, and dsda-doom is not", outcome.phase));
        } else if is_in_level == 0 {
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
        });
        let players = self.table("player", &PLAYER, outcome.players.iter().flatten(), |_| String::new());
        let sectors = self.table("sector", &SECTOR, world.sectors.iter(), |it| format!(" (tag {})", it.tag));
        let mut all = vec![sectors, things, players];
        if (tic as usize).is_multiple_of(1 + world.sectors.len() / SECTORS_PER_SKIPPED_TIC) {
            let scenery = engine.scenery();
            all.push(self.table("sector", &FLATS, scenery.flats.iter(), |_| String::new()));
            all.push(self.table("line", &LINE, scenery.specials.iter(), |_| String::new()));
            all.push(self.table("side", &SIDE, scenery.walls.iter(), |_| String::new()));
        }
        let faults = Vec::from_iter(all.into_iter().filter_map(Result::err));
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
    }

    fn table<'a, T: 'a, const N: usize>(
        &mut self,
        kind: &'static str,
        fields: &[Field<T>; N],
        ours: impl Iterator<Item = &'a T> + Clone,
        describe: fn(&T) -> String,
    ) -> Result<(), String> {
        let [count] = self.row()?;
        let theirs: Vec<[i32; N]> = (0..count).map(|_| self.row()).collect::<Result<_, _>>()?;
        let (pictures, mut place) = (self.pictures.entry(kind).or_default(), 0);
        for (number, (record, theirs)) in ours.clone().zip(&theirs).enumerate() {
            let (mut row, mut faults) = ([0; N], Vec::new());
            for (at, (Field(name, _, _, test, ours), &theirs)) in fields.iter().zip(theirs).enumerate() {
                let ours = ours(record);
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
                return Err(format!("{kind} {number}'s {}{}", faults.join(", "), describe(record)));
            }
            row.hash(&mut self.digest);
        }
        let count = ours.count();
        if count == theirs.len() { Ok(()) } else { Err(format!("{count} {kind}s, not {}", theirs.len())) }
    }

    fn row<const N: usize>(&mut self) -> Result<[i32; N], String> {
        let mut words = [[0; 4]; N];
        self.stream.read_exact(words.as_flattened_mut()).map_err(|_| {
            let log = String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned();
            format!("dsda-doom has stopped: {:?}", Vec::from_iter(log.lines().rev().take(3)))
        })?;
        Ok(words.map(i32::from_ne_bytes))
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // It has mostly ended by itself.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
