//! Reading a deployment's answers, and comparing them with the local engine's.

use std::time::Duration;

use http::HeaderMap;
use wire::{Frame, Reply};

/// The part of a `reply` with a coded frame that is not as in the `expected` one, whose frame is indexed.
pub fn difference(
    reply: &Reply,
    expected: &Reply,
    decoder: &mut frame_codec::Decoder,
) -> Option<&'static str> {
    let picture = match &reply.frame {
        Some(Frame::Coded(bytes)) => decoder.decode(bytes).ok(),
        _ => None,
    };
    let pictures = picture.zip(expected.frame.as_ref().and_then(Frame::image));
    if reply.outcome.state != expected.outcome.state {
        Some("state")
    } else if pictures.is_none_or(|(one, other)| one != other) {
        Some("frame")
    } else {
        (reply.outcome != expected.outcome).then_some("description of the game")
    }
}

/// The function's own time for a step, where its host has a clock.
pub fn function_time(headers: &HeaderMap) -> Option<Duration> {
    let timings = headers.get_all("server-timing").iter().filter_map(|value| value.to_str().ok());
    let ms: f64 = (timings.flat_map(|list| list.split(',')))
        .find_map(|timing| timing.trim().strip_prefix("step;dur=")?.parse().ok())?;
    Duration::try_from_secs_f64(ms / 1000.0).ok()
}

/// What a refusal's body gives as its cause, on one line.
pub fn stated_cause(body: &[u8]) -> Option<String> {
    let problem = serde_json::from_slice::<wire::Problem>(body).ok()?;
    Some(problem.detail.replace(char::is_control, " "))
}
