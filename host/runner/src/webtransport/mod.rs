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
use crate::client::{Client, FAREWELL};
use crate::gateway::Gateway;
use crate::rooms::Rooms;
use crate::websocket;

/// Where a page learns, over HTTP, how to open a session.
pub const ROUTE: &str = "/v1/webtransport";

/// Serves one QUIC connection, which has one session.
pub async fn converse(incoming: Incoming, gateway: &Arc<Gateway>, client: &Client) -> Result<()> {
    let handshake = async { anyhow::Ok(Request::accept(incoming.await?).await?) };
    let request = timeout(gateway.bodies.patience, handshake).await??;
    let connection = request.conn().clone();
    let outcome = route(request, gateway, client).await;
    // A browser throws away what it has not read of a session that ends, so it gets time to end it first.
    let _ = timeout(FAREWELL, connection.closed()).await;
    connection.close(0_u32.into(), &[]);
    outcome
}

async fn route(request: Request, gateway: &Arc<Gateway>, client: &Client) -> Result<()> {
    let (url, patience) = (request.url.clone(), gateway.bodies.patience);
    let path = gateway.settings.route(url.path());
    let status = if let Err(refusal) = gateway.check_origin(&request.headers, Some(url.authority())) {
        gateway.refuse(&refusal, client).status()
    } else if path == websocket::ROUTE {
        let session = timeout(patience, request.ok()).await??;
        steps::serve(&session, gateway, client).await;
        session.close(0, &[]);
        return Ok(());
    } else if let Some(rooms) = gateway.rooms().filter(|_| Rooms::claims(path)) {
        return rooms.meet(timeout(patience, request.ok()).await??, path).await;
    } else {
        StatusCode::NOT_FOUND
    };
    Ok(timeout(patience, request.reject(status)).await??)
}
