//! The calls on a whole run. Each document is JSON text.

use fillplan::{Error, Offsets, ReviewPage, Schema, bindings};
use napi::Either;
use napi_derive::napi;

use crate::failure::{Failure, or_failure};
use crate::inputs::SchemaText;

#[napi(object)]
pub struct Report {
    /// Of /score or /learn.
    pub reply: String,
    pub table: String,
    pub page: String,
}

fn report(outcome: Result<bindings::Report, Error>) -> Either<Report, Failure> {
    or_failure(outcome.map(|bindings::Report { reply, table, page }| Report { reply, table, page }))
}

#[napi]
pub fn score(schema: SchemaText, documents: Vec<String>) -> Either<Report, Failure> {
    report(bindings::score(&schema.schema(), documents.into_iter().map(Ok)))
}

#[napi]
pub fn learn(schema: SchemaText, documents: Vec<String>, accuracy: Option<f64>) -> Either<Report, Failure> {
    report(bindings::learn(&schema.schema(), documents.into_iter().map(Ok), accuracy, Offsets::Utf16))
}

/// A document of the reviewer's page.
#[napi(object)]
pub struct Shown {
    pub id: String,
    pub reply: String,
    pub schema: SchemaText,
    pub context: String,
    /// The file that `context` is the text of. It is read again for its images.
    pub file: Option<String>,
    pub offsets: String,
}

#[napi]
pub fn review_page(documents: Vec<Shown>, is_whole: bool) -> Either<String, Failure> {
    let mut page = ReviewPage::new(&Schema::any()).whole(is_whole);
    let shown = documents.iter().try_for_each(|Shown { id, reply, schema, context, file, offsets }| {
        bindings::show(
            &mut page,
            bindings::Shown {
                id,
                reply,
                schema: schema.schema(),
                context,
                file: file.as_ref().map(AsRef::as_ref),
                offsets,
            },
        )
    });
    or_failure(shown.map(|()| page.html()))
}

/// Each result is its id and its reply.
#[napi]
pub fn export_rows(
    results: Vec<(String, String)>,
    labels: Vec<String>,
    rows: Option<String>,
) -> Either<Vec<String>, Failure> {
    or_failure(bindings::export(&results, &labels, rows.as_deref()))
}
