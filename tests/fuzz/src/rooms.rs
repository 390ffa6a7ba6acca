//! A room and its lobby under a script of arrivals, messages, requests, waits and restarts.

use std::collections::BTreeSet;

use model::Cmd;
use room::protocol::{ClientMessage, Frame, RoomMessage, Seen, is_possible};
use room::{Call, Checkpoint, Host, Lobby, Output, Room, Time};

/// Divides a script into actions. An action is a letter, a byte that picks a connection, and a payload.
const SEPARATOR: u8 = 0xfe;
const MAX_ACTIONS: usize = 64;

/// The first action is the request that makes the room.
pub fn run(input: &[u8]) -> bool {
    let maps = vec!["E1M1".into(), "E1M2".into()];
    let host = Host { game: "g".into(), maps, step_tics: 256, max_rooms: 4, ..Host::default() };
    let mut actions = input.split(|&byte| byte == SEPARATOR).take(MAX_ACTIONS);
    let (mut now, mut lobby) = (Time::ZERO, Lobby::default());
    let call = |method, path, body| Call { method, path, region: "eu", body, address: "a" };
    let create = call("POST", "/v1/rooms", actions.next().unwrap_or_default());
    let Some(listing) = lobby.answer(now, &create, &host, [0; 24]).open else { return false };
    let checkpoint = Checkpoint { state: vec![1], world_hash: 1, map: Some("E1M1".into()) };
    let refereed = listing.rules.refereed;
    let mut room = Room::new(now, listing, &host, checkpoint.clone());
    let mut open = BTreeSet::new();

    for (count, action) in (1..).zip(actions) {
        let [kind, which, payload @ ..] = action else { continue };
        let connection = open.iter().nth(usize::from(*which) % open.len().max(1)).copied().unwrap_or(0);
        match kind {
            b'c' => _ = open.insert(room.connect(now, [count; 24])),
            b'd' => {
                room.disconnect(now, connection);
                open.remove(&connection);
            }
            b't' | b'b' => {
                let text = || Frame::Text(String::from_utf8_lossy(payload).into_owned());
                let frame = if *kind == b't' { text() } else { Frame::Binary(payload.to_vec()) };
                check_decoders(&frame);
                room.receive(now, connection, &frame);
            }
            // From nothing to over a minute, as by a host that woke up late.
            b'w' => {
                now += Time::from_millis(u64::from(*which).pow(2));
                room.advance(now);
            }
            b'r' => {
                room = Room::restore(now, &room.store(), &host).unwrap();
                open.clear();
            }
            b'l' => {
                let routes = [("GET", "/v1/rooms"), ("POST", "/v1/rooms"), ("POST", "/v1/rooms/match")];
                let (method, path) = routes[usize::from(*which) % routes.len()];
                let answer = lobby.answer(now, &call(method, path, payload), &host, [count; 24]);
                serde_json::from_str::<serde_json::Value>(&answer.body).unwrap();
            }
            _ => {}
        }
        while let Some(output) = room.poll() {
            match output {
                Output::Send(to, frame) => {
                    assert!(open.contains(&to), "a message to a connection that is gone");
                    let message = RoomMessage::decode(&frame).unwrap();
                    assert_eq!(message.encode(), frame);
                    let tells = matches!(message, RoomMessage::Tics { .. } | RoomMessage::Checkpoint { .. });
                    assert!(!(refereed && tells), "a refereed room gave its game away");
                }
                Output::Close(connection) => _ = open.remove(&connection),
                Output::Step(step) => {
                    assert!(step.tics.iter().map(|tic| tic.repeat).sum::<u32>() <= host.step_tics);
                    assert!(step.tics.iter().flat_map(|tic| tic.cmds).flatten().all(is_possible));
                    room.checkpointed(now, Ok(checkpoint.clone()));
                }
                Output::Draw(connection, request) => {
                    let limits = wire::Limits { tics: host.step_tics, ..wire::Limits::default() };
                    wire::binary::decode_request(&wire::binary::encode_request(&request), &limits).unwrap();
                    let refusal = [503, 413, 422].get(usize::from(*which) % 16);
                    let refusal =
                        refusal.filter(|_| *which > 127).map(|&status| wire::Problem::new(status, ""));
                    room.drawn(now, connection, refusal.map_or(Ok(wire::Reply::default()), Err));
                }
                Output::List(listing) => lobby.update(now, listing),
                Output::Store => {}
                Output::Over => return true,
            }
        }
    }
    true
}

fn check_decoders(frame: &Frame) {
    if let Ok(message) = ClientMessage::decode(frame) {
        let written = message.encode();
        // Written out in full, a message may no longer fit.
        if written.bytes().len() <= room::MAX_MESSAGE_BYTES {
            assert_eq!(ClientMessage::decode(&written), Ok(message));
        }
    }
    if let Ok(message) = RoomMessage::decode(frame) {
        assert_eq!(RoomMessage::decode(&message.encode()), Ok(message));
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let binary = |message: ClientMessage| [b"b\0", message.encode().bytes()].concat();
    let cmds = vec![Cmd { forward: 50, side: -24, turn: 640, buttons: 1 }, Cmd::default()];
    let input = binary(ClientMessage::Input { first: 0, cmds });
    let checksum = binary(ClientMessage::Checksum { tic: 70, hash: 2 });
    let pong = binary(ClientMessage::Pong { nonce: 1 });
    let seen = binary(ClientMessage::Seen(Seen { serial: 1, more: true, held: Some(vec![7]) }));
    let script: [&[u8]; _] = [
        b"c\0",
        br#"t0{"type":"hello","version":1,"game":"g","name":"A","views":{"gamma":1}}"#,
        b"c\0",
        br#"t1{"type":"hello","version":1,"game":"g","name":"B","token":"0","takeover":true,"spectate":true,"views":{}}"#,
        &input,
        b"w\x30",
        &checksum,
        &pong,
        &seen,
        br#"t0{"type":"keys","keys":[{"down":"menu"},{"text":"f"},{"click":[1,2]}]}"#,
        br#"t1{"type":"watch","seat":1}"#,
        br#"t1{"type":"sit"}"#,
        br#"t0{"type":"chat","text":"hi"}"#,
        br#"t0{"type":"rename","name":"C"}"#,
        b"w\x20",
        br#"t0{"type":"resync"}"#,
        br#"t0{"type":"stand"}"#,
        br#"l2{"mode":"deathmatch"}"#,
        b"l0",
        b"d\x01",
        br#"t0{"type":"leave"}"#,
        b"r\0",
        b"w\xf0",
    ];
    let rules = [
        "{}",
        r#"{"refereed":true}"#,
        r#"{"name":"N","private":true,"seats":2,"mode":"altdeath","map":"e1m2","skill":5,"frag_limit":5,
            "time_limit":1,"seed":3,"lockstep_ms":100,"tics_per_message":3}"#,
    ];
    rules.map(|rules| [&[rules.as_bytes()], &script[..]].concat().join(&SEPARATOR)).into()
}
