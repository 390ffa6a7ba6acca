//! What no demo can show: cheats, pictures and the title screen.

use doom_core::Engine;
use model::{Action, Complevel, Event, NewGame, Observe, Outcome, Phase, Setting, Start, Step, Tic};
use wad::builder::{Plan, Wad};

use crate::harness::{Pair, apart, random_play};

fn step(engine: &mut Engine, start: Start, tics: Vec<Tic>) -> Outcome {
    let observe = Observe { world: true, rules: true, ..Observe::default() };
    engine.step(&Step { start, tics, observe, draw: true, ..Step::default() }, &mut |_| {}).unwrap()
}

fn wait(repeat: u32) -> Vec<Tic> {
    vec![Tic { repeat, ..Tic::default() }]
}

#[test]
fn the_options_of_cheats_and_of_the_sky_have_their_effects() {
    apart("", |_| {
        const SHADOW: i32 = 1 << 18;
        let yard = Plan::new(&["aa"]).sector('a', |it| (it.ceiling, it.ceiling_flat) = (72, "F_SKY1"));
        let deadly = Plan::new(&["aa"]).sector('a', |it| it.special = 0x1020);
        let wad =
            Wad::new().map("MAP01", &yard.thing(1, (0, 0), 0)).map("MAP02", &deadly.thing(1, (0, 0), 0));
        let engine = &mut Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[]).engine;
        let mut play = |map: &str, setting, cheat: &str, tics| {
            [0, 1].map(|value| {
                let (map, options) = (Some(map.into()), [(setting, value)].into());
                let game = NewGame { map, complevel: Some(Complevel::Mbf21), options, ..NewGame::default() };
                let typing = Tic { events: vec![(0, Event::Text(cheat.into()))], ..Tic::default() };
                let state = step(engine, Start::New(game), vec![typing]).state;
                (step(engine, Start::State(state), wait(tics)), engine.image().pixels.to_vec())
            })
        };
        let hidden = play("MAP01", Setting::CompInfcheat, "idbeholdi", 61 * 35);
        assert_eq!(hidden.map(|(it, _)| it.observation.world.unwrap().things[0].flags & SHADOW), [SHADOW, 0]);
        let gods = play("MAP02", Setting::CompGod, "iddqd", 2);
        assert_eq!(gods.map(|(it, _)| it.players[0].as_ref().unwrap().dead), [false, true]);
        let [(_, tinted), (_, plain)] = play("MAP01", Setting::CompSkymap, "idbeholdv", 20);
        let [sky, floor] = [20, 150].map(|row| 320 * row..320 * (row + 1));
        assert!(tinted[sky.clone()] != plain[sky] && tinted[floor.clone()] == plain[floor]);
        String::new()
    });
}

#[test]
fn a_wads_own_tranmap_colours_what_is_translucent() {
    const GREEN: u8 = 112;
    let greens = ["own", "none"].map(|table| {
        apart(table, |table| {
            let hall = Plan::new(&["aa"]).thing(1, (0, 0), 0).thing(2013, (1, 0), 0);
            let wad = Wad::new().map("MAP01", &hall);
            let wad = if table == "own" { wad.lump("TRANMAP", vec![GREEN; 1 << 16]) } else { wad };
            let engine = &mut Pair::new("freedoom2.wad", &[&wad.to_bytes()], &[]).engine;
            step(engine, Start::New(NewGame { map: Some("MAP01".into()), ..NewGame::default() }), wait(1));
            engine.image().pixels.iter().filter(|&&pixel| pixel == GREEN).count().to_string()
        })
    });
    let [own, none] = greens.map(|count| count.parse::<usize>().unwrap());
    assert!(own > none + 300, "the soulsphere has {own} pixels of the table's colour, and {none} without it");
}

#[test]
fn the_title_screen_plays_a_later_demo_by_its_own_rules_through_the_state() {
    apart("", |_| {
        let game = NewGame { map: Some("MAP01".into()), players: 2, ..NewGame::default() };
        let demo = random_play(NewGame { complevel: Some(Complevel::Mbf), ..game }, 1, 200);
        let wad = Wad::new().lump("DEMO1", demo.to_bytes().unwrap()).to_bytes();
        let engine = &mut Pair::new("freedoom2.wad", &[&wad], &[]).engine;
        let played = step(engine, Start::New(demo.game.clone()), demo.input().unwrap());

        let page = step(engine, Start::New(NewGame::default()), wait(11 * 35 + 1));
        let last = (0..200).fold(page, |now, _| step(engine, Start::State(now.state), wait(1)));
        assert_eq!((last.phase, &last.observation.world), (Phase::Title, &played.observation.world));
        assert_eq!(step(engine, Start::State(last.state.clone()), wait(1)).map, None);

        // A game from its menu has the data's rules, and not the demo's.
        let taps =
            [Action::Menu, Action::Confirm, Action::Confirm].map(|key| [Event::Down(key), Event::Up(key)]);
        let events = taps.into_iter().flatten().map(|event| (0, event)).collect();
        let middle = step(engine, Start::New(NewGame { seed: 7, ..NewGame::default() }), wait(500)).state;
        let begun = step(engine, Start::State(middle), vec![Tic { events, ..Tic::default() }]);
        assert_eq!(
            (begun.phase, begun.observation.rules.unwrap().complevel),
            (Phase::Level, Some(Complevel::Mbf21))
        );
        String::new()
    });
}
