//! Demos under the later rules, through the function and through dsda-doom.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use edgedoom::{Data, Game};
use model::{Complevel, NewGame, Start, Step, Tic};
use wad::demo::Demo;
use wire::Encoding;

use crate::demos::{post, timed};
use crate::samples::Samples;

const IWAD: &str = "freedoom2.wad";
/// The corpus's Boom maps for that IWAD, and their demos.
const RECORDED: [(&str, &str, &str); 5] = [
    ("freedoom-0.7", "MAP04", "demo1"),
    ("freedoom-0.7", "MAP10", "demo2"),
    ("freedoom-0.7", "MAP22", "demo3"),
    ("freedoom-0.8", "MAP03", "demo1"),
    ("freedoom-0.8", "MAP31", "demo4"),
];
/// Tics in a request that is timed for its tics alone.
const BATCH: usize = 100;
const TRIES: usize = 3;

/// Plays the corpus's demos, or without `EDGEDOOM_CORPUS` the commands of the IWAD's own under Boom's rules.
pub fn measure(samples: &mut Samples) -> Result<()> {
    let plain = Data { complevel: Some(Complevel::Boom), ..Data::iwad(IWAD) };
    let mut runs = Vec::new();
    if let Some(corpus) = std::env::var_os("EDGEDOOM_CORPUS").map(PathBuf::from) {
        for (folder, map, demo) in RECORDED {
            let folder = corpus.join("later-rules").join(folder).canonicalize()?;
            let lump = std::fs::read(folder.join(format!("{demo}_d2-{map}.lmp")))?;
            let data = Data { files: vec![folder.join(format!("{map}.wad"))], ..plain.clone() };
            runs.push((data, vec![Demo::parse(&lump, wad::GameMode::Commercial)?]));
        }
    } else {
        let loaded = plain.load()?.bundle;
        let bundle = wad::Bundle::parse(&loaded)?;
        let own = ["DEMO1", "DEMO2", "DEMO3"].map(|name| -> Result<Demo> {
            let demo = Demo::parse(bundle.lump(name).context("a demo is missing")?, bundle.rules.mode)?;
            Ok(Demo::new(NewGame { complevel: plain.complevel, ..demo.game }, demo.tics))
        });
        runs.push((plain, own.into_iter().collect::<Result<_>>()?));
    }

    let (mut tics, mut ours, mut theirs) = (0, 0.0, 0.0);
    for (data, demos) in &runs {
        let game = Game::load(data)?;
        for demo in demos {
            each_tic(&game, demo, samples)?;
            let first_tic = Demo::new(demo.game.clone(), demo.tics[..1].to_vec());
            ours += least(|| tics_alone(&game, demo))?;
            theirs += least(|| in_dsda(data, demo))? - least(|| in_dsda(data, &first_tic))?;
            tics += demo.tics.len();
        }
    }
    samples.add("later_tic_us", ours / tics as f64);
    samples.add("later_native_tic_us", theirs / tics as f64);
    Ok(())
}

fn least(time: impl Fn() -> Result<f64>) -> Result<f64> {
    (0..TRIES).try_fold(f64::INFINITY, |least, _| Ok(least.min(time()?)))
}

fn step(start: Start, cmds: &[[Option<model::Cmd>; model::SEATS]]) -> Step {
    Step { start, tics: cmds.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect(), ..Step::default() }
}

fn each_tic(game: &Game, demo: &Demo, samples: &mut Samples) -> Result<()> {
    let (mut instance, mut start, mut requests) =
        (game.instance()?, Start::New(demo.game.clone()), Vec::new());
    for cmds in demo.tics.chunks(1) {
        let request = wire::Request::new(Step { draw: true, ..step(start, cmds) }, Encoding::Indexed);
        let state = instance.step(&request)?.outcome.state;
        samples.add("later_state_bytes", state.len() as f64);
        requests.push(post("/v1/step", &request)?);
        start = Start::State(state);
    }
    for request in &requests {
        samples.add("later_us", timed(|| instance.call(request))?.1);
    }
    Ok(())
}

/// The microseconds that all of a demo's tics take, without restoring, saving or drawing.
fn tics_alone(game: &Game, demo: &Demo) -> Result<f64> {
    let (mut instance, mut start, mut total) = (game.instance()?, Start::New(demo.game.clone()), 0.0);
    for cmds in demo.tics.chunks(BATCH) {
        let (request, mut stages) =
            (wire::Request::new(step(start, cmds), Encoding::None), Samples::default());
        stages.add_stages(&instance.call(&post("/v1/step?profile", &request)?)?)?;
        total += stages.median("tic_us");
        start = Start::State(instance.step(&request)?.outcome.state);
    }
    Ok(total)
}

/// The microseconds from dsda-doom's start to its end.
fn in_dsda(data: &Data, demo: &Demo) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("demo.lmp"), demo.to_bytes()?)?;
    let mut command = Command::new("dsda-doom");
    command.env("PATH", format!("{}:/usr/games", std::env::var("PATH")?));
    command.current_dir(&folder).env("HOME", folder.path()).env("XDG_DATA_HOME", folder.path());
    command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
    command.arg("-iwad").arg(wad::files::find(Path::new(IWAD))?.canonicalize()?);
    command.args(data.files.iter().flat_map(|file| ["-file".as_ref(), file.as_os_str()]));
    command.args(["-timedemo", "demo.lmp", "-nodraw", "-nosound", "-no_message_box"]).stdin(Stdio::null());
    let began = Instant::now();
    let output = command.output().context("dsda-doom is not installed")?;
    let time = began.elapsed().as_secs_f64() * 1e6;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(said.contains("Timed "), "dsda-doom did not finish the demo: {said}");
    Ok(time)
}
