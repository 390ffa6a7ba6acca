//! Every thing and sector after a tic, as we have them and as the tap finds them in dsda-doom's memory.
//!
//! Nothing here depends on a demo's rules.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use model::{Outcome, Phase};

use super::tap::{Field, SECTOR, THING, Test};
use crate::support::{output, tool};

/// dsda-doom sets this when a monster with no missile bites, which vanilla does not, and would never read.
const MF_JUSTHIT: i32 = 0x40;

/// Whether the installed dsda-doom is one whose memory the tap knows. Another shows only its players.
pub fn can_tap() -> bool {
    static IS_KNOWN: LazyLock<bool> = LazyLock::new(|| {
        cfg!(all(target_os = "linux", target_pointer_width = "64"))
            && output(Command::new(tool("dsda-doom")).arg("-v")).contains(" v0.25.")
    });
    *IS_KNOWN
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
        for ((&Field(name, _, _, test, _), ours), theirs) in fields.iter().zip(ours).zip(theirs) {
            let Test::Bits(bits) = test else { unreachable!("things and sectors have only numbers") };
            if (ours ^ theirs) & bits & !if name == "flags" { MF_JUSTHIT } else { 0 } != 0 {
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
