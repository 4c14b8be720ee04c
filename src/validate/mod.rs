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
mod declined;
mod decoys;
mod grounding;
mod join;
mod judge;
mod keys;
mod markdown;
mod options;
mod reply;
pub mod retry;
mod rivals;
mod warnings;

pub use answer::{Answer, Call, Callee, Confidence};
pub use calls::{ARGUMENT_KEYS, NAME_KEYS, OTHER_KEYS};
pub use coerce::takes_without_loss;
pub use join::{Givers, PieceAnswer};
pub use judge::{Against, Grounder, Judge};
pub use options::{CallersType, Coerce, Decimals, Pick, Validation, Wanted, Warnings};
