//! A room's connection over WebTransport: a [`Channel`] on one stream and datagrams, and a stream for each view.

use anyhow::{Context, Result};
use room::channel::{Channel, Fault};
use room::protocol::Frame;
use room::{HELLO_TIMEOUT, MAX_MESSAGE_BYTES, PONG_TIMEOUT};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep_until, timeout};
use web_transport_quinn::{RecvStream, SendStream, Session};

use super::Shared;
use super::relay::{Event, Place};

struct Connection<'a> {
    shared: &'a Shared,
    session: Session,
    stream: SendStream,
    channel: Channel,
    views: JoinSet<Option<()>>,
}

pub async fn serve(session: Session, room: Option<mpsc::Sender<Event>>, shared: &Shared) -> Result<()> {
    let (stream, incoming) = timeout(HELLO_TIMEOUT, session.accept_bi()).await??;
    // Chat goes before frames.
    stream.set_priority(1)?;
    let channel = Channel::new(MAX_MESSAGE_BYTES);
    let mut connection = Connection { shared, session, stream, channel, views: JoinSet::new() };
    let last_word = match Place::take(room).await {
        None => shared.no_such_room(),
        Some(mut place) => {
            let outcome = connection.exchange(incoming, &mut place).await;
            place.give_up().await;
            match outcome {
                Ok(()) => None,
                Err(error) => Some(error.downcast::<Fault>()?.goodbye()),
            }
        }
    };
    if let Some(frame) = last_word {
        connection.send(frame).await?;
    }
    Ok(connection.stream.finish()?)
}

impl Connection<'_> {
    /// Until the room closes the connection, or the client its stream.
    async fn exchange(&mut self, mut incoming: RecvStream, place: &mut Place) -> Result<()> {
        let (shared, mut buffer) = (self.shared, [0; 1024]);
        loop {
            let due = self.channel.deadline();
            tokio::select! {
                biased;
                frame = place.outgoing.recv() => match frame {
                    Some(frame) => self.send(frame).await?,
                    None => return Ok(()),
                },
                () = sleep_until(shared.instant(due.unwrap_or(shared.now()))), if due.is_some() => {}
                read = incoming.read(&mut buffer) => match read? {
                    Some(length) => self.channel.receive_stream(&buffer[..length])?,
                    None => return Ok(()),
                },
                datagram = self.session.read_datagram() => self.channel.receive_datagram(shared.now(), &datagram?)?,
                Some(sent) = self.views.join_next() => sent?.context("the client takes no views")?,
            }
            while let Some(frame) = self.channel.poll() {
                place.pass_on(frame).await;
            }
            // All that waits goes out in one datagram.
            while place.outgoing.is_empty()
                && let Some(datagram) = self.channel.next_datagram(shared.now())
            {
                self.session.send_datagram(datagram.into())?;
            }
        }
    }

    async fn send(&mut self, frame: Frame) -> Result<()> {
        if frame.is_view() {
            // The room sends only so many before one is seen, but a client could claim to have seen them.
            if self.views.len() >= 2 * room::MAX_UNSEEN_FRAMES {
                return Err(Fault::Behind.into());
            }
            let session = self.session.clone();
            self.views.spawn(async move { timeout(PONG_TIMEOUT, send_view(session, frame)).await.ok()? });
        } else if let Some(record) = self.channel.send(self.shared.now(), frame)? {
            timeout(PONG_TIMEOUT, self.stream.write_all(&record)).await??;
        }
        Ok(())
    }
}

async fn send_view(session: Session, view: Frame) -> Option<()> {
    let mut stream = session.open_uni().await.ok()?;
    stream.write_all(view.bytes()).await.ok()?;
    stream.finish().ok()
}
