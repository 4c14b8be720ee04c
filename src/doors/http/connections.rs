//! Keeps slow and idle clients from holding the server's connections.
//!
//! hyper's header timeout cannot tell a half-sent request from a pooled connection at rest, so each
//! connection's phase is tracked here, and one task closes those that overstay theirs.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use prometheus_client::metrics::gauge::Gauge;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::task::{self, AbortHandle};

use super::Settings;

const SWEEP_INTERVAL: Duration = Duration::from_millis(500);
/// A client that takes longer than this to send or receive is the first to make room.
const SLOW: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Nothing has been sent yet.
    New,
    Headers,
    /// The route times this phase itself, so that it can answer 408.
    Body,
    Working,
    /// The client is not reading its reply.
    Blocked,
    Idle,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A connection's phase, and when that began.
#[derive(Clone)]
pub struct Activity(Arc<Mutex<(Phase, Instant)>>);

impl Activity {
    pub fn enter(&self, phase: Phase, now: Instant) {
        *lock(&self.0) = (phase, now);
    }

    fn advance(&self, from: &[Phase], to: Phase) {
        let mut state = lock(&self.0);
        if from.contains(&state.0) {
            *state = (to, Instant::now());
        }
    }

    fn state(&self) -> (Phase, Duration) {
        let (phase, since) = *lock(&self.0);
        (phase, since.elapsed())
    }
}

pub struct Connections {
    open: Mutex<HashMap<task::Id, (Activity, AbortHandle)>>,
    count: Gauge,
    most: usize,
    request_time: Duration,
    idle_time: Duration,
}

impl Connections {
    pub fn new(settings: &Settings, count: Gauge) -> Self {
        Self {
            open: Mutex::default(),
            count,
            most: settings.connections as usize,
            request_time: Duration::from_secs(settings.request_seconds.into()),
            idle_time: Duration::from_secs(settings.idle_seconds.into()),
        }
    }

    pub fn spawn<S, F: Future<Output = ()> + Send + 'static>(
        self: &Arc<Self>,
        stream: S,
        serve: impl FnOnce(Tracked<S>) -> F,
    ) {
        let activity = Activity(Arc::new(Mutex::new((Phase::New, Instant::now()))));
        let (serving, connections) = (serve(Tracked { stream, activity: activity.clone() }), self.clone());
        // Held across the spawn, so that the task cannot remove itself before it is listed.
        let mut open = lock(&self.open);
        let task = tokio::spawn(async move {
            serving.await;
            lock(&connections.open).remove(&task::id());
        });
        open.insert(task.id(), (activity, task.abort_handle()));
    }

    /// Returns false if every connection is being worked for.
    pub fn make_room(&self) -> bool {
        let has_room = lock(&self.open).len() < self.most;
        has_room || self.evict_one()
    }

    pub fn evict_one(&self) -> bool {
        let mut open = lock(&self.open);
        let waiting = open
            .iter()
            .map(|(id, (activity, _))| (*id, activity.state()))
            .filter(|(_, (phase, _))| *phase != Phase::Working);
        let victim = waiting.max_by_key(|(_, (phase, waited))| (*phase != Phase::Idle && *waited > SLOW, *waited));
        victim.and_then(|(id, _)| open.remove(&id)).map(|(_, task)| task.abort()).is_some()
    }

    pub async fn sweep(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SWEEP_INTERVAL).await;
            let mut open = lock(&self.open);
            open.retain(|_, (activity, task)| {
                let overdue = match activity.state() {
                    (Phase::Headers | Phase::Blocked, waited) => waited > self.request_time,
                    (Phase::New | Phase::Idle, waited) => waited > self.idle_time,
                    (Phase::Body | Phase::Working, _) => task.is_finished(),
                };
                if overdue {
                    task.abort();
                }
                !overdue
            });
            self.count.set(open.len() as i64);
        }
    }
}

/// A stream that reports when a request begins, and when its client stops reading.
pub struct Tracked<S> {
    stream: S,
    activity: Activity,
}

impl<S> Tracked<S> {
    pub fn activity(&self) -> Activity {
        self.activity.clone()
    }

    fn wrote<T>(&self, result: Poll<T>) -> Poll<T> {
        match result {
            Poll::Pending => self.activity.advance(&[Phase::Idle], Phase::Blocked),
            Poll::Ready(_) => self.activity.advance(&[Phase::Blocked], Phase::Idle),
        }
        result
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Tracked<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let result = Pin::new(&mut self.stream).poll_read(context, buffer);
        if result.is_ready() {
            self.activity.advance(&[Phase::New, Phase::Idle], Phase::Headers);
        }
        result
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Tracked<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let result = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.wrote(result)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let result = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.wrote(result)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
