//! Prometheus metrics. Every label comes from a fixed set, never from a request's text.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

pub use prometheus_client::encoding::prometheus_text::CONTENT_TYPE;
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use strum::EnumCount;

use crate::api::Cache;
use crate::base::repair::RepairKind;
use crate::base::work;
use crate::doors::wire::RouteReply;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    repairs: Family<Labels<1>, Counter>,
    /// The counters of `repairs` by kind, which spares each repair a lock and a hash.
    repair_counters: [OnceLock<Counter>; RepairKind::COUNT],
    guesses_refused: Family<Labels<1>, Counter>,
    refusals: Family<Labels<1>, Counter>,
    retries: Family<Labels<1>, Counter>,
    doubts: Family<Labels<1>, Counter>,
    fields: Counter,
    doubted_fields: Counter,
    answers_left_out: Counter,
    cache_hits: Counter,
    cache_misses: Counter,
    steps: Counter,
    pub in_flight: Gauge,
    pub jobs: Gauge,
    pub body_bytes: Gauge,
    pub connections: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("fillplan"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(25e-6, 4.0, 10))),
            repairs: Family::default(),
            repair_counters: [const { OnceLock::new() }; _],
            guesses_refused: Family::default(),
            refusals: Family::default(),
            retries: Family::default(),
            doubts: Family::default(),
            fields: Counter::default(),
            doubted_fields: Counter::default(),
            answers_left_out: Counter::default(),
            cache_hits: Counter::default(),
            cache_misses: Counter::default(),
            steps: Counter::default(),
            in_flight: Gauge::default(),
            jobs: Gauge::default(),
            body_bytes: Gauge::default(),
            connections: Gauge::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("requests", "Requests answered", metrics.requests.clone());
        registry.register("request_duration_seconds", "Time from headers to reply", metrics.durations.clone());
        registry.register("repairs", "Entries in the repairs of accepted answers", metrics.repairs.clone());
        registry.register(
            "guesses_refused",
            "Answers refused because they were a guess",
            metrics.guesses_refused.clone(),
        );
        registry.register("doubts", "Reasons in the doubts of accepted answers", metrics.doubts.clone());
        registry.register(
            "doubted_fields",
            "Doubts of accepted answers that a person is to check",
            metrics.doubted_fields.clone(),
        );
        registry.register("fields", "Fields of the accepted answers that could be doubted", metrics.fields.clone());
        registry.register("refusals", "Codes in refusals", metrics.refusals.clone());
        registry.register("retries", "Requests that ended conversations had asked again", metrics.retries.clone());
        registry.register(
            "answers_left_out",
            "Answers that had no value to vote with",
            metrics.answers_left_out.clone(),
        );
        let build = Family::<Labels<1>, Gauge>::default();
        build.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);
        registry.register("build_info", "The version of this build", build);
        registry.register("cache_hits", "Lookups that found a schema prepared", metrics.cache_hits.clone());
        registry.register("cache_misses", "Lookups that had to prepare a schema", metrics.cache_misses.clone());
        registry.register("work_steps", "Steps of work that requests were charged", metrics.steps.clone());
        registry.register("requests_in_flight", "POST requests under way", metrics.in_flight.clone());
        registry.register("worker_jobs", "Requests that have a worker or wait for one", metrics.jobs.clone());
        registry.register("body_memory_bytes", "Memory held by large bodies and replies", metrics.body_bytes.clone());
        registry.register("connections", "Open connections", metrics.connections.clone());
        metrics
    }

    pub fn count_request(&self, route: &'static str, outcome: &'static str, seconds: f64) {
        self.requests.get_or_create(&[("route", route), ("outcome", outcome)]).inc();
        self.durations.get_or_create(&[("route", route)]).observe(seconds);
    }

    pub fn count_reply(&self, reply: &RouteReply) {
        for kind in &reply.repairs {
            self.repair_counters[*kind as usize]
                .get_or_init(|| self.repairs.get_or_create_owned(&[("kind", kind.into())]))
                .inc();
        }
        let Some(counts) = &reply.counts else { return };
        for same in counts.doubts.chunk_by(PartialEq::eq) {
            self.doubts.get_or_create(&[("reason", same[0].into())]).inc_by(same.len() as u64);
        }
        let by_code = [
            (&self.refusals, &counts.refusals[..]),
            (&self.retries, &counts.retries),
            (&self.guesses_refused, counts.refused_guess.as_slice()),
        ];
        for (family, codes) in by_code {
            for code in codes {
                family.get_or_create(&[("code", code.into())]).inc();
            }
        }
        self.doubted_fields.inc_by(counts.to_check as u64);
        self.fields.inc_by(counts.fields as u64);
        self.answers_left_out.inc_by(counts.answers_left_out as u64);
    }

    pub fn text(&self, cache: &Cache) -> String {
        self.cache_hits.inner().store(cache.hits.load(Relaxed), Relaxed);
        self.cache_misses.inner().store(cache.misses.load(Relaxed), Relaxed);
        self.steps.inner().store(work::TOTAL_STEPS.load(Relaxed), Relaxed);
        let mut text = String::new();
        _ = encode(&mut text, &self.registry);
        text
    }
}
