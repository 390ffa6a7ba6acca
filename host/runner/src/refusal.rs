//! The answers that the runner gives in the function's place.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Response, StatusCode, header};
use runtime::Error;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the request's body is larger than the limit of {0} bytes")]
    LargeBody(usize),
    #[error("the request's body did not arrive in time")]
    SlowBody,
    #[error("the request's body was cut short or badly framed")]
    BrokenBody,
    #[error("the server has too many connections; try again shortly")]
    Connections,
    #[error("this address already has its share of {0} connections; try again shortly")]
    Share(u32),
    #[error("the server has too many requests waiting; try again shortly")]
    Queue,
    #[error("the server holds too many large bodies; try again shortly")]
    Buffers,
    #[error("this route takes a WebSocket handshake: {0}")]
    Handshake(String),
    #[error("pages of this origin may not call this deployment; its --cors flag names those that may")]
    Origin,
    #[error(transparent)]
    Guest(#[from] Error),
}

impl Refusal {
    /// The status, and the name of the cause in metrics and logs.
    pub fn kind(&self) -> (StatusCode, &'static str) {
        match self {
            Self::LargeBody(_) => (StatusCode::PAYLOAD_TOO_LARGE, "large_body"),
            Self::SlowBody => (StatusCode::REQUEST_TIMEOUT, "slow_body"),
            Self::BrokenBody => (StatusCode::BAD_REQUEST, "broken_body"),
            Self::Connections => (StatusCode::SERVICE_UNAVAILABLE, "connections"),
            Self::Share(_) => (StatusCode::SERVICE_UNAVAILABLE, "address_connections"),
            Self::Queue => (StatusCode::SERVICE_UNAVAILABLE, "queue"),
            Self::Buffers => (StatusCode::SERVICE_UNAVAILABLE, "buffers"),
            Self::Handshake(_) => (StatusCode::BAD_REQUEST, "handshake"),
            Self::Origin => (StatusCode::FORBIDDEN, "origin"),
            // The function is pure, so these three would happen again: clients must not retry them.
            Self::Guest(Error::Deadline(_)) => (StatusCode::PAYLOAD_TOO_LARGE, "deadline"),
            Self::Guest(Error::Memory(_)) => (StatusCode::PAYLOAD_TOO_LARGE, "memory"),
            Self::Guest(Error::Trapped { .. }) => (StatusCode::UNPROCESSABLE_ENTITY, "trap"),
            Self::Guest(Error::Refused { status, .. }) => {
                (StatusCode::from_u16(*status).unwrap_or(StatusCode::BAD_REQUEST), "function")
            }
            Self::Guest(_) => (StatusCode::SERVICE_UNAVAILABLE, "no_instance"),
        }
    }

    pub fn problem(&self) -> wire::Problem {
        wire::Problem::new(self.kind().0.as_u16(), self.to_string())
    }

    pub fn response(&self) -> Response<Bytes> {
        let (status, _) = self.kind();
        let mut response = own_response(wire::Problem::MEDIA_TYPE, self.problem().to_json());
        *response.status_mut() = status;
        let headers = response.headers_mut();
        if status == StatusCode::SERVICE_UNAVAILABLE {
            headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        if matches!(self, Self::Connections | Self::Share(_) | Self::SlowBody | Self::BrokenBody) {
            headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }
}

/// The request's origin, if it is among those `allowed`.
pub fn reader(request: &HeaderMap, allowed: &[String]) -> Option<HeaderValue> {
    request.get(header::ORIGIN).filter(|&origin| allowed.iter().any(|it| it == "*" || it == origin)).cloned()
}

/// Lets pages of this origin read a response, unless the function has already done so.
pub fn share_with(origin: HeaderValue, response: &mut HeaderMap) {
    if !response.contains_key(header::ACCESS_CONTROL_ALLOW_ORIGIN) {
        response.extend([
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, HeaderValue::from_static("content-type")),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("retry-after")),
        ]);
    }
}

/// A response that does not come from the function.
pub fn own_response(media_type: &'static str, body: impl Into<Bytes>) -> Response<Bytes> {
    let mut response = Response::new(body.into());
    response.headers_mut().extend([
        (header::CONTENT_TYPE, HeaderValue::from_static(media_type)),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ]);
    response
}
