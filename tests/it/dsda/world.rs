//! Every thing and sector after a tic, as we have them and as `tap.c` finds them in dsda-doom's memory.
//!
//! Nothing here depends on a demo's rules. To compare one more field, add its row to a table.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use model::{Outcome, Phase, Sector, Thing};

use crate::support::{output, tool};

/// A name; the offset and the bytes in dsda-doom's record; the bits that are compared; and our value.
struct Field<T>(&'static str, usize, usize, i32, fn(&T) -> i32);

const ALL: i32 = -1;
/// dsda-doom keeps only so much of some counters.
const SHORT: i32 = 0xffff;
/// It has flags of its own above vanilla's. It also sets `MF_JUSTHIT` when a monster with no missile bites, which
/// vanilla does not, and would never read.
const FLAGS: i32 = ((1 << 28) - 1) & !MF_JUSTHIT;
const MF_JUSTHIT: i32 = 0x40;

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

/// The special, at 274, is left out: dsda-doom rewrites some of vanilla's as Boom's.
const SECTOR: [Field<Sector>; 3] = [
    Field("floor", 8, 4, ALL, |it| it.floor),
    Field("ceiling", 12, 4, ALL, |it| it.ceiling),
    Field("light", 272, 2, ALL, |it| it.light.into()),
];

/// Whether the installed dsda-doom is one whose memory the tap knows. Another shows only its players.
pub fn can_tap() -> bool {
    static IS_KNOWN: LazyLock<bool> = LazyLock::new(|| {
        cfg!(all(target_os = "linux", target_pointer_width = "64"))
            && output(Command::new(tool("dsda-doom")).arg("-v")).contains(" v0.25.")
    });
    *IS_KNOWN
}

/// Compiles the tap in `folder`, for `LD_PRELOAD`.
pub fn build_tap(folder: &Path) -> PathBuf {
    fn list<T>(fields: &[Field<T>]) -> String {
        fields.iter().map(|Field(_, offset, bytes, ..)| format!("{{{offset},{bytes}}},")).collect()
    }
    let mut compiler = Command::new("cc");
    compiler.args([format!("-DTHING_FIELDS={}", list(&THING)), format!("-DSECTOR_FIELDS={}", list(&SECTOR))]);
    compiler.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/dsda/tap.c"));
    output(compiler.args(["-O1", "-shared", "-fPIC", "-o", "tap.so"]).current_dir(folder));
    folder.join("tap.so")
}

/// The fields of the things, in the order in which they think, and of the sectors.
#[derive(Clone, Debug, PartialEq)]
pub struct World {
    things: Vec<[i32; THING.len()]>,
    sectors: Vec<[i32; SECTOR.len()]>,
}

impl World {
    /// `None` between levels.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        fn rows<T, const N: usize>(records: &[T], fields: &[Field<T>; N]) -> Vec<[i32; N]> {
            records.iter().map(|record| fields.each_ref().map(|Field(.., ours)| ours(record))).collect()
        }
        let world = outcome.observation.world.as_ref().expect("a traced step observes the world");
        (outcome.phase == Phase::Level)
            .then(|| Self { things: rows(&world.things, &THING), sectors: rows(&world.sectors, &SECTOR) })
    }

    fn difference(&self, theirs: &Self) -> Option<String> {
        difference("thing", &THING, &self.things, &theirs.things)
            .or_else(|| difference("sector", &SECTOR, &self.sectors, &theirs.sectors))
    }
}

fn difference<T, const N: usize>(
    kind: &str,
    fields: &[Field<T>; N],
    ours: &[[i32; N]],
    theirs: &[[i32; N]],
) -> Option<String> {
    for (number, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        for ((Field(name, _, _, bits, _), ours), theirs) in fields.iter().zip(ours).zip(theirs) {
            if (ours ^ theirs) & bits != 0 {
                return Some(format!("{kind} {number}: {name} is {ours}, not {theirs}"));
            }
        }
    }
    (ours.len() != theirs.len()).then(|| format!("{} {kind}s, not {}", ours.len(), theirs.len()))
}

/// The first tic after which our world is not the one that the tap wrote in `folder`, and how they differ.
pub fn desync(ours: &[Option<World>], folder: &Path) -> Option<(i32, String)> {
    let file = &mut BufReader::new(File::open(folder.join("world.bin")).expect("the tap saw a tic"));
    ours.iter().zip(1..).find_map(|(ours, tic)| {
        let found = match (ours, read_tic(file, tic)) {
            (_, None) => "dsda-doom has stopped".into(),
            (Some(ours), Some(Some(theirs))) => ours.difference(&theirs)?,
            (None, Some(None)) => return None,
            _ => "only one engine is in a level".into(),
        };
        Some((tic, found))
    })
}

fn read_tic(file: &mut impl Read, tic: i32) -> Option<Option<World>> {
    let [written, is_in_level] = read_row(file)?;
    assert_eq!(written, tic, "the tap missed a tic");
    Some(if is_in_level != 0 {
        Some(World { things: read_rows(file)?, sectors: read_rows(file)? })
    } else {
        None
    })
}

fn read_rows<const N: usize>(file: &mut impl Read) -> Option<Vec<[i32; N]>> {
    let [count] = read_row(file)?;
    (0..count).map(|_| read_row(file)).collect()
}

fn read_row<const N: usize>(file: &mut impl Read) -> Option<[i32; N]> {
    let mut words = [[0; 4]; N];
    file.read_exact(words.as_flattened_mut()).ok()?;
    Some(words.map(i32::from_ne_bytes))
}
