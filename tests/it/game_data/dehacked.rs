//! Each section of a DeHackEd patch, played.

use model::{Action, Cmd, Event, Phase};

use super::*;
use crate::dsda::{Trace, assert_in_sync, random_play};
use crate::support::iwad;

fn patched(files: &Files, plan: &Plan, patch: &str) -> (Game, Data) {
    let text = format!("Patch File for DeHackEd v3.0\nDoom version = 19\nPatch format = 6\n\n{patch}\n");
    let data = files.with_map(plan).patch(files.put("patch.deh", text));
    (bake(&data, &MAPS), data)
}

fn event(event: Event) -> Tic {
    Tic { events: vec![(0, event)], ..Tic::default() }
}

fn hold(forward: i8, buttons: u8, repeat: u32) -> Tic {
    Tic { cmds: [Some(Cmd { forward, buttons, ..Cmd::default() }), None, None, None], ..wait(repeat) }
}

/// Zombies and imps, with armour and a rocket launcher at the start.
fn arena() -> Plan {
    let plan = Plan::new(&["....."; 5]).thing(1, (0, 2), 0).thing(2018, (0, 2), 0).thing(2003, (0, 2), 0);
    let monsters = [(3004, (3, 1)), (3004, (3, 3)), (3001, (4, 0)), (3001, (4, 2)), (3001, (3, 2))];
    monsters.into_iter().fold(plan, |plan, (kind, cell)| plan.thing(kind, cell, 180))
}

#[test]
fn each_section_changes_play_as_it_does_in_dsda_doom() {
    let patches = [
        "Thing 12 (Imp)\nSpeed = 16\nHit points = 5\nBits = 4211206\nFar attack frame = 184",
        "Thing 22 (Cyberdemon)\nID # = 3004\nHit points = 30\n\nThing 2 (Trooper)\nID # = -1",
        "Frame 186\nDuration = 1\nNext frame = 185",
        "Pointer 10 (Frame 14)\nCodep Frame = 77",
        "[CODEPTR]\nFRAME 185 = CyberAttack",
        "Weapon 4 (Rocket launcher)\nAmmo type = 0\nShooting frame = 77",
        "Ammo 3 (Rockets)\nPer ammo = 20\nMax ammo = 4",
        "Misc 0\nInitial Health = 30\nInitial Bullets = 3\nGreen Armor Class = 2",
        "Misc 0\nMonsters Infight = 221",
    ];
    let files = Files::new();
    let demo = random_play(on("MAP01"), 3, 1400);
    let (game, data) = patched(&files, &arena(), "");
    let unpatched = assert_in_sync(&game, &data, &demo);
    for patch in patches {
        let (game, data) = patched(&files, &arena(), patch);
        let trace = Trace::of(&game, &demo);
        assert_eq!(trace.desync(&data, &demo.to_bytes().unwrap()), None, "{patch}");
        assert!(trace != unpatched, "this changed nothing: {patch}");
    }
}

/// The player starts on armour, before a wall that is the exit.
fn closet() -> Plan {
    Plan::new(&["a"]).special('a', '#', 11, 0).thing(1, (0, 0), 0).thing(2018, (0, 0), 0)
}

/// The message for the armour, and pictures of the automap with the level's name, the tally and the story.
fn words(game: &Game) -> (Option<String>, [Vec<u8>; 3]) {
    let armour = run(game, "MAP01", [hold(25, 0, 2)]).unwrap().outcome.players[0].clone().unwrap().message;
    let automap = run(game, "MAP01", [event(Event::Down(Action::Automap))]).unwrap();
    let tally = run(game, "MAP01", [hold(25, 0, 9), hold(0, 2, 1), wait(240)]).unwrap();
    assert!(automap.outcome.interface.automap && tally.outcome.phase == Phase::Intermission);
    let presses = (0..4).flat_map(|_| [hold(0, 2, 1), wait(5)]);
    let tics: Vec<_> = [hold(25, 0, 9)].into_iter().chain(presses).chain([wait(200)]).collect();
    let story = run(game, "MAP06", tics).unwrap();
    assert_eq!(story.outcome.phase, Phase::Finale);
    (armour, [automap, tally, story].map(|reply| pixels(&reply).into()))
}

#[test]
fn freedooms_own_words_show_until_a_later_patch_replaces_them() {
    let files = Files::new();
    let own = words(&patched(&files, &closet(), "").0);
    let mut wad = Wad::parse(&std::fs::read(iwad("freedoom2.wad")).unwrap()).unwrap();
    let lump = String::from_utf8(wad.get_mut("DEHACKED").unwrap().clone()).unwrap();
    assert!(lump.contains(&format!("GOTARMOR = {}\n", own.0.as_ref().unwrap())), "{:?}", own.0);

    let bare = Data {
        iwad: Some(files.put("bare.wad", wad.without("DEHACKED").to_bytes())),
        ..files.with_map(&closet())
    };
    let stock = words(&bake(&bare, &MAPS));
    assert_eq!(stock.0.as_deref(), Some("Picked up the armor."));

    let by_words =
        "Text 20 5\nPicked up the armor.100%s\n\nText 17 4\nlevel 1: entrywayHome\n\n[PARS]\npar 1 7";
    let by_words = words(&patched(&files, &closet(), by_words).0);
    let by_name =
        words(&patched(&files, &closet(), "[STRINGS]\nGOTARMOR = 100%s\nHUSTR_1 = Home\n[PARS]\npar 1 7").0);
    assert_eq!(by_name.0.as_deref(), Some("100%s"));
    assert!(by_words == by_name);
    assert!(stock.1[0] != own.1[0] && own.1[0] != by_name.1[0], "the level's name did not change");
    assert!(stock.1[2] != own.1[2], "the story did not change");
    assert!(own.1[1] != by_name.1[1], "the par time did not change");
}

#[test]
fn a_patch_renames_cheats_tunes_and_sounds() {
    let files = Files::new();
    let patch = "Cheat 0\nGod mode = hero\n\nMisc 0\nGod Mode Health = 123\n\nText 6 5\nrunninintro\n\nText 6 5\npistolpunch";
    let (game, _) = patched(&files, &closet(), patch);
    let health = |text: &str| {
        run(&game, "MAP01", [event(Event::Text(text.into()))]).unwrap().outcome.players[0]
            .clone()
            .unwrap()
            .health
    };
    assert_eq!([health("hero"), health("iddqd")], [123, 100]);
    let outcome = run(&game, "MAP01", [hold(0, 1, 25)]).unwrap().outcome;
    assert_eq!(outcome.music.unwrap().name, "intro");
    assert_eq!(outcome.sounds.last().unwrap().name, "punch");
}

#[test]
fn a_code_pointer_of_the_wrong_kind_does_nothing() {
    let files = Files::new();
    let demo = random_play(on("MAP01"), 3, 700);
    let [wrong, none] = [["FirePistol", "Chase"], ["NULL", "NULL"]].map(|[on_zombie, on_pistol]| {
        let patch = format!("[CODEPTR]\nFRAME 185 = {on_zombie}\nFRAME 14 = {on_pistol}");
        Trace::of(&patched(&files, &arena(), &patch).0, &demo)
    });
    assert!(wrong == none);
}

/// A player who faces a row of barrels, the first of them this far away.
fn barrels(count: i16, distance: i16) -> Plan {
    let plan = Plan::new(&[".".repeat(count as usize / 64 + 3)]).cell_size(512).thing(1, (0, 0), 0);
    (0..count).fold(plan, |plan, at| plan.thing_at(2035, (256 + distance + 8 * at, -256), 180))
}

/// Frame 811 is a barrel's blast, and 806 its first.
#[test]
fn blasts_inside_blasts_play_as_in_dsda_doom_however_long_the_chain() {
    let demo = Demo::new(on("MAP01"), [hold(0, 1, 1).cmds; 40].into());
    for (count, patch) in [
        (3000, "Death frame = 811\nHit points = 1"),
        (140, "Death frame = 811\nHit points = 1\n\nFrame 811\nDuration = 0"),
        (3, "Injury frame = 811\nPain chance = 256\nHit points = 100000\nMass = 1000000"),
        (140, "First moving frame = 811\nInjury frame = 806\nPain chance = 128\nHit points = 900"),
    ] {
        let files = Files::new();
        let (game, data) = patched(&files, &barrels(count, 256), &format!("Thing 31\n{patch}"));
        let unharmed = Trace::of(&game, &Demo::new(on("MAP01"), [wait(1).cmds; 40].into()));
        assert!(assert_in_sync(&game, &data, &demo) != unharmed, "{patch}");
    }
}

#[test]
fn actions_that_call_each_other_for_ever_are_refused_before_the_stack_is_full() {
    const TOUGH: &str = "Pain chance = 256\nHit points = 2000000000\nMass = 1000000";
    // Once hurt, the player and the barrel shoot each other: frame 185 is a zombie's shot.
    let duel = format!(
        "Thing 31\nInjury frame = 185\nFirst moving frame = 185\n{TOUGH}\n\nThing 1\nInjury frame = 185\n{TOUGH}\n\n\
         Misc 0\nInitial Health = 2000000000"
    );
    for (cause, distance, patch) in [
        ("blasts set each other off", 256, format!("Thing 31\nInjury frame = 811\n{TOUGH}")),
        ("actions call each other", 28, duel),
    ] {
        let (game, _) = patched(&Files::new(), &barrels(1, distance), &patch);
        let refusal = run(&game, "MAP01", [hold(0, 1, 200)]).expect_err(cause);
        assert!(matches!(refusal, Error::Refused { status: 422, .. }), "{refusal}");
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn frames_of_no_duration_in_a_loop_are_refused_and_the_instance_goes_on() {
    let files = Files::new();
    let (game, _) = patched(&files, &closet(), "Frame 13\nDuration = 0\nNext frame = 13");
    let mut instance = game.instance().unwrap();
    let mut step = |tic| {
        let step = Step { start: Start::New(on("MAP01")), tics: vec![tic], ..Step::default() };
        instance.step(&Request::new(step, Encoding::Indexed))
    };
    let before = step(wait(30)).unwrap();
    assert!(matches!(step(hold(0, 1, 30)), Err(Error::Refused { status: 422, .. })));
    assert!(step(wait(30)).unwrap() == before);
    assert!(survive(&game, &random_play(on("MAP01"), 1, 700)).unwrap() < 700, "a refused tic counts as run");
}

#[test]
fn random_patches_never_trap() {
    const NUMBERS: [i32; 10] = [0, 0, 1, 7, -1, -9, 65536, 20 << 16, i32::MAX, i32::MIN];
    let files = Files::new();
    let (seeds, mut ran) = (rounds(3), 0);
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut patch = String::new();
        for _ in 0..40 {
            // The frames of weapons and their shots, the player, the zombie and the imp.
            let frame = random.choice((1..207).chain(442..475).collect::<Vec<_>>()).unwrap();
            let thing = random.choice([1, 2, 12, 32, 34, 38, 39, 64, 76]).unwrap();
            let (any, number) = (random.u16(..967), random.choice(NUMBERS).unwrap());
            let of_thing =
                ["Speed", "Width", "Height", "Mass", "Hit points", "Missile damage", "Reaction time"];
            let of_frames = ["Initial", "First moving", "Injury", "Far attack", "Death", "Exploding"];
            patch += &match random.u8(..9) {
                0 | 1 => format!("Pointer 0 (Frame {frame})\nCodep Frame = {any}\n"),
                2 => format!("Frame {frame}\nNext frame = {any}\nSprite number = {}\n", random.u8(..138)),
                3 => format!("Frame {frame}\nDuration = {number}\n"),
                4 => format!("Frame {frame}\nSprite subnumber = {number}\nUnknown 1 = {number}\n"),
                5 => format!("Thing {thing}\n{} = {number}\n", random.choice(of_thing).unwrap()),
                6 => format!("Thing {thing}\n{} frame = {any}\n", random.choice(of_frames).unwrap()),
                7 if random.bool() => format!("Thing {thing}\nBits = {}\n", random.u32(..)),
                7 => format!(
                    "Weapon {}\nShooting frame = {any}\nAmmo type = {}\n",
                    random.u8(..5),
                    random.u8(..4)
                ),
                _ => format!("Ammo {}\nPer ammo = {number}\n", random.u8(..4)),
            };
        }
        for level in [model::Complevel::Vanilla, model::Complevel::Mbf21] {
            let data = files.with_map(&arena()).patch(files.put("random.deh", &patch));
            let game = bake(&Data { complevel: Some(level), ..data }, &["MAP01"]);
            ran += survive(&game, &random_play(on("MAP01"), seed, 700))
                .unwrap_or_else(|error| panic!("seed {seed}, complevel {level}: {error}\n{patch}"));
        }
    }
    assert!(ran as u64 > seeds * 700, "only {ran} tics ran");
}
