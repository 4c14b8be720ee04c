//! The calls on a whole run. Ids, replies, sources and labels all come as JSON text.

use std::collections::HashMap;

use crate::api::{Error, Learner, ReviewPage, Schema, Scorer};
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::base::span::Offsets;
use crate::base::work;
use crate::doors::wire::document::context_in;
use crate::doors::wire::page::Background;
use crate::doors::wire::stored::{self, Places};
use crate::evidence::export::Export;
use crate::evidence::labelled::{DocumentId, Labelled};
use crate::syntax::parse;

/// A route's reply, and the same for people.
pub struct Report {
    pub reply: String,
    pub table: String,
    pub page: String,
}

/// `E` is the language's own error, which its iterator may raise.
pub fn score<E: From<Error>>(schema: &Schema, documents: impl Iterator<Item = Result<String, E>>) -> Result<Report, E> {
    let mut scorer = Scorer::new(schema)?;
    for (position, document) in documents.enumerate() {
        scorer.add(&Labelled::from_text(&document?, position, Places::Ignored).map_err(Error::from)?)?;
    }
    let score = scorer.score()?;
    Ok(Report { reply: score.to_json(), table: score.to_string(), page: score.html() })
}

pub fn learn<E: From<Error>>(
    schema: &Schema,
    documents: impl Iterator<Item = Result<String, E>>,
    accuracy: Option<f64>,
    offsets: Offsets,
) -> Result<Report, E> {
    let mut learner = Learner::new(schema)?;
    for (position, document) in documents.enumerate() {
        learner.add(&Labelled::from_text(&document?, position, Places::CountedIn(offsets)).map_err(Error::from)?)?;
    }
    let learned = learner.learn(accuracy.unwrap_or(limits::lessons::ACCURACY))?;
    Ok(Report { reply: learned.to_json(), table: learned.to_string(), page: learned.html() })
}

pub struct Shown<'s> {
    pub id: &'s str,
    pub reply: &'s str,
    pub schema: Schema,
    pub context: &'s str,
    /// The file that `context` is the text of. A result keeps no images, so that a long run stays small.
    pub file: Option<&'s std::path::Path>,
    pub offsets: &'s str,
}

pub fn show(page: &mut ReviewPage, shown: Shown<'_>) -> Result<(), Error> {
    let Shown { id, reply, schema, context, offsets, .. } = shown;
    // A source that got its document refused must not cost the page of all the others.
    let context = work::with_room(|| context_in(context)).unwrap_or_default();
    #[cfg(feature = "read")]
    let context = shown.file.and_then(|file| super::files::read_again(file, &context.text)).unwrap_or(context);
    Ok(page.add_reply(
        Some(id),
        reply,
        &Background { schema: Some(schema), context, offsets: offsets.parse().unwrap_or_default() },
    )?)
}

/// Each result is its id and its reply. Of two labels with one id, the later counts.
pub fn export(results: &[(String, String)], labels: &[String], rows: Option<&str>) -> Result<Vec<String>, Error> {
    let mut by_id = HashMap::new();
    for label in labels {
        let label = Labelled::from_label(label)?;
        let needs_id = || {
            Refusal::invalid_request(
                "labels",
                Code::MissingMember,
                "Each label needs an \"id\", as a number or as text.",
            )
        };
        by_id.insert(DocumentId::of(&label.id).ok_or_else(needs_id)?, label);
    }
    let mut export = rows.map_or_else(Export::new, |pointer| Export::new().rows(pointer));
    work::with_room(|| {
        for (id, reply) in results {
            let (id, result) = (
                parse::member("id", id)?,
                stored::answer_in(stored::parsed("results", reply)?, None, Places::STATUSES)?,
            );
            let label = DocumentId::of(&id).and_then(|id| by_id.get(&id));
            if let (Some(result), Some(label)) = (&result, label) {
                label.check_source(result)?;
            }
            export.add_as(id, result.as_ref(), label);
        }
        export.check_list()?;
        Ok(export.json_lines().collect())
    })
}
