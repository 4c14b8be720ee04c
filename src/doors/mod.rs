//! The ways in from outside Rust. A door converts, and holds no rule.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
pub mod http;
pub mod wire;
