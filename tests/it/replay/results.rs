//! Runs' results: their categories beside dsda-doom's, and the warning for a demo of other data.

use std::collections::BTreeSet;

use edgedoom::{Data, Game};
use model::{Cmd, NewGame, Observe, Phase, Start};
use wad::builder::{Plan, Wad};
use wad::demo::{Demo, Footer, Mark, Reading};
use wad::{Bundle, GameMode};
use wire::{Encoding, Request};

use super::Folder;
use crate::dsda;
use crate::support::{freedoom1, freedoom2};

const ZOMBIE: i16 = 3004;
const IMP: i16 = 3001;
const LOST_SOUL: i16 = 3006;
/// A monster that stays where it is.
const KEEN: i16 = 72;
const ARCH_VILE: i16 = 64;
const BARREL: i16 = 2035;
const SHOTGUN: i16 = 2001;
const LAUNCHER: i16 = 2003;

fn read(game: &Game, demo: &Demo) -> Reading {
    let mut instance = game.instance().unwrap();
    let function = &mut |step| instance.step(&Request::new(step, Encoding::None)).map(|reply| reply.outcome);
    let mut reading = Reading::begin(Start::New(demo.game.clone()), demo.input().unwrap(), function).unwrap();
    while !reading.is_over() {
        reading.advance(function).unwrap();
    }
    reading
}

/// In each the player looks east, and the exit is behind, beyond the sector `w`. Nothing reaches `z`.
fn maps() -> Vec<(&'static str, Plan)> {
    let hall = || Plan::new(&["xwaaaaaa#z"]).special('w', 'x', 52, 0).thing(1, (2, 0), 0).thing(2, (4, 0), 0);
    let secret = |plan: Plan, letter| plan.sector(letter, |room| room.special = 9);
    let far = |kind| hall().thing(kind, (9, 0), 0);
    let near = || hall().thing(ZOMBIE, (5, 0), 0);
    let barrels = || {
        let armed = far(IMP).thing(LAUNCHER, (2, 0), 0);
        [600, 680, 760].into_iter().fold(armed, |plan, x| plan.thing_at(BARREL, (x, -64), 0))
    };
    let teleporter = Plan::new(&["wa#xy#z"]).special('a', 'w', 97, 1).sector('y', |room| room.tag = 1);
    let teleporter = teleporter.special('y', 'x', 52, 0).thing(1, (1, 0), 0).thing(14, (4, 0), 0);
    vec![
        ("secret", secret(far(IMP), 'w')),
        ("zombie", near()),
        ("zombie, lost secret", secret(near(), 'z')),
        ("shotgun first", secret(near(), 'z').thing(SHOTGUN, (2, 0), 0)),
        ("shotgun last", secret(near(), 'z').thing(SHOTGUN, (1, 0), 0)),
        ("barrels", barrels()),
        ("barrels, keen", barrels().thing_at(KEEN, (850, -64), 0)),
        ("telefrag", teleporter.thing(KEEN, (4, 0), 0).thing(IMP, (6, 0), 0)),
        ("spawner", near().thing(89, (7, 0), 0).thing(87, (9, 0), 0)),
        ("acid", far(IMP).sector('a', |room| room.special = 16)),
        ("empty", hall()),
        ("lost soul", far(LOST_SOUL)),
    ]
}

/// Each word is some tics of one command.
fn moves(script: &str) -> Vec<Cmd> {
    let part = |word| {
        let (forward, side, buttons, tics) = match word {
            "run" => (-50, 0, 0, 40),
            "walk" => (-25, 0, 0, 70),
            "outrun" => (-51, 0, 0, 40),
            "sidle" => (0, 1, 0, 1),
            "shuffle" => (5, 0, 0, 2),
            "wait" => (0, 0, 0, 100),
            "shoot" => (0, 0, 1, 170),
            "fire" => (0, 0, 1, 3),
            "use" => (0, 0, 2, 1),
            _ => unreachable!("{word}"),
        };
        vec![Cmd { forward, side, turn: 0, buttons }; tics]
    };
    script.split(' ').flat_map(part).collect()
}

#[test]
fn categories_are_those_of_dsda_doom() {
    let (maps, folder) = (maps(), Folder::new());
    let named = maps.iter().zip(1..).map(|((_, plan), number)| (format!("MAP{number:02}"), plan));
    folder.put("runs.wad", named.fold(Wad::new(), |wad, (name, plan)| wad.map(&name, plan)).to_bytes());
    let data = Data::iwad("freedoom2.wad").file(folder.path("runs.wad"));
    let game = Game::load(&data).unwrap();

    let next = "wait use wait use wait";
    let runs = [
        ("UV Max", "zombie", "4", "shoot run"),
        ("UV Max", "spawner", "4", "shoot wait wait wait run"),
        ("UV Tyson", "zombie, lost secret", "4", "shoot run"),
        ("UV Tyson", "shotgun last", "4", "shoot run"),
        ("UV Tyson", "zombie", "4", &format!("shoot run {next} shoot run")),
        ("UV Speed", "shotgun first", "4", "shuffle shoot run"),
        ("UV Speed", "secret", "4", &format!("run {next} shoot run")),
        ("UV Speed", "barrels, keen", "4", "shuffle wait fire wait run"),
        ("UV Speed", "empty", "4", "run"),
        ("UV Speed", "zombie", "4", "shoot"),
        ("Pacifist", "secret", "4", "shoot run"),
        ("Pacifist", "secret", "4", "sidle walk"),
        ("Pacifist", "secret", "4 coop", "run"),
        ("Pacifist", "barrels", "4", "shuffle wait fire wait run"),
        ("Pacifist", "telefrag", "4", "run run"),
        ("Pacifist", "lost soul", "4", "run"),
        ("Stroller", "secret", "4", "walk"),
        ("UV Fast", "zombie", "4 fast", "shoot run"),
        ("UV Respawn", "zombie", "4 respawn", "shoot run"),
        ("NM Speed", "zombie", "5", "run"),
        ("NM 100S", "secret", "5", "run"),
        ("NoMo", "zombie", "4 nomonsters", "run"),
        ("NoMo 100S", "secret", "4 nomonsters", "run"),
        ("NoMo 100S", "secret", "4 nomonsters cut", "run"),
        ("Other", "zombie", "3", "shoot run"),
        ("Other", "secret", "4 fast", "run"),
        ("Other", "secret", "4 respawn", "run"),
        ("Other", "secret", "5 nomonsters", "run"),
        ("Other", "secret", "4", "outrun"),
        ("Other", "acid", "4", "wait wait use run run"),
    ];
    let mut disputes = Vec::new();
    for (meant, map, rules, script) in runs {
        let game_rules = NewGame {
            map: Some(format!("MAP{:02}", maps.iter().position(|it| it.0 == map).unwrap() + 1)),
            skill: rules[..1].parse().unwrap(),
            players: 1 + u8::from(rules.contains("coop")),
            nomonsters: rules.contains("nomonsters"),
            fast: rules.contains("fast"),
            respawn: rules.contains("respawn"),
            ..NewGame::default()
        };
        let friend = rules.contains("coop").then(Cmd::default);
        let mut demo = Demo::new(
            game_rules,
            moves(script).into_iter().map(|cmd| [Some(cmd), friend, None, None]).collect(),
        );
        if rules.contains("cut") {
            // Its last tic is the one that crosses the exit.
            demo.tics.truncate(read(&game, &demo).results().time.unwrap() as usize);
        }
        let ours = read(&game, &demo).results();
        let theirs = dsda::analysis(&data, &demo.to_bytes().unwrap());
        if (ours.category, &*theirs["category"], ours.skill.to_string())
            != (Some(meant), meant, theirs["skill"].clone())
        {
            disputes.push(format!("{meant} on {map}, {rules}, {script}: {ours:?} and {theirs:?}"));
        }
    }
    assert!(disputes.is_empty(), "{}", disputes.join("\n"));
    assert_eq!(BTreeSet::from_iter(runs.map(|run| run.0)).len(), 12);
}

#[test]
fn reading_by_the_second_finds_what_playing_each_tic_does() {
    let mut deaths = 0;
    for seed in 0..4 {
        let players = 1 + seed as u8 % 2;
        let rules =
            NewGame { map: Some(format!("MAP{:02}", 7 + seed)), skill: 4, players, ..NewGame::default() };
        let demo = dsda::random_play(rules, seed, 1500);
        let (mut died, mut was_dead, mut last) = (Vec::new(), [false; 4], None);
        dsda::play(freedoom2(), &demo, Observe::default(), |outcome| {
            for (seat, player) in (0..).zip(&outcome.players) {
                let is_dead = player.as_ref().is_some_and(|player| player.dead);
                if !std::mem::replace(&mut was_dead[usize::from(seat)], is_dead) && is_dead {
                    died.push(Mark::Death { tic: outcome.tic as usize, seat });
                }
            }
            last = Some(outcome.clone()).filter(|it| it.phase == Phase::Level);
        });
        let (reading, last) = (read(freedoom2(), &demo), last.unwrap());
        assert_eq!(reading.marks()[1..], died, "seed {seed}");
        assert_eq!(reading.outcome().state, last.state, "seed {seed}");
        assert_eq!(reading.results().levels.rows()[0].tics, last.level.time);
        deaths += died.len();
    }
    assert!(deaths > 0);
}

#[test]
fn the_games_own_demos_fit_their_maps_and_most_do_not_fit_others() {
    let bundle = Data::iwad("freedoom2.wad").load().unwrap().bundle;
    let games = [(freedoom1(), Data::default().load().unwrap().bundle), (freedoom2(), bundle)];
    let (mut warned, mut tried) = (0, 0);
    for ((game, bundle), mode) in games.iter().zip([GameMode::Retail, GameMode::Commercial]) {
        let bundle = Bundle::parse(bundle).unwrap();
        for name in ["DEMO1", "DEMO2", "DEMO3"] {
            let mut demo = Demo::parse(bundle.lump(name).unwrap(), mode).unwrap();
            let misfit = |demo: &Demo| read(game, demo).misfit(&Footer::default(), &bundle.title);
            assert_eq!(misfit(&demo), None, "{name}");
            let own = demo.game.map.clone().unwrap();
            for map in bundle.maps[10..14].iter().filter(|map| map.name != own) {
                demo.game.map = Some(map.name.clone());
                warned += usize::from(misfit(&demo).is_some());
                tried += 1;
            }
        }
    }
    assert!(3 * warned >= 2 * tried, "{warned} of {tried}");
}

#[test]
fn a_program_that_plays_at_random_is_not_taken_for_a_demo_of_other_data() {
    let actions = [(50, 0), (-50, 0), (0, 768), (0, -768), (50, 768), (50, -768), (50, 0)];
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..4 {
        let game = NewGame { map: Some("E1M1".into()), ..NewGame::default() };
        let mut demo = dsda::random_play(game, seed, 2800);
        for held in demo.tics.chunks_mut(4).filter(|_| seed % 2 == 0) {
            let (forward, turn) = random.choice(actions).unwrap();
            held.fill([Some(Cmd { forward, turn, ..Cmd::default() }), None, None, None]);
        }
        assert_eq!(read(freedoom1(), &demo).misfit(&Footer::default(), "Freedoom: Phase 1"), None, "{seed}");
    }
}

#[test]
fn a_raised_monster_counts_again_as_in_the_games_tally_and_the_category_is_dsda_dooms() {
    let plan = Plan::new(&["xwaaaaaa"]).special('w', 'x', 52, 0).thing(1, (2, 0), 0);
    let plan = plan.thing(ZOMBIE, (4, 0), 0).thing(ARCH_VILE, (7, 0), 0);
    // The vile has no attack, and the player lasts.
    let patch = "Thing 4\nFar attack frame = 0\nHit points = 250\n\nMisc 0\nInitial Health = 5000\nInitial Bullets = 200\n";
    let folder = Folder::new();
    folder.put("vile.wad", Wad::new().map("MAP01", &plan).lump("DEHACKED", patch).to_bytes());
    let data = Data::iwad("freedoom2.wad").file(folder.path("vile.wad"));
    let game = Game::load(&data).unwrap();
    let mut most = 0;
    for shots in [2, 4, 12] {
        let script = moves(&format!("{}run run", "shoot ".repeat(shots)));
        let rules = NewGame { map: Some("MAP01".into()), skill: 4, ..NewGame::default() };
        let demo = Demo::new(rules, script.into_iter().map(|cmd| [Some(cmd), None, None, None]).collect());
        let ours = read(&game, &demo).results();
        assert_eq!(ours.category, Some(&*dsda::analysis(&data, &demo.to_bytes().unwrap())["category"]));
        most = most.max(ours.levels.rows()[0].kills.count);
    }
    assert!(most > 2, "no monster was killed twice");
}
