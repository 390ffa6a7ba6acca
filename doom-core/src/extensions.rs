//! Gives the engine a game's own animations, switches, levels and episodes, while baking.

#![allow(unsafe_code)]

use wad::extensions::{self as limits, Ending, LevelInfo};
use wad::{Bundle, Episodes};

use crate::ffi::*;
use crate::platform::strings::{self, latin1};

const _: () = assert!(
    limits::MAX_TABLE_ENTRIES == ED_TABLE_ENTRIES
        && limits::MAX_BOSS_ACTIONS == ED_BOSS_ACTIONS
        && limits::MAX_EPISODES == ED_EPISODES
);

unsafe extern "C" {
    safe fn ed_clear_animations();
    fn ed_add_animation(is_texture: i32, first: i32, frames: i32, tics: i32);
    fn ed_set_switches(textures: *const [u16; 2], count: i32);
    fn ed_set_levels(levels: *const ed_level_t, count: i32);
    fn ed_add_episode(picture: Text, key: i32);
    fn ed_set_episode_start(at: i32, episode: i32, map: i32, is_first: i32);
}

/// Follows the engine's own start-up, whose tables it replaces.
pub fn apply(bundle: &Bundle) {
    let (extensions, Episodes { starts, first }) = (&bundle.extensions, bundle.episodes());
    let levels = Vec::from_iter(extensions.levels.iter().map(level)).leak();
    // SAFETY: the `wad` crate has kept every count and number within the engine's tables, and `levels` is never freed.
    unsafe {
        ed_set_levels(levels.as_ptr(), levels.len() as i32);
        if let Some(animations) = &extensions.animations {
            ed_clear_animations();
            for it in animations {
                ed_add_animation(it.is_texture.into(), it.first.into(), it.frames.into(), it.tics.into());
            }
        }
        if let Some(switches) = &extensions.switches {
            ed_set_switches(switches.as_ptr(), switches.len() as i32);
        }
        for it in extensions.episodes.iter().flatten() {
            ed_add_episode(strings::leak(it.picture.as_bytes()), it.key.into());
        }
        for (at, (episode, map)) in starts.into_iter().enumerate() {
            ed_set_episode_start(at as i32, episode.into(), map.into(), (at == first).into());
        }
    }
}

fn level(info: &LevelInfo) -> ed_level_t {
    let text = |text: &Option<String>| text.as_ref().map(|text| strings::leak(&latin1(text)));
    let next = info.next.map(Option::unwrap_or_default);
    let mut boss_actions = [[0; 3]; ED_BOSS_ACTIONS];
    for (slot, action) in boss_actions.iter_mut().zip(info.boss_actions.iter().flatten()) {
        *slot = [action.thing.into(), action.special.into(), action.tag.into()];
    }
    ed_level_t {
        episode: info.place.0.into(),
        map: info.place.1.into(),
        title: text(&info.title),
        name_picture: text(&info.name_picture),
        exit_picture: text(&info.exit_picture),
        enter_picture: text(&info.enter_picture),
        par_seconds: info.par_seconds.unwrap_or(0).into(),
        next_episodes: next.map(|(episode, _)| episode.into()),
        next_maps: next.map(|(_, map)| map.into()),
        following_map: info.following_map.unwrap_or(0).into(),
        stories: info.stories.each_ref().map(text),
        story_flat: text(&info.story_flat),
        story_picture: text(&info.story_picture),
        ending: match info.ending {
            None => ED_AS_VANILLA,
            Some(Ending::Never) => ED_NEVER_ENDS,
            Some(Ending::Usual) => ED_ENDS_AS_USUAL,
            Some(Ending::Picture) => ED_ENDS_ON_PICTURE,
            Some(Ending::Bunny) => ED_ENDS_ON_BUNNY,
            Some(Ending::Cast) => ED_ENDS_ON_CAST,
        },
        end_picture: text(&info.end_picture),
        skips_intermission: info.skips_intermission.into(),
        has_boss_actions: info.boss_actions.is_some().into(),
        boss_actions,
    }
}
