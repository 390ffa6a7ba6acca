//! The tools: their arguments, and what they answer. A doc comment here is what the model reads.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::*;
use model::{HappeningKind, KEYS, NewGame, Observe, Outcome, Screen, Start, Step, Tic, WEAPONS};
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wire::{Encoding, Frame};

use crate::chart;
use crate::moves::Act;
use crate::table::{AGENT, Table};

/// A new player's weapon is still out of sight for this long.
const TICS_TO_RAISE: u32 = 15;
const PICTURE: Screen = Screen { width: 640, height: 480, aspect: [4, 3], hud: true };
const RADII: RangeInclusive<i32> = 128..=32768;
const MOST_EVENTS: usize = 12;

trait Call: DeserializeOwned + JsonSchema + 'static {
    fn call(self, table: &mut Table) -> Result<CallToolResult>;
}

pub struct Tool {
    pub description: rmcp::model::Tool,
    call: fn(&mut Table, &rmcp::model::Tool, JsonObject) -> Result<CallToolResult>,
}

pub fn all(table: &Table) -> [Tool; 6] {
    let mut begin = tool::<Begin>("new_game");
    Arc::make_mut(&mut begin.description.input_schema)["properties"]["map"]["description"] =
        format!("A map's name: {}. By default the first", table.maps.join(", ")).into();
    [
        begin,
        tool::<Act>("act"),
        tool::<Look>("look"),
        tool::<Map>("map"),
        tool::<Fork>("fork"),
        tool::<Return>("return_to"),
    ]
}

fn tool<C: Call>(name: &'static str) -> Tool {
    let mut schema = JsonObject::clone(&schema_for_type::<C>());
    schema.remove("title");
    schema.entry("properties").or_insert(json!({}));
    let purpose = schema.remove("description").unwrap_or_default();
    Tool {
        description: rmcp::model::Tool::new(name, purpose.as_str().unwrap_or_default().to_owned(), schema),
        call: |table, tool, arguments| {
            serde_json::from_value::<C>(arguments.into())
                .map_err(|error| anyhow!("{:.200}. {}", error.to_string(), usage(tool)))?
                .call(table)
        },
    }
}

pub fn call(table: &mut Table, name: &str, mut arguments: JsonObject) -> Result<CallToolResult> {
    // JSON Schema takes 3.0 for an integer.
    for value in arguments.values_mut() {
        if let Some(whole) = value.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 1e15) {
            *value = (whole as i64).into();
        }
    }
    let tools = all(table);
    let Some(tool) = tools.iter().find(|tool| tool.description.name == name) else {
        bail!(
            "there is no tool {name:.40}: choose from {}",
            tools.map(|tool| tool.description.name).join(", ")
        );
    };
    (tool.call)(table, &tool.description, arguments)
}

fn usage(tool: &rmcp::model::Tool) -> String {
    let arguments = tool.input_schema["properties"].as_object().into_iter().flatten();
    let lines =
        arguments.map(|(name, it)| format!("\n- {name}: {}", it["description"].as_str().unwrap_or_default()));
    match String::from_iter(lines).as_str() {
        "" => format!("{} takes no arguments.", tool.name),
        lines => format!("{} takes:{lines}", tool.name),
    }
}

/// Start a game, in place of any that is being played. Forks are kept.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Begin {
    /// A map's name. By default the first
    map: Option<String>,
    /// From 1, the easiest, to 5. By default 3
    #[schemars(range(min = 1, max = 5))]
    skill: Option<i64>,
    /// True for a level without monsters
    nomonsters: Option<bool>,
    /// From 0 to 255. The same seed and acts give the same game
    seed: Option<u8>,
}

impl Call for Begin {
    fn call(self, table: &mut Table) -> Result<CallToolResult> {
        let (wanted, skill) = (self.map.as_deref(), self.skill.unwrap_or(3));
        let map = table.maps.iter().find(|map| wanted.is_none_or(|wanted| map.eq_ignore_ascii_case(wanted)));
        let map = map.with_context(|| {
            format!(
                "there is no map {:.20}: choose from {}",
                wanted.unwrap_or_default(),
                table.maps.join(", ")
            )
        })?;
        ensure!((1..=5).contains(&skill), "skill is {skill}, but it goes from 1 to 5");
        let rules = NewGame {
            map: Some(map.clone()),
            skill: skill as u8,
            nomonsters: self.nomonsters.unwrap_or_default(),
            seed: self.seed.unwrap_or_default(),
            ..NewGame::default()
        };
        let raise = Tic { repeat: TICS_TO_RAISE, ..Tic::default() };
        Ok(report(table.play(Start::New(rules), vec![raise])?, Vec::new()))
    }
}

impl Call for Act {
    fn call(self, table: &mut Table) -> Result<CallToolResult> {
        let (tics, notes) = self.plan(table)?;
        Ok(report(table.play(table.now()?, tics)?, notes))
    }
}

/// See your surroundings, in words and as a picture. No time passes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Look {
    /// False for the words alone
    picture: Option<bool>,
}

impl Call for Look {
    fn call(self, table: &mut Table) -> Result<CallToolResult> {
        let step = Step { start: table.now()?, observe: AGENT, screen: PICTURE, ..Step::default() };
        let reply =
            table.try_out(step, if self.picture == Some(false) { Encoding::None } else { Encoding::Png })?;
        let mut result = report(reply.outcome, Vec::new());
        if let Some(Frame::Png(png)) = reply.frame {
            // A client that prefers the facts would show them in place of the picture.
            result.structured_content = None;
            result.content.push(ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"));
        }
        Ok(result)
    }
}

/// See a map of what you have explored. No time passes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Map {
    /// Show only this many map units around you, in more detail, from 128 to 32768
    #[schemars(range(min = *RADII.start(), max = *RADII.end()))]
    radius: Option<i32>,
}

impl Call for Map {
    fn call(self, table: &mut Table) -> Result<CallToolResult> {
        if let Some(radius) = self.radius.filter(|radius| !RADII.contains(radius)) {
            bail!("radius is {radius}, but it goes from {} to {}", RADII.start(), RADII.end());
        }
        let step =
            Step { start: table.now()?, observe: Observe { explored: true, ..AGENT }, ..Step::default() };
        let seen = table.try_out(step, Encoding::None)?.outcome.observation;
        let (agent, lines) = (seen.agent.unwrap_or_default(), seen.explored.unwrap_or_default());
        let text = agent.place.map_or(agent.text, |place| chart::draw(&lines, place, self.radius));
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    }
}

/// Keep this moment, and get a short handle for return_to. Play goes on as it was.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Fork {}

impl Call for Fork {
    fn call(self, table: &mut Table) -> Result<CallToolResult> {
        let handle = table.fork()?;
        Ok(answer(format!("This moment is kept as {handle}."), json!({ "handle": handle })))
    }
}

/// Go back, or on, to a moment that fork kept. A handle works any number of times.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Return {
    /// What fork gave, such as f1
    handle: String,
}

impl Call for Return {
    fn call(self, table: &mut Table) -> Result<CallToolResult> {
        Ok(report(table.return_to(&self.handle)?, Vec::new()))
    }
}

/// What happened, and then how things stand.
fn report(outcome: Outcome, mut lines: Vec<String>) -> CallToolResult {
    let events = Vec::from_iter(outcome.happenings.iter().filter_map(|happening| event(&happening.kind)));
    lines.extend_from_slice(&events[events.len().saturating_sub(MOST_EVENTS)..]);
    let (agent, player) =
        (outcome.observation.agent.unwrap_or_default(), outcome.players[0].clone().unwrap_or_default());
    lines.push(agent.text.clone());
    let keys = (0..).zip(KEYS).filter(|(bit, _)| player.keys >> bit & 1 != 0).map(|(_, name)| name);

    let mut facts = json!(agent);
    facts["map"] = json!(outcome.map);
    facts["phase"] = json!(outcome.phase);
    facts["tic"] = json!(outcome.tic);
    facts["health"] = json!(player.health);
    facts["weapon"] = json!(WEAPONS.get(usize::from(player.weapon)));
    facts["keys"] = keys.collect();
    answer(lines.join("\n"), facts)
}

fn event(kind: &HappeningKind) -> Option<String> {
    Some(match kind {
        HappeningKind::Death { thing, player: None, by: Some(_) } => format!("You killed: {thing}."),
        HappeningKind::Pickup { thing, .. } => format!("You took: {thing}."),
        HappeningKind::Secret { .. } => "You found a secret.".into(),
        HappeningKind::LevelEnd { map, .. } => format!("You reached the exit of {map}."),
        _ => return None,
    })
}

/// Some clients show a model the facts in place of the text, so they include it.
fn answer(text: String, mut facts: Value) -> CallToolResult {
    facts["text"] = json!(text);
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(facts);
    result
}
