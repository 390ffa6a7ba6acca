//! Things, laid out as the engine's C has them, and then with what the later rules add.

use std::cell::Cell;
use std::iter;

use crate::map::{Sector, Subsector, USUAL_FRICTION};
use crate::player::Player;
use crate::tables::{Frame, Kind};
use crate::units::{Angle, Fixed, Link, approx_distance, identity};

/// The bits of a thing's `flags`, numbered as a patch numbers them.
pub mod flag {
    pub const SPECIAL: u32 = 1;
    pub const SOLID: u32 = 1 << 1;
    pub const SHOOTABLE: u32 = 1 << 2;
    pub const NO_SECTOR: u32 = 1 << 3;
    pub const NO_BLOCKMAP: u32 = 1 << 4;
    pub const AMBUSH: u32 = 1 << 5;
    pub const JUST_HIT: u32 = 1 << 6;
    pub const JUST_ATTACKED: u32 = 1 << 7;
    pub const SPAWN_CEILING: u32 = 1 << 8;
    pub const NO_GRAVITY: u32 = 1 << 9;
    pub const DROPOFF: u32 = 1 << 10;
    pub const PICKUP: u32 = 1 << 11;
    pub const NO_CLIP: u32 = 1 << 12;
    pub const FLOAT: u32 = 1 << 14;
    pub const TELEPORT: u32 = 1 << 15;
    pub const MISSILE: u32 = 1 << 16;
    pub const DROPPED: u32 = 1 << 17;
    pub const SHADOW: u32 = 1 << 18;
    pub const NO_BLOOD: u32 = 1 << 19;
    pub const CORPSE: u32 = 1 << 20;
    pub const IN_FLOAT: u32 = 1 << 21;
    pub const COUNT_KILL: u32 = 1 << 22;
    pub const COUNT_ITEM: u32 = 1 << 23;
    pub const SKULL_FLY: u32 = 1 << 24;
    pub const NOT_DEATHMATCH: u32 = 1 << 25;
    /// The lower of the two bits that choose a player's colour.
    pub const TRANSLATION: u32 = 1 << 26;
    pub const TOUCHY: u32 = 1 << 28;
    pub const BOUNCES: u32 = 1 << 29;
    pub const FRIEND: u32 = 1 << 30;
    pub const TRANSLUCENT: u32 = 1 << 31;
}

/// The bits of a thing's `flags2`, which MBF21 names. They stand for what earlier rules tied to certain kinds.
pub mod flag2 {
    pub const LOW_GRAVITY: u32 = 1;
    pub const SHORT_MISSILE_RANGE: u32 = 1 << 1;
    pub const DAMAGE_IGNORED: u32 = 1 << 2;
    pub const NO_RADIUS_DAMAGE: u32 = 1 << 3;
    pub const FORCE_RADIUS_DAMAGE: u32 = 1 << 4;
    pub const HIGHER_MISSILE_CHANCE: u32 = 1 << 5;
    pub const RANGE_HALF: u32 = 1 << 6;
    pub const NO_THRESHOLD: u32 = 1 << 7;
    pub const LONG_MELEE: u32 = 1 << 8;
    pub const BOSS: u32 = 1 << 9;
    pub const MAP07_BOSS1: u32 = 1 << 10;
    pub const MAP07_BOSS2: u32 = 1 << 11;
    pub const E1M8_BOSS: u32 = 1 << 12;
    pub const E2M8_BOSS: u32 = 1 << 13;
    pub const E3M8_BOSS: u32 = 1 << 14;
    pub const E4M6_BOSS: u32 = 1 << 15;
    pub const E4M8_BOSS: u32 = 1 << 16;
    pub const RIP: u32 = 1 << 17;
    pub const FULL_VOLUME: u32 = 1 << 18;
}

/// As the height to spawn at.
pub const ON_FLOOR: Fixed = Fixed::MIN;
pub const ON_CEILING: Fixed = Fixed::MAX;
/// The `move_dir` of a monster that is going nowhere. The others are eighths of a turn.
pub const NO_DIRECTION: i32 = 8;

/// Which of MBF's lists of monsters a thing is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Team {
    Enemies,
    Friends,
}

/// Fields whose names begin with `c_` are only there for the C, and whoever shows it the thing keeps them.
#[repr(C)]
pub struct Thing {
    pub c_thinkers: [Cell<usize>; 2],
    /// All ones once it is removed.
    pub c_function: Cell<usize>,
    pub x: Cell<Fixed>,
    pub y: Cell<Fixed>,
    pub z: Cell<Fixed>,
    pub c_sector_list: [Cell<usize>; 2],
    pub angle: Cell<Angle>,
    pub sprite: Cell<i32>,
    pub picture: Cell<i32>,
    pub next_in_block: Link<Thing>,
    pub previous_in_block: Link<Thing>,
    pub c_subsector: Cell<usize>,
    pub floor_z: Cell<Fixed>,
    pub ceiling_z: Cell<Fixed>,
    pub radius: Cell<Fixed>,
    pub height: Cell<Fixed>,
    pub mom_x: Cell<Fixed>,
    pub mom_y: Cell<Fixed>,
    pub mom_z: Cell<Fixed>,
    pub c_mark: Cell<i32>,
    /// The number of its kind. See [`kind`](crate::kind).
    pub kind: Cell<i32>,
    pub c_info: Cell<&'static Kind>,
    pub tics: Cell<i32>,
    pub frame: Cell<&'static Frame>,
    pub flags: Cell<u32>,
    pub health: Cell<i32>,
    pub move_dir: Cell<i32>,
    pub move_count: Cell<i32>,
    pub target: Link<Thing>,
    pub reaction_time: Cell<i32>,
    pub threshold: Cell<i32>,
    pub player: Link<Player>,
    pub last_look: Cell<i32>,
    pub c_spawn_point: [Cell<i16>; 5],
    /// The number of the map's record that it came from; 0 for none.
    pub record: Cell<u16>,
    pub tracer: Link<Thing>,
    /// One more than the block whose list it is in; 0 for none.
    pub block: Cell<i32>,
    /// Whether it was linked without `NO_SECTOR`, and so is drawn and has contacts.
    pub is_in_sector: Cell<i32>,
    pub c_linked_at: Cell<i32>,
    /// Its place in the state being written.
    pub number: Cell<i32>,

    pub subsector: Cell<&'static Subsector>,
    /// Where it was last linked. A few rules move a thing without linking it again.
    pub linked_at: Cell<[Fixed; 2]>,
    /// The latest of the sectors that it touches.
    pub contacts: Link<Contact>,
    /// The lowest floor that it overhangs.
    pub dropoff_z: Cell<Fixed>,
    pub flags2: Cell<u32>,
    pub last_enemy: Link<Thing>,
    /// Under Boom, what the floor has set for this tic. MBF asks the floor each time.
    pub friction: Cell<Fixed>,
    pub move_factor: Cell<i32>,
    /// Steps left of backing away from its target.
    pub strafe_count: Cell<i32>,
    /// Steps left before it looks for a better target.
    pub pursue_count: Cell<i32>,
    /// How long it has been tipping off a ledge. Each gear halves the push.
    pub gear: Cell<i32>,
    pub is_falling: Cell<bool>,
    /// It has come to rest, which sets a mine.
    pub is_armed: Cell<bool>,
    /// A conveyor or a pusher has moved it since its last step.
    pub is_scrolling: Cell<bool>,
    pub team: Cell<Option<Team>>,
    pub next_in_team: Link<Thing>,
    pub previous_in_team: Link<Thing>,
}

/// That a thing touches a sector. It is in a list of each, newest first, and both orders affect play.
pub struct Contact {
    pub thing: Cell<&'static Thing>,
    pub sector: Cell<&'static Sector>,
    pub next_of_thing: Link<Contact>,
    pub next_in_sector: Link<Contact>,
    pub previous_in_sector: Link<Contact>,
    /// A moving plane has already tried the thing.
    pub is_visited: Cell<bool>,
}

identity!(Thing, Contact);

impl Thing {
    /// A thing as its kind has it, in no list.
    #[inline(always)]
    pub fn new(
        info: &'static Kind,
        frame: &'static Frame,
        [x, y]: [Fixed; 2],
        subsector: &'static Subsector,
    ) -> Self {
        fn zero<T: Default>() -> T {
            T::default()
        }
        let sector = subsector.sector;
        Self {
            c_thinkers: zero(),
            c_function: zero(),
            x: x.into(),
            y: y.into(),
            z: sector.floor.clone(),
            c_sector_list: zero(),
            angle: zero(),
            sprite: frame.sprite.into(),
            picture: frame.picture.into(),
            next_in_block: zero(),
            previous_in_block: zero(),
            c_subsector: subsector.c_address.into(),
            floor_z: sector.floor.clone(),
            ceiling_z: sector.ceiling.clone(),
            radius: info.radius.into(),
            height: info.height.into(),
            mom_x: zero(),
            mom_y: zero(),
            mom_z: zero(),
            c_mark: zero(),
            kind: info.number.into(),
            c_info: info.into(),
            tics: frame.tics.into(),
            frame: frame.into(),
            flags: info.flags.into(),
            health: info.health.into(),
            move_dir: zero(),
            move_count: zero(),
            target: zero(),
            reaction_time: zero(),
            threshold: zero(),
            player: zero(),
            last_look: zero(),
            c_spawn_point: zero(),
            record: zero(),
            tracer: zero(),
            block: zero(),
            is_in_sector: zero(),
            c_linked_at: zero(),
            number: zero(),
            subsector: subsector.into(),
            linked_at: [x, y].into(),
            contacts: zero(),
            dropoff_z: sector.floor.clone(),
            flags2: info.flags2.into(),
            last_enemy: zero(),
            friction: USUAL_FRICTION.into(),
            move_factor: zero(),
            strafe_count: zero(),
            pursue_count: zero(),
            gear: zero(),
            is_falling: zero(),
            is_armed: zero(),
            is_scrolling: zero(),
            team: zero(),
            next_in_team: zero(),
            previous_in_team: zero(),
        }
    }

    #[inline]
    pub fn info(&self) -> &'static Kind {
        self.c_info.get()
    }

    #[inline]
    pub fn is(&self, kind: i32) -> bool {
        self.kind.get() == kind
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.flags.get() & flags != 0
    }

    #[inline]
    pub fn has2(&self, flags2: u32) -> bool {
        self.flags2.get() & flags2 != 0
    }

    #[inline]
    pub fn set_flags(&self, flags: u32) {
        self.flags.set(self.flags.get() | flags);
    }

    #[inline]
    pub fn clear_flags(&self, flags: u32) {
        self.flags.set(self.flags.get() & !flags);
    }

    /// What refers to a removed thing can go on reading it.
    #[inline]
    pub fn is_removed(&self) -> bool {
        self.c_function.get() == usize::MAX
    }

    pub fn mark_removed(&self) {
        self.c_function.set(usize::MAX);
    }

    #[inline]
    pub fn is_alive(&self) -> bool {
        self.health.get() > 0
    }

    /// Alive, and able to chase.
    #[inline]
    pub fn is_sentient(&self) -> bool {
        self.is_alive() && self.info().see_frame != 0
    }

    /// Whether it counts as a monster when MBF looks for one.
    #[inline]
    pub fn is_combatant(&self) -> bool {
        self.is_alive() && (self.has(flag::COUNT_KILL) || self.is(crate::kind::LOST_SOUL))
    }

    pub fn is_on_side_of(&self, other: &Self) -> bool {
        self.has(flag::FRIEND) == other.has(flag::FRIEND)
    }

    /// Whether both are on the players' side.
    pub fn is_ally_of(&self, other: &Self) -> bool {
        self.has(flag::FRIEND) && other.has(flag::FRIEND)
    }

    pub fn take_side_of(&self, other: &Self) {
        self.flags.set(self.flags.get() & !flag::FRIEND | other.flags.get() & flag::FRIEND);
    }

    /// The player whose body it is. A voodoo doll has a `player`, but is not that player's body.
    #[inline]
    pub fn own_player(&self) -> Option<&'static Player> {
        self.player.get().filter(|player| player.body.get().is_some_and(|body| body == self))
    }

    #[inline]
    pub fn sector(&self) -> &'static Sector {
        self.subsector.get().sector
    }

    #[inline]
    pub fn contacts(&self) -> impl Iterator<Item = &'static Contact> + use<> {
        iter::successors(self.contacts.get(), |contact| contact.next_of_thing.get())
    }

    /// The sectors that it touches.
    #[inline]
    pub fn sectors(&self) -> impl Iterator<Item = &'static Sector> + use<> {
        self.contacts().map(|contact| contact.sector.get())
    }

    #[inline]
    pub fn position(&self) -> [Fixed; 2] {
        [self.x.get(), self.y.get()]
    }

    #[inline]
    pub fn top(&self) -> Fixed {
        self.z.get() + self.height.get()
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.mom_x.get().0 | self.mom_y.get().0 != 0
    }

    #[inline]
    pub fn set_momentum(&self, [x, y]: [Fixed; 2]) {
        self.mom_x.set(x);
        self.mom_y.set(y);
    }

    #[inline]
    pub fn push(&self, [x, y]: [Fixed; 2]) {
        self.set_momentum([self.mom_x.get() + x, self.mom_y.get() + y]);
    }

    pub fn stop(&self) {
        self.set_momentum([Fixed::ZERO; 2]);
        self.mom_z.set(Fixed::ZERO);
    }

    #[inline]
    pub fn distance_to(&self, other: &Self) -> Fixed {
        approx_distance(other.x.get() - self.x.get(), other.y.get() - self.y.get())
    }

    #[inline]
    pub fn angle_to(&self, other: &Self) -> Angle {
        Angle::of(other.x.get() - self.x.get(), other.y.get() - self.y.get())
    }

    #[inline]
    pub fn set_subsector(&self, subsector: &'static Subsector) {
        self.subsector.set(subsector);
        self.c_subsector.set(subsector.c_address);
    }

    /// Shows a frame, without its time or its action.
    #[inline]
    pub fn show(&self, frame: &'static Frame) {
        self.frame.set(frame);
        self.sprite.set(frame.sprite);
        self.picture.set(frame.picture);
    }
}
