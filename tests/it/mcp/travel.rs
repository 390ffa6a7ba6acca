//! `go`, by doors, lifts, keys, switches and teleporters, under the first rules and the last.

use serde_json::json;

use super::maps::{ANNEX, COLONNADE, HOIST, MILL, MOAT, QUEST, SHAFT};
use super::session::{Reply, Session, each_rules};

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
    for mut game in each_rules() {
        let game = &mut *game;
        let began = game.begin(QUEST).says("needs the red key");
        let red = began.places().find(|it| it["needs"] == "red").unwrap()["id"].as_str().unwrap();
        game.go(red).says("It is locked.");
        let kept = game.call("look", json!({"picture": false}));
        let fork = game.call("fork", json!({}));
        let story = play(game, Reply(kept.0.clone()));
        for words in
            ["The switch worked.", "You were teleported.", "You took: red_card", "You reached the exit"]
        {
            assert!(story.contains(words), "{words}: {story}");
        }
        let again = game.call("return_to", json!({"handle": fork.fact("handle")}));
        assert_eq!(again.0, kept.0, "a fork knows what it knew, and no more");
        assert_eq!(play(game, again), story);

        let began = game.begin(MOAT);
        let arrived = game.go(began.id("armor")).says("You took: green_armor.");
        assert!(!arrived.text().contains("Hurt") && began.places().all(|it| it["route"]["harmful"] == 0));
        let place = game.go("70,-200").fact("place").clone();
        assert!(
            place["x"].as_i64().unwrap().abs_diff(70) <= 8
                && place["y"].as_i64().unwrap().abs_diff(-200) <= 8
        );

        let began = game.begin(HOIST);
        game.go(began.id("key")).says("You know no way there.");
        game.go(began.id("switch")).says("A floor sank 32");
        game.act(json!({"wait": 6})).says("A floor rose 32");
        game.go(began.id("key")).says("You took: blue_card.");

        let began = game.begin(SHAFT);
        game.go(began.id("lift")).says("height 128");
        game.go(began.id("weapon")).says("You took: shotgun.");
        let armed = game.act(json!({"weapon": "pistol", "wait": 2}));
        assert_eq!(armed.fact("weapon"), "pistol", "the shotgun was on its way into the player's hand");

        // It is seen to come down as the player nears it.
        let began = game.begin(MILL);
        assert_eq!(game.go(began.id("armor")).says("You took: green_armor.").fact("health"), 100);
    }
}

#[test]
fn go_opens_booms_doors_and_keeps_off_a_deadly_floor() {
    let game = &mut *each_rules().last().unwrap();
    let began = game.begin(ANNEX).says("ahead deadly floor in 19");
    game.go(began.id("armor")).says("You know no way there.");
    let story = play(game, began);
    assert!(story.contains("needs any key") && story.contains("You reached the exit"), "{story}");
}

#[test]
fn go_crosses_a_map_of_sixteen_thousand_lines() {
    let game = &mut *each_rules().next().unwrap();
    game.begin(COLONNADE);
    assert_eq!(game.go("1900,-64").fact("stopped"), "arrived");
    game.go("9000,-64").says("you have seen no floor");
}
