//! Turns held keys, the mouse and the stick into a tic command, at vanilla's speeds.

use model::{Action, Cmd};

use crate::ffi::*;
use crate::seam;

/// Walking, then running.
const FORWARD: [i32; 2] = [25, 50];
const SIDE: [i32; 2] = [24, 40];
const TURN: [i32; 2] = [640, 1280];
/// A turning key starts slowly, for fine aim.
const FIRST_TURN: i32 = 320;

/// The order in which `next_weapon` goes, with the number that asks for each.
const WEAPON_CYCLE: [(i32, i32); 9] = [
    (wp_fist, wp_fist),
    (wp_chainsaw, wp_fist),
    (wp_pistol, wp_pistol),
    (wp_shotgun, wp_shotgun),
    (wp_supershotgun, wp_shotgun),
    (wp_chaingun, wp_chaingun),
    (wp_missile, wp_missile),
    (wp_plasma, wp_plasma),
    (wp_bfg, wp_bfg),
];

/// What lasts from tic to tic.
#[derive(Default)]
pub struct Keys {
    /// A bit for each action that does something for as long as it is held.
    pub held: u32,
    /// Up to `SLOW_TURN_TICS`.
    pub turning_for: u32,
    pub stick: [i8; 2],
    /// What rounding for a demo has left of the turn.
    pub carry: i8,
}

/// What lasts for one tic.
#[derive(Default)]
pub struct Taps {
    /// So that a key that is already up again still counts.
    pub pressed: u32,
    pub mouse: [i32; 2],
}

/// 0 for an action that only works the interface.
pub fn bit(action: Action) -> u32 {
    match action {
        Action::Automap | Action::Menu | Action::Confirm => 0,
        _ if action as u32 <= Action::Pause as u32 => 1 << action as u32,
        _ => 0,
    }
}

impl Keys {
    pub const SLOW_TURN_TICS: u32 = 6;
    /// The bits that `held` may have.
    pub const WIDTH: u32 = Action::Weapon7 as u32 + 1;

    pub fn press(&mut self, action: Action, taps: &mut Taps) {
        taps.pressed |= bit(action);
        self.held |= bit(action) & ((1 << Self::WIDTH) - 1);
    }

    pub fn build(&mut self, taps: &Taps, player: &player_t) -> Cmd {
        let is_down = |action| (self.held | taps.pressed) & bit(action) != 0;
        let axis = |less, more| i32::from(is_down(more)) - i32::from(is_down(less));
        let speed = usize::from(is_down(Action::Run));
        let is_turning = is_down(Action::TurnLeft) || is_down(Action::TurnRight);
        let turning_for = if is_turning { Self::SLOW_TURN_TICS.min(self.turning_for + 1) } else { 0 };

        let mouse = taps.mouse.map(|motion| motion.saturating_mul(mouseSensitivity.get() + 5) / 10);
        let [stick_side, stick_forward] = self.stick.map(i32::from);
        let rightward = axis(Action::TurnLeft, Action::TurnRight);
        let forward = axis(Action::Back, Action::Forward) * FORWARD[speed]
            + stick_forward * FORWARD[1] / 100
            + mouse[1];
        let mut side =
            axis(Action::StrafeLeft, Action::StrafeRight) * SIDE[speed] + stick_side * SIDE[1] / 100;
        let mut turn = 0;
        if is_down(Action::Strafe) {
            side += rightward * SIDE[speed] + mouse[0] * 2;
        } else {
            turn -= rightward * if turning_for < Self::SLOW_TURN_TICS { FIRST_TURN } else { TURN[speed] }
                + mouse[0] * 8;
        }

        let numbered =
            (0..7).find(|&weapon| is_down(Action::ALL[Action::Weapon1 as usize + weapon as usize]));
        let cycled =
            Some(axis(Action::PreviousWeapon, Action::NextWeapon)).filter(|&direction| direction != 0);
        let cycled = cycled.map(|direction| next_weapon(player, direction));
        let weapon = match seam::world() {
            None => cycled.map_or(numbered, |next| next.map(|(_, number)| number)),
            // Under the later rules a command names the very weapon, and it is the keyboard that leaves an empty one.
            Some(w) => {
                let player = &w.game.players[position(&players, player).unwrap_or(0)];
                let chosen = cycled.flatten().map(|(weapon, _)| weapon);
                chosen
                    .or(numbered.map(|key| w.weapon_for_key(player, key)))
                    .or_else(|| w.weapon_to_fall_back_on(player))
            }
        };
        let buttons = if is_down(Action::Pause) {
            BT_SPECIAL | BTS_PAUSE
        } else {
            (u8::from(is_down(Action::Fire)) * BT_ATTACK)
                | (u8::from(is_down(Action::Use)) * BT_USE)
                | weapon.map_or(0, |weapon| BT_CHANGE | (weapon as u8) << BT_WEAPONSHIFT)
        };
        self.turning_for = turning_for;
        let limited = |speed: i32| speed.clamp(-FORWARD[1], FORWARD[1]) as i8;
        Cmd { forward: limited(forward), side: limited(side), turn: turn as i16, buttons }
    }

    /// A demo holds only the turn's high byte unless it `has_fine_turns`, and ends at a `forward` of -128. With `carries`, what is rounded
    /// away is added to the next turn.
    pub fn fit_for_demo(&mut self, cmd: Cmd, carries: bool, has_fine_turns: bool) -> Cmd {
        let wanted = cmd.turn.wrapping_add(if carries { self.carry.into() } else { 0 });
        let turn = if has_fine_turns { wanted } else { wanted.wrapping_add(128) & !0xff };
        if carries {
            self.carry = wanted.wrapping_sub(turn) as i8;
        }
        Cmd { forward: cmd.forward.max(-127), turn, ..cmd }
    }
}

/// An entry of the cycle.
fn next_weapon(player: &player_t, direction: i32) -> Option<(i32, i32)> {
    let owns = |weapon: i32| player.weaponowned[weapon as usize].get() != 0;
    let can_choose = |weapon: i32| {
        let is_in_game = (weapon != wp_supershotgun || gamemode.get() == commercial)
            && (![wp_plasma, wp_bfg].contains(&weapon) || gamemode.get() != shareware);
        let has_better =
            weapon == wp_fist && owns(wp_chainsaw) && player.powers[pw_strength as usize].get() == 0;
        owns(weapon) && is_in_game && !has_better
    };
    let pending = player.pendingweapon.get();
    let current = if pending == wp_nochange { player.readyweapon.get() } else { pending };
    let start = WEAPON_CYCLE.iter().position(|&(weapon, _)| weapon == current)? as i32;
    let mut ahead = (1..9).map(|steps| WEAPON_CYCLE[(start + steps * direction).rem_euclid(9) as usize]);
    ahead.find(|&(weapon, _)| can_choose(weapon))
}
