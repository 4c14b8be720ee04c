//! What speaks for and against each field: other answers, the source, probabilities and labels.
//!
//! `node` says when two values are the same, and `pairing` which rows are. The vote, the score and the join of a long
//! source all stand on these two.

pub mod assembly;
pub mod doubts;
pub mod node;
pub mod page;
mod pairing;
pub mod score;
pub mod vote;
