use frame_codec::{Decoder, Error, FIXED_LISTS, MAX_HELD, encode};
use model::{HEIGHT, Image, Screen, WIDTH};

#[derive(Clone)]
struct Frame {
    pixels: Box<[u8; WIDTH * HEIGHT]>,
    palette: [u8; 768],
}

impl Frame {
    fn random(seed: u64) -> Self {
        Self::with_rows_of(WIDTH, seed)
    }

    /// From flat to pure noise, by seed: runs both ways, near colours and far ones.
    fn with_rows_of(width: usize, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (up, left, spread) = (rng.u8(..), rng.u8(..), 255 >> rng.u8(..8));
        let mut pixels = Box::new([0; WIDTH * HEIGHT]);
        for at in 0..pixels.len() {
            let (above, before) = (pixels[at.saturating_sub(width)], pixels[at.saturating_sub(1)]);
            pixels[at] = match rng.u8(..) {
                _ if seed == 0 => rng.u8(..),
                roll if roll < up => above,
                _ if rng.u8(..) < left => before,
                _ => rng.u8(..=spread).wrapping_add(above),
            };
        }
        Self { pixels, palette: std::array::from_fn(|_| rng.u8(..)) }
    }

    fn encode(&self, held: &[u32]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let screen = Screen::default();
        encode(
            Image { size: screen.size(), pixels: &*self.pixels, palette: &self.palette },
            &screen,
            held,
            &mut bytes,
        );
        bytes
    }

    fn check(&self, decoder: &mut Decoder, bytes: &[u8]) {
        let picture = decoder.decode(bytes).unwrap();
        assert!(picture.pixels == *self.pixels && picture.palette == &self.palette);
    }
}

#[test]
fn any_picture_comes_back_as_it_was() {
    let (mut decoder, mut of_format) = (Decoder::default(), [0; 4]);
    let flat = [0, 255].map(|colour| Frame { pixels: Box::new([colour; _]), palette: [colour; _] });
    for frame in (0..60).map(Frame::random).chain(flat) {
        let bytes = frame.encode(&decoder.held());
        frame.check(&mut decoder, &bytes);
        assert!(decoder.held().len() <= MAX_HELD);
        of_format[usize::from(bytes[0])] += 1;
    }
    assert!(of_format[1] >= 10 && of_format[3] >= 10, "{of_format:?}");
}

#[test]
fn the_fixed_lists_are_used_only_if_they_are_held_and_suit_the_picture() {
    let shades = (1..).map(Frame::random).find(|frame| frame.encode(&[FIXED_LISTS])[0] == 3).unwrap();
    assert_eq!(shades.encode(&[1, 2, 3])[0], 1);
    let mut recoloured = shades.clone();
    recoloured.pixels.iter_mut().for_each(|pixel| *pixel = pixel.reverse_bits());
    assert_eq!(recoloured.encode(&[FIXED_LISTS]), recoloured.encode(&[]));
}

#[test]
fn only_the_parts_that_changed_are_sent_again() {
    let (mut frame, mut decoder) = (Frame::random(1), Decoder::default());
    let mut parts_sent = |frame: &Frame| {
        let bytes = frame.encode(&decoder.held());
        frame.check(&mut decoder, &bytes);
        bytes[1]
    };
    assert_eq!(parts_sent(&frame), 0b11_1111);
    assert_eq!(parts_sent(&frame), 0);
    for (x, part) in [(0, 1), (47, 1), (48, 2), (160, 3), (239, 4), (319, 5)] {
        frame.pixels[199 * WIDTH + x] ^= 1;
        assert_eq!(parts_sent(&frame), 1 << part);
    }
    frame.palette[767] ^= 1;
    assert_eq!(parts_sent(&frame), 1);
}

#[test]
fn a_late_reply_finds_the_parts_that_its_request_named() {
    let (frame, mut decoder) = (Frame::random(2), Decoder::default());
    frame.check(&mut decoder, &frame.encode(&[]));
    let late = frame.encode(&decoder.held());
    for other in (3..20).map(Frame::random) {
        other.check(&mut decoder, &other.encode(&[]));
    }
    frame.check(&mut decoder, &late);
    assert_eq!(Decoder::default().decode(&late).err(), Some(Error::NotHeld));
}

#[test]
fn damage_is_refused_or_decoded_and_never_panics() {
    let (frame, fixed) = (Frame::random(4), include_bytes!("format-3.frame"));
    [&frame.encode(&[])[..], fixed].into_iter().for_each(damage);
}

fn damage(bytes: &[u8]) {
    let mut decoder = Decoder::default();
    for length in [0, 1, 2, 25, 26, 500, 800, bytes.len() - 1] {
        assert_eq!(decoder.decode(&bytes[..length]).err(), Some(Error::Damaged), "{length} bytes");
    }
    assert_eq!(decoder.decode(&[bytes, &[0]].concat()).err(), Some(Error::Damaged));
    assert_eq!(decoder.decode(&[&[9], &bytes[1..]].concat()).err(), Some(Error::Format(9)));
    assert_eq!(decoder.held(), [FIXED_LISTS]);

    let mut rng = fastrand::Rng::with_seed(5);
    let refused = (0..100).filter(|_| {
        let mut bytes = bytes.to_vec();
        let from = rng.usize(1..bytes.len());
        rng.fill(&mut bytes[from..]);
        decoder.decode(&bytes).is_err()
    });
    assert!(refused.count() > 90);
}

#[test]
fn a_picture_of_any_size_comes_back_and_its_status_bar_is_sent_once() {
    let (rng, mut decoder) = (&mut fastrand::Rng::with_seed(6), Decoder::default());
    let mut of_format = [0; 4];
    for seed in 0..100 {
        let (width, height, aspect) =
            (rng.u32(64..500), rng.u32(40..128), [rng.u32(9..=24), rng.u32(9..=24)]);
        let (screen, frame) =
            (Screen { width, height, aspect, hud: rng.bool() }, Frame::with_rows_of(width as usize, seed));
        let pixels = &frame.pixels[..(width * height) as usize];
        let image = Image { size: screen.size(), pixels, palette: &frame.palette };
        let sent = [(); 2].map(|()| {
            let mut bytes = Vec::new();
            encode(image, &screen, &decoder.held(), &mut bytes);
            of_format[usize::from(bytes[0])] += 1;
            assert!(decoder.decode(&bytes) == Ok(image), "{screen:?}");
            bytes[1]
        });
        assert_eq!(sent[1], 0, "{screen:?}");
    }
    assert!(of_format[1] == 0 && of_format[2] >= 20 && of_format[3] >= 20, "{of_format:?}");
}

#[test]
fn a_damaged_layout_is_refused() {
    // The width, the height, the status bar's top, and two cuts.
    for (at, value) in [(26, 0u16), (26, 16_385), (26, 16_384), (28, 16_384), (30, 71), (32, 17), (38, 4096)]
    {
        let mut bytes = include_bytes!("format-2.frame").to_vec();
        bytes[at..at + 2].copy_from_slice(&value.to_le_bytes());
        assert_eq!(Decoder::default().decode(&bytes).err(), Some(Error::Damaged), "{value} at {at}");
    }
}

/// The pictures in the frozen frames. The page's frame-codec.test.js has the same formulas.
fn frozen_picture(format: u8, screen: &Screen) -> (Vec<u8>, [u8; 768]) {
    let shade = |x: u32, y: u32| match format {
        3 => 80 + (x / 3 + y / 2 + x * y % 3) % 24 + u32::from((x * y) % 53 == 1) * x,
        _ => ((x * x / 700) ^ (y * y / 300)) + u32::from((x * y) % 23 == 1) * x,
    };
    let pixels =
        (0..screen.width * screen.height).map(|at| shade(at % screen.width, at / screen.width) as u8);
    (pixels.collect(), std::array::from_fn(|at| (at / 3) as u8))
}

#[test]
fn each_format_stays_as_released() {
    let wide = Screen { width: 150, height: 70, aspect: [16, 9], hud: true };
    let frames: [(_, &[u32], &[u8]); 3] = [
        (&Screen::default(), &[], include_bytes!("format-1.frame")),
        (&wide, &[], include_bytes!("format-2.frame")),
        (&wide, &[FIXED_LISTS], include_bytes!("format-3.frame")),
    ];
    for (format, (screen, held, frozen)) in (1..).zip(frames) {
        let (pixels, palette) = frozen_picture(format, screen);
        let (image, mut bytes) =
            (Image { size: screen.size(), pixels: &pixels, palette: &palette }, Vec::new());
        encode(image, screen, held, &mut bytes);
        assert_eq!(frozen[0], format);
        assert!(Decoder::default().decode(frozen) == Ok(image) && bytes == frozen, "{screen:?}");
    }
}
