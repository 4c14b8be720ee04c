//! Learning from labels, and using what was learned.
//!
//! ```text
//! a result ─ places ─ signals ─ model: the probability of each candidate ─ apply: choices and doubts
//!                        │        ▲
//! its label ─ examples ──┴─ fit ──┴─ course: folds, figures and the threshold
//! ```
//!
//! A *place* is a field or a row with the values that the answers gave for it, its *candidates*. Each has *signals*, and each
//! signal a weight for all fields plus one for this field. A softmax over the candidates and "none of them" makes
//! probabilities of the sums.

pub mod apply;
mod course;
mod examples;
mod fit;
mod model;
mod places;
mod signals;
mod wording;

pub use course::{Course, Learned};
pub use places::Reading;
