//! The places that a player can name: features and things that they have seen, and the edges of what they know.

use model::{Category, Colour, FeatureKind, Trigger};
use serde::Serialize;

use crate::geometry::{Point, distance, gap};
use crate::goals::Goal;
use crate::grid::{PITCH, around};
use crate::memory::{Feature, HEIGHT, Line, Memory, Thing, Walker};
use crate::search::{Search, neighbours};
use crate::terrain::*;

/// In cells: an unseen patch that is smaller than the first hides nothing, and one as large as the second may lead on.
const SLIVER: usize = 12;
const EXPANSE: usize = 400;
/// How much farther one would walk to an edge that may lead on than to a patch.
const PATCH_DETOUR: u32 = 700;
/// Edges that are closer than this count as one.
const EDGE_SPACING: f64 = 224.0;
const MOST_EDGES: usize = 8;
/// Only the nearest features and things of little worth get a route, which bounds the work.
const MOST_ROUTED: usize = 48;
/// A run over less harmful floor than this costs one burn at most.
pub const SHORT_WADE: i32 = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub id: String,
    /// A feature's kind, a thing's category, or `unexplored`.
    pub kind: &'static str,
    pub name: String,
    /// The key that it needs, unless the player has that.
    pub needs: Option<Colour>,
    pub by: Option<Trigger>,
    pub bearing: i32,
    pub distance: i32,
    /// How far above the player one stands there, or the thing lies.
    pub above: i32,
    pub x: i32,
    pub y: i32,
    /// Whether the player has worked it.
    pub tried: bool,
    /// `None` if no way is known.
    pub route: Option<Route>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Route {
    pub length: i32,
    /// How much of that is over harmful floor.
    pub harmful: i32,
    /// Whether it has a drop or a teleporter from which no way back is known.
    pub one_way: bool,
}

impl Route {
    fn is_risky(&self) -> bool {
        self.one_way || self.harmful > SHORT_WADE
    }
}

/// Where to explore next.
#[derive(Clone, Copy, Debug)]
pub enum Lead {
    Edge(Point),
    /// Floor that has not been seen since the level may have changed.
    Stale(Point),
    /// An edge past a one-way drop or much harmful floor.
    Risky(Point),
}

/// Measures the unseen patches that a search meets, each once.
struct Patches<'a> {
    terrain: &'a Terrain,
    is_measured: Vec<bool>,
    /// Of a patch that is known to be large.
    is_expanse: Vec<bool>,
}

impl<'a> Patches<'a> {
    fn new(terrain: &'a Terrain) -> Self {
        Self {
            terrain,
            is_measured: vec![false; terrain.nodes.len()],
            is_expanse: vec![false; terrain.nodes.len()],
        }
    }

    /// How much less than an open edge this cell is worth, or `None` if it is worth nothing.
    fn detour(&mut self, start: usize) -> Option<u32> {
        if self.terrain.nodes[start].is(SEEN) || std::mem::replace(&mut self.is_measured[start], true) {
            return None;
        }
        let (mut patch, mut done, mut leads_on) = (vec![start], 0, false);
        while let Some(&index) = patch.get(done).filter(|_| done < EXPANSE) {
            done += 1;
            leads_on |= neighbours(self.terrain, index).count() < 8;
            for (next, _) in
                neighbours(self.terrain, index).filter(|it| !self.terrain.nodes[it.0].is(SEEN | BLOCKED))
            {
                leads_on |= self.is_expanse[next];
                patch.extend(Some(next).filter(|_| !std::mem::replace(&mut self.is_measured[next], true)));
            }
        }
        leads_on |= done == EXPANSE;
        patch.iter().for_each(|&index| self.is_expanse[index] = leads_on);
        if leads_on { Some(0) } else { (done >= SLIVER).then_some(PATCH_DETOUR) }
    }
}

/// A search that has run to its end.
struct Survey<'a> {
    search: Search<'a>,
    has_way_back: Vec<bool>,
    /// The most promising first, and whether each may lead on.
    edges: Vec<(usize, bool)>,
}

impl<'a> Survey<'a> {
    fn new(terrain: &'a Terrain, walker: &Walker) -> Self {
        let (mut search, mut patches) = (Search::new(terrain, walker, 0), Patches::new(terrain));
        let mut edges =
            Vec::from_iter(search.by_ref().filter_map(|(at, cost)| Some((cost, patches.detour(at)?, at))));
        edges.sort_by_key(|&(cost, detour, _)| cost.saturating_add(detour));
        let edges = edges.into_iter().map(|(_, detour, index)| (index, detour == 0)).collect();
        Self { has_way_back: search.ways_back(), search, edges }
    }

    /// With the height at its end.
    fn route(&self, to: usize) -> (Route, i32) {
        let (path, terrain) = (self.search.path(to), self.search.terrain);
        let length = |kind: Traits| {
            let steps = path.windows(2).filter(|it| it[1].1 & TELEPORT == 0 && it[1].1 & kind == kind);
            steps.map(|it| distance(terrain.point(it[0].0), terrain.point(it[1].0))).sum::<f64>() as i32
        };
        let last =
            path.iter().map(|it| it.0).rfind(|&index| terrain.nodes[index].has_footing()).unwrap_or(to);
        let one_way = !self.has_way_back[last] && path.iter().any(|it| it.1 & (DROP | TELEPORT) != 0);
        (Route { length: length(0), harmful: length(HARMFUL), one_way }, terrain.nodes[last].floor)
    }

    fn route_for(&self, memory: &Memory, goal: &Goal) -> Option<(Route, i32)> {
        let stands = goal.stands(memory, self.search.terrain).into_iter();
        let costs = stands
            .filter_map(|(index, (extra, _))| Some((self.search.cost(index)?.saturating_add(extra), index)));
        Some(self.route(costs.min()?.1))
    }
}

impl Feature {
    fn id(&self, index: usize) -> String {
        let letter = match self.kind {
            FeatureKind::Exit => 'x',
            FeatureKind::Door => 'd',
            FeatureKind::Switch => 's',
            FeatureKind::Lift => 'l',
            FeatureKind::Teleporter => 't',
        };
        format!("{letter}{}", index + 1)
    }
}

impl Thing {
    fn id(&self) -> String {
        format!(
            "{}{}",
            if self.category <= Category::Explosive || self.category == Category::Corpse { 'm' } else { 'i' },
            self.number
        )
    }

    fn goal(&self) -> Goal {
        if self.category <= Category::Explosive {
            Goal::Near(self.at, 64.0)
        } else {
            Goal::Item(self.at, self.z)
        }
    }
}

impl Place {
    fn new(walker: &Walker, id: String, kind: &'static str, at: Point, route: Option<(Route, i32)>) -> Self {
        let ([x, y], above) = (at.map(|it| it.round() as i32), route.map_or(0, |(_, z)| z - walker.z));
        let (bearing, distance, route) = (walker.bearing(at), walker.distance(at), route.map(|it| it.0));
        Self {
            id,
            kind,
            name: kind.into(),
            needs: None,
            by: None,
            bearing,
            distance,
            above,
            x,
            y,
            tried: false,
            route,
        }
    }
}

impl Memory {
    /// Those of a feature's lines that still work.
    fn working<'a>(&'a self, feature: &'a Feature) -> impl Iterator<Item = &'a Line> {
        feature.lines.iter().map(|number| &self.lines[number]).filter(|line| line.fixture.is_some())
    }

    fn goal_of(&self, feature: &Feature) -> Goal {
        Goal::Work(self.working(feature).filter_map(Line::handle).collect())
    }

    /// The goal that an id stands for, and its kind if it is a feature. A thing also goes by the engine's id.
    pub fn find(&self, id: &str) -> Option<(Goal, Option<FeatureKind>)> {
        let mut features =
            self.features.iter().enumerate().filter(|(_, it)| self.working(it).next().is_some());
        let feature =
            features.find(|(index, it)| it.id(*index) == id).map(|(_, it)| (self.goal_of(it), Some(it.kind)));
        let edge = (1..).zip(&self.edges).find(|(number, _)| format!("u{number}") == id);
        let thing =
            self.thing_named(id).map(|id| &self.things[&id]).filter(|it| !it.is_gone).map(Thing::goal);
        feature.or(thing.or(edge.map(|(_, &at)| Goal::Near(at, 32.0))).map(|goal| (goal, None)))
    }

    /// The engine's id for a thing that has been seen.
    pub fn thing_named(&self, id: &str) -> Option<u32> {
        let number = id.trim_start_matches('#').parse().ok();
        self.things.iter().find(|(key, it)| Some(**key) == number || it.id() == id).map(|(key, _)| *key)
    }

    /// The short id for one of the engine's.
    pub fn id_of_thing(&self, id: u32) -> Option<String> {
        self.things.get(&id).map(Thing::id)
    }

    /// The ids and names of all that would make an explorer stop and think.
    pub fn finds(&self, owned: &[&str]) -> Vec<(String, String)> {
        let features = self.features.iter().enumerate();
        let features = features.filter(|(_, it)| matches!(it.kind, FeatureKind::Exit | FeatureKind::Switch));
        let things = self
            .things
            .values()
            .filter(|it| matches!(it.category, Category::Key | Category::Weapon) && !it.is_gone);
        let features = features.map(|(index, it)| (it.id(index), it.kind.word().into()));
        features
            .chain(
                things.filter(|it| !owned.contains(&it.name.as_str())).map(|it| (it.id(), it.name.clone())),
            )
            .collect()
    }

    /// Features, then items, each the nearest first; and then edges, the most promising first.
    pub fn places(&mut self, walker: &Walker) -> Vec<Place> {
        let terrain = Terrain::new(self, walker);
        let survey = Survey::new(&terrain, walker);
        let away = |line: &Line| gap(line.ends, walker.at);
        let mut features = Vec::from_iter(self.features.iter().enumerate().filter_map(|(index, feature)| {
            Some((index, feature, self.working(feature).min_by(|a, b| away(a).total_cmp(&away(b)))?))
        }));
        features.sort_by(|a, b| away(a.2).total_cmp(&away(b.2)));
        let mut places = Vec::new();
        for (rank, (index, feature, line)) in features.into_iter().enumerate() {
            let Some((fixture, handle)) = line.fixture.zip(line.handle()) else { continue };
            let meaning = fixture.meaning;
            if rank < MOST_ROUTED
                || meaning.lock.is_some()
                || !matches!(feature.kind, FeatureKind::Door | FeatureKind::Lift)
            {
                let route = survey.route_for(self, &self.goal_of(feature));
                places.push(Place {
                    name: meaning.name(self.opening(line) >= HEIGHT).into(),
                    needs: meaning.key().filter(|_| !walker.unlocks(meaning.lock)),
                    by: Some(meaning.by),
                    tried: feature.is_tried,
                    ..Place::new(walker, feature.id(index), feature.kind.word(), handle.aim(walker.at), route)
                });
            }
        }

        let mut items = Vec::from_iter(
            self.things.values().filter(|it| !it.is_gone && it.category > Category::Explosive),
        );
        items.sort_by_key(|it| walker.distance(it.at));
        for (_, it) in items
            .into_iter()
            .enumerate()
            .filter(|(rank, it)| *rank < MOST_ROUTED || it.category <= Category::Weapon)
        {
            let place =
                Place::new(walker, it.id(), it.category.word(), it.at, survey.route_for(self, &it.goal()));
            places.push(Place { name: it.name.clone(), above: it.z - walker.z, ..place });
        }

        let mut listed = Vec::<Point>::new();
        for &(index, leads_on) in &survey.edges {
            let at = terrain.point(index);
            if listed.len() < MOST_EDGES && listed.iter().all(|&other| distance(other, at) > EDGE_SPACING) {
                listed.push(at);
                let place =
                    Place::new(walker, self.name_edge(at), "unexplored", at, Some(survey.route(index)));
                places.push(Place {
                    name: if leads_on { "unexplored" } else { "unexplored corner" }.into(),
                    ..place
                });
            }
        }
        places
    }

    /// An edge keeps its id while it stays about where it was.
    fn name_edge(&mut self, at: Point) -> String {
        let known = self.edges.iter().position(|&edge| distance(edge, at) < EDGE_SPACING / 2.0);
        let index = known.unwrap_or(self.edges.len());
        self.edges.resize(self.edges.len().max(index + 1), at);
        self.edges[index] = at;
        format!("u{}", index + 1)
    }

    /// The nearest edge that is safe to go to; or else floor to look at again; or else any edge.
    pub fn lead(&self, walker: &Walker) -> Option<Lead> {
        let terrain = Terrain::new(self, walker);
        let mut patches = Patches::new(&terrain);
        if let Some(edge) =
            Search::new(&terrain, walker, DROP | HARMFUL | TELEPORT).best(|it| patches.detour(it))
        {
            return Some(Lead::Edge(terrain.point(edge)));
        }
        let survey = Survey::new(&terrain, walker);
        if let Some(&(edge, _)) = survey.edges.iter().find(|it| !survey.route(it.0).0.is_risky()) {
            return Some(Lead::Edge(terrain.point(edge)));
        }
        let is_stale = |index: usize| {
            let mut near = around(terrain.point(index), 2.0 * PITCH);
            terrain.nodes[index].is(STALE) && near.all(|cell| terrain.node(cell).is(STALE))
        };
        let stale = |is_safe: bool| {
            let mut cells = Search::new(&terrain, walker, 0).map(|(index, _)| index);
            cells.find(|&index| is_stale(index) && (survey.has_way_back[index] || !is_safe))
        };
        if let Some(index) = stale(true).filter(|&index| !survey.route(index).0.is_risky()) {
            return Some(Lead::Stale(terrain.point(index)));
        }
        survey
            .edges
            .first()
            .map(|it| it.0)
            .or_else(|| stale(false))
            .map(|index| Lead::Risky(terrain.point(index)))
    }
}
