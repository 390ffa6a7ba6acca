//! The frame codec: its decoder on any bytes, and its encoder on whatever picture that gives.

use std::sync::LazyLock;

use frame_codec::{Decoder, encode};
use model::{HEIGHT, Image, Screen, WIDTH};

/// The decoder has seen this frame, so an input can name parts of it as held.
static FIRST: LazyLock<Vec<u8>> = LazyLock::new(|| frame(|_, _| 0, &[]));

fn frame(colour: fn(usize, usize) -> usize, held: &[u32]) -> Vec<u8> {
    let pixels: [u8; WIDTH * HEIGHT] = std::array::from_fn(|at| colour(at % WIDTH, at / WIDTH) as u8);
    let mut bytes = Vec::new();
    let screen = Screen::default();
    encode(Image { size: screen.size(), pixels: &pixels, palette: &[7; 768] }, &screen, held, &mut bytes);
    bytes
}

fn decoder() -> Decoder {
    let mut decoder = Decoder::default();
    decoder.decode(&FIRST).unwrap();
    decoder
}

pub fn run(input: &[u8]) -> bool {
    let mut decoder =
        if input.get(1).is_some_and(|&sent| sent & 63 != 63) { decoder() } else { Decoder::default() };
    let held = decoder.held();
    let Ok(image) = decoder.decode(input) else {
        assert_eq!(decoder.held(), held);
        return false;
    };
    let (mut bytes, mut other) = (Vec::new(), Decoder::default());
    let screen = Screen { width: image.size.width, height: image.size.height, ..Screen::default() };
    encode(image, &screen, &other.held(), &mut bytes);
    assert!(other.decode(&bytes) == Ok(image));
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let held = decoder().held();
    vec![
        FIRST.clone(),
        include_bytes!("../../../edge-handler/frame-codec/tests/format-2.frame").to_vec(),
        include_bytes!("../../../edge-handler/frame-codec/tests/format-3.frame").to_vec(),
        frame(|x, y| if y < 6 { x * x * (y + 3) / 7 } else { 0 }, &held),
        frame(|x, y| x / 40 + y / 30 * 16, &held),
        frame(|x, y| if y > 190 { (x / 3) ^ y } else { 9 }, &[]),
    ]
}
