//! The files beside this folder are frozen: every later release must read them.

use model::Cmd;
use room::protocol::{Beat, ClientMessage, Frame, Hello, News, Request, RoomMessage, Seen, Wish};
use serde_json::{Value, json};

use crate::table::{Table, hello, seconds};

/// Each message with what it means, if it is binary.
fn fixtures(sender: &str) -> Vec<(Frame, Value)> {
    let files = [
        include_str!("../protocol-1.json"),
        include_str!("../refereed-1.json"),
        include_str!("../wish-1.json"),
    ];
    let entries = |file| serde_json::from_str::<Value>(file).unwrap()[sender].as_array().unwrap().clone();
    files.into_iter().flat_map(entries).map(|entry| (frame(&entry), entry["means"].clone())).collect()
}

pub fn bytes(hex: &Value) -> Option<Vec<u8>> {
    let hex = hex.as_str()?;
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).ok()).collect()
}

pub fn frame(entry: &Value) -> Frame {
    bytes(&entry["hex"]).map_or_else(|| Frame::Text(entry["text"].as_str().unwrap().into()), Frame::Binary)
}

fn plain(cmd: &Cmd) -> Value {
    json!([cmd.forward, cmd.side, cmd.turn, cmd.buttons])
}

#[test]
fn messages_of_version_1_mean_what_they_did() {
    for (frame, expected) in fixtures("client") {
        let message = ClientMessage::decode(&frame).unwrap();
        assert_eq!(message.encode(), frame);
        let means = match message {
            ClientMessage::Input { first, cmds } => {
                json!({ "type": "input", "first": first, "cmds": Vec::from_iter(cmds.iter().map(plain)) })
            }
            ClientMessage::Checksum { tic, hash } => {
                json!({ "type": "checksum", "tic": tic, "hash": hash.to_string() })
            }
            ClientMessage::Pong { nonce } => json!({ "type": "pong", "nonce": nonce }),
            ClientMessage::Seen(Seen { serial, more, held }) => {
                json!({ "type": "seen", "serial": serial, "more": more, "held": held })
            }
            ClientMessage::Wish(Seen { serial, more, held }, Wish { plates, is_still, parts }) => {
                let plates = plates.iter().map(|it| json!({ "look": it.look, "wider": it.wider, "taller": it.taller, "scale": it.scale }));
                json!({ "type": "wish", "serial": serial, "more": more, "held": held, "plates": Vec::from_iter(plates), "still": is_still, "parts": parts })
            }
            ClientMessage::Request(_) => Value::Null,
        };
        assert_eq!(means, expected);
    }
    for (frame, expected) in fixtures("room") {
        let message = RoomMessage::decode(&frame).unwrap();
        assert_eq!(message.encode(), frame);
        let beat = |beat: &Beat| json!({ "cmds": beat.cmds.map(|cmd| cmd.as_ref().map(plain)), "join": beat.join, "leave": beat.leave });
        let means = match message {
            RoomMessage::Tics { first, ack, beats } => {
                json!({ "type": "tics", "first": first, "ack": ack, "beats": Vec::from_iter(beats.iter().map(beat)) })
            }
            RoomMessage::Checkpoint { tic, state } => {
                json!({ "type": "checkpoint", "tic": tic, "state": state })
            }
            RoomMessage::Ping { nonce, round_trips } => {
                json!({ "type": "ping", "nonce": nonce, "round_trips": round_trips })
            }
            RoomMessage::View { serial, ack, seat, reply } => {
                json!({ "type": "view", "serial": serial, "ack": ack, "seat": seat, "reply": reply })
            }
            RoomMessage::News(_) => Value::Null,
        };
        assert_eq!(means, expected);
    }
}

#[test]
fn a_room_stored_in_format_1_gives_its_player_their_seat() {
    let mut table = Table::restored(include_bytes!("../stored-1.room"), seconds(1010));
    let back = table.greet(Hello { token: Some("ezUYzCPXbpgnpb0GmhPViQ".into()), ..hello("Bob") });
    assert_eq!(table[back].seats(), [("Ann", Some(0)), ("Bob", Some(1))]);
    assert_eq!((table[back].tic(), table[back].hash_at(70)), (70, 0x54b9fc4e28590f46));
}

#[test]
fn a_room_stored_in_format_2_is_still_refereed() {
    let mut table = Table::restored(include_bytes!("../stored-2.room"), seconds(1010));
    let token = Some("ezUYzCPXbpgnpb0GmhPViQ".into());
    let back = table.greet(Hello { token, views: Some(Default::default()), ..hello("Ann") });
    table.beats(1);
    assert_eq!((table[back].seats(), table[back].checkpoints.len()), (vec![("Ann", Some(1))], 0));
    assert_eq!((table[back].views[0].seat, table.room.tic()), (1, 141));
}

#[test]
fn a_room_stored_in_format_3_opens_but_not_with_any_bit_flipped() {
    let stored = include_bytes!("../stored-3.room");
    let mut table = Table::restored(stored, seconds(1010));
    let back = table.greet(Hello { token: Some("ezUYzCPXbpgnpb0GmhPViQ".into()), ..hello("Bob") });
    assert_eq!(table[back].seats(), [("Ann", Some(0)), ("Bob", Some(1))]);
    assert_eq!((table[back].tic(), table[back].hash_at(70)), (70, 0x54b9fc4e28590f46));
    for bit in 0..8 * stored.len() {
        let mut damaged = *stored;
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(room::Room::restore(seconds(1010), &damaged, &crate::table::host()).is_err(), "bit {bit}");
    }
}

#[test]
fn messages_and_fields_of_later_releases_are_passed_over() {
    for frame in [Frame::Binary(vec![9, 9]), Frame::Text(r#"{"type": "vote", "map": "E1M2"}"#.into())] {
        assert_eq!(ClientMessage::decode(&frame), Ok(ClientMessage::Request(Request::Unknown)));
        assert_eq!(RoomMessage::decode(&frame), Ok(RoomMessage::News(News::Unknown)));
    }
    let longer = Frame::Text(r#"{"type": "sit", "team": 1}"#.into());
    assert_eq!(ClientMessage::decode(&longer), Ok(ClientMessage::Request(Request::Sit)));
}

#[test]
fn a_damaged_message_is_refused_or_means_something_that_can_be_sent_again() {
    let mut random = fastrand::Rng::with_seed(6);
    let seeds = [fixtures("client"), fixtures("room")].concat();
    let (mut accepted, mut accepted_of_rooms) = (0, 0);
    for _ in 0..20_000 {
        let seed = &random.choice(&seeds).unwrap().0;
        let mut bytes = seed.bytes().to_vec();
        let at = random.usize(..bytes.len());
        match random.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, random.u8(..)),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
        let frame = match seed {
            Frame::Text(_) => Frame::Text(String::from_utf8_lossy(&bytes).into()),
            Frame::Binary(_) => Frame::Binary(bytes),
        };
        if let Ok(message) = ClientMessage::decode(&frame) {
            assert_eq!(ClientMessage::decode(&message.encode()), Ok(message));
            accepted += 1;
        }
        if let Ok(message) = RoomMessage::decode(&frame) {
            assert_eq!(RoomMessage::decode(&message.encode()), Ok(message));
            accepted_of_rooms += 1;
        }
    }
    for count in [accepted, accepted_of_rooms] {
        assert!((1000..19_000).contains(&count), "{count}");
    }
}
