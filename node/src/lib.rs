//! The crate's API, for the package's TypeScript half. Schemas, members and results cross as JSON text, which V8 reads faster
//! than N-API can build objects. The build writes the declarations to `lib/engine.d.ts`.

pub mod clients;
pub mod conversation;
mod failure;
mod inputs;
pub mod pending;
pub mod reading;
pub mod runs;
pub mod stream;

use fillplan::Schema;
use fillplan::bindings::{self, Delivery};
use napi::Either;
use napi_derive::napi;

use failure::{Failure, or_failure};
use inputs::{Given, SchemaText, keywords};
use pending::Pending;

/// The usual call, with nothing to convert but the text.
#[napi]
pub fn loads(text: String) -> Either<String, Failure> {
    let pending = bindings::validate(&Schema::any(), bindings::Given::Text(&text), keywords("", Delivery::BareValue));
    or_failure(pending.map(|pending| pending.texts().pop().unwrap_or_default().into_owned()))
}

#[napi]
pub fn parse(reply: Given, schema: SchemaText, members: String) -> Either<Pending, Failure> {
    or_failure(
        bindings::validate(&schema.schema(), reply.read(), keywords(&members, Delivery::BareValue)).map(Pending::from),
    )
}

#[napi]
pub fn validate(reply: Given, schema: SchemaText, members: String) -> Either<Pending, Failure> {
    or_failure(
        bindings::validate(&schema.schema(), reply.read(), keywords(&members, Delivery::Report)).map(Pending::from),
    )
}

#[napi]
pub fn compile(schema: SchemaText, members: String) -> Either<String, Failure> {
    or_failure(bindings::compile(&schema.schema(), &members).map(|plan| plan.json().to_owned()))
}

#[napi]
pub fn prepare(schema: SchemaText, members: String) -> Either<String, Failure> {
    or_failure(
        bindings::prepare(&schema.schema(), keywords(&members, Delivery::Report)).map(|prepared| prepared.to_json()),
    )
}
