//! Whether an answer is right.

pub mod page;
