//! The binary format, as `docs/wire.md` specifies it.

mod parcels;
mod reply;
mod request;
mod values;

pub use parcels::{add_parcel, parcels};
pub use reply::{decode_reply, decode_response, encode_reply, write_coded, write_frame, write_outcome};
pub use request::{decode_request, encode_request};

pub const MEDIA_TYPE: &str = "application/vnd.edgedoom.step";
