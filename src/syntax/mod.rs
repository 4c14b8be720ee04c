//! JSON in text. `parse` reads one value, and `recover` finds and mends those in a model's reply. Neither sees a schema.

pub mod parse;
pub mod recover;
