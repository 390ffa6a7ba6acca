//! Frames of other sizes and shapes, and frames between two tics.

use std::sync::LazyLock;

use edgedoom::{Data, Game};
use model::{Action, Between, Cmd, Event, NewGame, Observe, Plate, Screen, Start, Step, Tic};
use wad::builder::{Plan, Wad};
use wire::{Encoding, Frame, Reply, Request};

use crate::support::{freedoom1, freedoom2};

const PLAYER: i16 = 1;
const BARREL: i16 = 2035;
const LANDING: i16 = 14;
const TELEPORT: i16 = 97;
const SIGHT: Observe = Observe { things: true, depth: true, labels: true, ..Observe::NOTHING };
const WALK: Cmd = Cmd { forward: 50, side: 0, turn: 0, buttons: 0 };

const fn screen(width: u32, height: u32, aspect: [u32; 2]) -> Screen {
    Screen { width, height, aspect, hud: true }
}

/// In MAP01 the player looks east at a barrel 256 units ahead and a wall 576 ahead. Another barrel stands 50 degrees
/// to the left, outside the usual view. In MAP02 a teleporter lies ahead.
fn hall() -> &'static Game {
    static GAME: LazyLock<Game> = LazyLock::new(|| {
        let plan = Plan::new(&["......"; 7]).thing(PLAYER, (1, 3), 0).thing(BARREL, (3, 3), 0);
        let plan = plan.thing_at(BARREL, (192 + 256, -448 + 305), 0);
        let pad = Plan::new(&["abbbbc"]).sector('c', |room| room.tag = 1).special('a', 'b', TELEPORT, 1);
        let pad = pad.thing(PLAYER, (0, 0), 0).thing(LANDING, (5, 0), 150);
        let file = tempfile::Builder::new().suffix(".wad").tempfile().unwrap();
        std::fs::write(&file, Wad::new().map("MAP01", &plan).map("MAP02", &pad).to_bytes()).unwrap();
        let bundle = Data::iwad("freedoom2.wad").file(file.path()).load().unwrap().bundle;
        Game::from_bundle(&wad::Bundle::parse(&bundle).unwrap().only_maps(&["MAP01", "MAP02"]).unwrap())
            .unwrap()
    });
    &GAME
}

fn start(map: &str, keys: &[Action]) -> Step {
    let events = keys.iter().flat_map(|&key| [(0, Event::Down(key)), (0, Event::Up(key))]).collect();
    let start = Start::New(NewGame { map: Some(map.into()), ..NewGame::default() });
    Step {
        start,
        tics: vec![Tic { repeat: 20, events, ..Tic::default() }],
        observe: SIGHT,
        ..Step::default()
    }
}

fn moving(cmd: Cmd, repeat: u32) -> Tic {
    Tic { cmds: [Some(cmd), None, None, None], repeat, ..Tic::default() }
}

/// A reply, read by the pixel.
struct Shot(Reply);

impl Shot {
    fn of(game: &Game, step: &Step, screen: Screen, between: f64) -> Self {
        let step = Step { screen, between: Between::new(between).unwrap(), ..step.clone() };
        Self(game.instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap())
    }

    fn at(&self, x: u32, y: u32) -> usize {
        (y * self.0.outcome.size.width + x) as usize
    }

    fn pixels(&self) -> &[u8] {
        self.0.frame.as_ref().and_then(Frame::image).unwrap().pixels
    }

    fn labels(&self) -> &[u16] {
        self.0.outcome.observation.labels.as_ref().unwrap()
    }

    fn depth(&self, x: u32, y: u32) -> u16 {
        self.0.outcome.observation.depth.as_ref().unwrap()[self.at(x, y)]
    }

    fn boxes(&self) -> Vec<[u16; 4]> {
        self.0.outcome.observation.things.iter().flatten().map(|thing| thing.screen_box).collect()
    }

    /// The mean colour of each square of `side` pixels.
    fn blurred(&self, side: u32) -> Vec<f64> {
        let image = self.0.frame.as_ref().and_then(Frame::image).unwrap();
        let across = image.size.width / side;
        let mut sums = vec![0.0; 3 * image.pixels.len() / (side * side) as usize];
        for (at, &pixel) in (0..).zip(image.pixels) {
            let square = (at / image.size.width / side * across + at % image.size.width / side) as usize;
            for channel in 0..3 {
                let value = image.palette[3 * usize::from(pixel) + channel];
                sums[3 * square + channel] += f64::from(value) / f64::from(side * side);
            }
        }
        sums
    }
}

#[test]
fn a_larger_frame_shows_the_same_scene_in_more_detail() {
    let distance =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / a.len() as f64;
    for (game, map) in
        [(freedoom1(), "E1M1"), (freedoom1(), "E3M2"), (freedoom2(), "MAP01"), (freedoom2(), "MAP12")]
    {
        for turn in [0, 900, -1300] {
            let mut step = start(map, &[]);
            step.tics.push(moving(Cmd { turn, ..WALK }, 12));
            let (usual, large) = (Screen::default(), screen(960, 600, [4, 3]));
            let [usual, large] = [usual, large].map(|screen| Shot::of(game, &step, screen, 1.0));
            assert_eq!(usual.0.outcome.state, large.0.outcome.state);
            let apart = distance(&usual.blurred(8), &large.blurred(24));
            assert!(apart < 2.5, "{map}, turning by {turn}: {apart} of 255");
            let view = &large.pixels()[..960 * 504];
            assert!(
                view.chunks(3).filter(|three| three[0] != three[1]).count() > 2000,
                "{map} is only scaled up"
            );
            assert!(!large.labels()[..view.len()].contains(&0), "{map} has a gap");
        }
    }
}

#[test]
fn flat_pictures_are_scaled_whole() {
    let title = Step {
        tics: vec![Tic { events: vec![(0, Event::Down(Action::Menu))], ..Tic::default() }],
        ..Step::default()
    };
    for (step, first_row) in [(title, 0), (start("MAP01", &[]), 168)] {
        let usual = Shot::of(freedoom2(), &step, Screen::default(), 1.0);
        // Each has a layer of 640 by 400: in the middle for a page, and at the bottom for the status bar.
        let shapes = [
            (screen(640, 400, [4, 3]), 0, 0),
            (screen(960, 400, [2, 1]), 160, 0),
            (screen(640, 800, [2, 3]), 0, 200),
        ];
        for (screen, left, top) in shapes {
            let (shot, top) =
                (Shot::of(freedoom2(), &step, screen, 1.0), if first_row == 0 { top } else { 2 * top });
            for (x, y) in (2 * first_row..400).flat_map(|y| (0..640).map(move |x| (x, y))) {
                let expected = usual.pixels()[usual.at(x / 2, y / 2)];
                assert_eq!(shot.pixels()[shot.at(left + x, top + y)], expected, "{x}, {y} of {screen:?}");
            }
        }
    }
}

#[test]
fn distances_and_boxes_follow_the_size_and_a_wider_shape_sees_more() {
    let step = start("MAP01", &[]);
    let [[left, top, width, height]] = Shot::of(hall(), &step, Screen::default(), 1.0).boxes()[..] else {
        panic!()
    };
    for (screen, barrels) in
        [(screen(84, 84, [4, 3]), 1), (screen(1000, 333, [4, 3]), 1), (screen(854, 400, [16, 9]), 2)]
    {
        let (shot, layer) = (Shot::of(hall(), &step, screen, 1.0), screen.layer());
        let (across, down) = (f64::from(layer.width) / 320.0, f64::from(layer.height) / 200.0);
        let margin = f64::from(screen.width - layer.width) / 2.0;
        let expected = [
            margin + f64::from(left) * across,
            f64::from(top) * down,
            f64::from(width) * across,
            f64::from(height) * down,
        ];
        let is_expected = |seen: &[u16; 4]| {
            seen.iter().zip(expected).all(|(&a, b)| (f64::from(a) - b).abs() <= across.max(down) + 1.0)
        };
        assert!(
            shot.boxes().len() == barrels && shot.boxes().iter().any(is_expected),
            "{screen:?}: {:?}",
            shot.boxes()
        );
        let depth = |row: f64| shot.depth(screen.width / 2, (row * down) as u32);
        assert_eq!([depth(75.0), depth(102.0), depth(199.0)], [576, 256, 0], "{screen:?}");
    }
}

#[test]
fn without_the_hud_the_view_fills_the_frame_and_no_message_shows() {
    for screen in [Screen::default(), screen(200, 150, [16, 9])].map(|screen| Screen { hud: false, ..screen })
    {
        let [plain, told] = [&[][..], &[Action::Messages, Action::ZoomOut]]
            .map(|keys| Shot::of(hall(), &start("MAP01", keys), screen, 1.0));
        assert!(told.0.outcome.players[0].as_ref().unwrap().message.is_some());
        assert!(!plain.labels().contains(&0) && plain.pixels() == told.pixels(), "{screen:?}");
    }
}

#[test]
fn every_encoding_carries_the_same_frame() {
    let step = Step { screen: screen(333, 101, [21, 9]), ..start("MAP01", &[]) };
    let [indexed, coded, png] = [Encoding::Indexed, Encoding::Coded, Encoding::Png].map(|encoding| {
        freedoom2().instance().unwrap().step(&Request::new(step.clone(), encoding)).unwrap().frame
    });
    let (Some(indexed), Some(Frame::Coded(coded)), Some(Frame::Png(png))) = (indexed, coded, png) else {
        panic!()
    };
    let image = indexed.image().unwrap();
    assert!(frame_codec::Decoder::default().decode(&coded) == Ok(image));
    let mut png = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; 333 * 101];
    assert!(png.next_frame(&mut pixels).unwrap().width == 333 && pixels == image.pixels);
}

#[test]
fn a_jpeg_frame_is_a_whole_file_that_nears_the_picture_as_its_quality_rises() {
    // Sides that end within a block, and within a pair of pixels that share their colour.
    for (width, height) in [(320, 200), (333, 101), (65, 47)] {
        let step = Step { screen: screen(width, height, [4, 3]), ..start("MAP01", &[]) };
        let frame = |request: &Request| freedoom2().instance().unwrap().step(request).unwrap().frame.unwrap();
        let indexed = frame(&Request::new(step.clone(), Encoding::Indexed));
        let image = indexed.image().unwrap();
        let exact = Vec::from_iter(
            image.pixels.iter().flat_map(|&at| image.palette.as_chunks::<3>().0[usize::from(at)]),
        );
        let [worst, usual, best] = [Some(1), None, Some(100)].map(|quality| {
            let Frame::Jpeg(file) = frame(&Request { quality, ..Request::new(step.clone(), Encoding::Jpeg) })
            else {
                panic!()
            };
            let shown = jpeg_decoder::Decoder::new(&file[..]).decode().unwrap();
            assert_eq!(shown.len(), exact.len());
            let squares: f64 = shown.iter().zip(&exact).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
            (file.len(), 10.0 * (255.0 * 255.0 * exact.len() as f64 / squares).log10())
        });
        assert!(worst.0 < usual.0 && usual.0 < best.0, "{worst:?} {usual:?} {best:?}");
        assert!(worst.1 > 17.0 && usual.1 > 26.0 && best.1 > usual.1, "{worst:?} {usual:?} {best:?}");
    }
}

#[test]
fn what_does_not_go_with_an_encoding_is_refused_by_name() {
    let plain = || start("MAP01", &[]);
    let plates = |plates| Step { plates, ..plain() };
    for (request, cause) in [
        (Request { quality: Some(0), ..Request::new(plain(), Encoding::Jpeg) }, "from 1 to 100"),
        (Request { quality: Some(50), ..Request::new(plain(), Encoding::Png) }, "only for a `jpeg`"),
        (Request::new(plates(vec![Plate::default()]), Encoding::Coded), "only for a `layered`"),
        (Request::new(plates(vec![Plate::default(); 3]), Encoding::Layered), "at most 2 plates"),
        (
            Request::new(plates(vec![Plate { wider: 51, ..Plate::default() }]), Encoding::Layered),
            "wider is 51",
        ),
        (Request::new(Step { observe: SIGHT, ..plain() }, Encoding::Layered), "cannot be observed"),
        (Request::new(Step { brief: true, state_at: Some(0), ..plain() }, Encoding::None), "state_at"),
    ] {
        let refusal = freedoom2().instance().unwrap().step(&request).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn between_two_tics_the_eye_is_part_of_the_way() {
    let wall = |tics, between| {
        let mut step = start("MAP01", &[]);
        step.tics.push(moving(WALK, tics));
        Shot::of(hall(), &step, screen(640, 400, [4, 3]), between).depth(320, 150)
    };
    let (before, after) = (wall(14, 1.0), wall(15, 1.0));
    assert!(before - after >= 12, "from {before} to {after}");
    assert_eq!(wall(15, 0.0), before);
    assert!(wall(15, 0.5).abs_diff((before + after) / 2) <= 1);
}

#[test]
fn a_turn_is_drawn_the_short_way_round() {
    let after_turns = |turns: &[i16], between| {
        let mut step = start("MAP01", &[]);
        step.tics.extend(turns.iter().map(|&turn| moving(Cmd { turn, ..Cmd::default() }, 1)));
        Shot::of(hall(), &step, Screen::default(), between).labels().to_vec()
    };
    assert!(after_turns(&[2048, -4096], 0.25) == after_turns(&[2048, -1024], 1.0));
}

#[test]
fn a_look_shows_what_a_turn_would_and_leaves_the_game_alone() {
    let shot = |turn, look| {
        let mut step = Step { look, ..start("MAP01", &[]) };
        step.tics.push(moving(Cmd { turn, ..Cmd::default() }, 1));
        Shot::of(hall(), &step, screen(640, 400, [16, 9]), 1.0)
    };
    let (still, turned, looking) = (shot(0, 0), shot(5000, 0), shot(0, 5000));
    assert!(looking.pixels() == turned.pixels() && looking.pixels() != still.pixels());
    assert_eq!(looking.0.outcome.state, still.0.outcome.state);
    assert_eq!(looking.0.outcome.players, still.0.outcome.players);
}

/// In the demos the player runs and turns, and doors and lifts move.
#[test]
fn a_tic_starts_where_the_last_one_ended() {
    let (mut instance, mut compared) = (freedoom2().instance().unwrap(), 0);
    let bundle = Data::iwad("freedoom2.wad").load().unwrap().bundle;
    let bundle = wad::Bundle::parse(&bundle).unwrap();
    for lump in ["DEMO1", "DEMO2", "DEMO3", "DEMO4"] {
        let demo = wad::demo::Demo::parse(bundle.lump(lump).unwrap(), bundle.rules.mode).unwrap();
        let (mut start, mut last) = (Start::New(demo.game.clone()), None::<Shot>);
        for &cmds in demo.tics.iter().take(700) {
            let step =
                Step { start, tics: vec![Tic { cmds, ..Tic::default() }], observe: SIGHT, ..Step::default() };
            let [early, late] = [0.0, 1.0].map(|between| {
                let step = Step {
                    screen: screen(64, 40, [4, 3]),
                    between: Between::new(between).unwrap(),
                    ..step.clone()
                };
                Shot(instance.step(&Request::new(step, Encoding::Indexed)).unwrap())
            });
            for (last, x, y) in
                last.iter().flat_map(|last| (0..64 * 34).map(move |at| (last, at % 64, at / 64)))
            {
                // Sprites change their frames with the tic, so only floors and ceilings are compared.
                if [&early, last].iter().all(|shot| matches!(shot.labels()[shot.at(x, y)], 2 | 3)) {
                    assert_eq!(early.depth(x, y), last.depth(x, y), "{lump}, tic {}", late.0.outcome.tic);
                    compared += 1;
                }
            }
            (start, last) = (Start::State(late.0.outcome.state.clone()), Some(late));
        }
    }
    assert!(compared > 500_000, "only {compared} pixels were compared");
}

#[test]
fn a_teleport_is_not_drawn_on_its_way() {
    let after = |tics, between| {
        let mut step = start("MAP02", &[]);
        step.tics.push(moving(WALK, tics));
        Shot::of(hall(), &step, Screen::default(), between)
    };
    let has_jumped = |&tics: &u32| after(tics, 1.0).0.outcome.players[0].as_ref().unwrap().x > 600 << 16;
    let jump = (1..30).find(has_jumped).unwrap();
    assert!(after(jump, 0.3).labels() == after(jump, 1.0).labels());
    assert!(after(jump - 1, 0.3).labels() != after(jump - 1, 1.0).labels());
}

#[test]
fn a_new_level_is_not_drawn_on_the_way_from_the_last() {
    let mut step = start("MAP01", &[]);
    step.tics.push(Tic { events: vec![(0, Event::Text("idclev07".into()))], ..Tic::default() });
    let [early, late] = [0.0, 1.0].map(|between| Shot::of(freedoom2(), &step, Screen::default(), between));
    assert!(late.0.outcome.map.as_deref() == Some("MAP07") && early.pixels() == late.pixels());
}
