//! From a model's text to a verdict: find candidates, choose and coerce, check, ground.
//!
//! `reply` decides which texts and tool calls of a reply count, `calls` reads the calls, and `judge` gives the
//! verdict on one text.

pub mod answer;
mod calls;
mod choose;
mod coerce;
mod confidence;
pub mod decimals;
mod decisions;
pub mod declined;
mod decoys;
mod finding;
mod grounding;
pub mod judge;
mod keys;
mod markdown;
mod options;
mod reply;
pub mod retry;
mod rivals;
mod warnings;

pub use answer::{Answer, Call, Callee, Confidence, RepairSource};
pub use calls::{ARGUMENT_KEYS, NAME_KEYS, OTHER_KEYS};
pub use coerce::{Tolerance, tolerance};
pub use finding::{Detail, Doubt, Finding, Reason, Rival, Witness};
pub use judge::{Against, Judge};
pub use options::{Coerce, Delivery, Pick, Role, Validation, Warnings};
