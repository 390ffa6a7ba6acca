//! MUS and MIDI lumps, and GENMIDI.

use synth::Player;

const GENMIDI_BYTES: usize = 8 + 175 * 36;
const RATE: u32 = 8000;

/// The input is the tune, and over and over the instruments as well.
pub fn run(input: &[u8]) -> bool {
    let genmidi: Vec<u8> = input.iter().copied().cycle().take(GENMIDI_BYTES).collect();
    let Ok(mut player) = Player::new(&genmidi, input, RATE, input.len().is_multiple_of(2)) else {
        return false;
    };
    // This runs every event through the driver, without the cost of synthesis.
    player.skip_to(player.length() - 1);
    assert_eq!(player.render(&mut [[0; 2]; 4]), 4);
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mus = b"MUS\x1a\x20\0\x10\0\x01\0\0\0\0\0\0\0\x40\0\x02\x40\x03\x5a\x40\x04\x0a\x90\xbc\x50\x14\
        \xa0\xc0\x81\x02\0\x3c\x10\x40\x9f\xa8\x7f\x09\xb0\x0b\x1e\x60";
    let midi = b"MThd\0\0\0\x06\0\x01\0\x02\0\x60MTrk\0\0\0\x0b\0\xff\x51\x03\x07\xa1\x20\0\xff\x2f\0\
        MTrk\0\0\0\x22\0\xc0\x05\0\xb0\x07\x64\0\x90\x3c\x64\x10\x40\x64\x10\xe0\0\x50\x10\x99\x28\x7f\
        \0\xf0\x01\xf7\x10\x80\x3c\0\0\xff\x2f\0";
    let riff = [b"RIFF\x60\0\0\0RMIDdata\x4b\0\0\0", &midi[..]].concat();
    vec![mus.into(), midi.into(), riff]
}
