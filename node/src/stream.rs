//! The crate's stream. Its changes cross as JSON, and `lib/stream.ts` makes them to its own objects.

use fillplan::bindings::{self, Delivery};
use fillplan::{Change, Error};
use napi::Either;
use napi_derive::napi;

use crate::failure::{Failure, or_failure};
use crate::inputs::{Given, SchemaText, keywords};
use crate::pending::Pending;

#[napi]
pub struct Stream {
    /// None once it is closed.
    open: Option<fillplan::Stream>,
    restarts: u32,
}

#[napi]
pub fn open_stream(schema: SchemaText, members: String) -> Either<Stream, Failure> {
    let opened = bindings::stream(&schema.schema(), keywords(&members, Delivery::BareValue));
    or_failure(opened.map(|stream| Stream { open: Some(stream), restarts: 0 }))
}

impl Stream {
    fn with<T>(
        &mut self,
        work: impl FnOnce(&mut fillplan::Stream) -> Result<T, Error>,
    ) -> napi::Result<Either<T, Failure>> {
        let stream = self.open.as_mut().ok_or_else(|| napi::Error::from_reason("This stream is finished."))?;
        let outcome = work(stream);
        self.restarts = stream.restarts() as u32;
        Ok(or_failure(outcome))
    }
}

#[napi]
impl Stream {
    /// An array of changes: null for a restart, a string to append, or `[depth, key, value]` to add.
    #[napi]
    pub fn feed(&mut self, chunk: Given) -> napi::Result<Either<String, Failure>> {
        self.with(|stream| {
            stream.feed(chunk.read().one())?;
            Ok(changes(stream))
        })
    }

    #[napi]
    pub fn feed_bytes(&mut self, bytes: &[u8]) -> napi::Result<Either<String, Failure>> {
        self.with(|stream| {
            stream.feed_bytes(bytes)?;
            Ok(changes(stream))
        })
    }

    #[napi]
    pub fn finish(&mut self) -> napi::Result<Either<Pending, Failure>> {
        self.with(|stream| bindings::finish(stream).map(Pending::from))
    }

    /// Frees the text, whose size V8's collector cannot see.
    #[napi]
    pub fn close(&mut self) {
        self.open = None;
    }

    #[napi]
    pub fn restarts(&self) -> u32 {
        self.restarts
    }
}

fn changes(stream: &fillplan::Stream) -> String {
    format!("[{}]", stream.changes().map(written).collect::<Vec<_>>().join(","))
}

fn written(change: Change<'_>) -> String {
    use fillplan::Value::{Null, String};
    match change {
        Change::Add { depth, key, value, .. } => format!("[{depth},{},{value}]", key.map_or(Null, String)),
        Change::Append(text) => String(text).to_string(),
        _ => Null.to_string(),
    }
}
