//! What Boom, MBF and MBF21 add to vanilla's tables. Patches count on these numbers.

use super::weapon_flag::*;
use super::{
    Action, Frame, INVISIBLE, Kind, Numbers, ProjectileGroup, Tables, ThingAction, Weapon, WeaponAction,
};
use crate::kind::*;
use crate::thing::{flag, flag2};
use crate::units::Fixed;

const BRIGHT: i32 = 0x8000;
/// DEHEXTRA's spare things begin here, and have no editor numbers.
const SPARE_KINDS: std::ops::Range<usize> = 145..250;

impl Tables {
    /// Extends vanilla's unpatched tables, and then pads them with blanks to at least these lengths.
    pub fn new(frames: Vec<Frame>, kinds: Vec<Kind>, weapons: [Weapon; 9], lengths: [usize; 2]) -> Self {
        let mut tables = Self { frames, kinds, weapons, numbers: Numbers::default(), helper: DOG };
        tables.add_frames();
        tables.add_kinds();
        tables.name_habits();
        tables.frames.extend((tables.frames.len()..lengths[0]).map(|number| Frame::blank(number as i32)));
        tables.kinds.extend((tables.kinds.len()..lengths[1]).map(|number| Kind {
            editor_number: if SPARE_KINDS.contains(&number) { -1 } else { 0 },
            ..Kind::blank(number as i32)
        }));
        tables
    }

    /// Frames of one sprite, each a picture and its tics, that lead to each other and then to `then`.
    fn add_run(&mut self, sprite: i32, steps: &[(i32, i32)], then: i32) {
        for &(picture, tics) in steps {
            let number = self.frames.len() as i32;
            self.frames.push(Frame { sprite, picture, tics, next: number + 1, ..Frame::blank(number) });
        }
        self.frames.last_mut().expect("there are frames").next = then;
    }

    fn add_frames(&mut self) {
        use ThingAction::*;
        let (bfg, missile, marine, skull, dog) = (14, 22, 28, 44, 139);
        let each =
            |pictures: &[i32], tics: i32| Vec::from_iter(pictures.iter().map(|&picture| (picture, tics)));
        let glowing =
            |pictures: &[i32], tics: i32| Vec::from_iter(pictures.iter().map(|it| (BRIGHT | it, tics)));

        self.add_run(INVISIBLE, &[(0, -1)], 967);
        // A grenade, and its blast.
        self.add_run(missile, &[(BRIGHT, 1000)], 968);
        self.add_run(missile, &[(BRIGHT | 1, 4), (BRIGHT | 2, 6), (BRIGHT | 3, 10)], 0);
        // The dog stands, runs, bites, flinches, dies and rises.
        self.add_run(dog, &each(&[0, 1], 10), 972);
        self.add_run(dog, &each(&[0, 0, 1, 1, 2, 2, 3, 3], 2), 974);
        self.add_run(dog, &each(&[4, 5, 6], 8), 974);
        self.add_run(dog, &each(&[7, 7], 2), 974);
        self.add_run(dog, &[(8, 8), (9, 8), (10, 4), (11, 4), (12, 4), (13, -1)], 0);
        self.add_run(dog, &each(&[13, 12, 11, 10, 9, 8], 5), 974);
        // From DOOM's beta: the BFG, its two balls, two treasures and the lost soul.
        self.add_run(bfg, &[&[(0, 10)][..], &[(1, 1); 40], &[(1, 0), (1, 20)]].concat(), 81);
        self.add_run(140, &glowing(&[0, 1], 6), 1042);
        self.add_run(140, &glowing(&[2, 3, 4, 5, 6], 4), 0);
        self.add_run(141, &glowing(&[0, 1], 4), 1049);
        self.add_run(141, &glowing(&[2, 3, 4], 6), 0);
        self.add_run(142, &[(0, 6)], 1054);
        self.add_run(143, &[(0, 6)], 1055);
        self.add_run(skull, &[(0, 10)], 1056);
        self.add_run(skull, &each(&[1, 2, 3, 0], 5), 1057);
        self.add_run(skull, &[(4, 4), (5, 5), (5, 4)], 1057);
        self.add_run(skull, &[(6, 4), (7, 2)], 1057);
        self.add_run(skull, &[(8, 4)], 1057);
        self.add_run(skull, &each(&[9, 10, 11, 12, 13, 14, 15, 16], 5), 1074);
        // The mushroom cloud, and PrBoom's spare death of a player.
        self.add_run(missile, &[(BRIGHT | 1, 8)], 128);
        self.add_run(marine, &[each(&[14, 15, 16, 17, 18, 19, 20, 21], 5), vec![(22, -1)]].concat(), 0);

        #[rustfmt::skip]
        let of_things = [
            (968, 1, Die), (969, 1, Scream), (970, 1, Detonate), (972, 2, Look), (974, 8, Chase), (982, 2, FaceTarget),
            (984, 1, SargAttack), (986, 1, Pain), (988, 1, Scream), (990, 1, Fall), (1056, 1, Look), (1057, 4, Chase),
            (1061, 1, FaceTarget), (1062, 1, BetaSkullAttack), (1065, 1, Pain), (1071, 1, Scream), (1073, 1, Fall),
            (1074, 1, Stop), (1075, 1, Mushroom), (1078, 1, Fall),
        ];
        let of_weapons = [
            (999, 1, WeaponAction::BfgSound),
            (1000, 40, WeaponAction::FireOldBfg),
            (1040, 1, WeaponAction::Light0),
            (1041, 1, WeaponAction::ReFire),
        ];
        let of_things = of_things.map(|(first, count, action)| (first, count, Action::Thing(action)));
        let of_weapons = of_weapons.map(|(first, count, action)| (first, count, Action::Weapon(action)));
        for (first, count, action) in of_things.into_iter().chain(of_weapons) {
            self.frames[first..first + count].iter_mut().for_each(|frame| frame.action = action);
        }
    }

    fn add_kinds(&mut self) {
        let plain = |number, editor_number, spawn_frame, [radius, height]: [Fixed; 2], flags| Kind {
            editor_number,
            spawn_frame,
            radius,
            height,
            flags,
            health: 1000,
            reaction_time: 8,
            mass: 100,
            ..Kind::blank(number)
        };
        let size = |radius, height| [radius, height].map(Fixed::units);
        let point = |number, editor_number| Kind {
            mass: 10,
            ..plain(number, editor_number, 967, [Fixed(8); 2], flag::NO_BLOCKMAP)
        };
        let flying = flag::NO_BLOCKMAP | flag::MISSILE | flag::DROPOFF | flag::NO_GRAVITY | flag::BOUNCES;
        let ball = |number, spawn_frame, radius| Kind {
            see_sound: 8,
            death_frame: spawn_frame + 2,
            death_sound: 17,
            speed: Fixed::units(25).0,
            damage: 4,
            ..plain(number, -1, spawn_frame, size(radius, 8), flying)
        };
        let dog = Kind {
            health: 500,
            see_frame: 974,
            see_sound: 109,
            attack_sound: 110,
            pain_frame: 985,
            pain_chance: 180,
            pain_sound: 113,
            melee_frame: 982,
            death_frame: 987,
            death_sound: 112,
            speed: 10,
            active_sound: 111,
            raise_frame: 993,
            ..plain(DOG, 888, 972, size(12, 28), flag::SOLID | flag::SHOOTABLE | flag::COUNT_KILL)
        };
        self.kinds.extend([
            point(PUSHER, 5001),
            point(PULLER, 5002),
            dog,
            ball(BETA_PLASMA_1, 1042, 13),
            ball(BETA_PLASMA_2, 1049, 6),
            plain(142, 2016, 1054, size(10, 16), flag::SPECIAL | flag::COUNT_ITEM),
            plain(143, 2017, 1055, size(20, 10), flag::SPECIAL | flag::COUNT_ITEM),
            plain(MUSIC_CHANGER, 14164, 967, [Fixed(16); 2], flag::NO_BLOCKMAP),
        ]);
    }

    /// Says in the tables what vanilla's code does for certain kinds, frames and weapons.
    fn name_habits(&mut self) {
        use flag2::*;
        let giant = NO_RADIUS_DAMAGE | RANGE_HALF | FULL_VOLUME;
        for (kind, flags2) in [
            (ARCH_VILE, SHORT_MISSILE_RANGE | DAMAGE_IGNORED | NO_THRESHOLD),
            (REVENANT, LONG_MELEE | RANGE_HALF),
            (MANCUBUS, MAP07_BOSS1),
            (ARACHNOTRON, MAP07_BOSS2),
            (BARON, E1M8_BOSS),
            (LOST_SOUL, RANGE_HALF),
            (MASTERMIND, giant | E3M8_BOSS | E4M8_BOSS),
            (CYBERDEMON, giant | HIGHER_MISSILE_CHANCE | E2M8_BOSS | E4M6_BOSS),
        ] {
            self.kinds[kind as usize].flags2 = flags2;
        }
        for (kind, item) in
            [(ZOMBIEMAN, CLIP), (SS_TROOPER, CLIP), (SHOTGUN_GUY, SHOTGUN), (CHAINGUNNER, CHAINGUN)]
        {
            self.kinds[kind as usize].dropped_item = Some(item);
        }
        for kind in [BARON, HELL_KNIGHT] {
            self.kinds[kind as usize].projectile_group = ProjectileGroup::Nobles;
        }
        let fireballs = [BARON_FIREBALL, IMP_FIREBALL, CACODEMON_FIREBALL];
        for kind in fireballs {
            self.kinds[kind as usize].fast_speed = Fixed::units(20).0;
        }
        let flames = [VILE_FIRE, SPAWN_FIRE, MANCUBUS_FIREBALL, PLASMA_BALL, BFG_BALL, ARACHNOTRON_PLASMA];
        let mists =
            [SMOKE, PUFF, TELEPORT_FOG, ITEM_FOG, SOULSPHERE, INVULNERABILITY, INVISIBILITY, MEGASPHERE];
        for kind in fireballs.into_iter().chain(flames).chain(mists) {
            self.kinds[kind as usize].flags |= flag::TRANSLUCENT;
        }

        // The demon's, from its first step to its last flinch.
        self.frames[477..=489].iter_mut().for_each(|frame| frame.is_halved_when_fast = true);

        let melee = FLEE_MELEE | NO_AUTOSWITCH_TO;
        let flags = [
            melee | AUTOSWITCH_FROM,
            AUTOSWITCH_FROM,
            0,
            0,
            NO_AUTOFIRE,
            0,
            NO_AUTOFIRE,
            melee | NO_THRUST,
            0,
        ];
        for ((weapon, flags), shot) in self.weapons.iter_mut().zip(flags).zip([1, 1, 1, 1, 1, 1, 40, 1, 2]) {
            (weapon.flags, weapon.ammo_per_shot) = (flags, shot);
        }
    }
}
