//! A client's connection, which gives up on a peer that does not read.

use std::io::{self, IoSlice};
use std::os::fd::AsFd;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::runtime::{Handle, Id};
use tokio::time::{Sleep, sleep};

use crate::client::time_to_take;

pub struct Socket<T> {
    stream: TcpStream,
    /// The runtime that watches the stream.
    watcher: Id,
    patience: Duration,
    /// Runs from the first write that would block until all is flushed.
    backlog: Option<Pin<Box<Sleep>>>,
    /// Lives as long as the connection does, also once it has become a WebSocket.
    _claim: T,
}

impl<T> Socket<T> {
    pub fn new(stream: TcpStream, patience: Duration, claim: T) -> Self {
        Self { stream, watcher: Handle::current().id(), patience, backlog: None, _claim: claim }
    }

    /// A room's socket is read on the rooms' thread. If another still watched it, each message would wake both.
    fn follow_reader(&mut self) -> io::Result<()> {
        let reader = Handle::current().id();
        if self.watcher != reader {
            self.stream = TcpStream::from_std(self.stream.as_fd().try_clone_to_owned()?.into())?;
            self.watcher = reader;
        }
        Ok(())
    }
}

impl<T: Unpin> AsyncRead for Socket<T> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buf: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.follow_reader()?;
        Pin::new(&mut self.stream).poll_read(cx, buf)
    }
}

impl<T: Unpin> AsyncWrite for Socket<T> {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, buf: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(buf)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        bufs: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, patience, backlog, .. } = &mut *self;
        let written = Pin::new(stream).poll_write_vectored(cx, bufs);
        match (&written, backlog) {
            (Poll::Ready(Ok(bytes)), Some(timer)) => {
                let later = timer.deadline() + time_to_take(*bytes, Duration::ZERO);
                timer.as_mut().reset(later);
            }
            (Poll::Pending, backlog) => {
                let timer = backlog.get_or_insert_with(|| Box::pin(sleep(*patience)));
                let too_slow =
                    |()| Err(io::Error::new(io::ErrorKind::TimedOut, "the client reads too slowly"));
                return timer.as_mut().poll(cx).map(too_slow);
            }
            _ => {}
        }
        written
    }

    /// Lets hyper send a reply's head and body in one call, without copying them together.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        self.backlog = None;
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
