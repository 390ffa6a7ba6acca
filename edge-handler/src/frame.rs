//! `GET /v1/frame`: one moment as a picture, which has an address.

use std::str::FromStr;

use doom_core::Engine;
use model::{NewGame, Screen, Start, Step};
use wire::{Encoding, Limits, Problem, json};

use crate::assets::{Content, Lifetime, cached};
use crate::timing::{Part, Stopwatch};
use crate::{Clock, Request, Response, step};

/// With a browser's headers, this still fits the head of a request to the runner.
const MAX_QUERY_BYTES: usize = 30_000;
const PARAMETERS: &str = "state, seat, map, width, height, aspect and hud";

pub(crate) fn frame(
    engine: &mut Engine,
    limits: &Limits,
    http: &Request,
    clock: Option<Clock>,
) -> Result<Response<'static>, Problem> {
    let mut watch = Stopwatch::start(clock, false);
    let request = wire::Request::new(read(http.query)?, Encoding::Png);
    limits.check_screen(&request.step.screen)?;
    let work = limits.work_left(&request, http.query.len());
    engine.step_within(work, &request.step, &mut |stage| watch.done(stage.into()))?;
    let png = step::png(engine.image());
    watch.done(Part::Encode);
    // A state names its game data, but a map's name means another map when the data changes.
    let lifetime = match request.step.start {
        Start::State(_) => Lifetime::Day,
        Start::New(_) => Lifetime::Revalidated,
    };
    let hash = xxhash_rust::xxh3::xxh3_64(&png);
    Ok(watch.report(cached(http, "image/png", hash, lifetime, Content::Dense(png))))
}

fn read(query: &str) -> Result<Step, Problem> {
    if query.len() > MAX_QUERY_BYTES {
        let size = format!("the query has {} bytes, and the limit is {MAX_QUERY_BYTES}", query.len());
        return Err(Problem::new(
            414,
            format!("{size}; POST the state to /v1/step, with \"frame\": \"png\""),
        ));
    }
    let (mut start, mut view, mut screen, mut aspect) = (None, 0, Screen::default(), Vec::new());
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        let value = value.trim();
        match &*name {
            "state" | "map" if start.is_some() => return Err(malformed("give one `state` or one `map`")),
            "state" => start = Some(Start::State(wire::without_luggage(&json::decode_state(value)?).into())),
            "map" => start = Some(Start::New(NewGame { map: Some(value.into()), ..NewGame::default() })),
            "seat" => view = number(&name, value)?,
            // A link has it for the page.
            "needs" => {}
            "width" => screen.width = number(&name, value)?,
            "height" => screen.height = number(&name, value)?,
            // Clients write a list as one parameter or as several.
            "aspect" => {
                for side in value.trim_matches(['[', ']']).split([',', ':', 'x']) {
                    aspect.push(number(&name, side)?);
                }
            }
            "hud" => screen.hud = flag(&name, value)?,
            _ => return Err(malformed(format!("there is no parameter {name:?}; there are {PARAMETERS}"))),
        }
    }
    if !aspect.is_empty() {
        screen.aspect = aspect.try_into().map_err(|_| malformed("aspect is two numbers, such as 16,9"))?;
    }
    let start =
        start.ok_or_else(|| malformed("the address has neither `state` nor `map`; give one of them"))?;
    Ok(Step { start, view, screen, ..Step::default() })
}

fn number<T: FromStr>(name: &str, text: &str) -> Result<T, Problem> {
    text.trim().parse().map_err(|_| malformed(format!("{name}: {text:?} is no whole number in its range")))
}

fn flag(name: &str, text: &str) -> Result<bool, Problem> {
    match &*text.to_ascii_lowercase() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(malformed(format!("{name}: expected true or false, not {text:?}"))),
    }
}

fn malformed(detail: impl Into<String>) -> Problem {
    Problem::new(400, detail)
}
