//! A demo's header, from vanilla's 13 bytes to MBF21's list of options.

use model::Setting::{self, *};
use model::{Complevel, Mode, NewGame, Options, Rules, SEATS};

use crate::{Error, refuse};

const VANILLA: u8 = 109;
/// Chocolate Doom's `-longtics`.
const VANILLA_LONG: u8 = 111;
const BOOM: u8 = 202;
const MBF: u8 = 203;
/// The last of PrBoom's own versions, and the only one with long turns.
const PRBOOM_LONG: u8 = 214;
const MBF21: u8 = 221;

const BOOM_SIGNATURE: &[u8; 6] = b"\x1dBoom\xe6";
const MBF_SIGNATURE: &[u8; 6] = b"\x1dMBF\xe6\0";
/// Boom's and MBF's options take this many bytes, however few they use.
const OPTION_BYTES: usize = 64;
/// Later headers leave room for this many players.
const PLAYER_BYTES: usize = 32;

/// One value among a header's options.
#[derive(Clone, Copy)]
enum Slot {
    /// Of so many bytes, the highest first.
    Set(Setting, usize),
    Respawn,
    Fast,
    NoMonsters,
    Unused,
}
use Slot::{Fast, NoMonsters, Respawn, Set, Unused};

#[rustfmt::skip]
const OF_BOOM: &[Slot] = &[
    Set(MonstersRemember, 1), Set(VariableFriction, 1), Set(WeaponRecoil, 1), Set(AllowPushers, 1), Unused,
    Set(PlayerBobbing, 1), Respawn, Fast, NoMonsters, Set(DemoInsurance, 1), Set(Rngseed, 4),
    // MBF's follow.
    Set(MonsterInfighting, 1), Set(PlayerHelpers, 1), Unused, Unused, Set(FriendDistance, 2),
];
#[rustfmt::skip]
const OF_MBF21: &[Slot] = &[
    Set(MonstersRemember, 1), Set(WeaponRecoil, 1), Set(PlayerBobbing, 1), Respawn, Fast, NoMonsters,
    Set(Rngseed, 4), Set(MonsterInfighting, 1), Set(PlayerHelpers, 1), Set(FriendDistance, 2),
];

/// After either list come a byte for each of these, and then for each of [`comps`].
fn habits() -> impl Iterator<Item = Slot> {
    Setting::ALL[MonsterBacking as usize..CompTelefrag as usize].iter().map(|&setting| Set(setting, 1))
}

fn comps(level: Complevel) -> Vec<Slot> {
    let last = if level == Complevel::Mbf21 { CompReservedlineflag } else { CompZerotags };
    Setting::ALL[CompTelefrag as usize..=last as usize].iter().map(|&setting| Set(setting, 1)).collect()
}

pub(super) struct Header {
    /// Without its map.
    pub(super) game: NewGame,
    pub(super) episode: u8,
    pub(super) map: u8,
    /// Bit `n` is set if seat `n` is taken.
    pub(super) seats: u8,
    pub(super) view: u8,
    pub(super) has_long_turns: bool,
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8], Error> {
    bytes.split_off(..count).ok_or_else(|| Error("the demo is cut short within its header".into()))
}

fn array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    take(bytes, N).map(|taken| std::array::from_fn(|at| taken[at]))
}

/// The rules that a demo is of. Another port's own version is played by those that the user has `asked` for.
fn rules_of(bytes: &[u8], asked: Option<Complevel>) -> Result<Complevel, Error> {
    let port = match bytes {
        [] => refuse!("the demo is empty"),
        [104..=VANILLA | VANILLA_LONG, ..] => return Ok(Complevel::Vanilla),
        [MBF21, ..] => return Ok(Complevel::Mbf21),
        [MBF, _, b'B', ..] => "LxDoom",
        [MBF, ..] => return Ok(Complevel::Mbf),
        [BOOM, _, _, _, _, _, _, 1..=u8::MAX, ..] => "Boom in its mode of compatibility",
        [BOOM, ..] => return Ok(Complevel::Boom),
        [200, ..] => "Boom 2.00",
        [201, ..] => "Boom 2.01",
        [210..=PRBOOM_LONG, ..] => "PrBoom or PrBoom+ under its own rules",
        [b'I' | b'P', b'W', b'A', b'D', ..] => refuse!("this is a WAD, not a demo"),
        [b'P', b'K', 3, 4, ..] => refuse!("this is a ZIP archive: unpack the demo first"),
        [b'F', b'O', b'R', b'M', ..] => refuse!("the demo was recorded with ZDoom or a port like it"),
        [0..=4, ..] => refuse!("the demo was recorded with DOOM 1.2 or older, whose rules differ"),
        [110, ..] => refuse!("the demo was recorded with TASDoom, whose rules differ"),
        [222..=224, ..] => refuse!("the demo was recorded under the rules of ID24, which edgedoom lacks"),
        [255, b'E', b'T', b'E', b'R', b'N', ..] => {
            refuse!("the demo was recorded with Eternity, whose rules differ")
        }
        [255, _, b'D', b'S', b'D', b'A', ..] => {
            refuse!("the demo is in dsda-doom's own format, which is not read")
        }
        [version, ..] => {
            refuse!("this is not a DOOM demo: its version is {version}, not 109, 202, 203 or 221")
        }
    };
    match asked.filter(|level| level.is_later()) {
        Some(level) => Ok(level),
        None => refuse!(
            "the demo was recorded with {port} (version {}), which edgedoom cannot follow exactly: to try it all \
            the same, give --complevel 9, 11 or 21",
            bytes[0]
        ),
    }
}

impl Header {
    /// Takes the header off the front of `bytes`.
    pub(super) fn read(bytes: &mut &[u8], asked: Option<Complevel>) -> Result<Self, Error> {
        let level = rules_of(bytes, asked)?;
        let [version] = array(bytes)?;
        let mut game = NewGame { complevel: Some(level), ..NewGame::default() };
        let (skill, episode, map, mode, view, taken);
        if level.is_later() {
            take(bytes, BOOM_SIGNATURE.len() + usize::from(version != MBF21))?;
            [skill, episode, map, mode, view] = array(bytes)?;
            read_options(bytes, version, &mut game)?;
            game.options.retain(|setting, _| setting.applies_to(level));
            let rules =
                game.rules(level, &Options::new()).map_err(|error| Error(format!("the demo's {error}")))?;
            game = game.under(&rules);
            taken = take(bytes, if version == 200 { SEATS } else { PLAYER_BYTES })?;
        } else {
            let (respawn, fast, nomonsters);
            [skill, episode, map, mode, respawn, fast, nomonsters, view] = array(bytes)?;
            (game.respawn, game.fast, game.nomonsters) = (respawn != 0, fast != 0, nomonsters != 0);
            taken = take(bytes, SEATS)?;
        }
        let taken = &taken[..SEATS];
        if skill > 4 {
            refuse!("the demo's skill is {}, not 1 to 5", u16::from(skill) + 1);
        }
        if taken.get(usize::from(view)).is_none_or(|&taken| taken == 0) {
            refuse!("the demo is seen by player {}, who is not in it", u16::from(view) + 1);
        }
        let Some(&mode) = Mode::ALL.get(usize::from(mode)) else {
            refuse!("the demo's deathmatch mode is {mode}, not 0 to 2")
        };
        let seats = (0..SEATS).filter(|&seat| taken[seat] != 0).fold(0u8, |mask, seat| mask | 1 << seat);
        let players = (u8::BITS - seats.leading_zeros()) as u8;
        let game = NewGame { skill: skill + 1, players, mode, ..game };
        let has_long_turns = matches!(version, VANILLA_LONG | PRBOOM_LONG | MBF21);
        Ok(Self { game, episode, map, seats, view, has_long_turns })
    }

    pub(super) fn write(&self, rules: &Rules) -> Vec<u8> {
        let Self { game, episode, map, view, .. } = self;
        let start = [game.skill - 1, *episode, *map, game.mode as u8];
        let taken =
            |count: usize| (0..count).map(|seat| u8::from(seat < SEATS && self.seats >> seat & 1 != 0));
        let mut bytes = match rules.complevel {
            Complevel::Boom => [&[BOOM][..], BOOM_SIGNATURE, &[0]].concat(),
            Complevel::Mbf => [&[MBF][..], MBF_SIGNATURE, &[0]].concat(),
            Complevel::Mbf21 => [&[MBF21][..], MBF_SIGNATURE].concat(),
            _ => {
                let switches = [game.respawn, game.fast, game.nomonsters].map(u8::from);
                return [VANILLA]
                    .into_iter()
                    .chain(start)
                    .chain(switches)
                    .chain([*view])
                    .chain(taken(SEATS))
                    .collect();
            }
        };
        bytes.extend(start.into_iter().chain([*view]));
        let bytes_of = |slot: Slot| match slot {
            Set(setting, size) if !setting.applies_to(rules.complevel) => vec![0; size],
            Set(setting, size) => rules.get(setting).to_be_bytes()[4 - size..].to_vec(),
            Respawn => vec![game.respawn.into()],
            Fast => vec![game.fast.into()],
            NoMonsters => vec![game.nomonsters.into()],
            Unused => vec![0],
        };
        let (comps, end) = (comps(rules.complevel), bytes.len() + OPTION_BYTES);
        if rules.complevel == Complevel::Mbf21 {
            bytes.extend(OF_MBF21.iter().copied().chain(habits()).flat_map(bytes_of));
            bytes.push(comps.len() as u8);
            bytes.extend(comps.into_iter().flat_map(bytes_of));
        } else {
            bytes.extend(OF_BOOM.iter().copied().chain(habits()).chain(comps).flat_map(bytes_of));
            bytes.resize(end, 0);
        }
        bytes.extend(taken(PLAYER_BYTES));
        bytes
    }
}

fn read_options(bytes: &mut &[u8], version: u8, game: &mut NewGame) -> Result<(), Error> {
    if version != MBF21 {
        let mut block = take(bytes, if version == 200 { 4 * OPTION_BYTES } else { OPTION_BYTES })?;
        return read_slots(
            &mut block,
            OF_BOOM.iter().copied().chain(habits()).chain(comps(Complevel::Mbf)),
            game,
        );
    }
    read_slots(bytes, OF_MBF21.iter().copied().chain(habits()), game)?;
    let ([count], comps) = (array(bytes)?, comps(Complevel::Mbf21));
    let Some(listed) = comps.get(..count.into()) else {
        refuse!("the demo has {count} options of compatibility, and MBF21 has only {}", comps.len())
    };
    // A demo from before the last two options plays as all did then.
    game.options.extend([(CompVoodooscroller, 1), (CompReservedlineflag, 0)]);
    read_slots(bytes, listed.iter().copied(), game)
}

fn read_slots(bytes: &mut &[u8], slots: impl Iterator<Item = Slot>, game: &mut NewGame) -> Result<(), Error> {
    for slot in slots {
        let size = if let Set(_, size) = slot { size } else { 1 };
        let value = take(bytes, size)?.iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
        match slot {
            Set(setting, _) if setting.most() == 1 => _ = game.options.insert(setting, value.min(1)),
            Set(setting, _) => _ = game.options.insert(setting, value),
            Respawn => game.respawn = value != 0,
            Fast => game.fast = value != 0,
            NoMonsters => game.nomonsters = value != 0,
            Unused => {}
        }
    }
    Ok(())
}
