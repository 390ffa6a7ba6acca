//! What each key of UMAPINFO means, by revision 2.2 of its specification.

use model::Complevel;
use model::specials::{Action, Activation, Effect};

use super::syntax::Value::{Text, Word};
use super::syntax::{Setting, Value};
use crate::extensions::{BossAction, Ending, LevelInfo, MAX_BOSS_ACTIONS, MAX_EPISODES};
use crate::{GameMode, Place, dehacked, episode_and_map, later_engines, vanilla};

const MAX_NAME_LETTERS: usize = 80;
const MAX_STORY_LETTERS: usize = 4096;

/// Why a setting was skipped.
type Fault = &'static str;
const UNKNOWN: Fault = "keys that UMAPINFO does not have are ignored";
const UNUSABLE: Fault = "UMAPINFO's settings with a wrong or overlong value cannot be used";
pub(super) const NO_SUCH_MAP: Fault = "UMAPINFO names maps that this game cannot reach";
pub(super) const TOO_MANY: Fault = "a game can have at most 8 episodes, and a map 16 boss actions";
const BAD_ACTION: Fault = "as in dsda-doom, boss actions are ignored unless they have a known thing, a switch's or a walk's special, and a tag";

/// ZDoom's names for vanilla's things, in the engine's order.
const THINGS: &str = "DoomPlayer ZombieMan ShotgunGuy Archvile ArchvileFire Revenant RevenantTracer \
    RevenantTracerSmoke Fatso FatShot ChaingunGuy DoomImp Demon Spectre Cacodemon BaronOfHell BaronBall HellKnight \
    LostSoul SpiderMastermind Arachnotron Cyberdemon PainElemental WolfensteinSS CommanderKeen BossBrain BossEye \
    BossTarget SpawnShot SpawnFire ExplosiveBarrel DoomImpBall CacodemonBall Rocket PlasmaBall BFGBall \
    ArachnotronPlasma BulletPuff Blood TeleportFog ItemFog TeleportDest BFGExtra GreenArmor BlueArmor HealthBonus \
    ArmorBonus BlueCard RedCard YellowCard YellowSkull RedSkull BlueSkull Stimpack Medikit Soulsphere \
    InvulnerabilitySphere Berserk BlurSphere RadSuit Allmap Infrared Megasphere Clip ClipBox RocketAmmo RocketBox \
    Cell CellPack Shell ShellBox Backpack BFG9000 Chaingun Chainsaw RocketLauncher PlasmaRifle Shotgun SuperShotgun \
    TechLamp TechLamp2 Column TallGreenColumn ShortGreenColumn TallRedColumn ShortRedColumn SkullColumn HeartColumn \
    EvilEye FloatingSkull TorchTree BlueTorch GreenTorch RedTorch ShortBlueTorch ShortGreenTorch ShortRedTorch \
    Stalagtite TechPillar CandleStick Candelabra BloodyTwitch Meat2 Meat3 Meat4 Meat5 NonsolidMeat2 NonsolidMeat4 \
    NonsolidMeat3 NonsolidMeat5 NonsolidTwitch DeadCacodemon DeadMarine DeadZombieMan DeadDemon DeadLostSoul \
    DeadDoomImp DeadShotgunGuy GibbedMarine GibbedMarineExtra HeadsOnAStick Gibs HeadOnAStick HeadCandles DeadStick \
    LiveStick BigTree BurningBarrel HangNoGuts HangBNoBrain HangTLookingDown HangTSkull HangTLookingUp HangTNoBrain \
    ColonGibs SmallBloodPool BrainStem";

/// Boom's and MBF's, which follow them.
const LATER_THINGS: &str =
    "PointPusher PointPuller MBFHelperDog PlasmaBall1 PlasmaBall2 EvilSceptre UnholyBible MusicChanger";

/// A map's entry, with lumps as it names them.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) info: LevelInfo,
    pub(super) name: Option<String>,
    pub(super) author: Option<String>,
    /// Empty for none at all.
    pub(super) label: Option<String>,
    /// The latest rules that any of its boss actions needs.
    pub(super) needs: Option<Complevel>,
}

pub(super) struct MenuItem {
    pub(super) start: Place,
    pub(super) picture: String,
    pub(super) name: String,
    pub(super) key: u8,
}

/// A map's name, if this kind of game can have that map.
pub(super) fn place_of(name: &str, mode: GameMode) -> Option<Place> {
    let name = name.to_ascii_uppercase();
    // Other ports take MAP1 for MAP01.
    let name = if name.len() == 4 { name.replace("MAP", "MAP0") } else { name };
    episode_and_map(&name)
        .filter(|&place| vanilla::has_place(mode, place) && vanilla::map_name(mode, place) == name)
}

impl Entry {
    pub(super) fn set(
        &mut self,
        setting: &Setting,
        mode: GameMode,
        menu: &mut Vec<MenuItem>,
    ) -> Result<(), Fault> {
        let (info, values) = (&mut self.info, setting.values.as_slice());
        let is_clear = matches!(values, [Word(word)] if word == "clear");
        let text = |most: usize| match values {
            [Text(text)] if text.chars().count() <= most => Ok(text.clone()),
            _ => Err(UNUSABLE),
        };
        let lump = || text(8).map(|name| Some(name.to_ascii_uppercase()));
        let map = || place_of(&text(8)?, mode).ok_or(NO_SUCH_MAP).map(Some);
        let flag = || match values {
            [Word(word)] => word.parse::<bool>().map_err(|_| UNUSABLE),
            _ => Err(UNUSABLE),
        };
        let ending = |ending| flag().map(|is_set| Some(if is_set { ending } else { Ending::Never }));
        let story = || if is_clear { Ok(Some(String::new())) } else { lines(values).map(Some) };
        match setting.key.as_str() {
            "levelname" => self.name = Some(text(MAX_NAME_LETTERS)?),
            "label" => self.label = Some(if is_clear { String::new() } else { text(MAX_NAME_LETTERS)? }),
            // Only the page shows it, so nothing is lost with one that cannot be used.
            "author" => self.author = text(usize::MAX).ok(),
            "levelpic" => info.name_picture = lump()?,
            "exitpic" => info.exit_picture = lump()?,
            "enterpic" => info.enter_picture = lump()?,
            "skytexture" => info.sky = lump()?,
            "music" => info.tune = lump()?,
            "intermusic" => info.story_tune = lump()?,
            "interbackdrop" => info.story_picture = lump()?,
            "next" => info.next[0] = map()?,
            "nextsecret" => info.next[1] = map()?,
            "intertext" => info.stories[0] = story()?,
            "intertextsecret" => info.stories[1] = story()?,
            "partime" => match values {
                [Word(seconds)] => info.par_seconds = Some(seconds.parse().map_err(|_| UNUSABLE)?),
                _ => return Err(UNUSABLE),
            },
            "endgame" => info.ending = ending(Ending::Usual)?,
            "endbunny" => info.ending = ending(Ending::Bunny)?,
            "endcast" => info.ending = ending(Ending::Cast)?,
            "endpic" => (info.end_picture, info.ending) = (lump()?, Some(Ending::Picture)),
            "nointermission" => info.skips_intermission = flag()?,
            "episode" if is_clear => menu.clear(),
            "episode" if menu.len() == MAX_EPISODES => return Err(TOO_MANY),
            "episode" => menu.push(menu_item(info.place, values).ok_or(UNUSABLE)?),
            "bossaction" if is_clear => {
                (info.boss_actions, info.later_boss_actions) = (Some(Vec::new()), Some(Vec::new()));
            }
            "bossaction" => {
                let (action, origin) = boss_action(values).ok_or(BAD_ACTION)?;
                self.needs = self.needs.max(Some(origin));
                let for_vanilla = (!origin.is_later()).then_some(&mut info.boss_actions);
                for actions in for_vanilla.into_iter().chain([&mut info.later_boss_actions]) {
                    let actions = actions.get_or_insert_default();
                    if actions.len() == MAX_BOSS_ACTIONS {
                        return Err(TOO_MANY);
                    }
                    actions.push(action);
                }
            }
            _ => return Err(UNKNOWN),
        }
        Ok(())
    }
}

fn texts(values: &[Value]) -> Option<Vec<&str>> {
    values.iter().map(|value| if let Text(text) = value { Some(text.as_str()) } else { None }).collect()
}

fn lines(values: &[Value]) -> Result<String, Fault> {
    let story = texts(values).map(|lines| lines.join("\n"));
    story.filter(|story| story.chars().count() <= MAX_STORY_LETTERS).ok_or(UNUSABLE)
}

/// A picture, and then optionally a name and a key.
fn menu_item(start: Place, values: &[Value]) -> Option<MenuItem> {
    let texts = texts(values).filter(|texts| texts.len() <= 3)?;
    let [picture, name, key] = [0, 1, 2].map(|at| texts.get(at).copied().unwrap_or_default());
    let key = key.bytes().next().filter(u8::is_ascii_graphic).unwrap_or(0).to_ascii_lowercase();
    (picture.len() <= 8 && name.chars().count() <= MAX_NAME_LETTERS).then(|| MenuItem {
        start,
        picture: picture.to_ascii_uppercase(),
        name: name.into(),
        key,
    })
}

/// With the earliest rules that have its thing and its special.
fn boss_action(values: &[Value]) -> Option<(BossAction, Complevel)> {
    let [Word(thing) | Text(thing), Word(special), Word(tag)] = values else { return None };
    let name = thing.to_ascii_lowercase();
    let position = |names: &str| names.split(' ').position(|own| own.eq_ignore_ascii_case(&name));
    let thing = match name.strip_prefix("deh_actor_") {
        Some(number) => number.parse().ok().filter(|thing| (145..250).contains(thing))?,
        None => {
            position(THINGS).or(position(LATER_THINGS).map(|at| at + usize::from(dehacked::THINGS)))? as u16
        }
    };
    let (special, tag) = (special.parse().ok()?, tag.parse().ok()?);
    let origin = later_engines::of_line(special)?;
    let Action { by, lock, effect, .. } = Action::of(special)?;
    let is_exit = matches!(effect, Effect::Exit { .. });
    let needs_its_line = matches!(by, Activation::Push | Activation::Gun)
        || lock.is_some()
        || matches!(effect, Effect::Teleport { .. });
    let origin = if thing < dehacked::THINGS { origin } else { origin.max(Complevel::Mbf) };
    (!needs_its_line && (tag != 0 || is_exit)).then_some((BossAction { thing, special, tag }, origin))
}

#[test]
fn vanilla_has_the_boss_actions_that_need_no_line() {
    for special in (0..=77).chain(79..=84).chain(86..=141) {
        // Doors that are pushed or locked, lines that are shot, teleporters and scrollers.
        let needs_its_line = matches!(special, 0 | 1 | 24 | 26..=28 | 31..=34 | 39 | 46..=48 | 97 | 99 | 117 | 118 | 125 | 126 | 133..=137);
        for tag in [0, 1] {
            let is_exit = matches!(special, 11 | 51 | 52 | 124);
            let action = boss_action(&["fatso".into(), special.to_string(), tag.to_string()].map(Word));
            assert_eq!(action.is_some(), !needs_its_line && (tag != 0 || is_exit), "{special}, {tag}");
        }
    }
}

#[test]
fn every_thing_has_a_name() {
    assert_eq!(THINGS.split(' ').count(), usize::from(crate::dehacked::THINGS));
}
