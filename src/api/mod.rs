//! The typed API that every door stands on. It adds the budget, and what is kept between calls, to the stages below.

mod answer;
mod cache;
mod conversation;
mod error;
mod integer;
mod journal;
mod judging;
mod learner;
mod options;
mod pending;
mod plan;
mod prepared;
mod products;
mod reply;
mod review;
mod schema;
mod scorer;
mod several;
mod stream;
mod value;
mod worker;

pub use cache::Cache;
#[cfg(feature = "cli")]
pub use conversation::{Budget, Cause, Replayed};
pub use conversation::{Check, Conversation, Job, Next, Opinion, Request, RequestId};
pub use error::Error;
pub use integer::integer_bytes;
pub use journal::Journal;
pub use learner::Learner;
pub use pending::{CallersType, Objection, Pending};
pub use plan::{Field, Plan};
pub use prepared::{Prepared, PreparedPiece};
pub use reply::{OpinionReply, Output, PieceReply, Reply};
pub use review::{ReviewPage, Shown};
pub use schema::Schema;
pub use scorer::Scorer;
pub use stream::{Change, Stream};
pub use value::{Items, Members, Value};
pub use worker::{around_long_work, in_full, on_any_thread};

/// Makes a document of a PDF, a PNG or a JPEG.
#[cfg(feature = "read")]
pub fn read(path: impl AsRef<std::path::Path>, reading: &crate::read::Reading) -> Result<crate::Document, Error> {
    Ok(crate::read::from_file(path.as_ref(), reading)?)
}
