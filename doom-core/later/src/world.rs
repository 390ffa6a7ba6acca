//! All that the rules work on, and what they ask of the engine around them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::iter;

use model::{Complevel, Rules, SEATS};

use crate::map::{Line, Map, Part, Sector, Side, Subsector, line_flag};
use crate::physics::{Blast, ContactPool, Probe, Roll};
use crate::player::Player;
use crate::random::{Draw, Generator};
use crate::specials::{SpecialId, Specials};
use crate::tables::{Frame, Tables};
use crate::thing::Thing;
use crate::units::{Angle, Fixed};

/// Where a sound is made.
#[derive(Clone, Copy)]
pub enum Origin {
    Everywhere,
    Thing(&'static Thing),
    Sector(&'static Sector),
    /// Only this player hears it.
    Player(&'static Player),
}

/// A special that the death of a map's last boss of some kind sets off.
#[derive(Clone, Copy)]
pub struct BossAction {
    pub kind: i32,
    pub special: i16,
    pub tag: i16,
}

/// The engine around the rules.
pub trait Host {
    /// Gives a thing a place that lasts until a map is next entered.
    fn keep(&self, thing: Thing) -> &'static Thing;
    fn subsector_at(&self, x: Fixed, y: Fixed) -> usize;
    fn sound(&self, origin: Origin, sound: i32);
    /// Shows a player the string that a BEX patch calls `name`.
    fn tell(&self, player: &Player, name: &'static str);
    fn line_changes(&self, line: &Line);
    fn side_changes(&self, side: &Side);
    fn texture_height(&self, texture: i16) -> Fixed;
    /// A switch's place in the list of switches' textures, and the other texture of its pair.
    fn switch_partner(&self, texture: i16) -> Option<(usize, i16)>;
    /// `None` unless UMAPINFO replaces this map's.
    fn boss_actions(&self) -> Option<Vec<BossAction>>;
    fn exit_level(&self, is_secret: bool);
    /// Starts the tune of a music changer of this number. False if it has none.
    fn change_music(&self, number: u8) -> bool;
    fn player_spawned(&self, player: &Player);
    fn damaged(&self, target: &Thing, source: Option<&Thing>, amount: i32);
    fn picked_up(&self, item: &Thing, player: &Player);
    fn jumped(&self, thing: &'static Thing);
    /// Fails the tic, and drains the fuel.
    fn fault(&self, cause: &str);
}

/// The engine's variables that the rules share. Its booleans are numbers.
pub struct Game {
    pub players: &'static [Player; SEATS],
    pub is_seated: &'static [Cell<i32>; SEATS],
    /// From 0.
    pub skill: &'static Cell<i32>,
    pub episode: &'static Cell<i32>,
    pub map: &'static Cell<i32>,
    pub netgame: &'static Cell<i32>,
    /// 0 for co-op, 2 if items come back.
    pub deathmatch: &'static Cell<i32>,
    pub no_monsters: &'static Cell<i32>,
    pub fast: &'static Cell<i32>,
    pub respawn_monsters: &'static Cell<i32>,
    pub tic: &'static Cell<i32>,
    pub level_time: &'static Cell<i32>,
    pub total_kills: &'static Cell<i32>,
    pub total_items: &'static Cell<i32>,
    pub total_secrets: &'static Cell<i32>,
    /// The work that this tic may still do.
    pub fuel: &'static Cell<i32>,
    pub is_commercial: bool,
    pub is_shareware: bool,
    pub sky_flat: i16,
}

#[derive(Clone, Copy)]
pub enum Thinker {
    Thing(&'static Thing),
    Special(SpecialId),
    /// A special that has ended in this tic. Another may have its id already.
    Ended,
}

impl Thinker {
    #[inline]
    pub fn goes_on(&self) -> bool {
        match self {
            Self::Thing(thing) => !thing.is_removed(),
            Self::Special(_) => true,
            Self::Ended => false,
        }
    }
}

/// What passes from tic to tic and belongs to no thing, sector or player.
#[derive(Default)]
pub struct Lasting {
    /// The tic from which revenants' missiles and `demo_insurance` count. Boom moves it to each level's start.
    pub base_tic: Cell<i32>,
    /// In the levels that have been finished.
    pub seconds_played: Cell<i32>,
    /// Whether the player who moved last stood on the floor. One who cannot move yet reads another's.
    pub is_on_ground: Cell<bool>,
    /// Whether the last attack had a fist's range. Any puff then starts without its spark.
    pub was_punch: Cell<bool>,
    /// Under MBF, the part of each player's momentum that is the player's own doing. Only that makes the view bob.
    pub bobbing: [[Cell<Fixed>; 2]; SEATS],
    /// The place of the boss's next target, and whether it skips that cube on the easy skills.
    pub boss_turn: Cell<u32>,
    pub boss_skips: Cell<bool>,
    /// Players' corpses, oldest first.
    pub bodies: RefCell<VecDeque<&'static Thing>>,
    /// The records of the items that wait to come back, each with the time when it was taken.
    pub taken_items: RefCell<VecDeque<(u16, i32)>>,
    /// The frames whose `A_LineEffect` has used up or turned round its special. They stay so in later levels.
    pub changed_frames: RefCell<BTreeSet<i32>>,
    /// The music changer that a player last stood by, the tics until it takes effect, and the one in effect.
    pub next_music: Cell<u8>,
    pub music_delay: Cell<u8>,
    pub music: Cell<u8>,
}

pub struct World {
    pub game: Game,
    pub tables: &'static Tables,
    pub host: &'static dyn Host,
    pub generator: Generator,
    pub lasting: Lasting,
    pub specials: Specials,
    pub thinkers: RefCell<Vec<Thinker>>,
    /// By [`Team`](crate::Team).
    pub teams: [Roll; 2],
    pub(crate) rules: Cell<Rules>,
    pub(crate) complevel: Cell<Complevel>,
    pub(crate) map: Cell<Option<&'static Map>>,
    pub(crate) probe: Probe,
    pub(crate) blast: Cell<Option<Blast>>,
    /// A player's attack reads this once it has landed. By then its victim may have aimed at something else.
    pub(crate) last_aimed_at: Cell<Option<&'static Thing>>,
    pub(crate) contact_pool: ContactPool,
    /// The number of the latest search. Searches nest, and an inner one's marks then hide lines from the outer.
    pub(crate) mark: Cell<u64>,
    /// How many actions have called each other.
    pub(crate) depth: Cell<u32>,
    /// Stands in for a player when a monster sets off a line.
    pub(crate) nobody: &'static Player,
}

impl World {
    pub fn new(game: Game, tables: &'static Tables, host: &'static dyn Host) -> Self {
        Self {
            game,
            tables,
            host,
            generator: Generator::default(),
            lasting: Lasting::default(),
            specials: Specials::default(),
            thinkers: RefCell::default(),
            teams: Default::default(),
            rules: Rules::of(Complevel::Boom).into(),
            complevel: Complevel::Boom.into(),
            map: None.into(),
            probe: Probe::default(),
            blast: None.into(),
            last_aimed_at: None.into(),
            contact_pool: ContactPool::default(),
            mark: 0.into(),
            depth: 0.into(),
            nobody: Box::leak(Box::default()),
        }
    }

    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules.get()
    }

    /// MBF, or MBF21.
    #[inline]
    pub fn is_mbf(&self) -> bool {
        self.complevel.get() >= Complevel::Mbf
    }

    #[inline]
    pub fn is_mbf21(&self) -> bool {
        self.complevel.get() == Complevel::Mbf21
    }

    #[inline]
    pub fn is_netgame(&self) -> bool {
        self.game.netgame.get() != 0
    }

    #[inline]
    pub fn is_deathmatch(&self) -> bool {
        self.game.deathmatch.get() != 0
    }

    #[inline]
    pub fn is_nightmare(&self) -> bool {
        self.game.skill.get() == 4
    }

    #[inline]
    pub fn is_fast(&self) -> bool {
        self.is_nightmare() || self.game.fast.get() != 0
    }

    #[inline]
    pub fn map(&self) -> &'static Map {
        self.map.get().expect("a map is entered before anything happens in it")
    }

    #[inline]
    pub fn sectors(&self) -> &'static [Sector] {
        self.map().sectors
    }

    #[inline]
    pub fn lines(&self) -> &'static [Line] {
        self.map().lines
    }

    #[inline]
    pub fn sides(&self) -> &'static [Side] {
        self.map().sides
    }

    /// Those of a line's flags that count under the rules in force.
    #[inline]
    pub fn line_flags(&self, line: &Line) -> u16 {
        match self.is_mbf21() {
            true if line.flags & line_flag::RESERVED != 0 && self.rules().comp_reservedlineflag => {
                line.flags & 0x1ff
            }
            true => line.flags,
            false => line.flags & 0x3ff,
        }
    }

    #[inline]
    pub fn subsector_at(&self, x: Fixed, y: Fixed) -> &'static Subsector {
        &self.map().subsectors[self.host.subsector_at(x, y)]
    }

    pub fn sector_at(&self, x: Fixed, y: Fixed) -> &'static Sector {
        self.subsector_at(x, y).sector
    }

    #[inline]
    pub fn has_sky(&self, sector: &Sector) -> bool {
        sector.ceiling_flat.get() == self.game.sky_flat
    }

    /// The players who are in the game.
    pub fn players(&self) -> impl Iterator<Item = &'static Player> + use<> {
        let seats = self.game.players.iter().zip(self.game.is_seated);
        seats.filter(|(_, is_seated)| is_seated.get() != 0).map(|(player, _)| player)
    }

    pub fn seat_of(&self, player: &Player) -> usize {
        self.game.players.iter().position(|seated| seated == player).unwrap_or(0)
    }

    /// The part of a player's momentum that makes the view bob under MBF.
    pub fn bobbing(&self, player: &Player) -> &[Cell<Fixed>; 2] {
        &self.lasting.bobbing[self.seat_of(player)]
    }

    /// In the order in which they think, with any that are spawned meanwhile.
    pub fn things(&self) -> impl Iterator<Item = &'static Thing> {
        let mut at = 0;
        iter::from_fn(move || {
            let thinkers = self.thinkers.borrow();
            loop {
                let thinker = *thinkers.get(at)?;
                at += 1;
                match thinker {
                    Thinker::Thing(thing) if !thing.is_removed() => return Some(thing),
                    _ => {}
                }
            }
        })
    }

    /// The same for a search during play, which pays for them.
    pub fn search_things(&self) -> impl Iterator<Item = &'static Thing> {
        self.things().take_while(|_| self.spend(1))
    }

    pub fn add_special(&self, id: SpecialId) {
        self.thinkers.borrow_mut().push(Thinker::Special(id));
    }

    /// From 0 to 255.
    #[inline]
    pub fn random(&self, purpose: Draw) -> i32 {
        if self.rules().demo_insurance {
            self.generator.next(purpose).wrapping_add(self.tics_since_base().wrapping_mul(7)) & 255
        } else {
            self.generator.next(Draw::Any) & 255
        }
    }

    /// The difference of two draws.
    pub(crate) fn spread(&self, purpose: Draw) -> i32 {
        let first = self.random(purpose);
        first - self.random(purpose)
    }

    pub(crate) fn spread_angle(&self, purpose: Draw, shift: u32) -> Angle {
        Angle((self.spread(purpose) << shift) as u32)
    }

    /// A throw of a die with so many faces, times `each`.
    pub(crate) fn roll(&self, purpose: Draw, faces: i32, each: i32) -> i32 {
        (self.random(purpose).checked_rem(faces).unwrap_or(0) + 1).wrapping_mul(each)
    }

    pub(crate) fn tics_since_base(&self) -> i32 {
        self.game.tic.get().wrapping_sub(self.lasting.base_tic.get())
    }

    /// Pays for work. Once this is false the tic has failed, and every long loop must end.
    #[inline]
    pub fn spend(&self, work: i32) -> bool {
        let left = self.game.fuel.get();
        if left >= 0 {
            self.game.fuel.set(left - work);
        }
        left >= work
    }

    #[inline]
    pub fn new_search(&self) -> u64 {
        self.mark.set(self.mark.get() + 1);
        self.mark.get()
    }

    #[inline]
    pub fn frame(&self, number: i32) -> &'static Frame {
        self.tables.frame(number)
    }

    /// How long a frame lasts in this game.
    #[inline]
    pub fn duration(&self, frame: &Frame) -> i32 {
        if frame.is_halved_when_fast && frame.tics != 1 && self.is_fast() {
            frame.tics >> 1
        } else {
            frame.tics
        }
    }

    /// A monster's step in map units, or a missile's speed in fixed point.
    #[inline]
    pub(crate) fn speed_of(&self, thing: &Thing) -> i32 {
        let info = thing.info();
        if info.fast_speed != -1 && self.is_fast() { info.fast_speed } else { info.speed }
    }

    pub fn sound(&self, thing: &'static Thing, sound: i32) {
        self.host.sound(Origin::Thing(thing), sound);
    }

    pub fn sector_sound(&self, sector: &'static Sector, sound: i32) {
        self.host.sound(Origin::Sector(sector), sound);
    }

    pub fn player_sound(&self, player: &'static Player, sound: i32) {
        self.host.sound(Origin::Player(player), sound);
    }

    pub fn loud_sound(&self, sound: i32) {
        self.host.sound(Origin::Everywhere, sound);
    }

    pub fn tell(&self, player: &Player, name: &'static str) {
        self.host.tell(player, name);
    }

    pub fn exit_level(&self, is_secret: bool) {
        self.host.exit_level(is_secret);
    }

    /// No frame is to show the thing on its way here.
    pub fn jumped(&self, thing: &'static Thing) {
        self.host.jumped(thing);
    }

    pub fn set_line_special(&self, line: &Line, special: i16) {
        self.host.line_changes(line);
        line.special.set(special);
    }

    pub fn set_texture(&self, side: &Side, part: Part, texture: i16) {
        self.host.side_changes(side);
        side.textures[part as usize].set(texture);
    }

    pub fn texture_height(&self, texture: i16) -> Fixed {
        self.host.texture_height(texture)
    }

    pub fn switch_partner(&self, texture: i16) -> Option<(usize, i16)> {
        self.host.switch_partner(texture)
    }
}
