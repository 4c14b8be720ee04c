//! From a model's reply to a verdict: `providers` reads its form, `check` judges its texts and calls, and `stream` shows
//! one that is still arriving.

pub mod check;
pub mod providers;
pub mod stream;
