//! States that a release has made. Each must open in every later release and play on to the same result.
//!
//! The states in `tests/fixtures` are never made again. A new format adds its own, with
//! `EDGEDOOM_ADD_FIXTURES=1`, and leaves the old.

use std::fs;
use std::path::Path;

use edgedoom::{Error, Game};
use model::Action::*;
use model::Complevel::{Boom, Doom2, Mbf, Mbf21};
use model::{Cmd, Event, Mode, NewGame, Observe, Phase, Setting, Start, Tic};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::monkey::Monkey;
use super::script::any_script;
use super::{Play, native, on, request, rewritten};
use crate::fixtures;
use crate::support::{freedoom1, freedoom2};

fn game_of(name: &str) -> &'static Game {
    if name.contains("phase1") { freedoom1() } else { freedoom2() }
}

/// What a state is and what becomes of it, in terms that owe nothing to its format.
fn results(game: &Game, state: &[u8]) -> Result<Value, Error> {
    let pushing = Some(Cmd { forward: 25, side: 10, turn: 256, buttons: 1 });
    let tics = [
        Tic { repeat: 10, ..Tic::default() },
        Tic { events: vec![(0, Event::Text("qd".into())), (0, Event::Down(Confirm))], ..Tic::default() },
        Tic { repeat: 100, cmds: [pushing; 4], ..Tic::default() },
    ];
    let mut instance = game.instance()?;
    let after = |tics: &[Tic]| {
        let mut request = request(Start::State(state.to_vec()), tics);
        request.step.observe = Observe { world: true, ..Observe::default() };
        let reply = instance.step(&request)?;
        let outcome = &reply.outcome;
        let world = outcome.observation.world.as_ref().unwrap();
        let things = world.things.iter().flat_map(|it| {
            [
                it.x,
                it.y,
                it.z,
                it.angle as i32,
                it.momx,
                it.momy,
                it.momz,
                it.sprite,
                it.tics,
                it.flags,
                it.health,
            ]
        });
        let sectors = world.sectors.iter().flat_map(|it| [it.floor, it.ceiling, it.light.into()]);
        let numbers: Vec<u8> = things.chain(sectors).flat_map(i32::to_le_bytes).collect();
        let picture = reply.frame.as_ref().unwrap().image().unwrap();
        let seats =
            outcome.players.iter().map(|seat| seat.as_ref().map(|it| [it.x, it.y, it.health, it.ammo[0]]));
        Ok(json!({
            "where": format!("{:?} {:?} at tic {}", outcome.phase, outcome.map, outcome.tic),
            "players": format!("{:?}", seats.collect::<Vec<_>>()),
            "tune": outcome.music.as_ref().map(|music| format!("{} at {}", music.name, music.position)),
            "world": format!("{:016x}", xxh3_64(&numbers)),
            "frame": format!("{:016x}", xxh3_64(&[picture.pixels, picture.palette].concat())),
        }))
    };
    [&[][..], &tics].into_iter().map(after).collect()
}

#[test]
fn every_released_state_opens_and_plays_to_its_recorded_result() {
    let [first, second] = ["freedoom1.wad", "freedoom2.wad"].map(fixtures::of_installed);
    assert_eq!(first, second, "the two IWADs are of different builds of Freedoom");
    let folder = first.join("states");
    if std::env::var_os("EDGEDOOM_ADD_FIXTURES").is_some() {
        add_missing(&folder);
    }
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let states: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|ending| ending == "state")).collect();
    assert!(states.len() >= 19, "a released state has gone missing");
    for path in states {
        let recorded: Value =
            serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        let name = path.file_name().unwrap().to_str().unwrap();
        let state = fs::read(&path).unwrap();
        assert_eq!(results(game_of(name), &state).unwrap(), recorded, "{name}");
        let again = rewritten(game_of(name), &state);
        assert!(again == state || again[2] > state[2], "{name} is written otherwise in the same format");
    }
}

fn add_missing(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for (name, play) in samples() {
        let path = folder.join(format!("format{}-{name}.state", play.state[2]));
        if !path.exists() {
            let results = results(game_of(name), &play.state).unwrap();
            fs::write(path.with_extension("json"), format!("{results:#}\n")).unwrap();
            fs::write(path, &play.state).unwrap();
        }
    }
}

fn samples() -> Vec<(&'static str, Play)> {
    let sample = |name: &'static str, rules: NewGame, script: &dyn Fn(&mut Play) -> &mut Play| {
        let mut play = Play::new(game_of(name), rules);
        script(&mut play);
        (name, play)
    };
    fn brawl(play: &mut Play) -> &mut Play {
        let mut monkey = Monkey::new(1, false);
        monkey.is_netgame = play.players[1].is_some();
        (0..1500).fold(play, |play, _| play.tic(Tic { join: 0, leave: 0, ..monkey.tic() }))
    }
    fn exit(play: &mut Play) -> &mut Play {
        play.reply.outcome.state = native().exited(&play.state);
        play.wait(45)
    }
    // Only Phase 2 has an engine here that can forge an exit.
    const MINUTE: u32 = 60 * model::TIC_RATE;
    let timed = |map| NewGame { players: 2, nomonsters: true, time_limit: 1, ..on(map) };
    let under = |level, game| NewGame { complevel: Some(level), ..game };
    let scripted =
        |seed, game| NewGame { script: Some(any_script(&mut fastrand::Rng::with_seed(seed))), ..game };
    let four = |mode, map| NewGame { players: 4, mode, frag_limit: 20, time_limit: 10, ..on(map) };
    vec![
        sample("phase1-title-page", NewGame::default(), &|play| play.wait(100)),
        sample("phase1-title-demo", NewGame::default(), &|play| play.wait(1200).tap(Menu)),
        sample("phase2-title-demo", NewGame::default(), &|play| play.wait(1400)),
        sample("phase1-new", on("E1M1"), &|play| play),
        sample("phase1-nightmare", NewGame { skill: 5, seed: 9, record: true, ..on("E4M2") }, &brawl),
        sample("phase1-automap", on("E2M1"), &|play| {
            brawl(play).tap(Automap).write("gmiddt").tap(ZoomIn).write("idd")
        }),
        sample("phase1-naming-a-save", on("E1M2"), &|play| {
            play.taps(&[ZoomOut, Gamma, SaveMenu, Confirm]).write("a")
        }),
        sample("phase1-paused", NewGame { fast: true, ..on("E3M1") }, &|play| brawl(play).tap(Pause)),
        sample("phase1-tally", timed("E2M4"), &|play| play.wait(MINUTE + 50)),
        sample("phase1-story", timed("E1M8"), &|play| play.wait(MINUTE + 300)),
        sample("phase1-rabbit", timed("E3M8"), &|play| play.wait(MINUTE + 2400)),
        sample("phase2-boss", on("MAP30"), &|play| brawl(play.write("iddqdidkfaidclip"))),
        sample("phase2-coop", NewGame { respawn: true, ..four(Mode::Coop, "MAP15") }, &brawl),
        sample("phase2-deathmatch", four(Mode::Deathmatch, "MAP07"), &|play| {
            brawl(play).tic(Tic { leave: 0b0100, ..Tic::default() })
        }),
        sample("phase2-altdeath", NewGame { nomonsters: true, ..four(Mode::Altdeath, "MAP01") }, &brawl),
        sample("phase2-tally", on("MAP02"), &|play| exit(brawl(play.write("iddqd")))),
        sample("phase2-deathmatch-tally", four(Mode::Deathmatch, "MAP01"), &|play| exit(brawl(play))),
        sample("phase2-story", on("MAP11"), &|play| {
            exit(play).tap_until(Use, |now| now.phase == Phase::Finale)
        }),
        sample("phase1-boom", under(Boom, NewGame { skill: 4, record: true, ..on("E1M3") }), &brawl),
        sample("phase1-another-vanilla", under(Doom2, on("E1M2")), &brawl),
        sample(
            "phase2-mbf-helpers",
            {
                let options = [(Setting::PlayerHelpers, 3), (Setting::DemoInsurance, 1)].into();
                under(Mbf, NewGame { skill: 5, options, ..on("MAP05") })
            },
            &|play| brawl(play.write("iddqdidkfa")),
        ),
        sample("phase2-mbf21-coop", under(Mbf21, four(Mode::Coop, "MAP15")), &brawl),
        sample("phase2-mbf21-altdeath", under(Mbf21, four(Mode::Altdeath, "MAP01")), &brawl),
        sample("phase2-mbf21-tally", under(Mbf21, on("MAP02")), &|play| exit(brawl(play.write("iddqd")))),
        sample("phase2-script", scripted(1, on("MAP01")), &|play| play.wait(200)),
        sample("phase2-mbf21-script", scripted(2, under(Mbf21, four(Mode::Coop, "MAP01"))), &|play| {
            play.wait(200)
        }),
        sample("phase2-cast", on("MAP30"), &|play| {
            exit(play).tap_until(Use, |now| now.music.as_ref().unwrap().name == "evil").wait(30)
        }),
    ]
}
