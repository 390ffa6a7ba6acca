//! Seeded random games and input, for the property tests here and in the root crate.

use fastrand::Rng;
use model::{
    Action, Between, Cmd, Complevel, Event, Mode, NewGame, Observe, Preferences, Rules, SEATS, Screen, Start,
    Step, Tic,
};

const PLAY: [Action; 12] = {
    use Action::*;
    [Forward, Forward, Back, TurnLeft, TurnRight, StrafeLeft, StrafeRight, Run, Fire, Fire, Use, NextWeapon]
};

const WORDS: [&str; 20] = [
    "iddqd",
    "idkfa",
    "idfa",
    "idclip",
    "idspispopd",
    "idbeholdv",
    "idbeholds",
    "idbeholda",
    "idbehold",
    "idchoppers",
    "idmypos",
    "iddt",
    "idmus",
    "idclev",
    "id",
    "f",
    "g",
    "m",
    "0",
    "y",
];

/// The seeds of a test: `usual` of them, or those that `EDGEDOOM_SEEDS` gives as `FIRST..END`.
pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    std::env::var("EDGEDOOM_SEEDS").map_or(0..usual, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    })
}

pub struct Monkey {
    pub rng: Rng,
    /// Whether it also works the menus, cheats and automap.
    pub meddles: bool,
    pub is_netgame: bool,
}

impl Monkey {
    pub fn new(seed: u64, meddles: bool) -> Self {
        Self { rng: Rng::with_seed(seed), meddles, is_netgame: false }
    }

    pub fn game(&mut self, maps: &[String]) -> NewGame {
        let rng = &mut self.rng;
        self.is_netgame = rng.u8(..3) == 0;
        let is_title = self.meddles && !self.is_netgame && rng.u8(..4) == 0;
        let game = NewGame {
            map: rng.choice(maps).filter(|_| !is_title).cloned(),
            skill: rng.u8(1..=5),
            players: if self.is_netgame { rng.u8(1..=4) } else { 1 },
            mode: if self.is_netgame { Mode::ALL[rng.usize(..3)] } else { Mode::Coop },
            nomonsters: rng.u8(..8) == 0,
            fast: rng.u8(..4) == 0,
            respawn: rng.u8(..4) == 0,
            seed: rng.u8(..),
            record: rng.u8(..4) == 0,
            netgame: Some(self.is_netgame),
            frag_limit: rng.u16(..3),
            time_limit: rng.u16(..2),
            ..NewGame::default()
        };
        // Three games in eight are under the later rules, with any options.
        let later = [Complevel::Boom, Complevel::Mbf, Complevel::Mbf21].get(usize::from(game.seed % 8));
        let Some(&level) = later.filter(|_| !is_title) else { return game };
        let mut rng = Rng::with_seed(rng.get_seed());
        let options =
            Rules::of(level).options().into_keys().map(|setting| (setting, rng.u32(..=setting.most())));
        NewGame { complevel: Some(level), options: options.collect(), ..game }
    }

    /// Input for one tic of the game last made.
    pub fn tic(&mut self) -> Tic {
        let mut tic = Tic::default();
        for seat in 0..if self.is_netgame { SEATS } else { 1 } {
            while self.rng.u8(..3) == 0 {
                tic.events.push((seat as u8, self.event()));
            }
            let rng = &mut self.rng;
            if rng.u8(..10) == 0 {
                let buttons = rng.u8(..) & if rng.u8(..40) == 0 { 0xff } else { 0x3f };
                tic.cmds[seat] =
                    Some(Cmd { forward: rng.i8(..), side: rng.i8(..), turn: rng.i16(..), buttons });
            }
        }
        if self.is_netgame && self.rng.u8(..60) == 0 {
            (tic.leave, tic.join) = (self.rng.u8(..16) & self.rng.u8(..16), self.rng.u8(..16));
        }
        tic
    }

    pub fn tics(&mut self, count: usize) -> Vec<Tic> {
        (0..count).map(|_| self.tic()).collect()
    }

    /// Anything that a request could ask of a game: mostly a few tics, for any seat, with any observation.
    pub fn step(&mut self, start: Start) -> Step {
        let most = if self.rng.u8(..20) == 0 { 40 } else { 6 };
        let count = self.rng.usize(..most);
        let tics = self.tics(count);
        let (screen, between) = (self.screen(), self.between());
        let rng = &mut self.rng;
        let [things, depth, labels, lines, world, preferences, rules, agent, explored, rolls_back] =
            [(); _].map(|()| rng.u8(..10) == 0);
        Step {
            start,
            tics,
            state_at: rolls_back.then(|| rng.u32(..=count as u32)),
            view: if self.is_netgame { rng.u8(..SEATS as u8) } else { 0 },
            draw: true,
            observe: Observe {
                things,
                depth,
                labels,
                lines,
                world,
                preferences,
                rules,
                agent,
                explored,
                kinds: depth,
                automap: lines,
            },
            screen,
            between,
            look: if rolls_back { rng.i16(..) } else { 0 },
            preferences: preferences
                .then(|| Preferences { view_size: rng.u8(3..=11), ..Preferences::default() }),
            ..Step::default()
        }
    }

    /// The usual one for one in three. The rest are of any shape, and mostly small.
    pub fn screen(&mut self) -> Screen {
        let rng = &mut self.rng;
        let (width, height) = match rng.u8(..30) {
            0..10 => return Screen::default(),
            10..12 => (320, 200),
            12 => (rng.u32(64..1400), rng.u32(40..800)),
            13 => [(rng.u32(64..=16_384), 40), (64, rng.u32(40..=16_384))][rng.usize(..2)],
            _ => (rng.u32(64..400), rng.u32(40..260)),
        };
        let aspect = if rng.u8(..4) == 0 { [4, 3] } else { [rng.u32(9..=24), rng.u32(9..=24)] };
        Screen { width, height, aspect, hud: rng.u8(..4) != 0 }
    }

    pub fn between(&mut self) -> Between {
        Between::new([1.0, 1.0, 0.0, self.rng.f64(), self.rng.f64()][self.rng.usize(..5)]).unwrap()
    }

    fn event(&mut self) -> Event {
        let rng = &mut self.rng;
        let (playing, any) = (PLAY[rng.usize(..PLAY.len())], Action::ALL[rng.usize(..Action::ALL.len())]);
        match rng.u8(..if self.meddles { 16 } else { 8 }) {
            0..3 => Event::Down(playing),
            3..6 => Event::Up(playing),
            6 => Event::Mouse(rng.i16(-200..200), rng.i16(-3..3)),
            7 => Event::Stick(rng.i8(-100..=100), rng.i8(-100..=100)),
            8..10 => Event::Down(any),
            10 if rng.bool() => Event::Click(rng.i16(-20..340), rng.i16(-20..220)),
            10 => Event::Up(any),
            11 => Event::Down([Action::Confirm, Action::Automap, Action::Menu][rng.usize(..3)]),
            12..14 => Event::Text(
                WORDS[rng.usize(..WORDS.len())].to_owned() + &rng.u8(..50).to_string()[..rng.usize(..2)],
            ),
            14 => Event::Text((0..rng.usize(..4)).map(|_| rng.char('\0'..'\u{180}')).collect()),
            _ => Event::Slot(rng.u8(..6), (0..rng.usize(..30)).map(|_| rng.char(' '..'\u{90}')).collect()),
        }
    }
}
