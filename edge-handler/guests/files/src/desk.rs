//! What the page can ask for. Answers are JSON, in which `{"part": N}` stands for bytes that `part N` then gives.

use std::iter;

use model::{Action, Event, Outcome, Start, Step, TIC_RATE, Tic};
use serde_json::{Value, json};
use wad::demo::{Demo, Reading, Tape};
use wad::files::{Game, Picked};
use wad::{GameMode, Source};
use wire::{Encoding, Limits, Request, binary};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Loader = fn(&wad::Sources) -> std::result::Result<wad::Loaded, wad::Error>;

/// The page holds every tic of a run as an object.
const MOST_HOURS: u32 = 4;
const RUN_LIMITS: Limits = Limits {
    tics: MOST_HOURS * 3600 * TIC_RATE,
    events: 1 << 22,
    body_bytes: u32::MAX,
    pixels: u32::MAX,
    work: u32::MAX,
};

#[derive(Default)]
pub struct Desk {
    files: Vec<Picked>,
    parts: Vec<Vec<u8>>,
    reading: Option<Reading>,
}

impl Desk {
    pub fn obey(&mut self, verb: &str, argument: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let answer = match verb {
            "part" => {
                return Ok(std::mem::take(self.parts.get_mut(argument.parse::<usize>()?).ok_or("no part")?));
            }
            "add" => self.add(Source { name: argument.into(), bytes }),
            "load" => self.load(Source { name: argument.into(), bytes }, wad::load),
            "reload" => self.load(Source { name: argument.into(), bytes }, wad::survey),
            "demo" => self.demo(argument, &bytes),
            "run" => unfold(&bytes).and_then(|Step { start, tics, view, .. }| self.run(start, &tics, view)),
            "begin" => self.begin(&bytes),
            "advance" => self.advance(),
            "results" => self.results(argument, &bytes),
            _ => Err(format!("there is no order {verb}").into()),
        };
        Ok(answer?.to_string().into())
    }

    fn part(&mut self, bytes: Vec<u8>) -> Value {
        self.parts.push(bytes);
        json!({ "part": self.parts.len() - 1 })
    }

    fn file(&mut self, Source { name, bytes }: Source) -> Value {
        json!({ "name": name, "hash": hash(&bytes), "bytes": self.part(bytes) })
    }

    /// Says what a file holds, and keeps its PWADs and patches for `load`.
    fn add(&mut self, file: Source) -> Result<Value> {
        let hash = hash(&file.bytes);
        let mut file = Picked::sort(file)?;
        let iwads = Vec::from_iter(file.iwads.drain(..).map(|iwad| {
            json!({ "file": self.file(iwad.source), "title": iwad.title, "game": game_name(iwad.game) })
        }));
        let answer = json!({
            "hash": hash,
            "iwads": iwads,
            "demos": Vec::from_iter(file.demos.drain(..).map(|demo| self.file(demo))),
            "mods": file.has_mods(),
            "game": file.game().map(game_name),
            "unplayable": file.check_formats().err().map(|error| error.0),
        });
        self.files.push(file);
        Ok(answer)
    }

    fn load(&mut self, iwad: Source, load: Loader) -> Result<Value> {
        let loaded = load(&Picked::over(iwad, self.files.drain(..)))?;
        let own = loaded.maps.iter().filter(|map| !matches!(map.verdict, wad::Verdict::CannotPlay(_)));
        let maps = Vec::from_iter(own.map(|map| json!({ "name": map.name, "file": map.file })));
        Ok(json!({ "warnings": loaded.warnings, "maps": maps, "bundle": self.part(loaded.bundle) }))
    }

    fn demo(&mut self, game: &str, bytes: &[u8]) -> Result<Value> {
        let mode = if game == game_name(Game::Doom2) { GameMode::Commercial } else { GameMode::Retail };
        let tape = Tape::read(bytes.into(), None)?.of_game(mode)?;
        if tape.version == Some(wad::GameVersion::Final2) {
            return Err("it is for the second release of Final DOOM: play it with `edgedoom replay`".into());
        }
        if tape.len() > RUN_LIMITS.tics as usize {
            return Err(
                format!("it lasts more than {MOST_HOURS} hours: play it with `edgedoom replay`").into()
            );
        }
        let demo = Demo::unwind(&tape)?;
        let mut run = self.run(Start::New(demo.game.clone()), &demo.input()?, demo.view)?;
        run["origin"] = tape.footer.describe().into();
        Ok(run)
    }

    /// In the shapes of the page's `model.js`.
    fn run(&mut self, start: Start, tics: &[Tic], view: u8) -> Result<Value> {
        let start = match start {
            Start::New(game) => json!(game),
            Start::State(state) => self.part(state),
        };
        // A text, as millions of small JSON values would take gigabytes.
        let mut lines = Vec::new();
        for tic in tics {
            let cmds = tic.cmds.map(|cmd| cmd.map(|it| (it.forward, it.side, it.turn, it.buttons)));
            let mut line = json!({ "cmds": cmds });
            if tic.join | tic.leave != 0 {
                (line["join"], line["leave"]) = (tic.join.into(), tic.leave.into());
            }
            if !tic.events.is_empty() {
                line["events"] = tic.events.iter().map(event).collect::<Result<_>>()?;
            }
            lines.push(if lines.is_empty() { b' ' } else { b',' });
            serde_json::to_writer(&mut lines, &line)?;
        }
        Ok(json!({ "start": start, "view": view, "tics": self.part(lines) }))
    }

    fn begin(&mut self, request: &[u8]) -> Result<Value> {
        let Step { start, tics, .. } = unfold(request)?;
        self.parts.clear();
        self.reading = Some(Reading::begin(start, tics, &mut function)?);
        self.progress(None)
    }

    fn advance(&mut self) -> Result<Value> {
        let fault = self.reading.as_mut().ok_or("nothing is being read")?.advance(&mut function).err();
        self.progress(fault.map(|fault| fault.to_string()))
    }

    fn progress(&mut self, fault: Option<String>) -> Result<Value> {
        let reading = self.reading.as_ref().ok_or("nothing is being read")?;
        let (tic, is_over) = (reading.played(), reading.is_over() || fault.is_some());
        let state = reading.outcome().state.clone();
        Ok(json!({ "tic": tic, "over": is_over, "fault": fault, "state": self.part(state) }))
    }

    /// `demo` is the file, or empty for a run that is known to be of this game.
    fn results(&self, title: &str, demo: &[u8]) -> Result<Value> {
        let reading = self.reading.as_ref().ok_or("nothing is being read")?;
        let misfit = Tape::read(demo.into(), None).ok().map(|tape| reading.misfit(&tape.footer, title));
        Ok(json!({ "results": reading.results(), "marks": reading.marks(), "misfit": misfit }))
    }
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

fn game_name(game: Game) -> &'static str {
    match game {
        Game::Doom => "doom",
        Game::Doom2 => "doom2",
    }
}

/// A whole run from the binary request that holds it, with each tic by itself.
fn unfold(request: &[u8]) -> Result<Step> {
    let step = binary::decode_request(request, &RUN_LIMITS)?.step;
    let singly = step.tics.into_iter().flat_map(|tic| {
        let (again, count) = (Tic { cmds: tic.cmds, ..Tic::default() }, tic.repeat as usize);
        iter::once(Tic { repeat: 1, ..tic }).chain(iter::repeat(again)).take(count)
    });
    Ok(Step { tics: singly.collect(), ..step })
}

/// Of all events, only typing can change a game that is given its commands. A run may also shut the map.
fn event((seat, event): &(u8, Event)) -> Result<Value> {
    match event {
        Event::Text(text) => Ok(json!({ "player": seat, "text": text })),
        Event::Down(Action::Automap) => Ok(json!({ "player": seat, "down": "automap" })),
        Event::Up(Action::Automap) => Ok(json!({ "player": seat, "up": "automap" })),
        _ => Err("it holds input that no run has".into()),
    }
}

fn function(step: Step) -> Result<Outcome> {
    let reply = super::engine(&binary::encode_request(&Request::new(step, Encoding::None)))?;
    Ok(binary::decode_reply(&reply)?.outcome)
}
