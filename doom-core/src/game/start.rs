//! Starting a game.

use model::{EffectKind, Error, Mode, NewGame, Rules, SEATS};

use super::script::Running;
use super::{Game, Take, placing};
use crate::ffi::*;
use crate::level::Map;
use crate::pace::derive_rules;
use crate::platform::sound::TUNE;
use crate::platform::{journal, strings};
use crate::seam;
use crate::seat::Moment;

/// Doom II changes its sky only with a new game, but for the second Final Doom and the later rules.
pub fn choose_sky(map: &Map) {
    let number = match (gamemode.get() == commercial, gamemap.get()) {
        (true, ..12) => 1,
        (true, ..21) => 2,
        (true, _) => 3,
        (false, _) => gameepisode.get(),
    };
    let name = [c"SKY1", c"SKY2", c"SKY3", c"SKY4"].get(number as usize - 1).copied();
    skytexture.set(map.sky.unwrap_or_else(|| R_TextureNumForName(strings::patched(name.unwrap_or(c"SKY1")))));
}

fn check(rules: &NewGame) -> Result<(), String> {
    let is_netgame = rules.netgame.unwrap_or(rules.players > 1);
    if !(1..=5).contains(&rules.skill) {
        Err(format!("skill is {}, but goes from 1 to 5", rules.skill))
    } else if usize::from(rules.players) > SEATS || (rules.players == 0 && !is_netgame) {
        Err(format!("players is {}, but goes from 1 to {SEATS} (or from 0, in a netgame)", rules.players))
    } else if rules.players > 1 && !is_netgame {
        Err(format!("netgame cannot be false with {} players", rules.players))
    } else if rules.map.is_none() && is_netgame {
        Err("a netgame needs a map: the title screen has one seat".into())
    } else {
        Ok(())
    }
}

impl Game {
    /// Answers a request's `new`.
    pub fn start(&mut self, rules: &NewGame) -> Result<(), Error> {
        check(rules).map_err(Error::Malformed)?;
        placing::check(rules)?;
        let map = rules.map.as_deref().map(|name| self.data.map_named(name)).transpose()?;
        let followed = self.data.bundle.rules_of(rules)?;
        let usual = || self.data.bundle.rules_of(&NewGame { seed: rules.seed, ..NewGame::default() });
        if map.is_none() && followed != usual()? {
            let cause =
                "complevel and options need a map: from the title screen, games have the data's own rules";
            return Err(Error::Malformed(cause.into()));
        }
        self.seats.vacate();
        self.clock = 0;
        self.take = rules.record.then(Take::default);
        TUNE.number.set(0);
        match map {
            Some(map) => {
                self.title = None;
                self.begin(rules, followed, (1 << rules.players) - 1, map);
                placing::place(rules)?;
                self.script = rules.script.as_ref().map(|it| Running::begin(it, rules.seed)).transpose()?;
            }
            None => self.show_title(),
        }
        self.tend_seats(&Moment { is_new_level: true, ..Moment::default() });
        Ok(())
    }

    /// The seat keeps its options and held keys, and a game that is under way passes on its rules.
    pub(super) fn start_from_menu(&mut self, skill: i32, map: &'static Map) {
        let usual = self.title.take().and_then(|_| self.data.bundle.rules_of(&NewGame::default()).ok());
        self.begin(
            &NewGame { skill: skill as u8 + 1, ..NewGame::default() },
            usual.unwrap_or(self.rules),
            1,
            map,
        );
        self.tend_seats(&Moment { is_new_level: true, ..Moment::default() });
        journal::effect(EffectKind::NewGame);
    }

    /// Replaces the world. `seats` has a bit for each player.
    pub(super) fn begin(&mut self, rules: &NewGame, followed: Rules, seats: u8, map: &'static Map) {
        self.clear_world();
        self.follow(followed);
        consoleplayer.set(0);
        gameskill.set(i32::from(rules.skill) - 1);
        netgame.set(rules.netgame.unwrap_or(seats > 1).into());
        deathmatch.set(rules.mode as i32);
        nomonsters.set(rules.nomonsters.into());
        fastparm.set(rules.fast.into());
        respawnparm.set(rules.respawn.into());
        derive_rules(&self.data.pace);
        self.frag_limit = if rules.mode == Mode::Coop { 0 } else { rules.frag_limit };
        self.time_limit = if netgame.get() == 0 { 0 } else { rules.time_limit };
        // The later rules have it in their own seed.
        let seed = if followed.complevel.is_later() { 0 } else { rules.seed };
        prndindex.set(seed.into());
        for (seat, player) in players.iter().enumerate().filter(|(seat, _)| seats >> seat & 1 != 0) {
            playeringame[seat].set(1);
            player.playerstate.set(PST_REBORN);
        }
        if let Some(take) = &mut self.take {
            let (episode, map, count) = (map.episode as u8, map.number as u8, seats.count_ones() as u8);
            *take = Take { episode, map, players: count, seed, ..Take::default() };
        }
        gameepisode.set(map.episode);
        gamemap.set(map.number);
        choose_sky(map);
        self.load_level(map);
    }

    /// Puts rules in force, for a world that has just been cleared.
    pub fn follow(&mut self, rules: Rules) {
        self.rules = rules;
        gameversion.set(self.data.version_under(rules));
        seam::choose(rules);
    }

    /// Leaves nothing of the game before: vanilla starts each as if the program had just started.
    pub fn clear_world(&mut self) {
        for variable in [
            &gametic,
            &gameaction,
            &gameskill,
            &netgame,
            &deathmatch,
            &nomonsters,
            &fastparm,
            &respawnparm,
            &paused,
            &secretexit,
            &rndindex,
            &prndindex,
            &ed_brain_skips,
            &onground,
            &attackrange,
        ] {
            variable.set(0);
        }
        self.follow(self.data.vanilla());
        player_t::zero(&players);
        Int::zero(&playeringame);
        mapthing_t::zero(&playerstarts);
        ed_lasting_intermission_variables.reset();
        demoplayback.set(self.title.is_some().into());
        gamestate.set(GS_DEMOSCREEN);
        (self.map, self.script, self.frag_limit, self.time_limit) = (None, None, 0, 0);
    }
}
