//! What is fixed when a room is made.

use std::fmt;
use std::ops::RangeInclusive;

use model::{Complevel, Mode, NewGame, SEATS, Start, Step};
use serde::{Deserialize, Serialize};

use crate::{Entropy, Host, MAX_NAME_CHARS, text};

/// A room's address. It holds 80 random bits, so that knowing it is the invitation to a private room.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RoomId(String);

impl RoomId {
    const LENGTH: usize = 16;
    const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

    pub(crate) fn random(entropy: &Entropy) -> Self {
        let digit = |byte: &u8| char::from(Self::DIGITS[usize::from(byte % 32)]);
        Self(entropy[..Self::LENGTH].iter().map(digit).collect())
    }

    /// In either case of letters.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        (text.len() == Self::LENGTH && text.bytes().all(|c| Self::DIGITS.contains(&c))).then_some(Self(text))
    }
}

impl fmt::Display for RoomId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where players are: the continents by their usual two letters, or anywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    #[default]
    World,
    Af,
    As,
    Eu,
    Na,
    Oc,
    Sa,
}

impl Region {
    pub fn parse(name: &str) -> Result<Self, String> {
        serde_json::from_value(name.to_ascii_lowercase().into()).map_err(|error| format!("region: {error}"))
    }
}

/// A room's options, and the rules of its game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub name: String,
    /// Left out of the list and of quick matches.
    pub private: bool,
    pub seats: u8,
    pub mode: Mode,
    /// Empty for the one where a new game begins.
    pub map: String,
    pub skill: u8,
    pub nomonsters: bool,
    pub fast: bool,
    pub respawn: bool,
    pub frag_limit: u16,
    /// In minutes.
    pub time_limit: u16,
    /// The room draws one unless it is given.
    pub seed: Option<u8>,
    /// Strict lockstep: how long a tic waits for a late seat. 0 waits for nobody.
    pub lockstep_ms: u16,
    /// The send rate, both ways.
    pub tics_per_message: u8,
    /// The room alone holds the game, and sends each member their own frames.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refereed: bool,
    /// In place of the game data's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complevel: Option<Complevel>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            name: String::new(),
            private: false,
            seats: SEATS as u8,
            mode: Mode::Coop,
            map: String::new(),
            skill: 3,
            nomonsters: false,
            fast: false,
            respawn: false,
            frag_limit: 0,
            time_limit: 0,
            seed: None,
            lockstep_ms: 0,
            tics_per_message: 1,
            refereed: false,
            complevel: None,
        }
    }
}

impl Rules {
    /// Those of a room that a quick match makes.
    pub(crate) fn quick(mode: Mode) -> Self {
        let usual = Self { name: "Quick match".into(), mode, ..Self::default() };
        match mode {
            Mode::Coop => usual,
            _ => Self { nomonsters: true, frag_limit: 20, time_limit: 10, ..usual },
        }
    }

    /// Whether they are a quick match's, whatever their map and seed.
    pub(crate) fn is_quick(&self) -> bool {
        *self == Self { map: self.map.clone(), seed: self.seed, ..Self::quick(self.mode) }
    }

    /// Checks every field, and fills in those left open.
    pub(crate) fn settle(mut self, host: &Host, seed: u8) -> Result<Self, String> {
        within("seats", self.seats.into(), 2..=SEATS as u16)?;
        within("skill", self.skill.into(), 1..=5)?;
        within("frag_limit", self.frag_limit, 0..=999)?;
        within("time_limit", self.time_limit, 0..=999)?;
        within("lockstep_ms", self.lockstep_ms, 0..=5000)?;
        within("tics_per_message", self.tics_per_message.into(), 1..=7)?;
        let wanted = Some(self.map.trim()).filter(|map| !map.is_empty()).unwrap_or(&host.start_map);
        let map = host.maps.iter().find(|map| wanted.is_empty() || map.eq_ignore_ascii_case(wanted));
        self.map = map.ok_or_else(|| format!("this game has no map {wanted:?}"))?.clone();
        self.name = text::tidy(&self.name, MAX_NAME_CHARS);
        if self.name.is_empty() {
            self.name.clone_from(&self.map);
        }
        if !self.refereed {
            self.seed.get_or_insert(seed);
        }
        Ok(self)
    }

    /// The step that makes a room's first checkpoint: its game, with every seat free. A refereed room draws its
    /// seed here, and so tells it to nobody.
    pub fn first_step(&self, entropy: Entropy) -> Step {
        let game = NewGame {
            map: Some(self.map.clone()),
            skill: self.skill,
            players: 0,
            mode: self.mode,
            nomonsters: self.nomonsters,
            fast: self.fast,
            respawn: self.respawn,
            seed: self.seed.unwrap_or(entropy[0]),
            netgame: Some(true),
            frag_limit: self.frag_limit,
            time_limit: self.time_limit,
            complevel: self.complevel,
            ..NewGame::default()
        };
        Step { start: Start::New(game), ..Step::default() }
    }
}

fn within(field: &str, value: u16, range: RangeInclusive<u16>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{field} is {value}, but must be from {} to {}", range.start(), range.end()))
}

#[test]
fn a_rooms_complevel_reaches_its_game_and_is_told_only_if_it_was_given() {
    let rules: Rules = serde_json::from_str(r#"{"complevel": "mbf21"}"#).unwrap();
    let Start::New(game) = rules.first_step(Entropy::default()).start else { panic!("no new game") };
    assert_eq!(game.complevel, Some(Complevel::Mbf21));
    assert_eq!(serde_json::json!(rules)["complevel"], 21);
    assert_eq!(serde_json::json!(Rules::default()).get("complevel"), None);
}
