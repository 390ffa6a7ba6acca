//! Long demos through many small levels, with their intermissions and texts, deaths and pauses, and UMAPINFO.

use std::fmt::Write;

use fastrand::Rng;
use model::{Cmd, NewGame, Phase, SEATS, Start, Step, Tic};
use wad::builder::{Plan, Wad};
use wad::demo::Demo;

use crate::arena;
use crate::harness::{Pair, random_play};
use crate::random::{LEVELS, report, run};

const USE: u8 = 2;
const PAUSE: u8 = 0x81;

/// A room whose walls are exits, with something for each line of the intermission to count, or not.
fn level(rng: &mut Rng) -> Plan {
    let mut plan = Plan::new(&["aab", "aas"]).cell_size(96).special('a', '#', 11, 0).special('b', '#', 51, 0);
    plan = plan.special('s', '#', rng.choice([11, 51]).unwrap(), 0);
    plan = plan.sector('s', |it| it.special = rng.choice([0, 9, 0x80]).unwrap());
    for seat in 0..4 {
        let cell = (seat % 2, seat / 2);
        plan = plan.thing(seat + 1, cell, rng.i16(0..4) * 45).thing(11, cell, 0);
    }
    (0..rng.usize(..6)).fold(plan, |plan, _| {
        let kind = rng.choice([3004, 3004, 9, 3001, 2014, 2015, 2001, 2023, 2024, 2035]).unwrap();
        plan.thing_at(kind, (rng.i16(24..264), -rng.i16(24..168)), 0)
    })
}

/// It leaves out where dsda-doom 0.25 is at odds with the specification (docs/fidelity.md), or stops with an error.
fn umapinfo(rng: &mut Rng, names: &[String]) -> String {
    let mut info = String::new();
    for name in names {
        let (ends, is_last) = (rng.u8(..10) == 0, name.ends_with("M8") || name == "MAP30");
        let needs_next = is_last || name.ends_with("M9") || name == "MAP32";
        let [next, secret] = [(); 2].map(|()| names[rng.usize(..names.len())].clone());
        let words = |word: &str, rng: &mut Rng| word.repeat(rng.usize(1..30));
        let mut settings = vec![
            (3, format!("partime = {}", rng.u32(1..400))),
            (4, format!("intertext = \"{}\"", words("Words. ", rng))),
        ];
        if ends {
            settings.extend([
                (1, rng.choice(ENDINGS).unwrap().into()),
                (1, format!("nextsecret = \"{secret}\"")),
            ]);
        } else {
            settings.extend([
                (if needs_next { 1 } else { 2 }, format!("next = \"{next}\"")),
                (3, format!("nextsecret = \"{secret}\"")),
                (4, format!("intertextsecret = \"{}\", \"More.\"", words("Secret. ", rng))),
                (12, "intertext = clear".into()),
                (12, "intertextsecret = clear".into()),
                (8, "nointermission = true".into()),
                (8, "endgame = false".into()),
            ]);
        }
        let chosen = settings.into_iter().filter(|&(odds, _)| rng.u8(..odds) == 0).map(|(_, line)| line);
        let chosen = Vec::from_iter(chosen);
        if rng.u8(..4) != 0 {
            writeln!(info, "map {name}\n{{\nlevelname = \"Level\"\n{}\n}}", chosen.join("\n")).unwrap();
        }
    }
    info
}

const ENDINGS: [&str; 4] = ["endgame = true", "endcast = true", "endbunny = true", "endpic = \"CREDIT\""];

/// Random play between rests, in which counts and texts run their course, or are hurried by one press.
fn tour(rng: &mut Rng, game: NewGame, length: usize) -> Demo {
    let mut demo = random_play(game, rng.u64(..), length);
    let mut at = 0;
    while at < length {
        at += rng.usize(..60);
        let rest = rng.choice([10, 40, 150, 400, 900]).unwrap();
        for cmds in demo.tics.iter_mut().skip(at).take(rest) {
            let press = match rng.u16(..600) {
                0..6 => USE,
                6 if rest < 150 => PAUSE,
                _ => 0,
            };
            let seat = rng.usize(..SEATS) % usize::from(demo.game.players);
            cmds.iter_mut().flatten().for_each(|cmd| *cmd = Cmd::default());
            cmds[seat] = Some(Cmd { buttons: press, ..Cmd::default() });
        }
        at += rest;
    }
    demo
}

/// Drops what follows the game's end: a netgame starts over there, where dsda-doom stays on its last screen.
fn cut_at_the_end(pair: &mut Pair, demo: &mut Demo) {
    const STRIDE: usize = 20;
    let (mut start, mut dwelt) = (Start::New(demo.game.clone()), 0);
    let most = if demo.game.players > 1 { 1000 } else { 3000 };
    let is_over = |cmds: &[[Option<Cmd>; SEATS]]| {
        let tics = cmds.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect();
        let step = Step { start: std::mem::take(&mut start), tics, ..Step::default() };
        let outcome = pair.engine.step(&step, &mut |_| {}).unwrap();
        dwelt = if outcome.phase == Phase::Finale { dwelt + STRIDE } else { 0 };
        start = Start::State(outcome.state);
        dwelt > most || outcome.phase == Phase::Title
    };
    if let Some(strides) = demo.tics.chunks(STRIDE).position(is_over) {
        demo.tics.truncate(strides * STRIDE);
    }
}

fn tours(seed: u64, count: usize, length: usize) -> String {
    let rng = &mut Rng::with_seed(seed);
    let (iwad, names) = if seed.is_multiple_of(2) {
        ("freedoom2.wad", Vec::from_iter((1..=32).map(|map| format!("MAP{map:02}"))))
    } else {
        ("freedoom1.wad", Vec::from_iter((0..36).map(|at| format!("E{}M{}", at / 9 + 1, at % 9 + 1))))
    };
    let mut wad = names.iter().fold(Wad::new(), |wad, name| wad.map(name, &level(rng)));
    if seed % 4 >= 2 {
        wad = wad.lump("UMAPINFO", umapinfo(rng, &names));
    }
    let mut pair = Pair::new(iwad, &[&wad.to_bytes()], &[]);
    let play = |level| {
        let name = &names[rng.usize(..names.len())];
        let game = arena::game(rng, name, level);
        let mut demo = tour(rng, game, length);
        cut_at_the_end(&mut pair, &mut demo);
        report(&mut pair, &demo)
    };
    LEVELS.into_iter().cycle().take(count).map(play).collect()
}

#[test]
fn a_few_tours_are_in_step() {
    run("tours", 30_000, |seed| tours(seed, 3, 3000));
}

#[test]
#[ignore = "long"]
fn many_tours_are_in_step() {
    run("tours of many levels", 2_000_000, |seed| tours(seed, 12, 8000));
}
