//! The JSON format, as `docs/api.md` describes it.
//!
//! `/v1/openapi.json` is generated from the `*Fields` types here, their doc comments included.

#[cfg(feature = "schema")]
mod plain;
mod reply;
mod request;
#[cfg(feature = "schema")]
mod schema;
#[cfg(feature = "schema")]
mod schemas;

use base64::Engine as _;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use model::{Cmd, Error, SEATS};

pub use reply::{encode_reply, write_reply};
pub use request::decode_request;
pub(crate) use request::decode_script;
#[cfg(feature = "schema")]
pub use schemas::Schemas;

pub const MEDIA_TYPE: &str = "application/json";

/// States are written without padding. Many libraries add it, so it is read either way.
const STATE_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A state as JSON and links carry it.
pub fn encode_state(state: &[u8]) -> String {
    STATE_BASE64.encode(state)
}

pub fn decode_state(text: &str) -> Result<Vec<u8>, Error> {
    STATE_BASE64
        .decode(text)
        .map_err(|error| crate::malformed(format!("the state is damaged: it is not base64url ({error})")))
}

/// `[forwardmove, sidemove, angleturn, buttons]`
type CmdList = (i8, i8, i16, u8);

fn to_cmd((forward, side, turn, buttons): CmdList) -> Cmd {
    Cmd { forward, side, turn, buttons }
}

fn list_cmds(cmds: &[Option<Cmd>; SEATS]) -> Vec<Option<CmdList>> {
    list_seats(cmds, |cmd| (cmd.forward, cmd.side, cmd.turn, cmd.buttons))
}

/// A list by seat, which ends with the last seat that has something.
fn list_seats<T, U>(seats: &[Option<T>; SEATS], convert: impl Fn(&T) -> U) -> Vec<Option<U>> {
    let len = seats.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
    seats[..len].iter().map(|seat| seat.as_ref().map(&convert)).collect()
}
