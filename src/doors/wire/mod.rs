//! The routes' bodies: a request's bytes to the typed API, and its results to the reply's bytes.

mod compile;
mod conversation;
mod members;
mod prepare;
mod reply;
mod split;
pub mod validate;

use std::sync::Arc;

pub use members::RequestMembers;
pub use reply::Reply;

use crate::api::{self, Cache, CacheStats, Schema};
use crate::base::problem::Refusal;
use crate::base::{limits, work};

/// Compiles schemas, prepares requests and validates model output, in process.
///
/// A request and its reply are the JSON bodies of the HTTP routes; [`Schema`] has the same operations with types.
/// An engine keeps a bounded cache of the schemas it has seen, and threads can share it.
///
/// ```
/// let engine = fillplan::Engine::new();
/// let reply = engine.validate(br#"{"output": "Sure: {'ok': True}"}"#);
/// assert!(reply.is_success());
/// assert!(reply.json().contains(r#""value":{"ok":true}"#));
/// ```
#[non_exhaustive]
pub struct Engine {
    cache: Arc<Cache>,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Compile,
    Prepare,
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

    /// What `POST /prepare` answers to this body.
    pub fn prepare(&self, request: &[u8]) -> Reply {
        self.on_any_thread(Operation::Prepare, request)
    }

    /// What `POST /validate` answers to this body.
    pub fn validate(&self, request: &[u8]) -> Reply {
        self.on_any_thread(Operation::Validate, request)
    }

    pub(crate) fn with_cache_bytes(bytes: u64) -> Self {
        Self { cache: Cache::new(bytes).into() }
    }

    pub(crate) fn cache_stats(&self) -> &CacheStats {
        &self.cache.stats
    }

    pub(crate) fn schema(&self, text: Option<&str>) -> Schema {
        Schema::in_cache(&self.cache, text)
    }

    fn on_any_thread(&self, operation: Operation, body: &[u8]) -> Reply {
        api::on_any_thread(body.len(), || self.dispatch(operation, body)).unwrap_or_else(Reply::from)
    }

    /// The reply, if it takes so little work that a network thread can afford it.
    pub(crate) fn inline(&self, operation: Operation, body: &[u8]) -> Option<Reply> {
        work::inline(body.len(), || self.dispatch(operation, body).unwrap_or_else(Reply::from))
    }

    pub(crate) fn in_full(&self, operation: Operation, body: &[u8]) -> Reply {
        api::in_full(|| self.dispatch(operation, body)).unwrap_or_else(Reply::from)
    }

    fn dispatch(&self, operation: Operation, body: &[u8]) -> Result<Reply, Refusal> {
        let (text, members) = RequestMembers::of_body(body)?;
        match operation {
            Operation::Compile => {
                let (schema, profile) = compile::request(text, members)?;
                Ok(Reply::success(self.schema(Some(schema)).plan(profile)?.json, Vec::new()))
            }
            Operation::Prepare => {
                let (schema, asked) = prepare::request(members)?;
                Ok(Reply::success(self.schema(Some(schema)).prepared(&asked)?.to_json(), Vec::new()))
            }
            Operation::Validate => {
                let request = validate::ValidateRequest::read(members, Default::default())?;
                Ok(validate::reply(&self.schema(request.schema).answer(request.output(), &request.options)?))
            }
        }
    }
}
