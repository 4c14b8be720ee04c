//! The typed API that every door stands on. It adds the budget, and what is kept between calls, to the stages below.

mod answer;
mod cache;
mod conversation;
mod error;
mod given;
mod integer;
mod journal;
mod judging;
mod long_source;
mod options;
mod pending;
mod plan;
mod prepared;
mod products;
mod review;
mod schema;
mod scorer;
mod stream;
mod value;
mod votes;
mod worker;

pub use cache::Cache;
pub use conversation::{Check, Conversation, Job, Next, Opinion, Request, RequestId, StoredReply};
#[cfg(feature = "cli")]
pub use conversation::{Metering, Replayed};
pub use error::Error;
pub use given::items;
#[cfg(feature = "cli")]
pub use given::output_in;
pub use integer::integer_bytes;
pub use journal::Journal;
pub use pending::{CallersType, Objection, Pending};
pub use plan::{Field, Plan};
pub use prepared::{Prepared, PreparedPiece};
pub use review::ReviewPage;
pub use schema::{Output, Schema};
pub use scorer::Scorer;
pub use stream::{Change, Stream};
pub use value::{Items, Members, Value};
pub use votes::target_named;
pub use worker::{around_long_work, in_full, on_any_thread};
