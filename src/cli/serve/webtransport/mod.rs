//! WebTransport: a session for a room, or one for steps. docs/wire.md and docs/room-protocol.md have the messages.

mod port;
mod steps;

use std::sync::Arc;

use anyhow::Result;
use http::StatusCode;
use tokio::time::timeout;
use web_transport_quinn::Request;
use web_transport_quinn::quinn::Incoming;

pub use self::port::{Port, Sockets};
use super::FAREWELL;
use super::refusal::Refusal;
use super::routes::{Client, Routes};
use super::steps::may_call;
use crate::cli::rooms::Rooms;

/// Where a page learns, over HTTP, how to open a session.
pub const ROUTE: &str = "/v1/webtransport";

/// Serves one QUIC connection, which has one session.
pub async fn converse(incoming: Incoming, routes: &Arc<Routes>, client: &Client) -> Result<()> {
    let handshake = async { anyhow::Ok(Request::accept(incoming.await?).await?) };
    let request = timeout(routes.bodies.patience, handshake).await??;
    let connection = request.conn().clone();
    let outcome = route(request, routes, client).await;
    // A browser throws away what it has not read of a session that ends, so it gets time to end it first.
    let _ = timeout(FAREWELL, connection.closed()).await;
    connection.close(0_u32.into(), &[]);
    outcome
}

async fn route(request: Request, routes: &Arc<Routes>, client: &Client) -> Result<()> {
    let (url, patience) = (request.url.clone(), routes.bodies.patience);
    let path = routes.settings.route(url.path());
    let status = if path == super::steps::ROUTE {
        if may_call(&request.headers, Some(url.authority()), &routes.settings.cors) {
            let session = timeout(patience, request.ok()).await??;
            steps::serve(&session, routes, client).await;
            session.close(0, &[]);
            return Ok(());
        }
        routes.refuse(&Refusal::Origin, client, None).status()
    } else if let Some(rooms) = routes.rooms().filter(|_| Rooms::claims(path)) {
        return rooms.meet(timeout(patience, request.ok()).await??, path).await;
    } else {
        StatusCode::NOT_FOUND
    };
    Ok(timeout(patience, request.reject(status)).await??)
}
