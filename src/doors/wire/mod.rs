//! The routes' JSON. `members` reads a request's options, `replies` its lists, and `stored` the results that come back.
//! `results` writes the API's results. The packages use these too.
//! `routes` and `reply` put them together for the service and the command line.

pub mod document;
mod lessons;
mod members;
pub mod page;
pub mod replies;
#[cfg(feature = "cli")]
mod reply;
mod results;
#[cfg(feature = "cli")]
pub mod routes;
mod split;
pub mod stored;

pub use members::RequestMembers;
#[cfg(feature = "cli")]
pub use reply::{Media, Outcome, RouteReply};
