//! `edgedoom replay`, `export` and `inspect`.

mod footers;
mod outputs;
mod results;
mod rules;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use edgedoom::Data;
use model::{Cmd, NewGame, Start, Step, Tic};
use serde_json::{Value, json};
use tempfile::TempDir;
use wad::builder::{Plan, Wad};
use wad::demo::Demo;
use wad::{Bundle, GameMode};
use wire::{Encoding, Reply, Request};

use crate::support::{edgedoom, freedoom1, output, refusal};

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = edgedoom();
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&output(self.command(line).arg("--json"))).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, line: &str, words: &[&str]) {
        let message = refusal(&mut self.command(line));
        assert!(words.iter().all(|word| message.contains(word)), "{line}: {message}");
    }
}

fn e1m1() -> NewGame {
    NewGame { map: Some("E1M1".into()), ..NewGame::default() }
}

fn alone(cmd: Cmd, tics: usize) -> Vec<[Option<Cmd>; 4]> {
    vec![[Some(cmd), None, None, None]; tics]
}

fn play(game: NewGame, cmds: &[[Option<Cmd>; 4]]) -> Reply {
    let tics = cmds.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect();
    let step = Step { start: Start::New(game), tics, ..Step::default() };
    freedoom1().instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap()
}

fn post(request: &Value) -> Value {
    let request =
        http::Request::post("/v1/step").header("content-type", "application/json").body(request.to_string());
    serde_json::from_slice(freedoom1().instance().unwrap().call(&request.unwrap()).unwrap().body()).unwrap()
}

#[test]
fn replay_reports_each_level() {
    // A corridor with a bonus, a secret and an exit line, and out of reach another bonus and an imp.
    let plan = Plan::new(&["abcd#e"])
        .sector('b', |room| room.special = 9)
        .special('c', 'd', 52, 0)
        .thing(1, (0, 0), 0)
        .thing(2014, (2, 0), 0)
        .thing(2014, (5, 0), 0)
        .thing(3001, (5, 0), 0);
    let running = Cmd { forward: 50, ..Cmd::default() };
    // Each press of `use` hurries the tally on.
    let pressing = [alone(Cmd { buttons: 2, ..Cmd::default() }, 1), alone(Cmd::default(), 4)].concat();
    let demo = Demo::new(e1m1(), [alone(running, 40), pressing.repeat(20)].concat());
    let folder = Folder::new();
    folder.put("two.wad", Wad::new().map("E1M1", &plan).map("E1M2", &plan).to_bytes());
    folder.put("run.lmp", demo.to_bytes().unwrap());

    let report = folder.json("replay run --file two.wad");
    let row = |map, tics: &Value, found: u8, finished| {
        let share = |count, total| json!({ "count": count, "total": total });
        json!({ "map": map, "tics": tics, "kills": share(0, 1), "items": share(found, 2),
                "secrets": share(found, 1), "deaths": 0, "finished": finished })
    };
    let rest = &report["levels"][1]["tics"];
    // At 1.5625 units a tic gained and 9.375% lost, the 320 units to the line take 29 tics.
    assert_eq!(report["levels"], json!([row("E1M1", &json!(29), 1, true), row("E1M2", rest, 0, false)]));
    assert!((50..100).contains(&rest.as_u64().unwrap()) && report["tics"] == 140, "{report}");
    let table = output(&mut folder.command("replay run.lmp --file two.wad"));
    let cells: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(cells, ["E1M1", "0:00.83", "0/1", "1/2", "1/1", "0", "yes"]);
    assert_eq!(json!([report["skill"], report["category"], report["time"]]), json!([3, "Other", 29]));
    assert!(table.contains("Skill 3, category Other, time 0:00.83"), "{table}");
}

#[test]
fn replay_writes_a_lumps_frames_as_png_and_gif() {
    let folder = Folder::new();
    let report =
        folder.json("replay demo1 --frames out --animation out.gif --from 0:02.86 --to 170 --every 10");
    let bundle = Data::default().load().unwrap().bundle;
    let demo = Demo::parse(Bundle::parse(&bundle).unwrap().lump("DEMO1").unwrap(), GameMode::Retail).unwrap();
    assert_eq!(report["tics"], demo.tics.len());
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 8);

    let mut gif = gif::Decoder::new(fs::File::open(folder.path("out.gif")).unwrap()).unwrap();
    let mut hundredths = Vec::new();
    for tic in (100..=170).step_by(10) {
        let expected = play(demo.game.clone(), &demo.tics[..tic]).frame.unwrap();
        let expected = expected.image().unwrap();
        let file = fs::read(folder.path(&format!("out/{tic:06}.png"))).unwrap();
        let mut png = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let mut pixels = [0; 64000];
        png.next_frame(&mut pixels).unwrap();
        assert!(pixels == *expected.pixels && png.info().palette.as_deref() == Some(expected.palette));
        let frame = gif.read_next_frame().unwrap().unwrap();
        assert!(*frame.buffer == expected.pixels[..] && frame.palette.as_deref() == Some(expected.palette));
        hundredths.push(frame.delay);
    }
    assert_eq!(hundredths[..7].iter().sum::<u16>(), 200);
    assert!(gif.read_next_frame().unwrap().is_none());
}

#[test]
fn replay_draws_at_the_size_that_it_is_given() {
    let folder = Folder::new();
    folder.json("replay demo1 --frames out --animation out.gif --from 99 --to 99 --screen 427x120 --aspect 16:9 --between 0.5");
    let file = fs::read(folder.path("out/000099.png")).unwrap();
    let png = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let shape = png.info().pixel_dims.unwrap();
    assert_eq!((png.info().size(), shape.xppu, shape.yppu), ((427, 120), 1281, 640));
    let gif = gif::Decoder::new(fs::File::open(folder.path("out.gif")).unwrap()).unwrap();
    assert_eq!((gif.width(), gif.height()), (427, 120));
    folder.assert_refused("replay demo1 --screen 10x10", &["smallest is 64 by 40"]);
    folder.assert_refused("replay demo1 --screen big", &["1280x720"]);
    folder.assert_refused("replay demo1 --between 2", &["from 0 to 1"]);
}

#[test]
fn replay_warns_of_a_demo_that_names_other_files_and_finishes_nothing() {
    let footer =
        Wad::new().lump("CMDLINE", *br#"-iwad "freedoom1.wad" -file "a b.wad" "c.wad" -complevel 3"#);
    let demo = Demo::new(e1m1(), alone(Cmd::default(), 3)).to_bytes().unwrap();
    let folder = Folder::new();
    folder.put("bare.lmp", &demo).put("named.lmp", [demo, footer.to_bytes()].concat());
    let said = |line| String::from_utf8(folder.command(line).output().unwrap().stderr).unwrap();
    let warning = "named.lmp: it seems to be for other game data than Freedoom: Phase 1: it was recorded with \
                   freedoom1.wad, a b.wad, c.wad";
    assert!(said("replay named.lmp").contains(warning));
    assert!(!said("replay bare.lmp").contains("seems"));
}

#[test]
fn replay_names_what_it_cannot_play() {
    let demo = Demo::new(e1m1(), alone(Cmd::default(), 3)).to_bytes().unwrap();
    let folder = Folder::new();
    folder
        .put("ok.lmp", &demo)
        .put("cut.lmp", &demo[..20])
        .put("far.lmp", [&demo[..2], &[7], &demo[3..]].concat());
    folder.assert_refused("replay DEMO9", &["DEMO9", "no such file", "no such lump"]);
    folder.assert_refused("replay cut.lmp", &["cut.lmp", "cut short"]);
    folder.assert_refused("replay far.lmp", &["far.lmp", "E7M1", "--iwad"]);
    folder.assert_refused("replay ok.lmp --view 1", &["ok.lmp", "seat 1"]);
    folder.assert_refused("replay ok.lmp --frames out --from 4", &["3 tics"]);
    folder.assert_refused("replay ok.lmp --from 0:75", &["such as 0:30"]);
    folder.assert_refused("inspect ok.lmp", &["ok.lmp", "edgedoom replay"]);
    folder.assert_refused("replay ok.lmp --animation out.mp4", &["out.mp4", "GIF"]);
    folder.assert_refused("replay ok.lmp --frames ok.lmp", &["ok.lmp"]);
}

#[test]
fn a_run_from_the_menu_with_a_fork_is_exported_and_ends_in_the_same_world() {
    let tap = |action| json!([{ "events": [{ "down": action }, { "up": action }] }, { "repeat": 2 }]);
    let mut log = vec![json!({ "new": { "record": true }, "tics": [{ "repeat": 300 }] })];
    let mut then = |from: usize, tics, state_at: Option<u32>| {
        log.push(json!({ "state": post(&log[from])["state"], "tics": tics, "state_at": state_at }));
    };
    for (from, action) in ["menu", "confirm", "confirm", "confirm"].into_iter().enumerate() {
        then(from, tap(action), None);
    }
    then(4, json!([{ "events": [{ "down": "forward" }, { "mouse": [37, 0] }], "repeat": 400 }]), Some(300));
    then(5, json!([{ "events": [{ "text": "iddqd" }] }, { "repeat": 5 }]), None);
    // The fork with the cheat is left behind. While the menu is open the world stands still.
    then(5, tap("menu"), None);
    then(7, tap("menu"), None);
    then(8, json!([{ "events": [{ "down": "fire" }, { "down": "turn_left" }], "repeat": 50 }]), None);
    let end = post(&log[9]);

    let folder = Folder::new();
    folder.put("lines.json", log.iter().map(|request| format!("{request}\r\n")).collect::<String>());
    folder.put("list.json", json!(log).to_string());
    output(&mut folder.command("export lines.json --out lines.lmp"));
    output(&mut folder.command("export list.json --out list.lmp"));
    let bytes = fs::read(folder.path("lines.lmp")).unwrap();
    assert_eq!(bytes, fs::read(folder.path("list.lmp")).unwrap());
    let demo = Demo::parse(&bytes, GameMode::Retail).unwrap();
    assert!((350..360).contains(&demo.tics.len()) && end["recording"]["tics"] == demo.tics.len());
    let replayed = wire::json::encode_reply(&play(demo.game, &demo.tics));
    assert_eq!(serde_json::from_slice::<Value>(&replayed).unwrap()["players"], end["players"]);
}

#[test]
fn export_refuses_what_vanilla_could_not_play() {
    let folder = Folder::new();
    let run = |rules, tic| json!({ "new": rules, "tics": [tic, { "repeat": 3 }] }).to_string();
    let recorded = || json!({ "map": "E1M1", "record": true });
    for (text, words) in [
        (run(recorded(), json!({ "events": [{ "text": "idkfa" }] })), "cheat"),
        (run(json!({ "map": "E1M1", "record": true, "seed": 9 }), json!({})), "seed"),
        (run(json!({ "map": "E1M1" }), json!({})), "\"record\""),
        (run(recorded(), json!({ "repeat": "x" })), "request 1: tics[0]"),
        (json!({ "state": post(&json!({ "new": recorded() }))["state"] }).to_string(), "no earlier request"),
        (json!({ "new": recorded() }).to_string(), "no tic"),
        ("{\"new\": ".into(), "not JSON"),
        (String::new(), "no request"),
    ] {
        folder.put("run.json", text).assert_refused("export run.json --out run.lmp", &["run.json", words]);
        assert!(!folder.path("run.lmp").exists());
    }
}

#[test]
fn inspect_reads_a_state_in_every_wrapping() {
    let reply = play(e1m1(), &alone(Cmd { forward: 50, ..Cmd::default() }, 70));
    let state = &reply.outcome.state;
    let text = wire::json::encode_state(state);
    let link = format!("https://example.org/?map=E1M2#state={text}");
    let save = json!({ "format": "edgedoom-save", "version": 1, "state": text }).to_string();
    let folder = Folder::new();
    folder
        .put("raw", state)
        .put("link", format!("<{link}>\r\n"))
        .put("reply", wire::binary::encode_reply(&reply));
    folder.put("save", &save).put("wrapped", format!("{}\n{}\n", &text[..20], &text[20..]).replace('_', "/"));
    folder.put(
        "utf16",
        format!("\u{feff}{save}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );

    let report = folder.json("inspect raw");
    let bits: u64 =
        report["parts"].as_array().unwrap().iter().map(|part| part["bits"].as_u64().unwrap()).sum();
    assert_eq!((&report["bytes"], bits), (&json!(state.len()), 8 * state.len() as u64));
    assert_eq!((&report["game"]["tic"], &report["game"]["state"]), (&json!(70), &json!(text)));
    let tables = output(&mut folder.command("inspect raw"));
    assert!(
        tables.contains("E1M1, 0:02.00 in") && tables.contains(&format!("{} bytes", state.len())),
        "{tables}"
    );
    for argument in [&text, &link, "link", "reply", "save", "wrapped", "utf16"] {
        assert_eq!(output(folder.command("inspect").arg(argument)), tables, "{argument}");
    }

    folder.put("cut", &state[..state.len() - 1]).put("empty", "").put("other.json", "{}");
    folder.assert_refused("inspect cut", &["cut", "damaged"]);
    folder.assert_refused("inspect empty", &["empty: it is empty"]);
    folder.assert_refused("inspect other.json", &["other.json", "\"state\""]);
    folder.assert_refused("inspect missing.bin", &["missing.bin", "no such file"]);
    folder.assert_refused("inspect https://example.org/", &["no moment"]);
    folder.assert_refused("inspect raw --iwad freedoom2.wad", &["raw", "other game data"]);
}
