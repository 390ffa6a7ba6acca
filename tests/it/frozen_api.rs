//! The public Rust API of the first release, commit c3716c1, as a program uses it.
//!
//! The check is that this file compiles. A removed or changed item fails it; a new item, field or variant
//! does not. A later release adds its own lines and changes none of these.

#![allow(dead_code, clippy::extra_unused_lifetimes, clippy::needless_lifetimes, clippy::type_complexity)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! alias {
    ($name:ident: $($bounds:tt)*) => {
        trait $name: $($bounds)* {}
        impl<T: $($bounds)*> $name for T {}
    };
}
alias!(Shared: Send + Sync + Unpin + 'static);
alias!(Plain: Shared + Clone + Debug);
alias!(Value: Plain + Eq);
alias!(Serde: Serialize + DeserializeOwned);
alias!(Failure: Shared + Display + std::error::Error);

/// Types and their traits. Each is named `It` for the checks that follow it.
macro_rules! types {
    ($($type:ty: [$($bounds:tt)*] $({ $($checks:tt)* })?;)*) => {$(
        const _: () = {
            type It = $type;
            fn implements<T: $($bounds)*>() {}
            const _: fn() = implements::<It>;
            $($($checks)*)?
        };
    )*};
}

/// Structs that a program may both read and build with `..rest`.
macro_rules! structs {
    ($($type:ty: $bounds:tt { $($field:tt: $of:ty),* })*) => {
        types!($($type: $bounds {
            fn rebuild(it: It) -> It { It { ..it } }
            $(const _: fn(It) -> $of = |it| it.$field;)*
        };)*);
    };
}

macro_rules! enums {
    ($($type:ty: $bounds:tt { $($name:ident $(($($tuple:tt)*))? $({ $($fields:tt)* })?),* })*) => {
        types!($($type: $bounds { $(variant!($name $(($($tuple)*))? $({ $($fields)* })?);)* };)*);
    };
}

macro_rules! variant {
    ($name:ident) => { const _: fn() -> It = || It::$name; };
    ($name:ident($($of:ty),*)) => { const _: fn($($of),*) -> It = It::$name; };
    ($name:ident { $($field:ident: $of:ty),* }) => {
        const _: fn(It) -> Option<($($of,)*)> =
            |it| if let It::$name { $($field,)* .. } = it { Some(($($field,)*)) } else { None };
    };
}

/// Enums whose variants are numbered from 0 in this order, so that a program may cast them.
macro_rules! numbered {
    ($($type:ty: $bounds:tt { $($name:ident),* })*) => {
        types!($($type: $bounds {
            const _: () = {
                let numbers = [$(It::$name as usize),*];
                let mut place = 0;
                while place < numbers.len() {
                    assert!(numbers[place] == place, "a variant's number has changed");
                    place += 1;
                }
            };
        };)*);
    };
}

/// Functions and methods, each called by one with the signature that was released.
macro_rules! functions {
    ($($($path:ident)::+($($argument:ident: $of:ty),*) $(-> $result:ty)?;)*) => {$(
        const _: () = {
            fn call<'a>($($argument: $of),*) $(-> $result)? { $($path)::+($($argument),*) }
        };
    )*};
}

macro_rules! constants {
    ($($of:ty = $($value:expr),+;)*) => { $($(const _: $of = $value;)+)* };
}

mod root {
    use std::time::Duration;

    use edgedoom::http::{Request, Response};
    use edgedoom::{Caps, Data, Error, Game, Instance, cli, wad, wire};

    use super::*;

    types! {
        Game: [Shared + Clone];
        Instance: [Shared];
    }
    structs! {
        Caps: [Value + Copy + Default] { deadline: Duration, memory_bytes: usize }
        Data: [Plain + Default + clap::Args] {
            iwad: Option<PathBuf>, files: Vec<PathBuf>, patches: Vec<PathBuf>, gameversion: Option<wad::GameVersion>
        }
    }
    enums! {
        Error: [Failure + From<wad::Error> + From<anyhow::Error>] {
            Data(wad::Error), Refused { status: u16, detail: String }, Deadline(Duration), Memory(usize),
            Trapped { message: String, backtrace: String }, Host(anyhow::Error)
        }
    }
    functions! {
        cli::main() -> std::process::ExitCode;
        Data::iwad(path: impl Into<PathBuf>) -> Data;
        Data::file(it: Data, path: impl Into<PathBuf>) -> Data;
        Data::patch(it: Data, path: impl Into<PathBuf>) -> Data;
        Data::load(it: &Data) -> Result<wad::Loaded, Error>;
        Game::load(data: &Data) -> Result<Game, Error>;
        Game::from_bundle(bundle: &[u8]) -> Result<Game, Error>;
        Game::with_caps(it: &Game, caps: Caps) -> Game;
        Game::instance(it: &Game) -> Result<Instance, Error>;
        Instance::step(it: &mut Instance, request: &wire::Request) -> Result<wire::Reply, Error>;
        Instance::call(it: &mut Instance, request: &Request<impl AsRef<[u8]>>) -> Result<Response<Vec<u8>>, Error>;
        Instance::memory_bytes(it: &Instance) -> usize;
        // The re-export is the `http` crate itself.
        Request::into_parts(it: ::http::Request<()>) -> (::http::request::Parts, ());
    }
}

mod model {
    use edgedoom::model::*;

    use super::*;

    constants! {
        usize = SEATS, WIDTH, HEIGHT, SAVE_SLOTS;
        u32 = TIC_RATE;
        &[&str] = &WEAPONS, &AMMO, &KEYS;
        &[Mode] = &Mode::ALL;
        &[Action] = Action::ALL;
    }
    structs! {
        Step: [Value + Default] {
            start: Start, tics: Vec<Tic>, state_at: Option<u32>, view: u8, draw: bool, observe: Observe
        }
        NewGame: [Value + Default + Serde] {
            map: Option<String>, skill: u8, players: u8, mode: Mode, nomonsters: bool, fast: bool, respawn: bool,
            seed: u8, record: bool, netgame: Option<bool>, frag_limit: u16, time_limit: u16
        }
        Tic: [Value + Default] {
            repeat: u32, events: Vec<(u8, Event)>, cmds: [Option<Cmd>; 4], join: u8, leave: u8
        }
        Cmd: [Value + Copy + Default + Hash] { forward: i8, side: i8, turn: i16, buttons: u8 }
        Observe: [Value + Copy + Default] { things: bool, depth: bool, labels: bool, lines: bool, world: bool }

        Outcome: [Value + Default] {
            state: Vec<u8>, world_hash: u64, tic: u32, phase: Phase, map: Option<String>, level: Level,
            players: [Option<Player>; 4], interface: Interface, music: Option<Music>, sounds: Vec<Sound>,
            effects: Vec<Effect>, happenings: Vec<Happening>, cmds: Vec<[Option<Cmd>; 4]>,
            recording: Option<Recording>, observation: Observation
        }
        Picture<'static>: [Plain + Copy] { pixels: &'static [u8; 64_000], palette: &'static [u8; 768] }
        Level: [Value + Copy + Default + Serde] { time: u32, kills: u32, items: u32, secrets: u32 }
        Interface: [Value + Copy + Default + Serde] { menu: bool, typing: bool, automap: bool, paused: bool }
        Music: [Value + Serde] { name: String, looping: bool, position: u32, volume: u8 }
        Sound: [Value + Serde] { tic: u32, name: String, volume: u8, pan: u8, source: u32 }
        Effect: [Value + Serde] { tic: u32, kind: EffectKind }
        Recording: [Value + Serde] { game: NewGame, tics: u32, spoiled: Option<String> }
        Anatomy: [Value + Default + Serde] { format: u8, parts: Vec<Part> }
        Part: [Value + Serde] { name: String, count: u32, bits: u32 }

        Player: [Value + Default] {
            x: i32, y: i32, z: i32, angle: u32, health: i32, armor: i32, dead: bool, ammo: [i32; 4], weapon: u8,
            weapons: u16, keys: u8, kills: i32, items: i32, secrets: i32, frags: [i32; 4], message: Option<String>
        }
        Happening: [Value + Serde] { tic: u32, kind: HappeningKind }
        Observation: [Value + Default] {
            things: Option<Vec<SeenThing>>, depth: Option<Vec<u16>>, labels: Option<Vec<u16>>,
            lines: Option<Vec<Line>>, world: Option<World>
        }
        SeenThing: [Value + Serde] {
            label: u16, kind: String, x: i32, y: i32, z: i32, angle: u32, health: i32, screen_box: [u16; 4]
        }
        Line: [Value + Serde] {
            from: [i32; 2], to: [i32; 2], flags: u16, special: u16, tag: u16, front: Option<u16>, back: Option<u16>
        }
        World: [Value + Default + Serde] { things: Vec<Thing>, sectors: Vec<Sector> }
        Thing: [Value + Default + Serde] {
            kind: String, x: i32, y: i32, z: i32, angle: u32, sprite: i32, frame: i32, floorz: i32, ceilingz: i32,
            radius: i32, height: i32, momx: i32, momy: i32, momz: i32, tics: i32, flags: i32, health: i32,
            movedir: i32, movecount: i32, reactiontime: i32, threshold: i32
        }
        Sector: [Value + Copy + Default + Serde] { floor: i32, ceiling: i32, light: i16, special: i16, tag: i16 }
    }
    enums! {
        Start: [Value + Default] { New(NewGame), State(Vec<u8>) }
        Event: [Value] { Down(Action), Up(Action), Mouse(i16, i16), Stick(i8, i8), Text(String), Slot(u8, String) }
        Error: [Value + Failure] { Malformed(String), Foreign(String), TooLarge(String), Stuck(String) }
        Stage: [Value + Copy] { Restore, Tic, Save, Draw }
        EffectKind: [Value + Serde] {
            Melt, Save { slot: u8, name: String }, Load { slot: u8 }, Quit, ListSaves, NewGame
        }
        HappeningKind: [Value + Serde] {
            Damage { thing: String, player: Option<u8>, by: Option<u8>, amount: i32 },
            Death { thing: String, player: Option<u8>, by: Option<u8> },
            Pickup { thing: String, player: u8 }, Secret { player: u8 }, Message { player: u8, text: String },
            LevelEnd { map: String, secret_exit: bool }
        }
    }
    numbered! {
        Mode: [Value + Copy + Default + Hash + Serde] { Coop, Deathmatch, Altdeath }
        Phase: [Value + Copy + Default + Serde] { Title, Level, Intermission, Finale }
        Action: [Value + Copy + Hash + Serde] {
            Forward, Back, TurnLeft, TurnRight, StrafeLeft, StrafeRight, Run, Fire, Use, Automap, Menu, Confirm,
            Strafe, Weapon1, Weapon2, Weapon3, Weapon4, Weapon5, Weapon6, Weapon7, NextWeapon, PreviousWeapon,
            Pause, Erase, ZoomIn, ZoomOut, Help, SaveMenu, LoadMenu, Volume, Detail, QuickSave, EndGame, Messages,
            QuickLoad, Quit, Gamma
        }
    }
}

mod wire {
    use edgedoom::model::{Error, Outcome, Picture, Step};
    use edgedoom::wire::*;

    use super::*;

    constants! {
        usize = MAX_HELD;
        &str = binary::MEDIA_TYPE, json::MEDIA_TYPE, Problem::MEDIA_TYPE;
        &[Encoding] = &Encoding::ALL;
    }
    structs! {
        Request: [Value + Default] { step: Step, frame: Encoding, held: Vec<u32> }
        Reply: [Value + Default] { outcome: Outcome, frame: Option<Frame> }
        Problem: [Value + Serde + Failure + From<Error>] { status: u16, title: String, detail: String }
        Limits: [Value + Copy + Default + Serde] { tics: u32, events: u32, body_bytes: u32 }
    }
    enums! {
        Frame: [Value] {
            Indexed { pixels: Box<[u8; 64_000]>, palette: Box<[u8; 768]> }, Png(Vec<u8>), Coded(Vec<u8>)
        }
        FrameRef<'static>: [Plain + Copy] { Indexed(Picture<'static>), Png(&'static [u8]), Coded(&'static [u8]) }
    }
    numbered! {
        Encoding: [Value + Copy + Default + Serde] { None, Indexed, Png, Coded }
    }
    functions! {
        Request::new(step: Step, frame: Encoding) -> Request;
        Frame::picture(it: &'a Frame) -> Option<Picture<'a>>;
        Problem::new(status: u16, detail: impl Into<String>) -> Problem;
        Problem::to_json(it: &Problem) -> Vec<u8>;
        Limits::check_body(it: &Limits, bytes: u64) -> Result<(), Error>;

        binary::encode_request(request: &Request) -> Vec<u8>;
        binary::decode_request(bytes: &[u8], limits: &Limits) -> Result<Request, Error>;
        binary::encode_reply(reply: &Reply) -> Vec<u8>;
        binary::decode_reply(bytes: &[u8]) -> Result<Reply, Error>;
        binary::write_outcome(out: &mut Vec<u8>, outcome: &Outcome);
        binary::write_frame(out: &mut Vec<u8>, frame: FrameRef<'a>) -> &'a [u8];
        binary::write_coded(out: &mut Vec<u8>, encode: impl FnOnce(&mut Vec<u8>));

        json::encode_request(request: &Request) -> Vec<u8>;
        json::decode_request(bytes: &[u8], limits: &Limits) -> Result<Request, Error>;
        json::encode_reply(reply: &Reply) -> Vec<u8>;
        json::decode_reply(bytes: &[u8]) -> Result<Reply, Error>;
        json::write_reply(outcome: &Outcome, frame: Option<FrameRef>) -> Vec<u8>;
        json::encode_state(state: &[u8]) -> String;
        json::decode_state(text: &str) -> Result<Vec<u8>, Error>;
    }
}

mod wad {
    use std::collections::BTreeMap;
    use std::str::FromStr;

    use edgedoom::model::{Cmd, NewGame};
    use edgedoom::wad::builder::{Plan, Room, Wad};
    use edgedoom::wad::dehacked::{Field, Patch, Table, Text};
    use edgedoom::wad::demo::Demo;
    use edgedoom::wad::*;

    use super::*;

    constants! {
        &[GameVersion] = &GameVersion::ALL;
        &str = GameVersion::Final.name();
        fn(String) -> Error = Error;
        u64 = files::MAX_FILE_BYTES;
        u16 = dehacked::THINGS, dehacked::FRAMES, dehacked::SPRITES, dehacked::SOUNDS;
        u16 = dehacked::WEAPONS, dehacked::AMMO;
        u8 = dehacked::ACTION;
    }
    types! {
        Plan: [Plain];
    }
    structs! {
        Error: [Value + Failure] { 0: String }
        Source: [Value + Hash] { name: String, bytes: Vec<u8> }
        Sources: [Value + Hash] {
            iwad: Source, files: Vec<Source>, patches: Vec<Source>, version: Option<GameVersion>
        }
        Loaded: [Plain] { bundle: Vec<u8>, warnings: Vec<String>, commercial: bool, freedoom: bool }
        Rules: [Value + Copy + Hash + Serde] { mode: GameMode, mission: Mission, version: GameVersion }
        Lump<'static>: [Value + Copy] { name: [u8; 8], data: &'static [u8] }
        Map<'static>: [Value] { name: String, packed: &'static [u8] }
        Bundle<'static>: [Value] {
            rules: Rules, title: String, identity: [u8; 16], lumps: Vec<Lump<'static>>, maps: Vec<Map<'static>>,
            patch: Patch
        }
        Demo: [Value] { game: NewGame, seats: u8, view: u8, tics: Vec<[Option<Cmd>; 4]> }
        Field: [Value + Copy + Ord + Serde] { table: Table, index: u16, slot: u8 }
        Patch: [Value + Default + Serde] {
            numbers: BTreeMap<Field, i32>, texts: Vec<(Text, String)>, cheats: BTreeMap<u8, String>
        }
        Wad: [Plain + Default] { iwad: bool, lumps: Vec<([u8; 8], Vec<u8>)> }
        Room: [Plain + Copy + Default] {
            floor: i16, ceiling: i16, light: i16, special: i16, tag: i16, wall: &'static str,
            floor_flat: &'static str, ceiling_flat: &'static str
        }
    }
    enums! {
        Text: [Value + Hash + Ord + Serde] { Original(String), Named(String) }
    }
    numbered! {
        GameMode: [Value + Copy + Hash + Serde] { Shareware, Registered, Commercial, Retail }
        Mission: [Value + Copy + Hash + Serde] { Doom, Doom2, Tnt, Plutonia }
        GameVersion: [Value + Copy + Hash + Serde + FromStr<Err = Error>] { V1_9, Ultimate, Final, Final2 }
        Table: [Value + Copy + Ord + Serde] { Thing, Frame, Weapon, Ammo, Misc, Par }
    }
    functions! {
        load(sources: &Sources) -> Result<Loaded, Error>;
        lump_name(text: impl AsRef<[u8]>) -> [u8; 8];
        files::find(path: &Path) -> Result<PathBuf, Error>;
        files::read(iwad: Option<&Path>, files: &[PathBuf], patches: &[PathBuf], version: Option<GameVersion>)
            -> Result<Sources, Error>;

        Bundle::parse(bytes: &'a [u8]) -> Result<Bundle<'a>, Error>;
        Bundle::to_bytes(it: &Bundle) -> Vec<u8>;
        Bundle::lump(it: &Bundle<'a>, name: &str) -> Option<&'a [u8]>;
        Bundle::map(it: &'a Bundle<'static>, name: &str) -> Option<&'a Map<'static>>;
        Bundle::only_maps(it: &Bundle, names: &[impl AsRef<str>]) -> Result<Vec<u8>, Error>;
        Map::unpack(it: &Map) -> Result<[Vec<u8>; 10], Error>;

        Demo::new(game: NewGame, tics: Vec<[Option<Cmd>; 4]>) -> Demo;
        Demo::parse(bytes: &[u8], mode: GameMode) -> Result<Demo, Error>;
        Demo::to_bytes(it: &Demo) -> Result<Vec<u8>, Error>;
        demo::episode_and_map(name: &str) -> Option<(u8, u8)>;
        Patch::read(it: &mut Patch, bytes: &[u8]) -> Result<Vec<String>, Error>;
        Patch::text(it: &'a Patch, original: &'a str) -> &'a str;

        Wad::new() -> Wad;
        Wad::parse(bytes: &[u8]) -> Result<Wad, Error>;
        Wad::lump(it: Wad, name: &str, data: impl Into<Vec<u8>>) -> Wad;
        Wad::marker(it: Wad, name: &str) -> Wad;
        Wad::map(it: Wad, name: &str, plan: &Plan) -> Wad;
        Wad::without(it: Wad, name: &str) -> Wad;
        Wad::get_mut(it: &'a mut Wad, name: &str) -> Option<&'a mut Vec<u8>>;
        Wad::to_bytes(it: &Wad) -> Vec<u8>;
        builder::picture(width: u16, height: u8, origin: (i16, i16), colour: impl Fn(u16, u8) -> u8) -> Vec<u8>;
        builder::textures(list: &[(&str, &str, i16, i16)]) -> [Vec<u8>; 2];
        builder::zip(files: &[(&str, &[u8])], deflates: bool) -> Vec<u8>;
        Plan::new(rows: &[impl AsRef<str>]) -> Plan;
        Plan::crowd(things: usize) -> Plan;
        Plan::cell_size(it: Plan, units: i16) -> Plan;
        Plan::sector(it: Plan, letter: char, change: impl FnOnce(&mut Room)) -> Plan;
        Plan::special(it: Plan, front: char, back: char, special: i16, tag: i16) -> Plan;
        Plan::thing(it: Plan, kind: i16, cell: (i16, i16), degrees: i16) -> Plan;
        Plan::thing_at(it: Plan, kind: i16, place: (i16, i16), degrees: i16) -> Plan;
    }
}
