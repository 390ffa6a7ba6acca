//! Which other sites' pages may call a deployment. By default, none.

use crate::{Request, Response};

pub(crate) fn allow<'a>(origins: &[String], request: &Request, mut response: Response<'a>) -> Response<'a> {
    if origins.is_empty() {
        return response;
    }
    let any = origins.iter().find(|origin| *origin == "*");
    if any.is_none() {
        response = response.with("vary", "origin");
    }
    // The header repeats the deployer's text, never the request's.
    let Some(origin) =
        any.or_else(|| origins.iter().find(|origin| origin.eq_ignore_ascii_case(request.origin)))
    else {
        return response;
    };
    response = response.with("access-control-allow-origin", origin);
    if request.method == "OPTIONS" {
        response
            .with("access-control-allow-methods", "GET, HEAD, POST")
            .with("access-control-allow-headers", "content-type, if-none-match")
            .with("access-control-max-age", "86400")
    } else {
        response
            .with("access-control-expose-headers", "etag, server-timing")
            .with("timing-allow-origin", origin)
    }
}
