//! From the caller's schema to a plan: `load` reads and checks it, and `compile` lowers it to a `plan`.

pub mod compile;
pub mod load;
pub mod plan;
pub mod rules;
