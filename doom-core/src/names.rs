//! What programs call the kinds of things.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use crate::ffi::{NUMMOBJTYPES, Single};

/// In the order of `mobjtype_t`. A patch can change what a kind looks like, but not its name.
#[rustfmt::skip]
const THINGS: [&str; NUMMOBJTYPES] = [
    "player", "zombieman", "shotgun_guy", "arch_vile", "arch_vile_fire", "revenant", "revenant_missile",
    "smoke", "mancubus", "mancubus_fireball", "chaingunner", "imp", "demon", "spectre", "cacodemon",
    "baron", "baron_fireball", "hell_knight", "lost_soul", "spider_mastermind", "arachnotron", "cyberdemon",
    "pain_elemental", "ss_trooper", "commander_keen", "boss_brain", "boss_eye", "boss_target", "spawn_cube",
    "spawn_fire", "barrel", "imp_fireball", "cacodemon_fireball", "flying_rocket", "plasma_ball", "bfg_ball",
    "arachnotron_plasma", "puff", "blood", "teleport_fog", "item_fog", "teleport_destination", "bfg_flash",
    "green_armor", "blue_armor", "health_bonus", "armor_bonus", "blue_card", "red_card", "yellow_card",
    "yellow_skull", "red_skull", "blue_skull", "stimpack", "medikit", "soulsphere", "invulnerability",
    "berserk", "invisibility", "radiation_suit", "computer_map", "light_goggles", "megasphere", "clip",
    "bullet_box", "rocket", "rocket_box", "cell", "cell_pack", "shells", "shell_box", "backpack", "bfg",
    "chaingun", "chainsaw", "rocket_launcher", "plasma_rifle", "shotgun", "super_shotgun",
    "tall_techno_lamp", "short_techno_lamp", "floor_lamp", "tall_green_pillar", "short_green_pillar",
    "tall_red_pillar", "short_red_pillar", "skull_pillar", "heart_pillar", "evil_eye", "floating_skulls",
    "burnt_tree", "tall_blue_torch", "tall_green_torch", "tall_red_torch", "short_blue_torch",
    "short_green_torch", "short_red_torch", "stalagmite", "techno_column", "candle", "candelabra",
    "hanging_twitching_body", "hanging_body", "hanging_one_legged_body", "hanging_legs", "hanging_leg",
    "passable_hanging_body", "passable_hanging_legs", "passable_hanging_one_legged_body",
    "passable_hanging_leg", "passable_hanging_twitching_body", "dead_cacodemon", "dead_player",
    "dead_zombieman", "dead_demon", "dead_lost_soul", "dead_imp", "dead_shotgun_guy", "bloody_mess",
    "bloody_mess_2", "skewered_skulls", "pool_of_flesh", "skull_on_pole", "skull_pile", "impaled_body",
    "impaled_twitching_body", "large_tree", "burning_barrel", "hanging_gutted_body",
    "hanging_gutted_brainless_body", "hanging_torso_looking_down", "hanging_torso_open_skull",
    "hanging_torso_looking_up", "hanging_brainless_torso", "pool_of_blood", "small_pool_of_blood",
    "pool_of_brains",
];

/// Those that Boom and MBF add.
const ADDED: [&str; 8] =
    ["pusher", "puller", "dog", "beta_green_ball", "beta_red_ball", "sceptre", "bible", "music_changer"];
const LONGEST: usize = 32;

/// The names of all the kinds after vanilla's.
static LATER: Single<OnceCell<Vec<String>>> = Single(OnceCell::new());

/// A patch's new kind is called as its heading has it, unless that name is taken or has no letters.
pub fn learn(patch: &wad::dehacked::Later) {
    let mut taken = BTreeSet::from_iter(THINGS.into_iter().chain(ADDED).map(String::from));
    let new = (NUMMOBJTYPES + ADDED.len()..patch.counts.things as usize).map(|kind| {
        let heading = patch.thing_names.get(&(kind as u16)).map_or("", String::as_str).to_ascii_lowercase();
        let words =
            heading.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = String::from_iter(Vec::from_iter(words).join("_").chars().take(LONGEST));
        let is_good = !name.is_empty() && !name.starts_with("thing_") && taken.insert(name.clone());
        if is_good { name } else { format!("thing_{}", kind + 1) }
    });
    LATER.get_or_init(|| ADDED.into_iter().map(String::from).chain(new).collect());
}

fn later() -> &'static [String] {
    LATER.get().map_or(&[], Vec::as_slice)
}

pub fn thing_name(kind: i32) -> String {
    THINGS
        .get(kind as usize)
        .map_or_else(|| later()[kind as usize - NUMMOBJTYPES].clone(), |&name| name.to_owned())
}

pub fn thing_kind(name: &str) -> Option<i32> {
    let mut all = THINGS.into_iter().chain(later().iter().map(String::as_str));
    all.position(|known| known.eq_ignore_ascii_case(name)).map(|kind| kind as i32)
}
