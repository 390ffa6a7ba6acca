//! Which sounds and tunes can be played.

pub(crate) const SOUND_FAULT: &str = "sounds that are not in DOOM's format (such as WAV or Ogg) are ignored";
pub(crate) const MUSIC_FAULT: &str = "music that is neither MUS nor MIDI is ignored";

pub(crate) fn is_sound(data: &[u8]) -> bool {
    data.len() <= 8 || data.starts_with(&[3, 0])
}

pub(crate) fn is_music(data: &[u8]) -> bool {
    data.is_empty() || data.starts_with(b"MUS\x1a") || data.starts_with(b"MThd")
}
