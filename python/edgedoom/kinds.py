"""The table of the `kinds` buffer."""

_SURFACES = "nothing", "wall", "floor", "ceiling", "sky", "weapon"
_FIRST_THING = 16
_THINGS = (
    "player", "zombieman", "shotgun_guy", "arch_vile", "arch_vile_fire", "revenant", "revenant_missile",
    "smoke", "mancubus", "mancubus_fireball", "chaingunner", "imp", "demon", "spectre", "cacodemon", "baron",
    "baron_fireball", "hell_knight", "lost_soul", "spider_mastermind", "arachnotron", "cyberdemon",
    "pain_elemental", "ss_trooper", "commander_keen", "boss_brain", "boss_eye", "boss_target", "spawn_cube",
    "spawn_fire", "barrel", "imp_fireball", "cacodemon_fireball", "flying_rocket", "plasma_ball", "bfg_ball",
    "arachnotron_plasma", "puff", "blood", "teleport_fog", "item_fog", "teleport_destination", "bfg_flash",
    "green_armor", "blue_armor", "health_bonus", "armor_bonus", "blue_card", "red_card", "yellow_card",
    "yellow_skull", "red_skull", "blue_skull", "stimpack", "medikit", "soulsphere", "invulnerability",
    "berserk", "invisibility", "radiation_suit", "computer_map", "light_goggles", "megasphere", "clip",
    "bullet_box", "rocket", "rocket_box", "cell", "cell_pack", "shells", "shell_box", "backpack", "bfg",
    "chaingun", "chainsaw", "rocket_launcher", "plasma_rifle", "shotgun", "super_shotgun", "tall_techno_lamp",
    "short_techno_lamp", "floor_lamp", "tall_green_pillar", "short_green_pillar", "tall_red_pillar",
    "short_red_pillar", "skull_pillar", "heart_pillar", "evil_eye", "floating_skulls", "burnt_tree",
    "tall_blue_torch", "tall_green_torch", "tall_red_torch", "short_blue_torch", "short_green_torch",
    "short_red_torch", "stalagmite", "techno_column", "candle", "candelabra", "hanging_twitching_body",
    "hanging_body", "hanging_one_legged_body", "hanging_legs", "hanging_leg", "passable_hanging_body",
    "passable_hanging_legs", "passable_hanging_one_legged_body", "passable_hanging_leg",
    "passable_hanging_twitching_body", "dead_cacodemon", "dead_player", "dead_zombieman", "dead_demon",
    "dead_lost_soul", "dead_imp", "dead_shotgun_guy", "bloody_mess", "bloody_mess_2", "skewered_skulls",
    "pool_of_flesh", "skull_on_pole", "skull_pile", "impaled_body", "impaled_twitching_body", "large_tree",
    "burning_barrel", "hanging_gutted_body", "hanging_gutted_brainless_body", "hanging_torso_looking_down",
    "hanging_torso_open_skull", "hanging_torso_looking_up", "hanging_brainless_torso", "pool_of_blood",
    "small_pool_of_blood", "pool_of_brains", "pusher", "puller", "dog", "beta_green_ball", "beta_red_ball",
    "sceptre", "bible", "music_changer",
)  # fmt: skip

KINDS = dict(enumerate(_SURFACES)) | dict(enumerate(_THINGS, _FIRST_THING))
"""What each value means. The kinds that a patch adds follow these, in its order."""
