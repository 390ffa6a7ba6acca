//! A run's category, by the rules and with the names of dsda-doom's `-analysis`.

use model::{HappeningKind, NewGame, Outcome, Phase, Player, Thing, WEAPONS};

use super::levels::Row;

const ULTRA_VIOLENCE: u8 = 4;
const NIGHTMARE: u8 = 5;
/// The longest moves that keys give, without the run key and with it.
const WALK: u8 = 25;
const RUN: u8 = 50;
/// What arriving on top of a monster does to it. A pacifist may.
const TELEFRAG: i32 = 10_000;
const TYSON_WEAPONS: [&str; 3] = ["fist", "pistol", "chainsaw"];
const MF_COUNTKILL: i32 = 0x40_0000;
const MF_FRIEND: i32 = 0x4000_0000;
const BARREL: &str = "barrel";
/// The frame of a dying barrel on which it explodes, and how far the blast reaches.
const BLAST_FRAME: i32 = 3;
const BLAST_REACH: i64 = 128 << 16;

/// Each flag notes something that rules a category out, or that one needs.
#[derive(Default)]
pub(super) struct Judge {
    rules: NewGame,
    ran: bool,
    outran_keys: bool,
    came_back_to_life: bool,
    hurt_monster: bool,
    fired_big_gun: bool,
    met_monsters: bool,
    /// These five are of the levels that were finished.
    had_kills: bool,
    had_secrets: bool,
    lacks_kills: bool,
    lacks_secrets: bool,
    left_survivor: bool,
    /// The kinds of the monsters that the level began with, in the order in which they think.
    natives: Vec<String>,
    /// The barrels that a player has set off, and that have yet to explode.
    lit: Vec<Thing>,
}

impl Judge {
    pub(super) fn new(rules: NewGame) -> Self {
        Self { rules, ..Self::default() }
    }

    pub(super) fn category(&self) -> &'static str {
        let NewGame { skill, nomonsters, fast, respawn, netgame, players, .. } = self.rules;
        if self.outran_keys || self.came_back_to_life || (netgame == Some(true) && players == 1) {
            return "Other";
        }
        let all_secrets = self.had_secrets && !self.lacks_secrets;
        let thorough = !self.lacks_secrets && (self.had_secrets || self.had_kills);
        let max = thorough && !self.left_survivor;
        let pacifist = self.met_monsters && !self.hurt_monster;
        match (skill, nomonsters, fast, respawn) {
            (ULTRA_VIOLENCE, false, false, false) => match () {
                () if max => "UV Max",
                () if self.had_kills && !self.left_survivor && !self.fired_big_gun => "UV Tyson",
                () if pacifist && !self.ran => "Stroller",
                () if pacifist => "Pacifist",
                () => "UV Speed",
            },
            (ULTRA_VIOLENCE, true, false, false) if all_secrets => "NoMo 100S",
            (ULTRA_VIOLENCE, true, false, false) => "NoMo",
            (ULTRA_VIOLENCE, false, true, false) if max => "UV Fast",
            (ULTRA_VIOLENCE, false, false, true) if thorough && self.met_monsters && !self.lacks_kills => {
                "UV Respawn"
            }
            (NIGHTMARE, false, ..) if all_secrets => "NM 100S",
            (NIGHTMARE, false, ..) => "NM Speed",
            _ => "Other",
        }
    }

    pub(super) fn enter_level(&mut self, things: Vec<Thing>) {
        let is_uncounted_monster = |thing: &Thing| matches!(&*thing.kind, "lost_soul" | "boss_brain");
        self.met_monsters |= things.iter().any(|thing| is_counted(thing) || is_uncounted_monster(thing));
        self.natives = things.into_iter().filter(is_counted).map(|thing| thing.kind).collect();
        self.lit.clear();
    }

    pub(super) fn finish_level(&mut self, row: &Row, things: &[Thing]) {
        self.had_kills |= row.kills.total > 0;
        self.had_secrets |= row.secrets.total > 0;
        self.lacks_kills |= !row.kills.is_all();
        self.lacks_secrets |= !row.secrets.is_all();
        // What a boss's cubes spawned may live. It thinks after the level's own monsters, some of which are gone.
        let mut natives = self.natives.iter();
        let counted = things.iter().filter(|thing| is_counted(thing));
        let mut own = counted.take_while(|thing| natives.any(|kind| *kind == thing.kind));
        self.left_survivor |= own.any(|thing| thing.health > 0);
    }

    /// Whether [`Self::note`] may be given this outcome of many tics, in place of each one's.
    pub(super) fn can_skip_to(&self, after: &Outcome) -> bool {
        let may_be_tyson = self.is_plain_uv() && !self.fired_big_gun && !self.left_survivor;
        let has_big_gun = |player: &Player| (0..16).any(|at| player.weapons >> at & 1 != 0 && is_big_gun(at));
        !(self.follows_barrels(after) || may_be_tyson && after.players.iter().flatten().any(has_big_gun))
    }

    pub(super) fn note(&mut self, before: &Outcome, after: &Outcome) {
        for cmd in after.cmds.iter().flatten().flatten() {
            let (forward, side) = (cmd.forward.unsigned_abs(), cmd.side.unsigned_abs());
            self.ran |= forward > WALK || side > 0;
            self.outran_keys |= forward.max(side) > RUN;
        }
        self.hurt_monster |= after.happenings.iter().any(|it| {
            matches!(&it.kind, HappeningKind::Damage { thing, player: None, by: Some(_), amount }
                if thing != BARREL && *amount != TELEFRAG)
        });
        if before.phase != Phase::Level || after.phase != Phase::Level {
            return;
        }
        for pair in before.players.iter().zip(&after.players) {
            let (Some(was), Some(is)) = pair else { continue };
            self.came_back_to_life |= was.dead && !is.dead;
            self.fired_big_gun |=
                is_big_gun(is.weapon) && is.ammo.iter().zip(was.ammo).any(|(&is, was)| is < was);
        }
    }

    /// A barrel that dies of its first wound blames nobody for its blast, so no happening tells of the harm.
    pub(super) fn follows_barrels(&self, after: &Outcome) -> bool {
        let may_be_pacifist = self.is_plain_uv() && !self.hurt_monster && after.phase == Phase::Level;
        may_be_pacifist && (!self.lit.is_empty() || lights_barrel(after))
    }

    /// Takes the things before and after one tic.
    pub(super) fn note_blasts(&mut self, before: &[Thing], after: &[Thing], outcome: &Outcome) {
        let moved = self.lit.iter().filter_map(|barrel| twin(barrel, after)).cloned();
        let (blasts, mut lit): (Vec<_>, Vec<_>) = moved.partition(|it| it.frame & 0x7fff >= BLAST_FRAME);
        for thing in after {
            let reach = BLAST_REACH + i64::from(thing.radius);
            let is_blasted = blasts.iter().any(|blast| distance(blast, thing) < reach);
            let is_shot = thing.kind == BARREL && lights_barrel(outcome);
            if !(is_blasted || is_shot) || twin(thing, before).is_none_or(|was| was.health <= thing.health) {
                continue;
            }
            match &*thing.kind {
                BARREL => lit.extend((thing.health <= 0).then(|| thing.clone())),
                "player" => {}
                _ => self.hurt_monster = true,
            }
        }
        self.lit = lit;
    }

    fn is_plain_uv(&self) -> bool {
        let NewGame { skill, nomonsters, fast, respawn, .. } = self.rules;
        skill == ULTRA_VIOLENCE && !(nomonsters || fast || respawn)
    }
}

fn is_counted(thing: &Thing) -> bool {
    thing.flags & (MF_COUNTKILL | MF_FRIEND) == MF_COUNTKILL
}

fn is_big_gun(weapon: u8) -> bool {
    WEAPONS.get(usize::from(weapon)).is_some_and(|name| !TYSON_WEAPONS.contains(name))
}

fn lights_barrel(outcome: &Outcome) -> bool {
    let mut kinds = outcome.happenings.iter().map(|it| &it.kind);
    kinds.any(|kind| matches!(kind, HappeningKind::Death { thing, by: Some(_), .. } if thing == BARREL))
}

/// The same thing a tic earlier or later. Things have no names, but none goes far in a tic.
fn twin<'a>(thing: &Thing, others: &'a [Thing]) -> Option<&'a Thing> {
    others.iter().filter(|other| other.kind == thing.kind).min_by_key(|other| distance(thing, other))
}

/// As a blast measures it: along the longer axis.
fn distance(a: &Thing, b: &Thing) -> i64 {
    a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)).into()
}
