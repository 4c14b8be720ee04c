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
//! arrives. [`Engine`] takes and gives
//! the service's own JSON bodies. Without the default feature `cli`, the crate builds with no server and no command
//! line. It needs `panic = "unwind"`, Rust's default.

// Parts of the core serve only the server and the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// In the order of the pipeline. Each module imports only from those above it; `docs/architecture.md` has the map.
mod base;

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
    Change, Conversation, Error, Field, Items, Members, Output, Plan, Request, Schema, Stream, Value, around_long_work,
    integer_bytes,
};
pub use base::path::Step;
pub use base::problem::{ErrorKind, Problem};
#[cfg(feature = "cli")]
pub use doors::cli::run;
pub use doors::wire::{Engine, Reply};
pub use evidence::page::review_page;
pub use grounding::{Grounded, Grounding};
pub use reply::check::{Answer, Call, Coerce, Confidence, Decimals, Pick, Validation, Warnings};
pub use request::{Preparation, Prepared, PreparedPiece, Target, Use};
pub use schema::plan::Profile;
