//! The crate's API, for the package's TypeScript half. Schemas, members and results cross as JSON text, which V8 reads faster
//! than N-API can build objects. The build writes the declarations to `lib/engine.d.ts`.

pub mod clients;
pub mod conversation;
mod failure;
mod inputs;
pub mod pending;
pub mod stream;

use fillplan::bindings::{self, Delivery};
use fillplan::{ReviewPage, Schema, Scorer};
use napi::Either;
use napi_derive::napi;

use failure::{Failure, or_failure};
use inputs::{Given, SchemaText, keywords};
use pending::Pending;

/// The usual call, with nothing to convert but the text.
#[napi]
pub fn loads(text: String) -> Either<String, Failure> {
    let pending = bindings::validate(&Schema::any(), bindings::Given::Text(&text), keywords("", Delivery::BareValue));
    or_failure(pending.map(|pending| pending.texts().concat()))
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

#[napi(object)]
pub struct Scored {
    /// Of /score.
    pub reply: String,
    pub table: String,
    pub page: String,
}

#[napi]
pub fn score(schema: SchemaText, documents: Vec<String>) -> Either<Scored, Failure> {
    or_failure(Scorer::new(&schema.schema()).and_then(|mut scorer| {
        for (position, document) in documents.iter().enumerate() {
            scorer.add(&bindings::labelled(document, position, None)?)?;
        }
        let score = scorer.score()?;
        Ok(Scored { reply: score.to_json(), table: score.to_string(), page: score.html() })
    }))
}

/// A document of the reviewer's page. `id` and `reply` are JSON text.
#[napi(object)]
pub struct Shown {
    pub id: String,
    pub reply: String,
    pub source: String,
    pub offsets: String,
}

#[napi]
pub fn review_page(schema: SchemaText, documents: Vec<Shown>) -> String {
    let mut page = ReviewPage::new(&schema.schema());
    for Shown { id, reply, source, offsets } in documents {
        bindings::add_to_page(&mut page, Some(&id), &reply, &source, offsets.parse().unwrap_or_default());
    }
    page.html()
}
