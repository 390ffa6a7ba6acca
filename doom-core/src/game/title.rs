//! The title screen's loop of pages and demos.

use std::ffi::CStr;

use model::{SEATS, TIC_RATE};
use wad::demo::Demo;

use super::{Cmds, Game};
use crate::data::Data;
use crate::ffi::*;
use crate::platform::sound::S_StartMusic;
use crate::seat::Moment;

/// Where the loop stands.
#[derive(Clone, Copy, Default)]
pub struct Title {
    /// Pages at 0, 2 and 4; demos at 1, 3, 5 and 6.
    pub turn: u32,
    /// Tics that this turn has lasted.
    pub age: u32,
}

impl Title {
    pub const TURNS: u32 = 7;

    pub fn is_page(self) -> bool {
        matches!(self.turn, 0 | 2 | 4)
    }

    pub fn demo(self, data: &Data) -> Option<&Demo> {
        data.demos[self.turn as usize / 2].as_ref().filter(|_| !self.is_page())
    }

    /// Whether this page is the title picture, with its tune.
    fn is_cover(self) -> bool {
        self.turn == 0 || (self.turn == 4 && gamemode.get() == commercial)
    }

    pub fn page(self) -> &'static CStr {
        match self.turn {
            _ if self.is_cover() => c"TITLEPIC",
            4 if gamemode.get() != retail => c"HELP2",
            _ => c"CREDIT",
        }
    }

    fn page_tics(self) -> u32 {
        match (self.is_cover(), gamemode.get() == commercial) {
            (true, true) => 11 * TIC_RATE,
            (true, false) => 170,
            (false, _) => 200,
        }
    }
}

impl Game {
    pub(super) fn show_title(&mut self) {
        self.take_turn(0);
    }

    /// Starts a turn, or the first after it that the game data can show.
    fn take_turn(&mut self, turn: u32) {
        let has_fourth_demo = [exe_ultimate, exe_final].contains(&gameversion.get());
        let title = Title { turn: turn % (Title::TURNS - u32::from(!has_fourth_demo)), age: 0 };
        self.title = Some(title);
        let data = self.data;
        let demo = title.demo(data).and_then(|demo| {
            Some((
                demo,
                data.bundle.rules_of(&demo.game).ok()?,
                data.map_named(demo.game.map.as_ref()?).ok()?,
            ))
        });
        if let Some((demo, rules, map)) = demo {
            self.begin(&demo.game, rules, demo.seats, map);
        } else if title.is_page() {
            self.clear_world();
            if title.is_cover() {
                // The first game has a version of its tune for the OPL chip.
                S_StartMusic(if gamemode.get() == commercial { mus_dm2ttl } else { mus_introa });
            }
        } else {
            self.take_turn(title.turn + 1);
        }
    }

    pub(super) fn title_tic(&mut self, moment: &mut Moment) -> Cmds {
        let data = self.data;
        let cmds_of = |title: Title| title.demo(data)?.tics.get(title.age as usize).copied();
        if let Some(title) = self.title {
            let goes_on =
                if title.is_page() { title.age <= title.page_tics() } else { cmds_of(title).is_some() };
            if !goes_on {
                data.need_whole_game();
                self.take_turn(title.turn + 1);
                self.tend_seats(&Moment { is_new_level: true, ..Moment::default() });
                self.turn_to_world();
            }
        }
        let cmds = self.title.and_then(cmds_of);
        if let Some(title) = &mut self.title {
            title.age += 1;
        }
        cmds.map_or([None; SEATS], |cmds| self.world_tic(cmds, moment))
    }
}
