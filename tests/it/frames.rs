//! Frames beside the stock engine's, pixel for pixel. tests/bench/stock/frames.c says, for each pixel of each
//! frame, whether the stock engine's depends on something other than the game. All others must be equal.

#[path = "../bench/stock/mod.rs"]
mod stock;

use std::io::Read;
use std::path::PathBuf;
use std::sync::LazyLock;

use edgedoom::{Data, Game};
use model::{Action, Event, HEIGHT, WIDTH};
use stock::{IWADS, Track};
use tempfile::TempDir;
use wad::builder::Wad;
use wire::{Encoding, Request};

use crate::support::iwad;

const PIXELS: usize = WIDTH * HEIGHT;

/// Pixels that differ, by cause.
#[derive(Debug, Default, PartialEq, Eq)]
struct Differences {
    unexplained: usize,
    fuzz: usize,
    outside_a_texture: usize,
    undrawn: usize,
    erased_in_the_bar: usize,
    /// The tic, column and row of the first that has no cause.
    first: Option<(usize, usize, usize)>,
}

struct Pair {
    iwad: PathBuf,
    game: Game,
    tracks: Vec<Track>,
}

/// The stock engine ignores DEHACKED, with which Freedoom rewords messages and brightens a few frames.
fn pair(name: &str) -> Pair {
    let bytes = Wad::parse(&std::fs::read(iwad(name)).unwrap()).unwrap().without("DEHACKED").to_bytes();
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let bundle = Data::iwad(folder.path().join(name)).load().unwrap().bundle;
    Pair {
        iwad: iwad(name),
        game: Game::from_bundle(&bundle).unwrap(),
        tracks: Track::all_in(&bundle).unwrap(),
    }
}

static PHASE_1: LazyLock<Pair> = LazyLock::new(|| pair(IWADS[0]));
static PHASE_2: LazyLock<Pair> = LazyLock::new(|| pair(IWADS[1]));

impl Pair {
    /// Plays a demo in both. `flags` go to the stock engine; `keys` are tapped here, one a tic.
    fn compare(
        &self,
        track: &Track,
        tics: std::ops::Range<usize>,
        flags: &[&str],
        keys: &[Action],
    ) -> Differences {
        let folder = TempDir::new().unwrap();
        let mut command = stock::command("frames", &self.iwad, folder.path()).unwrap();
        command.args(["-playdemo", &track.lump, "-tics", &tics.end.to_string()]).args(flags);
        let mut process = command.spawn().unwrap();
        let (mut theirs, mut instance) = (vec![0; 2 * PIXELS + 768], self.game.instance().unwrap());
        let (mut state, mut found) = (Vec::new(), Differences::default());
        for tic in 0..tics.end {
            let mut step = track.step(tic, state);
            step.tics[0].events.extend(
                keys.get(tic).into_iter().flat_map(|&key| [(0, Event::Down(key)), (0, Event::Up(key))]),
            );
            let reply = instance.step(&Request::new(step, Encoding::Indexed)).unwrap();
            state = reply.outcome.state;
            process.stdout.as_mut().unwrap().read_exact(&mut theirs).unwrap();
            if tics.contains(&tic) {
                let ours = reply.frame.as_ref().and_then(|frame| frame.image()).unwrap();
                let (pixels, rest) = theirs.split_at(PIXELS);
                let (palette, causes) = rest.split_at(768);
                assert!(palette == ours.palette, "{}: the palettes differ at tic {tic}", track.lump);
                found.count(tic, ours.pixels, pixels, causes);
            }
        }
        assert!(process.wait().unwrap().success());
        found
    }

    fn check_demos(&self) {
        assert!(!self.tracks.is_empty());
        for track in &self.tracks {
            let tics = track.demo.tics.len();
            let found = self.compare(track, 0..tics, &[], &[]);
            println!("{} {}, {tics} frames: {found:?}", self.iwad.display(), track.lump);
            assert_eq!(found.unexplained, 0, "{}: {found:?}", track.lump);
            // A cause that excused much would hide real faults.
            assert!(found.fuzz < tics * PIXELS / 100, "{}: {found:?}", track.lump);
            assert!(
                found.outside_a_texture + found.undrawn + found.erased_in_the_bar < tics * 100,
                "{found:?}"
            );
        }
    }
}

impl Differences {
    fn count(&mut self, tic: usize, ours: &[u8], theirs: &[u8], causes: &[u8]) {
        let rows = ours.chunks(WIDTH).zip(theirs.chunks(WIDTH)).enumerate();
        for (y, (ours, theirs)) in rows.filter(|(_, (ours, theirs))| ours != theirs) {
            for x in (0..WIDTH).filter(|&x| ours[x] != theirs[x]) {
                match causes[y * WIDTH + x] {
                    1 => self.fuzz += 1,
                    2 => self.outside_a_texture += 1,
                    3 => self.undrawn += 1,
                    4 => self.erased_in_the_bar += 1,
                    _ => {
                        self.unexplained += 1;
                        self.first.get_or_insert((tic, x, y));
                    }
                }
            }
        }
    }
}

#[test]
fn phase_1_demos_look_as_in_the_stock_engine() {
    PHASE_1.check_demos();
}

#[test]
fn phase_2_demos_look_as_in_the_stock_engine() {
    PHASE_2.check_demos();
}

#[test]
fn the_fuzz_differs_only_in_where_its_pattern_starts() {
    let with_fuzz = PHASE_1.tracks.iter().find_map(|track| {
        let tics = 0..track.demo.tics.len().min(1200);
        (PHASE_1.compare(track, tics.clone(), &[], &[]).fuzz > 0).then_some((track, tics))
    });
    let (track, tics) = with_fuzz.expect("a demo meets a spectre");
    let found = PHASE_1.compare(track, tics, &["-tic-fuzz"], &[]);
    assert_eq!((found.unexplained, found.fuzz), (0, 0), "{found:?}");
}

#[test]
fn other_sizes_and_low_detail_look_as_in_the_stock_engine() {
    use Action::{Detail, ZoomIn, ZoomOut};
    let views: [(&[&str], &[Action]); 5] = [
        (&["-blocks", "11"], &[ZoomIn]),
        (&["-blocks", "9"], &[ZoomOut]),
        (&["-blocks", "3"], &[ZoomOut; 7]),
        (&["-low"], &[Detail]),
        (&["-blocks", "7", "-low"], &[Detail, ZoomOut, ZoomOut, ZoomOut]),
    ];
    for (flags, keys) in views {
        // By tic 150 the message about the detail is gone.
        let found = PHASE_2.compare(&PHASE_2.tracks[0], 150..400, flags, keys);
        assert_eq!(found.unexplained, 0, "{flags:?}: {found:?}");
    }
}

#[test]
fn a_different_picture_is_noticed() {
    assert!(PHASE_2.compare(&PHASE_2.tracks[0], 0..2, &["-low"], &[]).unexplained > PIXELS / 10);
}
