//! The two operations, from a request's bytes to a reply's. The server and the command line share it.

mod cache;
mod compile;
mod members;
mod reply;
mod split;
mod validate;

pub use cache::CacheStats;
pub use members::Members;
pub use reply::Reply;

use crate::limits;
use crate::problem::{Code, ErrorType, Refusal};
use crate::work::{self, Budget};
use cache::Cache;

/// Compiles schemas and validates model output, in process.
///
/// A request and its reply are the JSON bodies of the HTTP routes. An engine keeps a bounded cache
/// of the schemas it has seen, and threads can share it.
///
/// ```
/// let engine = fillplan::Engine::new();
/// let reply = engine.validate(br#"{"output": "Sure: {'ok': True}"}"#);
/// assert!(reply.is_success());
/// assert!(reply.json().contains(r#""value":{"ok":true}"#));
/// ```
#[non_exhaustive]
pub struct Engine {
    cache: Cache,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Compile,
    Validate,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl Engine {
    /// An engine with a cache of the default size.
    pub fn new() -> Self {
        Self::with_cache_bytes(u64::from(limits::CACHE_MIB) * limits::MIB as u64)
    }

    /// What `POST /compile` answers to this body.
    pub fn compile(&self, request: &[u8]) -> Reply {
        self.on_any_thread(Operation::Compile, request)
    }

    /// What `POST /validate` answers to this body.
    pub fn validate(&self, request: &[u8]) -> Reply {
        self.on_any_thread(Operation::Validate, request)
    }

    pub(crate) fn with_cache_bytes(bytes: u64) -> Self {
        Self { cache: Cache::new(bytes) }
    }

    pub(crate) fn cache_stats(&self) -> &CacheStats {
        &self.cache.stats
    }

    fn on_any_thread(&self, operation: Operation, body: &[u8]) -> Reply {
        self.inline(operation, body).unwrap_or_else(|| {
            work::on_large_stack(|| self.run(operation, body, &Members::default()))
                .unwrap_or_else(Reply::internal_error)
        })
    }

    /// The reply, if it takes so little work that a network thread can afford it.
    pub(crate) fn inline(&self, operation: Operation, body: &[u8]) -> Option<Reply> {
        let small = body.len() <= limits::INLINE_BODY_BYTES;
        small.then(|| work::within(Budget::Inline, || self.dispatch(operation, body, &Members::default())).ok())?
    }

    /// The reply. Needs a stack of [`limits::THREAD_STACK_BYTES`]. `defaults` stand in for absent members.
    pub(crate) fn run(&self, operation: Operation, body: &[u8], defaults: &Members<'_>) -> Reply {
        if body.len() > limits::BODY_BYTES {
            return Reply::too_large();
        }
        work::within(Budget::Full, || self.dispatch(operation, body, defaults)).unwrap_or_else(|_| {
            let msg = format!(
                "Checking this output takes more than {} steps of work. Shorten it, or simplify the schema's patterns and unions.",
                limits::WORK_STEPS
            );
            Refusal::one(ErrorType::LimitExceeded, "output", Code::TooMuchWork, msg).into()
        })
    }

    fn dispatch(&self, operation: Operation, body: &[u8], defaults: &Members<'_>) -> Reply {
        let reply = Members::of_body(body).and_then(|(text, members)| match operation {
            Operation::Compile => compile::reply(&self.cache, text, members),
            Operation::Validate => validate::reply(&self.cache, members.or(defaults)),
        });
        reply.unwrap_or_else(Reply::from)
    }
}
