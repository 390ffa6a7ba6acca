//! Two ends of a channel on a simulated network.

use std::collections::BTreeMap;
use std::iter::from_fn;

use room::channel::{Channel, Datagram, Fault};
use room::protocol::Frame;
use room::{MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, MAX_UNCONFIRMED, Time};
use serde_json::Value;

use crate::protocol::{bytes, frame};

fn channel() -> Channel {
    Channel::new(MAX_MESSAGE_BYTES)
}

#[test]
fn the_frozen_conversation_goes_as_it_did() {
    let mut channel = channel();
    for step in serde_json::from_str::<Vec<Value>>(include_str!("../channel-1.json")).unwrap() {
        let now = Time::from_millis(step["at"].as_u64().unwrap());
        if let Some(message) = step.get("send") {
            assert_eq!(channel.send(now, frame(message)), Ok(bytes(&step["record"])), "{step}");
        } else if let Some(datagram) = step.get("datagram") {
            assert_eq!(channel.next_datagram(now), bytes(datagram), "{step}");
        } else {
            match bytes(&step["receive"]) {
                Some(datagram) => channel.receive_datagram(now, &datagram).unwrap(),
                None => channel.receive_stream(&bytes(&step["stream"]).unwrap()).unwrap(),
            }
            let expected = Vec::from_iter(step["gives"].as_array().unwrap().iter().map(frame));
            assert_eq!(Vec::from_iter(from_fn(|| channel.poll())), expected, "{step}");
        }
    }
}

struct Network {
    loss: f64,
    doubling: f64,
    /// One way, in milliseconds.
    delay: std::ops::Range<u64>,
    /// Of the messages, the share that is too long for a datagram.
    long: f64,
    /// Nothing gets through in the first so many milliseconds of every minute.
    outage: u64,
}

/// Each end sends a message every 28 ms. Gives how many milliseconds each took.
fn converse(network: &Network, messages: u64, seed: u64) -> Vec<u64> {
    const TIC: u64 = 28;
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut ends, mut got, mut stream_free) = ([channel(), channel()], [0_u64; 2], [0; 2]);
    // By the time of arrival: the end, whether on the stream, and the bytes.
    let mut flying = BTreeMap::<u64, Vec<(usize, bool, Vec<u8>)>>::new();
    let mut times = Vec::new();
    for ms in (0..messages * TIC + 8000).step_by(4) {
        let now = Time::from_millis(ms);
        while let Some(arrivals) = flying.first_entry().filter(|first| *first.key() <= ms) {
            for (to, on_stream, bytes) in arrivals.remove() {
                let end = &mut ends[to];
                if on_stream { end.receive_stream(&bytes) } else { end.receive_datagram(now, &bytes) }
                    .unwrap();
                while let Some(message) = end.poll() {
                    assert_eq!(message.bytes()[..8], got[to].to_le_bytes(), "seed {seed}");
                    times.push(ms - got[to] * TIC);
                    got[to] += 1;
                }
            }
        }
        for (from, end) in ends.iter_mut().enumerate() {
            if ms % TIC == 0 && ms / TIC < messages {
                let mut message = (ms / TIC).to_le_bytes().to_vec();
                message.resize(if random.f64() < network.long { 1500 } else { 20 }, 0);
                if let Some(record) = end.send(now, Frame::Binary(message)).unwrap() {
                    stream_free[from] = stream_free[from].max(ms + 3 * random.u64(network.delay.clone()));
                    flying.entry(stream_free[from]).or_default().push((1 - from, true, record));
                }
            }
            while let Some(datagram) = end.next_datagram(now) {
                assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
                let is_lost = random.f64() < network.loss || ms % 60_000 < network.outage;
                for _ in 0..if is_lost { 0 } else { 1 + usize::from(random.f64() < network.doubling) } {
                    let arrival = ms + random.u64(network.delay.clone());
                    flying.entry(arrival).or_default().push((1 - from, false, datagram.clone()));
                }
            }
        }
    }
    assert_eq!((got, ends.map(|end| end.deadline())), ([messages; 2], [None; 2]), "seed {seed}");
    times.sort_unstable();
    times
}

#[test]
fn messages_come_once_and_in_order_whatever_befalls_the_datagrams() {
    let awful = Network { loss: 0.3, doubling: 0.2, delay: 10..400, long: 0.01, outage: 5000 };
    (0..20).for_each(|seed| _ = converse(&awful, 500, seed));
    // Both kinds of number wrap.
    converse(&awful, 70_000, 20);
}

#[test]
fn a_loss_costs_a_part_of_a_tic_and_not_a_round_trip() {
    let times =
        converse(&Network { loss: 0.05, doubling: 0.0, delay: 48..49, long: 0.0, outage: 0 }, 5000, 1);
    assert_eq!((times[times.len() / 2], times[times.len() * 99 / 100]), (48, 56));
}

#[test]
fn what_is_past_a_limit_ends_the_channel() {
    let empty = |number| Datagram { number, newest: 0, received: 0, messages: vec![] }.encode();
    let mut flooded = channel();
    let mut outcomes = (0..).map(|number| flooded.receive_datagram(Time::ZERO, &empty(number)));
    assert_eq!(outcomes.position(|outcome| outcome == Err(Fault::Flood)), Some(800));

    let mut unheard = channel();
    let mut outcomes = from_fn(|| Some(unheard.send(Time::ZERO, Frame::Binary(vec![1]))));
    assert_eq!(outcomes.position(|outcome| outcome == Err(Fault::Behind)), Some(MAX_UNCONFIRMED.into()));

    for datagram in [&[0; 7][..], &[0; 10], &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1], &[0; MAX_DATAGRAM_BYTES + 1]]
    {
        assert_eq!(channel().receive_datagram(Time::ZERO, datagram), Err(Fault::Datagram));
    }
    assert_eq!(channel().receive_stream(&[0, 0, 0, 1, 8, 0, 0]), Err(Fault::TooLong(2049, 2048)));
    let [first, second] = [[1, 0, 0, 0, 0, 0, 0], [1, 1, 0, 0, 0, 0, 0]];
    let (unknown_kind, not_text, far_ahead) =
        ([2, 0, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0, 255], [1, 0, 1, 0, 0, 0, 0]);
    for stream in [&unknown_kind[..], &not_text, &far_ahead, &[first; 2].concat(), &[second; 2].concat()] {
        assert_eq!(channel().receive_stream(stream), Err(Fault::Record), "{stream:?}");
    }
}
