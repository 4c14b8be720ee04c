//! From a plan to the request for a model, and from the model's answer back to the caller's shape.
//!
//! `adapted` works out once what depends only on the schema and the target, and `request` adds what a call brings.

mod adapted;
mod body;
mod constraints;
mod examples;
mod form;
mod grammar;
mod prompt;
mod request;
mod rewrite;
mod samples;
mod schema;
mod target;
mod variants;

pub use adapted::{Adapted, Audience};
pub use form::{Form, KEY as ENTRY_KEY, ROOT as WRAPPED_ROOT, VALUE as ENTRY_VALUE};
pub use request::{Preparation, Prepared, PreparedPiece, Retry, Use};
pub use rewrite::{Restored, is_wrapped_root, is_wrapper_member};
pub use samples::MadeUp;
pub use target::Target;
