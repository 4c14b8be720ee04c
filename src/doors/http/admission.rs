//! Decides what a request may take: memory for its body, and a turn on a worker.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::{BodyExt, Limited};
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::Semaphore;
use tokio::task::coop::consume_budget;
use tokio::time::timeout;

use super::Settings;
use super::encoding::Encoding;
use super::metrics::Metrics;
use crate::base::limits;
use crate::base::problem::{Code, ErrorKind, Refusal};
use crate::doors::wire::RouteReply;

/// An amount added to a gauge for as long as this lives.
pub struct GaugeShare {
    gauge: Gauge,
    amount: i64,
}

impl GaugeShare {
    pub fn new(gauge: &Gauge, amount: usize) -> Self {
        let mut held = Self { gauge: gauge.clone(), amount: 0 };
        held.grow(amount);
        held
    }

    /// Returns the gauge's new total.
    fn grow(&mut self, amount: usize) -> usize {
        self.amount += amount as i64;
        self.gauge.inc_by(amount as i64) as usize + amount
    }
}

impl Drop for GaugeShare {
    fn drop(&mut self) {
        self.gauge.dec_by(self.amount);
    }
}

pub struct Received {
    bytes: Bytes,
    _memory: Option<GaugeShare>,
}

impl Received {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

pub struct Admission {
    request_time: Duration,
    body_bytes: Gauge,
    most_body_bytes: usize,
    /// Requests that have a worker or wait for one.
    jobs: Gauge,
    most_jobs: usize,
    workers: Arc<Semaphore>,
    worker_count: usize,
    small_workers: Arc<Semaphore>,
}

fn overloaded(code: Code, what: &str) -> RouteReply {
    RouteReply::rejection(ErrorKind::Overloaded, code, format!("The {what} is full. Try again in a second."))
}

fn broke_off() -> RouteReply {
    RouteReply::rejection(ErrorKind::InvalidRequest, Code::BodyIncomplete, "The body broke off. Check Content-Length.")
}

impl Admission {
    pub fn new(settings: &Settings, metrics: &Metrics) -> Self {
        Self {
            request_time: Duration::from_secs(settings.request_seconds.into()),
            body_bytes: metrics.body_bytes.clone(),
            most_body_bytes: settings.body_memory_mib as usize * limits::MIB,
            jobs: metrics.jobs.clone(),
            most_jobs: settings.queue as usize + settings.workers(),
            workers: Arc::new(Semaphore::new(settings.workers())),
            worker_count: settings.workers(),
            small_workers: Arc::new(Semaphore::new(limits::SMALL_WORKERS)),
        }
    }

    pub async fn receive(&self, mut body: Body, encoding: &Encoding, limit: usize) -> Result<Received, RouteReply> {
        let received = timeout(self.request_time, self.collect(&mut body, encoding, limit)).await.map_err(|_| {
            let msg = format!("The body did not arrive within {} seconds.", self.request_time.as_secs());
            RouteReply::rejection(ErrorKind::RequestTimeout, Code::BodyIncomplete, msg)
        })?;
        if received.is_err() {
            // Most clients send all before they read, and would see a broken pipe, not the refusal.
            let mut rest = Limited::new(body, limits::DISCARDED_BYTES);
            tokio::spawn(timeout(self.request_time, async move {
                while let Some(Ok(_)) = rest.frame().await {
                    consume_budget().await;
                }
            }));
        }
        received
    }

    /// Memory is charged as bytes arrive, so that to announce a large body reserves nothing.
    async fn collect(&self, body: &mut Body, encoding: &Encoding, limit: usize) -> Result<Received, RouteReply> {
        encoding.check()?;
        if body.size_hint().lower() > encoding.most_bytes(limit) as u64 {
            return Err(Refusal::too_large(limit).into());
        }
        let mut bytes = Vec::new();
        let mut memory = None;
        while let Some(frame) = body.frame().await {
            let chunk = frame.map_err(|_| broke_off())?.into_data().unwrap_or_default();
            if bytes.is_empty() && chunk.len() <= limits::INLINE_BODY_BYTES && body.is_end_stream() {
                return Ok(Received { bytes: chunk, _memory: None });
            }
            let length = bytes.len() + chunk.len();
            if length > encoding.most_bytes(limit) {
                return Err(Refusal::too_large(limit).into());
            }
            if length > bytes.capacity() {
                let announced =
                    body.size_hint().exact().map_or(encoding.most_bytes(limit), |rest| length + rest as usize);
                let capacity = (2 * length).min(announced);
                let held = memory.get_or_insert_with(|| GaugeShare::new(&self.body_bytes, 0));
                // Small requests always pass: their number is bounded by the connections.
                if held.grow(capacity - bytes.capacity()) > self.most_body_bytes && length > limits::INLINE_BODY_BYTES {
                    return Err(overloaded(Code::MemoryFull, "memory for large requests"));
                }
                bytes.reserve_exact(capacity - bytes.len());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(Received { bytes: bytes.into(), _memory: memory })
    }

    /// Runs `work` on a worker, when it is this request's turn. `bytes` are those of its body, decoded.
    pub async fn on_worker(&self, bytes: usize, work: impl FnOnce() -> RouteReply + Send + 'static) -> RouteReply {
        let is_small = bytes <= limits::INLINE_BODY_BYTES;
        let places = bytes.div_ceil(limits::WORKER_BYTES).clamp(1, self.worker_count) as u32;
        let mut job = GaugeShare::new(&self.jobs, 0);
        if job.grow(1) > self.most_jobs && !(is_small && self.small_workers.available_permits() > 0) {
            return overloaded(Code::QueueFull, "queue for the workers");
        }
        let turn = tokio::select! {
            biased;
            turn = self.small_workers.clone().acquire_owned(), if is_small => turn,
            turn = self.workers.clone().acquire_many_owned(places) => turn,
        };
        let worked = tokio::task::spawn_blocking(move || {
            let _until_done = (job, turn);
            work()
        });
        worked.await.unwrap_or_else(|_| RouteReply::internal_error())
    }

    /// A large reply counts against the same memory until its client has read it.
    pub fn hold_reply(&self, bytes: usize) -> Result<Option<GaugeShare>, RouteReply> {
        if bytes <= limits::UNCOUNTED_REPLY_BYTES {
            return Ok(None);
        }
        let mut held = GaugeShare::new(&self.body_bytes, 0);
        let others = held.grow(bytes) - bytes;
        if others > self.most_body_bytes {
            Err(overloaded(Code::MemoryFull, "memory for large replies"))
        } else {
            Ok(Some(held))
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn one_worker_and_no_queue() -> Admission {
        let flags = Settings::augment_args(Command::new("serve")).get_matches_from(["", "--workers=1", "--queue=0"]);
        Admission::new(&Settings::from_arg_matches(&flags).unwrap(), &Metrics::new())
    }

    fn done() -> RouteReply {
        RouteReply::success("{}".to_owned())
    }

    #[tokio::test]
    async fn a_full_queue_refuses_a_large_request_at_once_and_holds_up_no_small_one() {
        let admission = one_worker_and_no_queue();
        let (release, held) = std::sync::mpsc::channel::<()>();
        let first = admission.on_worker(limits::MIB, move || {
            _ = held.recv();
            done()
        });
        let second = async {
            let reply = admission.on_worker(limits::MIB, done).await;
            assert_eq!(admission.on_worker(1, done).await.outcome.name(), "ok");
            drop(release);
            reply
        };
        let (first, second) = tokio::join!(biased; first, second);
        assert_eq!((first.outcome.name(), second.outcome.name()), ("ok", "overloaded"));
        assert!(second.body.contains("queue_full"));
    }

    #[tokio::test]
    async fn a_panic_fails_its_request_and_frees_the_worker() {
        let admission = one_worker_and_no_queue();
        let failed = admission.on_worker(limits::MIB, || panic!("a bug")).await;
        assert!(failed.outcome.name() == "internal_error" && failed.body.contains("\"internal\""));
        assert_eq!(admission.on_worker(limits::MIB, done).await.outcome.name(), "ok");
    }
}
