//! What the later rules draw, beside dsda-doom's picture of the same scene. Each pair is left as a PNG in Cargo's
//! `tmp/drawing` folder, with ours on the left.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod oracle;
mod stage;

use std::sync::{LazyLock, Mutex, PoisonError};

use doom_core::Engine;
use model::{
    Action, Cmd, Complevel, Event, NewGame, Observe, Outcome, Phase, Screen, Size, Start, Step, Tic,
};

const IWAD: &str = "freedoom2.wad";
const SIZES: [Size; 2] = [Size { width: 320, height: 200 }, Size { width: 640, height: 400 }];
/// Of a picture's thousand squares, so many may differ by rounding.
const ROUNDING: usize = 12;
const FLOOR: u16 = 2;
const CEILING: u16 = 3;

struct Picture {
    size: Size,
    pixels: Vec<u8>,
}

fn step(step: &Step) -> (Outcome, Picture) {
    static ENGINE: LazyLock<Mutex<Engine>> = LazyLock::new(|| {
        let source = |name: &str, bytes| wad::Source { name: name.into(), bytes };
        let sources = wad::Sources {
            iwad: source(IWAD, std::fs::read(wad::files::find(IWAD.as_ref()).unwrap()).unwrap()),
            files: vec![source("scenes.wad", stage::wad().to_bytes())],
            patches: vec![],
            version: None,
            complevel: Some(Complevel::Mbf21),
        };
        Mutex::new(Engine::boot(wad::load(&sources).unwrap().bundle.leak(), &mut |_, _, _| {}).unwrap())
    });
    let mut engine = ENGINE.lock().unwrap_or_else(PoisonError::into_inner);
    let outcome = engine.step(step, &mut |_| {}).unwrap();
    let image = engine.image();
    (outcome, Picture { size: image.size, pixels: image.pixels.to_vec() })
}

fn forward(forward: i8, repeat: u32) -> Tic {
    Tic { cmds: [Some(Cmd { forward, ..Cmd::default() }), None, None, None], repeat, ..Tic::default() }
}

/// A scene once the weapon is up.
#[derive(Clone, Copy)]
struct Shot {
    scene: &'static str,
    complevel: Complevel,
    size: Size,
}

impl Shot {
    fn of(scene: &'static str) -> Self {
        Self { scene, complevel: Complevel::Boom, size: SIZES[0] }
    }

    fn name(&self) -> String {
        format!("{}-{}-{}", self.scene.replace(' ', "-"), self.complevel.number(), self.size.width)
    }

    fn game(&self) -> NewGame {
        NewGame {
            map: Some(stage::map_of(self.scene)),
            complevel: Some(self.complevel),
            ..NewGame::default()
        }
    }

    /// The first step picks up what lies at the start.
    fn tics(&self) -> Vec<Tic> {
        (0..22).map(|tic| forward((tic == 0).into(), 1)).collect()
    }

    /// It is drawn from a state, so that all it needs is shown to be there.
    fn step(&self) -> Step {
        let played = step(&Step { start: Start::New(self.game()), tics: self.tics(), ..Step::default() }).0;
        let screen =
            Screen { width: self.size.width, height: self.size.height, hud: false, ..Screen::default() };
        Step { start: Start::State(played.state), draw: true, screen, ..Step::default() }
    }

    fn ours(&self) -> Picture {
        step(&self.step()).1
    }
}

/// At both sizes each scene must look as in dsda-doom, and unlike the scene `without` its feature.
#[track_caller]
fn assert_as_in_dsda_doom(complevel: Complevel, without: &'static str, scenes: &[&'static str]) {
    let mut faults = Vec::new();
    for (&scene, size) in scenes.iter().flat_map(|scene| SIZES.map(|size| (scene, size))) {
        let shot = Shot { scene, complevel, size };
        let (ours, theirs) = (shot.ours(), shot.theirs());
        let (error, effect) =
            (ours.distance(&theirs), Shot { scene: without, ..shot }.ours().distance(&theirs));
        let line = format!(
            "{}: {error} squares differ, and {effect} without it",
            shot.keep(&ours, &theirs).display()
        );
        println!("{line}");
        faults.extend((error > ROUNDING || effect <= 2 * ROUNDING).then_some(line));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn false_floors_and_ceilings_hide_what_is_beyond_them() {
    assert_as_in_dsda_doom(Complevel::Boom, "plain", &["deep water", "false floor", "hidden bridge"]);
}

#[test]
fn an_eye_beyond_one_sees_the_other_space() {
    assert_as_in_dsda_doom(
        Complevel::Boom,
        "false floor",
        &["under water", "over the ceiling", "wrapped in water"],
    );
}

#[test]
fn each_space_has_its_colour_map() {
    let before = Shot::of("plain").ours().pixels;
    assert_as_in_dsda_doom(
        Complevel::Boom,
        "under water",
        &["tinted below", "tinted between", "tinted above"],
    );
    assert!(Shot::of("plain").ours().pixels == before, "a tint outlived its frame");
}

#[test]
fn floors_and_ceilings_take_another_sectors_light() {
    for complevel in [Complevel::Boom, Complevel::Mbf21] {
        assert_as_in_dsda_doom(complevel, "stranger", &["dark floor", "dark ceiling"]);
    }
}

#[test]
fn flats_scroll() {
    assert_as_in_dsda_doom(
        Complevel::Boom,
        "still flats",
        &["moving floor", "sliding floor", "moving ceiling"],
    );
}

#[test]
fn lines_are_translucent_by_the_usual_table_or_their_own() {
    assert_as_in_dsda_doom(Complevel::Boom, "screen", &["glass", "own glass"]);
}

#[test]
fn things_are_translucent() {
    assert_as_in_dsda_doom(Complevel::Mbf21, "stranger", &["ghost"]);
}

#[test]
fn a_sprite_may_have_any_number_or_no_picture() {
    assert_as_in_dsda_doom(Complevel::Mbf21, "plain", &["stranger", "mirrored"]);
    assert_as_in_dsda_doom(Complevel::Mbf21, "stranger", &["faceless"]);
}

#[test]
fn short_textures_repeat() {
    assert_as_in_dsda_doom(Complevel::Boom, "plain", &["short walls"]);
    let vanillas = Shot { complevel: Complevel::Doom2, ..Shot::of("short walls") };
    assert!(vanillas.ours().distance(&Shot::of("short walls").ours()) > ROUNDING);
}

#[test]
fn skies_are_transferred() {
    assert_as_in_dsda_doom(Complevel::Mbf, "sky", &["own sky", "flipped sky"]);
}

#[test]
fn invulnerability_turns_the_sky_pale_from_mbf_on() {
    let [boom, mbf] = [Complevel::Boom, Complevel::Mbf].map(|complevel| {
        assert_as_in_dsda_doom(complevel, "sky", &["invulnerable"]);
        Shot { complevel, ..Shot::of("invulnerable") }.ours()
    });
    assert!(boom.distance(&mbf) > 2 * ROUNDING);
}

/// What a false floor or ceiling looks like, it is: here the same as a true one.
#[test]
fn depth_and_labels_are_those_of_what_is_drawn() {
    let observe = Observe { depth: true, labels: true, ..Observe::default() };
    for size in SIZES {
        let seen = |scene| step(&Step { observe, ..Shot { size, ..Shot::of(scene) }.step() }).0.observation;
        // The label and the distance in a column near the left, in this one of 200 rows.
        let at = |scene, row: u32| {
            let (seen, at) =
                (seen(scene), (row * size.height / 200 * size.width + size.width * 7 / 20) as usize);
            (seen.labels.unwrap()[at], seen.depth.unwrap()[at])
        };
        // The eye is 41 high, and a plane one unit from it is 160 away in the first row past the horizon.
        for (scene, row, label, height) in [("false floor", 110, FLOOR, 17), ("false floor", 75, CEILING, 39)]
        {
            let (expected, (found, depth)) = (height * 160 / u32::abs_diff(row, 100), at(scene, row));
            assert!(found == label && expected.abs_diff(depth.into()) < 16, "{scene}: {found}, {depth}");
        }
        let rows = |scene| seen(scene).things.unwrap().last().unwrap().screen_box[3];
        assert_eq!(rows("ghost"), rows("stranger"));
        assert!(rows("false floor") < rows("hidden bridge") * 3 / 4);
    }
}

#[test]
fn the_automap_shows_a_doors_key() {
    const KEYS: [u8; 3] = [204, 175, 231];
    let open = Tic { events: vec![(0, Event::Down(Action::Automap))], ..Tic::default() };
    for size in SIZES {
        let shown = ["blue door", "red door", "yellow door", "door"].map(|scene| {
            let pixels =
                step(&Step { tics: vec![open.clone()], ..Shot { size, ..Shot::of(scene) }.step() }).1.pixels;
            KEYS.into_iter().filter(|colour| pixels.contains(colour)).collect::<Vec<_>>()
        });
        assert_eq!(shown, [&KEYS[..1], &KEYS[1..2], &KEYS[2..], &[]]);
    }
}

#[test]
fn pictures_for_wide_screens_show_their_sides_on_one() {
    const TAKE_FIST: u8 = 4;
    let [plain, exit] = ["plain", "exit"].map(|scene| Start::New(Shot::of(scene).game()));
    let fist = Tic {
        cmds: [Some(Cmd { buttons: TAKE_FIST, ..Cmd::default() }), None, None, None],
        ..forward(0, 60)
    };
    for (start, tic, hud, phase) in [
        (Start::default(), forward(0, 1), true, Phase::Title),
        (plain.clone(), forward(0, 1), true, Phase::Level),
        (plain, fist, false, Phase::Level),
        (exit, forward(50, 60), true, Phase::Intermission),
    ] {
        let screen = Screen { width: 428, height: 200, aspect: [16, 9], hud };
        let (outcome, picture) =
            step(&Step { start, tics: vec![tic], screen, draw: true, ..Step::default() });
        let last_row = [4, 50, 378, 423].map(|x| picture.pixels[199 * 428 + x]);
        assert_eq!((outcome.phase, last_row), (phase, [176, 176, 200, 200]));
    }
}

#[test]
fn entering_a_sector_changes_the_tune_as_musinfo_says() {
    let mut start = Start::New(Shot::of("tunes").game());
    let mut tunes = Vec::new();
    // The player walks through `w` to `b`, a request for each tic.
    for _ in 0..140 {
        let outcome = step(&Step { start, tics: vec![forward(20, 1)], ..Step::default() }).0;
        let music = outcome.music.unwrap();
        if tunes.last() != Some(&music.name) {
            assert!(music.position <= 1);
            tunes.push(music.name);
        }
        start = Start::State(outcome.state);
    }
    assert_eq!(tunes, [&tunes[0], "doom", &tunes[0]]);
}
