//! The routes' JSON: `members` reads a request's options, and `results` writes the API's results. The packages use these
//! too. `routes` and `reply` put them together for the service and the command line.

mod members;
#[cfg(feature = "cli")]
mod reply;
mod results;
#[cfg(feature = "cli")]
pub mod routes;
mod split;

pub use members::RequestMembers;
#[cfg(feature = "cli")]
pub use reply::{Media, Reply};
