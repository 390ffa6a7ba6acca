//! The laws, for JPEG and layered frames and for brief replies.

use frame_codec::layered::{self, Held};
use model::{Outcome, Plate, Start, Step};
use wire::{Encoding, Frame, Request};

use super::monkey::{Monkey, rounds};
use super::{map_names, native, request};
use crate::support::freedoom2;

#[test]
fn they_are_the_same_bytes_on_a_used_instance_a_fresh_one_and_natively_and_change_no_state() {
    let (mut used, maps) = (freedoom2().instance().unwrap(), map_names(freedoom2()));
    for seed in rounds(6) {
        let mut monkey = Monkey::new(300 + seed, seed % 2 == 0);
        let mut start = Start::New(monkey.game(&maps));
        for round in 0..16 {
            let count = monkey.rng.usize(..30);
            let plain = request(start, &monkey.tics(count));
            let (screen, between, rng) = (monkey.screen(), monkey.between(), &mut monkey.rng);
            let step = Step { screen, between, look: rng.i16(..), brief: rng.bool(), ..plain.step.clone() };
            let quality = rng.u8(1..=100);
            let mut plate = |quality| Plate {
                look: rng.i16(..),
                wider: rng.u8(..=Plate::MOST_MARGIN),
                taller: rng.u8(..=Plate::MOST_MARGIN),
                scale: rng.u8(Plate::LEAST_SCALE..=100),
                quality,
            };
            let lossy = match round % 4 {
                0 => Request { quality: Some(quality), ..Request::new(step, Encoding::Jpeg) },
                1 => Request::new(
                    Step { plates: vec![Plate { quality, ..Plate::default() }], ..step },
                    Encoding::Layered,
                ),
                _ => Request::new(Step { plates: vec![plate(0), plate(quality)], ..step }, Encoding::Layered),
            };
            let reply = used.step(&lossy).unwrap();
            assert!(
                reply == freedoom2().instance().unwrap().step(&lossy).unwrap(),
                "seed {seed}, round {round}"
            );

            let mut engine = native();
            engine.step(&lossy.step, &mut |_| {}).unwrap();
            let frame = match lossy.frame {
                Encoding::Jpeg => Frame::Jpeg(frame_codec::jpeg::encode(engine.image(), quality)),
                _ => Frame::Layered(layered::encode(&engine.layers(), Held::default(), &|lump| {
                    engine.cutout(lump)
                })),
            };
            assert!(reply.frame == Some(frame), "seed {seed}, round {round}");

            let whole = Outcome { size: screen.size(), ..used.step(&plain).unwrap().outcome };
            start = Start::State(whole.state.clone());
            let brief = Outcome {
                state: Vec::new(),
                world_hash: 0,
                cmds: Vec::new(),
                happenings: Vec::new(),
                ..whole.clone()
            };
            assert_eq!(
                reply.outcome,
                if lossy.step.brief { brief } else { whole },
                "seed {seed}, round {round}"
            );
        }
    }
}
