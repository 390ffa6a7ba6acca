//! A client's half of the JSON format, as docs/api.md describes it. Other crates' tests share this file.

#![allow(dead_code, reason = "each of them uses a part")]

use base64::prelude::*;
use model::*;
use serde_json::{Value, json};
use wire::json::{decode_state, encode_state};
use wire::{Frame, Reply, Request};

pub fn encode_request(request: &Request) -> Vec<u8> {
    let step = &request.step;
    let mut body = match &step.start {
        Start::New(game) => json!({ "new": game }),
        Start::State(state) => json!({ "state": encode_state(state) }),
    };
    let Observe { things, depth, labels, lines, world, preferences, rules, agent, explored, kinds, automap } =
        step.observe;
    let names = "things depth labels lines world preferences rules agent explored kinds automap".split(' ');
    let observed =
        names.zip([things, depth, labels, lines, world, preferences, rules, agent, explored, kinds, automap]);
    body["tics"] = step.tics.iter().map(tic_to_json).collect();
    body["state_at"] = json!(step.state_at);
    body["view"] = json!(step.view);
    body["frame"] = json!(request.frame);
    body["observe"] = observed.filter_map(|(name, is_wanted)| is_wanted.then_some(name)).collect();
    body["held"] = json!(request.held);
    body["screen"] = json!(Some(step.screen).filter(|&screen| screen != Screen::default()));
    body["between"] = json!(Some(step.between.fraction()).filter(|&fraction| fraction < 1.0));
    body["look"] = json!(Some(step.look).filter(|&turn| turn != 0));
    body["brief"] = json!(step.brief.then_some(true));
    body["plates"] = json!(step.plates);
    body["parts"] = json!(request.parts);
    body["quality"] = json!(request.quality);
    body["preferences"] = json!(step.preferences);
    without_blanks(body).to_string().into()
}

fn tic_to_json(tic: &Tic) -> Value {
    let seats = |mask: u8| (0..u8::BITS).filter(|seat| mask >> seat & 1 != 0).collect::<Vec<_>>();
    let events = tic.events.iter().map(|(seat, event)| {
        let mut object = match event {
            Event::Down(action) => json!({ "down": action }),
            Event::Up(action) => json!({ "up": action }),
            Event::Mouse(x, y) => json!({ "mouse": [x, y] }),
            Event::Click(x, y) => json!({ "click": [x, y] }),
            Event::Stick(x, y) => json!({ "stick": [x, y] }),
            Event::Text(text) => json!({ "text": text }),
            Event::Slot(slot, name) => json!({ "slot": [slot, name] }),
        };
        if *seat != 0 {
            object["player"] = json!(seat);
        }
        object
    });
    let seated = tic.cmds.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    without_blanks(json!({
        "repeat": Some(tic.repeat).filter(|&repeat| repeat != 1),
        "events": events.collect::<Value>(),
        "cmds": tic.cmds.map(|cmd| cmd.map(|it| (it.forward, it.side, it.turn, it.buttons)))[..seated],
        "join": seats(tic.join),
        "leave": seats(tic.leave),
    }))
}

fn without_blanks(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}

macro_rules! read {
    ($value:expr) => {
        serde_json::from_value($value.clone()).expect(stringify!($value))
    };
}

/// Panics on anything but a reply.
pub fn decode_reply(bytes: &[u8]) -> Reply {
    let reply: Value = serde_json::from_slice(bytes).unwrap();
    let size = Option::unwrap_or_default(read!(reply["size"]));
    let bytes = |text: &Value| text.as_str().map(|text| BASE64_STANDARD.decode(text).unwrap());
    let words =
        |text| bytes(text).map(|it| it.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect());
    let cmd = |cmd: &Value| {
        let (forward, side, turn, buttons) = read!(cmd);
        Cmd { forward, side, turn, buttons }
    };
    let outcome = Outcome {
        state: decode_state(reply["state"].as_str().unwrap()).unwrap(),
        world_hash: u64::from_str_radix(reply["world_hash"].as_str().unwrap(), 16).unwrap(),
        tic: read!(reply["tic"]),
        phase: read!(reply["phase"]),
        map: read!(reply["map"]),
        level: read!(reply["level"]),
        players: by_seat(&reply["players"], player),
        interface: read!(reply["interface"]),
        music: read!(reply["music"]),
        sounds: read!(reply["sounds"]),
        effects: read!(reply["effects"]),
        happenings: read!(reply["happenings"]),
        cmds: reply["cmds"].as_array().unwrap().iter().map(|seats| by_seat(seats, cmd)).collect(),
        recording: read!(reply["recording"]),
        observation: Observation {
            things: read!(reply["things"]),
            depth: words(&reply["depth"]),
            labels: words(&reply["labels"]),
            kinds: words(&reply["kinds"]),
            automap: bytes(&reply["automap"]),
            lines: read!(reply["lines"]),
            world: read!(reply["world"]),
            preferences: read!(reply["preferences"]),
            rules: read!(reply["rules"]),
            agent: read!(reply["agent"]),
            explored: read!(reply["explored"]),
        },
        size,
    };
    let part = |name| bytes(&reply["frame"][name]);
    let indexed = |(pixels, palette): (_, Vec<u8>)| Frame::Indexed {
        size,
        pixels,
        palette: palette.try_into().unwrap(),
    };
    let frame = part("pixels").zip(part("palette")).map(indexed);
    let frame = frame.or(part("png").map(Frame::Png)).or(part("coded").map(Frame::Coded));
    Reply { outcome, frame: frame.or(part("jpeg").map(Frame::Jpeg)).or(part("layered").map(Frame::Layered)) }
}

fn by_seat<T>(list: &Value, convert: impl Fn(&Value) -> T) -> [Option<T>; SEATS] {
    std::array::from_fn(|seat| Some(&list[seat]).filter(|entry| !entry.is_null()).map(&convert))
}

fn player(player: &Value) -> Player {
    let index = |all: &[&str], name: &Value| all.iter().position(|known| name == known).unwrap();
    let mask = |all: &[&str], names: &Value| {
        names.as_array().unwrap().iter().map(|name| 1 << index(all, name)).sum::<u16>()
    };
    Player {
        x: read!(player["x"]),
        y: read!(player["y"]),
        z: read!(player["z"]),
        angle: read!(player["angle"]),
        health: read!(player["health"]),
        armor: read!(player["armor"]),
        dead: read!(player["dead"]),
        ammo: AMMO.map(|name| read!(player["ammo"][name])),
        weapon: index(&WEAPONS, &player["weapon"]) as u8,
        weapons: mask(&WEAPONS, &player["weapons"]),
        keys: mask(&KEYS, &player["keys"]) as u8,
        kills: read!(player["kills"]),
        items: read!(player["items"]),
        secrets: read!(player["secrets"]),
        frags: read!(player["frags"]),
        message: read!(player["message"]),
    }
}
