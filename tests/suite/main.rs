//! The tests that use fillplan from outside: through the library, the socket and the binary.
//! They are one program, so that they are linked once.
#![allow(clippy::unwrap_used)]

mod support;

mod api;
mod batches;
mod cases;
mod codes;
mod command_line;
mod confidence;
mod conversation;
mod decisions;
mod documents;
mod equality;
mod export;
mod grammars;
mod laws;
mod lessons;
mod limits;
mod manual;
mod omissions;
mod opinions;
mod pieces;
mod plan_properties;
mod prepare;
mod recovery_properties;
mod requests;
mod review;
mod rules;
mod scores;
mod server;
mod statements;
mod stored_plans;
mod stream;
mod tools;
