//! The tools: their arguments, and what they answer. A doc comment here is what the model reads.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use model::{NewGame, Start, Step};
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use wire::Encoding;

use crate::chart;
use crate::moves::Act;
use crate::pilot::{Pilot, Story};
use crate::report::{answer, report};
use crate::table::{AGENT, Table};

const RADII: RangeInclusive<i32> = 128..=32768;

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
        format!("A map's name: {}. By default the first", table.info.maps.join(", ")).into();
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
        let map =
            table.info.maps.iter().find(|map| wanted.is_none_or(|wanted| map.eq_ignore_ascii_case(wanted)));
        let map = map.with_context(|| {
            format!(
                "there is no map {:.20}: choose from {}",
                wanted.unwrap_or_default(),
                table.info.maps.join(", ")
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
        let story = Pilot::begin(table, rules)?.finish()?;
        report(table, &story, false)
    }
}

impl Call for Act {
    fn call(self, table: &mut Table) -> Result<CallToolResult> {
        let story = self.play(table)?;
        report(table, &story, self.picture == Some(true))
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
        report(table, &Story::default(), self.picture != Some(false))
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
        let now = table.now()?;
        let step = Step { start: Start::State(now.state.clone()), observe: AGENT, ..Step::default() };
        let agent = table.try_out(step, Encoding::None)?.outcome.observation.agent.unwrap_or_default();
        let text = agent.place.map_or(agent.text, |place| chart::draw(&now, place, self.radius));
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
        table.return_to(&self.handle)?;
        report(table, &Story::default(), false)
    }
}
