//! What a model is told of the ground, and of what its acts did.

use serde_json::json;

use super::maps::{CLIFF, CROSSROADS, RANGE};
use super::session::each_rules;

#[test]
fn a_model_is_told_of_the_ground_and_of_what_came_of_its_acts() {
    for mut game in each_rules() {
        game.begin(CROSSROADS).says(
            "Ways: ahead ledge 40 high in 176; left lift 64 high in 48; behind drop of 32 to harmful floor in 64; right switch that lowers \
             a floor 48 high in 176.",
        );
        game.act(json!({"use": true})).says("nothing to use");
        game.act(json!({"move": 300}))
            .says("You stopped 124 units from the end of your move of 300: blocked by ledge 40 high.");
        game.act(json!({"turn": 180, "move": 220}));
        let wading = game
            .act(json!({"move": 60, "wait": 10}))
            .says("You are 32 lower")
            .says(", on harmful floor.")
            .says("behind ledge 32 high");
        assert_eq!(wading.says("A wound ended your wait").fact("health"), 95);

        let began = game.begin(CROSSROADS);
        let switched = game.go(began.id("switch")).says("The switch worked.").says("A floor sank 48");
        assert_eq!(switched.fact("worked"), true);
        game.go(began.id("switch")).says("used up");
        let ridden = game.go(began.id("lift")).says("height 64").says(", on a lift.");
        assert_eq!(ridden.fact("underfoot"), &json!({"harm": null, "lift": true, "crusher": false}));

        game.begin(RANGE).says("Dangers: m1 zombieman");
        game.act(json!({"turn": 180, "fire": 1})).says("You fired 1 and saw no hit.");
        let fight = game
            .act(json!({"aim": "m1", "fire": 10}))
            .says("and hit: zombieman")
            .says("You killed: zombieman.");
        assert!(fight.fact("ammo")["bullets"].as_i64().unwrap() >= 44, "it stops when the target is dead");
        game.begin(RANGE);
        game.act(json!({"aim": "nearest", "fire": 10})).says("You killed: zombieman x2.");
        let seen = game.act(json!({"turn": 90, "picture": true})).0;
        assert_eq!(
            (&seen["content"][1]["mimeType"], seen.get("structuredContent")),
            (&json!("image/png"), None)
        );

        game.begin(CLIFF).says("256 down, too steep to hit");
        game.act(json!({"aim": "m1", "fire": 3})).says("too far above or below").says("50 bullets");
    }
}
