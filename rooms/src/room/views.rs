//! A refereed room's frames: asked of the host, and passed on.

use wire::{Problem, Reply};

use super::{ConnectionId, Output, Room};
use crate::Time;
use crate::protocol::Reason;
use crate::referee::Viewer;

impl Room {
    /// Takes the result of an [`Output::Draw`]. After a 503 the room asks again, with the next tic.
    pub fn drawn(&mut self, now: Time, id: ConnectionId, result: Result<Reply, Problem>) {
        let tic = self.tic();
        match self.viewer(id).map_or(Ok(None), |viewer| viewer.finish(now, tic, result)) {
            Ok(None) => {}
            Ok(Some(view)) => self.send(id, view),
            Err(cause) => self.dismiss(now, id, Reason::Over, format!("The game cannot be drawn: {cause}")),
        }
        self.settle(now);
    }

    /// `None` in an ordinary room, and for a connection that has gone.
    pub(super) fn viewer(&mut self, id: ConnectionId) -> Option<&mut Viewer> {
        self.connections.get_mut(&id)?.viewer.as_mut()
    }

    pub(super) fn draw_views(&mut self, now: Time) {
        for member in &self.kept.members {
            if let Some(id) = member.connection
                && let Some(connection) = self.connections.get_mut(&id)
                && let Some(viewer) = &mut connection.viewer
            {
                let request =
                    viewer.plan(now, &self.kept.history, member.seat, connection.inputs.acknowledged());
                self.outputs.extend(request.map(|request| Output::Draw(id, request)));
            }
        }
    }
}
