//! Demos of each set of rules, out of `export` and into `replay`.

use model::Complevel;

use super::*;
use crate::dsda;

#[test]
fn a_run_is_exported_in_the_format_of_its_rules_and_dsda_doom_plays_it_in_step() {
    let folder = Folder::new();
    for (level, version) in
        [(Complevel::Ultimate, 109), (Complevel::Boom, 202), (Complevel::Mbf, 203), (Complevel::Mbf21, 221)]
    {
        let seed = if level.is_later() { 7 } else { 0 };
        let new = json!({ "map": "E1M1", "record": true, "complevel": level, "seed": seed });
        let run = json!({ "new": new, "tics": [{ "cmds": [[50, 0, 77, 1]], "repeat": 200 }] });
        output(&mut folder.put("run.json", run.to_string()).command("export run.json --out run.lmp"));
        let bytes = fs::read(folder.path("run.lmp")).unwrap();
        let demo = Demo::parse(&bytes, GameMode::Retail).unwrap();
        let is_fine = demo.tics.iter().all(|cmds| cmds[0].unwrap().turn == 77);
        assert_eq!((bytes[0], is_fine), (version, level == Complevel::Mbf21));
        assert_eq!(dsda::Trace::of(freedoom1(), &demo).desync(&Data::default(), &bytes), None, "{level}");

        let report = folder.json(&format!("replay run.lmp --complevel {level}"));
        assert_eq!(report["complevel"], level.number());
    }
}

/// Rooms whose walls are exits, and whose barrels kill: so levels end, start and start again, and players are reborn.
#[test]
fn a_trace_has_the_moments_of_dsda_dooms_ghost_at_every_edge_of_a_level() {
    let room = Plan::new(&["aab", "aab"])
        .special('a', '#', 11, 0)
        .special('b', '#', 11, 0)
        .sector('a', |it| it.special = 16);
    let room = room.thing(1, (0, 0), 0).thing(2, (0, 1), 0).thing(2035, (1, 0), 0).thing(65, (2, 1), 180);
    let wad = (1..=9).fold(Wad::new(), |wad, map| wad.map(&format!("E1M{map}"), &room));
    let folder = Folder::new();
    let data = Data::default().file(folder.put("map.wad", wad.to_bytes()).path("map.wad"));
    for (level, players) in [(Complevel::Vanilla, 1), (Complevel::Vanilla, 2), (Complevel::Mbf21, 2)] {
        let demo = dsda::random_play(NewGame { complevel: Some(level), players, ..e1m1() }, 1, 1500);
        let bytes = demo.to_bytes().unwrap();
        let report = folder.put("run.lmp", &bytes).json("replay run.lmp --file map.wad --trace trace");
        let levels = report["levels"].as_array().unwrap();
        assert!(levels.len() > 1 && levels.iter().any(|it| it["deaths"] != 0), "{report}");

        let (trace, mut ghost) =
            (fs::read_to_string(folder.path("trace")).unwrap(), dsda::ghost_of(&data, &bytes));
        for line in trace.lines() {
            let words = Vec::from_iter(line.split(' '));
            for [x, y, z, ..] in ghost.remove(&words[0].parse::<i32>().unwrap()).expect(words[0]) {
                assert!(words.contains(&&*format!("{x},{y},{z}")), "{level}: {line}");
            }
        }
        assert!(ghost.is_empty(), "{level}: no lines for {:?}", ghost.keys());
    }
}

/// The game ends on its first map, so nearly none of the demo is played.
#[test]
fn a_long_demo_takes_no_more_memory_than_its_size() {
    const BYTES: usize = 60 << 20;
    let plan = Plan::new(&["ab"]).special('a', 'b', 52, 0).thing(1, (0, 0), 0);
    let wad = Wad::new().map("E1M1", &plan).lump("UMAPINFO", r#"map E1M1 { next = "E1M77" }"#);
    let mut bytes = Demo::new(e1m1(), Vec::new()).to_bytes().unwrap();
    bytes.pop();
    let presses = [[50, 0, 0, 0], [50, 0, 0, 2]].concat();
    let folder = Folder::new();
    folder.put("map.wad", wad.to_bytes());
    let [short, long] = [4000, BYTES].map(|length| {
        folder.put("run.lmp", [bytes.clone(), presses.repeat(length / 8)].concat());
        let inner = folder.command("replay run.lmp --file map.wad");
        let peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); \
            print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
        let mut measured = Command::new("python3");
        measured.args(["-c", peak]).arg(inner.get_program()).args(inner.get_args()).current_dir(&folder.0);
        let text = output(measured.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?)))));
        text.lines().last().unwrap().parse::<usize>().unwrap() << 10
    });
    assert!(long < short + 2 * BYTES, "{short} and {long} bytes");
}
