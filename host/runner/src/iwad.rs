//! The IWAD as it is on disk. The page lays a player's own PWADs over it, which the baked game has too little for.

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use runtime::Data;
use tokio::sync::OnceCell;

use crate::refusal::own_response;

pub struct Iwad {
    data: Data,
    /// Made for the first who asks, and shared by all.
    gzip: OnceCell<Bytes>,
}

impl Iwad {
    pub fn new(data: &Data) -> Self {
        Self { data: data.clone(), gzip: OnceCell::new() }
    }

    pub async fn respond(&self, headers: &HeaderMap) -> Response<Bytes> {
        let refuse = |status: StatusCode, detail: &str| {
            let problem = wire::Problem::new(status.as_u16(), detail);
            let mut response = own_response(wire::Problem::MEDIA_TYPE, problem.to_json());
            *response.status_mut() = status;
            response
        };
        let codings = headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
        if !codings.is_some_and(|codings| codings.contains("gzip")) {
            return refuse(StatusCode::NOT_ACCEPTABLE, "the IWAD is sent only with gzip");
        }
        match self.gzip.get_or_try_init(|| pack(self.data.clone())).await {
            Ok(gzip) => {
                let mut response = own_response("application/octet-stream", gzip.clone());
                response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
                response
            }
            Err(_) => refuse(StatusCode::NOT_FOUND, "the game's files can no longer be read"),
        }
    }
}

async fn pack(data: Data) -> anyhow::Result<Bytes> {
    tokio::task::spawn_blocking(move || Ok(site::gzip(&data.read()?.iwad.bytes, 2).into())).await?
}
