//! The typed API that every door stands on. It adds the cache and the budget to the layers below.

mod answer;
mod cache;
mod conversation;
mod error;
mod integer;
mod long_source;
mod options;
mod plan;
mod schema;
mod stream;
mod value;
mod worker;

pub use cache::{Cache, CacheStats};
pub use conversation::{Conversation, Request};
pub use error::Error;
pub use integer::integer_bytes;
pub use plan::{Field, Plan};
pub use schema::{Output, Schema};
pub use stream::{Change, Stream};
pub use value::{Items, Members, Value};
pub use worker::{around_long_work, in_full, on_any_thread};
