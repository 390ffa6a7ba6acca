//! Which sounds and tunes can be played. None is decoded here: a client gets the lump as it is.

pub(crate) const SOUND_FAULT: &str = "sounds are ignored unless they are DOOM's own, WAV, Ogg, FLAC or MP3";
pub(crate) const MUSIC_FAULT: &str = "music is ignored unless it is MUS, MIDI, WAV, Ogg, FLAC or MP3";

/// A lump is served in one reply, and a browser decodes it whole.
const MAX_RECORDING_BYTES: usize = 32 << 20;

pub(crate) fn is_sound(data: &[u8]) -> bool {
    data.len() <= 8 || data.starts_with(&[3, 0]) || is_recording(data)
}

pub(crate) fn is_music(data: &[u8]) -> bool {
    data.is_empty() || data.starts_with(b"MUS\x1a") || data.starts_with(b"MThd") || is_recording(data)
}

pub(crate) fn is_too_long(data: &[u8]) -> bool {
    has_signature(data) && data.len() > MAX_RECORDING_BYTES
}

fn is_recording(data: &[u8]) -> bool {
    has_signature(data) && !is_too_long(data)
}

/// Whether it starts as one of the formats that browsers decode.
fn has_signature(data: &[u8]) -> bool {
    let is_wav = data.starts_with(b"RIFF") && data.get(8..12) == Some(b"WAVE");
    // An MP3 with no tag starts with a frame: eleven bits set, a version, and layer III.
    let is_mp3_frame = matches!(data, [0xff, second, ..] if second & 0xe6 == 0xe2);
    let is_signed = [&b"OggS"[..], b"fLaC", b"ID3"].iter().any(|signature| data.starts_with(signature));
    is_wav || is_mp3_frame || is_signed
}
