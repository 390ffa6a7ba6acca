//! Two maps that differ only in what is out of sight get the same replies.

use fastrand::Rng;
use serde_json::{Value, json};

use super::maps::{self, PAIRS, TWINS};
use super::session::{Session, each_rules};

const ACTS: usize = 20;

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
    replies.map(|reply| reply.0.to_string().replace(&maps::name(map), "MAP")).collect()
}

#[test]
fn replies_do_not_depend_on_what_is_unseen() {
    let rng = &mut Rng::with_seed(1);
    for (rules, mut game) in each_rules().enumerate() {
        let game = &mut *game;
        let mut arrivals = 0;
        for pair in 0..PAIRS {
            let calls = Vec::from_iter((0..ACTS).map(|_| random_call(rng)));
            let [one, other] = [0, 1].map(|twin| transcript(game, TWINS + 2 * pair + twin, &calls));
            for (count, (one, other)) in one.iter().zip(&other).enumerate() {
                assert_eq!(one, other, "pair {pair} under rules {rules}, after {:?}", &calls[..count]);
            }
            arrivals += one.iter().filter(|it| it.contains(r#""stopped":"arrived""#)).count();
        }
        assert!(arrivals >= PAIRS, "only {arrivals} walks took place");

        // The twins do differ, and it shows once the door is found.
        let calls = [("act", json!({"move": 40, "use": true, "wait": 2}))];
        let [one, other] = [0, 1].map(|twin| transcript(game, TWINS + twin, &calls));
        assert!(one[0] == other[0] && one[1].contains("A way opened") && other[1].contains("nothing to use"));
    }
}
