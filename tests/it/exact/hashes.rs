//! The demos of managed-doom's test suite, with that project's hashes of every thing and sector.

use std::path::Path;

use edgedoom::{Data, Game};
use model::{Observe, Thing, World};
use wad::builder::Wad;
use wad::demo::Demo;
use wad::{Bundle, episode_and_map};

use crate::dsda::play;
use crate::support::{corpus, iwad};

/// A row of expected.tsv: a span of one demo's tics.
struct Span<'a> {
    test: &'a str,
    /// The game, the PWAD and the version.
    data: [&'a str; 3],
    demo: &'a str,
    hashed: bool,
    /// `None` for all.
    tics: Option<usize>,
    /// Of things and then of sectors: the last tic's hash, and all tics' combined.
    hashes: [Option<u32>; 4],
}

fn span(line: &str) -> Span<'_> {
    let cells: Vec<_> = line.split('\t').collect();
    let hash = |cell: usize| u32::from_str_radix(cells.get(cell)?.strip_prefix("0x")?, 16).ok();
    Span {
        test: cells[0],
        data: [cells[1], cells[2], cells[4]],
        demo: cells[3],
        hashed: cells[5] == "hashed",
        tics: cells[7].parse().ok(),
        hashes: [8, 9, 10, 11].map(hash),
    }
}

fn combine(values: impl IntoIterator<Item = i32>) -> i32 {
    values.into_iter().fold(0, |hash, value| hash.wrapping_mul(3) ^ value)
}

fn hashes(world: &World) -> [i32; 2] {
    let thing = |it: &Thing| {
        let place = [it.x, it.y, it.z, it.angle as i32, it.sprite, it.frame, it.floorz, it.ceilingz];
        let body = [it.radius, it.height, it.momx, it.momy, it.momz, it.tics, it.flags, it.health];
        let mind = [it.movedir, it.movecount, it.reactiontime, it.threshold];
        combine(place.into_iter().chain(body).chain(mind))
    };
    let sectors = world.sectors.iter().map(|it| combine([it.floor, it.ceiling, it.light.into()]));
    [combine(world.things.iter().map(thing)), combine(sectors)]
}

/// The hashes cover frames, five of which Freedoom's own patch brightens, so it is left out. Only the
/// PWAD's maps are kept, which makes for a short bake and shows that trimming changes nothing.
fn bake(folder: &Path, [game, pwad, version]: [&str; 3]) -> (Game, wad::GameMode) {
    let name = if game == "doom1" { "freedoom1.wad" } else { "freedoom2.wad" };
    let Data { iwad, files, patches, .. } = Data::iwad(iwad(name)).file(folder.join(pwad));
    let mut sources = wad::files::read(iwad.as_deref(), &files, &patches, version.parse().ok()).unwrap();
    sources.iwad.bytes = Wad::parse(&sources.iwad.bytes).unwrap().without("DEHACKED").to_bytes();

    let lumps = Wad::parse(&sources.files[0].bytes).unwrap().lumps;
    let names = lumps.iter().map(|(name, _)| String::from_utf8_lossy(name).replace('\0', ""));
    let maps: Vec<_> = names.filter(|name| episode_and_map(name).is_some()).collect();
    let loaded = wad::load(&sources).unwrap();
    let bundle = Bundle::parse(&loaded.bundle).unwrap();
    (Game::from_bundle(&bundle.only_maps(&maps).unwrap()).unwrap(), bundle.rules.mode)
}

/// Says where a demo first differs from its spans.
fn check(game: &Game, demo: &Demo, spans: &[Span]) -> Option<String> {
    let mut tics = Vec::new();
    play(game, demo, Observe { world: true, ..Observe::default() }, |outcome| {
        tics.push(outcome.observation.world.as_ref().map(hashes).unwrap_or_default());
    });
    let mut rest = tics.as_slice();
    let mut all = [0; 2];
    for (number, span) in spans.iter().enumerate() {
        let tics = rest.split_off(..span.tics.unwrap_or(rest.len())).unwrap();
        if !span.hashed {
            continue;
        }
        all = tics.iter().fold(all, |all, tic| [0, 1].map(|kind| combine([all[kind], tic[kind]])));
        let last = tics.last().unwrap();
        let ours = [last[0], all[0], last[1], all[1]].map(i32::cast_unsigned);
        assert!(span.hashes[0].is_some(), "{} has no hash", span.test);
        if span.hashes.iter().zip(ours).any(|(theirs, ours)| theirs.is_some_and(|theirs| theirs != ours)) {
            return Some(format!("{}, span {number}: {ours:08x?}, not {:08x?}", span.test, span.hashes));
        }
    }
    None
}

#[test]
#[ignore = "needs EDGEDOOM_CORPUS"]
fn all_40_demos_of_managed_doom_match_its_hashes() {
    let folder = corpus().join("managed-doom");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let spans: Vec<_> = table.lines().skip(1).map(span).collect();
    let mut results = Vec::new();
    for spans in spans.chunk_by(|a, b| a.data == b.data) {
        let (game, mode) = bake(&folder, spans[0].data);
        for spans in spans.chunk_by(|a, b| a.test == b.test) {
            let demo = Demo::parse(&std::fs::read(folder.join(spans[0].demo)).unwrap(), mode).unwrap();
            results.push(check(&game, &demo, spans));
        }
    }
    assert_eq!(results.len(), 40);
    let desyncs: Vec<_> = results.into_iter().flatten().collect();
    assert!(desyncs.is_empty(), "{}", desyncs.join("\n"));
}
