//! What every stage needs: limits, the budget of work, JSON values, paths, and the catalogues of problems and repairs.

pub mod document;
pub mod json;
pub mod lessons;
pub mod limits;
pub mod path;
pub mod problem;
pub mod repair;
pub mod span;
pub mod work;
