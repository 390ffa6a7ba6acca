//! Depth, labels and things in view, on maps whose distances are known; and views past vanilla's limits.

use std::sync::LazyLock;

use edgedoom::{Data, Game};
use model::{Action, Event, NewGame, Observation, Observe, Start, Step, Tic, WIDTH};
use wad::builder::{Plan, Wad};
use wire::{Encoding, Reply, Request};

const PLAYER: i16 = 1;
const BARREL: i16 = 2035;
const HEALTH_BONUS: i16 = 2014;
const VIEW: usize = 168 * WIDTH;
const EVERYTHING: Observe = Observe { things: true, depth: true, labels: true, ..Observe::NOTHING };

/// The player looks east at a barrel 256 units away and a wall 576 away, under a sky that starts at 192.
/// There is another barrel behind the player, and a third round a corner.
fn corridor() -> Plan {
    let plan = Plan::new(&["...sss", "#####s"]).sector('s', |room| room.ceiling_flat = "F_SKY1");
    let plan = plan.thing(PLAYER, (1, 0), 0).thing(BARREL, (3, 0), 0).thing(BARREL, (0, 0), 0);
    plan.thing_at(BARREL, (5 * 128 + 24, -230), 0)
}

/// A hall of 400 sectors that all differ, each with an item in it.
fn terraces() -> Plan {
    let letter = |x: i16, y: i16| char::from_u32(0x100 + (20 * y + x) as u32).unwrap();
    let rows: Vec<String> = (0..20).map(|y| (0..20).map(|x| letter(x, y)).collect()).collect();
    let mut plan = Plan::new(&rows).cell_size(48).thing(PLAYER, (0, 0), 315);
    for (x, y) in (0..400).map(|at| (at % 20, at / 20)) {
        plan = plan.sector(letter(x, y), |room| {
            (room.floor, room.ceiling, room.light) = (x * x / 2 + y * y / 2, 500 + x - y, 160 + 4 * x);
        });
        if x + y > 3 {
            plan = plan.thing(HEALTH_BONUS, (x, y), 0);
        }
    }
    plan
}

fn look(map: &str, keys: &[Action], observe: Observe) -> Reply {
    static GAME: LazyLock<Game> = LazyLock::new(|| {
        let file = tempfile::Builder::new().suffix(".wad").tempfile().unwrap();
        std::fs::write(&file, Wad::new().map("MAP01", &corridor()).map("MAP02", &terraces()).to_bytes())
            .unwrap();
        Game::from_bundle(&Data::iwad("freedoom2.wad").file(file.path()).load().unwrap().bundle).unwrap()
    });
    let start = Start::New(NewGame { map: Some(map.into()), ..NewGame::default() });
    let events = keys.iter().flat_map(|&key| [(0, Event::Down(key)), (0, Event::Up(key))]).collect();
    let step =
        Step { start, tics: vec![Tic { repeat: 20, events, ..Tic::default() }], observe, ..Step::default() };
    GAME.instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap()
}

#[test]
fn each_pixel_has_its_label_and_its_distance() {
    for keys in [&[][..], &[Action::Detail]] {
        let Observation { things, depth, labels, .. } = look("MAP01", keys, EVERYTHING).outcome.observation;
        let (things, depth, labels) = (things.unwrap(), depth.unwrap(), labels.unwrap());
        let at = |x: usize, y: usize| (labels[y * WIDTH + x], depth[y * WIDTH + x]);

        let [barrel] = &things[..] else { panic!("{things:?}") };
        assert_eq!((barrel.kind.as_str(), barrel.x >> 16, barrel.y >> 16), ("barrel", 448, -64));
        assert_eq!(at(160, 102), (barrel.label, 256));
        assert!(matches!(at(160, 75), (1, 575..=577)), "the far wall: {:?}", at(160, 75));
        // The eye is 41 units up, and a unit is a pixel at 160 units.
        assert_eq!(at(120, 124), (2, 161), "the floor, 40.5 rows under the horizon");
        assert_eq!(at(160, 0), (3, 166), "the ceiling, 87 units above the eye");
        assert_eq!(at(160, 40), (4, u16::MAX), "the sky");
        assert_eq!(at(160, 160), (5, 0), "the weapon");
        assert!(labels[..VIEW].iter().all(|&label| label != 0));
        assert!(labels[VIEW..].iter().chain(&depth[VIEW..]).all(|&value| value == 0));

        let its_pixels = || (0..VIEW).filter(|&at| labels[at] == barrel.label);
        let [xs, ys] = [|at| at % WIDTH, |at| at / WIDTH].map(|axis: fn(usize) -> usize| {
            [its_pixels().map(axis).min(), its_pixels().map(axis).max()].map(|end| end.unwrap() as u16)
        });
        assert_eq!(barrel.screen_box, [xs[0], ys[0], xs[1] - xs[0] + 1, ys[1] - ys[0] + 1]);
    }
}

#[test]
fn observing_changes_neither_the_frame_nor_the_state() {
    let (plain, observed) = (look("MAP02", &[], Observe::default()), look("MAP02", &[], EVERYTHING));
    assert_eq!(plain.outcome.observation, Observation::default());
    assert!(plain.frame == observed.frame && plain.outcome.state == observed.outcome.state);
}

#[test]
fn behind_the_automap_nothing_is_in_view() {
    let seen = look("MAP01", &[Action::Automap], EVERYTHING).outcome.observation;
    assert_eq!(seen.things, Some(Vec::new()));
    assert!(seen.labels.unwrap().iter().chain(&seen.depth.unwrap()).all(|&value| value == 0));
}

#[test]
fn a_view_past_vanillas_limits_is_drawn_whole() {
    let seen = look("MAP02", &[], EVERYTHING).outcome.observation;
    assert!(seen.things.unwrap().len() > 256);
    assert!(seen.labels.unwrap()[..VIEW].iter().all(|&label| label != 0));
}
