//! The later rules' tables: vanilla's as id wrote them, what MBF adds, and then the patches.

use later::tables::{Action, Numbers, ThingAction, Weapon, WeaponAction};
use later::{Frame, Kind, Tables};
use wad::dehacked::{Code, Field, Later, Pointer, Table, slot};

use crate::ffi::*;

/// Comes before the engine's own tables are patched.
pub fn build(patch: &Later) -> Tables {
    let unpatched = |table: Table, index: usize, slot: u32| {
        ed_patched_number(table as u32, index as u32, slot).map_or(0, Int::get)
    };
    let frames = (0..).zip(&states).map(|(number, state)| {
        let mut actions = Action::of_vanilla();
        Frame {
            sprite: state.sprite.get(),
            picture: state.frame.get(),
            tics: state.tics.get(),
            next: state.nextstate.get(),
            action: actions
                .find(|&(_, at)| states[at].action == state.action)
                .map_or(Action::None, |(it, _)| it),
            ..Frame::blank(number)
        }
    });
    let kinds = (0..mobjinfo.len()).map(|number| {
        let mut kind = Kind::blank(number as i32);
        (0..slot::DROPPED_ITEM)
            .for_each(|slot| kind.set(slot.into(), unpatched(Table::Thing, number, slot.into())));
        kind
    });
    let weapons = std::array::from_fn(|number| {
        let mut weapon = Weapon::default();
        (0..slot::AMMO_PER_SHOT)
            .for_each(|slot| set_weapon(&mut weapon, slot, unpatched(Table::Weapon, number, slot.into())));
        weapon
    });
    let lengths = [patch.counts.frames, patch.counts.things].map(|count| count as usize);
    let mut tables = Tables::new(frames.collect(), kinds.collect(), weapons, lengths);
    apply(&mut tables, patch);
    tables
}

fn apply(tables: &mut Tables, patch: &Later) {
    let usual = Vec::from_iter(tables.frames.iter().map(|frame| frame.action));
    for (&frame, &code) in &patch.actions {
        tables.frames[usize::from(frame)].action = match code {
            Code::OfFrame(other) => usual.get(usize::from(other)).copied().unwrap_or(Action::None),
            Code::Named(pointer) => action_of(pointer),
        };
    }
    for (&Field { table, index, slot }, &value) in &patch.numbers {
        let (index, numbers) = (usize::from(index), &mut tables.numbers);
        match table {
            Table::Thing => tables.kinds[index].set(slot.into(), value),
            Table::Frame => set_frame(&mut tables.frames[index], slot, value),
            Table::Weapon => set_weapon(&mut tables.weapons[index], slot, value),
            Table::Ammo if slot == 0 => numbers.max_ammo[index] = value,
            Table::Ammo => numbers.clip_ammo[index] = value,
            Table::Misc => set_number(numbers, slot, value),
            Table::Par => {}
        }
    }
    let bfg = &mut tables.weapons[wp_bfg as usize];
    if !bfg.has_own_ammo_per_shot {
        bfg.ammo_per_shot = tables.numbers.bfg_cells;
    }
    tables.helper = patch.helper.map_or(tables.helper, i32::from);
}

fn set_frame(frame: &mut Frame, slot: u8, value: i32) {
    match slot {
        0 => frame.sprite = value,
        1 => frame.picture = value,
        2 => frame.tics = value,
        4 => frame.next = value,
        slot::MISC..slot::ARGS => frame.misc[usize::from(slot - slot::MISC)] = value,
        slot::ARGS..slot::FRAME_FLAGS => frame.args[usize::from(slot - slot::ARGS)] = value,
        slot::FRAME_FLAGS => frame.is_halved_when_fast = value & 1 != 0,
        _ => {}
    }
}

fn set_weapon(weapon: &mut Weapon, slot: u8, value: i32) {
    match slot {
        0 => weapon.ammo = value,
        1 => weapon.up_frame = value,
        2 => weapon.down_frame = value,
        3 => weapon.ready_frame = value,
        4 => weapon.attack_frame = value,
        5 => weapon.flash_frame = value,
        slot::AMMO_PER_SHOT => (weapon.ammo_per_shot, weapon.has_own_ammo_per_shot) = (value, true),
        _ => weapon.flags = value as u32,
    }
}

/// The rest are for the cheats, which read the engine's own.
fn set_number(numbers: &mut Numbers, slot: u8, value: i32) {
    match slot {
        0 => numbers.initial_health = value,
        1 => numbers.initial_bullets = value,
        2 => numbers.max_health = value,
        3 => numbers.max_armor = value,
        4 => numbers.green_armor_class = value,
        5 => numbers.blue_armor_class = value,
        6 => numbers.max_soulsphere = value,
        7 => numbers.soulsphere_health = value,
        8 => numbers.megasphere_health = value,
        14 => numbers.bfg_cells = value,
        15 => numbers.species_infight = value != 0,
        _ => {}
    }
}

fn action_of(pointer: Pointer) -> Action {
    macro_rules! namesakes {
        ($($of_thing:ident)*; $($of_weapon:ident)*) => {
            match pointer {
                $(Pointer::$of_thing => Action::Thing(ThingAction::$of_thing),)*
                $(Pointer::$of_weapon => Action::Weapon(WeaponAction::$of_weapon),)*
                Pointer::FireOldBFG => Action::Weapon(WeaponAction::FireOldBfg),
            }
        };
    }
    namesakes!(
        Detonate Mushroom Die Spawn Turn Face Scratch PlaySound RandomJump LineEffect BetaSkullAttack Stop SpawnObject
        MonsterProjectile MonsterBulletAttack MonsterMeleeAttack RadiusDamage NoiseAlert HealChase SeekTracer
        FindTracer ClearTracer JumpIfHealthBelow JumpIfTargetInSight JumpIfTargetCloser JumpIfTracerInSight
        JumpIfTracerCloser JumpIfFlagsSet AddFlags RemoveFlags;
        WeaponProjectile WeaponBulletAttack WeaponMeleeAttack WeaponSound WeaponJump ConsumeAmmo CheckAmmo RefireTo
        GunFlashTo WeaponAlert
    )
}
