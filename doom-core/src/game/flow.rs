//! The world's tic: from level to intermission to story to level.

use model::{Cmd, HappeningKind, SEATS, TIC_RATE};

use super::either::respawn;
use super::start::choose_sky;
use super::{Cmds, Game};
use crate::ffi::*;
use crate::level::{self, Map};
use crate::platform::journal;
use crate::platform::sound::S_ChangeMusic;
use crate::seam;
use crate::seat::Moment;

/// How long a netgame dwells on the game's last screen before it starts over. Alone, the menu does that.
const CLOSING_TICS: u32 = 30 * TIC_RATE;

impl Game {
    /// Returns the commands that ran.
    pub(super) fn world_tic(&mut self, cmds: Cmds, moment: &mut Moment) -> Cmds {
        // Monsters would look for a player for ever.
        if seated().next().is_none() {
            return [None; SEATS];
        }
        let was_dead = players.each_ref().map(|player| player.playerstate.get() == PST_DEAD);
        if gamestate.get() == GS_LEVEL {
            seated().filter(|&seat| players[seat].playerstate.get() == PST_REBORN).for_each(respawn);
        }
        self.do_pending_actions(moment);
        if self.map.is_none() {
            return [None; SEATS];
        }

        let cmds = std::array::from_fn(|seat| {
            (playeringame[seat].get() != 0).then(|| cmds[seat].unwrap_or_default())
        });
        for (player, cmd) in players.iter().zip(cmds) {
            give_cmd(player, cmd.unwrap_or_default());
        }
        match gamestate.get() {
            GS_LEVEL => self.level_tic(moment),
            GS_INTERMISSION => match seam::world() {
                Some(w) => ed_later_intermission_tic(w.is_mbf().into(), w.lasting.seconds_played.get()),
                None => WI_Ticker(),
            },
            _ if ed_finale_tic() > CLOSING_TICS && netgame.get() != 0 => self.start_over(moment),
            _ => {}
        }
        gametic.set(gametic.get().wrapping_add(1));
        for (seat, player) in players.iter().enumerate() {
            moment.has_died[seat] = player.playerstate.get() == PST_DEAD && !was_dead[seat];
        }
        cmds
    }

    fn level_tic(&mut self, moment: &mut Moment) {
        let secrets = players.each_ref().map(|player| player.secretcount.get());
        let time = leveltime.get();
        match seam::world() {
            Some(w) if paused.get() == 0 => w.tic(),
            Some(_) => {}
            None => P_Ticker(),
        }
        if let Some(script) = self.script.as_mut().filter(|_| leveltime.get() != time) {
            script.tic();
        }
        moment.face_random = Some(M_Random());
        for seat in seated().filter(|&seat| players[seat].secretcount.get() != secrets[seat]) {
            journal::happened(|| HappeningKind::Secret { player: seat as u8 });
        }
        let is_late = leveltime.get() as u32 >= u32::from(self.time_limit) * 60 * TIC_RATE;
        let is_won = || seated().any(|seat| score(seat) >= self.frag_limit.into());
        if (self.time_limit != 0 && is_late) || (self.frag_limit != 0 && is_won()) {
            G_ExitLevel();
        }
    }

    #[allow(non_upper_case_globals)]
    fn do_pending_actions(&mut self, moment: &mut Moment) {
        while let Some(map) = self.map {
            match gameaction.get() {
                ga_loadlevel => self.go_to(map, moment),
                ga_completed => {
                    let secret_exit = secretexit.get() != 0;
                    journal::happened(|| HappeningKind::LevelEnd { map: map.name.clone(), secret_exit });
                    ed_intermission_variables.reset();
                    ed_finale_variables.reset();
                    seam::world().inspect(|w| w.end_level());
                    G_DoCompleted();
                }
                ga_victory => F_StartFinale(),
                ga_worlddone => match self.data.map(ed_next_episode(), ed_next_map()) {
                    Some(next) => self.go_to(next, moment),
                    None if netgame.get() != 0 => self.start_over(moment),
                    None => {
                        self.show_title();
                        moment.lacks_next_map = true;
                    }
                },
                _ => break,
            }
        }
    }

    fn start_over(&mut self, moment: &mut Moment) {
        self.data.need_whole_game();
        let first = self.data.maps.iter().find(|map| map.episode == gameepisode.get());
        self.go_to(first.unwrap_or(&self.data.maps[0]), moment);
    }

    fn go_to(&mut self, map: &'static Map, moment: &mut Moment) {
        self.load_level(map);
        moment.is_new_level = true;
    }

    pub(super) fn load_level(&mut self, map: &'static Map) {
        let last = self.map.replace(map).unwrap_or(map);
        self.script = None;
        gameepisode.set(map.episode);
        gamemap.set(map.number);
        let is_new_episode = last.episode != map.episode;
        let is_final2 = gamemode.get() == commercial && gameversion.get() == exe_final2;
        let is_later = self.rules.complevel.is_later();
        if is_final2 || is_later || is_new_episode || last.sky.or(map.sky).is_some() {
            choose_sky(map);
        }
        if is_new_episode {
            players.iter().for_each(|player| player.didsecret.set(0));
        }
        // Even from one level to another, the screen melts.
        wipegamestate.set(-1);
        gamestate.set(GS_LEVEL);
        gameaction.set(ga_nothing);
        paused.set(0);
        for player in &players {
            if player.playerstate.get() == PST_DEAD {
                player.playerstate.set(PST_REBORN);
            }
            Int::zero(&player.frags);
        }
        S_ChangeMusic(map.tune_number(), 1);
        if is_later { seam::set_up(map) } else { level::set_up(map) }
    }
}

fn give_cmd(player: &player_t, cmd: Cmd) {
    player.cmd.forwardmove.set(cmd.forward);
    player.cmd.sidemove.set(cmd.side);
    player.cmd.angleturn.set(cmd.turn);
    // Under vanilla's rules an intermission takes a pause for a press of fire.
    let is_spent = cmd.buttons & BT_SPECIAL != 0 && seam::world().is_some();
    player.cmd.buttons.set(if is_spent { 0 } else { cmd.buttons });
    if cmd.buttons & (BT_SPECIAL | BT_SPECIALMASK) == BT_SPECIAL | BTS_PAUSE {
        paused.set(paused.get() ^ 1);
    }
}

/// Frags of others, less deaths by one's own hand.
fn score(seat: usize) -> i64 {
    let frags = players[seat].frags.iter().map(|frags| i64::from(frags.get()));
    frags.enumerate().map(|(victim, frags)| if victim == seat { -frags } else { frags }).sum()
}
