//! What a map's lines and sectors come to in every game, worked out once.

use std::collections::BTreeMap;

use model::specials::{LineType, SectorType};

use super::forces::Forces;
use super::lights::{Light, Rhythm};
use super::scrollers::Scrollers;
use crate::map::{Line, Map, Sector};
use crate::world::World;

/// How many sectors and walls a map's scrollers, friction and pushers may work in all. Each line of theirs works all
/// that have its tag, so a map could otherwise ask for billions.
const MOST_WORKED: usize = 1 << 18;

/// Sectors or lines by their tags, each tag's in the map's order.
pub(super) struct Tagged<T: 'static>(BTreeMap<i16, Vec<&'static T>>);

impl<T> Default for Tagged<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Tagged<T> {
    fn new(all: &'static [T], tag_of: impl Fn(&T) -> i16) -> Self {
        let mut tagged = Self::default();
        all.iter().for_each(|each| tagged.0.entry(tag_of(each)).or_default().push(each));
        tagged
    }

    pub fn with(&self, tag: i16) -> &[&'static T] {
        self.0.get(&tag).map_or(&[], Vec::as_slice)
    }
}

/// A sector that does something from the level's start.
pub(super) struct SectorHabit {
    pub sector: &'static Sector,
    pub sector_type: SectorType,
    /// Without `comp_model` and with it, which changes who the neighbours are.
    lights: Option<[Light; 2]>,
}

impl SectorHabit {
    pub fn light(&self, w: &World) -> Option<Light> {
        Some(self.lights?[usize::from(w.rules().comp_model)])
    }
}

#[derive(Default)]
pub struct Baked {
    pub scrollers: Scrollers,
    pub(super) forces: Forces,
    pub(super) sectors: Tagged<Sector>,
    pub(super) lines: Tagged<Line>,
    pub(super) habits: Vec<SectorHabit>,
    pub(super) is_lit: Vec<bool>,
    pub(super) secrets: i32,
    /// It is past [`MOST_WORKED`], and cannot be played.
    pub(super) is_overworked: bool,
}

impl Baked {
    /// The map's own lights in the order in which they think, before their phases are drawn.
    pub fn lights(&self, w: &World) -> impl Iterator<Item = Light> {
        self.habits.iter().filter_map(|habit| habit.light(w))
    }
}

/// The map must be as its file has it.
pub fn bake(map: &'static Map) -> Baked {
    let (sectors, lines) = (Tagged::new(map.sectors, |it| it.tag), Tagged::new(map.lines, |it| it.tag));
    let mut baked = Baked { is_lit: vec![false; map.sectors.len()], ..Baked::default() };
    for sector in map.sectors {
        let sector_type = SectorType(sector.special.get());
        baked.secrets += i32::from(sector_type.is_secret());
        if let Some(habit) = sector_type.habit() {
            let lights =
                Rhythm::of(habit).map(|rhythm| [false, true].map(|it| Light::new(sector, rhythm, it)));
            baked.is_lit[sector.number] = lights.is_some();
            baked.habits.push(SectorHabit { sector, sector_type, lights });
        }
    }
    for line in map.lines {
        if let Some(LineType::Property(property)) = LineType::of(line.special.get()) {
            baked.scrollers.add(line, property, sectors.with(line.tag), lines.with(line.tag));
            baked.forces.add(line, property, sectors.with(line.tag));
            if baked.scrollers.count() + baked.forces.count() > MOST_WORKED {
                baked.is_overworked = true;
                break;
            }
        }
    }
    Baked { sectors, lines, ..baked }
}

impl World {
    /// The sectors with a tag, paying for each and for a look at its lines.
    pub(super) fn tagged(&self, tag: i16) -> impl Iterator<Item = &'static Sector> {
        let sectors = self.baked().sectors.with(tag).iter().copied();
        sectors.take_while(|sector| self.spend(1 + sector.lines().len() as i32))
    }

    pub(super) fn tagged_lines(&self, tag: i16) -> impl Iterator<Item = &'static Line> {
        self.baked().lines.with(tag).iter().copied().take_while(|_| self.spend(1))
    }
}
