//! An agent's surroundings in a few lines, the most pressing first.

use model::{
    AMMO, Agent, Category, Feature, KEYS, MAX_AGENT_TEXT, NamedThing, Outcome, Phase, Player, Trigger,
    WEAPONS, Way,
};

/// In the order of [`Agent::around`].
const WAYS: [&str; 8] =
    ["ahead", "ahead left", "left", "behind left", "behind", "behind right", "right", "ahead right"];

pub fn tell(agent: &Agent, outcome: &Outcome, seat: usize) -> String {
    let map = outcome.map.as_deref().unwrap_or_default();
    let (Some(place), Some(player)) = (agent.place, &outcome.players[seat]) else {
        return match outcome.phase {
            Phase::Title => "No game is being played.".into(),
            Phase::Level => "This seat has no player.".into(),
            Phase::Intermission => {
                format!("{map} is finished, and its score is shown. Use or fire to go on.")
            }
            Phase::Finale => format!("{map} is finished, and the story is being told."),
        };
    };
    let mut lines = vec![format!(
        "{map}: you are at {}, {}, facing {} degrees (0 is east, 90 north).",
        place.x, place.y, place.angle
    )];
    lines.push(if player.dead { "You are dead. Use to start again.".into() } else { belongings(player) });
    lines.extend(agent.hurt.as_ref().map(|hurt| match &hurt.by {
        Some(thing) => format!("Hurt for {} by: {}.", hurt.amount, self::thing(thing)),
        None => format!("Hurt for {} by your surroundings.", hurt.amount),
    }));
    lines.extend(player.message.as_ref().map(|message| format!("Message: {message}")));
    let reached = agent.features.iter().find(|feature| Some(feature.id) == agent.within_reach);
    lines.extend(reached.map(|feature| format!("Within reach of use: {}.", feature.name)));
    lines.extend(list("Ways", WAYS.len(), WAYS.iter().zip(&agent.around).map(way)));

    let is_danger = |it: &&NamedThing| it.category <= Category::Explosive;
    let mut items =
        Vec::from_iter(agent.things.iter().filter(|it| !is_danger(it) && !it.category.is_scenery()));
    items.sort_by_key(|it| it.category > Category::Weapon);
    let mut features = Vec::from_iter(&agent.features);
    features.sort_by_key(|it| it.kind != model::FeatureKind::Exit);
    lines.extend(list("Dangers", 8, agent.things.iter().filter(is_danger).map(thing)));
    lines.extend(list("Features", 8, features.into_iter().map(feature)));
    lines.extend(list("Items", 8, items.into_iter().map(thing)));
    lines.join("\n").chars().take(MAX_AGENT_TEXT).collect()
}

fn list(title: &str, most: usize, entries: impl Iterator<Item = String>) -> Option<String> {
    let mut entries = Vec::from_iter(entries);
    if entries.len() > most {
        let more = entries.drain(most..).count();
        entries.push(format!("and {more} more"));
    }
    (!entries.is_empty()).then(|| format!("{title}: {}.", entries.join("; ")))
}

fn belongings(player: &Player) -> String {
    let owned = |names: &[&str], bits: u16| {
        let owned =
            Vec::from_iter((0..).zip(names).filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, name)| *name));
        if owned.is_empty() { "none".into() } else { owned.join(", ") }
    };
    let ammo = Vec::from_iter(AMMO.iter().zip(player.ammo).map(|(name, count)| format!("{count} {name}")));
    format!(
        "Health {}, armor {}, holding {}. Weapons: {}. Ammo: {}. Keys: {}.",
        player.health,
        player.armor,
        WEAPONS.get(usize::from(player.weapon)).unwrap_or(&"nothing"),
        owned(&WEAPONS, player.weapons),
        ammo.join(", "),
        owned(&KEYS, player.keys.into()),
    )
}

fn way((direction, way): (&&str, &Way)) -> String {
    match way.name.as_str() {
        "nothing" => format!("{direction}, clear for {}", way.distance),
        name if way.distance == 0 && way.blocks => format!("{direction}, blocked by {name}"),
        name => format!("{direction}, {name} in {}", way.distance),
    }
}

fn thing(thing: &NamedThing) -> String {
    format!("{} #{} {}", thing.name, thing.id, position(thing.bearing, thing.distance))
}

fn feature(feature: &Feature) -> String {
    let key = feature.key.map(|colour| format!(", needs the {} key", colour.word())).unwrap_or_default();
    let by = match feature.by {
        Trigger::Use => "",
        Trigger::Walk => ", walk onto it",
        Trigger::Shoot => ", shoot it",
    };
    let sight = if feature.in_sight { "" } else { ", out of sight" };
    format!("{} {}{key}{by}{sight}", feature.name, position(feature.bearing, feature.distance))
}

fn position(bearing: i32, distance: i32) -> String {
    format!("at {distance}, bearing {bearing:+}")
}
