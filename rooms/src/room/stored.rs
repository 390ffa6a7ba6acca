//! A stored room: JSON, a zero byte, and the checkpoint's state.
//!
//! Format 2 added `refereed` to the rules. In format 3 the JSON opens with `sum`, a hash of all that follows it.

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::Lasting;

pub(super) const FORMAT: u8 = 3;

/// What every format has.
#[derive(Deserialize)]
struct Head {
    format: u8,
    sum: Option<String>,
}

fn opening(rest: &[u8]) -> String {
    format!(r#"{{"sum":"{:016x}","#, xxh3_64(rest))
}

pub(super) fn write(kept: &Lasting) -> Vec<u8> {
    let json = serde_json::to_vec(kept).expect("a room has only strings as keys");
    let rest = [&json[1..], &[0], &kept.history.checkpoint.state].concat();
    [opening(&rest).as_bytes(), &rest].concat()
}

pub(super) fn read(stored: &[u8]) -> Result<Lasting, String> {
    let end = stored.iter().position(|&byte| byte == 0).ok_or("the stored room is cut short")?;
    let damaged = |error| format!("the stored room is damaged: {error}");
    let Head { format, sum } = serde_json::from_slice(&stored[..end]).map_err(damaged)?;
    if format > FORMAT {
        return Err("the room was stored by a later release".into());
    }
    // Either is enough, so that damage to the number cannot turn the check off.
    if format == FORMAT || sum.is_some() {
        let parts = stored.split_at_checked(opening(&[]).len());
        if parts.is_none_or(|(first, rest)| first != opening(rest).as_bytes()) {
            return Err("the stored room is damaged: its checksum is wrong".into());
        }
    }
    let mut kept: Lasting = serde_json::from_slice(&stored[..end]).map_err(damaged)?;
    kept.format = FORMAT;
    kept.history.checkpoint.state = stored[end + 1..].to_vec();
    Ok(kept)
}
