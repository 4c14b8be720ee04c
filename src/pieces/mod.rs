//! Long sources.

pub mod join;
pub mod split;
