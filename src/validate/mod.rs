//! From a model's text to a verdict: find candidates, choose and coerce, check, ground.
//!
//! `reply` decides which texts and tool calls of a reply count, `calls` reads the calls, and `judge` gives the
//! verdict on one text.

mod answer;
mod calls;
mod choose;
mod coerce;
mod confidence;
mod decimals;
mod decoys;
mod grounding;
mod join;
mod judge;
mod markdown;
mod options;
mod reply;
pub mod retry;
mod warnings;

pub use answer::{Answer, Call, Callee, Confidence};
pub use calls::{ARGUMENT_KEYS, NAME_KEYS, OTHER_KEYS};
pub use join::{Givers, PieceAnswer};
pub use judge::{Against, Grounder, Judge};
pub use options::{Coerce, Decimals, LastWord, Pick, Validation, Wanted, Warnings};
