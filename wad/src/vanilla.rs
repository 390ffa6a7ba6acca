//! Names and numbers that are built into the engine, and that game data must be checked against.

use crate::{GameMode, Place, episode_and_map};

/// Each is a lump after `DS`.
pub(crate) const SOUNDS: &str = "pistol shotgn sgcock dshtgn dbopn dbcls dbload plasma bfg sawup sawidl sawful sawhit rlaunc rxplod \
    firsht firxpl pstart pstop doropn dorcls stnmov swtchn swtchx plpain dmpain popain vipain mnpain \
    pepain slop itemup wpnup oof telept posit1 posit2 posit3 bgsit1 bgsit2 sgtsit cacsit brssit cybsit \
    spisit bspsit kntsit vilsit mansit pesit sklatk sgtatk skepch vilatk claw skeswg pldeth pdiehi \
    podth1 podth2 podth3 bgdth1 bgdth2 sgtdth cacdth skldth brsdth cybdth spidth bspdth vildth kntdth \
    pedth skedth posact bgact dmact bspact bspwlk vilact noway barexp punch hoof metal chgun tink bdopn \
    bdcls itmbk flame flamst getpow bospit boscub bossit bospn bosdth manatk mandth sssit ssdth keenpn \
    keendt skeact skesit skeatk radio";

/// Tunes that play between maps. Each is a lump after `D_`.
pub(crate) const INTERLUDES: &str = "inter intro bunny victor introa read_m dm2ttl dm2int";

/// The tunes of MAP01 to MAP32.
const COMMERCIAL_TUNES: &str = "runnin stalks countd betwee doom the_da shawn ddtblu in_cit dead stlks2 theda2 doom2 ddtbl2 runni2 \
    dead2 stlks3 romero shawn2 messag count2 ddtbl3 ampie theda3 adrian messg2 romer2 tense shawn3 \
    openin evil ultima";

/// The fourth episode borrows the tunes of these maps.
const EPISODE_4_TUNES: &str = "e3m4 e3m2 e3m3 e1m5 e2m7 e2m4 e2m6 e2m5 e1m9";

/// The first and last flat of each animation. All that lie between them in the WAD belong to it.
pub(crate) const ANIMATED_FLATS: [[&str; 2]; 9] = [
    ["NUKAGE1", "NUKAGE3"],
    ["FWATER1", "FWATER4"],
    ["SWATER1", "SWATER4"],
    ["LAVA1", "LAVA4"],
    ["BLOOD1", "BLOOD3"],
    ["RROCK05", "RROCK08"],
    ["SLIME01", "SLIME04"],
    ["SLIME05", "SLIME08"],
    ["SLIME09", "SLIME12"],
];

/// Likewise, by their order in TEXTURE1 and TEXTURE2.
pub(crate) const ANIMATED_TEXTURES: [[&str; 2]; 13] = [
    ["BLODGR1", "BLODGR4"],
    ["SLADRIP1", "SLADRIP3"],
    ["BLODRIP1", "BLODRIP4"],
    ["FIREWALA", "FIREWALL"],
    ["GSTFONT1", "GSTFONT3"],
    ["FIRELAV3", "FIRELAVA"],
    ["FIREMAG1", "FIREMAG3"],
    ["FIREBLU1", "FIREBLU2"],
    ["ROCKRED1", "ROCKRED3"],
    ["BFALL1", "BFALL4"],
    ["SFALL1", "SFALL4"],
    ["WFALL1", "WFALL4"],
    ["DBRAIN1", "DBRAIN4"],
];

/// Flats that the engine asks for by name: the sky, the view's border, and those behind the story.
pub(crate) const NAMED_FLATS: &str = "F_SKY1 FLOOR7_2 GRNROCK FLOOR4_8 SFLR6_1 MFLR8_4 MFLR8_3 SLIME16 RROCK14 \
    RROCK07 RROCK17 RROCK13 RROCK19";

/// Whether a map can place this kind of thing when no patch has renumbered any.
pub(crate) fn is_thing(kind: i16) -> bool {
    matches!(kind, i16::MIN..=89 | 2001..=2008 | 2010..=2015 | 2018 | 2019 | 2022..=2026 | 2028 | 2035 | 2045..=2049 | 3001..=3006)
}

/// In the first game, vanilla stops placing things when it meets one of the sequel's monsters.
pub(crate) fn is_sequel_monster(kind: i16) -> bool {
    matches!(kind, 64..=69 | 71 | 84 | 88 | 89)
}

pub(crate) fn is_monster(kind: i16) -> bool {
    is_sequel_monster(kind) || matches!(kind, 7 | 9 | 16 | 58 | 72 | 3001..=3006)
}

/// The most episodes that a game can have, and the most maps in each. A state has seven bits for a map's number.
fn extent(mode: GameMode) -> Place {
    match mode {
        GameMode::Commercial => (1, 127),
        GameMode::Shareware => (1, 9),
        GameMode::Registered => (3, 99),
        GameMode::Retail => (9, 99),
    }
}

pub(crate) fn has_place(mode: GameMode, (episode, number): Place) -> bool {
    let (episodes, maps) = extent(mode);
    (1..=episodes).contains(&episode) && (1..=maps).contains(&number)
}

/// Whether vanilla has a name, a sky and a tune for a map that a game can have.
pub(crate) fn is_built_in(mode: GameMode, (episode, number): Place) -> bool {
    episode <= 4 && number <= if mode == GameMode::Commercial { 32 } else { 9 }
}

pub(crate) fn map_name(mode: GameMode, (episode, number): Place) -> String {
    if mode == GameMode::Commercial { format!("MAP{number:02}") } else { format!("E{episode}M{number}") }
}

/// The lump that shows a map's name in the intermission.
pub(crate) fn name_picture(mode: GameMode, (episode, number): Place) -> String {
    match mode {
        GameMode::Commercial => format!("CWILV{:02}", number - 1),
        _ => format!("WILV{}{}", episode - 1, number - 1),
    }
}

/// The maps that a game can have, in order.
pub(crate) fn map_names(mode: GameMode) -> Vec<String> {
    let (episodes, maps) = extent(mode);
    (1..=episodes).flat_map(|episode| (1..=maps).map(move |map| map_name(mode, (episode, map)))).collect()
}

/// What plays on one of [`map_names`], as its lump is named after `D_`. Later maps go round the tunes again.
pub(crate) fn tune(map: &str) -> Option<String> {
    let (episode, number) = episode_and_map(map)?;
    let pick =
        |tunes: &str| tunes.split(' ').cycle().nth(usize::from(number).checked_sub(1)?).map(String::from);
    match episode {
        _ if map.starts_with("MAP") => pick(COMMERCIAL_TUNES),
        4.. => pick(EPISODE_4_TUNES),
        _ => Some(format!("e{episode}m{}", number.checked_sub(1)? % 9 + 1)),
    }
}
