//! A game in play: the world, the seats, and the tic that moves both.

pub mod either;
mod flow;
mod placing;
mod roster;
pub mod script;
mod start;
mod title;

use model::{Cmd, Complevel, EffectKind, Error, Rules, SEATS, Step, Tic};

pub use title::Title;

use crate::data::Data;
use crate::ffi::*;
use crate::level::Map;
use crate::platform::fuel;
use crate::platform::journal::{self, EVERYONE, JOURNAL, Wish};
use crate::platform::sound::{self, LISTENERS, TUNE};
use crate::seat::{Moment, Seats, preferences};

pub type Cmds = [Option<Cmd>; SEATS];

/// The part of a game that Rust holds. The rest is in the engine's globals.
pub struct Game {
    pub data: &'static Data,
    /// `None` on the title's pages.
    pub map: Option<&'static Map>,
    /// `Some` from the title screen until a game is started.
    pub title: Option<Title>,
    /// Change them with [`Game::follow`].
    pub rules: Rules,
    pub frag_limit: u16,
    pub time_limit: u16,
    /// Tics since `new`, whether or not the world moved.
    pub clock: u32,
    /// `Some` if turns are rounded for a demo.
    pub take: Option<Take>,
    pub seats: Seats,
    /// It lasts until another level is loaded.
    pub script: Option<script::Running>,
}

/// How a recorded game began, and what has happened since that no demo can hold.
#[derive(Clone, Copy, Default)]
pub struct Take {
    pub episode: u8,
    pub map: u8,
    pub players: u8,
    pub seed: u8,
    pub cheated: bool,
    pub reseated: bool,
}

impl Game {
    pub fn new(data: &'static Data) -> Self {
        Self {
            data,
            map: None,
            title: None,
            rules: data.vanilla(),
            frag_limit: 0,
            time_limit: 0,
            clock: 0,
            take: None,
            seats: Seats::new(),
            script: None,
        }
    }

    /// Whether it is under its data's own version of vanilla.
    pub fn has_usual_rules(&self) -> bool {
        self.rules.complevel == self.data.vanilla().complevel
    }

    /// Whether the seat has an interface. At the title only the first has, whoever plays in the demo.
    pub fn is_taken(&self, seat: usize) -> bool {
        if self.title.is_some() { seat == 0 } else { playeringame[seat].get() != 0 }
    }

    /// The seat that a reply for `view` shows: that one, or else the first that is taken.
    fn seat_in(&self, view: usize) -> Option<usize> {
        std::iter::once(view).chain(0..SEATS).find(|&seat| self.is_taken(seat))
    }

    /// The player that a seat looks through.
    pub fn player_of(&self, seat: usize) -> usize {
        let Some(demo) = self.title.and_then(|title| title.demo(self.data)) else { return seat };
        std::iter::once(demo.view.into())
            .chain(0..SEATS)
            .find(|&player| seated().any(|it| it == player))
            .unwrap_or(0)
    }

    /// Gives the engine's interface variables to a seat.
    pub fn enter(&mut self, seat: usize) {
        consoleplayer.set(self.player_of(seat) as i32);
        self.seats.enter(seat);
    }

    /// Runs one tic. Events, joins and leaves apply only if it `is_first` of its entry.
    pub fn tic(&mut self, input: &Tic, is_first: bool) -> Result<Cmds, Error> {
        self.clock = self.clock.wrapping_add(1);
        JOURNAL.tic.set(self.clock);
        let first_sounds = JOURNAL.sounds.each_ref().map(|sounds| sounds.borrow().len());
        wipegamestate.set(gamestate.get());

        let mut moment = Moment::default();
        let cmds = journal::heard_by(EVERYONE, || -> Result<Cmds, Error> {
            if is_first {
                self.change_roster(input.leave, input.join)?;
            }
            let cmds = self.take_input(input, is_first);
            self.grant_wish();
            self.turn_to_world();
            if self.is_held_by_menu() {
                return Ok([None; SEATS]);
            }
            Ok(if self.title.is_some() {
                self.title_tic(&mut moment)
            } else {
                self.world_tic(cmds, &mut moment)
            })
        })?;
        self.tend_seats(&moment);
        // Players also join and leave while the level stands still.
        if let Some(script) = self.script.as_mut().filter(|_| netgame.get() != 0) {
            script.take_roll();
        }

        if gamestate.get() != wipegamestate.get() {
            journal::heard_by(EVERYONE, || journal::effect(EffectKind::Melt));
        }
        if paused.get() == 0 {
            TUNE.position.set(TUNE.position.get().wrapping_add(1));
        }
        journal::views().for_each(|view| self.set_volume(view, first_sounds[view]));
        match JOURNAL.fault.take() {
            Some(cause) => {
                Err(Error::Stuck(format!("the engine cannot go on at tic {}: {cause}", self.clock)))
            }
            None if fuel::is_gone() => Err(Error::Stuck(format!(
                "the engine cannot go on at tic {}: it is more work than the limit for one tic, as when things \
                 are heaped together or their frames loop without taking time",
                self.clock
            ))),
            None => Ok(cmds),
        }
    }

    /// Readies the world to move: the viewing seats hear it, and no seat's being entered shows in it.
    fn turn_to_world(&self) {
        consoleplayer.set(0);
        for view in journal::views() {
            LISTENERS[view].set(self.seat_in(view).map_or(0, |seat| self.player_of(seat)));
        }
    }

    /// Hands each seat its events, and collects the commands.
    fn take_input(&mut self, input: &Tic, is_first: bool) -> Cmds {
        let events = if is_first { &input.events[..] } else { &[] };
        std::array::from_fn(|seat| {
            if !self.is_taken(seat) {
                return None;
            }
            self.enter(seat);
            let own = events.iter().filter(|(from, _)| usize::from(*from) == seat).map(|(_, event)| event);
            let level = self.map.map_or(Text::new(c""), |map| map.lump);
            let response = journal::heard_by(1 << seat, || {
                self.seats.entered().respond(own, self.title.is_some(), self.clock, level)
            });
            let cmd = input.cmds[seat].unwrap_or(response.cmd);
            Some(match &mut self.take {
                Some(take) => {
                    take.cheated |= response.has_cheated;
                    let has_fine_turns = self.rules.complevel == Complevel::Mbf21;
                    self.seats.entered().keys.fit_for_demo(cmd, input.cmds[seat].is_none(), has_fine_turns)
                }
                None => cmd,
            })
        })
    }

    fn grant_wish(&mut self) {
        // A netgame's menus offer neither, but a forged state can have any menu open.
        match JOURNAL.wish.take().filter(|_| self.title.is_some() || netgame.get() == 0) {
            Some(Wish::NewGame { skill, episode, map }) => match self.data.map(episode, map) {
                Some(map) => self.start_from_menu(skill, map),
                // A deployment of a few maps starts on the first that it has of that episode.
                None => match self.data.maps.iter().find(|it| map == 1 && it.episode == episode) {
                    Some(map) => self.start_from_menu(skill, map),
                    None => ed_menu_tell_map_is_missing(),
                },
            },
            Some(Wish::Title) => self.show_title(),
            None => {}
        }
    }

    /// Alone, an open menu stops the world.
    fn is_held_by_menu(&self) -> bool {
        self.title.is_none() && netgame.get() == 0 && menuactive.get() != 0
    }

    /// Lets each seat's interface follow what the world did.
    fn tend_seats(&mut self, moment: &Moment) {
        for seat in 0..SEATS {
            if self.is_taken(seat) {
                self.enter(seat);
                self.seats.entered().follow(moment, self.title.is_none());
            }
        }
        for (player, spawned) in players.iter().zip(&JOURNAL.spawned) {
            player.message.set(None);
            spawned.set(None);
        }
    }

    /// Applies a view's volume to its sounds of this tic.
    fn set_volume(&mut self, view: usize, first_sound: usize) {
        let mut sounds = JOURNAL.sounds[view].borrow_mut();
        if sounds.len() > first_sound {
            self.enter_seat_in(view);
            sounds[first_sound..]
                .iter_mut()
                .for_each(|it| it.volume = sound::turned_down(it.volume, &sfxVolume));
        }
    }

    /// Gives the step's preferences to its seat. False if it has none, or the seat is free.
    pub fn give_preferences(&mut self, step: &Step) -> bool {
        let preferences = step.preferences.filter(|_| self.is_taken(step.view.into()));
        if let Some(preferences) = &preferences {
            self.enter(step.view.into());
            preferences::adopt(preferences);
        }
        preferences.is_some()
    }

    /// Enters the seat that the reply shows.
    pub fn enter_view(&mut self) {
        self.enter_seat_in(JOURNAL.view.get());
    }

    /// With nobody seated, that is a seat as new.
    fn enter_seat_in(&mut self, view: usize) {
        match self.seat_in(view) {
            Some(seat) => self.enter(seat),
            None => {
                self.enter(0);
                self.seats.reset_entered();
            }
        }
    }
}
