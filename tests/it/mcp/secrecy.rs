//! Two maps that differ only in what is out of sight get the same replies.

use fastrand::Rng;
use serde_json::{Value, json};
use wad::builder::{Plan, Wad};

use super::{Session, map_name};

const PAIRS: usize = 8;
const ACTS: usize = 25;
/// A door's special that these maps use only where the door is secret.
const SECRET_DOOR: i16 = 31;

/// The north is open to the player and comes from `seen`. The south comes from `unseen`: it lies behind a parapet, a
/// door whose key is missing, and a secret door or a wall.
fn plan(seen: u64, unseen: u64, has_secret_door: bool) -> Plan {
    let (north, south) = (&mut Rng::with_seed(seen), &mut Rng::with_seed(unseen));
    let row = |rng: &mut Rng, letters: &str, length| -> String {
        (0..length).map(|_| rng.choice(Vec::from_iter(letters.chars())).unwrap()).collect()
    };
    let mut rows = Vec::from_iter((0..3).map(|_| row(north, "aaabnD#", 7)));
    rows.extend(["aaaaaaa", if has_secret_door { "P#R#S##" } else { "P#R####" }].map(String::from));
    rows.push(format!("p#x{}x{}", row(south, "xyz#", 1), row(south, "xyz#", 2)));
    rows.push(format!("p#{}", row(south, "xyz#", 5)));
    let depth = south.i16(-64..=0);
    Plan::new(&rows)
        .sector('b', |step| step.floor = 16)
        .sector('n', |slime| (slime.floor, slime.special) = (-8, 7))
        .sector('D', |door| door.ceiling = 0)
        .sector('R', |door| door.ceiling = 0)
        .sector('S', |door| door.ceiling = 0)
        .sector('P', |parapet| parapet.floor = 96)
        .sector('p', |pit| (pit.floor, pit.special) = (depth, 5 * south.i16(0..2)))
        .sector('y', |slime| slime.special = 5)
        .sector('z', |ledge| ledge.floor = 40)
        .special('a', 'D', 1, 0)
        .special('a', 'R', 28, 0)
        .special('a', 'S', SECRET_DOOR, 0)
        .special('p', '#', if has_secret_door { 11 } else { 0 }, 0)
        .special('x', '#', south.choice([0, 11, 51, 103]).unwrap(), 0)
        .thing(1, (4, 3), 270)
        .thing(2018, (north.i16(0..7), 3), 0)
        .thing(south.choice([5, 2001, 2012, 3004]).unwrap(), (0, south.i16(5..7)), 270)
        .thing(south.choice([13, 2013, 2035, 3001]).unwrap(), (2, 5), 270)
}

/// Flags the last map's secret doors to look like walls.
fn hide_doors(mut wad: Wad) -> Wad {
    for line in wad.get_mut("LINEDEFS").unwrap().chunks_mut(14) {
        line[4] |= if line[6..8] == SECRET_DOOR.to_le_bytes() { 0x20 } else { 0 };
    }
    wad
}

/// Anything but `use`, by which the secret door would be found. Many name what is unseen.
fn random_call(rng: &mut Rng) -> (&'static str, Value) {
    let id = format!("{}{}", rng.choice(["x", "s", "d", "i", "m", "u", ""]).unwrap(), rng.u8(1..5));
    match rng.u8(..10) {
        0 => ("map", json!({})),
        1 | 2 => ("act", json!({"go": "explore"})),
        3 | 4 => ("act", json!({"go": id})),
        5 => ("act", json!({"aim": id})),
        6 | 7 => ("act", json!({"go": format!("{},{}", rng.i16(0..896), rng.i16(-896..0))})),
        _ => ("act", json!({"turn": rng.i16(-180..180), "move": rng.u16(..400), "fire": rng.bool()})),
    }
}

fn transcript(game: &mut Session, map: usize, calls: &[(&str, Value)]) -> Vec<String> {
    let first = game.begin(map);
    let replies =
        [first].into_iter().chain(calls.iter().map(|(tool, arguments)| game.call(tool, arguments.clone())));
    replies.map(|reply| reply.0.to_string().replace(&map_name(map), "MAP")).collect()
}

#[test]
fn replies_do_not_depend_on_what_is_unseen() {
    let wad = (0..2 * PAIRS).fold(Wad::new(), |wad, map| {
        hide_doors(wad.map(&map_name(map), &plan(map as u64 / 2, 100 + map as u64, map % 2 == 0)))
    });
    for (seed, complevel) in [(1, "vanilla"), (2, "mbf21")] {
        let (game, rng) = (&mut Session::new(&wad, complevel), &mut Rng::with_seed(seed));
        let mut arrivals = 0;
        for pair in 0..PAIRS {
            let calls = Vec::from_iter((0..ACTS).map(|_| random_call(rng)));
            let [one, other] = [0, 1].map(|twin| transcript(game, 2 * pair + twin, &calls));
            for (count, (one, other)) in one.iter().zip(&other).enumerate() {
                assert_eq!(one, other, "pair {pair} under {complevel}, after {:?}", &calls[..count]);
            }
            arrivals += one.iter().filter(|it| it.contains(r#""stopped":"arrived""#)).count();
        }
        assert!(arrivals >= PAIRS, "only {arrivals} walks took place");

        // The twins do differ, and it shows once the door is found.
        let calls = [("act", json!({"move": 40, "use": true, "wait": 2}))];
        let [one, other] = [0, 1].map(|twin| transcript(game, twin, &calls));
        assert!(one[0] == other[0] && one[1].contains("A way opened") && other[1].contains("nothing to use"));
    }
}
