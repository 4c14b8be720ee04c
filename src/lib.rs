//! Compiles JSON Schemas into fill plans, and recovers and validates the JSON in a model's text.
//!
//! fillplan is first a service and a command line; the README starts there. [`Engine`] offers the
//! same two operations in process. It needs `panic = "unwind"`, Rust's default, because that is
//! how it stops work that passes its limits.

// Each module imports only from those above it. `docs/architecture.md` has the map.
mod limits;

mod work;

mod json;

mod problem;

mod repair;

mod parse;

mod recover;

mod schema;

mod compiler;

mod ground;

mod validate;

mod engine;

mod http;

mod cli;

pub use cli::run;
pub use engine::{Engine, Reply};
