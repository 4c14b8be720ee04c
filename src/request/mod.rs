//! From a plan to the request for a model, and from the model's answer back to the caller's shape.
//!
//! `adapted` works out once what depends only on the schema and the target, and `writer` adds what a call brings.

mod adapted;
mod body;
mod constraints;
mod definitions;
mod examples;
mod form;
mod grammar;
mod images;
mod outline;
mod prompt;
pub mod questions;
mod rewrite;
mod samples;
mod schema;
mod target;
pub mod tokens;
mod turns;
mod variants;
mod writer;

pub use adapted::{Adapted, RequestKind};
pub use body::FORMAT_NAME;
pub use constraints::scalar_schema;
pub use form::{Form, KEY as ENTRY_KEY, ROOT as WRAPPED_ROOT, VALUE as ENTRY_VALUE};
pub use images::{PageImage, Show};
pub use rewrite::{Restored, is_wrapped_root, is_wrapper_member};
pub use samples::MadeUp;
pub use target::Target;
pub use writer::{Passage, Preparation, RequestWriter, Retry, Use};
