//! `tap.c`, which reads dsda-doom's memory, and the fields that every comparison with it takes in.
//!
//! The root crate's tests use this too. To compare one more field, add its row to a table.

use std::path::{Path, PathBuf};
use std::process::Command;

use model::{Sector, Thing};

/// A name; the offset and the bytes in dsda-doom's record; how it is compared; and our value.
pub struct Field<T>(pub &'static str, pub usize, pub usize, pub Test, pub fn(&T) -> i32);

#[derive(Clone, Copy)]
pub enum Test {
    Bits(i32),
    /// A type, which is left out of the digest: that is to show what the type does.
    Type(i32),
    /// The engines number flats and textures differently. They must change together, and like for like.
    Picture,
}

pub const ALL: Test = Test::Bits(-1);
/// dsda-doom keeps only so much of some counters.
const SHORT: Test = Test::Bits(0xffff);
/// It keeps MBF's flags elsewhere.
const FLAGS: Test = Test::Bits((1 << 28) - 1);

pub const THING: [Field<Thing>; 20] = [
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

pub const SECTOR: [Field<Sector>; 3] = [
    Field("floor", 8, 4, ALL, |it| it.floor),
    Field("ceiling", 12, 4, ALL, |it| it.ceiling),
    Field("light", 272, 2, ALL, |it| it.light.into()),
];

/// The compiler's flag that gives the tap a table.
pub fn define<T>(name: &str, fields: &[Field<T>]) -> String {
    let fields = fields.iter().map(|Field(_, offset, bytes, ..)| format!("{{{offset},{bytes}}},"));
    format!("-D{name}={}", String::from_iter(fields))
}

/// Compiles the tap in `folder`, for `LD_PRELOAD`.
pub fn build(folder: &Path, flags: &[String]) -> PathBuf {
    std::fs::write(folder.join("tap.c"), include_str!("tap.c")).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args([define("THING", &THING), define("SECTOR", &SECTOR)]).args(flags);
    compiler.args(["tap.c", "-O1", "-shared", "-fPIC", "-o", "tap.so"]).current_dir(folder);
    assert!(compiler.status().expect("a C compiler is installed").success());
    folder.join("tap.so")
}
