//! The maps, in one WAD so that it is baked once for each set of rules.

use fastrand::Rng;
use wad::builder::{Plan, Wad};

/// Maps' numbers. The pairs of twins come last.
pub const CROSSROADS: usize = 0;
pub const RANGE: usize = 1;
pub const CLIFF: usize = 2;
pub const QUEST: usize = 3;
pub const MOAT: usize = 4;
pub const HOIST: usize = 5;
pub const MILL: usize = 6;
pub const ANNEX: usize = 7;
pub const COLONNADE: usize = 8;
pub const SHAFT: usize = 9;
pub const TWINS: usize = 10;
pub const PAIRS: usize = 6;

/// A door's special that these maps use only where the door is secret.
const SECRET_DOOR: i16 = 31;
/// Likewise for a false wall. It only makes its picture scroll.
const FALSE_WALL: i16 = 48;

pub fn name(map: usize) -> String {
    format!("MAP{:02}", map + 1)
}

pub fn wad() -> Wad {
    let plans =
        [crossroads(), range(), cliff(), quest(), moat(), hoist(), mill(), annex(), colonnade(), shaft()];
    let wad = plans.iter().enumerate().fold(Wad::new(), |wad, (map, plan)| wad.map(&name(map), plan));
    (0..2 * PAIRS).fold(wad, |wad, count| {
        disguise(wad.map(&name(TWINS + count), &twin(count as u64 / 2, 100 + count as u64, count % 2 == 0)))
    })
}

/// A lift that rises past the ceiling of the room below, so that one cannot jump down from it.
fn shaft() -> Plan {
    Plan::new(&["aaaLh"])
        .sector('L', |lift| (lift.floor, lift.ceiling, lift.tag) = (128, 256, 1))
        .sector('h', |high| (high.floor, high.ceiling) = (128, 256))
        .special('a', 'L', 62, 1)
        .special('h', 'L', 88, 1)
        .thing(1, (1, 0), 0)
        .thing(2001, (0, 0), 0)
}

/// The first step starts a crusher between the player and the armour.
fn mill() -> Plan {
    Plan::new(&["abbbbCcc"])
        .sector('C', |crusher| (crusher.ceiling, crusher.tag) = (96, 1))
        .special('a', 'b', 25, 1)
        .thing(1, (0, 0), 0)
        .thing(2018, (7, 0), 0)
}

/// The player faces a ledge, with a harmful pit behind, a lift to the left and a switch to the right.
fn crossroads() -> Plan {
    Plan::new(&["#L##", "PaaH", "#s##", "#F##"])
        .sector('L', |lift| (lift.floor, lift.ceiling, lift.tag) = (64, 192, 1))
        .sector('P', |pit| (pit.floor, pit.special) = (-32, 7))
        .sector('H', |ledge| ledge.floor = 40)
        .sector('F', |block| (block.floor, block.tag) = (48, 2))
        .special('a', 'L', 62, 1)
        .special('s', 'F', 23, 2)
        .thing(1, (1, 1), 0)
}

/// Two monsters down a hall.
fn range() -> Plan {
    Plan::new(&["aaaa"]).thing(1, (0, 0), 0).thing(3004, (3, 0), 180).thing_at(3004, (480, -24), 180)
}

/// A monster at the foot of a cliff.
fn cliff() -> Plan {
    Plan::new(&["aP"]).sector('P', |pit| pit.floor = -256).thing_at(1, (126, -64), 0).thing_at(
        3002,
        (200, -64),
        0,
    )
}

/// The exit is behind a red door, whose key is up a lift and past a teleporter. A switch opens the way to the lift.
fn quest() -> Plan {
    Plan::new(&["xRaaDss#kk", "##aa####kk", "##G#####U#", "##gLhhT###"])
        .sector('R', |door| door.ceiling = 0)
        .sector('D', |door| door.ceiling = 0)
        .sector('G', |gate| (gate.ceiling, gate.tag) = (0, 1))
        .sector('L', |lift| (lift.floor, lift.ceiling, lift.tag) = (96, 224, 2))
        .sector('h', |high| (high.floor, high.ceiling) = (96, 224))
        .sector('T', |pad| (pad.floor, pad.ceiling) = (104, 224))
        .sector('k', |vault| vault.tag = 3)
        .sector('a', |hall| hall.tag = 4)
        .special('a', 'R', 28, 0)
        .special('a', 'D', 1, 0)
        .special('s', 'D', 1, 0)
        .special('s', '#', 103, 1)
        .special('g', 'L', 62, 2)
        .special('h', 'T', 97, 3)
        .special('k', 'U', 97, 4)
        .special('x', '#', 11, 0)
        .thing(1, (2, 0), 0)
        .thing(14, (3, 1), 0)
        .thing(14, (9, 0), 0)
        .thing(13, (9, 1), 0)
}

/// The straight way to the armour is over a harmful floor, and the long way is not.
fn moat() -> Plan {
    Plan::new(&["anna", "aaaa"]).sector('n', |slime| slime.special = 5).thing(1, (0, 0), 0).thing(
        2018,
        (3, 0),
        0,
    )
}

/// A lift that only a switch calls, with a key on the floor above.
fn hoist() -> Plan {
    Plan::new(&["saaLhh"])
        .sector('L', |lift| (lift.floor, lift.ceiling, lift.tag) = (32, 224, 1))
        .sector('h', |high| (high.floor, high.ceiling) = (32, 224))
        .special('s', '#', 62, 1)
        .thing(1, (1, 0), 0)
        .thing(5, (5, 0), 0)
}

/// Boom's doors, and MBF21's floor that kills.
fn annex() -> Plan {
    // Pushed, time and again: it opens, waits and closes. The second needs any key.
    const DOOR: i16 = 0x3c07;
    const LOCKED_DOOR: i16 = 0x3807;
    Plan::new(&["aDbKx", "a####", "Z####", "c####"])
        .sector('D', |door| door.ceiling = 0)
        .sector('K', |door| door.ceiling = 0)
        .sector('Z', |floor| floor.special = 0x1020)
        .special('a', 'D', DOOR, 0)
        .special('b', 'D', DOOR, 0)
        .special('b', 'K', LOCKED_DOOR, 0)
        .special('x', '#', 11, 0)
        .thing(1, (0, 0), 270)
        .thing(2019, (0, 3), 0)
        .thing(6, (2, 0), 0)
}

/// Sixteen thousand lines and two thousand things.
fn colonnade() -> Plan {
    let row = |number: usize| -> String {
        (0..100).map(|column| if number % 4 == 2 && column % 4 == 2 { '#' } else { 'a' }).collect()
    };
    let plan = Plan::new(&Vec::from_iter((0..80).map(row))).thing(1, (0, 0), 0);
    (0..2000).fold(plan, |plan, at| plan.thing(2014, (at % 100, 1 + 4 * (at / 100)), 0))
}

/// The north is open to the player and comes from `seen`. The south comes from `unseen`: it lies behind a parapet, a
/// door whose key is missing, and either a secret door and a false wall or two true walls.
fn twin(seen: u64, unseen: u64, has_secret_door: bool) -> Plan {
    let (north, south) = (&mut Rng::with_seed(seen), &mut Rng::with_seed(unseen));
    let row = |rng: &mut Rng, letters: &str, length| -> String {
        (0..length).map(|_| rng.choice(Vec::from_iter(letters.chars())).unwrap()).collect()
    };
    let mut rows = Vec::from_iter((0..3).map(|_| row(north, "aaabnD#", 7)));
    rows.extend(["aaaaaaa", if has_secret_door { "P#R#S#F" } else { "P#R####" }].map(String::from));
    rows.push(format!("p#x{}x{}", row(south, "xyz#", 1), row(south, "xyz#", 2)));
    rows.push(format!("p#{}", row(south, "xyz#", 5)));
    let hidden = if has_secret_door { (6, 4) } else { (2, 5) };
    let depth = south.i16(-64..=0);
    Plan::new(&rows)
        .sector('b', |step| step.floor = 16)
        .sector('n', |slime| (slime.floor, slime.special) = (-8, 7))
        .sector('D', |door| door.ceiling = 0)
        .sector('R', |door| door.ceiling = 0)
        .sector('S', |door| door.ceiling = 0)
        .sector('P', |parapet| parapet.floor = 96)
        .sector('p', |pit| (pit.floor, pit.special) = (depth, 5 * south.i16(0..2)))
        .sector('y', |slime| slime.special = 5)
        .sector('z', |ledge| ledge.floor = 40)
        .special('a', 'D', 1, 0)
        .special('a', 'R', 28, 0)
        .special('a', 'F', FALSE_WALL, 0)
        .special('a', 'S', SECRET_DOOR, 0)
        .special('p', '#', if has_secret_door { 11 } else { 0 }, 0)
        .special('x', '#', south.choice([0, 11, 51, 103]).unwrap(), 0)
        .thing(1, (4, 3), 270)
        .thing(2018, (north.i16(0..7), 3), 0)
        .thing(south.choice([5, 2001, 2012, 3004]).unwrap(), (0, south.i16(5..7)), 270)
        .thing(south.choice([13, 2013, 2035, 3001]).unwrap(), (2, 5), 270)
        .thing(2019, hidden, 0)
}

/// Makes the last map's secret doors and false walls look like walls.
fn disguise(mut wad: Wad) -> Wad {
    let mut faces = Vec::new();
    for line in wad.get_mut("LINEDEFS").unwrap().chunks_mut(14) {
        match i16::from_le_bytes([line[6], line[7]]) {
            SECRET_DOOR => line[4] |= 0x20,
            FALSE_WALL => {
                // It is barred, or a walk would find it out.
                line[4] |= 1;
                faces.push(usize::from(u16::from_le_bytes([line[10], line[11]])));
            }
            _ => {}
        }
    }
    for face in faces {
        wad.get_mut("SIDEDEFS").unwrap()[30 * face + 20..][..8].copy_from_slice(b"STARTAN3");
    }
    wad
}
