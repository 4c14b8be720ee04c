//! The crate's public API, for the package's TypeScript half. Schemas, members and results cross as JSON text, which
//! V8 reads faster than N-API can build objects. `lib/native.ts` has the same declarations.

pub mod answer;
pub mod conversation;
pub mod stream;
mod values;

use std::sync::LazyLock;

use fillplan::{Engine, Reply, Schema, Validation};
use napi::{Error, Result};
use napi_derive::napi;

use answer::Answer;
use values::{Given, OrThrow, Wanted, schema_of};

static ENGINE: LazyLock<Engine> = LazyLock::new(Engine::new);

/// The usual call, with nothing to convert but the text.
#[napi]
pub fn loads(text: String) -> Result<String> {
    Ok(Schema::any().validate(&text, &Validation::for_bare_value()).or_throw()?.value_json().into_owned())
}

#[napi]
pub fn validate(reply: Given, schema: Option<String>, members: String, wanted: Wanted) -> Result<Answer> {
    let options = wanted.defaults().with_members(&members).or_throw()?;
    Ok(Answer::new(schema_of(schema.as_deref()).validate(reply.output(), &options).or_throw()?))
}

#[napi]
pub fn compile(body: String) -> Result<String> {
    success(&ENGINE.compile(body.as_bytes()))
}

#[napi]
pub fn prepare(body: String) -> Result<String> {
    success(&ENGINE.prepare(body.as_bytes()))
}

#[napi]
pub fn review_page(reply: String, source: String) -> Result<String> {
    fillplan::review_page(&reply, &source).or_throw()
}

fn success(reply: &Reply) -> Result<String> {
    if reply.is_success() {
        Ok(reply.json().to_owned())
    } else {
        Err(Error::from_reason(format!("[{}]", reply.json())))
    }
}
