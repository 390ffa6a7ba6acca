//! What belongs to a player, and not to any one game.

use serde::{Deserialize, Serialize};

use crate::{Error, SAVE_SLOTS};

/// What a player sets in the menus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Preferences {
    #[cfg_attr(feature = "schema", schemars(range(max = 9)))]
    pub mouse_sensitivity: u8,
    pub messages: bool,
    pub low_detail: bool,
    /// 10 is the usual, and 11 hides the status bar.
    #[cfg_attr(feature = "schema", schemars(range(min = 3, max = 11)))]
    pub view_size: u8,
    #[cfg_attr(feature = "schema", schemars(range(max = 15)))]
    pub sound_volume: u8,
    #[cfg_attr(feature = "schema", schemars(range(max = 15)))]
    pub music_volume: u8,
    #[cfg_attr(feature = "schema", schemars(range(max = 4)))]
    pub gamma: u8,
    /// The slot that a quick save goes to.
    #[cfg_attr(feature = "schema", schemars(range(max = SAVE_SLOTS - 1)))]
    pub quick_save: Option<u8>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            mouse_sensitivity: 5,
            messages: true,
            low_detail: false,
            view_size: 10,
            sound_volume: 8,
            music_volume: 8,
            gamma: 0,
            quick_save: None,
        }
    }
}

impl Preferences {
    /// Whether the menus could have set them.
    pub fn check(&self) -> Result<(), Error> {
        let ranges = [
            ("mouse_sensitivity", self.mouse_sensitivity, 0, 9),
            ("view_size", self.view_size, 3, 11),
            ("sound_volume", self.sound_volume, 0, 15),
            ("music_volume", self.music_volume, 0, 15),
            ("gamma", self.gamma, 0, 4),
            ("quick_save", self.quick_save.unwrap_or(0), 0, SAVE_SLOTS as u8 - 1),
        ];
        match ranges.into_iter().find(|&(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((name, value, least, most)) => Err(Error::Malformed(format!(
                "preferences: {name} is {value}, but it goes from {least} to {most}"
            ))),
            None => Ok(()),
        }
    }
}
