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

        let report = folder.json(&format!("replay run.lmp --complevel {level} --trace trace"));
        assert_eq!(report["complevel"], level.number());
        let (trace, player) = (fs::read_to_string(folder.path("trace")).unwrap(), &post(&run)["players"][0]);
        let last = Vec::from_iter(trace.lines().last().unwrap().split(' '));
        assert_eq!((trace.lines().count(), last[0]), (200, "200"));
        assert!(last.contains(&&*format!("{},{},{}", player["x"], player["y"], player["z"])), "{level}");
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
