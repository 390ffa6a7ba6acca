//! A tool's result: what happened and how things stand, as a text, as facts and perhaps as a picture.

use anyhow::Result;
use atlas::Walker;
use base64::prelude::*;
use model::{AMMO, Agent, Category, KEYS, Screen, Start, Step, WEAPONS};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use wire::{Encoding, Frame};

use crate::pilot::Story;
use crate::table::{AGENT, Moment, Table};
use crate::words;

const PICTURE: Screen = Screen { width: 640, height: 480, aspect: [4, 3], hud: true };

pub fn report(table: &mut Table, story: &Story, has_picture: bool) -> Result<CallToolResult> {
    let now = table.now()?;
    let step =
        Step { start: Start::State(now.state.clone()), observe: AGENT, screen: PICTURE, ..Step::default() };
    let mut reply = table.try_out(step, if has_picture { Encoding::Png } else { Encoding::None })?;
    let agent = reply.outcome.observation.agent.take().unwrap_or_default();
    let (outcome, player) = (&reply.outcome, reply.outcome.players[0].clone().unwrap_or_default());
    let walker = Walker::of(&player);
    let agent = only_seen(agent, story, &now, &walker);

    let mut lines = words::story(story, &agent, &now.memory);
    match agent.place {
        Some(_) if player.dead => lines.push("You are dead. Use to start again, or return_to a fork.".into()),
        Some(_) => lines.extend(words::surroundings(outcome, &agent, &now)),
        None => lines.push(agent.text.clone()),
    }
    let text = lines.join("\n");
    if let Some(Frame::Png(png)) = reply.frame {
        // With no facts: a client that prefers them would show them in place of the picture.
        let picture = ContentBlock::image(BASE64_STANDARD.encode(png), "image/png");
        return Ok(CallToolResult::success(vec![ContentBlock::text(text), picture]));
    }

    let mut facts = json!(agent);
    facts["map"] = json!(outcome.map);
    facts["phase"] = json!(outcome.phase);
    facts["tic"] = json!(outcome.tic);
    facts["health"] = json!(player.health);
    facts["weapon"] = json!(WEAPONS.get(usize::from(player.weapon)));
    facts["keys"] = json!(words::owned(&KEYS, player.keys.into()));
    facts["weapons"] = json!(words::owned(&WEAPONS, player.weapons));
    facts["ammo"] = AMMO.into_iter().zip(player.ammo).collect();
    facts["places"] = json!(now.places);
    facts["underfoot"] = json!(agent.place.map(|_| now.memory.underfoot(&walker)));
    facts["stopped"] = json!(story.stop);
    facts["worked"] = json!(story.worked);
    facts["hits"] = json!(story.hits);
    Ok(answer(text, facts))
}

/// The engine's account goes by the automap, which sees through ledges. It also foretells a walk over floor that is
/// out of sight, and names an attacker who is.
fn only_seen(
    mut agent: Agent,
    story: &Story,
    Moment { memory, lines, .. }: &Moment,
    walker: &Walker,
) -> Agent {
    atlas::drop_hidden(&mut agent.things, lines, walker.at);
    agent.around.iter_mut().for_each(|way| *way = memory.course(walker, way.bearing).way);
    agent.ahead = agent.around.first().cloned();
    let reached = agent.within_reach;
    agent
        .features
        .retain(|it| Some(it.id) == reached || memory.has_seen_feature([it.x, it.y].map(f64::from)));
    agent.hurt = story.hurt.clone().map(|mut hurt| {
        let in_sight = |id| agent.things.iter().find(|it| it.id == id && it.category != Category::Projectile);
        hurt.by = hurt.by.and_then(|it| in_sight(it.id).cloned());
        hurt
    });
    agent
}

/// Some clients show a model the facts in place of the text, so they include it.
pub fn answer(text: String, mut facts: Value) -> CallToolResult {
    facts["text"] = json!(text);
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(facts);
    result
}
