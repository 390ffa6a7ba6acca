//! A player's tic: moving, the view, using lines, and powers running out.

mod firing;
mod pickups;
mod starts;
mod weapons;

use crate::map::{USUAL_FRICTION, USUAL_MOVE_FACTOR, line_flag};
use crate::physics::{Met, STEP};
use crate::player::{Player, VIEW_HEIGHT, button, cheat, life, power, weapon};
use crate::tables::frame;
use crate::thing::{Thing, flag};
use crate::units::{Adjust, Angle, Fixed};
use crate::world::World;
use crate::{sfx, specials};

const MOST_BOB: Fixed = Fixed::units(16);
const USE_RANGE: i32 = 64;
const INVERSE_COLORMAP: i32 = 32;

impl World {
    pub(crate) fn player_tic(&self, player: &'static Player) {
        let (Some(body), command) = (player.body.get(), &player.command) else { return };
        if player.cheats.get() & cheat::NO_CLIP != 0 {
            body.set_flags(flag::NO_CLIP)
        } else {
            body.clear_flags(flag::NO_CLIP)
        }
        // A chainsaw that bites pulls its user in.
        if body.has(flag::JUST_ATTACKED) {
            body.clear_flags(flag::JUST_ATTACKED);
            command.turn.set(0);
            command.forward.set(100);
            command.side.set(0);
        }
        if player.life.get() == life::DEAD {
            return self.dead_player_tic(player, body);
        }
        if body.reaction_time.get() != 0 {
            body.reaction_time.sub(1)
        } else {
            self.walk(player, body)
        }
        self.calc_height(player);
        if body.sector().special.get() != 0 {
            specials::player_in_sector(self, player);
        }

        // Unlike vanilla's, a command names the very weapon: choosing between the shotguns is the keyboard's job.
        let wanted = i32::from(command.buttons.get() >> 3 & 15);
        let is_in_game = !self.game.is_shareware || ![weapon::PLASMA, weapon::BFG].contains(&wanted);
        if player.presses(button::CHANGE)
            && player.owns(wanted)
            && wanted != player.ready_weapon.get()
            && is_in_game
        {
            player.pending_weapon.set(wanted);
        }
        let is_using = player.presses(button::USE);
        if player.use_down.replace(is_using.into()) == 0 && is_using {
            self.use_lines(body);
        }
        self.run_overlays(player);
        tend_powers(player, body);
    }

    fn walk(&self, player: &Player, body: &'static Thing) {
        let command = &player.command;
        body.angle.add(Angle((i32::from(command.turn.get()) << 16) as u32));
        let is_on_ground = body.z.get() <= body.floor_z.get();
        self.lasting.is_on_ground.set(is_on_ground);
        // Boom goes on even for a player who stands still.
        if self.is_mbf() && !player.is_walking() {
            return;
        }
        if is_on_ground || body.has(flag::BOUNCES) {
            let (friction, factor) = self.footing(body);
            let effort = if friction < USUAL_FRICTION { factor } else { USUAL_MOVE_FACTOR };
            for (amount, angle) in
                [(&command.forward, body.angle.get()), (&command.side, body.angle.get() - Angle::DEG_90)]
            {
                let push = |factor| angle.times(Fixed(factor) * i32::from(amount.get()));
                body.push(push(factor));
                if self.is_mbf() {
                    self.bobbing(player).iter().zip(push(effort)).for_each(|(speed, more)| speed.add(more));
                }
            }
        }
        if body.frame.get().number == frame::PLAYER_STAND {
            self.set_frame(body, frame::PLAYER_RUN);
        }
    }

    /// Works out the bob and the eye's height.
    pub fn calc_height(&self, player: &Player) {
        let Some(body) = player.body.get() else { return };
        let [x, y] = if self.is_mbf() { self.bobbing(player).each_ref() } else { [&body.mom_x, &body.mom_y] }
            .map(|it| it.get());
        let most =
            if !self.is_mbf() && body.friction.get() > USUAL_FRICTION { MOST_BOB / 4 } else { MOST_BOB };
        player.bob.set(if self.rules().player_bobbing {
            ((x * x + y * y) >> 2).min(most)
        } else {
            Fixed::ZERO
        });

        let mut eye = VIEW_HEIGHT;
        if self.lasting.is_on_ground.get() {
            if player.life.get() == life::ALIVE {
                straighten_up(player);
            }
            let phase = Angle::of_step(self.game.level_time.get().wrapping_mul(8192 / 20));
            eye = player.view_height.get() + player.bob.get() / 2 * phase.sin();
        }
        player.view_z.set((body.z.get() + eye).min(body.ceiling_z.get() - Fixed::units(4)));
    }

    fn dead_player_tic(&self, player: &'static Player, body: &'static Thing) {
        const TURN: Angle = Angle(Angle::DEG_90.0 / 18);
        self.run_overlays(player);
        player.view_height.set((player.view_height.get() - Fixed::ONE).max(Fixed::units(6)));
        player.delta_view_height.set(Fixed::ZERO);
        self.lasting.is_on_ground.set(body.z.get() <= body.floor_z.get());
        self.calc_height(player);

        // The view turns to the killer, and only then does the red fade.
        let killer = player.attacker.get().filter(|&killer| killer != body);
        let turn = killer.map_or(Angle::ZERO, |killer| body.angle_to(killer) - body.angle.get());
        if turn < TURN || turn > -TURN {
            body.angle.add(turn);
            fade(&player.damage_count);
        } else {
            body.angle.add(if turn < Angle::DEG_180 { TURN } else { -TURN });
        }
        if player.presses(button::USE) {
            player.life.set(life::REBORN);
        }
    }

    fn use_lines(&self, body: &'static Thing) {
        let ([x, y], angle) = (body.position(), body.angle.get());
        let (_, met) = self.trace([x, y], [x + angle.cos() * USE_RANGE, y + angle.sin() * USE_RANGE], false);
        let mut is_hindered = false;
        for (_, met) in met {
            let Met::Line(line) = met else { continue };
            if line.special.get() != 0 {
                specials::use_line(self, line, line.side_of(body.x.get(), body.y.get()), body, false);
                if self.line_flags(line) & line_flag::PASS_USE == 0 {
                    return;
                }
            } else if let Some(gap) = line.opening().filter(|gap| gap.height().0 > 0) {
                is_hindered |= line.flags & line_flag::BLOCKING != 0
                    || gap.bottom > body.z.get() + STEP
                    || gap.top < body.top();
            } else {
                return self.sound(body, sfx::NOWAY);
            }
        }
        if is_hindered {
            self.sound(body, sfx::NOWAY);
        }
    }
}

/// After a step up or a hard landing.
fn straighten_up(player: &Player) {
    let (height, speed) = (&player.view_height, &player.delta_view_height);
    height.add(speed.get());
    if height.get() > VIEW_HEIGHT {
        height.set(VIEW_HEIGHT);
        speed.set(Fixed::ZERO);
    } else if height.get() < VIEW_HEIGHT / 2 {
        height.set(VIEW_HEIGHT / 2);
        speed.set(speed.get().max(Fixed(1)));
    }
    if !speed.get().is_zero() {
        speed.set(Some(speed.get() + Fixed::ONE / 4).filter(|it| !it.is_zero()).unwrap_or(Fixed(1)));
    }
}

fn fade(count: &std::cell::Cell<i32>) {
    if count.get() != 0 {
        count.sub(1);
    }
}

fn tend_powers(player: &Player, body: &Thing) {
    let powers = &player.powers;
    if player.has_power(power::STRENGTH) {
        powers[power::STRENGTH].add(1);
    }
    if powers[power::INVISIBILITY].get() == 1 {
        body.clear_flags(flag::SHADOW);
    }
    let timed = [power::INVULNERABILITY, power::INVISIBILITY, power::INFRARED, power::IRON_FEET];
    timed.into_iter().filter(|&power| powers[power].get() > 0).for_each(|power| powers[power].sub(1));
    fade(&player.damage_count);
    fade(&player.bonus_count);
    // A power blinks through its last seconds.
    let shows = |power: usize| powers[power].get() > 128 || powers[power].get() & 8 != 0;
    player.fixed_colormap.set(if shows(power::INVULNERABILITY) {
        INVERSE_COLORMAP
    } else {
        shows(power::INFRARED).into()
    });
}
