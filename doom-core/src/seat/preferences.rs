//! The entered seat's part that is its player's own, and goes with them from game to game.

use model::Preferences;

use crate::ffi::*;

pub fn read() -> Preferences {
    Preferences {
        mouse_sensitivity: mouseSensitivity.get() as u8,
        messages: showMessages.get() != 0,
        low_detail: detailLevel.get() != 0,
        view_size: screenblocks.get() as u8,
        sound_volume: sfxVolume.get() as u8,
        music_volume: musicVolume.get() as u8,
        gamma: usegamma.get() as u8,
        quick_save: quickSaveSlot.get().try_into().ok(),
    }
}

/// Nothing is left of the last player's menu. The preferences must have passed their check.
pub fn adopt(preferences: &Preferences) {
    ed_menu_variables.reset();
    ed_slot_variables.reset();
    mouseSensitivity.set(preferences.mouse_sensitivity.into());
    showMessages.set(preferences.messages.into());
    detailLevel.set(preferences.low_detail.into());
    screenblocks.set(preferences.view_size.into());
    sfxVolume.set(preferences.sound_volume.into());
    musicVolume.set(preferences.music_volume.into());
    usegamma.set(preferences.gamma.into());
    quickSaveSlot.set(preferences.quick_save.map_or(-1, i32::from));
}
