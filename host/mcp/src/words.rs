//! The text that a model reads. Each word costs its user, so it leaves out what is usual.

use atlas::{Course, Harm, Memory, Place, SHORT_WADE, Walker};
use model::{AMMO, Agent, Category, HappeningKind, KEYS, NamedThing, Outcome, Player, WEAPONS};

use crate::pilot::{Story, is_too_steep};
use crate::table::Moment;

const WAYS: [(&str, i32); 4] = [("ahead", 0), ("left", 90), ("behind", 180), ("right", -90)];
/// A height that a player can step is not worth a word.
const STEP: i32 = 24;
/// `go` opens doors and rides lifts by itself, so only those at hand are listed.
const AT_HAND: i32 = 256;

pub fn story(story: &Story, agent: &Agent, memory: &Memory) -> Vec<String> {
    let mut lines = story.notes.clone();
    let hits = tally(story.hits.iter());
    match (story.shots, hits.as_str()) {
        (0, "") => {}
        (0, hits) => lines.push(format!("You hit: {hits}.")),
        (shots, "") => lines.push(format!("You fired {shots} and saw no hit.")),
        (shots, hits) => lines.push(format!("You fired {shots} and hit: {hits}.")),
    }
    let (mut killed, mut taken, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for kind in &story.happenings {
        match kind {
            HappeningKind::Death { thing, .. } => killed.push(thing),
            HappeningKind::Pickup { thing, .. } => taken.push(thing),
            HappeningKind::Secret { .. } => others.push("You found a secret.".into()),
            HappeningKind::Message { text, .. } => others.push(format!("Message: {text}")),
            HappeningKind::LevelEnd { map, .. } => others.push(format!("You reached the exit of {map}.")),
            HappeningKind::Damage { .. } => {}
        }
    }
    for (title, names) in [("You killed", killed), ("You took", taken)] {
        lines.extend((!names.is_empty()).then(|| format!("{title}: {}.", tally(names.into_iter()))));
    }
    others.dedup();
    lines.extend(others);
    lines.extend(story.hurt.as_ref().zip(agent.hurt.as_ref()).map(|(felt, seen)| {
        let cause = match (&felt.by, &seen.by) {
            (_, Some(thing)) => name_of(memory, thing),
            (Some(_), None) => "something out of sight".into(),
            (None, None) => "your surroundings".into(),
        };
        format!("Hurt for {} by {cause}.", felt.amount)
    }));
    lines
}

fn tally<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut names = Vec::from_iter(names);
    names.sort();
    let count = |same: &[&String]| {
        if same.len() == 1 { same[0].clone() } else { format!("{} x{}", same[0], same.len()) }
    };
    Vec::from_iter(names.chunk_by(|a, b| a == b).map(count)).join(", ")
}

pub fn surroundings(outcome: &Outcome, agent: &Agent, Moment { memory, places, .. }: &Moment) -> Vec<String> {
    let (player, pose) = (outcome.players[0].clone().unwrap_or_default(), agent.place.unwrap_or_default());
    let (map, walker) = (outcome.map.as_deref().unwrap_or_default(), Walker::of(&player));
    let underfoot = memory.underfoot(&walker);
    let floor = underfoot.harm.map(|it| format!(", on {}", harm(Some(it)))).unwrap_or_default();
    let lift = if underfoot.lift { ", on a lift" } else { "" };
    let crusher = if underfoot.crusher { ", under a crusher" } else { "" };
    let mut lines = vec![
        format!(
            "{map}: you are at {}, {}, height {}, facing {}{floor}{lift}{crusher}.",
            pose.x, pose.y, pose.z, pose.angle
        ),
        belongings(&player),
    ];
    let reached = agent.features.iter().find(|feature| Some(feature.id) == agent.within_reach);
    lines.extend(reached.map(|feature| format!("Within reach of use: {}.", feature.name)));
    let ways = WAYS.map(|(side, bearing)| format!("{side} {}", way(&memory.course(&walker, bearing))));
    lines.extend(list("Ways", WAYS.len(), ways.into_iter()));

    let is_fight = agent.things.iter().any(|it| it.category == Category::Monster);
    let barrel = agent
        .things
        .iter()
        .find(|it| is_fight && it.category == Category::Explosive && it.distance < AT_HAND);
    let dangers = agent.things.iter().filter(|it| it.category < Category::Explosive).chain(barrel);
    let danger = |it: &NamedThing| {
        let steep =
            if it.category == Category::Monster && is_too_steep(it) { ", too steep to hit" } else { "" };
        format!("{} {}{steep}", name_of(memory, it), position(it.distance, it.bearing, it.above))
    };
    lines.extend(list("Dangers", 6, dangers.map(danger)));

    let rank = |it: &Place| match it.kind {
        "exit" => Some(0),
        "switch" | "teleporter" => Some(if it.tried { 3 } else { 1 }),
        "door" if it.needs.is_some() || it.name.contains("needs") => Some(2),
        "door" | "lift" => Some(4).filter(|_| it.distance < AT_HAND && it.name != "open door"),
        _ => None,
    };
    lines.extend(ranked("Features", 6, places, rank));
    lines.extend(ranked("Items", 3, places, |it| worth(it, &player)));
    let edges = places.iter().filter(|it| it.kind == "unexplored").take(3);
    lines.extend(list("Unexplored", 3, edges.map(place)));
    lines
}

/// The lower the better, and `None` for what is not worth a word.
fn worth(it: &Place, player: &Player) -> Option<i32> {
    let length = it.route.map(|route| route.length + 4 * route.harmful);
    let is_owned = owned(&WEAPONS, player.weapons).contains(&it.name.as_str());
    match (it.kind, it.name.as_str()) {
        ("key", _) => Some(-2),
        ("weapon", _) if !is_owned => Some(if length.is_some() { -1 } else { 500 }),
        (_, "health_bonus" | "armor_bonus") => None,
        (_, "stimpack" | "medikit") if player.health >= 100 => None,
        (_, "stimpack" | "medikit") if player.health < 60 => length.map(|it| it / 4),
        ("weapon" | "ammo" | "health", name) if !name.ends_with("sphere") => length.filter(|&it| it < 1000),
        ("health" | "armor" | "powerup", _) => length.map(|it| it / 4),
        _ => None,
    }
}

fn ranked(
    title: &str,
    most: usize,
    places: &[Place],
    rank: impl Fn(&Place) -> Option<i32>,
) -> Option<String> {
    let mut ranked = Vec::from_iter(places.iter().filter_map(|it| Some((rank(it)?, it))));
    ranked.sort_by_key(|it| it.0);
    list(title, most, ranked.into_iter().map(|(_, it)| place(it)))
}

fn list(title: &str, most: usize, entries: impl Iterator<Item = String>) -> Option<String> {
    let mut entries = Vec::from_iter(entries);
    if entries.len() > most {
        let more = entries.drain(most..).count();
        entries.push(format!("{more} more"));
    }
    (!entries.is_empty()).then(|| format!("{title}: {}.", entries.join("; ")))
}

/// The names of the bits that are set.
pub fn owned(names: &[&'static str], bits: u16) -> Vec<&'static str> {
    (0..).zip(names).filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, name)| *name).collect()
}

fn belongings(player: &Player) -> String {
    let held = WEAPONS.get(usize::from(player.weapon)).unwrap_or(&"nothing");
    let ammo =
        AMMO.iter().zip(player.ammo).filter(|it| it.1 > 0).map(|(name, count)| format!("{count} {name}"));
    let weapons = owned(&WEAPONS, player.weapons).into_iter().filter(|name| name != held && *name != "fist");
    let rest = weapons
        .map(String::from)
        .chain(ammo)
        .chain(owned(&KEYS, player.keys.into()).into_iter().map(String::from));
    let rest =
        Some(Vec::from_iter(rest).join(", ")).filter(|it| !it.is_empty()).unwrap_or("no ammunition".into());
    format!("Health {}, armor {}, holding {held}. You have {rest}.", player.health, player.armor)
}

fn harm(harm: Option<Harm>) -> &'static str {
    match harm {
        None => "safe floor",
        Some(Harm::Harmful) => "harmful floor",
        Some(Harm::Deadly) => "deadly floor",
    }
}

/// What a walk meets, with its height if that is known.
pub fn obstacle(Course { way, rise, .. }: &Course) -> String {
    match *rise {
        Some(rise @ 0..) => format!("{} {rise} high", way.name),
        Some(rise) => format!("{} of {}", way.name, -rise),
        None => way.name.clone(),
    }
}

fn way(course: &Course) -> String {
    let (met, length) = (obstacle(course), course.way.distance);
    match course.harm {
        Some((reach, floor)) if reach == length => format!("{met} to {} in {length}", harm(floor)),
        Some((reach, floor)) => format!("{} in {reach}", harm(floor)),
        None if met == "nothing" => format!("clear for {length}"),
        None => format!("{met} in {length}"),
    }
}

fn name_of(memory: &Memory, thing: &NamedThing) -> String {
    memory.id_of_thing(thing.id).map_or(thing.name.clone(), |id| format!("{id} {}", thing.name))
}

fn place(it: &Place) -> String {
    let name = match it.name.as_str() {
        "unexplored" => String::new(),
        name => format!(" {}", name.trim_start_matches("unexplored ")),
    };
    let mut parts = vec![format!("{}{name} {}", it.id, position(it.distance, it.bearing, it.above))];
    parts.extend(it.needs.map(|colour| format!("needs the {} key", colour.word())));
    parts.extend(it.tried.then(|| "tried".into()));
    match it.route {
        None => parts.push("no known way".into()),
        Some(route) => {
            parts.extend((route.length > 2 * it.distance + 200).then(|| format!("route {}", route.length)));
            parts.extend(match route.harmful {
                0 => None,
                ..=SHORT_WADE => Some("via harmful floor".into()),
                length => Some(format!("via {length} of harmful floor")),
            });
            parts.extend(route.one_way.then(|| "one-way".into()));
        }
    }
    parts.join(", ")
}

pub fn position(distance: i32, bearing: i32, above: i32) -> String {
    let height = match above {
        _ if above.abs() <= STEP => String::new(),
        0.. => format!(" {above} up"),
        _ => format!(" {} down", -above),
    };
    format!("at {distance} {bearing:+}°{height}")
}
