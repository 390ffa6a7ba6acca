//! The coded frame's fixed lists, on real pictures.

use frame_codec::{Decoder, FIXED_LISTS};
use model::{Cmd, NewGame, Screen, Start, Step, Tic};
use wire::{Encoding, Frame, Request};

use crate::support::freedoom2;

#[test]
fn a_client_that_holds_the_fixed_lists_gets_the_same_pictures_in_about_as_many_bytes() {
    let (mut instance, mut rng) = (freedoom2().instance().unwrap(), fastrand::Rng::with_seed(1));
    for [width, height] in [[84, 84], [320, 200], [640, 400], [1920, 1080]] {
        let (mut fixed_frames, mut bytes) = (0, [0, 0]);
        for map in 1..=32 {
            let cmd = Cmd { forward: 25, turn: rng.i16(-500..500), ..Cmd::default() };
            let step = Step {
                start: Start::New(NewGame { map: Some(format!("MAP{map:02}")), ..NewGame::default() }),
                tics: vec![Tic { cmds: [Some(cmd), None, None, None], repeat: 50, ..Tic::default() }],
                screen: Screen { width, height, ..Screen::default() },
                ..Step::default()
            };
            let mut frame = |encoding, held: &[u32]| {
                let request = Request { held: held.into(), ..Request::new(step.clone(), encoding) };
                instance.step(&request).unwrap().frame.unwrap()
            };
            let indexed = frame(Encoding::Indexed, &[]);
            for (held, bytes) in [&[][..], &[FIXED_LISTS]].into_iter().zip(&mut bytes) {
                let Frame::Coded(coded) = frame(Encoding::Coded, held) else { panic!("it is not coded") };
                assert!(
                    Decoder::default().decode(&coded).ok() == indexed.image(),
                    "MAP{map:02}, {width} wide"
                );
                assert!(coded[0] < 3 || !held.is_empty(), "format 3 was not asked for");
                fixed_frames += u32::from(coded[0] == 3);
                *bytes += coded.len();
            }
        }
        assert!(fixed_frames >= 24, "{width} wide: {fixed_frames} frames of 32");
        assert!(bytes[1] * 100 <= bytes[0] * 105, "{width} wide: {bytes:?}");
    }
}
