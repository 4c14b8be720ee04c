//! The crate's stream. Its changes cross as JSON, and `lib/stream.ts` makes them to its own objects.

use fillplan::Change;
use napi::Result;
use napi_derive::napi;

use crate::answer::Answer;
use crate::values::{Given, OrThrow, Wanted, schema_of};

#[napi]
pub struct Stream(fillplan::Stream);

#[napi]
impl Stream {
    #[napi(constructor)]
    pub fn new(schema: Option<String>, members: String, wanted: Wanted) -> Result<Self> {
        let options = wanted.defaults().with_members(&members).or_throw()?;
        fillplan::Stream::new(&schema_of(schema.as_deref()), options).map(Self).or_throw()
    }

    /// An array of changes: null for a restart, a string to append, or `[depth, key, value]` to add.
    #[napi]
    pub fn feed(&mut self, chunk: Given) -> Result<String> {
        self.0.feed(chunk.output()).or_throw()?;
        let changes: Vec<_> = self.0.changes().map(written).collect();
        Ok(format!("[{}]", changes.join(",")))
    }

    #[napi]
    pub fn finish(&mut self) -> Result<Answer> {
        self.0.finish().map(Answer::new).or_throw()
    }

    #[napi]
    pub fn restarts(&self) -> u32 {
        self.0.restarts() as u32
    }
}

fn written(change: Change<'_>) -> String {
    use fillplan::Value::{Null, String};
    match change {
        Change::Add { depth, key, value, .. } => format!("[{depth},{},{value}]", key.map_or(Null, String)),
        Change::Append(text) => String(text).to_string(),
        _ => Null.to_string(),
    }
}
