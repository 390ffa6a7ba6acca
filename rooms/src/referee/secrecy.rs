//! What may pass between a member and the game of a refereed room. All that is not named here stays behind.

use model::{EffectKind, Event, Observation, Outcome, Plate, Player, Sound};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::protocol::Key;

/// The automap's letters, and the answers to a menu's questions. They spell no cheat.
const LETTERS: &str = "fgmc0yn";

/// How far a plate may look aside: a quarter circle, so that nobody has eyes in the back of their head.
const MOST_LOOK: i16 = 1 << 14;

/// A spectator cannot turn, and so sees only what the player does. The engine holds a player who cannot to the same.
pub fn by_turning(plates: Vec<Plate>, is_seated: bool) -> Vec<Plate> {
    match is_seated {
        true => {
            plates.into_iter().map(|it| Plate { look: it.look.clamp(-MOST_LOOK, MOST_LOOK), ..it }).collect()
        }
        false => plates.into_iter().take(1).map(Plate::plain).collect(),
    }
}

pub fn harmless(key: Key) -> Option<Event> {
    Some(match key {
        Key::Down(action) => Event::Down(action),
        Key::Up(action) => Event::Up(action),
        Key::Click(x, y) => Event::Click(x, y),
        Key::Text(text) if text.len() == 1 && LETTERS.contains(&text.to_ascii_lowercase()) => {
            Event::Text(text)
        }
        Key::Text(_) => return None,
    })
}

/// What the player in `seat` sees and hears of the last `tics` of a step.
pub fn known_to(seat: u8, mut all: Outcome, tics: u32, secret: u64) -> Outcome {
    for (other, player) in (0..).zip(&mut all.players) {
        if let Some(player) = player.as_mut().filter(|_| other != seat) {
            *player = Player { kills: player.kills, frags: player.frags, ..Player::default() };
        }
    }
    let is_recent = |tic: u32| all.tic.wrapping_sub(tic) < tics;
    // A source's own number would tell which player, monster or door it is.
    let disguise = |sound: Sound| match sound.source {
        0 => sound,
        source => {
            Sound { source: xxh3_64_with_seed(&source.to_le_bytes(), secret) as u32 >> 11 | 1, ..sound }
        }
    };
    all.effects.retain(|it| is_recent(it.tic) && matches!(it.kind, EffectKind::Melt | EffectKind::Quit));
    Outcome {
        tic: all.tic,
        phase: all.phase,
        map: all.map,
        level: all.level,
        players: all.players,
        interface: all.interface,
        music: all.music,
        sounds: all.sounds.into_iter().filter(|sound| is_recent(sound.tic)).map(disguise).collect(),
        effects: all.effects,
        observation: Observation { preferences: all.observation.preferences, ..Observation::default() },
        size: all.size,
        ..Outcome::default()
    }
}
