//! Steps over WebTransport. Each has a stream of its own, so a lost packet holds up no other.

use std::sync::Arc;

use bytes::Bytes;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use web_transport_quinn::{RecvStream, SendStream, Session};

use crate::client::{AT_ONCE, Client, time_to_take};
use crate::gateway::Gateway;

/// Until the client goes or falls silent, or the runner shuts down.
pub async fn serve(session: &Session, gateway: &Arc<Gateway>, client: &Client) {
    let (mut steps, mut closing) = (JoinSet::new(), client.closing.clone());
    loop {
        tokio::select! {
            Some(_) = steps.join_next() => {}
            stream = session.accept_bi(), if steps.len() < AT_ONCE => match stream {
                Ok((reply, request)) => _ = steps.spawn(step(gateway.clone(), client.clone(), request, reply)),
                Err(_) => return,
            },
            () = sleep(gateway.bodies.patience), if steps.is_empty() => return,
            _ = closing.changed() => break,
        }
    }
    steps.join_all().await;
}

async fn step(gateway: Arc<Gateway>, client: Client, request: RecvStream, mut reply: SendStream) {
    let answer = async { gateway.step(gateway.bodies.read(request).await, &client).await };
    // A step that its client has cancelled leaves the queue.
    let (status, body) = tokio::select! { answer = answer => answer, _ = reply.stopped() => return };
    let time = time_to_take(body.len(), gateway.bodies.patience);
    let delivery = async {
        let status = Bytes::copy_from_slice(&status.as_u16().to_le_bytes());
        reply.write_all_chunks(&mut [status, body]).await.ok()?;
        reply.finish().ok()?;
        // `None` once the client has it all.
        reply.stopped().await.ok()?.is_none().then_some(())
    };
    if timeout(time, delivery).await != Ok(Some(())) {
        let _ = reply.reset(0);
    }
}
