//! Two ends of a channel, under a script that loses, doubles and reorders their datagrams, and forges others.

use room::channel::{Channel, Datagram};
use room::protocol::Frame;
use room::{MAX_MESSAGE_BYTES, Time};

/// Divides a script into actions. An action is a letter, a byte whose lowest bit picks an end, and a payload.
const SEPARATOR: u8 = 0xfe;
const MAX_ACTIONS: usize = 600;

struct End {
    channel: Channel,
    /// Binary messages.
    sent: Vec<Frame>,
    got: Vec<Frame>,
    /// All that it has ever sent, any of which may arrive at any time.
    datagrams: Vec<Vec<u8>>,
    stream: Vec<u8>,
}

pub fn run(input: &[u8]) -> bool {
    let mut ends = [(); 2].map(|()| {
        let channel = Channel::new(MAX_MESSAGE_BYTES);
        End { channel, sent: vec![], got: vec![], datagrams: vec![], stream: vec![] }
    });
    let (mut now, mut is_forged) = (Time::ZERO, false);
    for action in input.split(|&byte| byte == SEPARATOR).take(MAX_ACTIONS) {
        let &[kind, which, ref payload @ ..] = action else { continue };
        let (from, count) = (usize::from(which & 1), usize::from(which >> 1));
        let [near, far] = ends.get_disjoint_mut([from, 1 - from]).unwrap();
        is_forged |= kind.is_ascii_uppercase();
        let outcome = match kind {
            b'b' | b't' => {
                let text = || Frame::Text(String::from_utf8_lossy(payload).into_owned());
                let frame = if kind == b't' { text() } else { Frame::Binary(payload.to_vec()) };
                near.sent.extend((kind == b'b').then(|| frame.clone()));
                near.channel.send(now, frame).map(|record| near.stream.extend(record.into_iter().flatten()))
            }
            b'w' => {
                now += Time::from_millis(count as u64);
                near.datagrams.extend(std::iter::from_fn(|| near.channel.next_datagram(now)));
                assert!(near.channel.deadline().is_none_or(|due| due > now), "the host would spin");
                Ok(())
            }
            b'd' if let Some(bytes) = near.datagrams.iter().nth_back(count) => {
                assert_eq!(Datagram::decode(bytes).unwrap().encode(), *bytes);
                far.channel.receive_datagram(now, bytes)
            }
            b's' => {
                let piece = Vec::from_iter(near.stream.drain(..near.stream.len().min(count * count)));
                far.channel.receive_stream(&piece)
            }
            b'D' => far.channel.receive_datagram(now, payload),
            b'S' => far.channel.receive_stream(payload),
            _ => Ok(()),
        };
        far.got.extend(std::iter::from_fn(|| far.channel.poll()).filter(|it| matches!(it, Frame::Binary(_))));
        assert!(is_forged || near.sent.starts_with(&far.got), "a message was lost, doubled or out of turn");
        if outcome.is_err() {
            return false;
        }
    }
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let long = [&b"b\0"[..], &[7; 300]].concat();
    let honest: [&[u8]; _] = [
        b"t\0{}",
        b"b\0one",
        b"w\x02",
        &long,
        b"b\0two",
        b"w\x40",
        b"d\0",
        b"d\x02",
        b"s\x06",
        b"s\x40",
        b"d\0",
        b"b\x01back",
        b"w\x61",
        b"d\x01",
        b"b\0three",
        b"w\x02",
        b"w\x12",
        b"d\0",
    ];
    let forged: [&[u8]; _] = [b"D\0\x09\0\x01\0\x03\0\0\0\x04\0\x01x", b"S\0\x01\x05\0\x01\0\0\0y"];
    vec![honest.join(&SEPARATOR), [&honest[..], &forged].concat().join(&SEPARATOR)]
}
