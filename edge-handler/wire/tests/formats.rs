//! Both formats carry everything, and refuse damage with its cause.

mod json_client;

use fastrand::Rng;
use model::*;
use wire::{Encoding, Frame, Limits, Reply, Request, binary, json};

fn some<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

fn list<T>(rng: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}

/// Of every width, as varints differ by it.
fn number(rng: &mut Rng) -> i32 {
    rng.i32(..) >> rng.u8(..32)
}

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(1..9)).map(|_| rng.choice(['a', 'Z', '"', '\\', '\n', 'é', '地', '💀']).unwrap()).collect()
}

fn cmds(rng: &mut Rng) -> [Option<Cmd>; SEATS] {
    let cmd =
        |rng: &mut Rng| Cmd { forward: rng.i8(..), side: rng.i8(..), turn: rng.i16(..), buttons: rng.u8(..) };
    std::array::from_fn(|_| some(rng, cmd))
}

fn game(rng: &mut Rng) -> NewGame {
    NewGame {
        map: some(rng, text),
        skill: rng.u8(..),
        players: rng.u8(..),
        mode: rng.choice(Mode::ALL).unwrap(),
        nomonsters: rng.bool(),
        fast: rng.bool(),
        respawn: rng.bool(),
        seed: rng.u8(..),
        record: rng.bool(),
        netgame: some(rng, Rng::bool),
        frag_limit: rng.u16(..),
        time_limit: rng.u16(..),
        starts: list(rng, 4, |rng| {
            some(rng, |rng| Place { x: rng.i16(..), y: rng.i16(..), angle: rng.i16(..) })
        }),
        spawn: list(rng, 2, |rng| Spawn {
            kind: text(rng),
            x: rng.i16(..),
            y: rng.i16(..),
            angle: rng.i16(..),
        }),
        complevel: some(rng, |rng| rng.choice(Complevel::ALL).unwrap()),
        options: list(rng, 3, |rng| (*rng.choice(Setting::ALL).unwrap(), rng.u32(..))).into_iter().collect(),
        script: None,
    }
}

fn scripted_game(rng: &mut Rng) -> NewGame {
    let spawner = |rng: &mut Rng| Spawner {
        kind: text(rng),
        area: std::array::from_fn(|_| rng.i16(..)),
        every: rng.u32(..),
        conduct: rng.choice([Conduct::Free, Conduct::Turret, Conduct::Target]).unwrap(),
        ..Spawner::default()
    };
    let script = |rng: &mut Rng| Script {
        inventory: some(rng, |rng| Inventory { keys: list(rng, 2, text), ..Inventory::default() }),
        spawners: list(rng, 2, spawner),
        until: Until { tics: rng.u32(..), spent: rng.bool(), ..Until::default() },
        seed: rng.u32(..),
    };
    NewGame { script: some(rng, script), ..game(rng) }
}

fn event(rng: &mut Rng) -> (u8, Event) {
    let action = *rng.choice(Action::ALL).unwrap();
    let event = match rng.u8(..7) {
        6 => Event::Click(rng.i16(..), rng.i16(..)),
        0 => Event::Down(action),
        1 => Event::Up(action),
        2 => Event::Mouse(rng.i16(..), rng.i16(-9..9)),
        3 => Event::Stick(rng.i8(-100..=100), rng.i8(-100..=100)),
        4 => Event::Text(text(rng)),
        _ => Event::Slot(rng.u8(..6), text(rng)),
    };
    (rng.u8(..4), event)
}

fn preferences(rng: &mut Rng) -> Preferences {
    let [mouse_sensitivity, view_size, sound_volume, music_volume, gamma] =
        std::array::from_fn(|_| rng.u8(..16));
    let (messages, low_detail, quick_save) = (rng.bool(), rng.bool(), some(rng, |rng| rng.u8(..6)));
    Preferences {
        mouse_sensitivity,
        messages,
        low_detail,
        view_size,
        sound_volume,
        music_volume,
        gamma,
        quick_save,
    }
}

fn screen(rng: &mut Rng) -> Screen {
    let aspect = [rng.u32(900..=2400), rng.u32(900..=2400)];
    Screen { width: rng.u32(64..300), height: rng.u32(40..300), aspect, hud: rng.bool() }
}

fn request(rng: &mut Rng) -> Request {
    let tic = |rng: &mut Rng| Tic {
        repeat: some(rng, |rng| rng.u32(1..200)).unwrap_or(1),
        events: list(rng, 3, event),
        cmds: cmds(rng),
        join: rng.u8(..16),
        leave: rng.u8(..16),
    };
    let frame = rng.choice(Encoding::ALL).unwrap();
    let plate = |rng: &mut Rng| Plate {
        look: rng.i16(..),
        wider: rng.u8(..=50),
        taller: rng.u8(..=50),
        scale: rng.u8(10..=100),
        quality: rng.u8(..=100),
    };
    let step = Step {
        brief: rng.bool(),
        plates: if frame == Encoding::Layered { list(rng, 2, plate) } else { Vec::new() },
        start: some(rng, scripted_game)
            .map_or_else(|| Start::State(list(rng, 200, |rng| rng.u8(..))), Start::New),
        tics: list(rng, 4, tic),
        state_at: some(rng, |rng| number(rng) as u32),
        view: rng.u8(..4),
        draw: false,
        observe: Observe::from_bits(rng.u32(..)),
        preferences: some(rng, self::preferences),
        screen: some(rng, screen).unwrap_or_default(),
        look: some(rng, |rng| rng.i16(..)).unwrap_or_default(),
        between: some(rng, |rng| Between::new(rng.f64()).unwrap()).unwrap_or_default(),
    };
    Request {
        held: list(rng, 16, |rng| rng.u32(..)),
        parts: list(rng, 16, |rng| rng.u32(..)),
        quality: some(rng, |rng| rng.u8(1..=100)).filter(|_| frame == Encoding::Jpeg),
        ..Request::new(step, frame)
    }
}

fn player(rng: &mut Rng) -> Player {
    let [x, y, z, health, armor, kills, items, secrets] = std::array::from_fn(|_| number(rng));
    Player {
        x,
        y,
        z,
        angle: rng.u32(..),
        health,
        armor,
        dead: rng.bool(),
        ammo: std::array::from_fn(|_| number(rng)),
        weapon: rng.u8(..9),
        weapons: rng.u16(..512),
        keys: rng.u8(..64),
        kills,
        items,
        secrets,
        frags: std::array::from_fn(|_| number(rng)),
        message: some(rng, text),
    }
}

fn observation(rng: &mut Rng, size: Size) -> Observation {
    let buffer = |rng: &mut Rng| (0..size.pixels()).map(|_| rng.u16(..)).collect();
    let (kind, x) = (text(rng), number(rng));
    let seen = SeenThing {
        label: 16,
        id: some(rng, |rng| rng.u32(..)),
        kind: kind.clone(),
        x,
        y: 2,
        z: 3,
        angle: 4,
        health: 5,
        screen_box: [6, 7, 8, 9],
    };
    let line = Line {
        from: [x, 1],
        to: [2, 3],
        flags: 4,
        special: 5,
        tag: 6,
        front: Some(7),
        back: None,
        opaque: some(rng, |_| [true, false]),
    };
    let world =
        World { things: vec![Thing { kind, x, ..Thing::default() }], sectors: vec![Sector::default()] };
    Observation {
        things: some(rng, |rng| list(rng, 2, |_| seen.clone())),
        depth: some(rng, buffer),
        labels: some(rng, buffer),
        kinds: some(rng, buffer),
        automap: some(rng, |rng| (0..size.pixels()).map(|_| rng.u8(..)).collect()),
        lines: some(rng, |_| vec![line]),
        world: some(rng, |_| world),
        preferences: some(rng, preferences),
        rules: some(rng, game),
        agent: some(rng, |rng| Agent {
            text: text(rng),
            within_reach: Some(rng.u32(..)),
            ..Agent::default()
        }),
        explored: some(rng, |_| {
            vec![ExploredLine { from: [x, 1], to: [2, 3], feature: Some(FeatureKind::Door), blocks: true }]
        }),
    }
}

/// Without the large buffers, unless `whole`.
fn reply(rng: &mut Rng, whole: bool) -> Reply {
    let [tic, time, kills, items, secrets] = std::array::from_fn(|_| number(rng) as u32);
    let size = some(rng, screen).unwrap_or_default().size();
    let [menu, typing, automap, paused, looping] = std::array::from_fn(|_| rng.bool());
    let sound = |rng: &mut Rng| Sound {
        tic,
        name: text(rng),
        volume: rng.u8(..),
        pan: rng.u8(..),
        source: rng.u32(..),
    };
    let outcome = Outcome {
        state: list(rng, 200, |rng| rng.u8(..)),
        world_hash: rng.u64(..) >> rng.u8(..64),
        tic,
        phase: rng.choice([Phase::Title, Phase::Level, Phase::Intermission, Phase::Finale]).unwrap(),
        map: some(rng, text),
        level: Level { time, kills, items, secrets },
        players: std::array::from_fn(|_| some(rng, player)),
        interface: Interface { menu, typing, automap, paused },
        music: some(rng, |rng| Music { name: text(rng), looping, position: time, volume: rng.u8(..) }),
        sounds: list(rng, 3, sound),
        effects: list(rng, 2, |rng| Effect { tic, kind: EffectKind::Save { slot: 1, name: text(rng) } }),
        happenings: list(rng, 2, |rng| Happening {
            tic,
            kind: HappeningKind::Secret { player: rng.u8(..4) },
        }),
        cmds: list(rng, 3, cmds),
        recording: some(rng, |rng| Recording { game: game(rng), tics: time, spoiled: some(rng, text) }),
        observation: if whole { observation(rng, size) } else { Observation::default() },
        size,
    };
    let frame = match rng.u8(..if whole { 6 } else { 5 }) {
        0 => None,
        1 => Some(Frame::Png(list(rng, 200, |rng| rng.u8(..)))),
        2 => Some(Frame::Coded(list(rng, 200, |rng| rng.u8(..)))),
        3 => Some(Frame::Jpeg(list(rng, 200, |rng| rng.u8(..)))),
        4 => Some(Frame::Layered(list(rng, 200, |rng| rng.u8(..)))),
        _ => Some(Frame::Indexed {
            size,
            pixels: (0..size.pixels()).map(|_| rng.u8(..)).collect(),
            palette: Box::new(std::array::from_fn(|_| rng.u8(..))),
        }),
    };
    Reply { outcome, frame }
}

fn refusal(result: Result<Request, Error>) -> (u16, String) {
    let problem = wire::Problem::from(result.unwrap_err());
    (problem.status, problem.detail)
}

#[test]
fn requests_and_replies_survive_both_formats() {
    let limits = &Limits::default();
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let (request, reply) = (request(rng), reply(rng, seed < 20));
        assert_eq!(binary::decode_request(&binary::encode_request(&request), limits).as_ref(), Ok(&request));
        assert_eq!(
            json::decode_request(&json_client::encode_request(&request), limits).as_ref(),
            Ok(&request)
        );
        assert!(binary::decode_reply(&binary::encode_reply(&reply)).unwrap() == reply, "seed {seed}");
        assert!(json_client::decode_reply(&json::encode_reply(&reply)) == reply, "seed {seed}");
    }
}

#[test]
fn a_damaged_message_is_refused_or_is_another_good_message() {
    let limits = &Limits::default();
    let rng = &mut Rng::with_seed(1);
    let damage = |rng: &mut Rng, mut bytes: Vec<u8>| {
        let at = rng.usize(..bytes.len());
        match rng.u8(..3) {
            0 => bytes.truncate(at),
            1 => bytes[at] = rng.u8(..),
            _ => bytes.insert(at, rng.u8(..)),
        }
        bytes
    };
    let mut accepted = 0;
    for _ in 0..3000 {
        let (request, reply) = (request(rng), reply(rng, false));
        let from_binary = binary::decode_request(&damage(rng, binary::encode_request(&request)), limits);
        let from_json = json::decode_request(&damage(rng, json_client::encode_request(&request)), limits);
        for request in [from_binary, from_json].into_iter().flatten() {
            assert_eq!(json::decode_request(&json_client::encode_request(&request), limits), Ok(request));
            accepted += 1;
        }
        if let Ok(reply) = binary::decode_reply(&damage(rng, binary::encode_reply(&reply))) {
            assert!(binary::decode_reply(&binary::encode_reply(&reply)).is_ok());
        }
    }
    assert!((500..3000).contains(&accepted), "{accepted}");
}

#[test]
fn the_specification_s_example_and_actions_are_right() {
    let page = include_str!("../../../docs/wire.md");
    let example = page.split("for a second:").nth(1).unwrap().split("##").next().unwrap();
    let example: Vec<_> =
        example.split_whitespace().map(|hex| u8::from_str_radix(hex, 16).unwrap()).collect();
    let text = br#"{"new": {"map": "E1M1"}, "tics": [{"repeat": 35, "events": [{"down": "forward"}]}]}"#;
    assert_eq!(binary::encode_request(&json::decode_request(text, &Limits::default()).unwrap()), example);

    let actions = page.split("numbered from 0:").nth(1).unwrap().split('.').next().unwrap();
    let actions: Vec<_> = actions.split('`').skip(1).step_by(2).collect();
    assert_eq!(serde_json::json!(actions), serde_json::json!(Action::ALL));
}

#[test]
fn a_coded_frame_written_in_place_reads_like_any_other() {
    for len in [0, 1, 127, 128, 20_000, 70_000] {
        let mut bytes = Vec::new();
        binary::write_outcome(&mut bytes, &Outcome::default());
        binary::write_coded(&mut bytes, |out| out.resize(out.len() + len, 7));
        assert!(binary::decode_reply(&bytes).unwrap().frame == Some(Frame::Coded(vec![7; len])));
    }
}

#[test]
fn the_binary_format_can_grow() {
    let decode =
        |more: &[u8]| binary::decode_request(&[b"EDQ\x01\x02\x01S", more].concat(), &Limits::default());
    assert_eq!(decode(&[200, 2, 9, 9]), decode(&[]));
    assert!(decode(&[]).is_ok());
    for newer in [&[127, 0][..], &[3, 1, 128], &[3, 4, 32, 1, 0, 99], &[3, 3, 32, 1, 252], &[4, 3, 0, 6, 0]] {
        assert_eq!(refusal(decode(newer)).0, 409, "{newer:?}");
    }
    assert_eq!(refusal(binary::decode_request(b"EDQ\x02", &Limits::default())).0, 409);
    let reply = [binary::encode_reply(&Reply::default()), vec![99, 1, 0]].concat();
    assert_eq!(binary::decode_reply(&reply), Ok(Reply::default()));
}

#[test]
fn both_formats_stop_exactly_at_each_limit() {
    let limits = &Limits { tics: 10, events: 10, body_bytes: 400, ..Limits::default() };
    let statuses = |tics: Vec<Tic>, state: usize| {
        let step = Step { start: Start::State(vec![0; state]), tics, ..Step::default() };
        let request = Request::new(step, Encoding::None);
        let binary = binary::decode_request(&binary::encode_request(&request), limits);
        let json = json::decode_request(&json_client::encode_request(&request), limits);
        [binary, json].map(|result| result.map_or_else(|error| wire::Problem::from(error).status, |_| 200))
    };
    let repeat = |repeat| Tic { repeat, ..Tic::default() };
    let with = |events| vec![Tic { events, ..Tic::default() }];
    for (count, status) in [(10, 200), (11, 413)] {
        assert_eq!(statuses(vec![repeat(1); count], 0), [status; 2]);
        assert_eq!(statuses(vec![repeat(4), repeat(count as u32 - 4)], 0), [status; 2]);
        assert_eq!(statuses(with(vec![(0, Event::Up(Action::Use)); count]), 0), [status; 2]);
        assert_eq!(statuses(with(vec![(0, Event::Text("x".repeat(count - 1)))]), 0), [status; 2]);
    }
    assert_eq!(statuses(vec![repeat(2), repeat(u32::MAX)], 0), [413; 2]);
    assert_eq!(statuses(vec![], 401), [413; 2]);
}

#[test]
fn both_formats_stop_exactly_at_the_most_things_to_spawn() {
    for count in [MAX_SPAWNS, MAX_SPAWNS + 1] {
        let start = Start::New(NewGame { spawn: vec![Spawn::default(); count], ..NewGame::default() });
        let request = Request::new(Step { start, ..Step::default() }, Encoding::None);
        let expected = if count > MAX_SPAWNS { Err(NewGame::too_many_spawns()) } else { Ok(request.clone()) };
        assert!(binary::decode_request(&binary::encode_request(&request), &Limits::default()) == expected);
        assert!(json::decode_request(&json_client::encode_request(&request), &Limits::default()) == expected);
    }
}

#[test]
fn a_json_error_names_its_place_and_cause() {
    for (text, expected) in [
        (r#"{"new": {"map": ""}}"#, "new: map: the name is empty"),
        ("", "not JSON"),
        ("[]", "expected an object"),
        ("{}", "neither `new` nor `state`"),
        (r#"{"new": {}, "state": ""}"#, "both `new` and `state`"),
        (r#"{"state": "a+b/"}"#, "not base64url"),
        (r#"{"new": {}, "ticks": []}"#, "unknown field `ticks`"),
        (
            r#"{"new": {"seed": 256}}"#,
            "new: seed: invalid value: integer `256`, expected a whole number from 0 to 255",
        ),
        (r#"{"new": {"fast": null, "skill": 2.5}}"#, "new: skill: invalid type: floating point `2.5`"),
        (r#"{"new": {"mode": "duel"}}"#, "new: mode: unknown variant `duel`"),
        (r#"{"new": {"starts": {"x": 0, "y": 0}}}"#, "new: starts: invalid type: map, expected a list"),
        (r#"{"new": {"starts": [[0, 0]]}}"#, "new: starts[0]: expected an object"),
        (r#"{"new": {"starts": [null, {"x": 0}]}}"#, "new: starts[1]: missing field `y`"),
        (r#"{"new": {"starts": [null, null, null, null, null]}}"#, "at most four starts"),
        (r#"{"new": {"spawn": [{"type": "imp", "x": 0, "y": 0.5}]}}"#, "spawn[0]: y: invalid type: floating"),
        (r#"{"new": {"spawn": [{"type": "imp", "x": 65536, "y": 0}]}}"#, "x: invalid value: integer `65536`"),
        (r#"{"new": {"spawn": [{"type": "imp", "x": 0, "y": 0, "z": 0}]}}"#, "unknown field `z`"),
        (r#"{"new": {}, "frame": "webp"}"#, "frame: unknown variant `webp`"),
        (r#"{"new": {}, "tics": {}}"#, "tics: invalid type: map, expected a list"),
        (r#"{"new": {}, "tics": [{}, {"repeat": -1}]}"#, "tics[1]: repeat: invalid value"),
        (
            r#"{"new": {}, "tics": [{"events": [{"down": "jump"}]}]}"#,
            "tics[0]: events[0]: unknown variant `jump`",
        ),
        (r#"{"new": {}, "tics": [{"events": [{"down": "use", "up": "use"}]}]}"#, "exactly one of"),
        (r#"{"new": {}, "tics": [{"events": [{"up": "use", "player": 4}]}]}"#, "no player 4"),
        (r#"{"new": {}, "tics": [{"events": [{"stick": [-128, 0]}]}]}"#, "-100 to 100"),
        (r#"{"new": {}, "tics": [{"repeat": 0, "events": [{"up": "use"}]}]}"#, "would lose its events"),
        (r#"{"new": {}, "tics": [{"cmds": [[128, 0, 0, 0]]}]}"#, "cmds[0]: invalid value: integer `128`"),
        (r#"{"new": {}, "tics": [{"cmds": [[0, 0, 0, 0, 0]]}]}"#, "too long"),
        (r#"{"new": {}, "tics": [{"cmds": [null, null, null, null, null]}]}"#, "at most four"),
        (r#"{"new": {}, "tics": [{"join": [9]}]}"#, "join[0]: there is no player 9"),
        (r#"{"new": {}, "screen": [640, 400]}"#, "screen: expected an object"),
        (r#"{"new": {}, "screen": {"width": 640.5}}"#, "screen: width: invalid type"),
        (r#"{"new": {}, "screen": {"size": 640}}"#, "unknown field `size`"),
        (r#"{"new": {}, "screen": {"height": 39}}"#, "320 by 39, and the smallest is 64 by 40"),
        (r#"{"new": {}, "screen": {"aspect": [25, 9]}}"#, "shapes go from [9, 24] to [24, 9]"),
        (r#"{"new": {}, "screen": {"aspect": [0, 0]}}"#, "aspect is [0, 0]"),
        (r#"{"new": {}, "between": 1.01}"#, "between is 1.01, but it goes from 0 to 1"),
        (r#"{"new": {}, "between": "half"}"#, "between: invalid type"),
    ] {
        let (status, detail) = refusal(json::decode_request(text.as_bytes(), &Limits::default()));
        assert!(status == 400 && detail.contains(expected), "{text}: {status} {detail}");
    }
}

#[test]
fn a_screen_past_a_limit_is_too_large_in_both_formats() {
    let limits = &Limits { pixels: 1_000_000, ..Limits::default() };
    for (width, height, limit) in
        [(1001, 1000, "1000000"), (u32::MAX, u32::MAX, "1000000"), (16_385, 40, "16384")]
    {
        let screen = Screen { width, height, ..Screen::default() };
        let request = Request::new(Step { screen, ..Step::default() }, Encoding::Indexed);
        let (status, detail) = refusal(binary::decode_request(&binary::encode_request(&request), limits));
        assert!(status == 413 && detail.contains(limit), "{status} {detail}");
        assert_eq!(
            refusal(json::decode_request(&json_client::encode_request(&request), limits)),
            (status, detail)
        );
    }
}

#[test]
fn a_coded_frame_of_any_length_has_its_section() {
    for len in [0, 127, (1 << 21) - 1, 1 << 21] {
        let mut bytes = Vec::new();
        binary::write_outcome(&mut bytes, &Outcome::default());
        binary::write_coded(&mut bytes, |out| out.resize(out.len() + len, 7));
        assert!(binary::decode_reply(&bytes).unwrap().frame == Some(Frame::Coded(vec![7; len])), "{len}");
    }
}

#[test]
fn json_as_other_tools_write_it_means_the_same() {
    let decode = |text: &str| json::decode_request(text.as_bytes(), &Limits::default()).unwrap();
    let padded = "\u{feff}\r\n{\"new\": null, \"state\": \"A\\u0051==\", \"view\": null, \"tics\": [{\"repeat\": 0}]}\r\n";
    assert_eq!(decode(padded), decode(r#"{"state":"AQ"}"#));
    let many =
        |thing| decode(&format!(r#"{{"new": {{"skill": 4.0, "spawn": [{}]}}}}"#, [thing; 200].join(",")));
    assert!(
        many(r#"{"type": "imp", "x": 1.0, "y": 2e0, "angle": null}"#)
            == many(r#"{"type":"imp","x":1,"y":2}"#)
    );
    let floats =
        r#"{"new": {"skill": 4.0, "seed": null}, "tics": [{"repeat": 1e1, "cmds": [[-5.0, 0, 0, 0]]}]}"#;
    assert_eq!(
        decode(floats),
        decode(r#"{"new": {"skill": 4}, "tics": [{"repeat": 10, "cmds": [[-5, 0, 0, 0]]}]}"#)
    );
}
