//! `go`, by doors, lifts, keys, switches and teleporters, under the first rules and the last.

use serde_json::json;
use wad::builder::Plan;

use super::{Reply, Session, wad_of};

/// The exit is behind a red door, whose key is up a lift and past a teleporter. A switch opens the way to the lift.
fn quest() -> Plan {
    Plan::new(&["xRaaDss#kk", "##aa####kk", "##G#####U#", "##gLhhT###"])
        .sector('R', |door| door.ceiling = 0)
        .sector('D', |door| door.ceiling = 0)
        .sector('G', |gate| (gate.ceiling, gate.tag) = (0, 1))
        .sector('L', |lift| (lift.floor, lift.ceiling, lift.tag) = (96, 224, 2))
        .sector('h', |high| (high.floor, high.ceiling) = (96, 224))
        .sector('T', |pad| (pad.floor, pad.ceiling) = (104, 224))
        .sector('k', |vault| vault.tag = 3)
        .sector('a', |hall| hall.tag = 4)
        .special('a', 'R', 28, 0)
        .special('a', 'D', 1, 0)
        .special('s', 'D', 1, 0)
        .special('s', '#', 103, 1)
        .special('g', 'L', 62, 2)
        .special('h', 'T', 97, 3)
        .special('k', 'U', 97, 4)
        .special('x', '#', 11, 0)
        .thing(1, (2, 0), 0)
        .thing(14, (3, 1), 0)
        .thing(14, (9, 0), 0)
        .thing(13, (9, 1), 0)
}

/// The straight way to the armour is over a harmful floor, and the long way is not.
fn moat() -> Plan {
    Plan::new(&["anna", "aaaa"]).sector('n', |slime| slime.special = 5).thing(1, (0, 0), 0).thing(
        2018,
        (3, 0),
        0,
    )
}

/// A lift that only a switch calls, with a key on the floor above.
fn hoist() -> Plan {
    Plan::new(&["saaLhh"])
        .sector('L', |lift| (lift.floor, lift.ceiling, lift.tag) = (32, 224, 1))
        .sector('h', |high| (high.floor, high.ceiling) = (32, 224))
        .special('s', '#', 62, 1)
        .thing(1, (1, 0), 0)
        .thing(5, (5, 0), 0)
}

/// Goes to whatever is new, and otherwise explores.
fn play(game: &mut Session, mut reply: Reply) -> String {
    let mut story = String::new();
    for _ in 0..16 {
        let is_wanted = |it: &&serde_json::Value| {
            let kind = it["kind"].as_str().unwrap();
            ["exit", "key", "switch", "teleporter"].contains(&kind)
                && it["tried"] == false
                && it["route"].is_object()
        };
        let to = reply.places().find(is_wanted).map_or("explore", |it| it["id"].as_str().unwrap()).to_owned();
        reply = game.go(&to);
        story += &format!("go {to}: {}\n", reply.text());
        if reply.fact("phase") != "level" {
            break;
        }
    }
    story
}

#[test]
fn go_takes_every_kind_of_way_that_is_known() {
    for complevel in ["vanilla", "mbf21"] {
        let game = &mut Session::new(&wad_of(&[quest(), moat(), hoist()]), complevel);
        let began = game.begin(0).says("needs the red key");
        let red = began.places().find(|it| it["needs"] == "red").unwrap()["id"].as_str().unwrap();
        game.go(red).says("It is locked.");
        let kept = game.call("look", json!({"picture": false}));
        game.call("fork", json!({}));
        let story = play(game, Reply(kept.0.clone()));
        for words in
            ["The switch worked.", "You were teleported.", "You took: red_card", "You reached the exit"]
        {
            assert!(story.contains(words), "{words}: {story}");
        }
        let again = game.call("return_to", json!({"handle": "f1"}));
        assert_eq!(again.0, kept.0, "a fork knows what it knew, and no more");
        assert_eq!(play(game, again), story);

        let began = game.begin(1);
        let arrived = game.go(began.id("armor")).says("You took: green_armor.");
        assert!(!arrived.text().contains("Hurt") && began.places().all(|it| it["route"]["harmful"] == 0));
        let place = game.go("70,-200").fact("place").clone();
        assert!(
            place["x"].as_i64().unwrap().abs_diff(70) <= 8
                && place["y"].as_i64().unwrap().abs_diff(-200) <= 8
        );

        let began = game.begin(2);
        game.go(began.id("key")).says("You know no way there.");
        game.go(began.id("switch")).says("A floor sank 32");
        game.act(json!({"wait": 6})).says("A floor rose 32");
        game.go(began.id("key")).says("You took: blue_card.");
    }
}

#[test]
fn go_opens_booms_doors_and_keeps_off_a_deadly_floor() {
    // Pushed, time and again: it opens, waits and closes. The second needs any key.
    const DOOR: i16 = 0x3c07;
    const LOCKED_DOOR: i16 = 0x3807;
    let plan = Plan::new(&["aDbKx", "a####", "Z####", "c####"])
        .sector('D', |door| door.ceiling = 0)
        .sector('K', |door| door.ceiling = 0)
        .sector('Z', |floor| floor.special = 0x1020)
        .special('a', 'D', DOOR, 0)
        .special('b', 'D', DOOR, 0)
        .special('b', 'K', LOCKED_DOOR, 0)
        .special('x', '#', 11, 0)
        .thing(1, (0, 0), 270)
        .thing(2019, (0, 3), 0)
        .thing(6, (2, 0), 0);
    let game = &mut Session::new(&wad_of(&[plan]), "mbf21");
    let began = game.begin(0).says("ahead deadly floor in 19");
    game.go(began.id("armor")).says("You know no way there.");
    let story = play(game, began);
    assert!(story.contains("needs any key") && story.contains("You reached the exit"), "{story}");
}

#[test]
fn go_crosses_a_map_of_sixteen_thousand_lines() {
    let row = |number: usize| -> String {
        (0..100).map(|column| if number % 4 == 2 && column % 4 == 2 { '#' } else { 'a' }).collect()
    };
    let plan = Plan::new(&Vec::from_iter((0..80).map(row))).thing(1, (0, 0), 0);
    let plan = (0..2000).fold(plan, |plan, at| plan.thing(2014, (at % 100, 1 + 4 * (at / 100)), 0));
    let game = &mut Session::new(&wad_of(&[plan]), "vanilla");
    game.begin(0);
    assert_eq!(game.go("1900,-64").fact("stopped"), "arrived");
    game.go("9000,-64").says("you have seen no floor");
}
