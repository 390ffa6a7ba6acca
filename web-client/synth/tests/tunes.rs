//! Small tunes on a bank of pure tones, whose pitch, timing and level can be read off the samples.

use synth::{Error, Player};

const RATE: usize = 44100;

/// Every instrument is a sine wave that starts and stops at once. Program 1 is an octave up, program 2
/// has a second layer, and each drum is fixed at the note of its key.
fn bank() -> Vec<u8> {
    let mut lump = b"#OPL_II#".to_vec();
    for index in 0..175u8 {
        let (flags, note) = if index < 128 { (4 * u8::from(index == 2), 0) } else { (1, index - 128 + 35) };
        lump.extend([flags, 0, 128, note]);
        for _layer in 0..2 {
            lump.extend([0x21, 0x00, 0x0f, 0, 0, 0x3f, 0, 0x21, 0xf0, 0x0f, 0, 0, 0, 0]);
            lump.extend(if index == 1 { 0i16 } else { -12 }.to_le_bytes());
        }
    }
    lump
}

/// A MIDI file with MUS's 140 ticks a second.
fn midi(tracks: &[&[u8]]) -> Vec<u8> {
    let mut file = b"MThd\0\0\0\x06\0\x01".to_vec();
    file.extend((tracks.len() as u16).to_be_bytes());
    file.extend([0, 70]);
    for track in tracks {
        file.extend(b"MTrk");
        file.extend((track.len() as u32 + 4).to_be_bytes());
        file.extend(*track);
        file.extend([0, 0xff, 0x2f, 0]);
    }
    file
}

fn mus(score: &[u8]) -> Vec<u8> {
    [b"MUS\x1a", &(score.len() as u16).to_le_bytes()[..], &[16, 0, 1, 0, 0, 0, 0, 0, 0, 0], score].concat()
}

fn play(tune: &[u8], looping: bool, from: f64, seconds: f64) -> Vec<[i16; 2]> {
    let bank = bank();
    let mut player = Player::new(&bank, tune, RATE as u32, looping).unwrap();
    player.seek((from * RATE as f64) as u64);
    let mut frames = vec![[0; 2]; (seconds * RATE as f64) as usize];
    let written = player.render(&mut frames);
    frames.truncate(written);
    frames
}

fn peak(frames: &[[i16; 2]], speaker: usize) -> i16 {
    frames.iter().map(|frame| frame[speaker].abs()).max().unwrap()
}

/// The MIDI note heard in the tenth of a second from `at`, or `None` for silence.
fn note(frames: &[[i16; 2]], at: f64) -> Option<f64> {
    let frames = &frames[(at * RATE as f64) as usize..][..RATE / 10];
    if peak(frames, 0) < 20 {
        return None;
    }
    let rises: Vec<_> = (1..frames.len()).filter(|&i| frames[i - 1][0] < 0 && frames[i][0] >= 0).collect();
    let hertz = (rises.len() - 1) as f64 * RATE as f64 / (rises[rises.len() - 1] - rises[0]) as f64;
    Some(((69.0 + 12.0 * (hertz / 440.0).log2()) * 10.0).round() / 10.0)
}

/// Half a second each of notes 69 and 72 and of silence.
fn two_notes() -> Vec<u8> {
    midi(&[&[0, 0x90, 69, 100, 70, 0x80, 69, 0, 0, 0x90, 72, 100, 70, 0x90, 72, 0, 70, 0xb0, 1, 0]])
}

#[test]
fn every_key_is_in_tune() {
    for key in 28..=105 {
        let frames = play(&midi(&[&[0, 0x90, key, 127, 70, 0x80, key, 0]]), false, 0.0, 0.2);
        assert_eq!(note(&frames, 0.05), Some(key.into()));
    }
}

#[test]
fn programs_bends_and_drums_set_the_pitch() {
    let heard = |track: &[u8]| note(&play(&midi(&[track, &[70, 0xb0, 1, 0]]), false, 0.0, 0.2), 0.05);
    assert_eq!(heard(&[0, 0xc0, 1, 0, 0x90, 60, 127]), Some(72.0));
    assert_eq!(heard(&[0, 0x90, 60, 127, 1, 0xe0, 0, 96]), Some(61.0));
    assert_eq!(heard(&[0, 0xe0, 0, 0, 0, 0x90, 60, 127]), Some(58.0));
    assert_eq!(heard(&[0, 0x99, 40, 127]), Some(52.0));
    assert_eq!(heard(&[0, 0x9f, 40, 127]), Some(40.0));
    assert_eq!(heard(&[0, 0x99, 34, 127, 0, 0x99, 82, 127]), None);
}

#[test]
fn a_tune_loops_or_ends() {
    let heard = |frames: &[_]| [0.1, 0.6, 1.1, 1.6, 2.1].map(|at| note(frames, at));
    let (a, c) = (Some(69.0), Some(72.0));
    assert_eq!(heard(&play(&two_notes(), true, 0.0, 2.5)), [a, c, None, a, c]);
    let once = play(&two_notes(), false, 0.0, 5.0);
    assert_eq!(heard(&once), [a, c, None, None, None]);
    assert_eq!(once.len(), RATE * 7 / 2);
}

#[test]
fn seeking_finds_the_note_that_is_held_there() {
    let heard = |looping, from| note(&play(&two_notes(), looping, from, 0.2), 0.0);
    assert_eq!(heard(true, 0.7), Some(72.0));
    assert_eq!(heard(true, 1500.2), Some(69.0));
    assert_eq!(heard(true, 1501.2), None);
    assert!(play(&two_notes(), false, 1500.2, 0.2).is_empty());
}

#[test]
fn a_change_of_tempo_governs_every_track() {
    let doubled = [70, 0xff, 0x51, 3, 0x03, 0xd0, 0x90];
    let tune = midi(&[&doubled, &[0x81, 12, 0x90, 69, 127, 70, 0x80, 69, 0]]);
    let frames = play(&tune, false, 0.0, 1.5);
    assert_eq!([0.64, 0.76, 0.89, 1.03].map(|at| note(&frames, at)), [None, Some(69.0), Some(69.0), None]);
}

#[test]
fn volume_and_pan_reach_held_notes() {
    let frames = play(
        &midi(&[&[0, 0x90, 69, 127, 14, 0xb0, 7, 40, 14, 0xb0, 10, 127, 14, 0xb0, 10, 0, 14, 0x80, 69, 0]]),
        false,
        0.0,
        0.4,
    );
    let peaks: Vec<_> =
        frames.chunks(RATE / 10).map(|part| [0, 1].map(|side| peak(&part[100..], side))).collect();
    let [loud, quiet] = [peaks[0][0], peaks[1][0]];
    // 26 steps of 0.75 dB.
    assert!((9..=10).contains(&(loud / quiet)), "{peaks:?}");
    assert_eq!(peaks, [[loud, loud], [quiet, quiet], [0, quiet], [quiet, 0]]);
}

#[test]
fn mus_sounds_the_same_as_midi() {
    let as_mus = mus(&[
        0x40,
        0,
        2,
        0x40,
        3,
        90,
        0x40,
        4,
        10,
        0x90,
        128 + 60,
        80,
        20, // program, volume, pan, note
        0xa0,
        192,
        0x81,
        2, // bend, and a wait of two bytes
        0x00,
        60,
        0x10,
        64,
        0x9f,
        128 + 40,
        127,
        9, // the velocity carries over; a drum
        0xb0,
        11,
        30,
        0x60, // all notes off
    ]);
    let as_midi = midi(&[&[
        0, 0xc0, 2, 0, 0xb0, 7, 90, 0, 0xb0, 10, 10, 0, 0x90, 60, 80, //
        20, 0xe0, 0, 96, //
        0x81, 2, 0x80, 60, 0, 0, 0x90, 64, 80, 0, 0x99, 40, 127, //
        9, 0xb0, 123, 0, 30, 0xb0, 1, 0,
    ]]);
    let frames = play(&as_mus, true, 0.0, 2.0);
    assert_eq!([0.02, 0.5].map(|at| note(&frames, at)), [Some(60.0), Some(61.0)]);
    assert!(frames == play(&as_midi, true, 0.0, 2.0));
}

#[test]
fn a_note_beyond_the_last_voice_takes_one_from_the_latest_channel() {
    // Channel 5 fills the chip in the right speaker, and channel 0 then plays in the left.
    let mut track = vec![0, 0xb5, 10, 127, 0, 0xb0, 10, 0];
    track.extend((40..58).flat_map(|key| [0, 0x95, key, 127]));
    track.extend([0, 0x90, 69, 127, 70, 0xb0, 1, 0]);
    assert_eq!(note(&play(&midi(&[&track]), false, 0.0, 0.2), 0.05), Some(69.0));
}

#[test]
fn what_is_not_music_is_refused() {
    let refusal = |bank: &[u8], tune: &[u8]| Player::new(bank, tune, 44100, true).err();
    assert_eq!(refusal(&bank()[..6000], &two_notes()), Some(Error::Instruments));
    assert_eq!(refusal(&bank(), b"OggS and so on"), Some(Error::Format));
    assert_eq!(refusal(&bank(), b"MUS\x1a\0\0\xff\0"), Some(Error::Format));
    assert_eq!(refusal(&bank(), b"MThd\0\0\0\x06\0\0\0\0\0\0"), Some(Error::Format));
    assert_eq!(refusal(&bank(), &midi(&[&[][..]; 257])), Some(Error::Tracks));
}

#[test]
fn a_score_that_takes_no_time_still_loops() {
    assert_eq!(play(&mus(&[0x60]), true, 0.0, 0.5).len(), RATE / 2);
}
