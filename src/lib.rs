//! Turns a JSON Schema into the request for a language model, and recovers and validates the reply.
//!
//! ```
//! #[derive(serde::Deserialize)]
//! struct Order {
//!     boxes: u32,
//! }
//!
//! let schema = fillplan::Schema::new(r#"{"properties": {"boxes": {"type": "integer"}}, "required": ["boxes"]}"#)?;
//! let order: Order = schema.parse("Sure! {boxes: 3,}")?;
//! assert_eq!(order.boxes, 3);
//!
//! let error = schema.parse::<Order>(r#"{"boxes": "some"}"#).err().unwrap();
//! assert_eq!(error.kind(), fillplan::ErrorKind::SchemaViolation);
//! assert!(error.retry_prompt().unwrap().contains("/boxes"));
//! # Ok::<(), fillplan::Error>(())
//! ```
//!
//! [`Schema`] has the operations, and [`Conversation`] the loop that asks a model again. [`Stream`] reads a reply while it
//! arrives, and [`Scorer`] measures a run against labels. Without the default feature `cli`, the crate builds with no server
//! and no command line. It needs `panic = "unwind"`, Rust's default.

// In the order of the pipeline. Each module imports only from those above it; `docs/architecture.md` has the map.
mod base;

#[cfg(feature = "read")]
mod read;

mod syntax;

mod schema;

mod grounding;

mod request;

mod reply;

mod evidence;

mod pieces;

mod api;

mod doors;

pub use api::{
    Change, Check, Conversation, Error, Field, Items, Job, Journal, Learner, Members, Next, Objection, Opinion,
    OpinionReply, Output, PieceReply, Plan, Prepared, PreparedPiece, Reply, Request, RequestId, ReviewPage, Schema,
    Scorer, Stream, Value,
};
pub use base::document::{Area, Document, PageBox};
pub use base::lessons::Lessons;
pub use base::path::Step;
pub use base::problem::{Code, ErrorKind, Problem, WarningKind};
pub use base::repair::RepairKind;
pub use base::span::{Offsets, Span};
#[doc(hidden)]
pub use doors::bindings;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use doors::cli::run;
pub use evidence::export::Export;
pub use evidence::labelled::Labelled;
pub use evidence::lessons::Learned;
pub use evidence::routing::Standing;
pub use evidence::score::{Accuracy, Estimate, Gain, Mistake, ReviewStep, Score, Tally, Verdict};
pub use grounding::{Grounded, Grounding, Status};
pub use reply::check::{Answer, Call, Coerce, Confidence, Doubt, Pick, Reason, Rival, Validation, Warnings};
pub use reply::providers::Usage;
pub use request::{Preparation, Show, Target, Use};
pub use schema::plan::Profile;
#[cfg(feature = "read")]
pub use {api::read, read::Reading};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct ManualExamples;
