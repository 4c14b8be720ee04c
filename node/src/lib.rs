//! The crate's API, for the package's TypeScript half. Schemas, members and results cross as JSON text, which V8 reads faster
//! than N-API can build objects. The build writes the declarations to `lib/engine.d.ts`.

pub mod conversation;
mod failure;
mod inputs;
pub mod pending;
pub mod stream;

use fillplan::bindings::{self, Delivery};
use fillplan::{Output, ReviewPage, Schema, Scorer};
use napi::Either;
use napi_derive::napi;

use failure::{Failure, or_failure};
use inputs::{Given, SchemaText, keywords};
use pending::Pending;

/// The usual call, with nothing to convert but the text.
#[napi]
pub fn loads(text: String) -> Either<String, Failure> {
    let pending = bindings::validate(&Schema::any(), Output::Text(&text), keywords("", Delivery::BareValue));
    or_failure(pending.map(|pending| pending.texts().concat()))
}

#[napi]
pub fn parse(reply: Given, schema: SchemaText, members: String) -> Either<Pending, Failure> {
    or_failure(
        bindings::validate(&schema.schema(), reply.output(), keywords(&members, Delivery::BareValue))
            .map(Pending::from),
    )
}

#[napi]
pub fn validate(reply: Given, schema: SchemaText, members: String) -> Either<Pending, Failure> {
    or_failure(
        bindings::validate(&schema.schema(), reply.output(), keywords(&members, Delivery::Report)).map(Pending::from),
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
        for document in &documents {
            scorer.add(document)?;
        }
        let score = scorer.score()?;
        Ok(Scored { reply: score.to_json(), table: score.to_string(), page: score.html() })
    }))
}

#[napi]
pub fn review_page(schema: SchemaText, reply: String, source: String, offsets: String) -> String {
    let mut page = ReviewPage::new(&schema.schema());
    bindings::add_to_page(&mut page, None, &reply, &source, offsets.parse().unwrap_or_default());
    page.html()
}
