//! The ways in from outside Rust. A door converts, and holds no rule.

pub mod bindings;
#[cfg(feature = "cli")]
pub mod cli;
mod clients;
#[cfg(feature = "cli")]
pub mod http;
mod settings;
mod wire;
