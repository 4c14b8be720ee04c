//! What speaks for and against each field: other answers, earlier attempts, the source, probabilities, rules and labels.
//!
//! `node` says when two values are the same, and `pairing` which rows are. The vote, the score and the join of a long
//! source all stand on these two. Every answer ends in `conclusion`, where its findings become doubts.

mod alignment;
pub mod assembly;
pub mod attempts;
pub mod conclusion;
mod doubts;
pub mod export;
pub mod labelled;
pub mod lessons;
pub mod node;
pub mod page;
mod pairing;
pub mod routing;
mod rules;
pub mod score;
pub mod vote;
